"""Greedy pruning of nodes and components by message length.

With 100 graphs a parameter costs 1.38 nats. If a node has three, and the graphs lose 2.5 nats without it,
then removing it saves 1.6. As on Torsello and Rossi's slide "Minimum Message Length Criterion", the loss is
worked out from the correspondences that were already sampled, and the best removal is tried first.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.mixture.learning.em import EStep, Trainer
from core.mixture.learning.message_length import parameter_cost
from core.mixture.matching.samplers import log_sum
from core.numbers import plural

_REFITS = 4  # The most EM iterations that a removal gets to prove itself.


@dataclass(frozen=True)
class PruningMove:
    """The removal of a whole component, or of ``nodes`` given as (component id, node id)."""

    component: int | None = None
    nodes: tuple[tuple[int, int], ...] = ()

    @property
    def description(self) -> str:
        """People count from 1."""
        if self.component is not None:
            return f"removed component {self.component + 1}"
        if len(self.nodes) == 1:
            return f"removed node {self.nodes[0][1] + 1} of component {self.nodes[0][0] + 1}"
        owners = sorted({component + 1 for component, _ in self.nodes})
        where = f"component{'s' * (len(owners) > 1)} {', '.join(map(str, owners))}"
        return f"removed {plural(len(self.nodes), 'node')} of {where}"


def component_savings(state: EStep) -> np.ndarray:
    """By how much removing each component would shorten the message, before any refit."""
    cost, savings = parameter_cost(len(state.batch)), []
    for c, component in enumerate(state.mixture.components):
        others = log_sum(np.delete(state.joint, c, axis=1)) - math.log(max(1 - component.weight, 1e-300))
        savings.append(others.sum() - state.log_likelihood + cost * state.parameters[c][0])
    return np.array(savings)


def node_savings(state: EStep, c: int) -> np.ndarray:
    """The same for each node of component c, from the correspondences that were already sampled."""
    from core.mixture.kernels.weights import removal_ratios

    matching, responsibility = state.matchings[c], state.responsibilities[:, c, None]
    shares = matching.shares * responsibility
    left = np.maximum(1 - shares.sum(1, keepdims=True), 0)
    tables = matching.factors.tables(state.batch)
    kept = left + removal_ratios(state.batch.arrays, tables, matching.matches, shares)
    change = np.log(np.maximum(kept, 1e-30)).sum(0)
    return change + parameter_cost(len(state.batch)) * state.parameters[c][1]


def candidate_moves(state: EStep) -> list[PruningMove]:
    """Moves worth a refit, most promising first."""
    components = state.mixture.components
    scored: list[tuple[float, PruningMove]] = []
    if len(components) > 1:
        savings = component_savings(state)
        for c in {int(savings.argmax()), int(np.argmin([item.weight for item in components]))}:
            scored.append((savings[c], PruningMove(component=components[c].id)))
    nodes = sorted(
        (
            (float(saving), (component.id, node_id))
            for c, component in enumerate(components)
            for saving, node_id in zip(node_savings(state, c), component.node_ids, strict=True)
        ),
        reverse=True,
    )
    gainful = [(saving, node) for saving, node in nodes if saving > 0]
    if len(gainful) > 1:
        together = _together(state, gainful)
        scored.append(
            (sum(saving for saving, _ in together), PruningMove(nodes=tuple(n for _, n in together)))
        )
    scored += [(saving, PruningMove(nodes=(node,))) for saving, node in nodes[:1]]
    return list(dict.fromkeys(move for _, move in sorted(scored, key=lambda pair: -pair[0])))


def _together(
    state: EStep, gainful: list[tuple[float, tuple[int, int]]]
) -> list[tuple[float, tuple[int, int]]]:
    """The better half of each component's removals, since two nodes that share a job both look spare."""
    together = []
    for component in state.mixture.components:
        own = [item for item in gainful if item[1][0] == component.id]
        together += own[: math.ceil(len(own) / 2)]
    return together


def _applied(trainer: Trainer, state: EStep, move: PruningMove) -> EStep:
    components, matchings = [], []
    for component, matching in zip(state.mixture.components, state.matchings, strict=True):
        if component.id == move.component:
            continue
        removed = {component.node_ids.index(node) for owner, node in move.nodes if owner == component.id}
        if removed:
            component = component.without_nodes(removed)
        if removed or move.component is not None:
            matching = trainer.match(component)
        components.append(component)
        matchings.append(matching)
    return replace(state, mixture=state.mixture.with_components(components), matchings=matchings)


def prune(trainer: Trainer, state: EStep) -> tuple[PruningMove, EStep] | None:
    """The first move that shortens the message. A move is refitted before it is rejected."""
    for move in candidate_moves(state):
        trial = _applied(trainer, state, move)
        for refits_left in range(_REFITS, -1, -1):
            if trial.message_length < state.message_length:
                return move, trial
            if not refits_left:
                break
            before, trial = trial.message_length, trainer.iterate(trial, thorough=False)
            shortfall = trial.message_length - state.message_length
            if shortfall > 0 and shortfall > refits_left * (before - trial.message_length):
                break
    return None
