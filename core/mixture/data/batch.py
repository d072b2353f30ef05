"""Graphs encoded once, for all the components and iterations that will see them."""

import math
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypedDict

import networkx as nx
import numpy as np

from core.errors import DirectionMismatch, InputError, MultigraphMismatch
from core.graphs.fingerprints import digest
from core.mixture.attributes import Label, Schema, label_key
from core.mixture.data import slots
from core.mixture.data.symmetry import canonical_order, log_automorphisms, ranks
from core.mixture.kernels.arrays import Graphs

MOST_NODES = 2_000
MOST_EDGES = 20_000


class Form(TypedDict):
    directed: bool
    multigraph: bool


def form_of(graphs: Sequence[nx.Graph]) -> Form:
    """What a ``Schema`` needs, to describe these graphs."""
    return Form(directed=any(g.is_directed() for g in graphs), multigraph=any(map(_not_simple, graphs)))


def _not_simple(graph: nx.Graph) -> str | None:
    if any(node in neighbours for node, neighbours in graph.adjacency()):
        return "a loop"
    if graph.is_multigraph() and any(len(e) > 1 for _, near in graph.adjacency() for e in near.values()):
        return "parallel edges"
    return None


def require_form(graphs: Sequence[nx.Graph], schema: Schema) -> None:
    """Refuse graphs whose direction, loops or parallel edges the model does not describe."""
    for position, graph in enumerate(graphs):
        if graph.is_directed() != schema.directed:
            cause = (
                "this graph is undirected, but the model is directed; learn a model from undirected graphs"
                if schema.directed
                else "this graph is directed, but the model is undirected; "
                "learn a model from directed graphs, or drop the directions; "
                "use `graftwork convert --undirected`"
            )
            raise DirectionMismatch(cause, place=place_of(position, graph))
        if not schema.multigraph and (found := _not_simple(graph)):
            raise MultigraphMismatch(
                f"this graph has {found}, but the model describes simple graphs; learn a model from graphs "
                "like it, or drop loops and parallel edges; use `graftwork convert --simple`",
                place=place_of(position, graph),
            )


def size_problem(graph: nx.Graph) -> str | None:
    few_edges = (len(graph) < 140 and not graph.is_multigraph()) or graph.number_of_edges() <= MOST_EDGES
    if len(graph) <= MOST_NODES and few_edges:
        return None
    return f"this graph is past the limit for mixtures of {MOST_NODES:,} nodes and {MOST_EDGES:,} edges"


def require_usable(graphs: Sequence[nx.Graph], *, training: Sequence[nx.Graph] = ()) -> None:
    """Refuse graphs that no mixture could take: too large, or some directed and some not.

    Held-out graphs also need the direction of their ``training`` graphs.
    """
    other = "the first training graph" if training else "the first"
    for position, graph in enumerate(graphs):
        if graph.is_directed() != (training or graphs)[0].is_directed():
            own, first = ("directed", "undirected") if graph.is_directed() else ("undirected", "directed")
            raise DirectionMismatch(
                f"this graph is {own}, but {other} is {first}; use `graftwork convert --undirected`",
                place=place_of(position, graph),
            )
        if problem := size_problem(graph):
            raise InputError(problem, place=place_of(position, graph))


def place_of(position: int, graph: nx.Graph) -> str:
    name = graph.graph.get("name")
    return f"graph {position + 1}" + (f" ({name})" if name else "")


def stream(seed: int, *keys: Label | None) -> np.random.Generator:
    """The random stream that belongs to a seed and a place in the work, such as (class, restart, graph)."""
    return np.random.default_rng([seed, len(keys), *(zlib.crc32(ascii(label_key(k)).encode()) for k in keys)])


class EdgeRates(NamedTuple):
    """The chance that a pair has an edge and, in multigraphs, that a node has a loop or an edge repeats."""

    pair: float
    loop: float | None = None
    repeat: float | None = None


