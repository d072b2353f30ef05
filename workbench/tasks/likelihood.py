"""The likelihood of the data, for the Grammar page. A change of weights needs no new parse."""

import pickle
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.errors import InputError
from core.grammar.forest import DEFAULT_BUDGET, build_forest
from core.grammar.rules import Grammar
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset

TOO_SLOW = "it takes too long to follow here, so use the Learn page"
_MOST_SECONDS = 8


class Likelihood(NamedTuple):
    """``value`` is the sum of the logs over the ``used`` graphs, which are those with a probability."""

    value: float
    used: int


def parse_briefly(grammar: Grammar, data: Dataset) -> bytes:
    """The packed forest. Nobody has asked for this work, so it gives up early."""
    grammar.require_defined()
    graphs = [data.hypergraph(index) for index in range(len(data))]
    report, deadline = stage("parsing"), None

    def progress(done: int, total: int) -> None:
        nonlocal deadline
        deadline = deadline or time.process_time() + _MOST_SECONDS
        if time.process_time() > deadline:
            raise InputError(TOO_SLOW)
        report(done, total)

    return pickle.dumps(build_forest(grammar, graphs, budget=DEFAULT_BUDGET // 10, progress=progress))


def weigh(packed: bytes, weights: Sequence[float]) -> Likelihood:
    logs = pickle.loads(packed).log_probabilities(weights)
    possible = logs[logs > -np.inf]
    return Likelihood(float(possible.sum()), len(possible))
