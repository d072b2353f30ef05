"""The samples of each size that graphs are compared with.

Drawing a derivation is cheap, but its graph may have others, and only parsing adds them all up. So samples
are parsed until the work is spent, the improbable ones first. Each of the rest borrows the *gap*, the log of
the graph's probability over its derivation's, from the parsed sample that is most like it.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from core.errors import InputError
from core.grammar.derivation import Derivation
from core.grammar.distributions import MOST_NODES
from core.grammar.forest import Forest
from core.grammar.forest.arrays import Values
from core.grammar.forest.build import Parser
from core.grammar.node_counts import NodeCounts, Symbols
from core.grammar.rules import Grammar
from core.grammar.size_draws import SizeDraws
from core.grammar.termination import Termination
from core.graphs.hypergraph import Edge, Hypergraph
from core.outliers.p_values import NullDistribution, size_p_value
from core.progress import Progress

Stage = Callable[[str], Progress]
RuleSequence = tuple[int, ...]

_SURE_TO_PARSE = 3
"""Samples of each size, whatever the work."""
_SAMPLE_BUDGET = 400_000
_WORK_A_RULE = 20
"""Parsing takes at least about so much work for each rule of a derivation. It bounds the graphs to build."""
_LONGEST, _LONGEST_A_NODE = 1_000, 50
"""A derivation is cut off after so many rules. It then counts as one of the least probable."""


class Effort(NamedTuple):
    """The most ``samples`` of one size, the ``nodes`` in all samples, and the ``work`` of parsing them."""

    samples: int = 1_000
    nodes: int = 1_000_000
    work: int = 500_000
    fewest: int = 100

    def samples_of(self, sizes: Collection[int]) -> int:
        return min(max(self.nodes // (sum(sizes) + 1), self.fewest), self.samples)


class SizeReference(NamedTuple):
    """The samples' log-probabilities, and their ``uses`` of the rules as [sample, rule]."""

    null: NullDistribution
    uses: csr_array
    log_chance: float
    size_p_value: float


class GrammarReference:
    """``by_size`` lacks the sizes that the grammar is too large to be sampled at."""

    def __init__(
        self, grammar: Grammar, sizes: Collection[int], effort: Effort, seed: int | None, stage: Stage
    ) -> None:
        self.grammar, self.by_size = grammar, dict[int, SizeReference]()
        counts, sizes = _node_counts(grammar, sorted(sizes), stage("preparing"))
        if counts is None:
            return
        stream = random.Random(seed)
        draws, progress, count = SizeDraws(counts, stream.random), stage("drawing"), effort.samples_of(sizes)
        drawn: dict[int, list[RuleSequence]] = {}
        for done, nodes in enumerate(sizes):
            own = drawn[nodes] = []
            for sample in range(count):
                rules = draws.rules([grammar.start], nodes - counts.start_nodes)
                own.append(tuple(islice(rules, _longest(nodes))))
                progress(done * count + sample, len(sizes) * count)
        uses = {nodes: _uses(own, len(grammar.rules)) for nodes, own in drawn.items()}
        logs = {nodes: own @ np.log(np.maximum(counts.weights, 1e-300)) for nodes, own in uses.items()}
        parsed = self._parsed(_turns(drawn, logs, stream), len(sizes), effort.work, stage("scoring"))
        chances = _size_chances(grammar, counts)
        for nodes, values in _with_gaps(drawn, logs, parsed).items():
            self.by_size[nodes] = SizeReference(
                NullDistribution(values),
                uses[nodes],
                float(counts.log_probabilities[nodes]),
                size_p_value(chances, nodes),
            )

    @cached_property
    def _parser(self) -> Parser:
        """A parser is made ready for the labels of some graphs, and this one for every label."""
        grammar = self.grammar.rules_alone
        edges = tuple(Edge(label, tuple(range(arity))) for label, arity in grammar.terminals)
        every_label = Hypergraph(max((len(edge.nodes) for edge in edges), default=0), edges, grammar.directed)
        return Parser(grammar, [every_label], _SAMPLE_BUDGET)

    def parse(
        self, graphs: Sequence[Hypergraph], work: int, sure: int = 0, progress: Progress = lambda *_: None
    ) -> Forest:
        """The first ``sure`` graphs, and then as many as there is ``work`` for."""
        pace = [sure * _SAMPLE_BUDGET * 2] * sure + [work] * (len(graphs) - sure)
        return self._parser.parse(graphs, progress, pace)

    def _parsed(
        self, turns: list[RuleSequence], sizes: int, work: int, progress: Progress
    ) -> dict[RuleSequence, float]:
        sure = min(_SURE_TO_PARSE * sizes, len(turns))
        affordable = int(np.cumsum(list(map(len, turns))).searchsorted(work / _WORK_A_RULE))
        turns, grammar = turns[: max(sure, affordable)], self.grammar.rules_alone
        graphs = [Derivation.from_rules(grammar, rules).hypergraph for rules in turns]
        logs = self.parse(graphs, work, sure, progress).log_probabilities().tolist()
        return {rules: log for rules, log in zip(turns, logs, strict=False) if log > -np.inf}


