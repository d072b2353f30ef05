"""The M step for a grammar with ``sizes`` or ``number`` lines.

Numbers are independent of the derivation, so one step gives their best mean and deviation.

With ``sizes``, a graph of n nodes came from the share of n, or from ``any``. Let M(n) be the expected number
of the first kind, and c the rules' expected counts. The shares follow M, and the weights w must raise

    Q(w) = Σ c · log w − Σ M(n) · log P₀(n nodes).

Its gradient in log w is c less the counts that the grammar itself has at those sizes. So plain EM's c / Σc is
no longer the answer, and can lower the likelihood. Q is climbed by L-BFGS instead, which needs no pass over
the data. A step that does not lower Q does not lower the likelihood (generalised EM: Dempster, Laird and
Rubin, 1977).
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from core.grammar.distributions import Number, Sizes
from core.grammar.em import Maximiser, Parameters, Vector
from core.grammar.node_counts import NodeCounts, Symbols
from core.grammar.observations import Observation, log_size_factors
from core.grammar.rules import Grammar
from core.grammar.termination import Termination

_CLIMBING_STEPS = 15  # L-BFGS iterations in one M step.
_LONGEST_MOVE = 8.0
"""How far a log weight may go in one M step."""
_FLAT = 1e-7  # A gradient this small counts as 0.
_ROUNDING = 1e-13  # For each count, a change in Q this small is rounding.


class Refitter:
    """What the ``observations`` of the graphs in use add to the likelihood, and how EM raises it."""

    def __init__(self, grammar: Grammar, observations: Sequence[Observation], maximiser: Maximiser) -> None:
        self._grammar, self._maximiser = grammar, maximiser
        self._graphs = Counter(seen.node_count for seen in observations)
        self._symmetry = math.fsum(seen.log_symmetry for seen in observations)
        self._values: dict[tuple[str, str], list[float]] = {number.key: [] for number in grammar.numbers}
        for seen in observations:
            for key, values in seen.values.items():
                self._values[key] += values
        self._largest = max(grammar.sizes.listed.keys() & self._graphs, default=0) if grammar.sizes else 0
        self._symbols = lru_cache(maxsize=2)(self._symbols_of)

    def log_factor(self, parameters: Parameters) -> float:
        weights, sizes, numbers = parameters
        total = self._symmetry + sum(number.log_density(self._values[number.key]) for number in numbers)
        if sizes:
            factors = log_size_factors(sizes, self._counted(weights).log_probabilities, list(self._graphs))
            total += float(factors @ list(self._graphs.values()))
        return total

    def log_prior(self, sizes: Sizes | None) -> float:
        """The prior counts for the shares as it does for the rules. A share of 0 stays 0."""
        if not sizes or not self._maximiser.prior:
            return 0.0
        shares = (*sizes.listed.values(), sizes.scaled.any)
        return self._maximiser.prior * sum(math.log(share) for share in shares if share)

    def update(self, parameters: Parameters, counts: Vector) -> Parameters:
        weights, sizes, numbers = parameters
        numbers = tuple(map(self._fitted, numbers))
        if not sizes:
            return Parameters(self._maximiser.update(weights, counts), None, numbers)
        chances, prior = self._counted(weights).log_probabilities, self._maximiser.prior
        sized: dict[int, float] = {}
        plain = prior * bool(sizes.any)
        factors = log_size_factors(sizes, chances, list(self._graphs))
        for (nodes, graphs), factor in zip(self._graphs.items(), factors.tolist(), strict=True):
            if nodes in sizes.listed:
                sized[nodes] = graphs * math.exp(math.log(sizes.listed[nodes]) - chances[nodes] - factor)
            if sizes.any:
                plain += graphs * math.exp(math.log(sizes.scaled.any) - factor)
        shares = {nodes: sized.get(nodes, 0.0) + prior * bool(share) for nodes, share in sizes.shares}
        return Parameters(self._climb(weights, counts, sized), Sizes(shares, plain).scaled, numbers)

    def _fitted(self, number: Number) -> Number:
        return number.fitted(self._values[number.key])

    def _counted(self, weights: Vector) -> NodeCounts:
        return NodeCounts(self._symbols((weights > 0).tobytes()), self._largest, weights=weights)

    def _symbols_of(self, alive: bytes) -> Symbols:
        return Symbols(self._grammar.with_weights(alive))

    def _climb(self, weights: Vector, counts: Vector, sized: dict[int, float]) -> Vector:
        """Weights whose Q is no lower than that of these."""
        maximiser = self._maximiser
        plain = maximiser.update(weights, counts)
        if not any(sized.values()):
            return plain
        amounts = counts + maximiser.prior * maximiser.in_use(counts) * maximiser.free * (plain > 0)
        goal = _Goal(self._counted, maximiser, amounts, sized)
        before = goal.value(weights)
        pruned = maximiser.share(weights * (plain > 0) * maximiser.in_use(counts), weights)
        margin = _ROUNDING * amounts.sum()
        best = goal.climbed(plain if goal.value(plain) > goal.value(pruned) + margin else pruned)
        if goal.value(best) < before - margin:  # Beside frozen rules, one that no graph uses can be of use.
            best = goal.climbed(weights)
        # Weights that let a derivation go on for ever only waste the share of `any`.
        ending = maximiser.share(
            np.array(Termination(self._grammar, best.tolist()).weights) * maximiser.in_use(counts), best
        )
        return ending if goal.value(ending) >= max(before, goal.value(best)) - margin else best


class _Goal:
    """Q, for the rules' ``amounts`` (counts and prior) and ``sized`` graphs of each node count."""

    def __init__(
        self,
        counted: Callable[[Vector], NodeCounts],
        maximiser: Maximiser,
        amounts: Vector,
        sized: dict[int, float],
    ) -> None:
        self._counted, self._maximiser = counted, maximiser
        self._amounts, self._sized = amounts, {nodes: graphs for nodes, graphs in sized.items() if graphs}

    def value(self, weights: Vector) -> float:
        return self._value(self._counted(weights))

    def _value(self, counted: NodeCounts) -> float:
        used = self._amounts > 0
        if not counted.weights[used].all():
            return -math.inf
        at_sizes = counted.log_probabilities[list(self._sized)] @ list(self._sized.values())
        return float(self._amounts[used] @ np.log(counted.weights[used]) - at_sizes)

    def climbed(self, start: Vector) -> Vector:
        """Log weights are measured in standard errors, so that all have much the same curvature."""
        from scipy.optimize import Bounds, minimize

        maximiser = self._maximiser
        moving = maximiser.free & maximiser.in_use(self._amounts) & (start > 0)
        own = self._counted(start).expected_counts(self._sized)
        units = np.sqrt(np.maximum(self._amounts, own) + _FLAT)
        best, highest = start, self.value(start)
        first = highest

        def loss(point: Vector) -> tuple[float, Vector]:
            nonlocal best, highest
            weights = maximiser.share(start * np.exp(point / units) * moving, start)
            counted = self._counted(weights)
            if (value := self._value(counted)) == -math.inf:
                return math.inf, np.zeros(len(point))
            if value > highest:
                best, highest = weights, value
            surplus = (self._amounts - counted.expected_counts(self._sized)) * moving
            within = weights / np.where(moving, maximiser.room, 1) * moving
            return first - value, (within * maximiser.totals(surplus) - surplus) / units

        bounds = Bounds(-_LONGEST_MOVE * units, _LONGEST_MOVE * units)
        options = {"maxiter": _CLIMBING_STEPS, "maxfun": 2 * _CLIMBING_STEPS, "gtol": _FLAT, "ftol": 1e-10}
        minimize(loss, np.zeros(len(start)), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        return best
