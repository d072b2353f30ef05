"""Sets a grammar beside its data: what its samples look like, and where its rules are used."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from core.grammar.explain.ranking import Ranking
from core.grammar.forest import build_forest
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph

_BUDGET = 200_000
_AT_ONCE = 8


def size_shares(graphs: Iterable[Hypergraph]) -> list[float]:
    """The share of the graphs that have 0, 1, 2, … nodes."""
    return _shares(Counter(graph.node_count for graph in graphs))


def degree_shares(graphs: Iterable[Hypergraph]) -> list[float]:
    """The share of all nodes that have 0, 1, 2, … edge ends. A label is not an edge."""
    degrees: Counter[int] = Counter()
    for graph in graphs:
        ends = Counter(node for edge in graph.edges if len(edge.nodes) > 1 for node in edge.nodes)
        degrees.update(ends[node] for node in range(graph.node_count))
    return _shares(degrees)


def _shares(counts: Counter[int]) -> list[float]:
    return [counts[value] / counts.total() for value in range(max(counts, default=-1) + 1)]


def best_derivations(grammar: Grammar, graphs: Sequence[Hypergraph]) -> Iterator[tuple[int, ...] | None]:
    """Each graph's most probable derivation, as rules in pre-order. None if there is none, or it is slow."""
    for first in range(0, len(graphs), _AT_ONCE):
        batch = graphs[first : first + _AT_ONCE]
        ranking = Ranking(build_forest(grammar.rules_alone, batch, budget=_BUDGET))
        for place in range(len(batch)):
            yield next((derivation.rules for derivation in ranking.derivations(place)), None)
