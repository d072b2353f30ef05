"""The ways to find weighted correspondences between graphs and one component.

Two graph nodes and two model nodes have 7 correspondences, which can be listed. With 20 of each there are
over 10²¹, so some are drawn, and each is *boosted* by 1 / (its chance of being drawn). One of weight 0.01
that is drawn a quarter of the time counts as 0.04, which keeps the sum unbiased. This is the importance
sampling of Torsello and Rossi's slide "Overcoming the Bias".
"""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np

from core.errors import InputError
from core.mixture.data.batch import GraphBatch
from core.mixture.kernels.arrays import NEVER, Steering, Tables

Method = Literal["exact", "beam", "slides", "best"]

EXACT_LIMIT = 50_000
"""Up to this many correspondences, scores are exact unless another method is asked for."""
_USUAL = Steering()
_MOST_LISTED_MATCHES = 16_000_000
MOST_FACTORS = 60_000_000


@dataclass(frozen=True, eq=False)
class Particles:
    """``matches[row, node]`` for a batch's nodes, and ``log_weights[graph, row]``.

    A graph's weights add up to (an estimate of) Σ k! · w(σ) / (1 − θ̄). Unused rows weigh nothing. Each
    weight includes its part of ``log_boosts``, which makes up for the correspondences that were not drawn.
    """

    matches: np.ndarray
    log_weights: np.ndarray
    log_boosts: np.ndarray | float = 0.0

    @property
    def own_weights(self) -> np.ndarray:
        """``log_weights`` without the boosts."""
        return self.log_weights - np.where(np.isfinite(self.log_weights), self.log_boosts, 0)

    def of_graphs(self, rows: np.ndarray) -> "Particles":
        """The same ``matches``, with the weights of only these graphs."""
        boosts = np.broadcast_to(self.log_boosts, self.log_weights.shape)
        return Particles(self.matches, self.log_weights[rows], boosts[rows])


def log_sum(values: np.ndarray) -> np.ndarray:
    """log Σ exp along the last axis."""
    return np.logaddexp.reduce(values, axis=-1)


def normalised(log_weights: np.ndarray, log_totals: np.ndarray | None = None) -> np.ndarray:
    """Shares along the last axis, which are all 0 where the total is."""
    totals = log_sum(log_weights) if log_totals is None else log_totals
    return np.exp(log_weights - np.maximum(totals, NEVER)[..., None])


@lru_cache(maxsize=4096)
def correspondence_count(graph_nodes: int, model_nodes: int) -> int:
    matched = range(min(graph_nodes, model_nodes) + 1)
    return sum(math.comb(graph_nodes, k) * math.perm(model_nodes, k) for k in matched)


def can_enumerate(graph_nodes: int, model_nodes: int) -> bool:
    count = correspondence_count(graph_nodes, model_nodes)
    return count <= EXACT_LIMIT or count * max(graph_nodes, 8) <= _MOST_LISTED_MATCHES


@lru_cache(maxsize=32)
def _all_matches(n: int, m: int) -> np.ndarray:
    if not can_enumerate(n, m):
        raise InputError(
            f"{n} graph nodes and {m} model nodes have too many correspondences to list; use a sampler"
        )
    matches = np.full((1, n), m, np.int16)
    for i in range(m):
        rows, nodes = np.nonzero(matches == m)
        extended = matches[rows]
        extended[np.arange(len(rows)), nodes] = i
        matches = np.concatenate([matches, extended])
    return matches


def _weighed(
    batch: GraphBatch, tables: Tables, g: int, matches: np.ndarray, log_boost: np.ndarray
) -> Particles:
    """Weigh correspondences of graph g alone. The result is as for a batch of that one graph."""
    from core.mixture.kernels.weights import weigh

    log_weights = log_boost.reshape(1, -1).copy()
    own_rows = tables._replace(node=tables.node[batch.nodes_of(g)])
    weigh(batch.alone(g), own_rows, np.zeros(1, np.int64), matches, log_weights)
    return Particles(matches, log_weights, log_boost)


def enumerate_all(batch: GraphBatch, tables: Tables, g: int = 0) -> Particles:
    matches = _all_matches(int(batch.sizes[g]), len(tables.absent))
    return _weighed(batch, tables, g, matches, np.zeros(len(matches)))


def exact_totals(batch: GraphBatch, tables: Tables, chosen: np.ndarray) -> np.ndarray:
    """The log of the sum that ``enumerate_all`` would give, for each chosen graph."""
    from core.mixture.kernels.exact import add_up

    totals = np.empty(len(chosen))
    add_up(batch.arrays, tables, chosen, totals)
    return totals


