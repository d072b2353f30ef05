"""From probabilities to p-values. Everything here is in natural logs.

A graph's probability mostly measures its size. So it is compared with samples of its own size: the p-value of
its *structure* is the share of them that are at most as probable. Say that a model's graphs of three nodes
are a path, a star and a triangle, with the chances 0.7, 0.28 and 0.02. Their p-values are 1, 0.3 and 0.02.

Its *numbers* get a p-value of their own, or a hundred ordinary amounts would drown one strange edge, and the
other way round. The graph's p-value is the chance that the smaller of the two is as small in a sample
(Tippett's method). With 0.3 and 0.001, and no ties, that is 1 − 0.999², or 0.002.
"""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr

Vector = NDArray[np.float64]

EXACT_TIE = 1e-6
"""Log-probabilities that are this close differ only by rounding."""
_NO_WEIGHT = 0.01
"""A sample with less than this of the greatest weight is one that a changed model hardly makes."""
_TAIL_SHARE = 0.05
"""The lowest so many of the samples say how fast the tail falls off beyond them."""


class NullDistribution:
    """A statistic's ``values`` in the samples of one size.

    Low is odd, and values within ``tie`` are equal.
    """

    def __init__(self, values: Vector, tie: float = EXACT_TIE) -> None:
        self.values, self.tie, self._sorted = values, tie, np.sort(values)

    def log_p(self, value: float) -> float:
        """The graph counts as one more sample, which keeps the p-value valid however few there are.

        >>> shapes = NullDistribution(np.log([0.7] * 70 + [0.28] * 28 + [0.02]))
        >>> round(math.exp(shapes.log_p(math.log(0.28))), 2)
        0.3
        """
        below = self._sorted.searchsorted(value + self.tie, "right")
        return self._log_p(float(below), float(self._sorted[0]) - value)

    def shifted_log_p(self, value: float, before: float, shifts: Vector | None = None) -> float:
        """Under a changed model, in which the graph's log-probability is ``value`` and no longer ``before``.

        ``shifts`` are the changes in the samples' own, which also reweigh them (importance sampling). Samples
        that tied with the graph move with it. Or else the least loss would drop it below all its equals.
        """
        tied = abs(self.values - before) <= self.tie
        shifts = np.where(tied, value - before, 0.0 if shifts is None else shifts)
        weights = np.exp(shifts - shifts.max())
        margins = self.values + shifts - value
        below = len(weights) * (1 - float(weights @ (margins > self.tie) / weights.sum()))
        return self._log_p(below, float(margins[weights > _NO_WEIGHT].min()))

    def _log_p(self, below: float, margin: float) -> float:
        """``margin`` is how far the graph lies below the lowest sample.

        The tail falls off exponentially there.
        """
        beyond = max(margin - self.tie, 0) / self._tail_scale
        return min(math.log((1 + below) / (1 + len(self.values))) - beyond, 0.0)

    @cached_property
    def _tail_scale(self) -> float:
        """At least 1: a graph that is e times less probable is not more than e times rarer."""
        lowest = self._sorted[: max(2, round(_TAIL_SHARE * len(self._sorted)))]
        return max(float((lowest[-1] - lowest).mean()), 1.0)

    @cached_property
    def own_log_p(self) -> Vector:
        """Of each sample, among the others."""
        return np.log(self._sorted.searchsorted(self.values + self.tie, "right") / len(self.values))

    def combined_log_p(self, structure: float, numbers: float, value: float) -> float:
        """Tippett's method, for numbers whose p-value is uniform whatever the structure.

        Samples whose structure ties with the graph's ``value`` are ordered by their numbers. So the result is
        uniform too, however few different structures there are.
        """
        count, q, u = len(self.values) + 1, math.exp(structure), math.exp(numbers)
        if numbers < structure:  # One more sample stands for the structures that are too rare to be drawn.
            rarer = np.count_nonzero(self.own_log_p <= numbers)
            ratio = (rarer + 1) / (u * count) if u * count > 1 else 1
            return min(numbers + math.log1p((1 - u) * ratio), 0.0)
        equals = np.count_nonzero(abs(self.values - value) <= self.tie) / count
        tied = min(equals / q, 1) if q else 0
        return min(structure + math.log1p((1 - q) * (1 - tied) + tied * (u - q)), 0.0)


def two_sided(z: Vector) -> Vector:
    """The log of the chance that a standard normal number lies as far from 0."""
    return math.log(2) + log_ndtr(-abs(z))


def simes(log_p: Vector) -> float:
    """One p-value from k independent ones: the least of k · p / i, where p is the i-th smallest.

    It is exactly uniform, and answers both to one wild number and to many that are a little off.

    >>> round(math.exp(simes(np.log([0.9, 0.001, 0.5]))), 4)
    0.003
    """
    count = len(log_p)
    return float((np.sort(log_p) + np.log(count / np.arange(1, count + 1))).min()) if count else 0.0


def size_p_value(chances: Vector, nodes: int) -> float:
    """The share of a model's graphs whose size is as rare. ``chances[n]`` is that of n nodes."""
    likelier = math.fsum(chances[chances > chances[nodes] * (1 + EXACT_TIE)])
    return float(max(min(1 - likelier, 2 * chances[: nodes + 1].sum()), chances[nodes]))
