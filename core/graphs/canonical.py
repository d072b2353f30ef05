"""Isomorphism classes and symmetry counts of hypergraphs, from BLISS (Junttila and Kaski, 2007).

BLISS takes simple graphs with coloured vertices. So each labelled edge becomes a vertex, coloured by its
label and its number of copies and joined to its nodes. An ordered edge becomes a path, with a vertex for each
end. A *pinned* node gets a colour of its own, so that no symmetry moves it.

The star 0→1, 0→2 is isomorphic to 2→0, 2→1. It has two symmetries, and one once a leaf is pinned:

>>> from core.graphs.hypergraph import Edge
>>> star = Hypergraph(3, (Edge("x", (0, 1)), Edge("x", (0, 2))), directed=True)
>>> other = Hypergraph(3, (Edge("x", (2, 0)), Edge("x", (2, 1))), directed=True)
>>> canonical_key(star) == canonical_key(other)
True
>>> [round(math.exp(log_automorphisms(star, pinned))) for pinned in ([], [1])]
[2, 1]

Equation 4 of Oates, Doshi and Huang (2003) sums over subgraphs in place, which meets each derivation once for
each symmetry. A graph's probability is that sum divided by their number, |Aut|.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

from core.graphs.hypergraph import Hypergraph

if TYPE_CHECKING:
    import igraph


def canonical_order(graph: Hypergraph, pinned: Sequence[int] = ()) -> list[int]:
    """The nodes, in an order such that pairing off two isomorphic graphs' nodes is an isomorphism."""
    coloured, colours = _coloured_graph(graph, pinned)
    return [vertex for vertex in coloured.canonical_permutation(color=colours) if vertex < graph.node_count]


def canonical_key(graph: Hypergraph, pinned: Sequence[int] = ()) -> Hashable:
    """A value that two graphs share exactly when an isomorphism maps ``pinned`` to ``pinned``, in order."""
    name = {node: position for position, node in enumerate(canonical_order(graph, pinned))}
    edges = (
        (label, edge_ends((name[node] for node in nodes), graph.directed)) for label, nodes in graph.edges
    )
    return graph.node_count, tuple(name[node] for node in pinned), tuple(sorted(edges))


def log_automorphisms(graph: Hypergraph, pinned: Sequence[int] = ()) -> float:
    """log |Aut|: the symmetries that fix each pinned node. Swaps of parallel edges count."""
    coloured, colours = _coloured_graph(graph, pinned)
    swaps = sum(math.lgamma(copies + 1) for copies in _edge_copies(graph).values())
    return math.log(coloured.count_automorphisms(color=colours)) + swaps


def automorphisms(graph: Hypergraph, most: int) -> list[tuple[int, ...]] | None:
    """Each symmetry, as the node that every node goes to. None if there are more than ``most``.

    >>> from core.graphs.hypergraph import Edge
    >>> automorphisms(Hypergraph(3, (Edge("x", (0, 1)), Edge("x", (1, 2))), False), 10)
    [(0, 1, 2), (2, 1, 0)]
    """
    coloured, colours = _coloured_graph(graph, ())
    generators = coloured.automorphism_group(color=colours)
    found = [tuple(range(graph.node_count))]
    known = set(found)
    for symmetry in found:
        fresh = {tuple(generator[node] for node in symmetry) for generator in generators} - known
        found += fresh
        known |= fresh
        if len(found) > most:
            return None
    return sorted(found)


def edge_orbits(graph: Hypergraph) -> list[int]:
    """A number for each edge. Two edges have the same one exactly when a symmetry maps one to the other."""
    import igraph

    coloured, colours = _coloured_graph(graph, ())
    distinct = {edge: number for number, edge in enumerate(_edge_copies(graph))}
    moves = [
        (number, distinct[label, edge_ends((symmetry[node] for node in nodes), graph.directed)])
        for symmetry in coloured.automorphism_group(color=colours)
        for (label, nodes), number in distinct.items()
    ]
    orbit = igraph.Graph(len(distinct), moves).connected_components().membership
    return [orbit[distinct[label, edge_ends(nodes, graph.directed)]] for label, nodes in graph.edges]


def edge_ends(nodes: Iterable[int], directed: bool) -> tuple[int, ...]:
    """An edge's nodes, written one way only if their order means nothing."""
    ends = tuple(nodes)
    return ends if directed or len(ends) != 2 or ends[0] <= ends[1] else ends[::-1]


def _edge_copies(graph: Hypergraph) -> Counter[tuple[str, tuple[int, ...]]]:
    return Counter((label, edge_ends(nodes, graph.directed)) for label, nodes in graph.edges)


def _coloured_graph(graph: Hypergraph, pinned: Sequence[int]) -> tuple[igraph.Graph, list[int]]:
    """A simple graph with the same symmetries: an ordered edge becomes a path of one vertex per end."""
    import igraph

    marks: list[tuple[int, str, int, int]] = [(-1, "", 0, 0)] * graph.node_count
    for position, node in enumerate(pinned):
        marks[node] = (-1, "", position + 1, 0)
    links: list[tuple[int, int]] = []
    for (label, nodes), copies in _edge_copies(graph).items():
        if not nodes or (len(nodes) == 2 and not graph.directed):
            links += [(node, len(marks)) for node in set(nodes)]
            marks.append((len(nodes), label, 0, copies))
            continue
        for end, node in enumerate(nodes):
            links.append((node, len(marks)))
            if end:
                links.append((len(marks) - 1, len(marks)))
            marks.append((len(nodes), label, end, copies))
    colour = {mark: number for number, mark in enumerate(sorted(set(marks)))}
    return igraph.Graph(len(marks), links), [colour[mark] for mark in marks]
