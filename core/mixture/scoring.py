"""P(g) under a whole mixture, for many graphs."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import networkx as nx
import numpy as np

from core.mixture import samplers
from core.mixture.batch import encode, size_problem
from core.mixture.correspondences import no_score
from core.mixture.factors import factors_of
from core.mixture.model import Mixture
from core.mixture.samplers import EXACT_LIMIT, combine_runs, correspondence_count, log_sum
from core.mixture.suitability import require_suitable
from core.parallel import Jobs, at_most, ordered_map, worker_count
from core.progress import Progress, silent
from core.scores import Score

Result = TypeVar("Result")
Chunk = tuple[int, Sequence[nx.Graph]]
"""Some graphs, after the number of the first."""

_CHUNK_NODES = 1500


def map_chunks(
    work: Callable[[Chunk], Result], graphs: Sequence[nx.Graph], jobs: Jobs, progress: Progress
) -> Iterator[Result]:
    size = max(1, _CHUNK_NODES * len(graphs) // max(1, sum(len(graph) + 1 for graph in graphs)))
    if jobs != 1:
        size = min(size, math.ceil(len(graphs) / (4 * worker_count(jobs))) or 1)
    chunks = [(first, graphs[first : first + size]) for first in range(0, len(graphs), size)]
    for done, result in enumerate(ordered_map(work, chunks, at_most(jobs, len(chunks))), 1):
        progress(min(done * size, len(graphs)), len(graphs))
        yield result


def score_with_mixture(
    mixture: Mixture,
    graphs: Sequence[nx.Graph],
    *,
    samples: int = 32,
    runs: int = 4,
    seed: int = 0,
    jobs: Jobs = 1,
    progress: Progress = silent,
) -> list[Score]:
    """Exact where each component has at most 50,000 correspondences; otherwise from ``runs`` beams."""
    require_suitable(graphs, mixture)
    work = partial(_score_chunk, mixture, samples, runs, seed)
    return [score for scores in map_chunks(work, graphs, jobs, progress) for score in scores]


def _score_chunk(mixture: Mixture, samples: int, runs: int, seed: int, chunk: Chunk) -> list[Score]:
    first, graphs = chunk
    problems = list(map(size_problem, graphs))
    usable = [type(graph)() if problem else graph for graph, problem in zip(graphs, problems, strict=True)]
    batch = encode(usable, mixture.schema)
    uniforms = [batch.uniforms(seed, run, first=first) for run in range(runs)]
    totals, exact = np.full((runs, len(batch)), -np.inf), np.ones(len(batch), bool)
    for component in mixture.components:
        if component.weight == 0:
            continue
        factors = factors_of(component, mixture.schema)
        tables = factors.tables(batch)
        small = np.array([correspondence_count(int(n), component.size) <= EXACT_LIMIT for n in batch.sizes])
        found = np.empty_like(totals)
        for run in range(0 if small.all() else runs):
            particles = samplers.beam(batch, tables, uniforms[run], samples, chosen=np.flatnonzero(~small))
            found[run] = log_sum(particles.log_weights)
        for g in np.flatnonzero(small).tolist():
            found[:, g] = log_sum(samplers.enumerate_all(batch, tables, g).log_weights[0])
        totals = np.logaddexp(totals, found + factors.constant + math.log(component.weight))
        exact &= small
    totals -= batch.log_symmetries
    return [
        Score(None, "too_hard", problem) if problem else _score(totals[:, g], exact[g])
        for g, problem in enumerate(problems)
    ]


def _score(estimates: np.ndarray, exact: bool) -> Score:
    if not np.isfinite(estimates).any():
        return no_score(exact)
    if exact:
        return Score(float(estimates[0]), "exact")
    log_probability, error = combine_runs(estimates)
    return Score(log_probability, "estimate", None, error)
