"""Solves the cycles that empty rules and chain rules make.

Under ``S -> edge [0.6] | S [0.4]``, an edge has the inside probability β = 0.6 + 0.4 β. A derivation *visits*
the item 1 / (1 − 0.4) times on average before it takes the *exit*, so β = visits × exit, and the outside
probability is multiplied by the same visits. For a cycle of several items, they are the matrix (I − A)⁻¹.

A step has both children in its own cycle only for the empty graph. Newton's method solves that system.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from core.grammar.forest.arrays import Indices, Values

_LARGEST_BATCHED = 200  # A cycle of more items is solved as a sparse system.
_MOST_VISITS = 1e4
"""The subtraction in 1 − A loses as many digits as the visits have."""
_NEWTON_STEPS = 60  # A step gains a bit at least, and a float has 53.

Solver = Callable[[Values, bool], Values]
"""Multiplies logs, a row for each cycle, by the visits or by their transpose."""


class Imprecise(ArithmeticError):
    """Floating-point numbers cannot solve a cycle to full accuracy."""


class Cycles:
    """Cycles of one size that do not depend on each other. Row ``c`` of ``items`` is one cycle.

    A *link* is a child in its parent's cycle: its step's ``shape``, its ``place`` as (cycle, parent, child),
    and the step's ``other`` child. A step is listed ``twice`` if both its children are links.
    """

    def __init__(
        self, items: Indices, parent: Indices, shape: Indices, left: Indices, right: Indices
    ) -> None:
        self.items = items
        self.start, self.stop = start, stop = int(items[0, 0]), int(items[-1, -1]) + 1
        cycle, row = np.divmod(parent - start, items.shape[1])
        inner = [(child >= start) & (child < stop) for child in (left, right)]
        step = np.concatenate([np.flatnonzero(side) for side in inner])
        child = np.concatenate([left[inner[0]], right[inner[1]]])
        self.other = np.concatenate([right[inner[0]], left[inner[1]]])
        self.shape = shape[step]
        self.place = cycle[step], row[step], (child - start) % items.shape[1]
        self.twice = (inner[0] & inner[1])[step]

    def settle(self, log_exits: Values, log_factors: Values) -> tuple[Values, Solver]:
        """The items' logs, and their visits. A link's factor leaves out an other child in the cycle."""
        log_exits = log_exits.reshape(self.items.shape)
        live = (log_exits.max(axis=1) > -np.inf)[self.place[0]]  # With no exit, nothing is passed on.
        try:
            with np.errstate(all="raise"):
                factors = np.exp(np.where(live, log_factors, -np.inf))
                if self.twice.any():
                    return self._newton(np.exp(log_exits), factors)
                solve = self._visits(factors)
                return solve(log_exits, False), solve
        except FloatingPointError:
            raise Imprecise from None

    def _newton(self, exits: Values, factors: Values) -> tuple[Values, Solver]:
        """From 0 it rises to the least solution (Etessami and Yannakakis 2009).

        What a step leaves unsolved is the step's own square terms, so nothing is subtracted.
        """
        cycle, parent, child = self.place
        other = np.where(self.twice, self.other - self.start, 0)
        point, residual = np.zeros_like(exits), exits
        for _ in range(_NEWTON_STEPS):
            solve = self._visits(np.where(self.twice, point.ravel()[other], 1) * factors)
            if (residual <= 1e-22 * point).all():
                return _log(point), solve
            step = np.exp(solve(_log(residual), False))
            point, residual = point + step, np.zeros_like(exits)
            squares = self.twice * factors * step[cycle, child] * step.ravel()[other] / 2
            np.add.at(residual, (cycle, parent), squares)
        raise Imprecise

    def _visits(self, factors: Values) -> Solver:
        count, size = self.items.shape
        if size > _LARGEST_BATCHED:
            return self._sparse_visits(factors)
        paths = np.zeros((count, size, size))
        np.add.at(paths, self.place, factors)
        for via in range(size):  # Kleene's algorithm.
            leaving = 1 - paths[:, via, via]
            if leaving.min() < 1 / _MOST_VISITS:
                raise Imprecise
            paths += paths[:, :, via, None] * (paths[:, via, :] / leaving[:, None])[:, None, :]
        if paths.max() > _MOST_VISITS:
            raise Imprecise
        visits = _log(paths + np.eye(size))

        def solve(logs: Values, transposed: bool) -> Values:
            with np.errstate(under="ignore"):
                terms = (visits.transpose(0, 2, 1) if transposed else visits) + logs[:, None, :]
                return np.logaddexp.reduce(terms, axis=2)

        return solve

    def _sparse_visits(self, factors: Values) -> Solver:
        """With the pivots on the diagonal, only they come from a subtraction."""
        from scipy.sparse import csc_array, eye_array
        from scipy.sparse.linalg import splu

        (cycle, parent, child), size, total = self.place, self.items.shape[1], self.items.size
        links = csc_array((factors, (cycle * size + parent, cycle * size + child)), shape=(total, total))
        try:
            system = splu(eye_array(total, format="csc") - links, "MMD_AT_PLUS_A", diag_pivot_thresh=0)
        except RuntimeError:
            raise Imprecise from None
        lengths = system.solve(np.ones(total))
        if not 0 < lengths.min() <= lengths.max() < _MOST_VISITS:
            raise Imprecise

        def solve(logs: Values, transposed: bool) -> Values:
            scale = np.nan_to_num(logs.max(axis=1, keepdims=True), neginf=0)
            found = system.solve(np.exp(logs - scale).ravel(), "T" if transposed else "N")
            if not transposed and (links @ (found > 0).astype(float) > 0)[found < 1e-280].any():
                raise Imprecise
            return _log(found.reshape(logs.shape)) + scale

        return solve


def _log(values: Values) -> Values:
    with np.errstate(divide="ignore"):
        return np.log(values)
