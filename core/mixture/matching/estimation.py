"""Weighs many graphs against many components, and spends the work where it can change the answer.

1. The nodes alone rank each class's components for a graph. Those that are far behind are left out.
2. A narrow beam weighs the others, and a second, wider one those that came near the best.
3. While the answer is in doubt, the component that adds most to that gets a ``BeamPool`` of ever wider beams.
4. So does a *long shot*: a component whose own graphs score far above anything found for this one, and whose
   attributes do not say which node is which. Under it, the one heavy correspondence is easy to miss.

Every choice depends on the graph up to isomorphism and on the seed, and not on the other graphs.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Literal

import networkx as nx
import numpy as np

from core.mixture.data.batch import encode, stream
from core.mixture.matching import samplers
from core.mixture.matching.factors import LogFactors, factors_of
from core.mixture.matching.pairing import pairing_of
from core.mixture.matching.pooling import LEAST_ERROR, MOST_WORK, RUNS, SAMPLES, TOLERANCE, BeamPool
from core.mixture.matching.samplers import EXACT_LIMIT, correspondence_count, log_sum, normalised
from core.mixture.matching.screening import screen
from core.mixture.model import Component, Mixture

Goal = Literal["score", "classify"]
"""What has to be precise: each graph's probability, or only its classes' posteriors."""

_ALWAYS_WEIGHED, _WEIGHED_TWICE = 2, 16  # Components of each class.
_DOUBTED = 8  # Components in all.
_NEAR = 3.0  # Nats behind the best, within which a component can matter.
_NARROW_ERROR = 0.05
_POSTERIOR_TOLERANCE = 0.05
_LONG_SHOT_GAIN = 10.0  # Nats.
_LONG_SHOT_WIDTH = 512


@dataclass(frozen=True, eq=False)
class Estimates:
    """One mixture against some graphs.

    ``joint[graph, component]`` is log(weight × P(g | component)), or −∞ for a component that was left out.
    The rest is by graph: the standard error of log P(g), a certain lower bound on it, and if it is exact.
    """

    joint: np.ndarray
    errors: np.ndarray
    at_least: np.ndarray
    exact: np.ndarray

    @property
    def log_probabilities(self) -> np.ndarray:
        return log_sum(self.joint)

    @classmethod
    def joined(cls, parts: Sequence["Estimates"], components: int) -> "Estimates":
        """The estimates of all these parts' graphs, in order."""
        none = cls(np.empty((0, components)), np.empty(0), np.empty(0), np.empty(0, bool))
        return cls(
            *(np.concatenate([getattr(part, item.name) for part in (none, *parts)]) for item in fields(cls))
        )


def estimate(
    mixtures: Sequence[Mixture],
    graphs: Sequence[nx.Graph],
    goal: Goal,
    *,
    samples: int = SAMPLES,
    runs: int = RUNS,
    seed: int = 0,
) -> list[Estimates]:
    """The estimates under each of a model's mixtures. To score, small cases are listed exactly."""
    table = _Table(mixtures, graphs, goal, samples, runs, seed)
    if goal == "score":
        table.list_small_cases()
    table.weigh_quickly()
    for g in range(len(graphs)):
        table.settle(g)
    return [table.of_class(k) for k in range(len(mixtures))]


