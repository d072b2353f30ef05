"""Graphs as arrays for the matchers, with the attributes that the mixture models."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np

from core.mixture.attributes import Layout, Schema


@dataclass(frozen=True, eq=False)
class Encoded:
    """A vector for each node and each edge, and each edge's two ``ends``, in order if it is ``directed``."""

    nodes: np.ndarray
    edges: np.ndarray
    ends: np.ndarray
    directed: bool = False


def encode_graph(graph: nx.Graph, schema: Schema) -> Encoded:
    """Parallel edges become one, with their mean and their count. So do a node's loops, within its vector."""
    index = {node: position for position, node in enumerate(graph)}
    listed = list(graph.edges(data=True))
    nodes = _vectors(schema.nodes, [record for _, record in graph.nodes(data=True)])
    edges = _vectors(schema.edges, [record for *_, record in listed])
    ends = np.array([(index[a], index[b]) for a, b, _ in listed], int).reshape(-1, 2)
    if not schema.multigraph:
        return Encoded(nodes, edges, ends, schema.directed)
    keys = (ends if schema.directed else np.sort(ends)) @ [len(index), 1]
    slots, slot_of, counts = np.unique(keys, return_inverse=True, return_counts=True)
    means = np.zeros((len(slots), edges.shape[1]))
    np.add.at(means, slot_of, edges / counts[slot_of, None])
    edges, ends = (
        np.column_stack([means, np.log2(1 + counts)]),
        np.column_stack(np.divmod(slots, len(index) or 1)),
    )
    is_loop, loops = ends[:, 0] == ends[:, 1], np.zeros((len(index), edges.shape[1]))
    loops[ends[is_loop, 0]] = edges[is_loop]
    return Encoded(np.hstack([nodes, loops]), edges[~is_loop], ends[~is_loop], schema.directed)


def _vectors(layout: Layout, records: list[dict]) -> np.ndarray:
    """The distance of two vectors is the root mean square gap of their attributes, in deviations.

    Different labels are √2 apart, as two independent numbers are on average.
    """
    _, standardised, _, outcomes = layout.split(layout.features(records))
    return np.hstack([standardised, outcomes]) / math.sqrt(len(layout.centre) + len(layout.categorical) or 1)


@dataclass(frozen=True, eq=False)
class Stack:
    """Graphs with the same number of nodes, along a first axis.

    Edges are padded, by one at least, and ``real`` marks the true ones. ``edge_at[g, a, b]`` is the edge
    from a to b, or −1, which is padding.
    """

    nodes: np.ndarray
    edges: np.ndarray
    ends: np.ndarray
    real: np.ndarray
    edge_at: np.ndarray
    directed: bool


def stack(graphs: Sequence[Encoded]) -> Stack:
    nodes = np.array([graph.nodes for graph in graphs])
    counts = np.array([len(graph.ends) for graph in graphs])
    real = np.arange(counts.max() + 1) < counts[:, None]
    edges, ends = np.zeros((*real.shape, graphs[0].edges.shape[1])), np.zeros((*real.shape, 2), int)
    edges[real] = np.concatenate([graph.edges for graph in graphs])
    ends[real] = np.concatenate([graph.ends for graph in graphs])
    edge_at = np.full((len(graphs), nodes.shape[1], nodes.shape[1]), -1)
    owner, number = np.nonzero(real)
    a, b = ends[real].T
    edge_at[owner, a, b] = number
    if not graphs[0].directed:
        edge_at[owner, b, a] = number
    return Stack(nodes, edges, ends, real, edge_at, graphs[0].directed)


def gaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The distance from each vector of ``first[g]`` to each of ``second[g]``."""
    squares = (first**2).sum(2)[:, :, None] + (second**2).sum(2)[:, None] - 2 * first @ second.mT
    return np.sqrt(squares.clip(0))
