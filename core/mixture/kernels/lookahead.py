"""Belief propagation over one graph, which tells the beam what the unplaced nodes will want.

Nothing here has to be exact: it only steers, and the beam corrects for whatever it chose.

Take a component that is the path 0–1–2, and a graph that is the path a–b–c. Alone, b suits every model node
equally. The messages from a and c each say "be next to a node that I could be", and b's two neighbours rule
out the ends, so the beam tries b = 1 first.
"""

import math

import numpy as np

from core.compiling import part
from core.mixture.kernels.arrays import NEVER, Graphs, Steering, Tables
from core.mixture.kernels.weights import edge_score

KEPT = 0.3  # The share of its old value that a message keeps.
DOUBT = 0.05  # Spread evenly over each message. Without it, symmetric graphs are steered too firmly.
SURE = 14.0  # No presence is taken to be surer than this many nats.
TINY = 1e-200  # A floor that keeps what is possible above 0, and leaves room to multiply.
_SUREST_USE = 0.9  # Or each of its neighbours would pay in full for one absent node.


@part
def _bounded_exp(value: float) -> float:
    """Bounded so that a product of several neither overflows nor rounds to 0."""
    return math.exp(min(max(value, -120.0), 60.0))


@part
def node_factors(tables: Tables, first: int, n: int) -> np.ndarray:
    """[graph node, model node]: the odds of a match against leaving the model node absent."""
    node, absent = tables.node, tables.absent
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
    _, _, edge, no_edge, odds, distinct, _ = tables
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
                    factor = math.exp(min(max(own - external, -40), 20))  # A hub multiplies many.
                factors[kind, i, j] = factors[back, j, i] = factor
    return factors


@part
def _expected_use(absent: np.ndarray, n: int) -> np.ndarray:
    """The chance that each model node is present, with the odds scaled to suit a graph of n nodes.

    Up to 6 bounded Newton steps bring the expected count within half a node of n, less 0.3 for external ones.
    """
    m = len(absent)
    odds, filled = np.empty(m), np.empty(m)
    for i in range(m):
        odds[i] = math.expm1(-max(absent[i], -SURE))
    scale, wanted = 1.0, min(n, m) - 0.3
    for _ in range(6):
        total = spread = 0.0
        for i in range(m):
            filled[i] = scale * odds[i] / (1.0 + scale * odds[i])
            total += filled[i]
            spread += filled[i] * (1.0 - filled[i])
        if abs(wanted - total) < 0.5:
            break
        scale *= math.exp(min(max((wanted - total) / (spread + 0.25), -2.5), 2.5))
    return filled


@part
def degree_factors(tables: Tables, n: int, most: int) -> np.ndarray:
    """[0, degree, model node]: the chance that no edge is missing at a node with that many neighbours.

    It is P(d) · d! / μ^d for a node that expects μ neighbours: e^−μ if its edges are all unlikely, and
    peaked at d = μ if they are nearly certain. It is over an external node's. Row 1 has its d-th root.
    """
    m = len(tables.absent)
    filled, logs, chances = _expected_use(tables.absent, n), np.empty((most + 1, m + 1)), np.empty(most + 1)
    externals = float(n)
    for j in range(m):
        externals -= filled[j]
    stray = -math.expm1(tables.no_edge[m, m])
    for i in range(m + 1):
        mean = 1e-3 + stray * (max(externals, 0.3) if i < m else max(n - 1.0, 0.0))
        chances[0] = math.exp(-mean)
        for d in range(1, most + 1):
            chances[d] = chances[d - 1] * mean / d
        for j in range(m if i < m else 0):
            joined = min(filled[j], _SUREST_USE) * (1.0 - tables.gap[i, j] * (1.0 - stray))
            mean += joined
            for d in range(most, 0, -1):
                chances[d] += joined * (chances[d - 1] - chances[d])
            chances[0] *= 1.0 - joined
        orders = 0.0
        for d in range(most + 1):
            logs[d, i] = min(math.log(chances[d]) + orders, 0.0) if chances[d] > 0.0 else -100.0
            orders += math.log((d + 1) / mean)
    factors = np.empty((2, most + 1, m + 1))
    for d in range(most + 1):
        for i in range(m + 1):
            relative = max(logs[d, i] - logs[d, m], -100.0)
            factors[0, d, i], factors[1, d, i] = _bounded_exp(relative), _bounded_exp(relative / max(d, 1))
    return factors


