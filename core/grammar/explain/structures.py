"""Recurring structures: the subgraphs that the nonterminals derive in a collection of graphs.

A structure *explains* the labels and edges that need not be written again once it has a name. One of 7 that
is derived 10 times explains 63 (Cook and Holder, 1994). So neither a lone edge nor a whole graph ranks high.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.grammar.explain.explanation import ParsedGraph
from core.grammar.explain.ranking import Ranking
from core.grammar.forest import build_forest
from core.grammar.forest.forest import Forest, Weights
from core.grammar.forest.occurrences import Occurrence
from core.grammar.parsing.fans import LISTING
from core.grammar.rules import Grammar
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Edge, Hypergraph
from core.numbers import plural
from core.progress import Progress

Order = Literal["explained", "probability", "count"]
LEAST = 3
"""The fewest labels and edges of a structure that is listed, unless another number is asked for."""

_LOOKED_AT, _LOOKED_AT_EACH = 600, 25
_SAME = 1e-9


@dataclass(frozen=True)
class Structure:
    """A subgraph, whose first nodes are the nonterminal's external ones.

    ``log_probability`` is the chance that the nonterminal derives it, and ``expected_count`` is how often it
    did so in all the graphs. ``example`` is the index of a graph in which it may have.
    """

    nonterminal: str
    graph: Hypergraph
    log_probability: float
    expected_count: float
    example: int

    @property
    def explained(self) -> float:
        """The labels and edges of all its occurrences but one."""
        return max(0.0, self.expected_count - 1) * len(self.graph.edges)


def parse_for_structures(
    grammar: Grammar, graphs: Sequence[Hypergraph], budget: int, progress: Progress
) -> Forest:
    """A forest with an item for each subset of a node's branches, unless there are very many."""
    return build_forest(
        grammar, graphs, budget=budget, progress=progress, policy=LISTING._replace(placed=False)
    )


class Structures:
    """The subgraphs that take part in some derivation of the forest's graphs.

    ``omissions`` says in sentences what is not counted.
    """

    def __init__(self, forest: Forest, weights: Weights = None) -> None:
        self._forest = forest
        self._ranking = Ranking(forest, weights)
        self._inside, self._counts = forest.inside(weights), forest.posteriors(weights)
        self._rule_counts = forest.expected_counts(weights)
        self.omissions = list(_omissions(forest, weights))
        uses = forest.weigh(weights).outside(forest.roots).steps
        self._rows, self._uses = forest.circuit.rows()[uses > 0].astype(np.intp), uses[uses > 0]
        self._examples, self._sizes = _first_graphs(forest, self._rows), _sizes(forest, self._rows)
        self._items: dict[str | None, list[int]] = defaultdict(list)
        for item in np.argsort(-self._inside, kind="stable").tolist():
            if self._counts[item] > 0:
                self._items[forest.nonterminal(item)].append(item)

    def uses(self, nonterminal: str) -> float:
        """The expected number of times that the nonterminal is replaced, in all the graphs."""
        return float(self._rule_counts[list(self._forest.grammar.alternatives[nonterminal])].sum())

    def top(
        self, nonterminal: str | None, number: int, *, by: Order = "explained", least: int = LEAST
    ) -> list[Structure]:
        """The best of those with ``least`` labels and edges. For no ``nonterminal``, those of all are merged.

        One subgraph may have several items. They share an inside value, so only ties are ever compared.
        """

        def merit(structure: Structure) -> tuple[float, ...]:
            count, size = structure.expected_count, len(structure.graph.edges)
            first = {
                "explained": structure.explained,
                "probability": structure.log_probability,
                "count": count,
            }
            return round(first[by], 9), round(count, 9), size

        if nonterminal is None:
            return sorted(self._across(number, by, least), key=merit, reverse=True)[:number]
        items = np.array(self._items[nonterminal], dtype=np.intp)
        items = items[self._sizes[items] >= least]
        ties = (
            np.split(items, np.flatnonzero(-np.diff(self._inside[items]) > _SAME) + 1) if len(items) else []
        )

        def bound(tie: np.ndarray) -> float:
            count = float(self._counts[tie].sum())
            explained = max(0.0, count - 1) * float(self._sizes[tie].max())
            return {"explained": explained, "probability": float(self._inside[tie[0]]), "count": count}[by]

        found: list[Structure] = []
        for tie in sorted(ties, key=bound, reverse=True):
            if len(found) >= number and (not found or merit(found[-1])[0] >= round(bound(tie), 9)):
                break
            merged = self._merged(tie.tolist(), self._counts, pinned=True)
            found = sorted(found + merged, key=merit, reverse=True)[:number]
        return found

    def _across(self, number: int, by: Order, least: int) -> list[Structure]:
        """Only the most promising items are merged, so a very thinly spread subgraph may be missed."""
        named = [item for name, items in self._items.items() if name for item in items]
        counts = self._own_counts(named)
        items = np.array([item for item in named if self._sizes[item] >= least], dtype=np.intp)
        items = items[counts[items] > _SAME]
        promise = {"explained": counts * self._sizes, "probability": self._inside, "count": counts}[by]
        items = items[np.argsort(-promise[items], kind="stable")][: max(_LOOKED_AT, _LOOKED_AT_EACH * number)]
        return self._merged(items.tolist(), counts, pinned=False)

    def _own_counts(self, named: list[int]) -> np.ndarray:
        """An occurrence that one nonterminal hands whole to another counts only for the last."""
        parents, _, lefts, rights = self._rows.T
        larger = np.where(self._sizes[lefts] >= self._sizes[rights], lefts, rights)
        whole = self._sizes[larger] == self._sizes[parents]
        parents, larger, uses = parents[whole], larger[whole], self._uses[whole]
        passing: np.ndarray = np.zeros(len(self._counts))
        while True:
            arriving = passing / np.maximum(self._counts, 1e-300)
            arriving[named] = 1
            before, passing = passing, np.bincount(parents, uses * arriving[larger], len(passing))
            if np.allclose(before, passing):
                return self._counts - passing

    def _merged(self, items: list[int], counts: np.ndarray, pinned: bool) -> list[Structure]:
        """Unless the external nodes are ``pinned``, a subgraph is listed as its first item has it."""
        grammar = self._forest.grammar
        merged: dict[Hashable, Structure] = {}
        for item in items:
            name = self._forest.nonterminal(item) or ""
            graph = _derived(grammar, next(self._ranking.derivations_of(item)).rules)
            key = canonical_key(graph, range(grammar.ranks[name]) if pinned else ())
            known = merged.get(key) or Structure(
                name, graph, float(self._inside[item]), 0.0, int(self._examples[item])
            )
            merged[key] = replace(known, expected_count=known.expected_count + float(counts[item]))
        return list(merged.values())


