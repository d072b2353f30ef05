"""Classifying graphs with either kind of model. Each family loads only when it is used."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from core.errors import InputError
from core.grammar.rules import Grammar
from core.progress import Progress, silent

if TYPE_CHECKING:
    import networkx as nx

    from core.classifying.classification import GrammarClassification
    from core.mixture.classification import Classification
    from core.mixture.model import MixtureModel
    from core.parallel import Jobs


def classify_graphs(
    model: Grammar | MixtureModel,
    graphs: Sequence[nx.Graph],
    *,
    samples: int | None = None,
    seed: int = 0,
    budget: int | None = None,
    exact: bool = False,
    jobs: Jobs = 1,
    progress: Progress = silent,
) -> Classification | GrammarClassification:
    """Give each graph its most probable class.

    Parameters
    ----------
    model : Grammar or MixtureModel
        A grammar must have classes, as from ``induce_by_class``. A mixture without classes gives clusters.
    graphs : list of NetworkX graphs
    samples : int, optional
        For a mixture: the correspondences that are kept for each graph and component, or more where in doubt.
    seed : int
        For a mixture's estimates.
    budget : int, optional
        For a grammar: the work allowed for one parse of one graph.
    exact : bool
        For a large grammar: sum over all derivations, and do not stop at those of its narrower rules.
    jobs : int or Dask client
        How many processes, or -1 for all cores. It does not change the result.
    progress : callable, optional
        It is called with (graphs done, graphs).

    Returns
    -------
    Classification or GrammarClassification
        Both have the ``classes``, each graph's ``predicted`` class and ``posteriors``, and the ``accuracy``
        and ``confusion``. A mixture also gives ``components``. A grammar gives ``statuses``, and predicts
        None for a graph that is "impossible" or "too_hard", with its entry in ``reasons``.

    Examples
    --------
    >>> import core, networkx as nx
    >>> shapes = [nx.path_graph, nx.star_graph] * 3
    >>> graphs = [nx.Graph(shape(4), **{"class": shape.__name__}) for shape in shapes]
    >>> model = core.induce_by_class(graphs, core.InductionOptions(work=0)).grammar
    >>> found = core.classify_graphs(model, [nx.path_graph(4), nx.star_graph(4)])
    >>> found.predicted, found.statuses
    (('path_graph', 'star_graph'), ('exact', 'exact'))
    """
    if isinstance(model, Grammar):
        from core.classifying.classification import BUDGET, classify_with_grammar

        if samples is not None:
            raise InputError("samples is only for mixtures")
        work = BUDGET if budget is None else budget
        return classify_with_grammar(model, graphs, budget=work, exact=exact, jobs=jobs, progress=progress)
    from core.mixture import classification

    if budget is not None or exact:
        raise InputError("budget and exact are only for grammars")
    width = classification.SAMPLES if samples is None else samples
    return classification.classify_graphs(
        model, graphs, samples=width, seed=seed, jobs=jobs, progress=progress
    )
