"""Direction, loops and parallel edges, reduced to the features of a simple graph.

A *slot* is a place for edges: a pair of nodes, in order if the graph is directed, or a node with itself.
It is empty with the chance 1 − τ, and holds c edges with the chance τ (1 − ρ) ρ^(c − 1), so the log weight
of a slot is linear in the row

    [is filled, the sums of its edges' attribute features…, c − 1, is empty]

Two plain edges from a to b and none back are ``[1, 1, 0]`` and ``[0, 0, 1]``. Side by side, these rows are
the features of the one edge that the kernels see between a and b. A node's loops follow its own features.
A simple undirected graph needs neither of the last two columns, and keeps its edges' features as they are.
"""

from typing import NamedTuple

import numpy as np

from core.mixture.attributes import Schema

REPEATS, EMPTY = -2, -1


class Joined(NamedTuple):
    """``ends[pair]`` has the lower node first, and pairs are sorted. ``loops`` has a row for each node."""

    ends: np.ndarray
    features: np.ndarray
    loops: np.ndarray


def is_plain(schema: Schema) -> bool:
    return not (schema.directed or schema.multigraph)


def join(schema: Schema, nodes: int, ends: np.ndarray, features: np.ndarray) -> Joined:
    """Gather edges, given as [edge, source or target] and [edge, feature], by the pairs that they join."""
    source, target = ends.T
    keys, is_loop = ends.min(1) * nodes + ends.max(1), source == target
    pairs, pair_of = np.unique(keys[~is_loop], return_inverse=True)
    joined = np.column_stack(np.divmod(pairs, max(nodes, 1)))
    if is_plain(schema):
        return Joined(joined, features[np.argsort(keys)], np.empty((nodes, 0)))
    ways = 1 + schema.directed
    slot_of = ways * pair_of + (source > target)[~is_loop] * schema.directed
    rows = _rows(ways * len(pairs), slot_of, features[~is_loop])
    loops = _rows(nodes, source[is_loop], features[is_loop]) if schema.multigraph else np.empty((nodes, 0))
    return Joined(joined, rows.reshape(len(pairs), ways * rows.shape[1]), loops)


def _rows(slots: int, slot_of: np.ndarray, features: np.ndarray) -> np.ndarray:
    sums = np.zeros((slots, features.shape[1]))
    order = np.lexsort(features.T)  # So that rounding does not depend on the order of parallel edges.
    np.add.at(sums, slot_of[order], features[order])
    filled = sums[:, 0] > 0
    return np.column_stack([filled, sums[:, 1:], sums[:, 0] - filled, ~filled])


def both_ways(schema: Schema, features: np.ndarray) -> np.ndarray:
    """Each pair's features as seen from its first node, and in the next row as seen from its second."""
    width = features.shape[1]
    turned = np.roll(features, width // 2, axis=1) if schema.directed else features
    return np.stack([features, turned], axis=1).reshape(-1, width)


def slot_rows(schema: Schema, features: np.ndarray) -> np.ndarray:
    """Pairs' features as [pair, way, column]."""
    ways = 1 + schema.directed
    return features.reshape(len(features), ways, features.shape[1] // ways)
