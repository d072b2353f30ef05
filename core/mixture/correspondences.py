"""P(g) and the correspondence matrix M for one graph and one component.

Nodes are given by position: i in the component, h in ``list(graph.nodes)``. M has a row for each model
node and then one for "external" (i = m), and a column for each graph node and then one for "absent" (h = n).

A correspondence σ gives each graph node its own model node, or calls it one of k external nodes. Its weight
w(σ) is the product on Torsello and Rossi's slide "Probability of Observing a Graph", and

    P(g | component) = Σ_σ k! · w(σ) / |Aut g|

is their sum in "Overcoming the Bias", with the k! that makes all graphs add up to 1. M[i, h] is the share of
that sum in which model node i is graph node h. The example in ``model`` has the weights 0.288, 0.048 and
0.0064, so its one graph node has the column (0.84, 0.14, 0.02).
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

import networkx as nx
import numpy as np

from core.errors import InputError
from core.mixture.data.batch import stream
from core.mixture.data.suitability import require_suitable
from core.mixture.data.symmetry import node_orbits
from core.mixture.matching import samplers
from core.mixture.matching.pairing import Cell, Pairing, pair_up
from core.mixture.matching.pooling import RUNS, SAMPLES, BeamPool, Pooled, pooled_runs
from core.mixture.matching.samplers import Method, log_sum, normalised
from core.mixture.model import Mixture
from core.scores import Score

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
    node, and ``shares`` holds their parts of the total. Under "beam", each also stands for those to which
    the graph's symmetries turn it.
    """

    method: Method
    score: Score
    matrix: np.ndarray
    matches: np.ndarray
    shares: np.ndarray
    convergence: tuple[RunningEstimate, ...]


def correspond(
    mixture: Mixture,
    component: int,
    graph: nx.Graph,
    *,
    method: Method | None = None,
    pinned: Iterable[Cell] = (),
    forbidden: Iterable[Cell] = (),
    samples: int = SAMPLES,
    runs: int = RUNS,
    seed: int = 0,
) -> Correspondences:
    """Find P(graph | component), and the matrix M of the chances that a model node is a graph node.

    Parameters
    ----------
    mixture : Mixture
    component : int
        Its position in the mixture.
    graph : NetworkX graph
    method : {"exact", "beam", "slides", "best"}, optional
        The default is "exact" up to 50,000 correspondences. Beyond that it is "beam", widened for as long as
        its runs disagree. "best" searches as hard, while "beam" by name keeps to the given effort.
    pinned, forbidden : list of (model node, graph node)
        Cells of M that every correspondence has, and that none has.
    samples, runs : int
        So many correspondences are drawn in each of so many independent runs.
    seed : int

    Returns
    -------
    Correspondences
        The ``score``, the ``matrix``, and the ``matches`` that were found with their ``shares``.

    Examples
    --------
    >>> import core, networkx as nx
    >>> stars = core.learn_mixtures([nx.star_graph(3)] * 8).mixture()
    >>> found = core.correspond(stars, 0, nx.star_graph(3))
    >>> found.method, found.matrix.shape, bool(found.matrix[:, 0].max() > 0.9)  # The hub is known.
    ('exact', (5, 5), True)
    """
    require_suitable([graph], mixture)
    pairing = pair_up(mixture, component, graph).constrained(pinned, forbidden)
    return solve(pairing, method, samples, runs, seed)


def solve(pairing: Pairing, method: Method | None, samples: int, runs: int, seed: int) -> Correspondences:
    if method is not None and method not in get_args(Method):
        raise InputError(f"{method!r} is not a method; choose from {', '.join(get_args(Method))}")
    if samples < 1 or runs < 1:
        raise InputError("samples and runs must be 1 or more")
    if method == "exact" or (method in (None, "best") and pairing.is_small):
        listed = samplers.enumerate_all(pairing.batch, pairing.tables)
        weights = listed.log_weights[0] + pairing.offset
        total = float(log_sum(weights))
        found = Pooled(total, None, total, listed.matches, weights, weights, len(weights))
        return _result(pairing, method or "exact", [found], complete=True)
    if method == "slides":
        return _result(pairing, method, _slides(pairing, samples, runs, seed))
    pool = BeamPool(pairing, seed, samples, runs)
    stages = [pool.add_run() for _ in range(runs)]
    while method != "beam" and pool.should_widen():
        stages.append(pool.widen())
    return _result(pairing, method or "beam", stages)


def _slides(pairing: Pairing, samples: int, runs: int, seed: int) -> list[Pooled]:
    drawn = [
        samplers.slides(pairing.batch, pairing.tables, stream(seed, run), samples) for run in range(runs)
    ]
    return [pooled_runs(drawn[:done], pairing.offset) for done in range(1, runs + 1)]


def _result(
    pairing: Pairing, method: Method, stages: list[Pooled], complete: bool = False
) -> Correspondences:
    stages = [stage.heaviest() for stage in stages] if method == "best" else stages
    last, (m, n) = stages[-1], pairing.shape
    if last.log_probability == -math.inf:
        score = no_score(complete)
    elif method == "exact":
        score = Score(last.log_probability, "exact")
    else:
        score = Score(last.log_probability, "estimate", None, last.error, last.at_least)
    shares = normalised(last.log_masses, np.array(last.log_probability))
    heaviest = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    matches, shares = last.matches[heaviest], shares[heaviest]
    matrix = samplers.marginals(matches, shares, m)
    if method == "beam" and not pairing.is_constrained and pairing.batch.log_automorphisms[0] > 0:
        orbit = np.array(node_orbits(*pairing.batch.coloured(0)))
        matrix[:, :n] = [(np.bincount(orbit, row) / np.bincount(orbit))[orbit] for row in matrix[:, :n]]
    convergence = tuple(RunningEstimate(item.samples, item.log_probability, item.error) for item in stages)
    columns = pairing.columns
    return Correspondences(method, score, matrix[:, columns], matches[:, columns[:-1]], shares, convergence)


def no_score(complete: bool) -> Score:
    """The answer when no correspondence has any weight. Only a complete search proves a zero."""
    return Score(None, "impossible", NONE_EXISTS) if complete else Score(None, "too_hard", NOT_FOUND)
