"""How well a component's nodes alone suit each graph, at a small part of a beam's cost.

If two graph nodes both suit only model node 0, each alone would claim it. Raising its price until it is
wanted once sends one of them to "external", as a correspondence would.
"""

import math

import numpy as np

from core.compiling import kernel
from core.mixture.kernels.arrays import Graphs, Tables
from core.mixture.kernels.lookahead import SURE, TINY


@kernel
def price_nodes(graphs: Graphs, tables: Tables, fits: np.ndarray, choices: np.ndarray) -> None:
    """Fill ``fits[graph]``, about log Σ k! · w(σ) without the edges, and ``choices[graph]``, its entropy.

    Each model node gets a price, by Sinkhorn's scaling, at which it is wanted once or is left absent.
    """
    m = len(tables.absent)
    most = 0
    for g in range(len(fits)):
        most = max(most, graphs.node_start[g + 1] - graphs.node_start[g])
    odds, cheapness, demand = np.empty((most, m + 1)), np.empty(m + 1), np.empty(m + 1)
    limit = np.empty(m)
    for i in range(m):
        limit[i] = math.exp(-max(tables.absent[i], -SURE))
    for g in range(len(fits)):
        first, n = graphs.node_start[g], graphs.node_start[g + 1] - graphs.node_start[g]
        fit = entropy = 0.0
        for h in range(n):
            top = -np.inf
            for i in range(m + 1):
                top = max(top, tables.node[first + h, i])
            for i in range(m + 1):
                relative = tables.node[first + h, i] - top
                odds[h, i] = math.exp(relative) if relative > -40.0 else 0.0  # Lost in rounding.
            fit += top
        for i in range(m):
            cheapness[i] = math.sqrt(limit[i])
        cheapness[m] = 1.0 + 0.5 * max(n - m, 0)
        for sweep in range(9):  # Eight set the prices, and the last adds up.
            for i in range(m + 1):
                demand[i] = TINY
            for h in range(n):
                total = likeliest = TINY
                for i in range(m + 1):
                    total += odds[h, i] * cheapness[i]
                for i in range(m + 1):
                    demand[i] += odds[h, i] * (1.0 / total)
                if sweep == 8:
                    for i in range(m + 1):
                        likeliest = max(likeliest, odds[h, i] * cheapness[i])
                    fit += math.log(total)
                    entropy += math.log(total / likeliest)
            for i in range(m if sweep < 8 else 0):
                cheapness[i] = min(1.0 / demand[i], limit[i])
        for i in range(m):
            fit -= math.log(cheapness[i])
        fits[g], choices[g] = fit, entropy
