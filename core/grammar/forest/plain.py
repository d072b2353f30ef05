"""The inside and outside passes in decimal arithmetic: equations 4 and 5 of Oates, Doshi and Huang (2003).

    β(item)  = Σ over its steps             w · β(left) · β(right)
    α(child) = Σ over the steps that use it  α(parent) · w · β(sibling)

Decimals neither underflow nor run out of digits. So these functions are the reference for the compiled
passes, and take over from them where a cycle is too nearly endless for floating-point numbers.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal, getcontext

from core.grammar.forest.circuit import Circuit

Vector = dict[int, Decimal]
Matrix = dict[int, Vector]
_ZERO, _ONE = Decimal(0), Decimal(1)


class TooFewDigits(ArithmeticError):
    """With the digits in use, some cycle is never left."""


def inside(circuit: Circuit, w: Sequence[Decimal]) -> list[Decimal]:
    """β for each item, given each shape's weight. Newton's method finds a cycle's least solution."""
    steps = circuit.steps.tolist()
    beta = [_ONE] + [_ZERO] * (circuit.item_count - 1)

    def total(item: int) -> Decimal:
        own = (steps[step] for step in circuit.steps_of(item))
        return sum((w[shape] * beta[left] * beta[right] for shape, left, right in own), _ZERO)

    rounding = Decimal(10) ** (5 - getcontext().prec)
    for items, cyclic in _components(circuit):
        if not cyclic:
            beta[items[0]] = total(items[0])
            continue
        while True:
            residual = {item: total(item) - beta[item] for item in items}
            if all(residual[item] <= rounding * beta[item] for item in items):
                break
            for item, rise in _solve(_links(circuit, steps, items, w, beta), residual).items():
                beta[item] += rise
    return beta


def outside(circuit: Circuit, w: Sequence[Decimal], beta: Sequence[Decimal], roots: Vector) -> list[Decimal]:
    """α for each item, given that of the ``roots``. It is left at 0 where β is."""
    steps = circuit.steps.tolist()
    alpha = [roots.get(item, _ZERO) for item in range(circuit.item_count)]
    for items, cyclic in reversed(list(_components(circuit))):
        items = [item for item in items if beta[item]]
        if cyclic:
            links = _links(circuit, steps, items, w, beta)
            transposed: Matrix = {item: {} for item in items}
            for parent, row in links.items():
                for child, factor in row.items():
                    transposed[child][parent] = factor
            for item, value in _solve(transposed, {item: alpha[item] for item in items}).items():
                alpha[item] = value
        own = set(items)
        for item in items:
            for shape, left, right in (steps[step] for step in circuit.steps_of(item)):
                for child, sibling in (left, right), (right, left):
                    if child not in own:
                        alpha[child] += alpha[item] * w[shape] * beta[sibling]
    return alpha


def _components(circuit: Circuit) -> Iterator[tuple[list[int], bool]]:
    """Each cycle and each other item, children first."""
    item = 1
    for cycles in circuit.cycles:
        yield from (([other], False) for other in range(item, cycles.start))
        yield from ((row, True) for row in cycles.items.tolist())
        item = cycles.stop
    yield from (([other], False) for other in range(item, circuit.item_count))


def _links(
    circuit: Circuit, steps: list[list[int]], items: list[int], w: Sequence[Decimal], beta: Sequence[Decimal]
) -> Matrix:
    """How much each item's β grows with that of each other item in the cycle."""
    links: Matrix = {item: defaultdict(Decimal) for item in items}
    for item in items:
        for shape, left, right in (steps[step] for step in circuit.steps_of(item)):
            for child, sibling in (left, right), (right, left):
                if child in links and (factor := w[shape] * beta[sibling]):
                    links[item][child] += factor
    return links


def _solve(links: Matrix, constant: Vector) -> Vector:
    """The least x = constant + links · x, by elimination."""
    x = dict(constant)
    eliminated: list[tuple[int, Vector]] = []
    while links:
        item, row = links.popitem()
        leaving = 1 - row.pop(item, _ZERO)
        if leaving <= 0:
            if x[item] or row:
                raise TooFewDigits
            leaving = _ONE  # Weights of 0 have cut it off.
        x[item] /= leaving
        row = {child: factor / leaving for child, factor in row.items()}
        for parent, other in links.items():
            if factor := other.pop(item, _ZERO):
                x[parent] += factor * x[item]
                for child, onward in row.items():
                    other[child] = other.get(child, _ZERO) + factor * onward
        eliminated.append((item, row))
    for item, row in reversed(eliminated):
        x[item] += sum(factor * x[child] for child, factor in row.items())
    return x
