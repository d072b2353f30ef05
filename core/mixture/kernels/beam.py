"""The default sampler: a stochastic beam (Fearnhead and Clifford) over graph nodes in connected order.

A partial correspondence is valued at the exact weight of its placed nodes and pairs, times a guess at the
rest: messages from the neighbours still to place, and what the free model nodes are worth to later nodes.
Each correspondence comes with 1 / (its chance of surviving), so the weighted sum is unbiased for P.

Say that a beam of width 2 has children worth 0.6, 0.25, 0.1 and 0.05. The threshold is 0.4. The first child
stays as it is, and one of the others is drawn, with the chance (its worth) / 0.4, and is then worth 0.4.
"""

import math

import numpy as np

from core.compiling import kernel, part
from core.mixture.kernels.arrays import Graphs, Steering, Tables
from core.mixture.kernels.lookahead import TINY, degree_factors, edge_factors, node_factors, propagate


@part
def _connected_order(
    graphs: Graphs, g: int, beliefs: np.ndarray, jitter: np.ndarray, order: np.ndarray
) -> None:
    """Next comes the node with the most placed neighbours. Ties go to the confident, and to short cycles.

    A placed neighbour adds 1 to a node's priority. The tie-breakers are smaller: up to 0.5 for its strongest
    belief, up to 0.5 of jitter, and 0.15 for each neighbour that is next to a placed node.
    """
    node_start, edge_start, source, outgoing_start, outgoing, _, _, _ = graphs
    first, n, links = node_start[g], len(beliefs), 2 * edge_start[g]
    priority, reached = np.zeros(n), np.zeros(n, np.int64)
    for h in range(n):
        for i in range(beliefs.shape[1] - 1):
            priority[h] = max(priority[h], 0.5 * beliefs[h, i])
        if len(jitter):
            priority[h] += 0.5 * jitter[first + h]
    for step in range(n):
        best = 0
        for h in range(n):
            if priority[h] > priority[best]:
                best = h
        order[first + step] = best
        priority[best], reached[best] = -np.inf, 1
        for slot in range(outgoing_start[first + best], outgoing_start[first + best + 1]):
            h = source[links + (outgoing[slot] ^ 1)]
            priority[h] += 1.0
            if not reached[h]:
                reached[h] = 1
                for onward in range(outgoing_start[first + h], outgoing_start[first + h + 1]):
                    priority[source[links + (outgoing[onward] ^ 1)]] += 0.15


