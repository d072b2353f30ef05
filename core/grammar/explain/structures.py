"""Recurring structures: the subgraphs that each nonterminal derives in a collection of graphs."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.grammar.derivation import Derivation
from core.grammar.explain.explanation import ParsedGraph
from core.grammar.explain.ranking import Ranking
from core.grammar.explain.sites import Site
from core.grammar.forest import build_forest
from core.grammar.forest.forest import Forest, Weights
from core.grammar.parsing.fans import LISTING
from core.grammar.rules import Grammar
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Hypergraph
from core.numbers import plural
from core.progress import Progress

Order = Literal["probability", "count"]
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
        self._examples = _first_graphs(forest, weights)
        self._items: dict[str | None, list[int]] = defaultdict(list)
        for item in np.argsort(-self._inside, kind="stable").tolist():
            if self._counts[item] > 0:
                self._items[forest.nonterminal(item)].append(item)

    def uses(self, nonterminal: str) -> float:
        """The expected number of times that the nonterminal is replaced, in all the graphs."""
        return float(self._rule_counts[list(self._forest.grammar.alternatives[nonterminal])].sum())

    def top(self, nonterminal: str, number: int, *, by: Order = "probability") -> list[Structure]:
        """The most probable, or the most used.

        One subgraph may have several items. They share an inside value, so only ties are ever compared.
        """
        items = np.array(self._items[nonterminal], dtype=np.intp)
        ties = (
            np.split(items, np.flatnonzero(-np.diff(self._inside[items]) > _SAME) + 1) if len(items) else []
        )

        def bound(tie: np.ndarray) -> float:
            return float(self._inside[tie[0]] if by == "probability" else self._counts[tie].sum())

        def merit(structure: Structure) -> float:
            return structure.log_probability if by == "probability" else structure.expected_count

        found: list[Structure] = []
        for tie in sorted(ties, key=bound, reverse=True):
            if len(found) >= number and (not found or merit(found[-1]) >= bound(tie)):
                break
            found += self._merged(nonterminal, tie.tolist())
            found = sorted(found, key=lambda s: (-round(merit(s), 9), -s.expected_count))[:number]
        return found

    def _merged(self, nonterminal: str, items: list[int]) -> list[Structure]:
        grammar = self._forest.grammar
        # A copy of one of its rules goes first, which makes the nonterminal the start symbol.
        rooted = Grammar(
            (grammar.rules[grammar.alternatives[nonterminal][0]], *grammar.rules), grammar.directed
        )
        merged: dict[Hashable, Structure] = {}
        for item in items:
            rules = next(self._ranking.derivations_of(item)).rules
            graph = Derivation.from_rules(rooted, (rule + 1 for rule in rules)).hypergraph
            fresh = Structure(nonterminal, graph, float(self._inside[item]), 0.0, int(self._examples[item]))
            key = canonical_key(graph, range(grammar.ranks[nonterminal]))
            known = merged.get(key, fresh)
            merged[key] = replace(known, expected_count=known.expected_count + float(self._counts[item]))
        return list(merged.values())


def find_structure(parsed: ParsedGraph, structure: Structure) -> Site | None:
    """One of a structure's occurrences in a graph."""
    pinned = range(parsed.grammar.ranks[structure.nonterminal])
    key = canonical_key(structure.graph, pinned)
    size = structure.graph.node_count - len(pinned) + len(structure.graph.edges)
    for site in map(Site.of, parsed.origins.trace.occurrences):
        alike = (site.nonterminal, site.size) == (structure.nonterminal, size)
        if alike and canonical_key(site.subgraph(parsed.graph), pinned) == key:
            return site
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


def _first_graphs(forest: Forest, weights: Weights) -> np.ndarray:
    """By item: the first graph that has it in a derivation of positive probability."""
    circuit = forest.circuit
    rows = circuit.rows()[forest.weigh(weights).outside(forest.roots).steps > 0]
    first = np.full(circuit.item_count, len(forest))
    np.minimum.at(first, forest.roots, np.arange(len(forest)))
    changed = np.ones(len(first), dtype=bool)
    while changed.any():
        before, active = first.copy(), rows[changed[rows[:, 0]]]
        for children in active[:, 2], active[:, 3]:
            np.minimum.at(first, children, before[active[:, 0]])
        changed = first != before
    return first
