"""P(g) and the correspondence matrix M for one graph and one component.

Nodes are given by position: i in the component, h in ``list(graph.nodes)``. M has a row for each model
node and then one for "external" (i = m), and a column for each graph node and then one for "absent" (h = n).
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

import networkx as nx
import numpy as np

from core.errors import InputError
from core.mixture import samplers
from core.mixture.batch import Batch, encode, require_usable, stream
from core.mixture.factors import factors_of
from core.mixture.kernels.arrays import NEVER, Tables
from core.mixture.model import Mixture
from core.mixture.samplers import Method, Particles, combine_runs, log_sum, normalised
from core.mixture.suitability import require_suitable
from core.scores import Score

Cell = tuple[int, int]
"""A cell (i, h) of M."""

NOT_FOUND = "the sampler found no correspondence with a positive probability, but there may be one"
NONE_EXISTS = "no correspondence with the model has a positive probability"


@dataclass(frozen=True)
class RunningEstimate:
    """The estimate of log P once ``samples`` correspondences have been asked for."""

    samples: int
    log_probability: float
    standard_error: float | None


@dataclass(frozen=True, eq=False)
class Correspondences:
    """What one component makes of one graph.

    With pins, ``score`` is the part of P(g | component) that obeys them. For "best" it is a lower bound.
    ``matches`` holds the correspondences found, heaviest first, as the model node (or m) of each graph
    node, and ``shares`` holds their parts of the total.
    """

    method: Method
    score: Score
    matrix: np.ndarray
    matches: np.ndarray
    shares: np.ndarray
    convergence: tuple[RunningEstimate, ...]


@dataclass(frozen=True, eq=False)
class Pairing:
    """One graph against one component. ``offset`` turns a log weight into a log probability.

    ``batch`` and ``tables`` have the graph's nodes in canonical order, while cells count them as it does.
    """

    batch: Batch
    tables: Tables
    offset: float

    @property
    def shape(self) -> Cell:
        return len(self.tables.absent), len(self.tables.node)

    @property
    def columns(self) -> np.ndarray:
        """For each column of M, its place in canonical order."""
        return np.append(np.argsort(self.batch.order), len(self.batch.order))

    @property
    def is_small(self) -> bool:
        return samplers.correspondence_count(*reversed(self.shape)) <= samplers.EXACT_LIMIT

    def constrained(self, pinned: Iterable[Cell], forbidden: Iterable[Cell] = ()) -> "Pairing":
        m, n = self.shape
        pinned, forbidden = list(pinned), list(forbidden)
        for i, h in (*pinned, *forbidden):
            if not (0 <= i <= m and 0 <= h <= n) or (i, h) == (m, n):
                raise InputError(f"({i}, {h}) is not a match between {m} model nodes and {n} graph nodes")
        banned = np.zeros((m + 1, n + 1), bool)
        for i, h in pinned:
            banned[i, np.arange(n + 1) != h] |= i < m
            banned[np.arange(m + 1) != i, h] |= h < n
        for cell in forbidden:
            banned[cell] = True
        node = np.ascontiguousarray(np.where(banned[:, self.batch.order].T, NEVER, self.tables.node))
        absent = np.where(banned[:m, n], NEVER, self.tables.absent)
        return Pairing(self.batch, self.tables._replace(node=node, absent=absent), self.offset)


def pair_up(mixture: Mixture, component: int, graph: nx.Graph) -> Pairing:
    require_usable([graph])
    batch = encode([graph], mixture.schema)
    factors = factors_of(mixture.components[component], mixture.schema)
    return Pairing(batch, factors.tables(batch), factors.constant - float(batch.log_symmetries[0]))


def correspond(
    mixture: Mixture,
    component: int,
    graph: nx.Graph,
    *,
    method: Method | None = None,
    pinned: Iterable[Cell] = (),
    forbidden: Iterable[Cell] = (),
    samples: int = 32,
    runs: int = 8,
    seed: int = 0,
) -> Correspondences:
    """Find P(graph | component) and M, from ``runs`` independent runs of ``samples`` correspondences.

    The default method is "exact" up to 50,000 correspondences and "beam" beyond.
    """
    require_suitable([graph], mixture)
    pairing = pair_up(mixture, component, graph).constrained(pinned, forbidden)
    return solve(pairing, method, samples, runs, seed)


def solve(pairing: Pairing, method: Method | None, samples: int, runs: int, seed: int) -> Correspondences:
    method = method or ("exact" if pairing.is_small else "beam")
    if method not in get_args(Method):
        raise InputError(f"{method!r} is not a method; choose from {', '.join(get_args(Method))}")
    if samples < 1 or runs < 1:
        raise InputError("samples and runs must be 1 or more")
    complete = method == "exact" or (method == "best" and pairing.is_small)
    if complete:
        found = [samplers.enumerate_all(pairing.batch, pairing.tables)]
    else:
        found = [_run(pairing, method, samples, stream(seed, run)) for run in range(runs)]
    if method == "best":
        found = [samplers.best_only(run, pairing.batch, pairing.tables) for run in found]
    totals = np.array([log_sum(run.log_weights[0]) for run in found]) + pairing.offset
    effort = len(found[0].matches) if method == "exact" else samples
    convergence = tuple(
        RunningEstimate(done * effort, *_so_far(totals[:done], method)) for done in range(1, len(found) + 1)
    )
    if method == "best":
        found = [found[totals.argmax()]]
    shares = normalised(np.concatenate([run.log_weights[0] for run in found]))
    heaviest = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    matches, shares = np.vstack([run.matches for run in found])[heaviest], shares[heaviest]
    last = convergence[-1]
    if last.log_probability == -math.inf:
        score = no_score(complete)
    else:
        score = Score(
            last.log_probability, "exact" if method == "exact" else "estimate", None, last.standard_error
        )
    matches = matches[:, pairing.columns[:-1]]
    matrix = samplers.marginals(matches, shares, pairing.shape[0])
    return Correspondences(method, score, matrix, matches, shares, convergence)


def no_score(complete: bool) -> Score:
    """The answer when no correspondence has any weight. Only a complete search proves a zero."""
    return Score(None, "impossible", NONE_EXISTS) if complete else Score(None, "too_hard", NOT_FOUND)


def _run(pairing: Pairing, method: Method, samples: int, rng: np.random.Generator) -> Particles:
    if method == "slides":
        return samplers.slides(pairing.batch, pairing.tables, rng, samples)
    return samplers.beam(pairing.batch, pairing.tables, rng.random(pairing.shape[1]), samples)


def _so_far(totals: np.ndarray, method: Method) -> tuple[float, float | None]:
    return (float(totals.max()), None) if method == "best" else combine_runs(totals)
