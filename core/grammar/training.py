"""EM on parsed graphs: which of them it can use, and what comes of it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from core.errors import InputError
from core.grammar.em import (
    EMOptions,
    EMStep,
    Maximiser,
    Parameters,
    Validation,
    Vector,
    best_run,
    em_steps,
    starting_weights,
)
from core.grammar.forest import Forest
from core.grammar.forest.shards import ShardedForest
from core.grammar.observations import factors
from core.grammar.rules import Grammar
from core.grammar.supervised import SupervisedForest
from core.grammar.training_record import with_training_record
from core.graphs.hypergraph import Hypergraph
from core.notices import notice
from core.numbers import plural
from core.scores import Score

AnyForest = Forest | ShardedForest | SupervisedForest

_MOST_LISTED = 5


class MostlyUnusable(InputError):
    """More than half of the graphs have no probability."""


@dataclass(frozen=True)
class Fit:
    r"""What ``fit`` returns.

    Attributes
    ----------
    grammar : Grammar
        With the weights, sizes and numbers of the best run.
    steps : tuple of EMStep
        Those of every run. ``best`` is the last of the best run.
    skipped : dict of int to Score
        The graphs that were left out, by index. Each score has the reason.

    Examples
    --------
    >>> import core, networkx as nx
    >>> paths = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b) [0.25]\n<S>(a) -> [0.75]")
    >>> fit = core.fit(paths, [nx.path_graph(4, nx.DiGraph)])
    >>> fit.converged, [round(value, 2) for value in fit.log_likelihoods]
    (True, [-4.45, -2.25, -2.25])
    """

    grammar: Grammar
    steps: tuple[EMStep, ...]
    skipped: dict[int, Score]

    @classmethod
    def from_steps(cls, grammar: Grammar, steps: Sequence[EMStep], skipped: dict[int, Score]) -> Fit:
        return cls(best_run(steps)[-1].fitted(grammar), tuple(steps), skipped)

    @property
    def best(self) -> EMStep:
        """The last step of the best run. Its weights are ``grammar``'s."""
        return best_run(self.steps)[-1]

    @property
    def log_likelihood(self) -> float:
        """Under ``grammar``, of the graphs that were not skipped."""
        return self.best.log_likelihood

    @property
    def log_likelihoods(self) -> list[float]:
        """The best run's, at the start and after each iteration."""
        return [step.log_likelihood for step in best_run(self.steps)]

    @property
    def converged(self) -> bool:
        return self.best.state == "converged"