@part
def _threshold(values: np.ndarray, count: int, total: float, width: int) -> float:
    """The c with Σ min(1, value / c) = width, raised so that hopeless children do not fill the beam."""
    floor = total * 0.01 / width**2  # Children below this are together a small part of the estimate.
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
    gap: np.ndarray,
    advice: tuple[np.ndarray, np.ndarray, np.ndarray],
    order: np.ndarray,
    uniforms: np.ndarray,
    matches: np.ndarray,
    log_boost: np.ndarray,
    proposals: np.ndarray,
) -> None:
    """Place graph g's nodes in ``order``, and write the survivors to ``matches`` and ``log_boost``.

    ``unary`` is from ``node_factors``, ``factors`` from ``edge_factors`` and ``advice`` from ``propagate``.
    """
    node_start, edge_start, source, outgoing_start, outgoing, link_kind, _, _ = graphs
    messages, claims, beliefs = advice
    first, n, m, width = node_start[g], len(unary), len(gap) - 1, len(matches)
    # Row t holds the claims of the nodes from step t on, and last 1 + their expected external count.
    pending = np.zeros((n + 1, m + 1))
    pending[n, m] = 1.0
    for step in range(n - 1, -1, -1):
        h = order[first + step]
        for i in range(m + 1):
            pending[step, i] = pending[step + 1, i] + (claims[h, i] if i < m else beliefs[h, m])
    # Parents and children take turns in the two halves. ``free`` is 0 for a model node in use, and otherwise
    # its chance of no edge to any placed node. ``cut`` counts only those with no neighbour left to place.
    placed, externals = np.zeros((2 * width, n), np.int16), np.zeros(2 * width)
    free, cut = np.ones((2 * width, m + 1)), np.ones((2 * width, m + 1))
    value, boost, done = np.empty(2 * width), np.zeros(2 * width), np.zeros(n, np.int64)
    waiting, closed = np.empty(n, np.int64), np.empty(n, np.int64)
    for h in range(n):
        waiting[h] = outgoing_start[first + h + 1] - outgoing_start[first + h]
    children, base = np.empty(width * (m + 1)), np.empty(m + 1)
    ahead, outlook = np.ones((width, m + 1)), np.empty(width)
    value[0], alive, old, new = 1.0, 1, 0, width
    for step in range(n):
        h = order[first + step]
        links = range(outgoing_start[first + h], outgoing_start[first + h + 1])
        for i in range(m + 1):
            base[i] = unary[h, i]
        closing = 0
        for slot in links:
            back = outgoing[slot] ^ 1
            neighbour = source[2 * edge_start[g] + back]
            waiting[neighbour] -= 1
            if not done[neighbour]:
                for i in range(m + 1):
                    base[i] *= messages[back, i]
            elif not waiting[neighbour]:
                closed[closing] = neighbour
                closing += 1
        total = 0.0
        for parent in range(alive):
            row, start = old + parent, parent * (m + 1)
            for c in range(closing):
                j = placed[row, closed[c]]
                for i in range(m):
                    cut[row, i] *= gap[j, i]
            # What the free model nodes are worth to the nodes still to come, over what they would be uncut.
            outlook[parent] = 1.0
            for i in range(m):
                claim = pending[step + 1, i]
                ahead[parent, i] = 1.0 + claim * cut[row, i] if free[row, i] > 0.0 else 1.0
                outlook[parent] *= ahead[parent, i] / (1.0 + claim)
            outlook[parent] = max(outlook[parent], TINY)
            scale = value[row] * outlook[parent]
            for i in range(m + 1):
                children[start + i] = base[i] * free[row, i] / ahead[parent, i]
            children[start + m] *= externals[row] + pending[step + 1, m]
            if beliefs[h, m] > 0.05:  # Below this, the guess at its part of k! is about 1.
                scale *= (externals[row] + pending[step + 1, m] + beliefs[h, m] / 2) ** -beliefs[h, m]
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
                children[start + i] = child if unary[h, i] > 0 and free[row, i] > 0 else 0.0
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
                        was = free[old + parent, j]
                        free[row, j] = max(was * gap[i, j], TINY) if was > 0.0 else 0.0
                        cut[row, j] = cut[old + parent, j] * (1.0 if waiting[h] else gap[i, j])
                    free[row, i], placed[row, h] = i == m, i
                    externals[row] = externals[old + parent] + (i == m)
                    value[row] = child / total * ahead[parent, i] / outlook[parent]
                    boost[row] = boost[old + parent] + gain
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
    jitter: np.ndarray,
    steering: Steering,
    matches: np.ndarray,
    log_boost: np.ndarray,
    order: np.ndarray,
    proposals: np.ndarray,
) -> None:
    """Fill ``matches``, ``log_boost`` and ``order`` for the chosen graphs, from one uniform a node.

    ``jitter``, unless it is empty, holds another uniform a node, which varies the order and the look-ahead.
    ``proposals``, unless it is empty, records the first particle's choice, as [step, model node].
    ``order[node]`` lists each graph's nodes as they were placed.
    """
    by_degree, size = np.empty((2, 0, 0)), -1
    for g in chosen:
        first = graphs.node_start[g]
        n = graphs.node_start[g + 1] - first
        most = 0
        for h in range(first, first + n):
            most = max(most, graphs.outgoing_start[h + 1] - graphs.outgoing_start[h])
        if n != size or most >= by_degree.shape[1]:
            by_degree, size = degree_factors(tables, n, most), n
        unary, factors = node_factors(tables, first, n), edge_factors(graphs, tables, g)
        advice = propagate(graphs, tables, g, unary, factors, by_degree, jitter, steering)
        _connected_order(graphs, g, advice[2], jitter, order)
        _run_beam(
            graphs, g, unary, factors, tables.gap, advice, order, uniforms, matches, log_boost, proposals
        )
