"""EM for working grammars, with the work counted.

The E step is the inside-outside algorithm on a forest of cuts, and the M step makes the weights proportional
to the expected counts. A graph's probability has a *floor* added to it. A grammar that misses one odd graph
thus loses a fixed sum, and may still be shorter than one with rules for it.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from core.grammar.forest.evaluator import Inside, RuleTable, Weighting, inside
from core.grammar.induction.options import Meter
from core.grammar.induction.splitting.model import Model, RuleLayout
from core.grammar.induction.splitting.packing import Numbers, PackedForest

_UNUSED = 1e-3
"""A rule with fewer expected uses than this is dropped."""
_NEGLIGIBLE = 1e-4
"""A step with fewer expected uses than this is left out of a focused forest."""
_STRIDE = 0.8
"""How far beyond EM's own step the weights go, as a share of that step."""
_OVERHEAD = 1.5
"""For what is done between the passes."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model on one forest. ``log_probabilities`` is by root, and minus infinity for a missed graph."""

    model: Model
    forest: PackedForest
    log_probabilities: Numbers
    log_likelihood: float
    masses: Numbers

    def focus(self) -> PackedForest:
        """The part of the forest that the model uses."""
        return self.forest.of_steps(self.masses > _NEGLIGIBLE)


class Fitter:
    """``work`` counts what has been done, in units of about a nanosecond, the same on every machine."""

    def __init__(self, simplicity: float, meter: Meter | None = None) -> None:
        self.simplicity, self._meter = simplicity, meter
        self.work = 0

    def spend(self, work: int) -> None:
        self.work += work
        if self._meter:
            self._meter.spend(work * _OVERHEAD)

    def length(self, fitted: Fitted) -> float:
        """What the search minimises."""
        return self.simplicity * fitted.model.length - fitted.log_likelihood

    def log_probabilities(self, model: Model, forest: PackedForest) -> Numbers:
        return self._inside(model.layout, model.weights, forest)[0]

    def log_likelihood(self, layout: RuleLayout, weights: Numbers, forest: PackedForest) -> float:
        return float(np.logaddexp(self._inside(layout, weights, forest)[0], forest.floors).sum())

    def weigh(self, model: Model, forest: PackedForest) -> Fitted:
        """The model as it is, with no step of EM."""
        return replace(self.expect(model.layout, model.weights, forest), model=model)

    def expect(self, layout: RuleLayout, weights: Numbers, forest: PackedForest) -> Fitted:
        """The E step. The result's counts give the next weights, which fit at least as well as it says."""
        logs, weighed = self._inside(layout, weights, forest, passes=3)
        floored = np.logaddexp(logs, forest.floors)
        counts, masses, _ = weighed.outside(forest.roots, np.exp(logs - floored), negligible=1e-9)
        return Fitted(Model(layout, counts), forest, logs, float(floored.sum()), masses)

    def fit(
        self,
        model: Model,
        forest: PackedForest,
        iterations: int,
        *,
        tolerance: float = 0.05,
        sparsity: float = 0,
    ) -> Fitted:
        """Over-relaxed EM (Salakhutdinov and Roweis 2003), dropping the rules that fall out of use.

        ``sparsity`` starves rules that have fewer uses than that, unless some graph needs them.
        """
        layout, weights, previous = model.layout, model.weights, -np.inf
        for iteration in range(iterations):
            fitted = self.expect(layout, weights, forest)
            model, gain, previous = fitted.model, fitted.log_likelihood - previous, fitted.log_likelihood
            used = model.counts > _UNUSED
            if not used.all() and used.any():
                model, weights = model.only(used), weights[used]
            if abs(gain) < tolerance:
                break
            layout, counts = model.layout, model.counts
            if sparsity:
                counts = counts * (counts / (counts + sparsity))
            elif gain > 0 and 0 < iteration < iterations - 2:
                counts = counts * np.clip(model.weights / np.maximum(weights, 1e-300), 0.2, 5) ** _STRIDE
            weights = layout.normalised(counts)
        return Fitted(model, forest, fitted.log_probabilities, fitted.log_likelihood, fitted.masses)

    def _inside(
        self, layout: RuleLayout, weights: Numbers, forest: PackedForest, passes: int = 1
    ) -> tuple[Numbers, Inside]:
        weighed = inside(forest, Weighting(weights, RuleTable(layout.widths, *layout.compiled)))
        self.spend(passes * (40_000 + 10 * len(forest.steps) + weighed.work))
        return weighed.logs(forest.roots), weighed
