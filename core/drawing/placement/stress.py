"""Even spacing by stress majorisation (Gansner, Koren and North, 2004), started from classical scaling."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.drawing.placement.piece import Piece

_ROUNDS = 60
_SETTLED = 0.004
_GOLDEN_ANGLE = 2.399963
_CLEARANCE = 12
_MOST_PAIRS = 500_000


def stress(
    piece: Piece,
    gap: float,
    *,
    fixed: Mapping[str, complex] | None = None,
    ends: Sequence[str] = (),
    zigzag: bool = False,
) -> dict[str, complex]:
    """Positions whose distances follow those along the wires. ``ends`` are turned to run left to right.

    With ``zigzag``, chains bend by 120° at each node, as chemists draw them.
    """
    keys = list(piece.sizes)
    widths = np.array([piece.sizes[key][0] for key in keys])
    unit = gap + float(widths.mean())
    nudges = np.exp(1j * _GOLDEN_ANGLE * np.arange(1, len(keys) + 1))
    if fixed:
        free = np.array([index for index, key in enumerate(keys) if key not in fixed])
        points = _beside_neighbours(
            piece, fixed, dict(zip(keys, (0.3 * unit * nudges).tolist(), strict=True))
        )
        if len(free) * len(keys) > _MOST_PAIRS:
            return dict(zip(keys, points.tolist(), strict=True))
        ideal = unit * _distances(piece, [keys[index] for index in free])
    else:
        steps = _distances(piece, keys)
        ideal = unit * (np.sqrt(0.75 * steps**2 + 0.25 * (steps % 2)) if zigzag else steps)
        points = _classical_scaling(ideal)
        if len(piece.wires) >= len(keys) or max(map(len, piece.neighbours.values())) > 2:
            points += 0.12 * unit * nudges  # Twins start on one spot, and would never part.
        free, ideal = np.arange(1, len(keys)), ideal[1:]
    _majorise(points, free, ideal, unit, focus=4 if fixed else 2)
    _push_apart(points, free, widths / 2 + _CLEARANCE / 2)
    if not fixed:
        points = _turned(points, [keys.index(key) for key in ends])
    return dict(zip(keys, points.tolist(), strict=True))


def _distances(piece: Piece, starts: Sequence[str]) -> np.ndarray:
    return np.array([list(map(piece.distances(start).__getitem__, piece.sizes)) for start in starts], float)


def _beside_neighbours(piece: Piece, fixed: Mapping[str, complex], nudges: dict[str, complex]) -> np.ndarray:
    points = dict(fixed)
    for key in piece.distances(*fixed):
        if key not in points:
            near = [points[other] for other in piece.neighbours[key] if other in points]
            points[key] = sum(near) / len(near) + nudges[key]
    return np.array([points[key] for key in piece.sizes])


def _classical_scaling(ideal: np.ndarray) -> np.ndarray:
    squares = ideal**2
    means = squares.mean(axis=0)
    values, vectors = np.linalg.eigh((means + means[:, None] - squares - means.mean()) / 2)
    axes = vectors[:, -2:] * np.sqrt(np.maximum(values[-2:], 0))
    return axes[:, 1] + 1j * axes[:, 0]


def _majorise(points: np.ndarray, free: np.ndarray, ideal: np.ndarray, unit: float, focus: int) -> None:
    """Move the free points. ``ideal`` has a row for each; a higher ``focus`` favours near neighbours."""
    weights = np.divide(unit, ideal, out=np.zeros_like(ideal), where=ideal > 0) ** focus
    solve = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights[:, free])
    held = points.copy()
    held[free] = 0
    anchor = weights @ held
    pull = weights * ideal
    for _ in range(_ROUNDS):
        old = points[free]
        strength = pull / (np.abs(old[:, None] - points) + 1e-9)
        new = solve @ (anchor + strength.sum(axis=1) * old - strength @ points)
        points[free] = new
        if np.abs(new - old).max() < _SETTLED * unit:
            break


def _push_apart(points: np.ndarray, free: np.ndarray, radii: np.ndarray) -> None:
    needed = radii[free, None] + radii
    needed[np.arange(len(free)), free] = 0
    for _ in range(20):
        offsets = points[free, None] - points
        lengths = np.abs(offsets) + 1e-9
        overlap = np.maximum(needed - lengths, 0)
        if overlap.max() < 1:
            break
        points[free] += 0.6 * (offsets * (overlap / lengths)).sum(axis=1)


def _turned(points: np.ndarray, ends: list[int]) -> np.ndarray:
    """Lay the long axis flat, with early nodes on the left, or else point from the first end onwards."""
    points = points - points.mean()
    if not ends:
        points = points * np.exp(-0.5j * np.angle((points**2).sum()))
        return -points if points[0].real > 0 else points
    onwards = points[ends[1]] if len(ends) > 1 else 0
    points = points * np.exp(-1j * np.angle(onwards - points[ends[0]]))
    return points.conj() if len(ends) > 2 and points[ends[2]].imag < points[ends[0]].imag else points
