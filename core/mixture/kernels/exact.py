"""The sum over all correspondences, depth first, so that those which start alike share that part's weight.

Two graph nodes and two model nodes give 7 correspondences. The first graph node is 0, 1 or external, and the
second then has 2, 2 or 3 choices, each of which adds only its own factors.
"""

import math

import numpy as np

from core.compiling import kernel
from core.mixture.kernels.arrays import NEVER, Graphs, Tables
from core.mixture.kernels.weights import edge_score

_LOST = 50.0  # Nats below the heaviest term, where 50,000 others are lost in its rounding.


@kernel
def add_up(graphs: Graphs, tables: Tables, chosen: np.ndarray, totals: np.ndarray) -> None:
    """Fill ``totals`` with log Σ k! · w(σ) for each chosen graph, leaving out the constant log(1 − θ̄)."""
    node_start, edge_start, source, _, _, _, _, features = graphs
    absent, no_edge = tables.absent, tables.no_edge
    m = len(absent)
    # All model nodes start absent. Those that never are get counted, since log 0 cannot be taken back.
    refund, needed, empty = np.zeros(m + 1), np.zeros(m + 1, np.int64), 0.0
    for i in range(m):
        if absent[i] > NEVER / 2:
            refund[i], empty = -absent[i], empty + absent[i]
        else:
            needed[i] = 1
    for at in range(len(chosen)):
        g = chosen[at]
        first, n = node_start[g], node_start[g + 1] - node_start[g]
        # Each edge's log factors, as [edge, model node at its earlier end, at its later end].
        scores, edge_at = (
            np.empty((edge_start[g + 1] - edge_start[g], m + 1, m + 1)),
            np.zeros((n, n), np.int32),
        )
        for e in range(edge_start[g], edge_start[g + 1]):
            edge_at[source[2 * e + 1], source[2 * e]] = e - edge_start[g] + 1
            for i in range(m + 1):
                for j in range(m + 1):
                    scores[e - edge_start[g], i, j] = edge_score(tables.edge, i, j, features, e)
        # ``options[h, i]`` is the log weight so far if h goes to i. ``taken`` counts a model node's uses.
        options, match, taken = np.empty((n, m + 1)), np.empty(n, np.int64), np.zeros(m + 1, np.int64)
        lacking, h, weight, top, total = 0, 0, empty, NEVER / 2, 0.0
        for i in range(m):
            lacking += needed[i]
        if n == 0:
            totals[at] = -np.inf if lacking else empty
            continue
        match[0] = -1
        while h >= 0:
            i = match[h]
            if i < 0:
                for j in range(m + 1):
                    options[h, j] = weight + tables.node[first + h, j] + refund[j]
                options[h, m] += math.log(taken[m] + 1.0) if taken[m] else 0.0
                for other in range(h):
                    e, own = edge_at[h, other] - 1, match[other]
                    for j in range(m + 1):
                        options[h, j] += no_edge[own, j] if e < 0 else scores[e, own, j]
            else:
                taken[i] -= 1
                lacking += needed[i]
            if h == n - 1:
                for j in range(m + 1):
                    value = options[h, j]
                    if value > top - _LOST and (j == m or not taken[j]) and lacking == needed[j]:
                        if value > top:
                            top, total = value, total * math.exp(top - value)
                        total += math.exp(value - top)
                h -= 1
                continue
            i += 1
            while i <= m and ((i < m and taken[i]) or options[h, i] < NEVER / 2):
                i += 1
            if i > m:
                h -= 1
                continue
            match[h], match[h + 1], weight = i, -1, options[h, i]
            taken[i] += 1
            lacking -= needed[i]
            h += 1
        totals[at] = top + math.log(total) if total else -np.inf
