"""Turns counts into weights, and keeps some weight for backing off.

A rule that was used c times out of n gets (c − d) / (n + θ), and the back-off gets what is left. With the
counts 3, 1 and 1, d = ½ and θ = 0, the weights are 0.5, 0.1 and 0.1, and the back-off has 0.3. Each level has
its own θ, a d for rules that were used once, and a d for the others: those under which each use is best
predicted from all the other uses (Ney, Essen and Kneser, 1994). A rule whose count is all discounted is gone.
"""

from __future__ import annotations

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from core.grammar.forest.arrays import Values
from core.grammar.induction.counting.levels import LEVELS
from core.grammar.induction.counting.tally import Tally

UNSEEN = 0.25
"""What is added to each count of a level that has no back-off."""

_ONCE, _OFTEN, _STRENGTHS = (0.3, 0.5, 0.7, 0.85, 1), (0.3, 0.7, 1.1, 1.5, 2), (0.1, 0.5, 2, 8, 32)
"""The values that are tried for the two discounts, and for θ."""
_RULE_NATS = 0.05
"""What a rule must gain, in the prediction of the data, to be kept."""
_UNPREDICTED = -25.0
"""The log-probability that a vague back-off is taken to give."""
_MOST_CAUTION, _CAUTION_NATS = math.log(6), 0.5
"""The most that the log-odds of a risky back-off are lowered, and the most that this costs a new graph."""


class Smoothed(NamedTuple):
    """By entry: its weight, and the log of its chance if one use of it is left out of the counts."""

    weights: Values
    held_out: Values


class _Discounts(NamedTuple):
    once: float
    often: float
    strength: float


class _Counts:
    """The entries of one level. ``owners`` numbers their symbols."""

    def __init__(self, counts: Values, owners: np.ndarray, least: float) -> None:
        self.counts, self.owners, self.least = counts, owners, least
        self.totals = self._by_owner(counts)

    def _by_owner(self, values: Values) -> Values:
        return np.bincount(self.owners, values)[self.owners].astype(float)

    def _taken(self, counts: Values, discounts: _Discounts) -> Values:
        taken = np.minimum(counts, np.where(counts > 1, discounts.often, discounts.once))
        return np.where(counts < self.least, counts, taken)

    def shares(self, discounts: _Discounts, without: int = 0) -> tuple[Values, Values]:
        """By entry, its weight and its back-off's, if so many of its uses are left out."""
        taken, fewer = self._taken(self.counts, discounts), self._taken(self.counts - without, discounts)
        total = self.totals - without + discounts.strength
        spare = discounts.strength + self._by_owner(taken) - taken + fewer
        return (self.counts - without - fewer) / total, spare / total

    def logs(self, discounts: _Discounts, spelled: Values, without: int) -> Values:
        own, spare = self.shares(discounts, without)
        with np.errstate(divide="ignore"):
            return np.logaddexp(np.log(own), np.log(spare) + spelled)

    def best_discounts(self, spelled: Values, simplicity: float) -> _Discounts:
        def merit(discounts: _Discounts) -> float:
            rules = np.count_nonzero(self.shares(discounts)[0])
            return float(self.counts @ self.logs(discounts, spelled, 1) - simplicity * _RULE_NATS * rules)

        return max(map(_Discounts._make, product(_ONCE, _OFTEN, _STRENGTHS)), key=merit)


def smoothed(tally: Tally, simplicity: float, least: float = 1) -> Smoothed:
    """Rules that have a back-off and fewer uses than ``least`` are dropped."""
    counts = np.array(tally.counts, dtype=float)
    weights, seen, held_out = np.zeros((3, len(counts)))
    for name, level in LEVELS.items():
        symbols = [own.values() for symbol, own in tally.entries.items() if symbol[0] == name]
        if not symbols:
            continue
        entries = np.array([entry for own in symbols for entry in own])
        own = _Counts(counts[entries], np.arange(len(symbols)).repeat(list(map(len, symbols))), least)
        if not level.back_off:
            totals = own.totals + UNSEEN * np.bincount(own.owners)[own.owners]
            weights[entries] = (own.counts + UNSEEN) / totals
            seen[entries] = np.log(weights[entries])
            held_out[entries] = np.log((own.counts - 1 + UNSEEN) / (totals - 1))
            continue
        spellings = [tally.spellings[entry] for entry in entries]
        below = np.array([entry for spelling in spellings for entry in spelling], dtype=np.intp)
        above = np.arange(len(entries)).repeat(list(map(len, spellings)))
        spelled = np.bincount(above, seen[below], len(entries)).astype(float)
        afresh = np.where(own.counts > 1, spelled, np.bincount(above, held_out[below], len(entries)))
        discounts = own.best_discounts(
            np.full(len(entries), _UNPREDICTED) if level.vague else afresh, simplicity
        )
        weights[entries], spare = own.shares(discounts)
        seen[entries], held_out[entries] = own.logs(discounts, spelled, 0), own.logs(discounts, afresh, 1)
        if level.risky:
            caution = _caution(np.count_nonzero(own.counts == 1) / len(tally.uses))
            weights[entries] /= 1 - spare + caution * spare
    return Smoothed(weights, held_out)


def _caution(novelties: float) -> float:
    """What multiplies the odds of a risky back-off, if a graph needs one so many times.

    What those make is seldom like the data, so they get less than their due, but never so little that a new
    graph loses much.
    """
    return math.exp(-min(_MOST_CAUTION, _CAUTION_NATS / max(novelties, 1e-9)))
