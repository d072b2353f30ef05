"""Replays one draw of a sampler, a match at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import networkx as nx
import numpy as np

from core.mixture.correspondences import solve
from core.mixture.data.batch import stream
from core.mixture.matching import samplers
from core.mixture.matching.pairing import Cell, Pairing, pair_up
from core.mixture.model import Mixture


@dataclass(frozen=True, eq=False)
class MatchStep:
    """The sampler drew ``cell`` with this ``chance``, and ``matrix`` is M given all matches so far.

    The first step has no cell, and shows M before any match.
    """

    cell: Cell | None
    chance: float
    matrix: np.ndarray


def sampler_steps(
    mixture: Mixture,
    component: int,
    graph: nx.Graph,
    *,
    method: Literal["beam", "slides"] = "beam",
    pinned: Iterable[Cell] = (),
    forbidden: Iterable[Cell] = (),
    seed: int = 0,
) -> Iterator[MatchStep]:
    """Run the compiled sampler once and yield what it recorded. A draw that hits a dead end stops early.

    "slides" takes model nodes at random and shows its own working M, in which only rows add up to 1.
    "beam", here one correspondence wide, takes graph nodes in connected order and shows the posterior M.
    """
    pairing = pair_up(mixture, component, graph).constrained(pinned, forbidden)
    return _slides_steps(pairing, seed) if method == "slides" else _beam_steps(pairing, seed)


def _beam_steps(pairing: Pairing, seed: int) -> Iterator[MatchStep]:
    m, n = pairing.shape
    order, proposals = np.zeros(n, np.int64), np.zeros((n, m + 1))
    uniforms = stream(seed).random(n)
    method: samplers.Method = "exact" if pairing.is_small else "beam"
    drawn = samplers.beam(pairing.batch, pairing.tables, uniforms, 1, record=(order, proposals))
    yield MatchStep(None, 1.0, solve(pairing, method, 64, 4, seed).matrix)
    if n and not proposals[-1].any():
        return
    for step, node in enumerate(order.tolist()):
        i, h = int(drawn.matches[0, node]), int(pairing.batch.order[node])
        pairing = pairing.constrained([(i, h)])
        yield MatchStep((i, h), float(proposals[step, i]), solve(pairing, method, 64, 4, seed).matrix)


def _slides_steps(pairing: Pairing, seed: int) -> Iterator[MatchStep]:
    m, n = pairing.shape
    rng = stream(seed)
    order, history = rng.permutation(m), np.zeros((m, m, n + 1))
    before = samplers.first_guess(pairing.tables)
    samplers.slides_round(pairing.batch, pairing.tables, before, order.reshape(1, m), rng, history)
    before, history = before[:, pairing.columns], history[..., pairing.columns]
    yield MatchStep(None, 1.0, _with_external_row(before))
    for i, after in zip(order.tolist(), history, strict=True):
        if not after[i].any():
            return
        h = int(after[i].argmax())
        yield MatchStep((i, h), float(before[i, h]), _with_external_row(after))
        before = after


def _with_external_row(matrix: np.ndarray) -> np.ndarray:
    unclaimed = np.maximum(1 - matrix.sum(0), 0)
    unclaimed[-1] = 0
    return np.vstack([matrix, unclaimed])
