"""Graphs encoded once, for all the components and iterations that will see them."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import networkx as nx
import numpy as np

from core.errors import DirectionMismatch, InputError, MultigraphMismatch
from core.mixture.attributes import Label, Layout, Schema, label_key
from core.mixture.kernels.arrays import Graphs

MOST_NODES = 2_000
MOST_EDGES = 20_000


def require_simple(graphs: Sequence[nx.Graph]) -> None:
    """Refuse direction, loops and parallel edges, none of which a mixture describes."""
    for position, graph in enumerate(graphs):
        if graph.is_directed():
            raise DirectionMismatch(
                "this graph is directed, but mixtures are undirected; use `graftwork convert --undirected`",
                place=_place(position, graph),
            )
        loops = any(node in neighbours for node, neighbours in graph.adjacency())
        if loops or (graph.is_multigraph() and any(_has_parallel(near) for _, near in graph.adjacency())):
            raise MultigraphMismatch(
                f"this graph has {'a loop' if loops else 'parallel edges'}, but mixtures describe simple "
                "graphs; use `graftwork convert --simple`",
                place=_place(position, graph),
            )


def _has_parallel(neighbours: dict) -> bool:
    return any(len(edges) > 1 for edges in neighbours.values())


def size_problem(graph: nx.Graph) -> str | None:
    if len(graph) <= MOST_NODES and (len(graph) < 200 or graph.number_of_edges() <= MOST_EDGES):
        return None
    return f"this graph is past the limit for mixtures of {MOST_NODES:,} nodes and {MOST_EDGES:,} edges"


def require_usable(graphs: Sequence[nx.Graph]) -> None:
    require_simple(graphs)
    for position, graph in enumerate(graphs):
        if problem := size_problem(graph):
            raise InputError(problem, place=_place(position, graph))


def _place(position: int, graph: nx.Graph) -> str:
    name = graph.graph.get("name")
    return f"graph {position + 1}" + (f" ({name})" if name else "")


def stream(seed: int, *keys: Label | None) -> np.random.Generator:
    """The random stream that belongs to a seed and a place in the work, such as (class, restart, graph)."""
    return np.random.default_rng([seed, len(keys), *(zlib.crc32(ascii(label_key(k)).encode()) for k in keys)])


@dataclass(frozen=True, eq=False)
class Batch:
    """Nodes and edges are in the order of ``graph.nodes`` and ``graph.edges``."""

    schema: Schema
    arrays: Graphs

    def __len__(self) -> int:
        return len(self.arrays.node_start) - 1

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.arrays.node_start)

    def nodes_of(self, g: int) -> slice:
        return slice(*self.arrays.node_start[g : g + 2])

    def edges_of(self, g: int) -> slice:
        return slice(*self.arrays.edge_start[g : g + 2])

    def ends_of(self, g: int) -> np.ndarray:
        return self.arrays.link_source.reshape(-1, 2)[self.edges_of(g)]

    def uniforms(self, seed: int, *keys: Label | None, first: int = 0) -> np.ndarray:
        """One uniform a node, each graph's from its own stream. ``first`` is the first graph's number."""
        parts = [stream(seed, *keys, first + g).random(size) for g, size in enumerate(self.sizes)]
        return np.concatenate([np.empty(0), *parts])

    @cached_property
    def log_symmetries(self) -> np.ndarray:
        """log |Aut g|. Automorphisms keep labels, and move no node or edge that has a number."""
        nodes = _colours(self.schema.nodes, self.arrays.node_features)
        edges = _colours(self.schema.edges, self.arrays.edge_features)
        return np.array(
            [
                _log_automorphisms(nodes[self.nodes_of(g)], edges[self.edges_of(g)], self.ends_of(g))
                for g in range(len(self))
            ]
        )


def encode(graphs: Sequence[nx.Graph], schema: Schema) -> Batch:
    """Encode graphs that ``require_usable`` accepts."""
    node_records, edge_records, ends = [], [], []
    node_start, edge_start = [0], [0]
    for graph in graphs:
        index = {node: position for position, node in enumerate(graph)}
        node_records += [record for _, record in graph.nodes(data=True)]
        for source, target, record in graph.edges(data=True):
            ends += [index[source], index[target]]
            edge_records.append(record)
        node_start.append(len(node_records))
        edge_start.append(len(edge_records))
    edge_features = schema.edges.features(edge_records)
    kinds = [kind for a, b in pairwise(edge_start) for kind in _number_rows(edge_features[a:b])]
    first_node, first_edge, link_source = (np.array(x, np.int64) for x in (node_start, edge_start, ends))
    graph_of_link = np.repeat(np.arange(len(graphs)), 2 * np.diff(first_edge))
    sources = link_source + first_node[graph_of_link]
    by_source = np.argsort(sources, kind="stable")
    arrays = Graphs(
        node_start=first_node,
        edge_start=first_edge,
        link_source=link_source,
        outgoing_start=np.searchsorted(sources[by_source], np.arange(len(node_records) + 1)),
        outgoing=by_source - 2 * first_edge[graph_of_link],
        edge_kind=np.array(kinds, np.int64),
        node_features=schema.nodes.features(node_records),
        edge_features=edge_features,
    )
    return Batch(schema, arrays)


def _number_rows(rows: np.ndarray) -> list[int]:
    seen: dict[bytes, int] = {}
    return [seen.setdefault(row.tobytes(), len(seen)) for row in rows]


def _colours(layout: Layout, features: np.ndarray) -> list[int]:
    given, _, _, outcomes = layout.split(features)
    own_number = given.any(1) * np.arange(1, len(features) + 1)
    return _number_rows(np.column_stack([own_number, outcomes]))


def _log_automorphisms(node_colours: list[int], edge_colours: list[int], ends: np.ndarray) -> float:
    n = len(node_colours)
    if len(set(node_colours)) == n:
        return 0.0
    import igraph

    # BLISS colours only vertices, so each edge becomes one.
    halves = [(end, n + e) for e, pair in enumerate(ends.tolist()) for end in pair]
    palette: dict[object, int] = {}
    colours = [palette.setdefault(c, len(palette)) for c in (*node_colours, *(~c for c in edge_colours))]
    # Isolated nodes and leaves on one node can be swapped freely. Counting them here keeps BLISS's
    # answer, which arrives as digits, short.
    subdivided = igraph.Graph(len(colours), halves)
    twins: dict[tuple[int, ...], int] = {}
    log_count = 0.0
    for node, near in enumerate(subdivided.get_adjlist()[:n]):
        if len(near) < 2:
            anchors = [x for e in near for x in (colours[e], int(ends[e - n].sum()) - node)]
            key = (colours[node], *anchors)
            twins[key] = rank = twins.get(key, 0) + 1
            log_count += math.log(rank)
            colours[node] = palette.setdefault((colours[node], rank), len(palette))
    return log_count + math.log(subdivided.count_automorphisms(color=colours))
