"""The functions that take either kind of model. Each family loads only when it is used."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from core.errors import InputError
from core.grammar.rules import Grammar
from core.scores import Score

if TYPE_CHECKING:
    import networkx as nx

    from core.mixture.model import MixtureModel
    from core.parallel import Jobs


def sample(
    model: Grammar | MixtureModel,
    count: int,
    *,
    seed: int | None = None,
    nodes: int | None = None,
    class_name: str | int | None = None,
) -> list[nx.Graph]:
    """Draw random graphs from a grammar or a mixture.

    Parameters
    ----------
    model : Grammar or MixtureModel
    count : int
        How many graphs.
    seed : int, optional
        Makes the draws repeatable.
    nodes : int, optional
        For a grammar: draw only graphs of exactly this many nodes.
    class_name : optional
        For a model with classes: draw from this class alone, and not from each by its prior.

    Returns
    -------
    list of NetworkX graphs

    Examples
    --------
    >>> import core
    >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
    >>> [len(graph) for graph in core.sample(grammar, 3, nodes=5, seed=1)]
    [5, 5, 5]
    """
    if isinstance(model, Grammar):
        from core.grammar.draws import draws
        from core.grammar.sampling import Sampler

        sampler = Sampler(_of_class(model, class_name), nodes=nodes, seed=seed)
        return list(draws(sampler, count))
    from core.mixture.sampling import sample_from_mixture

    _refuse_for_mixture(nodes, "nodes")
    return sample_from_mixture(model, count, class_name=class_name, seed=seed)


def score(
    model: Grammar | MixtureModel,
    graphs: Iterable[nx.Graph],
    *,
    budget: int | None = None,
    class_name: str | int | None = None,
    seed: int = 0,
    jobs: Jobs = 1,
) -> list[Score]:
    """For each graph, the chance that one draw from the model is isomorphic to it.

    Parameters
    ----------
    model : Grammar or MixtureModel
    graphs : iterable of NetworkX graphs
    budget : int, optional
        For a grammar: the work allowed for one graph, past which it is ``too_hard``.
    class_name : optional
        For a model with classes: score with this class alone.
    seed : int
        For a mixture's estimates.
    jobs : int or Dask client
        How many processes, or -1 for all cores. It does not change the result.

    Returns
    -------
    list of Score

    Examples
    --------
    >>> import core, networkx as nx
    >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
    >>> [result] = core.score(grammar, [nx.DiGraph([(0, 1)])])
    >>> result.status, round(result.log_probability, 4)  # log 0.6
    ('exact', -0.5108)
    """
    if isinstance(model, Grammar):
        from core.grammar import api
        from core.grammar.forest import DEFAULT_BUDGET

        grammar = _of_class(model, class_name)
        return api.score(grammar, graphs, budget=DEFAULT_BUDGET if budget is None else budget, jobs=jobs)
    from core.mixture.scoring import score_with_mixture

    _refuse_for_mixture(budget, "budget")
    return score_with_mixture(model.mixture(class_name), list(graphs), seed=seed, jobs=jobs)


def _of_class(grammar: Grammar, class_name: str | int | None) -> Grammar:
    from core.grammar.classes import class_grammar

    return grammar if class_name is None else class_grammar(grammar, class_name)


def _refuse_for_mixture(value: object, option: str) -> None:
    if value is not None:
        raise InputError(f"{option} is only for grammars")
