"""The mixture's side of an evaluation: the very model that ``learn`` gives for the training graphs."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import networkx as nx
import numpy as np

from core.evaluation.outcomes import Decision
from core.evaluation.splits import Trial
from core.mixture.attributes import Label
from core.mixture.classification import classify_graphs
from core.mixture.compilation import warm_up
from core.mixture.data.columns import columns_of
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.plan import plan_learning
from core.mixture.learning.running import run_plan
from core.mixture.learning.selection import title_of
from core.notices import collected
from core.numbers import plural
from core.parallel import Jobs, at_most, ordered_map
from core.progress import Progress

load_kernels = cache(warm_up)


class _Task(NamedTuple):
    training: list[nx.Graph]
    test: list[nx.Graph]
    split: int


@dataclass(frozen=True)
class Contender:
    """``classes`` orders the columns of its decisions. The seed of ``options`` is that of the first split.

    With ``multigraph``, models allow for loops and parallel edges even if only test graphs have them.
    """

    classes: Sequence[Label]
    options: LearningOptions
    attributes: Mapping[str, str]
    multigraph: bool

    def decisions(
        self, graphs: Sequence[nx.Graph], trials: Sequence[Trial], jobs: Jobs, progress: Progress
    ) -> list[Decision]:
        tasks = [
            _Task([graphs[g] for g in np.sort(t.training)], [graphs[g] for g in t.test], t.split)
            for t in trials
        ]
        decisions = []
        for decision in ordered_map(self._decide, tasks, at_most(jobs, len(tasks))):
            decisions.append(decision)
            progress(len(decisions), len(tasks))
        return decisions

    def _decide(self, task: _Task) -> Decision:
        load_kernels()
        started, options = time.process_time(), replace(self.options, seed=self.options.seed + task.split)
        present = {name for column in columns_of(task.training) for name in (column.key, column.name)}
        overrides = {name: kind for name, kind in self.attributes.items() if name in present}
        learned = run_plan(
            plan_learning(task.training, options, attributes=overrides, multigraph=self.multigraph)
        )
        model, finished = learned.model, time.process_time()
        with collected():  # They would number the graphs within this split.
            result = classify_graphs(model, task.test, seed=options.seed)
        costs = -result.log_posteriors[:, [model.find(name) or 0 for name in self.classes]]
        components = plural(sum(len(mixture.components) for mixture in model.mixtures), "component")
        setting = f"{components}, the {title_of(learned.choice.ensemble if learned.choice else 'none')}"
        return Decision(costs, setting, finished - started, time.process_time() - finished)