@dataclass(frozen=True, eq=False)
class GraphBatch:
    """Each graph's nodes are in canonical order, so isomorphic graphs have the same ``arrays``.

    ``order`` holds each node's position in its ``graph.nodes``. ``edge_features`` and ``edge_ends`` (nodes,
    counted over the batch) have a row for each edge of ``graph.edges``.
    """

    schema: Schema
    arrays: Graphs
    order: np.ndarray
    node_features: np.ndarray
    edge_features: np.ndarray
    edge_ends: np.ndarray
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.arrays.node_start) - 1

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.arrays.node_start)

    @cached_property
    def parts(self) -> np.ndarray:
        """Each graph's nodes and joined pairs together."""
        return self.sizes + np.diff(self.arrays.edge_start)

    def nodes_of(self, g: int) -> slice:
        return slice(*self.arrays.node_start[g : g + 2])

    def links_of(self, g: int) -> slice:
        return slice(*(2 * self.arrays.edge_start[g : g + 2]))

    def alone(self, g: int) -> Graphs:
        """The arrays of one graph."""
        arrays, nodes, links = self.arrays, self.nodes_of(g), self.links_of(g)
        return Graphs(
            np.array([0, nodes.stop - nodes.start]),
            np.array([0, (links.stop - links.start) // 2]),
            arrays.link_source[links],
            arrays.outgoing_start[nodes.start : nodes.stop + 1] - links.start,
            arrays.outgoing[links],
            arrays.link_kind[links],
            arrays.node_features[nodes],
            arrays.edge_features[links.start // 2 : links.stop // 2],
        )

    def uniforms(self, seed: int, *keys: Label | None, first: int = 0) -> np.ndarray:
        """One uniform a node, each graph's from its own stream. ``first`` is the first graph's number."""
        parts = [stream(seed, *keys, first + g).random(size) for g, size in enumerate(self.sizes)]
        return np.concatenate([np.empty(0), *parts])

    @cached_property
    def fingerprints(self) -> tuple[str, ...]:
        """A hash of each graph's name, degrees and modelled attributes, whatever the order of its nodes."""
        found = []
        for g, name in enumerate(self.names):
            own = self.alone(g)
            tables = np.diff(own.outgoing_start), own.node_features, own.edge_features.ravel()
            found.append(digest(name, *((np.sort(t, axis=0) + 0.0).astype("<f8").tobytes() for t in tables)))
        return tuple(found)

    @cached_property
    def edge_rates(self) -> EdgeRates:
        filled = float(slots.slot_rows(self.schema, self.arrays.edge_features)[..., 0].sum())
        pairs = float((self.sizes * (self.sizes - 1)).sum()) / (1 if self.schema.directed else 2)
        if not self.schema.multigraph:
            return EdgeRates((filled + 0.5) / (pairs + 1))
        sources, targets = self.edge_ends.T
        loops, edges = len(np.unique(sources[sources == targets])), len(self.edge_ends)
        return EdgeRates(
            (filled + 0.5) / (pairs + 1),
            (loops + 0.5) / (len(self.order) + 1),
            (edges - filled - loops + 0.5) / (edges + 1),
        )

    @cached_property
    def colours(self) -> tuple[np.ndarray, np.ndarray]:
        """What an automorphism has to keep, by node and by link: labels, and whatever has a number."""
        schema, arrays, total = self.schema, self.arrays, len(self.order)
        ends = self.edge_ends[self._numbered_edges]
        fixed = schema.nodes.split(self.node_features)[0].sum(1) > 0
        fixed[ends[(ends[:, 0] == ends[:, 1]) | schema.directed]] = True
        nodes = np.where(fixed, -1 - np.arange(total), _rank_rows(arrays.node_features))
        pairs = arrays.link_source + np.repeat(arrays.node_start[:-1], 2 * np.diff(arrays.edge_start))
        keys = np.repeat(pairs[::2] * total + pairs[1::2], 2)
        return nodes, np.where(np.isin(keys, ends.min(1) * total + ends.max(1)), -1 - keys, arrays.link_kind)

    def coloured(self, g: int) -> tuple[list[int], list[int], list[int]]:
        """One graph, as ``core.mixture.data.symmetry`` takes it."""
        (nodes, links), own = self.colours, self.links_of(g)
        return nodes[self.nodes_of(g)].tolist(), links[own].tolist(), self.arrays.link_source[own].tolist()

    @cached_property
    def log_automorphisms(self) -> np.ndarray:
        return np.array([log_automorphisms(*self.coloured(g)) for g in range(len(self))])

    @cached_property
    def log_symmetries(self) -> np.ndarray:
        """log |Aut g|, less the log count of the orders in which each slot's edges could have been drawn."""
        return self.log_automorphisms - (self._log_orders() if self.schema.multigraph else 0)

    @property
    def _numbered_edges(self) -> np.ndarray:
        return self.schema.edges.split(self.edge_features)[0].sum(1) > 0

    def _log_orders(self) -> np.ndarray:
        """By graph: in how many ways that can be told apart the edges of its slots can be put in order."""
        ends = self.edge_ends if self.schema.directed else np.sort(self.edge_ends)
        kinds = np.where(self._numbered_edges, -1 - np.arange(len(ends)), _rank_rows(self.edge_features))
        graph_of = np.repeat(np.arange(len(self)), self.sizes)
        terms: list[list[float]] = [[] for _ in range(len(self))]
        for sign, rows in (1, ends), (-1, np.column_stack([ends, kinds])):
            for key, count in Counter(map(tuple, rows.tolist())).items():
                terms[graph_of[key[0]]].append(sign * math.lgamma(count + 1))
        return np.array(list(map(math.fsum, terms)))


def encode(graphs: Sequence[nx.Graph], schema: Schema) -> GraphBatch:
    """Encode graphs that ``require_usable`` accepts."""
    require_form(graphs, schema)
    node_records: list[dict] = []
    edge_records, flat_ends, starts = [], [], [0]
    for graph in graphs:
        index = {node: position for position, node in enumerate(graph, len(node_records))}
        node_records += [record for _, record in graph.nodes(data=True)]
        for source, target, record in graph.edges(data=True):
            flat_ends += [index[source], index[target]]
            edge_records.append(record)
        starts.append(len(node_records))
    node_start, ends = np.array(starts, np.int64), np.array(flat_ends, np.int64).reshape(-1, 2)
    nodes, edges = schema.nodes.features(node_records), schema.edges.features(edge_records)
    written = _arrays(schema, node_start, nodes, ends, edges)
    colours, first_of = _rank_rows(written.node_features), np.repeat(node_start[:-1], np.diff(node_start))
    order = np.empty(len(nodes), np.int64)
    for (a, b), (c, d) in zip(pairwise(starts), pairwise(2 * written.edge_start), strict=True):
        parts = colours[a:b], written.link_kind[c:d], written.link_source[c:d]
        order[a:b] = canonical_order(*(part.tolist() for part in parts))
    nodes, ends = nodes[order + first_of], np.argsort(order + first_of)[ends]
    arrays, names = _arrays(schema, node_start, nodes, ends, edges), tuple(str(g.name) for g in graphs)
    return GraphBatch(schema, arrays, order, nodes, edges, ends, names)


def _arrays(
    schema: Schema, node_start: np.ndarray, nodes: np.ndarray, ends: np.ndarray, edges: np.ndarray
) -> Graphs:
    pairs, features, loops = slots.join(schema, len(nodes), ends, edges)
    edge_start, sources = np.searchsorted(pairs[:, 0], node_start), pairs.ravel()
    graph_of_link = np.repeat(np.arange(len(node_start) - 1), 2 * np.diff(edge_start))
    by_source = np.argsort(sources, kind="stable")
    kinds = _rank_rows(slots.both_ways(schema, features)).tolist()
    return Graphs(
        node_start=node_start,
        edge_start=edge_start,
        link_source=sources - node_start[graph_of_link],
        outgoing_start=np.searchsorted(sources[by_source], np.arange(len(nodes) + 1)),
        outgoing=by_source - 2 * edge_start[graph_of_link],
        link_kind=np.array([k for a, b in pairwise(2 * edge_start) for k in ranks(kinds[a:b])], np.int64),
        node_features=np.hstack([nodes, loops]),
        edge_features=np.ascontiguousarray(features),
    )


def _rank_rows(rows: np.ndarray) -> np.ndarray:
    """Each row's place among the different rows, when they are sorted."""
    order, found = np.lexsort(rows.T), np.zeros(len(rows), np.int64)
    found[order[1:]] = (rows[order[1:]] != rows[order[:-1]]).any(1).cumsum()
    return found
