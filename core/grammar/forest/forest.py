"""The forest: what parsing found, apart from any weights."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.errors import InputError
from core.grammar.distributions import ROUNDING
from core.grammar.em import EStep, ExpectedCounts
from core.grammar.forest.arrays import Indices, Values
from core.grammar.forest.circuit import Circuit
from core.grammar.forest.evaluator import Inside, Weighting, inside
from core.grammar.observations import Observation, with_factors
from core.grammar.parsing.productions import HIDDEN, RulePart, SplitGrammar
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


class ForestStep(NamedTuple):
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
    ``found`` is the same, but for a graph that is too hard it has the derivations that the beam found.
    A fan's steps are joints (``skeletons``), which ``steps`` passes over and ``Ranking`` follows.
    """

    grammar: Grammar
    split: SplitGrammar
    circuit: Circuit
    symbols: NDArray[np.int32]
    roots: Indices
    found: Indices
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
        return replace(
            self, roots=self.roots[graphs], found=self.found[graphs], failures=failures, obstacles=obstacles
        )

    def log_probabilities(self, weights: Weights = None) -> Values:
        """By graph. Both impossible and too hard graphs get minus infinity: ``scores`` tells them apart."""
        return np.where(self.roots > 0, self.weigh(weights).logs(self.roots), -np.inf)

    def scores(self, weights: Weights = None) -> list[Score]:
        """Only these include ``sizes`` and numbers. All other values are those of the rules alone."""
        return with_factors(scores_of(*self.outcomes(weights)), self.grammar, self.observations, weights)

    def outcomes(self, weights: Weights = None) -> tuple[Values, dict[int, Score]]:
        """``log_probabilities``, and the ``failures`` with the lower bounds that these weights give."""
        logs = np.where(self.found > 0, self.weigh(weights).logs(self.found), -np.inf)
        failures = {
            graph: replace(score, at_least=float(logs[graph])) if logs[graph] > -np.inf else score
            for graph, score in self.failures.items()
        }
        return np.where(self.roots > 0, logs, -np.inf), failures

    def expected_counts(self, weights: Weights = None, *, graph: int | None = None) -> Values:
        """How often each rule is used, in one graph or summed over all that have a probability."""
        return self.expect(weights, graphs=None if graph is None else [graph]).counts

    def expect(
        self, weights: Weights = None, *, graphs: Sequence[int] | Indices | None = None
    ) -> ExpectedCounts:
        """The E step, over all graphs or the chosen ones."""
        roots = self.roots if graphs is None else self.roots[np.asarray(graphs, dtype=np.intp)]
        weighed, rules = self.weigh(weights), len(self.grammar.rules)
        logs = weighed.logs(roots)
        possible = (logs > -np.inf) & (roots > 0)
        counts = np.bincount(self.shape_rules, weighed.outside(roots[possible]).counts, rules + 1)
        return ExpectedCounts(
            float(logs[possible].sum()), counts[:rules].astype(float), int((~possible).sum())
        )

    def e_step(self, weights: Weights = None, graphs: Sequence[int] | Indices | None = None) -> EStep:
        """The E step for EM, over those of the ``graphs`` that are possible under these starting weights."""
        possible = np.flatnonzero(self.log_probabilities(weights) > -np.inf)
        return partial(self.expect, graphs=possible if graphs is None else np.intersect1d(possible, graphs))

    def inside(self, weights: Weights = None) -> Values:
        """By item: the log-probability that its nonterminal derives its subgraph."""
        return self.weigh(weights).logs()

    def posteriors(self, weights: Weights = None, *, graph: int | None = None) -> Values:
        """By item: its expected number of uses, in one graph or in all."""
        return self.weigh(weights).outside(self.roots if graph is None else self.roots[[graph]]).items

    def starts(self, graph: int) -> list[int]:
        """The start symbol's items for a graph: one for each different choice of its external nodes."""
        root = int(self.roots[graph])
        return [children[0] for _, children in self.steps(root)]

    def steps(self, item: int) -> Iterator[ForestStep]:
        """Each way to derive an item. Its inside probability sums weight times children's, over them."""
        productions = self.split.productions

        def plain(shape: int) -> bool:
            return shape < len(productions)

        for top in self.circuit.steps_of(item):
            if plain(shape := self.circuit.steps[top, 0]):
                rule = productions[shape].rule
                for _, children in whole_rules(self.circuit, self.split.parts[rule], top, plain):
                    yield ForestStep(rule, children)

    def nonterminal(self, item: int) -> str | None:
        """None for a hidden item."""
        symbol = self.symbols[item]
        return self.split.names[symbol] if 0 <= symbol < self.split.root else None

    @property
    def has_fans(self) -> bool:
        return len(self.shape_rules) > len(self.split.productions)

    def items(self, graph: int) -> Indices:
        """All items of one graph, hidden ones too, ascending: children come first, except within a cycle."""
        return self.circuit.below(self.roots[[graph]])

    @cached_property
    def shape_rules(self) -> Indices:
        """The user's rule for each of the circuit's shapes, or the number of rules for a hidden one."""
        listed = [production.rule for production in self.split.productions]
        joints = int(self.circuit.steps[:, 0].max(initial=0)) + 1 - len(listed) if listed else 0
        rules = np.array(listed + [HIDDEN] * joints, dtype=np.intp)
        return np.where(rules == HIDDEN, len(self.grammar.rules), rules)

    @cached_property
    def step_rules(self) -> Indices:
        return self.shape_rules[self.circuit.steps[:, 0]]

    def weighting(self, weights: Weights = None) -> Weighting:
        """The weight of each of the circuit's shapes, which is 1 for a hidden one."""
        values = np.asarray(self.grammar.weights if weights is None else weights, dtype=float)
        if values.shape != (len(self.grammar.rules),):
            raise InputError(f"there are {values.size} weights for {len(self.grammar.rules)} rules")
        if not 0 <= values.min() <= values.max() <= 1 + 1e-9:
            raise InputError("each weight must be between 0 and 1")
        exact = partial(self._exact_weights, values)
        return Weighting(np.append(values, 1.0)[self.shape_rules], exact=exact)

    def _exact_weights(self, weights: Values) -> list[Fraction]:
        """Weights that add up to 1 but for rounding, such as 1e-20 and 1, are made to do so exactly."""
        exact = [*map(Fraction, weights.tolist()), Fraction(1)]
        for rules in self.grammar.alternatives.values():
            total = sum((exact[rule] for rule in rules), Fraction(0))
            if abs(total - 1) <= ROUNDING:
                for rule in rules:
                    exact[rule] /= total
        return [exact[rule] for rule in self.shape_rules.tolist()]

    def weigh(self, weights: Weights = None) -> Inside:
        """The inside pass, from which the outside pass can follow."""
        return inside(self.circuit, self.weighting(weights))


