"""The forest: what parsing found, apart from any weights."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from core.errors import InputError
from core.grammar.em import EStep, Expectation
from core.grammar.forest.circuit import Circuit
from core.grammar.forest.layers import Indices, Values, ranges
from core.grammar.forest.tally import Tally
from core.grammar.observations import Observation, with_factors
from core.grammar.parsing.productions import HIDDEN, Part, SplitGrammar
from core.grammar.rules import Grammar
from core.scores import Score

Weights = Sequence[float] | Values | None
"""One weight for each rule, in order. None means the grammar's own."""

_NEEDS_A_DEAD_RULE = Score(None, "impossible", "every derivation of it uses a rule whose weight is 0")


@dataclass(frozen=True)
class Obstacle:
    """Why a graph was too hard: ``nodes`` cut off ``pieces`` pieces, of ``different`` classes."""

    nodes: tuple[int, ...]
    pieces: int
    different: int


class Step(NamedTuple):
    """One of the user's rules, and the items that its nonterminals derive, in written order."""

    rule: int
    children: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Forest:
    """Every derivation of some graphs. It can be pickled, and serves any weights of the same rules.

    An *item* is a nonterminal with an isomorphism class of subgraphs that it derives, and graphs share items.
    To walk one graph's derivations, begin with ``starts(graph)`` and follow ``steps(item)``. Each derivation
    is then met exactly once, however symmetric the graph is.

    Underneath, ``circuit`` holds steps of two children at most, whose productions are ``split``'s. It has
    hidden items as well, and a hidden ``roots[graph]``, which is 0 for the graphs in ``failures``.
    """

    grammar: Grammar
    split: SplitGrammar
    circuit: Circuit
    roots: Indices
    failures: dict[int, Score]
    obstacles: dict[int, Obstacle]
    observations: Sequence[Observation] = ()

    def __len__(self) -> int:
        return len(self.roots)

    def select(self, graphs: Indices) -> Forest:
        """The forest of these graphs, which may repeat."""
        chosen = list(enumerate(graphs.tolist()))
        failures = {new: self.failures[old] for new, old in chosen if old in self.failures}
        obstacles = {new: self.obstacles[old] for new, old in chosen if old in self.obstacles}
        return replace(self, roots=self.roots[graphs], failures=failures, obstacles=obstacles)

    def log_probabilities(self, weights: Weights = None) -> Values:
        """By graph. Both impossible and too hard graphs get minus infinity: ``scores`` tells them apart."""
        return self._at_roots(self.inside(weights))

    def scores(self, weights: Weights = None) -> list[Score]:
        """Only these include ``sizes`` and numbers. All other values are those of the rules alone."""
        found = scores_of(self.log_probabilities(weights), self.failures)
        return with_factors(found, self.grammar, self.observations, weights)

    def expected_counts(self, weights: Weights = None, *, graph: int | None = None) -> Values:
        """How often each rule is used, in one graph or summed over all that have a probability."""
        return self.expect(weights, graphs=None if graph is None else [graph]).counts

    def expect(
        self, weights: Weights = None, *, graphs: Sequence[int] | Indices | None = None
    ) -> Expectation:
        """The E step, over all graphs or the chosen ones."""
        inside, shares = self.evaluate(weights)
        chosen = slice(None) if graphs is None else np.asarray(graphs, dtype=np.intp)
        roots, values = self.roots[chosen], self._at_roots(inside)[chosen]
        possible = values > -np.inf
        posteriors = self.circuit.posteriors(shares, np.bincount(roots[possible], minlength=len(inside)))
        shares *= posteriors[self.circuit.steps.parent]
        rules = len(self.grammar.rules)
        counts = np.bincount(self.step_rules, shares, minlength=rules + 1)[:rules].astype(float)
        return Expectation(float(values[possible].sum()), counts, len(roots) - int(possible.sum()))

    def e_step(self, weights: Weights = None, graphs: Sequence[int] | Indices | None = None) -> EStep:
        """The E step for EM, over those of the ``graphs`` that are possible under these starting weights."""
        possible = np.flatnonzero(self.log_probabilities(weights) > -np.inf)
        graphs = possible if graphs is None else possible[np.isin(possible, graphs)]
        if self.circuit.has_cycles:
            return partial(self.expect, graphs=graphs)
        alike = [len(p.children) == 2 and p.children[0] == p.children[1] for p in self.split.productions]
        mirrored = np.array(alike, dtype=bool)[self.circuit.steps.production]
        tally = Tally(self.circuit, self.step_rules, len(self.grammar.rules), mirrored, self.roots[graphs])
        return partial(self._expect_quickly, tally, graphs)

    def _expect_quickly(self, tally: Tally, graphs: Indices, weights: Values) -> Expectation:
        try:
            return Expectation(*tally.count(weights))
        except FloatingPointError:
            return self.expect(weights, graphs=graphs)

    def inside(self, weights: Weights = None) -> Values:
        """By item: the log-probability that its nonterminal derives its subgraph."""
        return self.evaluate(weights)[0]

    def posteriors(self, weights: Weights = None, *, graph: int | None = None) -> Values:
        """By item: its expected number of uses, in one graph or in all."""
        inside, shares = self.evaluate(weights)
        roots = self.roots if graph is None else self.roots[[graph]]
        arriving = np.bincount(roots[inside[roots] > -np.inf], minlength=len(inside))
        return self.circuit.posteriors(shares, arriving)

    def starts(self, graph: int) -> list[int]:
        """The start symbol's items for a graph: one for each different choice of its external nodes."""
        root = int(self.roots[graph])
        return [children[0] for _, children in self.steps(root)]

    def steps(self, item: int) -> Iterator[Step]:
        """Each way to derive an item. Its inside probability sums weight times children's, over them."""
        first = self.circuit.first_step
        for top in range(first[item], first[item + 1]):
            rule = self.split.productions[self.circuit.steps.production[top]].rule
            for _, children in whole_rules(self.circuit, self.split.parts[rule], top):
                yield Step(rule, children)

    def nonterminal(self, item: int) -> str | None:
        """None for a hidden item."""
        if not item:
            return None
        symbol = self.split.productions[self.circuit.steps.production[self.circuit.first_step[item]]].parent
        return self.split.names[symbol] if symbol < self.split.root else None

    def items(self, graph: int) -> Indices:
        """All items of one graph, hidden ones too, ascending: children come first, except within a cycle."""
        first, steps = self.circuit.first_step, self.circuit.steps
        seen = np.zeros(self.circuit.item_count, dtype=bool)
        frontier = self.roots[[graph]]
        while len(frontier):
            seen[frontier] = True
            below = ranges(first[frontier], first[frontier + 1] - first[frontier])
            children = np.concatenate([steps.left[below], steps.right[below]])
            frontier = np.unique(children[~seen[children]])
        return np.flatnonzero(seen[1:]) + 1

    @cached_property
    def step_rules(self) -> Indices:
        """The user's rule for each of the circuit's steps, or the number of rules for a hidden step."""
        rules = np.array([production.rule for production in self.split.productions], dtype=np.intp)
        return np.where(rules == HIDDEN, len(self.grammar.rules), rules)[self.circuit.steps.production]

    def step_weights(self, weights: Weights = None) -> Values:
        """The weight of each of the circuit's steps, which is 1 for a hidden one."""
        values = np.asarray(self.grammar.weights if weights is None else weights, dtype=float)
        if values.shape != (len(self.grammar.rules),):
            raise InputError(f"there are {values.size} weights for {len(self.grammar.rules)} rules")
        if not 0 <= values.min() <= values.max() <= 1 + 1e-9:
            raise InputError("each weight must be between 0 and 1")
        return np.append(values, 1.0)[self.step_rules]

    def evaluate(self, weights: Weights = None) -> tuple[Values, Values]:
        """``inside``, and the chance of each of the circuit's steps given that its parent is derived."""
        return self.circuit.evaluate(self.step_weights(weights))

    def _at_roots(self, inside: Values) -> Values:
        return np.where(self.roots > 0, inside[self.roots], -np.inf)


def scores_of(log_probabilities: Values, failures: dict[int, Score]) -> list[Score]:
    return [
        Score(value, "exact") if value > -np.inf else failures.get(graph, _NEEDS_A_DEAD_RULE)
        for graph, value in enumerate(log_probabilities.tolist())
    ]


def whole_rules(
    circuit: Circuit, parts: Sequence[Part], top: int
) -> Iterator[tuple[dict[int, int], tuple[int, ...]]]:
    """Each way to complete a rule from its ``top`` step: the step for each part, and the children's items."""
    first, steps = circuit.first_step, circuit.steps
    stack: list[tuple[dict[int, int], dict[int, int]]] = [({len(parts) - 1: top}, {})]
    while stack:
        chosen, items = stack.pop()
        part = len(parts) - len(chosen)  # A part's number is above those of the parts below it.
        below = int(steps.left[chosen[part]]), int(steps.right[chosen[part]])
        items = items | dict(zip(parts[part].children, below, strict=False))
        if part:
            item = items[part - 1]
            stack += ((chosen | {part - 1: step}, items) for step in range(first[item], first[item + 1]))
        else:
            yield chosen, tuple(items[~child] for child in range(len(items) - len(parts) + 1))
