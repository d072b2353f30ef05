"""Weighs a circuit: ``inside`` goes up from the leaves, and its result's ``outside`` comes down again.

This is the one evaluator of parsing, fitting and induction. ``kernels`` has its loops, ``cycles`` solves what
they cannot, and ``plain`` takes over in the rare case that floating-point numbers have too few digits.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

import numpy as np

from core.errors import InputError
from core.grammar.forest import kernels, plain
from core.grammar.forest.arrays import Indices, Numbers, Values
from core.grammar.forest.circuit import Circuit
from core.grammar.forest.cycles import Cycles, Imprecise, Solver

_LOG_RADIX = math.log(kernels.RADIX)
_POWERS = np.array(kernels.POWERS)
_UNREAD = np.zeros(1, dtype=np.uint32)  # Stands in for the arrays that ``single`` kernels do not read.
_DIGITS = 60, 120, 240, 480, 960, 1920  # The precisions that ``DecimalInside`` tries in turn.
_WORK_WITH_KINDS = 10  # Such a step tries many rules, and takes the interpreter about so much longer.

Items = Indices | Numbers | slice


class RuleTable(NamedTuple):
    """For a circuit with kinds. ``widths`` counts each kind's nonterminals.

    ``rows`` has the rules from each shape's ``first`` on, sorted by left child: the places of the left child,
    right child and parent within their kinds, and the next row that has another shape or left child.
    """

    widths: Indices
    first: Numbers
    rows: Numbers


class Weighting(NamedTuple):
    """A weight for each row of the ``table``, or without one for each shape.

    ``exact`` gives them unrounded. That matters where 1 minus a weight is too small for a float to hold.
    """

    weights: Values
    table: RuleTable | None = None
    exact: Callable[[], Sequence[Fraction]] | None = None


class Uses(NamedTuple):
    """Expected numbers of uses: of each weight, of each step, and of each of the items' values."""

    counts: Values
    steps: Values
    items: Values


class Inside(Protocol):
    """``work`` counts the values and rules that the pass went through."""

    work: int

    def logs(self, items: Items = ..., /) -> Values:
        """The log-probability of each item. With kinds, it is that of the item's first nonterminal."""

    def outside(self, roots: Indices | Numbers, amounts: Values | float = 1, negligible: float = 0) -> Uses:
        """Given how often each root is used. An item with ``negligible`` uses passes none on."""


def inside(circuit: Circuit, weighting: Weighting) -> Inside:
    try:
        return _ScaledInside(circuit, weighting)
    except Imprecise:
        return DecimalInside(circuit, weighting)


class _ScaledInside:
    def __init__(self, circuit: Circuit, weighting: Weighting) -> None:
        self._circuit, self._weights = circuit, weighting.weights
        weights, table = np.ascontiguousarray(weighting.weights, dtype=float), weighting.table
        self._offsets: Numbers | None = None
        if table and circuit.kinds is not None:
            self._offsets = np.zeros(circuit.item_count + 1, dtype=np.uint32)
            np.cumsum(table.widths.astype(np.uint32).take(circuit.kinds), out=self._offsets[1:])
            size, layout = int(self._offsets[-1]), (self._offsets, table.first, table.rows)
            shape_scales = np.zeros(len(table.first), dtype=np.int32)
        else:
            size, layout = circuit.item_count, (_UNREAD, _UNREAD, _UNREAD)
            weights, shape_scales = _scaled(weights)
        self._values, self._scales = np.empty(size), np.empty(circuit.item_count, dtype=np.int32)
        self._values[0], self._scales[0] = 1, 0
        self._arguments = (
            int(table is None),
            *(circuit.first, circuit.steps, *layout),
            *(weights, shape_scales, _POWERS, self._values, self._scales),
        )
        self._solvers: list[Solver] = []
        self.work, done = size, 1
        for cycles in circuit.cycles:
            self.work += self._run(kernels.inside, done, cycles.start, cycles.start)
            self.work += self._run(kernels.inside, cycles.start, cycles.stop, cycles.start)
            self._settle(cycles)
            done = cycles.stop
        self.work += self._run(kernels.inside, done, circuit.item_count, circuit.item_count)

    def _run(self, kernel: kernels.Kernel, start: int, stop: int, horizon: int, *more: float | Values) -> int:
        first = self._circuit.first
        work = int(first[stop]) - int(first[start]) + stop - start
        work *= 1 if self._offsets is None else _WORK_WITH_KINDS
        return kernel(work, start, stop, horizon, *self._arguments, *more) if start < stop else 0

    def _settle(self, cycles: Cycles) -> None:
        items = slice(cycles.start, cycles.stop)
        with np.errstate(divide="ignore"):
            factors = np.log(self._weights[cycles.shape]) + np.where(cycles.twice, 0, self.logs(cycles.other))
        logs, solver = cycles.settle(self.logs(items), factors)
        self._solvers.append(solver)
        scales = np.where(logs > -np.inf, np.ceil(logs / _LOG_RADIX), kernels.ZERO).ravel()
        self._values[items], self._scales[items] = np.exp(logs.ravel() - scales * _LOG_RADIX), scales

    def _places(self, items: Any) -> Any:
        return items if self._offsets is None else self._offsets[:-1][items]

    def logs(self, items: Items = slice(None), /) -> Values:
        with np.errstate(divide="ignore"):
            return np.log(self._values[self._places(items)]) + self._scales[items] * _LOG_RADIX

    def outside(self, roots: Indices | Numbers, amounts: Values | float = 1, negligible: float = 0) -> Uses:
        circuit, values, places = self._circuit, self._values, self._places(roots)
        at_roots = values[places]
        outer = np.zeros(len(values))
        np.add.at(outer, places, amounts / np.where(at_roots > 0, at_roots, np.inf))
        counts, masses = np.zeros(len(self._weights)), np.zeros(len(circuit.steps))
        more, done = (float(negligible), outer, counts, masses), circuit.item_count
        for cycles, solver in zip(reversed(circuit.cycles), reversed(self._solvers), strict=True):
            self._run(kernels.outside, cycles.stop, done, done, *more)
            done, items = cycles.start, slice(cycles.start, cycles.stop)
            live = values[items] > 0
            scales = np.where(live, self._scales[items] * _LOG_RADIX, 0)
            with np.errstate(divide="ignore"):
                logs = solver((np.log(outer[items] * live) - scales).reshape(cycles.items.shape), True)
            outer[items] = np.exp(np.where(live, logs.ravel() + scales, -np.inf))
            self._run(kernels.outside, done, cycles.stop, done, *more)
        self._run(kernels.outside, 1, done, done, *more)
        outer *= values
        outer[0] = 0
        return Uses(counts, masses, outer)


