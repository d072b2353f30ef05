"""The mixture's side of an evaluation. Like the baselines, it is tuned on the training graphs only."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import networkx as nx
import numpy as np

from core.evaluation.baselines import merit
from core.evaluation.outcomes import Decision
from core.evaluation.splits import Trial
from core.mixture.classification import classify_graphs
from core.mixture.compilation import warm_up
from core.mixture.learning.attribute_choice import choose_attributes
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.running import learn_mixtures
from core.mixture.model import MixtureModel
from core.numbers import plural
from core.parallel import Jobs, at_most, ordered_map
from core.progress import Progress

FOLDS = 3
SHARES = (0.0, 0.25, 0.5)
"""The sizes to try, in components for each training graph of a class. There is always one."""
_MOST_COUNTED = 16
_ITERATIONS = 6
_BEAM = 8

load_kernels = cache(warm_up)


@dataclass(frozen=True, eq=False)
class _Task:
    training: list[nx.Graph]
    labels: np.ndarray
    test: list[nx.Graph]
    split: int


@dataclass(frozen=True)
class Contender:
    """``kinds`` names each attribute's model.

    A short message is not the same as a good classifier: with few graphs, pruning leaves one component where
    several tell classes apart better. So a ``tuned`` contender does not prune, and chooses the number of
    components by cross-validation.
    """

    kinds: Mapping[str, str]
    tuned: bool
    seed: int

    def decisions(
        self,
        graphs: Sequence[nx.Graph],
        labels: np.ndarray,
        trials: Sequence[Trial],
        jobs: Jobs,
        progress: Progress,
    ) -> list[Decision]:
        tasks = [
            _Task([graphs[g] for g in t.training], labels[t.training], [graphs[g] for g in t.test], t.split)
            for t in trials
        ]
        decisions = []
        for decision in ordered_map(self._decide, tasks, at_most(jobs, len(tasks))):
            decisions.append(decision)
            progress(len(decisions), len(tasks))
        return decisions

    def _decide(self, task: _Task) -> Decision:
        load_kernels()
        started, seed = time.process_time(), self.seed + task.split
        share = self._best_share(task, seed) if self.tuned else None
        model = self._learn(task.training, task.labels, share, seed)
        learned = time.process_time()
        costs = self._costs(model, task.test, seed)
        components = plural(sum(len(mixture.components) for mixture in model.mixtures), "component")
        setting = f"{components}, {'by cross-validation' if self.tuned else 'pruned by message length'}"
        return Decision(costs, setting, learned - started, time.process_time() - learned)

    def _learn(
        self, graphs: Sequence[nx.Graph], labels: np.ndarray, share: float | None, seed: int
    ) -> MixtureModel:
        options = LearningOptions(seed=seed)
        if share is not None:
            size = _component_count(labels, share)
            options = replace(options, components=size, prune=False, iterations=_ITERATIONS, samples=_BEAM)
        present = {note.key: self.kinds[note.key] for note in choose_attributes(graphs).notes}
        return learn_mixtures(graphs, options, attributes=present)

    def _costs(self, model: MixtureModel, graphs: Sequence[nx.Graph], seed: int) -> np.ndarray:
        narrow: dict[str, Any] = {"samples": _BEAM} if self.tuned else {}
        return -classify_graphs(model, graphs, seed=seed, **narrow).log_posteriors

    def _best_share(self, task: _Task, seed: int) -> float:
        """Of equals, the fewest components win."""
        if np.bincount(task.labels).max() < FOLDS:
            return SHARES[0]
        distinct = {_component_count(task.labels, share): share for share in reversed(SHARES)}
        return max(sorted(distinct.values()), key=lambda share: self._validated(task, share, seed))

    def _validated(self, task: _Task, share: float, seed: int) -> float:
        labels = task.labels
        folds = (np.arange(len(labels)) - labels.searchsorted(labels)) % FOLDS
        folds[np.bincount(labels)[labels] == 1] = -1  # The only graph of a class always trains.
        costs = np.zeros((len(labels), labels.max() + 1))
        for fold in range(FOLDS):
            kept, held = (np.flatnonzero(mask) for mask in (folds != fold, folds == fold))
            model = self._learn([task.training[g] for g in kept], labels[kept], share, seed)
            costs[held] = self._costs(model, [task.training[g] for g in held], seed)
        return merit(costs[folds >= 0], labels[folds >= 0])


def _component_count(labels: np.ndarray, share: float) -> int:
    return max(1, math.ceil(share * min(np.median(np.bincount(labels)), _MOST_COUNTED)))
