"""Orders items into layers, so that a whole layer is computed in a few array operations."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Values = NDArray[np.float64]


class Layering(NamedTuple):
    """Each item's ``layer`` is above its children's, except within a cycle.

    ``cycle`` numbers the strongly connected components that have one, and is -1 for other items.
    """

    layer: Indices
    cycle: Indices


def layer_items(count: int, parents: Indices, children: Indices) -> Layering:
    component = np.arange(count)
    inner = parents == children
    layer = _heights(count, parents[~inner], children[~inner])
    if layer is None:
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        links = coo_array((np.ones(len(parents), dtype=bool), (parents, children)), shape=(count, count))
        component = connected_components(links, connection="strong")[1].astype(np.intp)
        inner = component[parents] == component[children]
        layer = _heights(count, component[parents[~inner]], component[children[~inner]])
        assert layer is not None
    cyclic = np.zeros(count, dtype=bool)
    cyclic[component[parents[inner]]] = True
    return Layering(layer[component], np.where(cyclic[component], component, -1))


def _heights(count: int, parents: Indices, children: Indices) -> Indices | None:
    """Kahn's algorithm, a layer at a time. None if there is a cycle."""
    users = parents[stable_order(children)]
    uses = np.bincount(children, minlength=count)
    first_use = np.cumsum(uses) - uses
    waiting = np.bincount(parents, minlength=count)
    heights = np.zeros(count, dtype=np.intp)
    claim = np.zeros(count, dtype=np.intp)
    ready, height = np.flatnonzero(waiting == 0), 0
    while len(ready):
        heights[ready] = height
        above = users[ranges(first_use[ready], uses[ready])]
        np.subtract.at(waiting, above, 1)
        above = above[waiting[above] == 0]
        claim[above] = turn = np.arange(len(above))  # One of an item's repeats wins, with no sorting.
        ready, height = above[claim[above] == turn], height + 1
    return None if waiting.any() else heights


def stable_order(keys: Indices) -> Indices:
    """A stable argsort of numbers below 2³¹. NumPy's is fast only for 16 bits, but its plain sort is too."""
    if keys.max(initial=0) < 1 << 16:
        return np.argsort(keys.astype(np.uint16), kind="stable")
    placed = keys << 32
    placed |= np.arange(len(keys))
    placed.sort()
    placed &= (1 << 32) - 1
    return placed


def ranges(starts: Indices, lengths: Indices) -> Indices:
    """``range(start, start + length)`` for each pair, joined."""
    ends = lengths.cumsum()
    return (starts - ends + lengths).repeat(lengths) + np.arange(ends[-1] if len(ends) else 0)


def run_bounds(keys: Indices) -> list[int]:
    """Where each run of equal keys starts, and then where the last one ends."""
    return [0, *(np.flatnonzero(keys[1:] != keys[:-1]) + 1).tolist(), len(keys)] if len(keys) else [0]
