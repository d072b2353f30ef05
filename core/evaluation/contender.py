"""The mixture's side of an evaluation. Like the baselines, it is tuned on the training graphs only."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import networkx as nx
import numpy as np

from core.evaluation.baselines import merit
from core.evaluation.outcomes import Decision
from core.evaluation.splits import Trial
from core.mixture.choosing import choose_attributes
from core.mixture.classification import classify_graphs
from core.mixture.compilation import warm_up
from core.mixture.learning import LearningOptions
from core.mixture.model import MixtureModel
from core.mixture.training import learn_mixtures
from core.numbers import plural
from core.parallel import ordered_map
from core.progress import Progress

FOLDS = 3
MOST_COMPONENTS = 8
_UNPRUNED_ITERATIONS = 8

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
    several tell classes apart better. So a ``tuned`` contender also tries one unpruned component for every
    two graphs, and keeps whichever does better in cross-validation.
    """

    kinds: Mapping[str, str]
    tuned: bool
    seed: int

    def decisions(
        self,
        graphs: Sequence[nx.Graph],
        labels: np.ndarray,
        trials: Sequence[Trial],
        jobs: int,
        progress: Progress,
    ) -> list[Decision]:
        tasks = [
            _Task([graphs[g] for g in t.training], labels[t.training], [graphs[g] for g in t.test], t.split)
            for t in trials
        ]
        decisions = []
        for decision in ordered_map(self._decide, tasks, min(jobs, len(tasks))):
            decisions.append(decision)
            progress(len(decisions), len(tasks))
        return decisions

    def _decide(self, task: _Task) -> Decision:
        load_kernels()
        started, seed = time.process_time(), self.seed + task.split
        prune = True
        if self.tuned and np.bincount(task.labels).max() >= FOLDS:
            prune = self._validated(task, True, seed) >= self._validated(task, False, seed)
        model = self._learn(task.training, task.labels, prune, seed)
        learned = time.process_time()
        costs = -classify_graphs(model, task.test, seed=seed).log_posteriors
        components = plural(sum(len(mixture.components) for mixture in model.mixtures), "component")
        setting = f"{components}, {'pruned by message length' if prune else 'unpruned'}"
        return Decision(costs, setting, learned - started, time.process_time() - learned)

    def _learn(self, graphs: Sequence[nx.Graph], labels: np.ndarray, prune: bool, seed: int) -> MixtureModel:
        options = LearningOptions(seed=seed)
        if not prune:
            components = min(math.ceil(np.median(np.bincount(labels)) / 2), MOST_COMPONENTS)
            options = LearningOptions(
                components=components, prune=False, iterations=_UNPRUNED_ITERATIONS, seed=seed
            )
        present = {note.key: self.kinds[note.key] for note in choose_attributes(graphs).notes}
        return learn_mixtures(graphs, options, attributes=present)

    def _validated(self, task: _Task, prune: bool, seed: int) -> float:
        labels = task.labels
        folds = (np.arange(len(labels)) - labels.searchsorted(labels)) % FOLDS
        folds[np.bincount(labels)[labels] == 1] = -1  # The only graph of a class always trains.
        costs = np.zeros((len(labels), labels.max() + 1))
        for fold in range(FOLDS):
            kept, held = (np.flatnonzero(mask) for mask in (folds != fold, folds == fold))
            model = self._learn([task.training[g] for g in kept], labels[kept], prune, seed)
            costs[held] = -classify_graphs(model, [task.training[g] for g in held], seed=seed).log_posteriors
        return merit(costs[folds >= 0], labels[folds >= 0])
