"""The normal distribution's tail, and the rectified Gaussian that rests on it.

On Torsello and Rossi's slide "Modeling the Attributes", one draw x ~ N(μ, σ²) decides both whether a node is
present (x ≥ 0) and its weight. With μ = σ = 1 it is present with the chance Φ(1) = 0.84, and the weights that
are seen average 1.29. So μ and σ are fitted with the absent draws counted as censored.
"""

import math
from statistics import NormalDist

import numpy as np

LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)


def _log_cdf(x: float) -> float:
    if x < -30:  # erfc underflows soon after; this is its asymptotic series.
        return -x * x / 2 - math.log(-x) - LOG_ROOT_TWO_PI + math.log1p(-1 / x**2 + 3 / x**4)
    tail = 0.5 * math.erfc(abs(x) / math.sqrt(2))
    return math.log(tail) if x < 0 else math.log1p(-tail)


def log_cdf(x: np.ndarray) -> np.ndarray:
    """log Φ(x). SciPy has this too, but importing it would add to every command's start-up."""
    return np.array([_log_cdf(value) for value in x.ravel().tolist()]).reshape(x.shape)


def quantile(probability: float) -> float:
    return NormalDist().inv_cdf(min(max(probability, 1e-300), 1 - 1e-16))


def fit_censored(
    count: np.ndarray, mean: np.ndarray, variance: np.ndarray, censored: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest (μ, σ), given the moments of ``count`` values and ``censored`` more that fell below 0.

    The log-likelihood is concave in a = μ/σ and b = 1/σ (Olsen). The best b has a closed form for each a,
    and Newton's method finds a.
    """
    square = variance + mean**2
    a = 0.6 * np.log(count / censored)  # About the quantile of the share that was seen.
    for _ in range(50):
        root = np.sqrt((a * mean) ** 2 + 4 * square)
        b = (a * mean + root) / (2 * square)
        hazard = np.exp(-(a**2) / 2 - LOG_ROOT_TWO_PI - log_cdf(-a))
        slope = count * (b * mean - a) - censored * hazard
        curvature = count * (1 - b * mean**2 / root) + censored * hazard * (hazard - a)
        step = np.clip(slope / curvature, -2, 2)
        a = a + step
        if not (abs(step) > 1e-4).any():  # The error is now about the square of this.
            break
    b = (a * mean + np.sqrt((a * mean) ** 2 + 4 * square)) / (2 * square)
    return a / b, 1 / b


_RATIOS = np.linspace(8, -3, 221)
_HAZARDS = np.exp(-(_RATIOS**2) / 2 - LOG_ROOT_TWO_PI - log_cdf(_RATIOS))
_SQUARED_VARIATIONS = (1 - _HAZARDS * (_HAZARDS + _RATIOS)) / (_HAZARDS + _RATIOS) ** 2


def fit_truncated(mean: float, variance: float) -> tuple[float, float]:
    """The (μ, σ) whose part above 0 has these moments. μ/σ stops at −3, which is nearly exponential."""
    if variance <= _SQUARED_VARIATIONS[0] * mean**2 or mean <= 0:
        return mean, math.sqrt(variance)
    ratio = float(np.interp(variance / mean**2, _SQUARED_VARIATIONS, _RATIOS))
    deviation = mean / (ratio + float(np.interp(-ratio, -_RATIOS, _HAZARDS)))
    return ratio * deviation, deviation
