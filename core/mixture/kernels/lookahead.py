"""Belief propagation over one graph, which tells the beam what the unplaced nodes will want.

Nothing here has to be exact: it only steers, and the beam corrects for whatever it chose.
"""

import math

import numpy as np

from core.compiling import part
from core.mixture.kernels.arrays import NEVER, Graphs, Tables
from core.mixture.kernels.weights import edge_score

KEPT = 0.3  # The share of its old value that a message keeps.
DOUBT = 0.03  # Spread evenly over each message. Without it, symmetric graphs are steered too firmly.
SURE = 14.0  # No presence is taken to be surer than this many nats.
TINY = 1e-200


@part
def _bounded_exp(value: float) -> float:
    return math.exp(min(max(value, -120.0), 60.0))


@part
def node_factors(tables: Tables, first: int, n: int) -> np.ndarray:
    """[graph node, model node]: the odds of a match against leaving the model node absent."""
    node, absent, _, _, _, _ = tables
    m = len(absent)
    unary = np.empty((n, m + 1))
    for h in range(n):
        top = -np.inf
        for i in range(m + 1):
            unary[h, i] = node[first + h, i] - (max(absent[i], -SURE) if i < m else 0.0)
            top = max(top, unary[h, i])
        for i in range(m + 1):
            unary[h, i] = _bounded_exp(unary[h, i] - top) if unary[h, i] > NEVER / 2 else 0.0
    return unary


@part
def edge_factors(graphs: Graphs, tables: Tables, g: int) -> np.ndarray:
    """[kind of link, model node at its source, at its target]: its odds, over an external edge's."""
    _, edge_start, _, _, _, link_kind, _, features = graphs
    _, _, edge, no_edge, odds, distinct = tables
    m = len(odds) - 1
    kinds = 0
    for link in range(2 * edge_start[g], 2 * edge_start[g + 1]):
        kinds = max(kinds, link_kind[link] + 1)
    factors, done = np.empty((kinds, m + 1, m + 1)), np.zeros(kinds, np.int64)
    for e in range(edge_start[g], edge_start[g + 1]):
        kind, back = link_kind[2 * e], link_kind[2 * e + 1]
        if done[kind]:
            continue
        done[kind] = done[back] = 1
        external = edge_score(edge, m, m, features, e) - max(no_edge[m, m], -SURE)
        for i in range(m + 1):
            for j in range(i + 1 if kind == back else m + 1):
                factor = odds[i, j]
                if distinct[i, j] and external > NEVER / 2:
                    own = edge_score(edge, i, j, features, e) - max(no_edge[i, j], -SURE)
                    factor = math.exp(min(max(own - external, -40), 20))
                factors[kind, i, j] = factors[back, j, i] = factor
    return factors


@part
def _update_field(no_edge: np.ndarray, filled: np.ndarray, n: int, field: np.ndarray) -> None:
    """What using a model node costs in missing edges, if the others are ``filled`` as expected."""
    m = len(filled)
    externals = float(n)
    for j in range(m):
        externals -= filled[j]
    externals = max(externals, 0.0)
    baseline = max(no_edge[m, m], -SURE) * (n - 1 - min(externals, n - 1.0))
    for i in range(m):
        total = 0.0
        for j in range(m):
            total += max(no_edge[i, j], -SURE) * filled[j]
        field[i] = _bounded_exp(total - baseline)
    field[m] = 1.0 + externals


@part
def propagate(
    graphs: Graphs, tables: Tables, g: int, unary: np.ndarray, factors: np.ndarray, sweeps: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the messages by link, each node's claim on each model node, its beliefs, and the field."""
    node_start, edge_start, _, outgoing_start, outgoing, link_kind, _, _ = graphs
    _, absent, _, no_edge, _, _ = tables
    first, n, m = node_start[g], len(unary), len(absent)
    messages = np.empty((2 * (edge_start[g + 1] - edge_start[g]), m + 1))
    claims, beliefs = np.zeros((n, m + 1)), np.empty((n, m + 1))
    field, wish, sent = np.empty(m + 1), np.empty(m + 1), np.empty(m + 1)
    claimed, filled = np.zeros(m + 1), np.empty(m)
    for link in range(len(messages)):
        for i in range(m + 1):
            messages[link, i] = 1.0 / (m + 1)
    for i in range(m):
        filled[i] = (1.0 - math.exp(absent[i])) * min(1.0, n / m)
    for sweep in range(sweeps):
        _update_field(no_edge, filled, n, field)
        kept = KEPT if sweep else 0.0
        for step in range(n):
            h = n - 1 - step if sweep % 2 else step
            links = range(outgoing_start[first + h], outgoing_start[first + h + 1])
            for i in range(m + 1):
                wish[i] = unary[h, i] * field[i]
            for slot in links:
                back = outgoing[slot] ^ 1
                for i in range(m + 1):
                    wish[i] *= messages[back, i]
            total = TINY
            for i in range(m + 1):
                beliefs[h, i] = wish[i] / (1.0 + max(claimed[i] - claims[h, i], 0.0))
                total += beliefs[h, i]
            for i in range(m):
                claim = min(wish[i] / max(total - beliefs[h, i], 1e-9 * total), 1e9)
                claim = kept * claims[h, i] + (1.0 - kept) * claim
                claimed[i] += claim - claims[h, i]
                claims[h, i] = claim
            for i in range(m + 1):
                beliefs[h, i] /= total
            for slot in links:
                link = outgoing[slot]
                kind = link_kind[2 * edge_start[g] + link]
                top = 0.0
                for i in range(m + 1):
                    wish[i] = beliefs[h, i] / messages[link ^ 1, i]
                    top += wish[i]
                    sent[i] = 0.0
                for i in range(m + 1):
                    if wish[i] > 1e-5 * top or i == m:
                        share = wish[i]
                        for j in range(m + 1):
                            sent[j] += share * factors[kind, i, j]
                total = TINY
                for j in range(m + 1):
                    total += sent[j]
                scale = (1.0 - kept) / total
                for j in range(m + 1):
                    messages[link, j] = kept * messages[link, j] + scale * sent[j] + DOUBT / (m + 1)
        for i in range(m):
            filled[i] = 0.7 * filled[i] + 0.3 * max(claimed[i], 0.0) / (1.0 + max(claimed[i], 0.0))
    return messages, claims, beliefs, field
