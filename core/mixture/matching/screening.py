"""What a component's nodes alone say about some graphs, before any edge is looked at."""

from typing import NamedTuple

import numpy as np

from core.mixture.data.batch import GraphBatch
from core.mixture.kernels.arrays import Tables


class Screening(NamedTuple):
    """By graph. ``fits`` is about log Σ k! · w(σ) without the edges, and ``choices`` the entropy of σ.

    Where attributes leave σ open, two narrow beams can agree on a poor match of structure. ``doubt`` is then
    the standard error, in nats, that is put on them for this. Elsewhere it is 0.
    """

    fits: np.ndarray
    choices: np.ndarray
    doubt: np.ndarray


def screen(batch: GraphBatch, tables: Tables) -> Screening:
    from core.mixture.kernels.screening import price_nodes

    fits, choices = np.empty((2, len(batch)))
    price_nodes(batch.arrays, tables, fits, choices)
    is_open = choices > 0.7 * np.maximum(batch.sizes, 10)
    return Screening(fits, choices, np.minimum(0.12 * batch.parts, 6) * is_open)
