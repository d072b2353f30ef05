"""Scoring and fitting grammars on NetworkX graphs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from core.errors import InputError
from core.grammar.em import EMOptions, EMStep, EStep, best_run, em_steps, starting_weights
from core.grammar.forest import DEFAULT_BUDGET, Forest, build_forest
from core.grammar.forest.shards import ShardedForest
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph
from core.parallel import Jobs
from core.progress import Progress, silent
from core.scores import Score

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True)
class Fit:
    """The fitted ``grammar``, the ``steps`` of every run, and the graphs that were ``skipped``, by index."""

    grammar: Grammar
    steps: tuple[EMStep, ...]
    skipped: dict[int, Score]

    @classmethod
    def from_steps(cls, grammar: Grammar, steps: Sequence[EMStep], skipped: dict[int, Score]) -> Fit:
        return cls(grammar.with_weights(best_run(steps)[-1].weights), tuple(steps), skipped)

    @property
    def best(self) -> EMStep:
        """The last step of the best run. Its weights are ``grammar``'s."""
        return best_run(self.steps)[-1]

    @property
    def log_likelihoods(self) -> list[float]:
        """The best run's, at the start and after each iteration."""
        return [step.log_likelihood for step in best_run(self.steps)]

    @property
    def converged(self) -> bool:
        return self.best.state == "converged"


def parse_graphs(
    grammar: Grammar, graphs: Iterable[nx.Graph], *, budget: int = DEFAULT_BUDGET, progress: Progress = silent
) -> Forest:
    """Parse once, to score under many weights with ``Forest.scores``."""
    return build_forest(grammar, hypergraphs(graphs), budget=budget, progress=progress)


def hypergraphs(graphs: Iterable[nx.Graph]) -> list[Hypergraph]:
    if hasattr(graphs, "is_directed"):
        raise InputError("this needs a list of graphs; put a single graph in one: [graph]")
    return [Hypergraph.from_networkx(graph) for graph in graphs]


def score(
    grammar: Grammar, graphs: Iterable[nx.Graph], *, budget: int = DEFAULT_BUDGET, jobs: Jobs = 1
) -> list[Score]:
    """For each graph, the chance that one draw from the grammar is isomorphic to it."""
    return ShardedForest(grammar, hypergraphs(graphs), budget, jobs).scores()


def fit(
    grammar: Grammar,
    graphs: Iterable[nx.Graph],
    options: EMOptions | None = None,
    *,
    validation: Iterable[nx.Graph] | None = None,
    budget: int = DEFAULT_BUDGET,
    jobs: Jobs = 1,
) -> Fit:
    """Fit the weights by EM (Oates, Doshi and Huang 2003), leaving out graphs that have no probability.

    ``jobs`` is a number of processes or a Dask client, and does not change the result.
    """
    training = _training(grammar, graphs, options, validation, budget, jobs)
    return Fit.from_steps(grammar, list(training.steps()), training.skipped)


def fit_steps(
    grammar: Grammar,
    graphs: Iterable[nx.Graph],
    options: EMOptions | None = None,
    *,
    validation: Iterable[nx.Graph] | None = None,
    budget: int = DEFAULT_BUDGET,
    jobs: Jobs = 1,
) -> Iterator[EMStep]:
    """As ``fit``, but each iteration is computed when it is asked for."""
    return _training(grammar, graphs, options, validation, budget, jobs).steps()


class Training:
    """EM on parsed graphs. Those with no probability under the starting weights are ``skipped``.

    The graphs' ``names`` are for messages.
    """

    def __init__(self, forest: Forest | ShardedForest, options: EMOptions, names: Sequence[str] = ()) -> None:
        self.grammar = forest.grammar
        self.options = options
        self._start = next(starting_weights(self.grammar, options))
        self.skipped = _unusable(forest.scores(self._start), "fit to", names)
        self.skipped_validation: dict[int, Score] = {}
        self._e_step = forest.e_step(self._start)
        self._validation: EStep | None = None

    def validate_on(self, forest: Forest | ShardedForest, names: Sequence[str] = ()) -> None:
        self.skipped_validation = _unusable(forest.scores(self._start), "validate on", names)
        self._validation = forest.e_step(self._start)

    def steps(self) -> Iterator[EMStep]:
        return em_steps(self.grammar, self._e_step, self.options, validation=self._validation)


def graph_title(index: int, names: Sequence[str]) -> str:
    return f"graph {index + 1}" + (f" ({names[index]})" if names and names[index] else "")


def _unusable(scores: list[Score], purpose: str, names: Sequence[str]) -> dict[int, Score]:
    unusable = {index: score for index, score in enumerate(scores) if score.log_probability is None}
    if len(unusable) == len(scores):
        example = f"; for {graph_title(0, names)}, {scores[0].reason}" if scores else ""
        raise InputError(f"there is nothing to {purpose}, since no graph has a probability{example}")
    return unusable


def _training(
    grammar: Grammar,
    graphs: Iterable[nx.Graph],
    options: EMOptions | None,
    validation: Iterable[nx.Graph] | None,
    budget: int,
    jobs: Jobs,
) -> Training:
    training = Training(ShardedForest(grammar, hypergraphs(graphs), budget, jobs), options or EMOptions())
    if validation is not None:
        training.validate_on(ShardedForest(grammar, hypergraphs(validation), budget, jobs))
    return training
