"""The likelihood of the data, for the Grammar page. A change of weights needs no new parse."""

import math
import pickle
import time
from dataclasses import replace
from typing import NamedTuple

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


def weigh(packed: bytes, grammar: Grammar) -> Likelihood:
    """The grammar has the ``structure`` of the one that was parsed with."""
    scores = replace(pickle.loads(packed), grammar=grammar).scores()
    logs = [score.log_probability for score in scores if score.log_probability is not None]
    return Likelihood(math.fsum(logs), len(logs))
