"""Exact weights of given correspondences, and the sums that EM takes over them.

log w(σ) has a term for each matched or external node, each absent model node, each edge, and each pair of
graph nodes without one (Torsello and Rossi's slide "Probability of Observing a Graph"). Under a model with
θ = (0.9, 0.6) and τ = 0.8, matching both ends of one edge gives log 0.9 + log 0.6 + log 0.8.
"""

import math

import numpy as np

from core.compiling import kernel, part
from core.mixture.kernels.arrays import NEVER, Graphs, Tables

NEGLIGIBLE = 1e-6  # A correspondence with a smaller share is not counted.
_BOUND = 30.0  # Nats. It keeps a certain edge, whose log(1 − τ) is NEVER, from swamping a sum.


@part
def edge_score(weights: np.ndarray, i: int, j: int, features: np.ndarray, edge: int) -> float:
    total = 0.0
    for f in range(features.shape[1]):
        total += weights[i, j, f] * features[edge, f]
    return total


@kernel
def weigh(graphs: Graphs, tables: Tables, chosen: np.ndarray, matches: np.ndarray, out: np.ndarray) -> None:
    """Add log(k! · w(σ)) to each finite ``out[graph, row]``, leaving out the constant log(1 − θ̄)."""
    node_start, edge_start, source, _, _, _, _, features = graphs
    node, absent, edge, no_edge, _, _, _ = tables
    m = len(absent)
    present = np.empty(m, np.int64)
    used_at = np.zeros((m + 1, m + 1), np.int64)  # The diagonal marks nodes; the rest marks edges.
    stamp = 0
    for g in chosen:
        first, n = node_start[g], node_start[g + 1] - node_start[g]
        for row in range(len(matches)):
            if out[g, row] == -np.inf:
                continue
            stamp += 1
            total, count = 0.0, 0
            for h in range(first, first + n):
                i = matches[row, h]
                total += node[h, i]
                if i < m:
                    used_at[i, i] = stamp
                    present[count] = i
                    count += 1
            external_gaps = (n * (n - 1) - count * (count - 1)) // 2
            for e in range(edge_start[g], edge_start[g + 1]):
                i, j = matches[row, first + source[2 * e]], matches[row, first + source[2 * e + 1]]
                total += edge_score(edge, i, j, features, e)
                used_at[i, j] = used_at[j, i] = stamp
                if i == m or j == m:
                    external_gaps -= 1
            for i in range(m):
                if used_at[i, i] != stamp:
                    total += absent[i]
            for a in range(count):
                for b in range(a):
                    if used_at[present[a], present[b]] != stamp:
                        total += no_edge[present[a], present[b]]
            total += external_gaps * no_edge[m, m] + math.lgamma(n - count + 1.0)
            out[g, row] += total if total > NEVER / 2 else -np.inf


@kernel
def accumulate(
    graphs: Graphs,
    matches: np.ndarray,
    shares: np.ndarray,
    nodes: np.ndarray,
    edges: np.ndarray,
    pairs: np.ndarray,
) -> None:
    """Sum features by model node and by pair, and count the pairs that could have had an edge.

    ``nodes`` is [model node, feature], ``edges`` [model node, model node, feature], and ``pairs`` has no last
    axis. An edge counts at [i, j] alone, for the way of its first link. [m, m] gets all
    those with an external node.
    """
    node_start, edge_start, source, _, _, _, node_features, edge_features = graphs
    m = len(nodes) - 1
    for g in range(len(shares)):
        first, last = node_start[g], node_start[g + 1]
        for row in range(len(matches)):
            share = shares[g, row]
            if share < NEGLIGIBLE:
                continue
            for h in range(first, last):
                i = matches[row, h]
                for f in range(nodes.shape[1]):
                    nodes[i, f] += share * node_features[h, f]
                if i == m:
                    pairs[m, m] += share * (h - first)
                    continue
                for other in range(first, h):
                    j = matches[row, other]
                    if j == m:
                        pairs[m, m] += share
                    else:
                        pairs[i, j] = pairs[j, i] = pairs[i, j] + share
            for e in range(edge_start[g], edge_start[g + 1]):
                i, j = matches[row, first + source[2 * e]], matches[row, first + source[2 * e + 1]]
                if i == m or j == m:
                    i = j = m
                for f in range(edges.shape[2]):
                    edges[i, j, f] += share * edge_features[e, f]


@kernel
def removal_ratios(graphs: Graphs, tables: Tables, matches: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Estimate P(g | the component without node i) / P(g | the component), as [graph, i].

    Correspondences that leave i absent give one estimate. Those that use i give another, by making its
    graph node external. Each misses what was not sampled, so the larger is returned.
    """
    node_start, edge_start, source, _, _, _, _, features = graphs
    node, absent, edge, no_edge, _, _, _ = tables
    m = len(absent)
    ratios = np.zeros((len(shares), m))
    unused, moved, change = np.empty(m), np.empty(m), np.empty(m + 1)
    for g in range(len(shares)):
        first, last = node_start[g], node_start[g + 1]
        for i in range(m):
            unused[i] = moved[i] = 0.0
        for row in range(len(matches)):
            share = shares[g, row]
            if share < NEGLIGIBLE:
                continue
            for i in range(m):
                change[i] = np.inf
            for h in range(first, last):
                i = matches[row, h]
                change[i] = node[h, m] - node[h, i]
                for other in range(first, last):
                    if other != h:
                        change[i] += max(no_edge[m, m], -_BOUND) - max(
                            no_edge[i, matches[row, other]], -_BOUND
                        )
            for e in range(edge_start[g], edge_start[g + 1]):
                i, j = matches[row, first + source[2 * e]], matches[row, first + source[2 * e + 1]]
                gain = edge_score(edge, m, m, features, e) - edge_score(edge, i, j, features, e)
                gain -= max(no_edge[m, m], -_BOUND) - max(no_edge[i, j], -_BOUND)
                change[i] += gain
                change[j] += gain
            for i in range(m):
                if change[i] == np.inf:
                    unused[i] += share * math.exp(-absent[i])
                else:
                    moved[i] += share * math.exp(min(change[i], _BOUND))
        for i in range(m):
            ratios[g, i] = max(unused[i], moved[i])
    return ratios
