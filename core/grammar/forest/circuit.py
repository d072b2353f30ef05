"""The inside and outside passes over flat arrays, a layer at a time."""

from __future__ import annotations

from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.grammar.forest.cycles import Cycles
from core.grammar.forest.layers import Indices, Values, layer_items, run_bounds, stable_order
from core.grammar.forest.refine import Steps

_LOWEST = np.finfo(float).min
_SMALLEST = np.finfo(float).smallest_subnormal


class Layer(NamedTuple):
    """``starts`` says where each item's steps begin among the layer's."""

    items: slice
    steps: slice
    starts: Indices
    cycles: Cycles | None


class Circuit:
    """Items in the order of computing, and their steps sorted by parent. Item 0 has the value 1 and no steps.

    The given items are renumbered: ``arrange`` says how. Item ``i`` has the steps from ``first_step[i]`` up
    to ``first_step[i + 1]``, and is ``cyclic[i]`` if it can take part in its own derivation.
    """

    def __init__(self, steps: Steps, first_step: Indices, cyclic: np.ndarray, layers: list[Layer]) -> None:
        self.steps = steps
        self.first_step = first_step
        self.cyclic = cyclic
        self.item_count = len(cyclic)
        self.layers = layers
        self.has_cycles = bool(cyclic.any())

    @classmethod
    def arrange(cls, steps: Steps, rough_layer: Indices) -> tuple[Circuit, Indices]:
        """The circuit, and each given item's new number. No item's rough layer may be below a child's."""
        count = len(rough_layer)
        level = [rough_layer[steps.parent] == rough_layer[child] for child in (steps.left, steps.right)]
        parents = np.concatenate([steps.parent[side] for side in level])
        layer, cycle = layer_items(
            count, parents, np.concatenate([steps.left[level[0]], steps.right[level[1]]])
        )
        cycle_size = np.where(cycle < 0, 0, np.bincount(cycle + 1)[cycle + 1])
        turn = (rough_layer * (layer.max() + 1) + layer) * (cycle_size.max() + 1) + cycle_size
        turn[0] = -1
        order = np.lexsort((cycle, turn))
        number = np.empty(count, dtype=np.intp)
        number[order] = np.arange(count)
        steps = steps.renumbered(number)
        steps = steps.select(stable_order(steps.parent))
        first_step = np.concatenate([[0], np.bincount(steps.parent, minlength=count).cumsum()])
        layers = []
        for start, end in pairwise(run_bounds(turn[order])[1:]):
            span = slice(int(first_step[start]), int(first_step[end]))
            size = cycle_size[order[start]]
            items = np.arange(start, end).reshape(-1, size or 1)
            cycles = Cycles(items, steps.select(span), span.start) if size else None
            layers.append(Layer(slice(start, end), span, first_step[start:end] - span.start, cycles))
        return cls(steps, first_step, cycle[order] >= 0, layers), number

    def evaluate(self, weights: Values) -> tuple[Values, Values]:
        """``inside`` and ``shares``, given each step's weight. It works in logarithms only if it must."""
        if not self.has_cycles:
            with suppress(FloatingPointError):
                return self._evaluate_plainly(weights)
        with np.errstate(divide="ignore"):
            log_weights = np.log(weights)
        inside = self.inside(log_weights)
        return inside, self.shares(log_weights, inside)

    def _evaluate_plainly(self, weights: Values) -> tuple[Values, Values]:
        inside, terms = np.ones(self.item_count), weights.copy()
        parent, _, left, right = self.steps
        with np.errstate(under="raise", over="raise", divide="ignore"):
            for items, span, starts, _ in self.layers:
                part = terms[span]
                part *= inside[left[span]]
                part *= inside[right[span]]
                np.add.reduceat(part, starts, out=inside[items])
            terms /= np.maximum(inside, _SMALLEST)[parent]
            return np.log(inside), terms

    def inside(self, log_weights: Values) -> Values:
        """Each item's log-probability, given each step's log weight."""
        inside = np.full(self.item_count, -np.inf)
        inside[0] = 0
        left, right = self.steps.left, self.steps.right
        with np.errstate(divide="ignore"):
            for items, span, starts, cycles in self.layers:
                terms = inside[left[span]]
                terms += inside[right[span]]
                terms += log_weights[span]
                np.logaddexp.reduceat(terms, starts, out=inside[items])
                if cycles:
                    cycles.settle_inside(inside, log_weights)
        return inside

    def shares(self, log_weights: Values, inside: Values) -> Values:
        """The chance of each step, given that its parent is derived."""
        parent, _, left, right = self.steps
        return np.exp(log_weights + inside[left] + inside[right] - np.maximum(inside, _LOWEST)[parent])

    def posteriors(self, shares: Values, arriving: Indices) -> Values:
        """Each item's expected number of uses, when ``arriving`` says how often each is the root."""
        posteriors = arriving.astype(float)
        parent, _, left, right = self.steps
        with np.errstate(divide="ignore"):
            for items, span, _, cycles in reversed(self.layers):
                if cycles:
                    cycles.settle_posteriors(posteriors, shares)
                    settled = posteriors[items].copy()
                flow = posteriors[parent[span]]
                flow *= shares[span]
                np.add.at(posteriors, left[span], flow)
                np.add.at(posteriors, right[span], flow)
                if cycles:
                    posteriors[items] = settled
        return posteriors
