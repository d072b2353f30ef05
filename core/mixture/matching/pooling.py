"""Pools independent runs of the beam: heavy correspondences are added up exactly, and the rest is sampled.

A run's weights estimate, without bias, the mass of any set that was fixed without it. So each run gives

    (the exact mass of all that the other runs found) + (its own estimate of everything else)

and the pool is the mean of these. Say that three runs all find a correspondence of weight 0.9, and that only
the last also keeps one of weight 0.01, which had the chance 1/4 of surviving. They give 0.91, 0.91 and 0.94,
so the estimate is 0.92, and 0.91 is certain. What just one run found is also the measure of what all of them
missed, as in Good and Turing's estimate, and so it sets the error.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from core.mixture.data.batch import stream
from core.mixture.kernels.arrays import Steering
from core.mixture.matching import samplers
from core.mixture.matching.pairing import Pairing
from core.mixture.matching.samplers import Particles, log_sum
from core.mixture.matching.screening import screen

SAMPLES, RUNS = 32, 8
TOLERANCE = 0.05
"""Beams are widened until log P has this standard error, or the work is spent."""
MOST_WORK = 60_000_000
"""For one graph, in steps of one correspondence, one graph node and one model node: about two seconds."""
LEAST_ERROR = 0.01
"""Runs that agree better than this may still share a small oversight."""
_GROWTH, _WIDEST = 4, 8192
_FARTHEST = 4.0  # Runs that are more nats apart have only missed what another found.
STEERINGS = (
    Steering(40.0, 1.0, 1.0),
    Steering(4.0, 0.0, 1.0),
    Steering(60.0, 1.0, 0.5),
    Steering(20.0, 0.5, 0.75),
)


@dataclass(frozen=True, eq=False)
class Pooled:
    """An estimate of log P from ``samples`` correspondences, its standard error, and a certain lower bound.

    Each row of ``matches`` has its part of the estimate in ``log_masses``, and its own in ``log_weights``.
    """

    log_probability: float
    error: float | None
    at_least: float
    matches: np.ndarray
    log_masses: np.ndarray
    log_weights: np.ndarray
    samples: int

    def heaviest(self) -> "Pooled":
        """The heaviest correspondence alone."""
        row = np.argsort(-self.log_weights, kind="stable")[:1]
        weight = self.log_weights[row]
        total = float(log_sum(weight))
        return Pooled(total, None, total, self.matches[row], weight, weight, self.samples)


class _Matches(NamedTuple):
    """Correspondences by row, with the log probability of each, of its orbit, and of what it stands for."""

    matches: np.ndarray
    keys: np.ndarray
    own: np.ndarray
    orbit: np.ndarray
    boosted: np.ndarray
    run: np.ndarray  # −1 for those of narrower beams, which are known to every run.


class BeamPool:
    """The runs so far for one graph and component. They depend on the seed, and not on any numbering."""

    def __init__(self, pairing: Pairing, seed: int, samples: int = SAMPLES, runs: int = RUNS) -> None:
        self._pairing, self._rng = pairing, stream(seed, "pool")
        self._width, self._runs = samples, runs
        self._found: list[_Matches] = []
        self._totals: list[float] = []
        self._samples = 0
        self._doubt = float(screen(pairing.batch, pairing.tables).doubt[0])
        self.latest: Pooled | None = None

    @property
    def work(self) -> int:
        """What the runs so far have cost, in the unit of ``MOST_WORK``."""
        m, n = self._pairing.shape
        return self._samples * (m + 8) * n

    @property
    def next_width(self) -> int:
        return self._width * (_GROWTH if self._totals else 1)

    def can_widen(self, work: float) -> bool:
        """Whether the next stage costs at most this much."""
        m, n = self._pairing.shape
        return self.next_width <= _WIDEST and self.next_width * self._runs * (m + 8) * n <= work

    def should_widen(self) -> bool:
        assert self.latest is not None
        unsure = self.latest.error is None or self.latest.error > TOLERANCE
        return unsure and self.can_widen(MOST_WORK - self.work)

    def add_run(self) -> Pooled:
        """One more run of the present width."""
        self._run()
        return self._pooled()

    def widen(self) -> Pooled:
        """A full set of runs, wider than any before."""
        self._width, self._totals = self.next_width, []
        self._found = [item._replace(run=np.full(len(item.run), -1)) for item in self._found]
        for _ in range(self._runs):
            self._run()
        return self._pooled()

    def _run(self) -> None:
        from core.mixture.kernels.orbits import identify

        pairing, run = self._pairing, len(self._totals)
        batch, (m, n) = pairing.batch, pairing.shape
        uniforms, jitter = self._rng.random((2, n))
        steering = STEERINGS[run % len(STEERINGS)]
        drawn = samplers.beam(batch, pairing.tables, uniforms, self._width, jitter=jitter, steering=steering)
        alive = np.isfinite(drawn.log_weights[0])
        matches, boosted = drawn.matches[alive], drawn.log_weights[0, alive] + pairing.offset
        own = drawn.own_weights[0, alive] + pairing.offset
        keys, log_sizes = np.empty(len(matches), np.uint64), np.empty(len(matches))
        symmetry = 0.0 if pairing.is_constrained else batch.log_automorphisms[0]
        nodes, links = (colours.view(np.uint64) for colours in batch.colours)
        identify(nodes, links, batch.arrays.link_source, symmetry, matches, m, keys, log_sizes)
        self._found.append(_Matches(matches, keys, own, own + log_sizes, boosted, np.full(len(keys), run)))
        self._totals.append(float(log_sum(boosted)))
        self._samples += self._width

    def _pooled(self) -> Pooled:
        found, runs = _Matches(*map(np.concatenate, zip(*self._found, strict=True))), len(self._totals)
        if not len(found.keys):
            self.latest = Pooled(
                -math.inf, None, -math.inf, found.matches, found.own, found.own, self._samples
            )
            return self.latest
        _, first, orbit_of = np.unique(found.keys, return_index=True, return_inverse=True)
        finder, top = found.run[first], max(found.orbit.max(), found.boosted.max())
        single = (finder >= 0) & (np.bincount(orbit_of, found.run != finder[orbit_of]) == 0)
        exact, sampled = np.exp(found.orbit[first] - top), np.bincount(orbit_of, np.exp(found.boosted - top))
        masses = np.where(single, ((runs - 1) * exact + sampled) / runs, exact)
        at_least, total = float(log_sum(found.orbit[first])), masses.sum()
        value = max(float(top + math.log(total)), at_least)
        parts = np.bincount(finder[single], masses[single], runs) / total
        with np.errstate(divide="ignore"):
            log_masses = np.log(masses / total) + value
        error = self._error(parts) if runs > 1 else None
        self.latest = Pooled(
            value, error, at_least, found.matches[first], log_masses, found.own[first], self._samples
        )
        return self.latest

    def _error(self, parts: np.ndarray) -> float:
        """From each run's part of the estimate: the share that it alone found.

        The parts are heavy-tailed, so their size is a safer guide than their spread. They cannot add up to
        more than 1, though, so runs that are nats apart also count by that distance. The doubt about
        narrow beams, which may all overlook the same match, fades with their width.
        """
        totals = np.array(self._totals)
        apart = min(_spread(totals[np.isfinite(totals)]), _FARTHEST) * parts.max()
        overlooked = self._doubt * min(8 / self._width, 1) ** 1.5
        return max(math.hypot(1.5 * math.sqrt((parts**2).sum()), apart, overlooked), LEAST_ERROR)


def _spread(values: np.ndarray) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 else 0.0


def pooled_runs(runs: list[Particles], offset: float) -> Pooled:
    """The plain mean of a sampler's runs on one graph, with the standard error from their spread."""
    matches = np.vstack([run.matches for run in runs])
    boosted = np.vstack([run.log_weights for run in runs]) + offset - math.log(len(runs))
    own = np.concatenate([run.own_weights[0] for run in runs]) + offset
    totals, value = log_sum(boosted), float(log_sum(boosted.ravel()))
    at_least = float(log_sum(own[np.unique(matches, axis=0, return_index=True)[1]]))
    found = Pooled(value, None, at_least, matches, boosted.ravel(), own, len(own))
    if len(runs) < 2 or value == -math.inf:
        return found
    spread = _spread(totals if np.isfinite(totals).all() else len(runs) * np.exp(totals - value))
    return replace(found, error=spread / math.sqrt(len(runs)))
