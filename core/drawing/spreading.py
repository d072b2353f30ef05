"""Moves nodes that were placed by their coordinates just far enough apart to be read."""

from collections.abc import Collection, Mapping

import numpy as np

from core.drawing.diagram import Positions

_ROUNDS = 20
_MOST_NODES = 150


def spread(
    positions: Positions, sizes: Mapping[str, tuple[float, float]], *, fixed: Collection[str] = ()
) -> Positions:
    """Push overlapping nodes away from each other. Those that are ``fixed``, or clear, stay."""
    keys = list(positions)
    if not 1 < len(keys) <= _MOST_NODES:
        return positions
    points, extents = (np.array([source[key] for key in keys], float) for source in (positions, sizes))
    reach = (extents[:, None] + extents) / 2 + 2
    free = np.array([key not in fixed for key in keys], float)
    share = free[:, None] / np.maximum(free[:, None] + free, 1)
    order = np.arange(len(keys))
    tie_break = (order[:, None] - order)[..., None] * (0, 1e-3)
    for _ in range(_ROUNDS):
        apart = points[:, None] - points + tie_break
        closeness = np.linalg.norm(apart / reach, axis=-1) + np.eye(len(keys))
        if not (share[closeness < 0.99] > 0).any():
            break
        points += (apart * (share * np.maximum(1 / closeness - 1, 0))[..., None]).sum(1)
    return {key: (x, y) for key, (x, y) in zip(keys, points.tolist(), strict=True)}