@part
def propagate(
    graphs: Graphs,
    tables: Tables,
    g: int,
    unary: np.ndarray,
    factors: np.ndarray,
    by_degree: np.ndarray,
    jitter: np.ndarray,
    steering: Steering,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the messages by link, each node's claim on each model node, and its beliefs.

    All are [link or graph node, model node]. The messages into a node also carry its ``degree_factors``, in
    equal parts. A claim is the odds of a match. Propagation settles on one of a graph's good correspondences
    and would hide the others, so ``jitter`` nudges it, and ``steering`` blurs what it found.
    """
    node_start, edge_start, _, outgoing_start, outgoing, link_kind, _, _ = graphs
    first, n, m = node_start[g], len(unary), len(tables.absent)
    gap = tables.gap
    messages = np.empty((2 * (edge_start[g + 1] - edge_start[g]), m + 1))
    claims, beliefs = np.zeros((n, m + 1)), np.empty((n, m + 1))
    wish, sent, claimed = np.empty(m + 1), np.empty(m + 1), np.zeros(m + 1)
    for link in range(len(messages)):
        for i in range(m + 1):
            messages[link, i] = 1.0 / (m + 1)
    turn = int(jitter[first] * 1e6) if len(jitter) and n else 0
    for sweep in range(2 if n < 10 else 6):  # News crosses a small graph in one sweep each way.
        kept = KEPT if sweep else 0.0
        for step in range(n):
            h = (turn + (n - 1 - step if sweep % 2 else step)) % n
            links = range(outgoing_start[first + h], outgoing_start[first + h + 1])
            for i in range(m + 1):
                wish[i] = unary[h, i] * by_degree[0, len(links), i]
            wish[m] *= 1.0 + max(n - m, 0)
            if turn and sweep < 2:  # The jitter's digits give each match a factor from 0.1 to 3.1.
                for i in range(m):
                    wish[i] *= 0.1 + 3.0 * (jitter[first + h] * 1e4 * (i + 1) ** 2 % 1.0) ** 2
            for slot in links:
                back = outgoing[slot] ^ 1
                for i in range(m + 1):
                    wish[i] *= messages[back, i]
            total = TINY
            for i in range(m + 1):
                beliefs[h, i] = wish[i] / (1.0 + max(claimed[i] - claims[h, i], 0.0))
                total += beliefs[h, i]
            for i in range(m):
                claim = min(wish[i] / max(total - beliefs[h, i], 1e-9 * total), steering.boldness)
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
                    if wish[i] > 1e-5 * top or i == m:  # Smaller wishes would not show in the message.
                        share = wish[i]
                        for j in range(m + 1):
                            sent[j] += share * factors[kind, i, j] * gap[i, j]
                total = TINY
                for j in range(m + 1):
                    total += sent[j]
                scale = (1.0 - kept) / total
                for j in range(m + 1):
                    messages[link, j] = kept * messages[link, j] + scale * sent[j] + DOUBT / (m + 1)
    for h in range(n):
        links = range(outgoing_start[first + h], outgoing_start[first + h + 1])
        for slot in links:
            back = outgoing[slot] ^ 1
            for i in range(m + 1 if steering.trust != 1.0 else 0):
                messages[back, i] **= steering.trust
            for i in range(m + 1):
                messages[back, i] *= by_degree[1, len(links), i]
        for i in range(m):
            claims[h, i] += steering.evenness * (max(claimed[i], 0.0) / n - claims[h, i])
    return messages, claims, beliefs