class Training:
    """Graphs with no probability under the starting weights are ``skipped``. The others are ``used``.

    The graphs' ``names`` are for messages. Given the ``graphs`` too, the result has a training record.
    """

    def __init__(
        self,
        forest: AnyForest,
        options: EMOptions,
        names: Sequence[str] = (),
        graphs: Sequence[Hypergraph] = (),
    ) -> None:
        self.grammar, self._graphs = forest.grammar, graphs
        self.options = options
        self._start = next(starting_weights(self.grammar, options))
        self._names, self._validation_names = names, list[str]()
        self.used, self.skipped = _sort_out(forest.scores(self._start), "fit to", names)
        self.skipped_validation: dict[int, Score] = {}
        self._observations = forest.observations
        self._e_step = forest.e_step(self._start, self.used)
        self._validation: Validation | None = None

    def require_most_usable(self, way_out: str) -> None:
        """A fit to a few of the graphs says little about the data. ``way_out`` says how to ask for it."""
        if len(self.skipped) > len(self.used):
            index, score = next(iter(self.skipped.items()))
            raise MostlyUnusable(
                f"{len(self.skipped):,} of the {len(self.skipped) + len(self.used):,} graphs have no "
                f"probability, which is more than half; "
                f"for {graph_title(index, self._names)}, {score.reason}. "
                f"{way_out} to fit to the other {plural(len(self.used), 'graph')}"
            )

    def validate_on(self, forest: AnyForest, names: Sequence[str] = ()) -> None:
        used, self.skipped_validation = _sort_out(forest.scores(self._start), "validate on", names)
        self._validation = HeldOut(forest, used, self._start)
        self._validation_names = list(names)

    def steps(self) -> Iterator[EMStep]:
        refitter = None
        if self.grammar.sizes or self.grammar.numbers:
            from core.grammar.refitting import Refitter

            observations = [self._observations[graph] for graph in self.used]
            refitter = Refitter(self.grammar, observations, Maximiser(self.grammar, self.options))
        return em_steps(
            self.grammar, self._e_step, self.options, validation=self._validation, refitter=refitter
        )

    def tell_skipped(self) -> None:
        for skipped, noun, names in (
            (self.skipped, "graph", self._names),
            (self.skipped_validation, "validation graph", self._validation_names),
        ):
            if skipped:
                lines = [f"  {graph_title(index, names)}: {score.reason}" for index, score in skipped.items()]
                if len(lines) > _MOST_LISTED:
                    lines[_MOST_LISTED:] = [f"  and {len(lines) - _MOST_LISTED:,} more; `score` lists all"]
                notice("\n".join([f"Left out {plural(len(skipped), noun)} with no probability:", *lines]))

    def result(self, steps: Sequence[EMStep]) -> Fit:
        """The best of these steps, with a notice of what is amiss with it."""
        fit = Fit.from_steps(self.grammar, steps, self.skipped)
        if fit.best.state == "capped" and self.options.tolerance and self.options.iterations:
            notice(
                f"EM had not converged after {plural(self.options.iterations, 'iteration')}. "
                "Allow more, or fit the result again."
            )
        if lost := fit.best.validation_lost:
            notice(
                f"The fitted weights make {plural(lost, 'validation graph')} impossible, so the validation "
                "log-likelihood is −∞. A prior keeps every rule alive."
            )
        return replace(fit, grammar=self._recorded(fit)) if self._graphs else fit

    def _recorded(self, fit: Fit) -> Grammar:
        """A frozen rule's weight owes nothing to the graphs, so its count is left out."""
        frozen, prior = set(self.options.frozen), self.options.prior
        counts = (0 if rule in frozen else count + prior for rule, count in enumerate(fit.best.counts))
        names = [self._names[at] for at in self.used] if self._names else []
        return with_training_record(fit.grammar, [self._graphs[at] for at in self.used], counts, names)


class HeldOut:
    """The log-likelihood of some of a forest's graphs under any parameters, and how many are impossible."""

    def __init__(self, forest: AnyForest, graphs: Sequence[int], start: Vector) -> None:
        self._forest, self._graphs = forest, graphs
        self._e_step = forest.e_step(start, graphs)

    def __call__(self, parameters: Parameters) -> tuple[float, int]:
        weights, sizes, numbers = parameters
        total, _, lost = self._e_step(weights)
        if sizes or numbers:
            grammar = replace(self._forest.grammar, sizes=sizes, numbers=numbers)
            logs = list(
                map(sum, factors(grammar, [self._forest.observations[g] for g in self._graphs], weights))
            )
            total += sum(logs)
            if total == -math.inf:
                scores = self._forest.scores(weights)
                lost = sum(
                    log == -math.inf or scores[graph].log_probability is None
                    for graph, log in zip(self._graphs, logs, strict=True)
                )
        return -math.inf if lost else total, lost


def graph_title(index: int, names: Sequence[str]) -> str:
    return f"graph {index + 1}" + (f" ({names[index]})" if names and names[index] else "")


def _sort_out(scores: list[Score], purpose: str, names: Sequence[str]) -> tuple[list[int], dict[int, Score]]:
    unusable = {index: score for index, score in enumerate(scores) if score.log_probability is None}
    if len(unusable) == len(scores):
        example = f"; for {graph_title(0, names)}, {scores[0].reason}" if scores else ""
        raise InputError(f"there is nothing to {purpose}, since no graph has a probability{example}")
    return [index for index in range(len(scores)) if index not in unusable], unusable
