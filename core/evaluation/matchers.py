"""Three graph matchers, each run on a batch of pairs at once.

All maximise one score: the likeness of the matched nodes, plus an edge weight times that of the matched
edges. That is the same as minimising an edit cost, as ``distances`` explains.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from core.evaluation.encoding import Encoded, Stack, gaps, stack


class Likeness(NamedTuple):
    """1 for equal attributes, falling to 0 at a gap of ``width`` deviations."""

    width: float
    power: int

    def __call__(self, gap: np.ndarray) -> np.ndarray:
        return (1 - (gap / self.width) ** self.power).clip(0)


class Aim(NamedTuple):
    """The score that a matcher is given to maximise."""

    likeness: Likeness
    edge_weight: float


LIKENESSES = tuple(Likeness(*pair) for pair in product((1.0, 2.0, 0.5, 4.0, 0.25), (1, 2)))
AIMS = (Aim(Likeness(2.5, 1), 0.5), Aim(Likeness(1.0, 1), 0.2))
_RRWM_ITERATIONS = {"max_iter": 20, "sk_iter": 10}
"""Under a third of the work of the library's defaults, for matchings that score the same."""


@dataclass(frozen=True, eq=False)
class MatchingProblem:
    """Pairs of graphs, and the gain of matching each node to each node and each edge to each edge."""

    first: Stack
    second: Stack
    node_gains: np.ndarray
    edge_gains: np.ndarray

    def affinities(self) -> np.ndarray:
        """Lawler's matrix K, so that xᵀKx is the score of the matching x, flattened by columns."""
        count, n, m = self.node_gains.shape
        matrix = np.zeros((count, m * n, m * n), np.float32)
        pair, e, f = np.nonzero(self.edge_gains)
        (a, b), (c, d) = self.first.ends[pair, e].T, self.second.ends[pair, f].T * n
        halves = self.edge_gains[pair, e, f] / 2
        for one, other in [(c + a, d + b), (d + a, c + b)][: 1 if self.first.directed else 2]:
            matrix[pair, one, other] = matrix[pair, other, one] = halves
        # The small constant adds the same to every matching, and keeps a random walk from dying out.
        matrix[:, range(m * n), range(m * n)] = self.node_gains.mT.reshape(count, -1) + 1e-3
        return matrix


def _rrwm(problem: MatchingProblem) -> np.ndarray:
    """Reweighted random walks (Cho, Lee and Lee, 2010)."""
    import pygmtools

    _, n, m = problem.node_gains.shape
    return pygmtools.rrwm(problem.affinities(), n1max=n, n2max=m, backend="numpy", **_RRWM_ITERATIONS)


def _ipfp(problem: MatchingProblem) -> np.ndarray:
    """Integer projected fixed point (Leordeanu, Hebert and Sukthankar, 2009)."""
    import pygmtools

    _, n, m = problem.node_gains.shape
    with np.errstate(divide="ignore", invalid="ignore"):  # Its step is 0/0 for a pair that has converged.
        return pygmtools.ipfp(problem.affinities(), n1max=n, n2max=m, max_iter=10, backend="numpy")


def _bipartite(problem: MatchingProblem) -> np.ndarray:
    """One assignment of nodes together with the edges around them (Riesen and Bunke, 2009).

    The gain of two nodes' edges is bounded by giving each edge its best partner, from either side. The
    bound is exact when edges have no attributes. Directed edges that leave and that arrive are kept apart.
    """
    pair = np.arange(len(problem.node_gains))[:, None, None]

    def bound(gains: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        return gains.mT[pair, other].max(2).mT[pair, own].sum(2)

    def gain(*edges_at: np.ndarray) -> np.ndarray:
        around = [np.sort(edge_at, axis=2)[:, :, ::-1] for edge_at in edges_at]
        ours, theirs = (edges[:, :, : max(1, (edges >= 0).sum(2).max())] for edges in around)
        return np.minimum(
            bound(problem.edge_gains, ours, theirs), bound(problem.edge_gains.mT, theirs, ours).mT
        )

    first, second = problem.first.edge_at, problem.second.edge_at
    arriving = gain(first.mT, second.mT) if problem.first.directed else 0
    return problem.node_gains + (gain(first, second) + arriving) / 2


@dataclass(frozen=True)
class Matcher:
    """``solve`` rates each pair of nodes, and the best assignment under those ratings is the matching."""

    solve: Callable[[MatchingProblem], np.ndarray]
    most_nodes: int
    most_edges: int
    library: str | None = None


MATCHERS = {
    "rrwm": Matcher(_rrwm, 60, 600, "pygmtools"),
    "ipfp": Matcher(_ipfp, 60, 600, "pygmtools"),
    "bipartite": Matcher(_bipartite, 300, 1000),
}


def match(name: str, aim: Aim, pairs: Sequence[tuple[Encoded, Encoded]]) -> tuple[np.ndarray, float]:
    """Match pairs whose first graphs all have n nodes and whose second graphs all have m ≥ n.

    Return what the matched nodes and edges have in common, as [pair, likeness, node or edge], and the CPU
    seconds that finding the matchings took.
    """
    if library := MATCHERS[name].library:
        __import__(library)  # Before the clock starts.
    started = time.process_time()
    first, second = stack([a for a, _ in pairs]), stack([b for _, b in pairs])
    if not first.nodes.shape[1]:
        return np.zeros((len(pairs), len(LIKENESSES), 2), np.float32), 0.0
    node_gaps = gaps(first.nodes, second.nodes)
    real = first.real[:, :, None] & second.real[:, None]
    edge_gaps = np.where(real, gaps(first.edges, second.edges), np.inf)
    problem = MatchingProblem(
        first, second, aim.likeness(node_gaps), aim.edge_weight * aim.likeness(edge_gaps)
    )
    ratings = np.nan_to_num(MATCHERS[name].solve(problem))
    images = np.array([linear_sum_assignment(rating, maximize=True)[1] for rating in ratings])
    seconds = time.process_time() - started

    pair = np.arange(len(pairs))[:, None]
    partners = second.edge_at[pair, images[pair, first.ends[..., 0]], images[pair, first.ends[..., 1]]]
    matched = [
        np.take_along_axis(all_gaps, chosen[..., None], 2)[..., 0]
        for all_gaps, chosen in ((node_gaps, images), (edge_gaps, partners))
    ]
    common = [[likeness(gap).sum(1) for gap in matched] for likeness in LIKENESSES]
    return np.array(common, np.float32).transpose(2, 0, 1), seconds
