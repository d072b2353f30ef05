"""The E step alone, laid out for being run many times."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from core.grammar.forest.circuit import Circuit
from core.grammar.forest.layers import Indices, Values, stable_order

_SMALLEST = np.finfo(float).smallest_subnormal


class _Layer(NamedTuple):
    """``factors`` has three rows: where each step finds its two children's values and its weight.

    ``users`` lists the flows that reach the layer's items, and ``user_starts`` where each item's begin.
    """

    items: slice
    steps: slice
    starts: Indices
    step_counts: Indices
    factors: Indices
    users: Indices
    user_starts: Indices


class Tally:
    """Counts rules in a circuit with no cycles. Both passes only gather, which is faster than scattering.

    Rules are numbered after the items, since a step uses its rule as it does its children. The *flows* are
    each step's expected uses, followed by how often each item or rule is a root.
    """

    def __init__(self, circuit: Circuit, step_rules: Indices, rule_count: int, roots: Indices) -> None:
        self._items, self._steps = items, steps = circuit.item_count, len(step_rules)
        self._roots = roots
        self._arriving = np.bincount(roots, minlength=items + rule_count).astype(float)
        factors = np.stack([circuit.steps.left, circuit.steps.right, items + step_rules])
        used = np.concatenate([factors.ravel(), np.arange(items + rule_count)])
        flows = np.concatenate([*[np.arange(steps)] * 3, steps + np.arange(items + rule_count)])
        users = flows[stable_order(used)]
        first = np.concatenate([[0], np.bincount(used).cumsum()])

        def users_of(start: int, end: int) -> tuple[Indices, Indices]:
            return users[first[start] : first[end]], first[start:end] - first[start]

        self._rule_users = users_of(items, items + rule_count)
        self._layers = [
            _Layer(
                layer.items,
                layer.steps,
                layer.starts,
                np.diff(circuit.first_step[layer.items.start : layer.items.stop + 1]),
                factors[:, layer.steps].copy(),
                *users_of(layer.items.start, layer.items.stop),
            )
            for layer in circuit.layers
        ]

    def count(self, weights: Values) -> tuple[float, Values]:
        """The log-likelihood and the counts. ``FloatingPointError`` means that logarithms are needed."""
        values = np.concatenate([np.ones(self._items), weights, [1]])
        flows = np.concatenate([np.empty(self._steps), self._arriving])
        total, multiply = np.add.reduceat, np.multiply
        with np.errstate(all="raise"):
            for items, steps, starts, _, factors, _, _ in self._layers:
                found = values.take(factors, mode="wrap")  # The mode that checks indices is slower.
                terms = multiply(found[0], found[1], flows[steps])
                terms *= found[2]
                total(terms, starts, out=values[items])
            log_likelihood = float(np.log(values[self._roots]).sum())
        np.maximum(values, _SMALLEST, out=values)
        with np.errstate(all="raise", under="ignore"):
            for items, steps, _, step_counts, _, users, user_starts in reversed(self._layers):
                outside = total(flows.take(users, mode="wrap"), user_starts)
                outside /= values[items]
                terms = flows[steps]
                terms *= outside.repeat(step_counts)
        users, user_starts = self._rule_users
        return log_likelihood, total(flows.take(users, mode="wrap"), user_starts)
