"""How a graph falls apart when a few nodes are removed.

Its k-separability is the most components that removing k nodes can leave (Lautemann 1990, as used in section
4 of Oates, Doshi and Huang 2003). For k = 1, a path has 2 and a star of n leaves has n. A parser may have to
try every subset of those components, so a large value is what makes a graph hard.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import networkx as nx

from core.grammar.forest.occurrences import Occurrence
from core.grammar.parsing.bounds import mask_of
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Hypergraph

_WORK = 400_000  # The nodes and edges that the exact search may visit in all.


@dataclass(frozen=True)
class Separability:
    """Removing ``nodes``, at most ``k``, leaves ``components``. Unless ``exact``, more may be possible."""

    k: int
    components: int
    nodes: tuple[int, ...]
    exact: bool


@dataclass(frozen=True)
class Separator:
    """The ``branches`` that hang on some ``nodes``. Isomorphic branches have the same number in ``kinds``."""

    nodes: tuple[int, ...]
    branches: tuple[Occurrence, ...]
    kinds: tuple[int, ...]

    @property
    def subsets(self) -> int:
        """The different ways to share the branches between two nonterminals."""
        return math.prod(copies + 1 for copies in Counter(self.kinds).values())


def separability(graph: Hypergraph, k: int, *, work: int = _WORK) -> Separability:
    """The most components that removing at most k nodes leaves. A large search gives way to a greedy one."""
    skeleton = _skeleton(graph)
    depth = min(k, graph.node_count)
    starts = sum(math.comb(graph.node_count, size) for size in range(depth))
    exact = depth <= 1 or starts * (len(skeleton) + skeleton.number_of_edges()) <= work
    found = [(nx.number_connected_components(skeleton), tuple[int, ...]())]
    for size in range(depth):
        if exact:
            found += (_one_more(skeleton, removed) for removed in combinations(skeleton, size))
        else:
            found.append(_one_more(skeleton, found[-1][1]))
    components, nodes = max(found, key=lambda pair: pair[0])
    return Separability(k, components, nodes, exact)


def cut_at(graph: Hypergraph, nodes: Sequence[int]) -> Separator:
    """An edge that joins only these nodes is a branch by itself."""
    parts = list(nx.connected_components(_without(_skeleton(graph), nodes)))
    part_of = {node: number for number, part in enumerate(parts) for node in part}
    masks = [[mask_of(part), 0] for part in parts]
    for index, (_, ends) in enumerate(graph.edges):
        if inner := [part_of[node] for node in ends if node in part_of]:
            masks[inner[0]][1] |= 1 << index
        elif len(ends) != 1:
            masks.append([0, 1 << index])
    branches = tuple(Occurrence("", tuple(nodes), *pair) for pair in masks)
    numbers: dict[object, int] = {}
    keys = (canonical_key(branch.subgraph(graph), range(len(nodes))) for branch in branches)
    return Separator(tuple(nodes), branches, tuple(numbers.setdefault(key, len(numbers)) for key in keys))


def _skeleton(graph: Hypergraph) -> nx.Graph:
    skeleton = nx.empty_graph(graph.node_count)
    skeleton.add_edges_from(pair for _, nodes in graph.edges for pair in combinations(set(nodes), 2))
    return skeleton


def _without(skeleton: nx.Graph, nodes: Iterable[int]) -> nx.Graph:
    rest = skeleton.copy()
    rest.remove_nodes_from(nodes)
    return rest


def _one_more(skeleton: nx.Graph, removed: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
    """The best node to remove next. A node in b blocks splits its component into b."""
    rest = _without(skeleton, removed)
    blocks = Counter(node for block in nx.biconnected_components(rest) for node in block)
    node = max(rest, key=lambda node: (blocks[node], rest.degree[node]))
    return nx.number_connected_components(rest) - 1 + blocks[node], (*removed, node)