class _Table:
    """What is known so far, as [graph, component] over all classes, with weights and priors included.

    ``promise`` is about what a component would give the graph if it were one of its own, and
    ``left_out`` the most that was hoped of one that was not weighed.
    """

    def __init__(
        self,
        mixtures: Sequence[Mixture],
        graphs: Sequence[nx.Graph],
        goal: Goal,
        samples: int,
        runs: int,
        seed: int,
    ) -> None:
        schema = mixtures[0].schema
        self.graphs, self.batch = graphs, encode(graphs, schema)
        self.goal: Goal = goal if len(mixtures) > 1 else "score"
        self.samples, self.runs, self.seed = samples, runs, seed
        self.components = [component for mixture in mixtures for component in mixture.components]
        self.factors = [factors_of(component, schema) for component in self.components]
        self.class_of = np.repeat(np.arange(len(mixtures)), [len(item.components) for item in mixtures])
        self.log_priors = np.log([max(item.prior, 1e-300) if len(mixtures) > 1 else 1 for item in mixtures])
        with np.errstate(divide="ignore"):
            self.log_weights = (
                np.log([item.weight for item in self.components]) + self.log_priors[self.class_of]
            )
        shape = len(graphs), len(self.components)
        self.joint, self.at_least, self.promise, self.left_out = np.full((4, *shape), -np.inf)
        self.errors = np.zeros(shape)
        self.exact = np.tile(np.isneginf(self.log_weights), (len(graphs), 1))

    def _offsets(self, c: int) -> np.ndarray:
        return self.log_weights[c] + self.factors[c].constant - self.batch.log_symmetries

    def list_small_cases(self) -> None:
        for c, (component, factors) in enumerate(zip(self.components, self.factors, strict=True)):
            counts = [correspondence_count(n, component.size) for n in self.batch.sizes.tolist()]
            small = np.flatnonzero([count <= EXACT_LIMIT for count in counts])
            totals = samplers.exact_totals(self.batch, factors.tables(self.batch), small)
            self.joint[small, c] = self.at_least[small, c] = totals + self._offsets(c)[small]
            self.exact[small, c] = True

    def weigh_quickly(self) -> None:
        if self.exact.all():
            return
        fits, doubt = self._screen()
        # Structure can make up for so many nats: more in a larger graph, and most where it alone decides.
        reach = np.where(doubt > 0, 0.8, 0.2) * self.batch.parts[:, None]
        weighed = self._leading(fits, _ALWAYS_WEIGHED)
        self._run(weighed, 0)
        with np.errstate(invalid="ignore"):
            added = np.where(np.isfinite(self.joint), self.joint - fits, -np.inf).max(1, keepdims=True)
            hoped = np.where(np.isfinite(added), fits + added + reach, np.inf)
        margin = _NEAR if self.goal == "classify" else 3 * _NEAR
        behind = ~weighed & ~self.exact & (hoped < self.joint.max(1, keepdims=True) - margin)
        self.left_out = np.where(behind, hoped, -np.inf)
        self._run(~weighed & ~behind, 0)
        near = self.joint >= self.joint.max(1, keepdims=True) - reach - margin
        wanted = near & self._leading(self.joint, _WEIGHED_TWICE) | self._leading(self.joint, 1)
        first = self.joint.copy()
        close = first > first.max(1, keepdims=True) - 2
        self._run(wanted & (close | (doubt > 0) | (self.errors > 0.1) | np.isneginf(first)), 1)
        with np.errstate(invalid="ignore"):
            moved = np.nan_to_num(np.minimum(abs(self.joint - first), 10)) * np.where(doubt > 0, 0.5, 0.1)
        leaders = (-self.joint).argsort(1, kind="stable").argsort(1) < _DOUBTED
        self.errors = np.sqrt(self.errors**2 + moved**2 + (doubt * leaders) ** 2) * ~self.exact

    def _screen(self) -> tuple[np.ndarray, np.ndarray]:
        """The ``fits`` and the ``doubt`` of every pair. Those in doubt also get their ``promise``."""
        fits, doubt = np.empty((2, *self.joint.shape))
        for c, factors in enumerate(self.factors):
            found = screen(self.batch, factors.tables(self.batch))
            fits[:, c], doubt[:, c] = found.fits + self._offsets(c), found.doubt
            if found.doubt.any():
                typical = fits[:, c] - found.choices - _edge_entropy(self.components[c], factors)
                self.promise[:, c] = np.where(found.doubt, typical + self.batch.log_automorphisms, -np.inf)
        return fits, doubt

    def _leading(self, values: np.ndarray, count: int) -> np.ndarray:
        """A mask of each graph's highest values in each class."""
        mask = np.zeros(values.shape, bool)
        for k in range(len(self.log_priors)):
            columns = np.flatnonzero(self.class_of == k)
            highest = np.argsort(-values[:, columns], kind="stable")[:, :count]
            np.put_along_axis(mask, columns[highest], True, 1)
        return mask

    def _run(self, wanted: np.ndarray, stage: int) -> None:
        """One beam for each wanted pair. Its error is the share that it sampled."""
        batch, wanted = self.batch, wanted & ~self.exact
        position = np.arange(len(batch.order)) - np.repeat(batch.arrays.node_start[:-1], batch.sizes)
        uniforms, jitter = stream(self.seed, stage).random((batch.sizes.max(), 2))[position].T.copy()
        width = self.samples if stage else math.ceil(self.samples / 8)
        for c in np.flatnonzero(wanted.any(0)).tolist():
            rows, tables = np.flatnonzero(wanted[:, c]), self.factors[c].tables(batch)
            drawn = samplers.beam(
                batch, tables, uniforms, width, chosen=rows, jitter=jitter if stage else None
            )
            drawn, offsets = drawn.of_graphs(rows), self._offsets(c)[rows]
            certain = np.maximum(log_sum(drawn.own_weights) + offsets, self.at_least[rows, c])
            values = np.maximum(log_sum(drawn.log_weights) + offsets, certain)
            with np.errstate(invalid="ignore"):
                errors = np.maximum(-np.expm1(certain - values), 0 if stage else _NARROW_ERROR)
            self.errors[rows, c] = np.where(np.isfinite(values), errors, 0)
            self.joint[rows, c], self.at_least[rows, c] = values, certain

    def settle(self, g: int) -> None:
        """Widen beams for one graph until it is no longer in doubt, or its work is spent."""
        pools: dict[int, BeamPool] = {}
        closed, alone = self.exact[g].copy(), None
        # A small graph between two classes of many components stays a close call, however long it is weighed.
        budget = MOST_WORK if self.goal == "score" else min(MOST_WORK, 60 * int(self.batch.sizes[g]) ** 4)
        while (c := self._next(g, closed, pools)) is not None:
            alone = alone or encode([self.graphs[g]], self.batch.schema)
            if c not in pools:
                pools[c] = BeamPool(pairing_of(alone, self.factors[c]), self.seed, self.samples, self.runs)
            spent = sum(pool.work for pool in pools.values())
            if spent and not pools[c].can_widen(budget - spent):
                closed[c] = True
                continue
            found = pools[c].widen()
            self.at_least[g, c] = max(self.at_least[g, c], found.at_least + self.log_weights[c])
            self.joint[g, c] = max(self.at_least[g, c], found.log_probability + self.log_weights[c])
            self.errors[g, c] = self.errors[g, c] if found.error is None else found.error

    def _next(self, g: int, closed: np.ndarray, pools: dict[int, BeamPool]) -> int | None:
        """The component to work on: the least tried long shot, or else the chief source of doubt."""
        joint, errors = self.joint[g], self.errors[g]
        best = joint.max()
        long_shots = np.flatnonzero(
            ~closed & ((self.promise[g] > best + _LONG_SHOT_GAIN) | (best == -np.inf))
        )
        settled = {c for c in pools if errors[c] < 0.5 and joint[c] > -np.inf}
        widths = {
            c: pools[c].next_width if c in pools else 0 for c in long_shots.tolist() if c not in settled
        }
        if open_shots := [c for c, width in widths.items() if width <= _LONG_SHOT_WIDTH]:
            return min(open_shots, key=lambda c: (widths[c], -joint[c]))
        if best == -np.inf:
            return None
        # An estimate is more often too low than too high, so each component is taken at its most hopeful.
        shares, hopeful = np.exp(joint - best), np.exp(np.minimum(joint - best + 2 * errors, 50))
        doubt = errors * hopeful / (shares.sum() - shares + hopeful)
        if self.goal == "score":
            doubt /= TOLERANCE
        else:
            by_class = np.bincount(self.class_of, shares)
            rivals = (by_class.sum() - by_class)[self.class_of] * np.exp(np.minimum(2 * errors, 50))
            doubt *= rivals / (rivals + by_class[self.class_of] + 1e-300) / _POSTERIOR_TOLERANCE
        doubt[closed] = 0
        return int(doubt.argmax()) if doubt @ doubt > 1 else None

    def of_class(self, k: int) -> Estimates:
        own, prior = self.class_of == k, self.log_priors[k]
        joint, exact = self.joint[:, own] - prior, np.asarray(self.exact[:, own].all(1))
        errors = np.sqrt(((normalised(joint) * self.errors[:, own]) ** 2).sum(1))
        unweighed = normalised(np.column_stack([log_sum(self.left_out[:, own]), self.joint[:, own]]))[:, 0]
        errors = np.where(exact, 0, np.maximum(np.hypot(errors, unweighed), LEAST_ERROR))
        return Estimates(joint, errors, log_sum(self.at_least[:, own] - prior), exact)


def _edge_entropy(component: Component, factors: LogFactors) -> float:
    """What the component's own graphs pay, on average, for which of their pairs are joined."""
    empty, presence = np.exp(factors.no_edge[:-1, :-1]), component.presence[:-1]
    chances = np.stack([empty, 1 - empty])
    return float(-presence @ (chances * np.log(np.maximum(chances, 1e-300))).sum(0) @ presence / 2)
