"""Tells which correspondences of one graph are the same but for a symmetry of the graph.

Write each node's model node on it. Two correspondences are in one *orbit* if the two graphs so written are
isomorphic, and then they weigh the same. An orbit has |Aut g| / s members, where s automorphisms move only
external nodes.
"""

import math

import numpy as np

from core.compiling import kernel, part


@part
def _mixed(first: np.uint64, second: np.uint64) -> np.uint64:
    """A hash of two numbers in order. The odd multipliers are SplitMix64's."""
    value = (first + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15) + second
    value = (value ^ (value >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(29))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(32))


@kernel
def identify(
    node_colours: np.ndarray,
    link_colours: np.ndarray,
    link_source: np.ndarray,
    log_automorphisms: float,
    matches: np.ndarray,
    m: int,
    keys: np.ndarray,
    log_sizes: np.ndarray,
) -> None:
    """Fill ``keys[row]``, equal within an orbit, and ``log_sizes[row]``, the log count of its members.

    Where s is not plainly a product of swaps of twins, a correspondence counts as an orbit of its own. The
    colours are by node and by link, of one graph.
    """
    n = len(node_colours)
    marks, heard, near = np.empty(n, np.uint64), np.empty(n, np.uint64), np.zeros(n, np.uint64)
    outside = np.empty(n, np.int64)
    for link in range(len(link_source)):
        near[link_source[link]] += _mixed(np.uint64(link_source[link ^ 1]), link_colours[link])
    for row in range(len(matches)):
        key, count = np.uint64(0), 0
        for h in range(n):
            key = _mixed(key, np.uint64(matches[row, h]))
            if matches[row, h] == m:
                outside[count] = h
                count += 1
        keys[row], log_sizes[row] = key, 0.0
        if log_automorphisms == 0.0:
            continue
        for h in range(n):
            marks[h] = _mixed(node_colours[h], np.uint64(matches[row, h]))
        for _ in range(min(count, 3) + 1):
            for h in range(n):
                heard[h] = 0
            for link in range(len(link_source)):
                heard[link_source[link]] += _mixed(marks[link_source[link ^ 1]], link_colours[link])
            for h in range(n):
                marks[h] = _mixed(marks[h], heard[h])
        swaps, plain = 0.0, True
        for a in range(count):
            twins = 1
            for b in range(a):
                if marks[outside[a]] == marks[outside[b]]:
                    twins += 1
                    plain &= near[outside[a]] == near[outside[b]]
            swaps += math.log(twins)
        if plain:
            key = np.uint64(0)
            for h in range(n):
                key += marks[h]
            keys[row], log_sizes[row] = key, log_automorphisms - swaps
