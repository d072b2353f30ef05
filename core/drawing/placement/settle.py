"""Finds clear spots for a few new nodes in a drawing whose other nodes must not move."""

from collections.abc import Collection

import numpy as np

from core.drawing.placement.piece import Piece

_MOST_WORK = 4000
_SWEEPS = 2
_RINGS = np.outer([0.3, 0.6, 1, 1.5, 2.2], np.exp(2j * np.pi * np.arange(12) / 12))
_STEPS = np.append(0, _RINGS)
_CROSSING_COST = 2.5
_LINE_CLEARANCE = 26


def settle(
    piece: Piece, points: dict[str, complex], fixed: Collection[str], gap: float
) -> dict[str, complex]:
    """Move each free node in turn to the best of the spots around it."""
    index = {key: number for number, key in enumerate(piece.sizes)}
    free = [number for key, number in index.items() if key not in fixed]
    wires = np.array([(index[wire.tail], index[wire.head]) for wire in piece.wires])
    if sum(len(piece.neighbours[key]) for key in index if key not in fixed) * len(wires) > _MOST_WORK:
        return points
    at = np.array([points[key] for key in index])
    radii = np.array([max(size) / 2 for size in piece.sizes.values()])
    for node in free * _SWEEPS:
        spots = at[node] + (gap + 20) * _STEPS
        at[node] = spots[_costs(spots[:, None], node, at, radii, wires, gap).argmin()]
    return dict(zip(index, at.tolist(), strict=True))


def _costs(
    spots: np.ndarray, node: int, at: np.ndarray, radii: np.ndarray, wires: np.ndarray, gap: float
) -> np.ndarray:
    """For each spot: wires of an odd length, crowding, lines that graze a node, and crossings."""
    own = (wires == node).any(axis=1)
    others = np.arange(len(at)) != node
    tails, heads = at[wires[~own]].T
    space = np.abs(spots - at) - radii - radii[node]
    cost = (8 * np.maximum(1 - space[:, others] / gap, 0) ** 2).sum(axis=1)
    cost += _grazing(spots, tails, heads, radii[node]).sum(axis=1)
    for end in np.unique(wires[own].sum(axis=1) - node):
        cost += 0.15 * (space[:, end] / gap - 1) ** 2
        bystanders = others & (np.arange(len(at)) != end)
        cost += _grazing(at[bystanders], spots, at[end], radii[bystanders]).sum(axis=1)
        splits_them = _side(spots, at[end], tails) * _side(spots, at[end], heads) < -1
        split_by_them = _side(tails, heads, spots) * _side(tails, heads, at[end]) < -1
        cost += _CROSSING_COST * (splits_them & split_by_them).sum(axis=1)
    return cost.round(6)


def _side(start: np.ndarray, end: np.ndarray, point: np.ndarray) -> np.ndarray:
    return ((end - start).conj() * (point - start)).imag


def _grazing(point: np.ndarray, start: np.ndarray, end: np.ndarray, radius: np.ndarray) -> np.ndarray:
    along = ((point - start) / (end - start + 1e-9)).real.clip(0, 1)
    space = np.abs(start + along * (end - start) - point) - radius
    return 1.5 * np.maximum(1 - space / _LINE_CLEARANCE, 0) ** 2
