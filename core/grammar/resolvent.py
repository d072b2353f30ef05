"""Solves x = b + Ax, for A ≥ 0, without ever subtracting from 1.

A rule that repeats with weight 1 − 10⁻²⁰ is used 10²⁰ times, but that weight is 1 in floating point. Its
*exit*, the weight 10⁻²⁰ of the other rules, is known exactly. So each row's exit is given in place of its
diagonal, and elimination keeps the exits up to date by addition alone (Grassmann, Taksar and Heyman, 1985).
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Indices = NDArray[np.intp]

_DENSE_SIZE = 300  # Up to so many unknowns, a dense matrix is used.
_DENSE_SHARE = 0.05  # So it is once this share of the entries is filled.


class Links(NamedTuple):
    """The entries of A. Those in one place add up."""

    rows: Indices
    columns: Indices
    values: Vector


class _Round(NamedTuple):
    """Unknowns with no link between them, eliminated together. ``up`` and ``down`` are sparse matrices."""

    gone: Indices
    kept: Indices
    visits: Vector
    up: Any
    down: Any


class Resolvent:
    """(1 − A)⁻¹, where ``exits`` = (1 − A) · ``scale`` for a positive ``scale``, by default all ones.

    With no negative exit, every entry has a small relative error. If the powers of A have no finite sum,
    ``converges`` is false and solutions hold nan.
    """

    def __init__(self, links: Links, exits: Vector, scale: Vector | None = None) -> None:
        self._scale = np.ones(len(exits)) if scale is None else scale
        rows, columns, values = (part[links.rows != links.columns] for part in links)
        values = values * self._scale[columns]
        self._rounds: list[_Round] = []
        with np.errstate(all="ignore"):
            if len(exits) > _DENSE_SIZE:
                matrix, exits = self._thin_out(Links(rows, columns, values), exits)
            else:
                matrix = np.zeros((len(exits), len(exits)))
                np.add.at(matrix, (rows, columns), values)
            self._core = _inverse(matrix, exits)
        self.converges = all(
            np.isfinite(part).all() for part in (self._core, *(r.visits for r in self._rounds))
        )

    def solve(self, constant: Vector) -> Vector:
        """(1 − A)⁻¹ · ``constant``, which is a vector or a matrix."""
        return (self._substitute(constant, transposed=False).T * self._scale).T

    def solve_transposed(self, constant: Vector) -> Vector:
        """``constant`` · (1 − A)⁻¹, for a vector."""
        return self._substitute(constant * self._scale, transposed=True)

    def _substitute(self, constant: Vector, *, transposed: bool) -> Vector:
        held = []
        with np.errstate(all="ignore"):
            for gone, kept, visits, up, down in self._rounds:
                held.append((constant[gone].T * visits).T)
                constant = constant[kept] + (up.T if transposed else down) @ held[-1]
            solution = (self._core.T if transposed else self._core) @ constant
            for gone, kept, visits, up, down in reversed(self._rounds):
                whole = np.empty((len(gone) + len(kept), *solution.shape[1:]))
                whole[gone] = held.pop() + (((down.T if transposed else up) @ solution).T * visits).T
                whole[kept] = solution
                solution = whole
        return solution

    def _thin_out(self, links: Links, exits: Vector) -> tuple[Vector, Vector]:
        """Eliminate unknowns with fewer links than their neighbours, until the rest is small or dense."""
        from scipy.sparse import csr_array, diags_array, tril, triu

        matrix = csr_array((links.values, (links.rows, links.columns)), shape=(len(exits), len(exits)))
        ties = np.random.default_rng(0)
        while (size := len(exits)) > _DENSE_SIZE and matrix.nnz < _DENSE_SHARE * size**2:
            rows, columns = matrix.nonzero()
            fill = np.bincount(rows, minlength=size) * np.bincount(columns, minlength=size) + ties.random(
                size
            )
            waits = np.zeros(size, dtype=bool)
            waits[np.where(fill[rows] > fill[columns], rows, columns)] = True
            gone, kept = np.flatnonzero(~waits), np.flatnonzero(waits)
            up, down = matrix[gone][:, kept], matrix[kept][:, gone]
            visits = _reciprocal(exits[gone] + up.sum(axis=1))
            self._rounds.append(_Round(gone, kept, visits, up, down))
            matrix = matrix[kept][:, kept] + down @ (diags_array(visits) @ up)
            matrix = csr_array(triu(matrix, 1) + tril(matrix, -1))
            exits = exits[kept] + down @ (visits * exits[gone])
        return matrix.toarray(), exits


def _reciprocal(pivots: Vector) -> Vector:
    return np.where(pivots > 0, 1 / pivots, np.nan)


def _inverse(matrix: Vector, exits: Vector) -> Vector:
    """By halves: solve the first half, then the second with every detour through the first."""
    if len(exits) <= 1:
        return np.diag(_reciprocal(exits))
    half = len(exits) // 2
    up, down = matrix[:half, half:], matrix[half:, :half]
    first = _inverse(matrix[:half, :half], exits[:half] + up.sum(axis=1))
    out, back = first @ up, down @ first
    second = _inverse(matrix[half:, half:] + down @ out, exits[half:] + back @ exits[:half])
    inverse = np.empty_like(matrix)
    inverse[half:, half:], inverse[:half, half:], inverse[half:, :half] = second, out @ second, second @ back
    inverse[:half, :half] = first + inverse[:half, half:] @ back
    return inverse
