"""Which lines and rectangles touch, for many at once. Points and sizes are complex numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

Route = tuple[complex, ...]
"""The points of a cubic Bézier path."""

_T = np.linspace(0, 1, 7)
_BERNSTEIN = np.array([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])
_MOST_PAIRS_AT_ONCE = 2_000_000


class Lines(NamedTuple):
    """Straight segments, each with the index of the route that it follows."""

    starts: np.ndarray
    ends: np.ndarray
    owners: np.ndarray

    @staticmethod
    def along(routes: Sequence[Route]) -> Lines:
        cubics = [route[at : at + 4] for route in routes for at in range(0, len(route) - 1, 3)]
        controls = np.array(cubics, complex).reshape(-1, 4)
        owners = np.repeat(np.arange(len(routes)), [len(route) // 3 for route in routes])
        chords = controls[:, 3:] - controls[:, :1]
        aside = np.abs(((controls[:, 1:3] - controls[:, :1]) * chords.conj()).imag)
        straight = (aside < 0.3 * np.abs(chords)).all(axis=1)
        points = (controls[~straight, :, None] * _BERNSTEIN).sum(axis=1)
        return Lines(
            np.append(controls[straight, 0], points[:, :-1]),
            np.append(controls[straight, 3], points[:, 1:]),
            np.append(owners[straight], np.repeat(owners[~straight], len(_T) - 1)),
        )

    def where(self, mask: np.ndarray) -> Lines:
        return Lines(self.starts[mask], self.ends[mask], self.owners[mask])

    def replaced(self, owner: int, route: Route) -> Lines:
        kept, new = self.where(self.owners != owner), Lines.along([route])
        return Lines(*map(np.append, kept, (new.starts, new.ends, new.owners + owner)))

    def frames(self) -> Rectangles:
        spans = self.ends - self.starts
        return Rectangles((self.starts + self.ends) / 2, np.abs(spans.real) + 1j * np.abs(spans.imag))


class Rectangles(NamedTuple):
    centres: np.ndarray
    sizes: np.ndarray

    @staticmethod
    def of(centres: Sequence[complex], sizes: Sequence[complex]) -> Rectangles:
        return Rectangles(np.array(centres, complex), np.array(sizes, complex))

    def grown(self, margin: float) -> Rectangles:
        return Rectangles(self.centres, self.sizes + 2 * margin * (1 + 1j))


def overlaps(first: Rectangles, second: Rectangles) -> tuple[np.ndarray, np.ndarray]:
    """The pairs that overlap, as an array of indices into each."""
    found = list(_overlaps_in_chunks(first, second))
    return (
        found[0]
        if len(found) == 1
        else (np.concatenate([i for i, _ in found]), np.concatenate([j for _, j in found]))
    )


def _overlaps_in_chunks(first: Rectangles, second: Rectangles) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    rows = max(1, _MOST_PAIRS_AT_ONCE // max(1, len(second.centres)))
    low, high = second.centres - second.sizes / 2, second.centres + second.sizes / 2
    left, right = low.real.copy(), high.real.copy()
    for start in range(0, max(1, len(first.centres)), rows):
        centres, halves = first.centres[start : start + rows], first.sizes[start : start + rows] / 2
        near, far = centres - halves, centres + halves
        i, j = np.nonzero((near.real[:, None] <= right) & (far.real[:, None] >= left))
        both = (near.imag[i] <= high.imag[j]) & (far.imag[i] >= low.imag[j])
        yield i[both] + start, j[both]


def touches(lines: Lines, rectangles: Rectangles) -> tuple[np.ndarray, np.ndarray]:
    """The owners of the segments that meet a rectangle, and those rectangles' indices."""
    i, j = overlaps(lines.frames(), rectangles)
    spans, sizes = lines.ends[i] - lines.starts[i], rectangles.sizes[j]
    aside = np.abs(((rectangles.centres[j] - lines.starts[i]) * spans.conj()).imag)
    meets = 2 * aside <= sizes.real * np.abs(spans.imag) + sizes.imag * np.abs(spans.real)
    return lines.owners[i[meets]], j[meets]


def crossings(first: Lines, second: Lines) -> tuple[np.ndarray, np.ndarray]:
    """The owners of each pair of segments that cross. Meeting at an end is no crossing."""
    i, j = overlaps(first.frames(), second.frames())
    a, b, c, d = first.starts[i], first.ends[i], second.starts[j], second.ends[j]
    cross = (_side(a, b, c) * _side(a, b, d) < -1e-6) & (_side(c, d, a) * _side(c, d, b) < -1e-6)
    return first.owners[i[cross]], second.owners[j[cross]]


def _side(start: np.ndarray, end: np.ndarray, point: np.ndarray) -> np.ndarray:
    return ((end - start).conj() * (point - start)).imag
