"""Which fragments of the graphs occur in the same contexts.

Pinning a few nodes, the *boundary*, breaks a graph into pieces. Some of the pieces make a *fragment*, and the
others are its *context*. The paths a x b and a y z b have the context a · b in common, and so whatever made
the fragment x there might have made y z (Clark and Eyraud, 2007).
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, compress, islice, permutations
from typing import NamedTuple

from core.grammar.induction.bodies import RuleBody
from core.graphs.canonical import canonical_key, edge_ends
from core.graphs.hypergraph import Edge, Hypergraph

Pieces = tuple[int, ...]
"""The rank, then the pieces' isomorphism classes in ascending order. Equal ones are isomorphic."""

LARGEST_BASE = 9
"""In labels and edges."""
_MOST_PIECES, _MOST_CHOSEN = 8, 3
"""Of more pieces than the first, only so many at a time make a fragment."""


class Embedding(NamedTuple):
    """``edges`` indexes those of the graph."""

    boundary: tuple[int, ...]
    fragment: Pieces
    context: Pieces
    edges: frozenset[int]


class Fragmenter:
    """``work`` counts what it has done, in about nanoseconds.

    If all nodes are ``labelled``, a label may be the choice of whatever derives the node's edges, as a step
    of a flowchart is. A fragment may then hold the labels of its boundary.
    """

    def __init__(self, labelled: bool = False) -> None:
        self._labelled = labelled
        self._classes: dict[Hashable, int] = {}
        self.class_of = cache(self._classify)
        self.work = 0

    def _classify(self, piece: Hypergraph, rank: int) -> int:
        self.work += 300_000
        return self._classes.setdefault(canonical_key(piece, range(rank)), len(self._classes))

    def embeddings(self, graph: Hypergraph, rank: int, fixed: int | None = None) -> Iterator[Embedding]:
        """The fragments that touch all their boundary.

        With ``fixed``, only those that could be bases and hold none of so many first nodes. They come without
        their true contexts, which is much quicker.
        """
        for nodes in combinations(range(graph.node_count), rank):
            free, held = pieces_of(graph, nodes, fixed or 0, self._labelled)
            self.work += 5_000 * len(graph.edges)
            if fixed is not None:
                free, held = [piece for piece in free if len(piece) <= LARGEST_BASE], []
            touched = [
                {end for at in piece for end in graph.edges[at].nodes if end in nodes} for piece in free
            ]
            linking = {
                at
                for at, piece in enumerate(free)
                if rank == 1 or piece[1:] or graph.edges[piece[0]].nodes[1:]
            }
            most = len(free) if len(free) <= _MOST_PIECES else _MOST_CHOSEN
            choices = [
                (chosen, frozenset(at for piece in chosen for at in free[piece]))
                for size in range(1, most + 1)
                for chosen in combinations(range(len(free)), size)
                if len(set().union(*(touched[piece] for piece in chosen if piece in linking))) == rank
            ]
            for boundary in permutations(nodes) if choices else ():
                classes = [self.class_of(subgraph(graph, boundary, piece), rank) for piece in (*free, *held)]
                self.work += 15_000 * len(classes) + 5_000 * len(choices)
                for chosen, edges in choices:
                    inside = sorted(classes[piece] for piece in chosen)
                    outside = sorted(number for piece, number in enumerate(classes) if piece not in chosen)
                    yield Embedding(boundary, (rank, *inside), (rank, *outside), edges)


