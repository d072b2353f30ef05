"""Chooses among proposed rules: the parser finds every derivation, and EM which rules pay their way.

A rule costs 3 nats, and 3 for each label, edge and nonterminal. So ``<S>(a) -> x(a, m) <S>(m)`` stays if the
graphs are more than e⁹ times as probable with it. A graph that the rules miss costs a little more than a rule
that spells it out.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from core.grammar.forest.arrays import Values
from core.grammar.forest.build import Parser
from core.grammar.induction.bodies import Bodies, RuleBody, as_grammar
from core.grammar.induction.substituting.proposals import ATOM_NATS, RULE_NATS
from core.grammar.parsing.fans import Policy
from core.graphs.hypergraph import Hypergraph

_MISSED_NATS = 5.0
_WANTED_USES = 1.5
"""Deleted rules come back together if EM would use each of them more often than this."""
_PARSER_NANOSECONDS = 2_500
_PLAINLY = Policy(math.inf, math.inf)
"""The graphs are small, so looking for fans does not pay."""


class Selected(NamedTuple):
    """The rules that pay, their ``cost``, and the ``work`` that it took to find them.

    By graph, ``logs`` has its log-probability, and ``nats`` what all its copies cost. The parser's budget was
    enough for the first ``parsed`` graphs, and the others count as missed.
    """

    bodies: Bodies
    cost: float
    logs: Values
    nats: Values
    parsed: int
    work: float

    def length(self, simplicity: float, graphs: int | None = None) -> float:
        """The description length of so many first graphs, or of all."""
        return simplicity * self.cost + float(self.nats[:graphs].sum()) if self.bodies else math.inf


def rule_nats(body: RuleBody) -> float:
    return RULE_NATS + ATOM_NATS * len(body.atoms)


def selected(
    graphs: list[Hypergraph], copies: Values, simplicity: float, budget: int, bodies: Bodies
) -> Selected:
    """If the proposed rules are too slow to parse all the graphs, those that are kept parse them again."""
    selection = partial(_Selection, graphs, copies, simplicity, budget)
    first = selection(bodies).result()
    if first.parsed == len(graphs) or sum(map(len, first.bodies.values())) in (
        0,
        sum(map(len, bodies.values())),
    ):
        return first
    second = selection(first.bodies).result()
    return second._replace(work=first.work + second.work)


class _Selection:
    """Parses once with all the proposed rules. A rule is then deleted by giving it no weight."""

    def __init__(
        self,
        graphs: list[Hypergraph],
        copies: Values,
        simplicity: float,
        budget: int,
        bodies: Bodies,
    ) -> None:
        self._copies, self._simplicity = copies, simplicity
        self._rules = [(name, body) for name, options in bodies.items() for body in options]
        self._lefts = np.arange(len(bodies)).repeat(list(map(len, bodies.values())))
        self._costs = np.array([rule_nats(body) for _, body in self._rules])
        self._floors = np.array([-_MISSED_NATS - ATOM_NATS * len(graph.edges) for graph in graphs])
        parser = Parser(as_grammar(bodies, graphs[0].directed), graphs, 2 * budget, _PLAINLY)
        self._forest = parser.parse(graphs, pace=[budget] * len(graphs))
        self._roots = np.zeros(len(graphs), dtype=np.intp)
        self._roots[: len(self._forest)] = self._forest.roots
        units = 10 * len(self._forest.circuit.steps) if len(self._forest) == len(graphs) else budget
        self._work = 5e5 * (len(self._rules) + len(graphs)) + _PARSER_NANOSECONDS * min(units, budget)

    def _shared(self, counts: Values) -> Values:
        return counts / np.maximum(np.bincount(self._lefts, counts), 1e-300)[self._lefts]

    def _fit(self, counts: Values, iterations: int, sparsity: float = 0) -> tuple[Values, Values]:
        """EM's counts and log-probabilities. ``sparsity`` starves the rules that are used less than that."""
        forest = self._forest
        for _ in range(iterations):
            weighed = forest.weigh(
                self._shared(counts * counts / (counts + sparsity) if sparsity else counts)
            )
            logs = np.where(self._roots > 0, weighed.logs(self._roots), -np.inf)
            amounts = self._copies * np.exp(logs - np.logaddexp(logs, self._floors - 100))
            uses = weighed.outside(self._roots, amounts).counts
            counts = np.bincount(forest.shape_rules, uses, len(counts) + 1)[:-1].astype(float)
            counts[counts < 1e-3] = 0
            self._work += 100_000 + 20 * len(forest.circuit.steps)
        return counts, logs

    def _length(self, counts: Values, logs: Values) -> float:
        return float(
            self._simplicity * self._costs @ (counts > 0) - self._copies @ np.logaddexp(logs, self._floors)
        )

    def _replaced(self, rule: int, others: Values) -> Iterator[tuple[Values, Values]]:
        """With the shorter rules that do its work, since EM prefers specific rules to general ones."""
        shorter = (others == 0) & (self._costs < self._costs[rule])
        if shorter.any():
            uses = self._fit(others + shorter, 2)[0] * shorter
            yield self._fit(others + uses * (np.arange(len(uses)) == uses.argmax()), 4)
            if np.count_nonzero(uses > _WANTED_USES) > 1:
                yield self._fit(others + uses * (uses > _WANTED_USES), 6, sparsity=2)

    def result(self) -> Selected:
        counts, logs = self._fit(self._fit(self._fit(1 / self._costs, 10)[0], 15, sparsity=2)[0], 3)
        for rule in np.argsort(counts, kind="stable").tolist():
            if counts[rule]:
                others = counts * (np.arange(len(counts)) != rule)
                options = [(counts, logs), self._fit(others, 4), *self._replaced(rule, others)]
                counts, logs = min(options, key=lambda option: self._length(*option))
        counts, logs = self._fit(counts, 5)
        kept: dict[str, list[RuleBody]] = {}
        for (name, body), weight, uses in zip(self._rules, self._shared(counts), counts, strict=True):
            if uses:
                kept.setdefault(name, []).append(body._replace(weight=float(weight), uses=float(uses)))
        cost, nats = float(self._costs @ (counts > 0)), -self._copies * np.logaddexp(logs, self._floors)
        return Selected(kept, cost, logs, nats, len(self._forest), self._work)