def _scaled(weights: Values) -> tuple[Values, np.ndarray]:
    """Each weight as a number between 1 / RADIX and 1, and its scale."""
    if weights.min(initial=1) > 1 / kernels.RADIX:
        return weights, np.zeros(len(weights), dtype=np.int32)
    scales = -(-np.frexp(weights)[1] // 100) * (weights < 1)
    return np.ldexp(weights, -100 * scales), np.where(weights > 0, scales, kernels.ZERO).astype(np.int32)


class DecimalInside:
    """The plain passes, with more and more digits until the result stays the same."""

    def __init__(self, circuit: Circuit, weighting: Weighting) -> None:
        self._circuit, self.work = circuit, len(circuit.steps)
        exact = weighting.exact() if weighting.exact else list(map(Fraction, weighting.weights.tolist()))
        smallest = weighting.weights[weighting.weights > 0].min(initial=1)
        previous = None
        for digits in _DIGITS:
            with localcontext(
                Context(digits - int(math.log10(smallest)), Emin=MIN_EMIN, Emax=MAX_EMAX)
            ) as used:
                self._context = used
                self._w = [Decimal(weight.numerator) / weight.denominator for weight in exact]
                try:
                    self._beta = plain.inside(circuit, self._w)
                except plain.TooFewDigits:
                    continue
                self._logs = np.array([_log(value) for value in self._beta])
            if previous is not None and np.allclose(self._logs, previous, rtol=1e-14, atol=1e-14):
                return
            previous = self._logs
        raise InputError("with these weights, a cycle of chain rules or empty rules is never left")

    def logs(self, items: Items = slice(None), /) -> Values:
        return self._logs[items]

    def outside(self, roots: Indices | Numbers, amounts: Values | float = 1, negligible: float = 0) -> Uses:
        circuit, w, beta = self._circuit, self._w, self._beta
        arriving = np.bincount(roots, np.broadcast_to(amounts, len(roots))).tolist()
        with localcontext(self._context):
            given = {
                root: Decimal(uses) / beta[root] for root, uses in enumerate(arriving) if uses and beta[root]
            }
            alpha = plain.outside(circuit, w, beta, given)
            alpha[0] = Decimal(0)
            rows = zip(circuit.parents.tolist(), circuit.steps.tolist(), strict=True)
            steps = [alpha[item] * w[shape] * beta[left] * beta[right] for item, (shape, left, right) in rows]
            items = [outer * inner for outer, inner in zip(alpha, beta, strict=True)]
        masses = np.array(steps, dtype=float)
        counts = np.bincount(circuit.steps[:, 0], masses, minlength=len(w)).astype(float)
        return Uses(counts, masses, np.array(items, dtype=float))


def _log(value: Decimal) -> float:
    if not value:
        return -math.inf
    exponent = value.adjusted() if abs(value.adjusted()) > 300 else 0
    return math.log(value.scaleb(-exponent)) + exponent * math.log(10)
