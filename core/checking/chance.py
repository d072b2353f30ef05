"""Which gaps between samples and data are more than chance, and how large they are.

If the model made the data, then samples and data are one heap of graphs, and which of them are called data
is arbitrary. So the heap is dealt again at random, many times, and each deal's largest standardised gap over
*all* statistics is noted. A real gap's p-value is the share of deals with a larger one (the max-T method of
Westfall and Young). However many statistics there are, a right model then shows any at p ≤ 0.01 in at most
one check of a hundred. With one network there is no need for random deals: each graph takes its turn as data.

Gaps are ranked by another scale, which the samples' own spread cannot blur: the usual gap between two halves
of the data. If 400 molecules have 22 ± 3 atoms, halves differ by about 2 · 3 / √400 = 0.3. Samples of
19 atoms then have a ratio of 10.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Vector = NDArray[np.float64]

LEVEL = 0.01
_DEALS = 499
_DEALS_AT_ONCE = 100


class Gaps(NamedTuple):
    """One entry for each statistic. ``model`` and ``data`` are means."""

    model: Vector
    data: Vector
    ratio: Vector
    p_value: Vector


def gaps(values: sparse.csr_array, units: Vector, samples: int, rng: np.random.Generator) -> Gaps:
    """``values`` is (graphs, statistics), with the ``samples`` first and then the data.

    ``units`` (statistics,) are the least steps by which each can change. A gap of one such step in one graph
    means little, even where all the other graphs agree exactly.
    """
    total = values.shape[0]
    count = total - samples
    (model, model_variance), (data, data_variance) = _moments(values[:samples]), _moments(values[samples:])
    mean, variance = _moments(values)
    error = np.sqrt(variance * (1 / samples + 1 / count) + (units / min(samples, count)) ** 2)
    scale = total / samples / error  # It turns the data's distance from the mean into a standardised gap.
    largest = []
    for first in range(0, total if count == 1 else _DEALS, _DEALS_AT_ONCE):
        if count == 1:
            dealt = values[first : first + _DEALS_AT_ONCE].toarray()
        else:
            chosen = np.tile(np.arange(total) < count, (min(_DEALS_AT_ONCE, _DEALS - first), 1))
            dealt = rng.permuted(chosen, axis=1).astype(float) @ values / count
        largest += (abs(dealt - mean) * scale).max(axis=1).tolist()
    if count > 1:
        largest.append(np.inf)  # The real deal.
    smaller = np.searchsorted(np.sort(largest), abs(data - mean) * scale * (1 - 1e-9))
    # The samples count as one more graph, so that one network, or data that never varies, has a spread too.
    spread = data_variance + (model_variance + units**2) / count
    halves = np.sqrt(2 * spread / max(count / 2, 1))
    return Gaps(model, data, abs(model - data) / halves, (len(largest) - smaller) / len(largest))


def _moments(values: sparse.csr_array) -> tuple[Vector, Vector]:
    mean = values.sum(axis=0) / values.shape[0]
    return mean, np.maximum((values * values).sum(axis=0) / values.shape[0] - mean**2, 0)
