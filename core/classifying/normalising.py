"""Turns any positive rule weights into probabilities that rank all derivations in the same way.

Let Z(A) be the total weight of the derivations from A. The rule A -> B C of weight w gets the probability
w · Z(B) · Z(C) / Z(A), and along a derivation all but the start symbol's Z cancel (Smith and Johnson, 2007).

Take S -> a S with weight 1/2, and S -> a with weight 3. Then Z = Z/2 + 3 = 6, and the probabilities are 1/2
and 1/2. With weight 1 in place of 1/2, Z is infinite and there is no such grammar.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from core.grammar.forest.arrays import Values
from core.grammar.rules import Grammar

_NEWTON_STEPS, _SETTLED = 80, 1e-10
_LOG_TINY = -700.0
"""Stands for the log of 0, so that sums and differences stay finite."""


class Normalised(NamedTuple):
    """By rule, its ``log_weights`` and its expected ``uses`` in a draw. ``log_total`` is log Z(start)."""

    log_weights: Values
    uses: Values
    log_total: float


class Normaliser:
    """For one grammar's rules. Nonterminals are numbered as in ``Grammar.ranks``, so the start symbol is 0.

    ``left`` is [rule], and ``calls`` counts [rule, nonterminal].
    """

    def __init__(self, grammar: Grammar) -> None:
        number = {name: place for place, name in enumerate(grammar.ranks)}
        self.left = np.array([number[rule.left] for rule in grammar.rules])
        pairs = [(at, number[c.label]) for at, rule in enumerate(grammar.rules) for c in rule.children]
        rows, columns = np.array(pairs, np.intp).reshape(-1, 2).T
        self.calls = sparse.csr_array((np.ones(len(rows)), (rows, columns)), (len(self.left), len(number)))
        self._identity = sparse.identity(len(number), format="csc")
        self._rows, self._columns = rows, columns

    def totals(self, by_rule: Values) -> Values:
        """By rule: the sum over its nonterminal's rules."""
        return np.bincount(self.left, by_rule)[self.left].astype(float)

    def _summed(self, logs: Values) -> Values:
        """By nonterminal: the log of the sum over its rules."""
        most = np.full(self.calls.shape[1], -np.inf)
        np.maximum.at(most, self.left, logs)
        shift = np.where(most > -np.inf, most, 0)
        with np.errstate(divide="ignore"):
            return shift + np.log(np.bincount(self.left, np.exp(logs - shift[self.left]), len(most)))

    def normalised(self, log_weights: Values) -> Normalised | None:
        """None if Z is infinite. Every nonterminal must derive something.

        log Z is the least solution of z = log Σ exp(log w + calls · z). The right side is convex and rises
        with z, so Newton's method climbs to it from below, and steps down only if there is none.
        """
        log_weights = np.maximum(log_weights, _LOG_TINY)
        logs = np.full(self.calls.shape[1], -np.inf)
        for _ in range(len(logs)):
            if (logs := self._summed(log_weights + self.calls @ logs)).min() > -np.inf:
                break
        for _ in range(_NEWTON_STEPS):
            terms = log_weights + self.calls @ logs
            summed = self._summed(terms)
            shares = terms - summed[self.left]
            entries = np.exp(shares[self._rows]), (self.left[self._rows], self._columns)
            try:
                solver = splu(self._identity - sparse.csc_matrix(entries, self._identity.shape))
            except RuntimeError:
                return None
            if abs(summed - logs).max() < _SETTLED:
                visits = solver.solve(np.eye(1, len(logs))[0], trans="T").clip(0)
                return Normalised(shares, visits[self.left] * np.exp(shares), float(summed[0]))
            step = solver.solve(summed - logs)
            if not step.min() > -(_SETTLED**0.5):
                return None
            logs = logs + step
        return None
