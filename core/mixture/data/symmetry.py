"""A canonical order for a graph's nodes, and the count of its symmetries, from BLISS.

Graphs are given as colours: one for each node, and one for each link (links 2e and 2e + 1 are the two ways
along edge e). Only the order of the colours matters.

The path a–b–c has |Aut g| = 2, since a and c can swap. A sum over correspondences counts each way of drawing
it twice, and so is divided by 2. If a and c have different labels, |Aut g| = 1.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import igraph


def canonical_order(nodes: list[int], links: list[int], link_source: list[int]) -> list[int]:
    """The nodes, in an order such that pairing off two isomorphic graphs' nodes is an isomorphism."""
    if len(set(nodes)) == len(nodes):
        return sorted(range(len(nodes)), key=nodes.__getitem__)
    graph, colours, _ = _coloured(nodes, links, link_source)
    return [vertex for vertex in graph.canonical_permutation(color=colours) if vertex < len(nodes)]


def log_automorphisms(nodes: list[int], links: list[int], link_source: list[int]) -> float:
    """The log of how many permutations of the nodes keep every colour."""
    if len(set(nodes)) == len(nodes):
        return 0.0
    graph, colours, log_swaps = _coloured(nodes, links, link_source)
    return log_swaps + math.log(graph.count_automorphisms(color=colours))


def node_orbits(nodes: list[int], links: list[int], link_source: list[int]) -> list[int]:
    """For each node, a number that it shares with the nodes to which automorphisms move it."""
    import igraph

    n = len(nodes)
    graph, colours, _ = _coloured(nodes, links, link_source)
    moves = [move for image in graph.automorphism_group(color=colours) for move in enumerate(image[:n])]
    moves += enumerate(_first_twins(nodes, links, link_source))
    return igraph.Graph(n, moves).connected_components().membership


def _first_twins(nodes: list[int], links: list[int], link_source: list[int]) -> list[int]:
    """For each node, the first one that has its colour and its neighbours."""
    near: list[list[tuple[int, int]]] = [[] for _ in nodes]
    for link, node in enumerate(link_source):
        near[node].append((link_source[link ^ 1], links[link]))
    first: dict[tuple[int, frozenset], int] = {}
    return [first.setdefault((colour, frozenset(near[node])), node) for node, colour in enumerate(nodes)]


def ranks(values: Sequence[Any]) -> list[int]:
    rank = {value: position for position, value in enumerate(sorted(set(values)))}
    return [rank[value] for value in values]


def _coloured(
    nodes: list[int], links: list[int], link_source: list[int]
) -> tuple[igraph.Graph, list[int], float]:
    """A graph with coloured vertices alone, and the log count of the swaps of twins, which it forbids.

    Twins have the same neighbours. Numbering them keeps BLISS quick, and its answer short, on large stars.
    """
    import igraph

    n, marks = len(nodes), []
    twins: Counter[int] = Counter()
    for colour, first in zip(nodes, _first_twins(nodes, links, link_source), strict=True):
        twins[first] += 1
        marks.append((0, colour, twins[first]))
    edges = list(zip(link_source[::2], link_source[1::2], strict=True))
    if len(set(links)) > 1:  # Each link becomes a vertex.
        marks += [(1, colour, 0) for colour in links]
        edges = [(node, n + link) for link, node in enumerate(link_source)]
        edges += [(n + link, n + link + 1) for link in range(0, len(links), 2)]
    log_swaps = math.fsum(math.lgamma(count + 1) for count in twins.values())
    return igraph.Graph(len(marks), edges), ranks(marks), log_swaps
