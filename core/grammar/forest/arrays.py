"""The kinds of array that forests are made of, and two operations that NumPy lacks."""

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Numbers = NDArray[np.uint32]
Values = NDArray[np.float64]


def stable_order(keys: Indices | Numbers) -> Indices:
    """A stable argsort of numbers below 2³¹. NumPy's is fast only for 16 bits, but its plain sort is too."""
    if keys.max(initial=0) < 1 << 16:
        return np.argsort(keys.astype(np.uint16), kind="stable")
    placed = keys.astype(np.intp) << 32
    placed |= np.arange(len(keys))
    placed.sort()
    placed &= (1 << 32) - 1
    return placed


def ranges(starts: Indices, lengths: Indices) -> Indices:
    """``range(start, start + length)`` for each pair, joined."""
    ends = lengths.cumsum()
    return (starts - ends + lengths).repeat(lengths) + np.arange(ends[-1] if len(ends) else 0)
