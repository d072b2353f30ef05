"""Takes one graph's counts out of a learned grammar (leave-one-out).

Three rules were used 90, 9 and 1 times, and weigh 0.9, 0.09 and 0.01. One graph used the first and the last,
once each. Each weight is multiplied by the share of its count that is left, 89/90, 1 and 0, and they are
scaled to add up to 1. For a plain fit that is the M step without the graph, and it keeps an induced grammar's
discounts.

The graph must now be derived in another way, by back-off rules. Those have learned from it too, so the same
is done to them. If no way is left, each of the lost rules keeps a part of one use.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from core.grammar.distributions import Number
from core.grammar.forest import Forest
from core.grammar.forest.arrays import Indices, Values, ranges
from core.grammar.forest.circuit import arrange
from core.grammar.rules import Grammar
from core.grammar.training_record import PLENTY
from core.outliers.p_values import two_sided

_NOTHING_LEFT = 0.2
"""Other derivations take a little of a graph's counts. A rest below this share of them is its own too."""
_LAST_RESORT = 0.5
"""Of one use, as under Jeffreys' prior."""
_NEGLIGIBLE = 0.001
_MOST_BACK_OFFS = 6
_FEWEST_VALUES = 3


class Reweighted(NamedTuple):
    """The ``weights`` without a graph, its ``log_probability`` then, and the rules that it ``alone`` used."""

    weights: Values
    log_probability: float
    alone: Indices


class RuleCounts:
    """``counts`` are by rule, and 0 for a weight that was not made from counts."""

    def __init__(self, grammar: Grammar, weights: Values, counts: Values) -> None:
        self.weights, self._counts = weights, counts
        self._lefts = np.unique([rule.left for rule in grammar.rules], return_inverse=True)[1]

    def matter_for(self, forest: Forest) -> NDArray[np.bool_]:
        """By graph: whether it leans on a rule that was seldom used. If not, its counts change nothing."""
        common = np.where((self._counts > 0) & (self._counts < PLENTY), 0, self.weights)
        return forest.log_probabilities(common) < forest.log_probabilities(self.weights) - _NEGLIGIBLE

    def without(self, forest: Forest) -> Reweighted:
        """``forest`` has the one graph, which is possible."""
        counts = self._counts
        own = first = forest.expected_counts(self.weights)
        lost = lost_first = self._lost(own)
        for _ in range(_MOST_BACK_OFFS):
            weights = self._scaled(np.where(lost, 0, counts - own))
            log, uses, _ = forest.expect(weights)
            if not uses.any():
                break
            more = np.maximum(own, uses)
            if not lost.any() or (more - own)[counts > 0].max() < _NOTHING_LEFT:
                return Reweighted(weights, log, np.flatnonzero(lost_first))
            own, lost = more, self._lost(more)
        weights = self._scaled(np.where(lost_first, _LAST_RESORT * np.minimum(counts, 1), counts - first))
        return Reweighted(weights, float(forest.log_probabilities(weights)[0]), np.flatnonzero(lost_first))

    def _lost(self, own: Values) -> NDArray[np.bool_]:
        return (self._counts > 0) & (self._counts - own < _NOTHING_LEFT * np.minimum(own, 1))

    def _scaled(self, left: Values) -> Values:
        """A nonterminal that no other graph used keeps its weights, as in EM."""
        weights = self.weights * np.divide(left, self._counts, out=np.ones(len(left)), where=self._counts > 0)
        totals = np.bincount(self._lefts, weights)[self._lefts]
        return np.divide(weights, totals, out=self.weights.copy(), where=totals > 0)


def only(forest: Forest, graph: int) -> Forest:
    """The items of one possible graph, so that weighing it again does not weigh all the others."""
    circuit, items = forest.circuit, np.append(0, forest.items(graph))
    first = circuit.first[items].astype(np.intp)
    lengths = circuit.first[items + 1] - first
    steps = circuit.steps[ranges(first, lengths)]
    rows = np.column_stack(
        [np.arange(len(items)).repeat(lengths), steps[:, 0], items.searchsorted(steps[:, 1:])]
    )
    small, number, _ = arrange(rows.astype(np.uint32), len(items))
    symbols = np.empty(len(items), dtype=np.int32)
    symbols[number] = forest.symbols[items]
    root = number[items.searchsorted(forest.roots[[graph]])]
    return replace(
        forest,
        circuit=small,
        symbols=symbols,
        roots=root,
        found=root,
        failures={},
        obstacles={},
        observations=(),
    )


def judged_values(number: Number, count: float, values: Values, own: bool) -> tuple[Number, Values]:
    """The line, without these values if they are the graph's ``own``, and the log of each one's p-value.

    A line that was fitted to a known ``count`` of values is itself uncertain, so it predicts a new value by
    Student's t.
    """
    points = np.log(values) if number.family == "lognormal" else values
    if own and (rest := count - len(points)) >= _FEWEST_VALUES:
        offsets = points - number.mean
        shift = -offsets.sum() / rest
        variance = (count * number.deviation**2 - offsets @ offsets) / rest - shift**2
        if variance > (1e-6 * number.deviation) ** 2:
            number, count = replace(number, mean=number.mean + shift, deviation=math.sqrt(variance)), rest
    z = (points - number.mean) / number.deviation
    normal = two_sided(z)
    if count < _FEWEST_VALUES:
        return number, normal
    with np.errstate(divide="ignore"):
        student = np.log(2 * stdtr(count - 1, -abs(z) * math.sqrt((count - 1) / (count + 1))))
    return number, np.maximum(student, normal)