def _longest(nodes: int) -> int:
    return _LONGEST + _LONGEST_A_NODE * nodes


def _node_counts(
    grammar: Grammar, sizes: list[int], progress: Progress
) -> tuple[NodeCounts | None, list[int]]:
    """Up to the largest of the sizes that can be afforded, and those sizes."""
    symbols, sizes = Symbols(grammar.rules_alone), [nodes for nodes in sizes if nodes <= MOST_NODES]
    while sizes:
        try:
            return NodeCounts(symbols, sizes[-1], progress), sizes
        except InputError:
            sizes.pop()
    return None, sizes


def _size_chances(grammar: Grammar, counts: NodeCounts) -> Values:
    """By number of nodes, among the derivations that end."""
    chances = np.exp(counts.log_probabilities) / Termination(grammar).ends[grammar.start]
    if not grammar.sizes:
        return chances
    listed = grammar.sizes.listed
    chances = np.pad(chances * grammar.sizes.scaled.any, (0, max(listed, default=0) + 1))
    chances[list(listed)] += list(listed.values())
    return chances


def _uses(derivations: Sequence[RuleSequence], rules: int) -> csr_array:
    starts = np.cumsum([0, *map(len, derivations)])
    uses = csr_array((np.ones(starts[-1]), np.concatenate(derivations), starts), (len(derivations), rules))
    uses.sum_duplicates()
    return uses


def _turns(
    drawn: dict[int, list[RuleSequence]], logs: dict[int, Values], stream: random.Random
) -> list[RuleSequence]:
    """The different derivations, with the sizes taking turns.

    The less probable one is, the sooner it tends to come.
    """
    turns: list[tuple[int, RuleSequence]] = []
    for nodes, own in drawn.items():
        ranks = np.sort(logs[nodes]).searchsorted(logs[nodes], "right")
        order = np.argsort(np.sqrt(ranks) * [stream.random() for _ in own], kind="stable")
        turns += enumerate(dict.fromkeys(own[at] for at in order if len(own[at]) < _longest(nodes)))
    return [rules for _, rules in sorted(turns, key=lambda turn: turn[0])]


def _with_gaps(
    drawn: dict[int, list[RuleSequence]], logs: dict[int, Values], parsed: dict[RuleSequence, float]
) -> dict[int, Values]:
    """The samples' log-probabilities. Where none of a size was parsed, those of the derivations stand in.

    That errs towards large p-values. Among equally near samples, the borrowers take turns.
    """
    found = {}
    for nodes, own in drawn.items():
        values = found[nodes] = np.array([parsed.get(rules, np.nan) for rules in own])
        lenders, rounded = np.flatnonzero(~np.isnan(values)), logs[nodes].round(6)
        if not len(lenders):
            found[nodes] = logs[nodes]
            continue
        for turn, at in enumerate(np.flatnonzero(np.isnan(values)).tolist()):
            distances = abs(rounded[lenders] - rounded[at])
            nearest = lenders[distances == distances.min()]
            lender = nearest[turn % len(nearest)]
            values[at] = logs[nodes][at] + values[lender] - logs[nodes][lender]
    return found
