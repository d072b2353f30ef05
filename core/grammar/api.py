"""Scoring and fitting grammars on NetworkX graphs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from core.errors import InputError
from core.grammar.em import EMOptions, EMStep
from core.grammar.forest import DEFAULT_BUDGET, Forest, build_forest
from core.grammar.forest.shards import ShardedForest
from core.grammar.rules import Grammar
from core.grammar.training import Fit, Training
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
    """Fit the weights, sizes and numbers by EM (Oates, Doshi and Huang 2003).

    Graphs that have no probability are left out, with a notice. If that is more than half of them, it is an
    ``InputError``, unless ``skip_unusable`` is true. The log-likelihood of the ``validation`` graphs is
    followed too. ``jobs`` is a number of processes or a Dask client, and does not change the result.

    >>> import core, networkx as nx
    >>> grammar = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b)\\n<S>(a) ->")
    >>> core.fit(grammar, [nx.path_graph(4, nx.DiGraph)]).grammar.weights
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
    """As ``fit``, but each iteration is computed when it is asked for."""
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
    data = hypergraphs(graphs)
    training = Training(
        ShardedForest(grammar, data, budget, jobs), options or EMOptions(), _names(data), data
    )
    if not skip_unusable:
        training.require_most_usable("Pass skip_unusable=True")
    if validation is not None:
        data = hypergraphs(validation)
        training.validate_on(ShardedForest(grammar, data, budget, jobs), _names(data))
    training.tell_skipped()
    return training


def _names(graphs: Iterable[Hypergraph]) -> list[str]:
    return [graph.name for graph in graphs]