def beam(
    batch: GraphBatch,
    tables: Tables,
    uniforms: np.ndarray,
    width: int,
    *,
    chosen: np.ndarray | None = None,
    jitter: np.ndarray | None = None,
    steering: Steering = _USUAL,
    threads: int = 1,
    record: tuple[np.ndarray, np.ndarray] | None = None,
) -> Particles:
    """Run the stochastic beam on the ``chosen`` graphs. ``record`` receives its order and proposals.

    Runs that differ in ``jitter`` (a uniform for each node) and ``steering`` overlook different things.
    """
    from core.mixture.kernels.beam import search
    from core.mixture.kernels.weights import weigh

    _require_room(batch, tables)
    matches = np.zeros((width, len(uniforms)), np.int16)
    log_boosts, log_weights = np.full((2, len(batch), width), -np.inf)
    order, proposals = record or (np.empty(len(uniforms), np.int64), np.empty((0, 0)))
    shifts = np.empty(0) if jitter is None else jitter

    def run(part: np.ndarray) -> None:
        search(batch.arrays, tables, part, uniforms, shifts, steering, matches, log_boosts, order, proposals)
        log_weights[part] = log_boosts[part]
        weigh(batch.arrays, tables, part, matches, log_weights)

    chosen = np.arange(len(batch)) if chosen is None else chosen
    chosen = chosen[np.argsort(batch.sizes[chosen], kind="stable")]  # Graphs of one size share some work.
    if threads > 1 and tables.node.size > 20_000:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(run, np.array_split(chosen, 4 * threads)))
    else:
        run(chosen)
    return Particles(matches, log_weights, log_boosts)


def _require_room(batch: GraphBatch, tables: Tables) -> None:
    if (batch.arrays.link_kind.max(initial=0) + 1) * tables.odds.size > MOST_FACTORS:
        raise InputError(
            f"a graph has too many differently attributed edges for a component of {len(tables.absent)} "
            "nodes; use fewer model nodes, or leave out the edge attributes"
        )


def reweighed(particles: Particles, batch: GraphBatch, tables: Tables) -> Particles:
    """The beam's correspondences, weighed under a like component. The sum is unbiased for that one too."""
    from core.mixture.kernels.weights import weigh

    log_weights = np.array(particles.log_boosts)
    weigh(batch.arrays, tables, np.arange(len(batch)), particles.matches, log_weights)
    return replace(particles, log_weights=log_weights)


def best_only(particles: Particles, batch: GraphBatch, tables: Tables) -> Particles:
    """Keep each graph's heaviest correspondence, at its own weight."""
    from core.mixture.kernels.weights import weigh

    weights = np.where(np.isfinite(particles.log_weights), 0.0, -np.inf)
    weigh(batch.arrays, tables, np.arange(len(batch)), particles.matches, weights)
    rows = np.repeat(weights.argmax(1), batch.sizes)
    return Particles(particles.matches[rows, np.arange(len(rows))][None], weights.max(1, keepdims=True))


def marginals(matches: np.ndarray, shares: np.ndarray, m: int) -> np.ndarray:
    """M, as [model node or external, graph node or absent]."""
    n = matches.shape[1]
    matrix = np.zeros((m + 1, n + 1))
    for h in range(n):
        matrix[:, h] = np.bincount(matches[:, h], shares, m + 1)
    matrix[:m, n] = np.maximum(shares.sum() - matrix[:m].sum(1), 0)
    return matrix


def first_guess(tables: Tables) -> np.ndarray:
    """The slides' first M for one graph: how well each model node alone explains each graph node."""
    # Capped odds: if "absent" were hardly ever drawn, the estimate would rest on rare draws of it.
    rival = np.maximum(tables.node[:, -1:], tables.node.max(1, keepdims=True) - 1)
    relative = np.where(tables.node[:, :-1] > NEVER / 2, tables.node[:, :-1] - rival, NEVER)
    log_guess = np.column_stack([relative.T, tables.absent])
    return np.where(log_guess > NEVER / 2, np.maximum(normalised(log_guess), 1e-100), 0.0)


def slides_round(
    batch: GraphBatch,
    tables: Tables,
    guess: np.ndarray,
    orders: np.ndarray,
    rng: np.random.Generator,
    history: np.ndarray | None = None,
) -> Particles:
    """One draw for each row of ``orders``, for a batch of one graph. Each alone estimates the sum."""
    from core.mixture.kernels.slides import draw

    _require_room(batch, tables)
    matches, log_boost = np.empty((len(orders), batch.sizes[0]), np.int16), np.empty(len(orders))
    history = np.empty((0, 0, 0)) if history is None else history
    guess = np.ascontiguousarray(guess)
    draw(batch.arrays, tables, 0, guess, orders, rng.random(orders.shape), matches, log_boost, history)
    return _weighed(batch, tables, 0, matches, log_boost)


def slides(batch: GraphBatch, tables: Tables, rng: np.random.Generator, samples: int) -> Particles:
    """The slides' sampler on a batch of one graph: half of the draws, an update of M, then the rest."""
    m, guess = len(tables.absent), first_guess(tables)
    orders = np.argsort(rng.random((samples, m)), axis=1)
    first = slides_round(batch, tables, guess, orders[: (samples + 1) // 2], rng)
    shares = normalised(first.log_weights[0])
    if shares.any():
        # The first guess counts as one more draw, or matches that were not drawn yet could never be.
        kept = max(1 / (1 + 1 / (shares**2).sum()), 0.1)
        guess = (1 - kept) * marginals(first.matches, shares, m)[:m] * (guess > 0) + kept * guess
    second = slides_round(batch, tables, guess, orders[(samples + 1) // 2 :], rng)
    log_weights = np.hstack([first.log_weights, second.log_weights]) - math.log(samples)
    return Particles(np.vstack([first.matches, second.matches]), log_weights)
