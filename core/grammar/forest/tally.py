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

    A step uses its weight as it does its children, so the weights are numbered after the items: each rule's,
    then 1 for hidden steps, and then all those doubled. A step is ``mirrored`` if there is another with its
    children swapped, and one of doubled weight stands for both. The *flows* are each step's expected uses,
    followed by how often each item is a root.
    """

    def __init__(
        self, circuit: Circuit, step_rules: Indices, rule_count: int, mirrored: np.ndarray, roots: Indices
    ) -> None:
        parent, _, left, right = circuit.steps
        kept = np.flatnonzero(~mirrored | (left <= right))
        weight = circuit.item_count + step_rules + (rule_count + 1) * (mirrored & (left < right))
        factors = np.stack([left[kept], right[kept], weight[kept]])
        step_counts = np.bincount(parent[kept], minlength=circuit.item_count)
        first_step = _bounds(step_counts)
        value_count = circuit.item_count + 2 * (rule_count + 1)
        used = np.concatenate([factors.ravel(), np.arange(value_count)])
        users = np.concatenate([*[np.arange(len(kept))] * 2, np.arange(len(kept) + value_count)])
        users, first_user = users[stable_order(used)], _bounds(np.bincount(used))

        def users_of(start: int, end: int) -> tuple[Indices, Indices]:
            return users[first_user[start] : first_user[end]], first_user[start:end] - first_user[start]

        def layer(items: slice) -> _Layer:
            steps = slice(int(first_step[items.start]), int(first_step[items.stop]))
            starts = first_step[items] - steps.start
            own = factors[:, steps].copy()
            return _Layer(items, steps, starts, step_counts[items], own, *users_of(items.start, items.stop))

        self._items, self._steps, self._roots = circuit.item_count, len(kept), roots
        self._arriving = np.bincount(roots, minlength=value_count).astype(float)
        self._weight_users = users_of(circuit.item_count, value_count)
        self._layers = [layer(given.items) for given in circuit.layers]

    def count(self, weights: Values) -> tuple[float, Values]:
        """The log-likelihood and the counts. ``FloatingPointError`` means that logarithms are needed."""
        values = np.concatenate([np.ones(self._items), weights, [1], np.multiply(weights, 2), [2]])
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
        users, user_starts = self._weight_users
        single, doubled = total(flows.take(users, mode="wrap"), user_starts).reshape(2, -1)
        return log_likelihood, (single + doubled)[:-1]


def _bounds(counts: Indices) -> Indices:
    return np.concatenate([[0], counts.cumsum()])
