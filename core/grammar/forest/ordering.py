"""Orders items so that children come before their parents, and finds the cycles that prevent it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from core.grammar.forest.arrays import Numbers
from core.grammar.forest.native import Kernel

_PLACED = 2**32 - 1  # In ``visit``: the item is in ``order``.


class Ordering(NamedTuple):
    """``order`` lists the items from 0 on, with each cycle's together.

    By item: ``sizes`` has the size of its cycle, or 0 if it lies on none, and ``levels`` the most cycles that
    a path down from it meets. Cycles of one level do not depend on each other.
    """

    order: Numbers
    sizes: Numbers
    levels: Numbers


def order_items(first: Numbers, steps: Numbers) -> Ordering:
    """Item ``i`` has the rows ``steps[first[i]:first[i + 1]]``, each a shape and two children."""
    count = len(first) - 1
    arrays = np.zeros((8, count), dtype=np.uint32)
    _components(2 * len(steps) + 3 * count, count, first, steps, *arrays)
    return Ordering(*arrays[:3].copy())


@Kernel
def _components(
    count: int,
    first: Numbers,
    steps: Numbers,
    order: Numbers,
    sizes: Numbers,
    levels: Numbers,
    visit: Numbers,
    low: Numbers,
    cursor: Numbers,
    path: Numbers,
    stack: Numbers,
) -> int:
    """Tarjan's (1972) strongly connected components, without recursion.

    ``first`` and ``steps`` are a circuit's. Every other array has ``count`` entries, all 0 at first, and
    the first three are those of ``Ordering``. By item, ``visit`` is the turn at which the search found it,
    ``low`` the earliest turn that it leads back to, and ``cursor`` the number of its children seen so far.
    ``path`` holds the items that the search is inside, and ``stack`` those that are not yet in ``order``.
    """
    visit[0] = _PLACED
    visited, placed, depth, height = 0, 1, 0, 0
    for root in range(1, count):
        if not visit[root]:
            path[0], depth = root, 1
        while depth:
            item = path[depth - 1]
            if not visit[item]:
                visited += 1
                visit[item] = low[item] = visited
                stack[height] = item
                height += 1
            seen, end = 2 * first[item] + cursor[item], 2 * first[item + 1]
            while seen < end:
                child = steps[3 * (seen >> 1) + 1 + (seen & 1)]
                if not visit[child]:
                    break
                if visit[child] != _PLACED:
                    low[item], sizes[item] = min(low[item], low[child]), 1
                elif levels[child] > levels[item]:
                    levels[item] = levels[child]
                seen += 1
            if seen < end:
                cursor[item], path[depth] = seen - 2 * first[item], steps[3 * (seen >> 1) + 1 + (seen & 1)]
                depth += 1
                continue
            depth -= 1
            if low[item] == visit[item]:
                bottom, level, cyclic = height - 1, levels[item] + 0, sizes[item] + 0
                while stack[bottom] != item:
                    level = max(level, levels[stack[bottom]] + 0)
                    bottom -= 1
                for at in range(bottom, height):
                    order[placed] = member = stack[at]
                    visit[member], sizes[member] = _PLACED, cyclic * (height - bottom)
                    levels[member] = level + cyclic
                    placed += 1
                height = bottom
    return 0
