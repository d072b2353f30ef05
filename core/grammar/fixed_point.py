"""Least solutions of x = f(x), where f is a polynomial with non-negative coefficients.

Newton's method from 0 rises to the least solution (Etessami and Yannakakis 2009), provided that every
unknown is positive there.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

_DENSE_SIZE = 400
_MAX_STEPS = 200


class Term(NamedTuple):
    """Adds ``coefficient`` times the product of the unknowns ``factors`` to unknown ``target``."""

    target: int
    coefficient: float
    factors: tuple[int, ...]


def solve_linear(terms: Sequence[Term], constant: Vector) -> Vector:
    """Solve x = constant + terms(x), for terms of one factor. A singular system gives nan."""
    size = len(constant)
    rows = np.array([term.target for term in terms], dtype=int)
    columns = np.array([term.factors[0] for term in terms], dtype=int)
    values = np.array([term.coefficient for term in terms], dtype=float)
    try:
        if size <= _DENSE_SIZE:
            matrix = np.eye(size)
            np.subtract.at(matrix, (rows, columns), values)
            return np.linalg.solve(matrix, constant).astype(float)
        from scipy.sparse import csc_array, eye_array
        from scipy.sparse.linalg import splu

        sparse = csc_array((values, (rows, columns)), shape=(size, size))
        return splu(eye_array(size, format="csc") - sparse).solve(constant)
    except (np.linalg.LinAlgError, RuntimeError):
        return np.full(size, np.nan)


def jacobian(terms: Sequence[Term], point: Sequence[float]) -> list[Term]:
    return [
        Term(target, coefficient * math.prod(point[f] for f in factors[:i] + factors[i + 1 :]), (factor,))
        for target, coefficient, factors in terms
        for i, factor in enumerate(factors)
    ]


def least_fixed_point(size: int, terms: Sequence[Term]) -> Vector:
    point = np.zeros(size)
    for _ in range(_MAX_STEPS):
        values = point.tolist()
        residual = -point
        for target, coefficient, factors in terms:
            residual[target] += coefficient * math.prod(values[factor] for factor in factors)
        if np.all(residual <= 2e-16 * point):
            break
        step = solve_linear(jacobian(terms, values), residual)
        if not np.all(np.isfinite(step)):
            break
        point = point + step
    return point
