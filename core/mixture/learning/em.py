"""One E step and one M step, on the graphs of one class.

The E step shares each graph among the components and their correspondences, by their posterior. A lone node
that is model node 0 with the chance 0.84 counts as 0.84 of a sighting of it. The M step refits every
parameter to those counts. This is the loop on Torsello and Rossi's slide "Learning the Model".
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.mixture.data.batch import GraphBatch
from core.mixture.learning.counts import Counts, count, parameter_counts
from core.mixture.learning.m_step import Background, background_of, fit_component
from core.mixture.learning.message_length import message_length
from core.mixture.matching import samplers
from core.mixture.matching.factors import LogFactors, factors_of
from core.mixture.matching.samplers import log_sum, normalised
from core.mixture.model import Component, Mixture

_HOPELESS = 12.0  # Nats behind a graph's best component, past which a component may skip it for a turn.


@dataclass(frozen=True, eq=False)
class Matching:
    """One component against every graph: log P(g | component), and each correspondence's share of it."""

    factors: LogFactors
    matches: np.ndarray
    shares: np.ndarray
    log_probabilities: np.ndarray


@dataclass(frozen=True, eq=False)
class EStep:
    """A mixture, and what the graphs look like under it. Arrays are [graph, component]."""

    mixture: Mixture
    batch: GraphBatch
    matchings: list[Matching]

    @cached_property
    def joint(self) -> np.ndarray:
        weights = [component.weight for component in self.mixture.components]
        with np.errstate(divide="ignore"):
            return np.array([matching.log_probabilities for matching in self.matchings]).T + np.log(weights)

    @cached_property
    def log_probabilities(self) -> np.ndarray:
        return log_sum(self.joint)

    @cached_property
    def log_likelihood(self) -> float:
        return float(self.log_probabilities.sum())

    @cached_property
    def responsibilities(self) -> np.ndarray:
        return normalised(self.joint, self.log_probabilities)

    @cached_property
    def counts(self) -> list[Counts]:
        return [
            count(self.batch, item.matches, item.shares * responsibility[:, None], len(item.factors.absent))
            for item, responsibility in zip(self.matchings, self.responsibilities.T, strict=True)
        ]

    @cached_property
    def parameters(self) -> list[tuple[float, np.ndarray]]:
        return [parameter_counts(counts, self.batch.schema) for counts in self.counts]

    @cached_property
    def message_length(self) -> float:
        parameters = sum(total for total, _ in self.parameters)
        return message_length(parameters, len(self.batch), self.log_likelihood)


@dataclass(frozen=True, eq=False)
class Trainer:
    """Graphs and their random numbers. Each E-step uses the same ones, so equal models score equally."""

    batch: GraphBatch
    uniforms: np.ndarray
    samples: int
    best_match: bool = False
    threads: int = 1

    @cached_property
    def background(self) -> Background:
        return background_of(self.batch)

    @property
    def has_numbers(self) -> bool:
        """Numbers on nodes settle most of a correspondence. Structure and labels leave many open."""
        return bool(self.batch.schema.nodes.numeric)

    def match(self, component: Component, chosen: np.ndarray | None = None) -> Matching:
        factors = factors_of(component, self.batch.schema)
        tables = factors.tables(self.batch)
        particles = samplers.beam(
            self.batch, tables, self.uniforms, self.samples, chosen=chosen, threads=self.threads
        )
        if self.best_match:
            particles = samplers.best_only(particles, self.batch, tables)
        return self._matching(factors, particles)

    def _matching(self, factors: LogFactors, particles: samplers.Particles) -> Matching:
        totals = log_sum(particles.log_weights)
        shares = normalised(particles.log_weights, totals)
        log_probabilities = totals + (factors.constant - self.batch.log_symmetries)
        return Matching(factors, particles.matches, shares, log_probabilities)

    def expect(self, mixture: Mixture) -> EStep:
        return EStep(mixture, self.batch, [self.match(component) for component in mixture.components])

    def maximise(self, state: EStep) -> Mixture:
        pairs = zip(state.mixture.components, state.counts, strict=True)
        fitted = [fit_component(counts, self.background, old.id, old.node_ids) for old, counts in pairs]
        return state.mixture.with_components(fitted)

    def sharpened(self, state: EStep) -> EStep:
        """The same state with each graph's best correspondences alone. An M-step from it is hard EM."""
        matchings = []
        for item in state.matchings:
            found = samplers.Particles(item.matches, np.where(item.shares > 0, 0.0, -np.inf))
            best = samplers.best_only(found, self.batch, item.factors.tables(self.batch))
            matchings.append(self._matching(item.factors, best))
        return replace(state, matchings=matchings)

    def iterate(self, state: EStep, *, thorough: bool = True) -> EStep:
        """An M-step and an E-step. Unless ``thorough``, components skip graphs that were far from them."""
        mixture = self.maximise(state)
        if thorough or len(mixture.components) == 1:
            return self.expect(mixture)
        near = state.joint >= state.log_probabilities[:, None] - _HOPELESS
        matchings = []
        for component, before, wanted in zip(mixture.components, state.matchings, near.T, strict=True):
            matching = self.match(component, np.flatnonzero(wanted))
            np.copyto(matching.log_probabilities, before.log_probabilities, where=~wanted)
            matchings.append(matching)
        return EStep(mixture, self.batch, matchings)
