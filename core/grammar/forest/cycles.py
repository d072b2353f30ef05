"""Solves the cycles that empty rules and chain rules make.

A step has both children in its own cycle only for the empty graph. That system is polynomial, and all the
others are linear. Small linear ones are solved together, without subtraction, so tiny values stay accurate.
"""

from __future__ import annotations

import numpy as np

from core.grammar.fixed_point import Term, least_fixed_point, solve_linear
from core.grammar.forest.layers import Indices, Values
from core.grammar.forest.refine import Steps

_LARGEST_BATCHED = 200


class Cycles:
    """Cycles of one size in one layer. Row ``c`` of ``items`` is one cycle.

    A *link* is a child in its parent's cycle: its ``step``, its ``place`` as (cycle, parent, child), and the
    step's ``other`` child.
    """

    def __init__(self, items: Indices, steps: Steps, first_step: int) -> None:
        self.items = items
        size = items.shape[1]
        start, end = items[0, 0], items[-1, -1] + 1
        cycle, row = np.divmod(steps.parent - start, size)
        inner = [(child >= start) & (child < end) for child in (steps.left, steps.right)]
        step = np.concatenate([np.flatnonzero(side) for side in inner])
        child = np.concatenate([steps.left[inner[0]], steps.right[inner[1]]])
        self.other = np.concatenate([steps.right[inner[0]], steps.left[inner[1]]])
        self.step = step + first_step
        self.place = cycle[step], row[step], (child - start) % size
        self.twice = (inner[0] & inner[1])[step]
        self.polynomial = sorted(set(cycle[inner[0] & inner[1]].tolist()))

    def settle_inside(self, inside: Values, log_weights: Values) -> None:
        """Given the log-probability of leaving each cycle at once, add every way of going round it."""
        exits = inside[self.items]
        factors = np.exp(log_weights[self.step] + np.where(self.twice, 0, inside[self.other]))
        inside[self.items] = self._solve(np.where(self.twice, 0, factors), exits, self.place)
        for cycle in self.polynomial:
            inside[self.items[cycle]] = np.log(self._newton(cycle, factors, np.exp(exits[cycle])))

    def settle_posteriors(self, posteriors: Values, shares: Values) -> None:
        cycle, parent, child = self.place
        arriving = np.log(posteriors[self.items])
        posteriors[self.items] = np.exp(self._solve(shares[self.step], arriving, (cycle, child, parent)))

    def _solve(
        self, factors: Values, log_constant: Values, place: tuple[Indices, Indices, Indices]
    ) -> Values:
        """log x, where x = constant + Ax, and A has the ``factors`` at ``place``."""
        count, size = self.items.shape
        if size > _LARGEST_BATCHED:
            parts = [(place[0] == cycle, log_constant[cycle]) for cycle in range(count)]
            return np.array([_solve_large(factors[at], place[1][at], place[2][at], b) for at, b in parts])
        paths = np.zeros((count, size, size))
        np.add.at(paths, place, factors)
        for via in range(size):  # Kleene's algorithm. A cycle that is never left has nothing to pass on.
            leaving = 1 - paths[:, via, via]
            visits = np.where(leaving > 0, 1 / leaving, 0)
            paths += paths[:, :, via, None] * (paths[:, via, :] * visits[:, None])[:, None, :]
        return np.logaddexp.reduce(np.log(paths + np.eye(size)) + log_constant[:, None, :], axis=2)

    def _newton(self, cycle: int, factors: Values, exits: Values) -> Values:
        terms = [Term(row, value, ()) for row, value in enumerate(exits.tolist())]
        for link in np.flatnonzero(self.place[0] == cycle).tolist():
            row, column = int(self.place[1][link]), int(self.place[2][link])
            if self.twice[link]:  # Such a step is listed once for each child.
                terms.append(
                    Term(row, factors[link] / 2, (column, int(self.other[link] - self.items[cycle, 0])))
                )
            else:
                terms.append(Term(row, factors[link], (column,)))
        return least_fixed_point(len(exits), _positive_terms(terms))


def _solve_large(factors: Values, rows: Indices, columns: Indices, log_constant: Values) -> Values:
    scale = log_constant.max()
    if scale == -np.inf:
        return log_constant
    constant = np.exp(log_constant - scale)
    terms = [Term(row, value, ()) for row, value in enumerate(constant.tolist())]
    terms += map(Term, rows.tolist(), factors.tolist(), zip(columns.tolist()))
    solution = solve_linear([term for term in _positive_terms(terms) if term.factors], constant)
    return np.log(np.maximum(solution, 0)) + scale


def _positive_terms(terms: list[Term]) -> list[Term]:
    """Drop the terms that weights of 0 have cut off, since they can make the system singular."""
    positive: set[int] = set()
    while True:
        kept = [term for term in terms if term.coefficient > 0 and positive.issuperset(term.factors)]
        if len(targets := {term.target for term in kept}) == len(positive):
            return kept
        positive = targets