def scores_of(log_probabilities: Values, failures: dict[int, Score]) -> list[Score]:
    return [
        Score(value, "exact") if value > -np.inf else failures.get(graph, _NEEDS_A_DEAD_RULE)
        for graph, value in enumerate(log_probabilities.tolist())
    ]


def whole_rules(
    circuit: Circuit, parts: Sequence[RulePart], top: int, plain: Callable[[int], bool]
) -> Iterator[tuple[dict[int, int], tuple[int, ...]]]:
    """Each way to complete a rule from its ``top`` step: the step for each part, and the children's items.

    Only steps whose shape is ``plain`` are followed.
    """
    stack: list[tuple[dict[int, int], dict[int, int]]] = [({len(parts) - 1: top}, {})]
    while stack:
        chosen, items = stack.pop()
        part = len(parts) - len(chosen)  # A part's number is above those of the parts below it.
        below = circuit.steps[chosen[part], 1:].tolist()
        items = items | dict(zip(parts[part].children, below, strict=False))
        if part:
            steps = (step for step in circuit.steps_of(items[part - 1]) if plain(circuit.steps[step, 0]))
            stack += ((chosen | {part - 1: step}, items) for step in steps)
        else:
            yield chosen, tuple(items[~child] for child in range(len(items) - len(parts) + 1))
