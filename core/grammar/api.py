"""Scoring and fitting grammars on NetworkX graphs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from core.errors import InputError
from core.grammar.em import EMOptions, EMStep
from core.grammar.forest import DEFAULT_BUDGET, Forest, build_forest
from core.grammar.forest.shards import ShardedForest
from core.grammar.rules import Grammar
from core.grammar.supervised import supervised
from core.grammar.training import AnyForest, Fit, Training
from core.graphs.hypergraph import Hypergraph
from core.notices import notice
from core.parallel import Jobs
from core.progress import Progress, silent
from core.scores import Score

if TYPE_CHECKING:
    import networkx as nx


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
    notice(*grammar.notices)
    return ShardedForest(grammar, hypergraphs(graphs), budget, jobs).scores()


def fit(
    grammar: Grammar,
    graphs: Iterable[nx.Graph],
    options: EMOptions | None = None,
    *,
    validation: Iterable[nx.Graph] | None = None,
    skip_unusable: bool = False,
    budget: int = DEFAULT_BUDGET,
    jobs: Jobs = 1,
) -> Fit:
    r"""Fit a grammar's weights, sizes and numbers by EM (Oates, Doshi and Huang 2003, section 4).

    Parameters
    ----------
    grammar : Grammar
        Its rules stay as they are.
    graphs : iterable of NetworkX graphs
        Those that have no probability are left out, with a notice. Under a grammar with classes, a graph
        that has a class counts only for that class's rules.
    options : EMOptions, optional
    validation : iterable of NetworkX graphs, optional
        Their log-likelihood is followed too. It does not change the fit.
    skip_unusable : bool
        Fit even if more than half of the graphs have no probability, which is otherwise an ``InputError``.
    budget : int
        The work allowed for parsing one graph, past which it is ``too_hard``.
    jobs : int or Dask client
        How many processes, or -1 for all cores. It does not change the result.

    Returns
    -------
    Fit

    Examples
    --------
    >>> import core, networkx as nx
    >>> paths = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b) [0.25]\n<S>(a) -> [0.75]")
    >>> core.fit(paths, [nx.path_graph(4, nx.DiGraph)]).grammar.weights
    (0.75, 0.25)
    """
    training = _training(grammar, graphs, options, validation, skip_unusable, budget, jobs)
    return training.result(list(training.steps()))


def fit_steps(
    grammar: Grammar,
    graphs: Iterable[nx.Graph],
    options: EMOptions | None = None,
    *,
    validation: Iterable[nx.Graph] | None = None,
    skip_unusable: bool = False,
    budget: int = DEFAULT_BUDGET,
    jobs: Jobs = 1,
) -> Iterator[EMStep]:
    r"""Fit a grammar by EM, computing each iteration when it is asked for.

    Parameters
    ----------
    grammar, graphs, options, validation, skip_unusable, budget, jobs
        As for ``fit``. The graphs are parsed at once.

    Yields
    ------
    EMStep
        Each run's starting point, as iteration 0, and then each of its iterations.

    Examples
    --------
    >>> import core, networkx as nx
    >>> paths = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b) [0.25]\n<S>(a) -> [0.75]")
    >>> for step in core.fit_steps(paths, [nx.path_graph(4, nx.DiGraph)]):
    ...     print(step.iteration, step.weights, step.state)
    0 (0.25, 0.75) running
    1 (0.75, 0.25) running
    2 (0.75, 0.25) converged
    """
    return _training(grammar, graphs, options, validation, skip_unusable, budget, jobs).steps()


def _training(
    grammar: Grammar,
    graphs: Iterable[nx.Graph],
    options: EMOptions | None,
    validation: Iterable[nx.Graph] | None,
    skip_unusable: bool,
    budget: int,
    jobs: Jobs,
) -> Training:
    notice(*grammar.notices)

    def parsed(given: Iterable[nx.Graph]) -> tuple[AnyForest, list[str], list[Hypergraph]]:
        data, classes = [], []
        for graph in given:
            data.append(Hypergraph.from_networkx(graph))
            classes.append(graph.graph.get("class"))
        forest = supervised(ShardedForest(grammar, data, budget, jobs), classes)
        return forest, [graph.name for graph in data], data

    forest, names, data = parsed(graphs)
    training = Training(forest, options or EMOptions(), names, data)
    if not skip_unusable:
        training.require_most_usable("Pass skip_unusable=True")
    if validation is not None:
        training.validate_on(*parsed(validation)[:2])
    training.tell_skipped()
    return training