def _derived(grammar: Grammar, rules: Sequence[int]) -> Hypergraph:
    """What rules in pre-order make of the first one's left side, whose nodes come first."""
    count = len(grammar.rules[rules[0]].external)
    pending, edges = [list(range(count))], list[Edge]()
    for rule in map(grammar.rules.__getitem__, rules):
        fresh = range(count, count := count + len(rule.new_nodes))
        number = dict(zip(rule.nodes, (*pending.pop(), *fresh), strict=True))
        edges += [Edge(atom.label, tuple(number[node] for node in atom.nodes)) for atom in rule.terminals]
        pending += [[number[node] for node in child.nodes] for child in reversed(rule.children)]
    return Hypergraph(count, tuple(edges), grammar.directed)


def find_structure(parsed: ParsedGraph, structure: Structure) -> Occurrence | None:
    """One of a structure's occurrences in a graph."""
    pinned = range(parsed.grammar.ranks[structure.nonterminal])
    key = canonical_key(structure.graph, pinned)
    size = structure.graph.node_count - len(pinned) + len(structure.graph.edges)
    for occurrence in parsed.origins.trace.occurrences:
        alike = (occurrence.nonterminal, occurrence.size) == (structure.nonterminal, size)
        if alike and canonical_key(occurrence.subgraph(parsed.graph), pinned) == key:
            return occurrence
    return None


def _omissions(forest: Forest, weights: Weights) -> Iterator[str]:
    statuses = Counter(score.status for score in forest.scores(weights))
    if statuses["impossible"]:
        yield f"Left out {plural(statuses['impossible'], 'impossible graph')}."
    if statuses["too_hard"]:
        yield f"Left out {plural(statuses['too_hard'], 'graph')} too hard for the budget."
    if forest.has_fans:
        yield (
            "Where very many different branches meet, each branch and all of them together are counted, "
            "but not their other subsets."
        )


def _sizes(forest: Forest, rows: np.ndarray) -> np.ndarray:
    """By item: the labels and edges that it derives. Any one of its steps tells."""
    made = np.array([*(len(rule.terminals) for rule in forest.grammar.rules), 0])[forest.shape_rules]
    sizes = np.full(forest.circuit.item_count, -1)
    sizes[0] = 0
    while (ready := (sizes[rows[:, 2:]] >= 0).all(axis=1)).any():
        parents, shapes, lefts, rights = rows[ready].T
        sizes[parents] = made[shapes] + sizes[lefts] + sizes[rights]
        rows = rows[sizes[rows[:, 0]] < 0]
    return sizes


def _first_graphs(forest: Forest, rows: np.ndarray) -> np.ndarray:
    """By item: the first graph that has it in a derivation, where ``rows`` are the steps in use."""
    circuit = forest.circuit
    first = np.full(circuit.item_count, len(forest))
    np.minimum.at(first, forest.roots, np.arange(len(forest)))
    changed = np.ones(len(first), dtype=bool)
    while changed.any():
        before, active = first.copy(), rows[changed[rows[:, 0]]]
        for children in active[:, 2], active[:, 3]:
            np.minimum.at(first, children, before[active[:, 0]])
        changed = first != before
    return first