def pieces_of(
    graph: Hypergraph, pinned: tuple[int, ...], fixed: int, with_labels: bool = False
) -> tuple[list[list[int]], list[list[int]]]:
    """The edges of the pieces that a fragment may have, and of those that it may not."""
    at_node: dict[int, list[int]] = defaultdict(list)
    for at, (_, nodes) in enumerate(graph.edges):
        for node in nodes:
            at_node[node].append(at)
    seen: set[int] = set()
    groups = []
    for first in range(len(graph.edges)):
        if first not in seen:
            inner, edges = set[int](), [first]
            seen.add(first)
            for at in edges:
                for node in graph.edges[at].nodes:
                    if node not in pinned and node not in inner:
                        inner.add(node)
                        edges += (fresh := set(at_node[node]) - seen)
                        seen |= fresh
            groups.append((inner, edges))
    free, held = list[list[int]](), list[list[int]]()
    for inner, edges in groups:
        ends = [graph.edges[at].nodes for at in edges]
        attached = any(len(nodes) > 1 and not inner.issuperset(nodes) for nodes in ends)
        attached |= with_labels and not inner and bool(ends[0])
        (free if attached and min(inner, default=fixed) >= fixed else held).append(sorted(edges))
    return free, held


def subgraph(graph: Hypergraph, boundary: Sequence[int], edges: Sequence[int]) -> Hypergraph:
    """The boundary's nodes come first."""
    number = {node: at for at, node in enumerate(boundary)}
    renumbered = [
        Edge(label, edge_ends([number.setdefault(node, len(number)) for node in nodes], graph.directed))
        for label, nodes in map(graph.edges.__getitem__, edges)
    ]
    return Hypergraph(len(number), tuple(renumbered), graph.directed)


def as_graph(body: RuleBody, directed: bool) -> Hypergraph:
    """A nonterminal's first node is repeated, so that its nodes keep their order in an undirected graph."""
    edges = [Edge(f"{flag}{label}", nodes + nodes[:1] * flag) for label, nodes, flag in body.atoms]
    return Hypergraph(body.node_count, tuple(edges), directed)


def unordered_key(fragment: Hypergraph, rank: int) -> Hashable:
    """The same for every order of the boundary."""
    marks = tuple(Edge("\0", (node,)) for node in range(rank))
    return canonical_key(replace(fragment, edges=fragment.edges + marks))


class Substitutes:
    """``explained[base][other]`` has the graphs that become commoner ones if ``base`` replaces ``other``.

    With each comes the number of copies of those commoner ones. ``places[base]`` counts the contexts that the
    base has in all the data.
    """

    def __init__(self, fragmenter: Fragmenter) -> None:
        self._fragmenter = fragmenter
        self.graphs: list[Hypergraph] = []
        self.copies: list[int] = []
        self._fillers: dict[Pieces, dict[int, dict[Pieces, bool]]] = defaultdict(dict)
        self._examples: dict[Pieces, tuple[int, Embedding]] = {}
        self.explained: dict[Pieces, dict[Pieces, dict[int, int]]] = {}
        self.places: Counter[Pieces] = Counter()

    def add(self, graph: Hypergraph, copies: int, ranks: Sequence[int]) -> None:
        """The graphs must all differ, and the commonest come first."""
        index = len(self.graphs)
        self.graphs.append(graph)
        self.copies.append(copies)
        for found in (found for rank in ranks for found in self._fragmenter.embeddings(graph, rank)):
            fillers = self._fillers[found.context]
            if found.fragment not in fillers.setdefault(index, {}):
                for commoner, bases in islice(fillers.items(), 2):
                    for base in compress(bases, bases.values()) if commoner != index else ():
                        graphs = self.explained.setdefault(base, {}).setdefault(found.fragment, {})
                        graphs[index] = graphs.get(index, 0) + self.copies[commoner]
                    self._fragmenter.work += 200 * len(bases)
                fillers[index][found.fragment] = len(found.edges) <= LARGEST_BASE
                self.places[found.fragment] += copies
                self._examples.setdefault(found.fragment, (index, found))

    def size(self, fragment: Pieces) -> int:
        return len(self._examples[fragment][1].edges)

    def graph(self, fragment: Pieces) -> Hypergraph:
        index, found = self._examples[fragment]
        return subgraph(self.graphs[index], found.boundary, sorted(found.edges))
