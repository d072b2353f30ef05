"""The last step of a search: the exact parser's word on the tidy grammar."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from core.grammar.em import EMOptions, em_steps
from core.grammar.forest import build_forest
from core.grammar.induction.fitting import OutOfTime
from core.grammar.induction.results import Induced
from core.graphs.hypergraph import Hypergraph

_UNITS_PER_SECOND = 100_000
"""Less work than the parser does in a second, so that no one graph can overrun the time."""
_REFIT = EMOptions(iterations=10, tolerance=0.01, prior=0.01)


def checked(best: Induced, graphs: Sequence[Hypergraph], seconds_left: Callable[[], float]) -> Induced:
    """``best`` with its exact log-likelihood, or as it is if that takes too long."""
    grammar = best.grammar
    allowed = seconds_left()
    if allowed <= 0:
        return best

    def watch(done: int, total: int) -> None:
        # The other half is for packing and weighing the forest.
        if seconds_left() < allowed / 2:
            raise OutOfTime

    try:
        forest = build_forest(
            grammar, graphs, budget=int(min(allowed, 30) * _UNITS_PER_SECOND) + 1, progress=watch
        )
    except OutOfTime:
        return best
    if any(score.status == "too_hard" for score in forest.failures.values()):
        return best
    if not best.fallback_rules:  # EM would take the fallback's weight away.
        for step in em_steps(grammar, forest.e_step(), _REFIT):
            grammar = grammar.with_weights(step.weights)
            if seconds_left() < allowed / 4:
                break
    logs = forest.log_probabilities(grammar.weights)
    logs = logs[logs > -np.inf]
    return replace(
        best, log_likelihood=float(logs.sum()), graphs_scored=len(logs), exact=True, _source=grammar
    )
