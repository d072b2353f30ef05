"""The sampler of the slides: take model nodes in random order, draw a match from M, and condition M.

This is Torsello and Rossi's slide "Correspondence Sampler". Say that model node 0 has drawn graph node a, and
that model nodes 0 and 1 are usually joined. Node 1 then loses a as a choice, and favours a's neighbours.
"""

import math

import numpy as np

from core.compiling import kernel, part
from core.mixture.kernels.arrays import Graphs, Tables
from core.mixture.kernels.lookahead import SURE, TINY, edge_factors


@part
def _condition(matrix: np.ndarray, j: int, h: int, factors: np.ndarray) -> None:
    """Graph node h is taken: scale model node j's other choices by how well they agree with that."""
    n = len(factors)
    matrix[j, h] = total = 0.0
    for other in range(n + 1):
        if other < n and matrix[j, other] > 0.0:
            matrix[j, other] = max(matrix[j, other] * factors[other], TINY)
        total += matrix[j, other]
    for other in range(n + 1 if total > 0.0 else 0):
        matrix[j, other] /= total


@kernel
def draw(
    graphs: Graphs,
    tables: Tables,
    g: int,
    guess: np.ndarray,
    orders: np.ndarray,
    uniforms: np.ndarray,
    matches: np.ndarray,
    log_boost: np.ndarray,
    history: np.ndarray,
) -> None:
    """Draw one correspondence a row of ``orders``, with −log of its proposal probability.

    ``guess`` is [model node, graph node or absent], with rows that add up to 1. ``history``, unless it is
    empty, records that matrix after each step. ``orders`` and ``uniforms`` are [row, step], ``matches`` is
    [row, node of graph g], and ``log_boost`` is [row].
    """
    node_start, edge_start, source, outgoing_start, outgoing, link_kind, _, _ = graphs
    no_edge = tables.no_edge
    first, m, n = node_start[g], guess.shape[0], guess.shape[1] - 1
    edge_odds = edge_factors(graphs, tables, g)
    matrix, factors = np.empty((m, n + 1)), np.empty(n)
    for row in range(len(orders)):
        for i in range(m):
            for h in range(n + 1):
                matrix[i, h] = guess[i, h]
        for h in range(n):
            matches[row, h] = m
        log_boost[row] = 0.0
        for step in range(m):
            i, h, left = orders[row, step], -1, uniforms[row, step]
            for other in range(n + 1):
                if matrix[i, other] > 0.0 and left >= 0.0:
                    h, left = other, left - matrix[i, other]
            if h < 0:
                log_boost[row] = -np.inf
                break
            log_boost[row] -= math.log(matrix[i, h])
            for other in range(n + 1):
                matrix[i, other] = 1.0 if other == h else 0.0
            if h < n:
                matches[row, h] = i
                for later in range(step + 1, m):
                    j = orders[row, later]
                    gap = math.exp(max(float(no_edge[i, j]), -SURE) - max(float(no_edge[m, m]), -SURE))
                    for other in range(n):
                        factors[other] = gap
                    for slot in range(outgoing_start[first + h], outgoing_start[first + h + 1]):
                        link = outgoing[slot]
                        kind = link_kind[2 * edge_start[g] + link]
                        factors[source[2 * edge_start[g] + (link ^ 1)]] *= edge_odds[kind, i, j]
                    _condition(matrix, j, h, factors)
            for j in range(m if len(history) else 0):
                for other in range(n + 1):
                    history[step, j, other] = matrix[j, other]
