"""Least solutions of x = f(x), where f is a polynomial whose coefficients are probabilities.

For ``<S> -> <S> <S> [0.6]`` and ``<S> -> [0.4]``, the chance of ending solves x = 0.6 x² + 0.4. Of the roots
2/3 and 1 it is the least, and Newton's method from 0 rises to it (Etessami and Yannakakis 2009).

Both x and y = 1 − x are kept, and neither is found by subtraction, so each is accurate however small it is.
With J the Jacobian and R(x, h) the terms of f(x + h) beyond the linear ones, (1 − J) y = R(x, y) + leak +
residual gives the exits that ``Resolvent`` needs, and the residual after a step h is R(x, h).
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from core.grammar.resolvent import Links, Resolvent, Vector

CRITICAL = 1e-12
"""A growth rate this close to 1 is 1: decimal weights such as 0.1 + 0.4 are not exact in binary."""

_MAX_STEPS = 1_200  # Near a double root a step gains one bit, and the smallest float is 2⁻¹⁰⁷⁴.


class Monomial(NamedTuple):
    """Adds ``coefficient`` times the product of the unknowns ``factors`` to unknown ``target``."""

    target: int
    coefficient: float
    factors: tuple[int, ...]


class Polynomial:
    """Terms as arrays. A row of ``factors`` is filled up with ``size``, which stands for the constant 1."""

    def __init__(self, size: int, terms: Sequence[Monomial]) -> None:
        self.size = size
        self.targets = np.array([term.target for term in terms], dtype=np.intp)
        self.coefficients = np.array([term.coefficient for term in terms], dtype=float)
        self.degrees = np.array([len(term.factors) for term in terms], dtype=np.intp)
        self.factors = np.full((len(terms), self.degrees.max(initial=0)), size)
        self._real = np.arange(self.factors.shape[1]) < self.degrees[:, None]
        self.factors[self._real] = [factor for term in terms for factor in term.factors]

    def totals(self, amounts: Vector) -> Vector:
        """For each unknown, the sum over its terms of coefficient times amount."""
        return np.bincount(self.targets, self.coefficients * amounts, self.size).astype(float)

    def products(self, point: Vector) -> Vector:
        """Each term's value, without its coefficient."""
        return np.append(point, 1)[self.factors].prod(axis=1)

    def jacobian(self, point: Vector) -> Links:
        values = np.append(point, 1)[self.factors]
        others = np.ones_like(values)
        others[:, 1:] = values[:, :-1].cumprod(axis=1)
        others[:, :-1] *= values[:, :0:-1].cumprod(axis=1)[:, ::-1]
        entries = (self.coefficients[:, None] * others)[self._real]
        return Links(self.targets.repeat(self.degrees), self.factors[self._real], entries)

    def remainder(self, point: Vector, step: Vector) -> Vector:
        """f(point + step) − f(point) − J · step."""
        constant, linear, rest = np.ones(len(self.targets)), *np.zeros((2, len(self.targets)))
        for x, h in zip(np.append(point, 1)[self.factors.T], np.append(step, 0)[self.factors.T], strict=True):
            constant, linear, rest = constant * x, linear * x + constant * h, rest * (x + h) + linear * h
        return self.totals(rest)

    def offspring(self, margin: float) -> Resolvent:
        """Expected descendants, when each unknown picks a term by its coefficient, and these add up to 1.

        With a ``margin`` above 0 a critical process converges, and with one below 0 it does not.
        """
        lost = 1.0 - self.degrees
        return Resolvent(self.jacobian(np.ones(self.size)), self.totals(lost + margin * np.abs(lost)))


def solve_chances(size: int, terms: Sequence[Monomial], leaks: Sequence[float]) -> tuple[Vector, Vector]:
    """The least solution x, and 1 − x. An unknown's coefficients and its leak add up to 1."""
    own: dict[int, list[Monomial]] = defaultdict(list)
    for term in terms:
        own[term.target].append(term)
    chance, rest = [0.0] * size, [1.0] * size
    for group in _groups(terms):
        place = {unknown: at for at, unknown in enumerate(group)}
        inner, lost = [], [leaks[unknown] for unknown in group]
        for target, coefficient, factors in (term for unknown in group for term in own[unknown]):
            for factor in factors:
                if factor not in place:
                    lost[place[target]] += coefficient * rest[factor]
                    coefficient *= chance[factor]
            inner.append(Monomial(place[target], coefficient, tuple(place[f] for f in factors if f in place)))
        for unknown, x, y in zip(group, *_solve_group(inner, lost), strict=True):
            chance[unknown], rest[unknown] = (x, y) if y else (1.0, 0.0)
    return np.minimum(chance, 1.0), np.minimum(rest, 1.0)


def positive_unknowns(terms: Sequence[Monomial]) -> set[int]:
    """Those that are above 0 in the least solution."""
    waiting = [len(term.factors) for term in terms]
    users = defaultdict(list)
    for index, term in enumerate(terms):
        for factor in term.factors:
            users[factor].append(index)
    ready = [index for index, count in enumerate(waiting) if count == 0]
    positive: set[int] = set()
    for index in ready:
        if terms[index].coefficient > 0 and (target := terms[index].target) not in positive:
            positive.add(target)
            for user in users[target]:
                waiting[user] -= 1
                if waiting[user] == 0:
                    ready.append(user)
    return positive


def _groups(terms: Sequence[Monomial]) -> Iterator[list[int]]:
    """The recursive groups of positive unknowns, each after those that it needs."""
    import networkx as nx

    positive = positive_unknowns(terms)
    needs = nx.DiGraph()
    needs.add_nodes_from(sorted(positive))
    for target, coefficient, factors in terms:
        if coefficient > 0 and positive.issuperset(factors):
            needs.add_edges_from((target, factor) for factor in factors)
    groups = nx.condensation(needs)
    for group in reversed(list(nx.topological_sort(groups))):
        yield sorted(groups.nodes[group]["members"])


def _solve_group(terms: list[Monomial], leaks: list[float]) -> tuple[list[float], list[float]]:
    size = len(leaks)
    if size == 1 and not any(term.factors for term in terms):
        return [math.fsum(term.coefficient for term in terms)], leaks
    f = Polynomial(size, terms)
    if not any(leaks) and f.offspring(CRITICAL).converges:
        return [1.0] * size, [0.0] * size
    x, y = np.zeros(size), np.ones(size)
    residual = f.totals(f.products(x))
    for _ in range(_MAX_STEPS):
        losses = f.remainder(x, y) + leaks
        solved = Resolvent(f.jacobian(x), losses + residual, y).solve(np.stack([residual, losses], axis=1))
        if not np.isfinite(solved).all():
            break
        step, y = solved.T
        x, residual = x + step, f.remainder(x, step)
        if not residual.any() or np.all(step <= 1e-16 * np.minimum(x, y)):
            break
    return x.tolist(), y.tolist()
