"""The grammars' side of an evaluation: the model that ``induce --by-class`` gives for the training graphs."""

import time
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import networkx as nx
import numpy as np

from core.classifying.classification import classify_with_grammar
from core.classifying.learning import ClassLearner
from core.evaluation.outcomes import Decision
from core.evaluation.splits import Trial
from core.grammar.classes import class_positions
from core.grammar.induction.api import induce
from core.grammar.induction.options import InductionOptions
from core.notices import collected
from core.numbers import plural
from core.parallel import Jobs, at_most, ordered_map
from core.progress import Progress

_WIDEST, _WIDE_SHARE, _LOOKED_AT = 3, 0.05, 100


class _GrammarTask(NamedTuple):
    training: list[nx.Graph]
    labels: list[int]
    test: list[nx.Graph]
    seed: int


def are_too_wide(graphs: Sequence[nx.Graph]) -> bool:
    """Whether more than a few seem to have a treewidth at which parsing takes seconds, or fails."""
    spread = graphs[:: -(-len(graphs) // _LOOKED_AT)]
    widths = [nx.approximation.treewidth_min_degree(nx.Graph(graph.edges()))[0] for graph in spread]
    return sum(width > _WIDEST for width in widths) > _WIDE_SHARE * len(widths)


def grammar_decisions(
    graphs: Sequence[nx.Graph],
    labels: np.ndarray,
    trials: Sequence[Trial],
    *,
    work: float,
    seed: int,
    jobs: Jobs,
    progress: Progress,
) -> list[Decision]:
    """A test graph that cannot be parsed gets the priors. It is counted as ``guessed``, as is a tie."""
    tasks = []
    for trial in trials:
        order = np.sort(trial.training)
        training, test = [graphs[g] for g in order], [graphs[g] for g in trial.test]
        tasks.append(_GrammarTask(training, labels[order].tolist(), test, seed + trial.split))
    decisions = []
    for decision in ordered_map(partial(_decide, work), tasks, at_most(jobs, len(tasks))):
        decisions.append(decision)
        progress(len(decisions), len(tasks))
    return decisions


def _decide(work: float, task: _GrammarTask) -> Decision:
    started, options = time.process_time(), InductionOptions(work=work, seconds=np.inf, seed=task.seed)
    with collected():  # They would number the graphs within this split.
        learned = ClassLearner(task.training, options, task.labels).weigh(induce(task.training, options))
        finished = time.process_time()
        found = classify_with_grammar(learned.grammar, task.test)
    costs = -found.log_posteriors[:, class_positions(found.classes, range(len(found.classes)))]
    setting = f"{plural(len(learned.shared.grammar.rules), 'shared rule')}, {learned.weighting}"
    seconds = finished - started, time.process_time() - finished
    return Decision(costs, setting, *seconds, guessed=int((~found.classified | found.uncertain).sum()))
