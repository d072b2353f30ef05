"""Gives each graph its most probable class, under a grammar with classes.

By Bayes' rule, P(class | g) = P(g, class) / P(g). One parse finds the derivations of all classes. Weighing it
with the other classes' priors set to 0 gives P(g, class). With P(g, A) = 0.03 and P(g, B) = 0.01, the graph
goes to A with probability 0.75. ``sizes`` and ``number`` lines multiply both alike, so they play no part.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import networkx as nx
import numpy as np
from scipy.special import logsumexp

from core.classifying.narrowing import Narrowed, attempts
from core.grammar.api import hypergraphs
from core.grammar.classes import ClassName, class_positions, require_classes, weights_within
from core.grammar.forest import Forest
from core.grammar.forest.arrays import Indices, Values
from core.grammar.forest.failures import require_same_direction
from core.grammar.forest.shards import ShardedForest
from core.grammar.observations import as_parsed
from core.grammar.rules import Grammar
from core.grammar.training import graph_title
from core.mixture.attributes import label_key
from core.mixture.classification import Confusion
from core.mixture.learning.plan import class_of
from core.notices import notice
from core.numbers import plural
from core.parallel import Jobs
from core.progress import Progress, silent
from core.scores import Status

BUDGET = 1_000_000
"""The work allowed for one parse of one graph. It is less than for a score, since a beam's finds will do."""

_TIE = 1e-9


@dataclass(frozen=True, eq=False)
class GrammarClassification:
    """A grammar's view of some graphs. Rows are graphs, and ``classes`` orders the columns.

    ``joint`` is log P(g, class), or a lower bound where the status is "estimate". A graph that is
    "impossible" or "too_hard" has a reason and no predicted class, and its posteriors are the priors.
    """

    classes: tuple[ClassName, ...]
    priors: Values
    joint: Values
    statuses: tuple[Status, ...]
    reasons: tuple[str | None, ...]
    actual: tuple[ClassName | None, ...]

    @cached_property
    def classified(self) -> np.ndarray:
        return np.asarray(np.isfinite(self.joint).any(1))

    @cached_property
    def log_probabilities(self) -> Values:
        """log P(g), with the classes weighted by their priors."""
        return np.asarray(logsumexp(self.joint, 1))

    @cached_property
    def log_posteriors(self) -> Values:
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = self.joint - self.log_probabilities[:, None]
            return np.where(self.classified[:, None], logs, np.log(self.priors))

    @cached_property
    def posteriors(self) -> Values:
        return np.exp(self.log_posteriors)

    @cached_property
    def predicted_columns(self) -> Indices:
        """−1 for a graph that was not classified."""
        return np.where(self.classified, self.joint.argmax(1), -1)

    @cached_property
    def predicted(self) -> tuple[ClassName | None, ...]:
        return tuple(self.classes[column] if column >= 0 else None for column in self.predicted_columns)

    @cached_property
    def uncertain(self) -> np.ndarray:
        """By graph: whether another class is just as probable as the predicted one."""
        logs = self.log_posteriors
        return self.classified & ((logs > logs.max(1, keepdims=True) - _TIE).sum(1) > 1)

    @cached_property
    def actual_columns(self) -> Indices:
        """Each graph's own class, or −1 if it has none that the model knows."""
        return class_positions(self.classes, self.actual)

    @cached_property
    def correct(self) -> np.ndarray:
        return self.classified & (self.predicted_columns == self.actual_columns)

    @property
    def accuracy(self) -> float | None:
        """Over the graphs that have a class. One that was not classified counts as an error."""
        known = sum(name is not None for name in self.actual)
        return int(self.correct.sum()) / known if known else None

    @cached_property
    def confusion(self) -> Confusion:
        """Rows are the classes, and any others that the graphs have. A last column None is for the rest."""
        rows: dict[str, ClassName | None] = {label_key(name): name for name in self.classes}
        members: dict[tuple[str, int], list[int]] = {}
        for g, (name, column) in enumerate(zip(self.actual, self.predicted_columns.tolist(), strict=True)):
            rows.setdefault(label_key(name), name)
            members.setdefault((label_key(name), column), []).append(g)
        columns = dict[int, ClassName | None](enumerate(self.classes))
        columns |= {} if self.classified.all() else {-1: None}
        cells = tuple(tuple(tuple(members.get((key, column), ())) for column in columns) for key in rows)
        return Confusion(tuple(rows.values()), tuple(columns.values()), cells)


def classify_with_grammar(
    model: Grammar,
    graphs: Sequence[nx.Graph],
    *,
    budget: int = BUDGET,
    exact: bool = False,
    jobs: Jobs = 1,
    progress: Progress = silent,
) -> GrammarClassification:
    """With ``exact``, a large grammar's narrower parts are not tried first. See ``classify_graphs``."""
    classes = require_classes(model)
    model.require_defined()
    structures = [as_parsed(model, graph) for graph in hypergraphs(graphs)]
    require_same_direction(model, structures)
    joint = np.full((len(structures), len(classes)), -np.inf)
    outcomes: dict[int, tuple[Status, str | None]] = {}
    waiting = dict(enumerate(structures))
    for part, own in attempts(model, waiting, exact=exact):
        forest = ShardedForest(
            part.grammar,
            [structures[g] for g in own],
            budget,
            jobs,
            lambda done, _: progress(len(outcomes) + done, len(structures)),
        )
        for g, (logs, status, reason) in zip(own, weigh_classes(part, forest), strict=True):
            if part.whole or status == "estimate":
                joint[g], outcomes[g] = logs, (status, reason)
                del waiting[g]
    ordered = [outcomes[g] for g in range(len(structures))]
    found = GrammarClassification(
        classes,
        np.array([model.weights[index] for index in model.alternatives[model.start]]),
        joint,
        tuple(status for status, _ in ordered),
        tuple(reason for _, reason in ordered),
        tuple(map(class_of, graphs)),
    )
    if len(missed := np.flatnonzero(~found.classified)):
        first = graph_title(missed[0], [str(graph.name) for graph in graphs])
        notice(
            f"{plural(len(missed), 'graph')} could not be classified. For {first}, {ordered[missed[0]][1]}."
        )
    return found


def weigh_classes(part: Narrowed, forest: Forest | ShardedForest) -> list[tuple[Values, Status, str | None]]:
    """By graph: log P(g, class) for each class, its status, and the reason if it has no class.

    Where only some derivations were found, each class needs one. A class without any is not ruled out.
    """
    choices = part.grammar.alternatives[part.grammar.start]
    possible = part.weights[list(choices)] > 0
    by_class = [forest.scores(weights_within(part.grammar, k, part.weights)) for k in range(len(choices))]
    found: list[tuple[Values, Status, str | None]] = []
    for scores in zip(*by_class, strict=True):
        bounds = [s.at_least if s.log_probability is None else s.log_probability for s in scores]
        logs = np.array([-np.inf if bound is None else bound for bound in bounds])
        if part.whole and scores[0].status != "too_hard" and logs.max() > -np.inf:
            found.append((logs, "exact", None))
        elif logs[possible].min() > -np.inf:
            found.append((logs, "estimate", None))
        else:
            found.append((np.full(len(logs), -np.inf), scores[0].status, scores[0].reason))
    return found
