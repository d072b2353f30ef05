"""The default sampler: a stochastic beam (Fearnhead and Clifford) over graph nodes in connected order.

Each correspondence comes with 1 / (its chance of surviving), so the weighted sum is unbiased for P.
"""

import math

import numpy as np

from core.compiling import kernel, part
from core.mixture.kernels.arrays import Graphs, Tables
from core.mixture.kernels.lookahead import TINY, edge_factors, node_factors, propagate


@part
def _connected_order(graphs: Graphs, g: int, beliefs: np.ndarray, order: np.ndarray) -> None:
    """Next comes the node with the most placed neighbours; ties go to the most confident."""
    node_start, edge_start, source, outgoing_start, outgoing, _, _, _ = graphs
    first, n = node_start[g], len(beliefs)
    priority = np.zeros(n)
    for h in range(n):
        for i in range(beliefs.shape[1] - 1):
            priority[h] = max(priority[h], 0.5 * beliefs[h, i])
    for step in range(n):
        best = 0
        for h in range(n):
            if priority[h] > priority[best]:
                best = h
        order[first + step] = best
        priority[best] = -np.inf
        for slot in range(outgoing_start[first + best], outgoing_start[first + best + 1]):
            priority[source[2 * edge_start[g] + (outgoing[slot] ^ 1)]] += 1.0


@part
def _threshold(values: np.ndarray, count: int, total: float, width: int) -> float:
    """The c with Σ min(1, value / c) = width, raised so that hopeless children do not fill the beam."""
    floor = total * 0.01 / width**2
    threshold, above = total / width, 0
    while threshold > floor:
        rest, now_above = 0.0, 0
        for child in range(count):
            if values[child] >= threshold:
                now_above += 1
            else:
                rest += values[child]
        if now_above <= above or now_above >= width:
            break
        above = now_above
        threshold = rest / (width - above)
    return max(threshold, floor)


@part
def _run_beam(
    graphs: Graphs,
    g: int,
    unary: np.ndarray,
    factors: np.ndarray,
    advice: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    order: np.ndarray,
    uniforms: np.ndarray,
    matches: np.ndarray,
    log_boost: np.ndarray,
    proposals: np.ndarray,
) -> None:
    node_start, edge_start, source, outgoing_start, outgoing, link_kind, _, _ = graphs
    messages, claims, beliefs, field = advice
    first, n, m, width = node_start[g], len(unary), len(field) - 1, len(matches)
    # Row t holds 1 + the claims of the nodes from step t on, and last their expected external count.
    pending = np.empty((n + 1, m + 1))
    for i in range(m + 1):
        pending[n, i] = 1.0
    for step in range(n - 1, -1, -1):
        h = order[first + step]
        for i in range(m + 1):
            pending[step, i] = pending[step + 1, i] + (claims[h, i] if i < m else beliefs[h, m])
    # Parents and children take turns in the two halves. ``taken`` counts the uses of each model node.
    placed, taken = np.zeros((2 * width, n), np.int64), np.zeros((2 * width, m + 1), np.int64)
    value, boost, done = np.empty(2 * width), np.zeros(2 * width), np.zeros(n, np.int64)
    children, base, released = np.empty(width * (m + 1)), np.empty(m + 1), np.empty(m + 1)
    value[0], alive, old, new = 1.0, 1, 0, width
    for step in range(n):
        h = order[first + step]
        links = range(outgoing_start[first + h], outgoing_start[first + h + 1])
        for i in range(m):
            base[i] = unary[h, i] * field[i] / pending[step + 1, i]
            released[i] = pending[step, i] / pending[step + 1, i]
        base[m], released[m] = unary[h, m], 1.0
        for slot in links:
            back = outgoing[slot] ^ 1
            if not done[source[2 * edge_start[g] + back]]:
                for i in range(m + 1):
                    base[i] *= messages[back, i]
        total = 0.0
        for parent in range(alive):
            row, start = old + parent, parent * (m + 1)
            scale = value[row]
            for earlier in range(step):
                scale *= released[placed[row, order[first + earlier]]]
            externals = taken[row, m] + pending[step + 1, m]
            if beliefs[h, m] > 0.05:
                scale *= (externals + beliefs[h, m] / 2) ** -beliefs[h, m]
            for i in range(m + 1):
                children[start + i] = base[i]
            children[start + m] *= externals
            for slot in links:
                link = outgoing[slot]
                neighbour = source[2 * edge_start[g] + (link ^ 1)]
                if done[neighbour]:
                    j, kind = placed[row, neighbour], link_kind[2 * edge_start[g] + (link ^ 1)]
                    scale /= messages[link, j]
                    for i in range(m + 1):
                        children[start + i] *= factors[kind, j, i]
            for i in range(m + 1):
                child = children[start + i] * scale
                child = min(child, 1 / TINY) if child > TINY else TINY
                children[start + i] = child if unary[h, i] > 0 and (i == m or not taken[row, i]) else 0.0
                total += children[start + i]
        if total == 0.0:
            return
        if len(proposals):
            for i in range(m + 1):
                proposals[step, i] = children[i] / total
        threshold = _threshold(children, alive * (m + 1), total, width)
        until_next, survivors = (1.0 - uniforms[first + step]) * threshold, 0
        for parent in range(alive):
            for i in range(m + 1):
                child, gain = children[parent * (m + 1) + i], 0.0
                if child < threshold:
                    until_next -= child
                    if until_next > 0.0 or child == 0.0:
                        continue
                    until_next += threshold
                    child, gain = threshold, math.log(threshold / child)
                if survivors < width:
                    row = new + survivors
                    for other in range(n):
                        placed[row, other] = placed[old + parent, other]
                    for j in range(m + 1):
                        taken[row, j] = taken[old + parent, j]
                    placed[row, h] = i
                    taken[row, i] += 1
                    value[row], boost[row] = child / total, boost[old + parent] + gain
                    survivors += 1
        alive, old, new, done[h] = survivors, new, old, 1
    for row in range(alive):
        log_boost[g, row] = boost[old + row]
        for h in range(n):
            matches[row, first + h] = placed[old + row, h]


@kernel
def search(
    graphs: Graphs,
    tables: Tables,
    chosen: np.ndarray,
    uniforms: np.ndarray,
    matches: np.ndarray,
    log_boost: np.ndarray,
    order: np.ndarray,
    proposals: np.ndarray,
) -> None:
    """Fill ``matches``, ``log_boost`` and ``order`` for the chosen graphs, from one uniform a node.

    ``proposals``, unless it is empty, records the choice that the first particle had at each step.
    """
    for g in chosen:
        first = graphs.node_start[g]
        n = graphs.node_start[g + 1] - first
        unary, factors = node_factors(tables, first, n), edge_factors(graphs, tables, g)
        advice = propagate(graphs, tables, g, unary, factors, 2 if n < 10 else 6)
        _connected_order(graphs, g, advice[2], order)
        _run_beam(graphs, g, unary, factors, advice, order, uniforms, matches, log_boost, proposals)
