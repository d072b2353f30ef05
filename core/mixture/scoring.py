"""P(g) under a whole mixture, for many graphs."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import networkx as nx

from core.mixture.correspondences import no_score
from core.mixture.data.batch import size_problem
from core.mixture.data.suitability import require_suitable
from core.mixture.matching.estimation import Estimates, estimate
from core.mixture.matching.pooling import RUNS, SAMPLES
from core.mixture.model import Mixture
from core.parallel import Jobs, at_most, ordered_map, worker_count
from core.progress import Progress, silent
from core.scores import Score

Result = TypeVar("Result")

_CHUNK_NODES = 1500


def map_chunks(
    work: Callable[[Sequence[nx.Graph]], Result], graphs: Sequence[nx.Graph], jobs: Jobs, progress: Progress
) -> Iterator[Result]:
    size = max(1, _CHUNK_NODES * len(graphs) // max(1, sum(len(graph) + 1 for graph in graphs)))
    if jobs != 1:
        size = min(size, math.ceil(len(graphs) / (4 * worker_count(jobs))) or 1)
    chunks = [graphs[first : first + size] for first in range(0, len(graphs), size)]
    for done, result in enumerate(ordered_map(work, chunks, at_most(jobs, len(chunks))), 1):
        progress(min(done * size, len(graphs)), len(graphs))
        yield result


def score_with_mixture(
    mixture: Mixture,
    graphs: Sequence[nx.Graph],
    *,
    samples: int = SAMPLES,
    runs: int = RUNS,
    seed: int = 0,
    jobs: Jobs = 1,
    progress: Progress = silent,
) -> list[Score]:
    """Exact where each component has at most 50,000 correspondences; otherwise an estimate.

    An estimate starts from ``runs`` beams of width ``samples``, and widens them while they disagree.
    """
    require_suitable(graphs, mixture)
    work = partial(_score_chunk, mixture, samples, runs, seed)
    return [score for scores in map_chunks(work, graphs, jobs, progress) for score in scores]


def _score_chunk(
    mixture: Mixture, samples: int, runs: int, seed: int, graphs: Sequence[nx.Graph]
) -> list[Score]:
    problems = list(map(size_problem, graphs))
    usable = [type(graph)() if problem else graph for graph, problem in zip(graphs, problems, strict=True)]
    (found,) = estimate([mixture], usable, "score", samples=samples, runs=runs, seed=seed)
    return [
        Score(None, "too_hard", problem) if problem else score_of(found, g)
        for g, problem in enumerate(problems)
    ]


def score_of(found: Estimates, g: int) -> Score:
    value, exact = float(found.log_probabilities[g]), bool(found.exact[g])
    if value == -math.inf:
        return no_score(exact)
    if exact:
        return Score(value, "exact")
    return Score(value, "estimate", None, float(found.errors[g]), float(found.at_least[g]))
