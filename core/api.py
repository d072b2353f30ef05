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
    """Draw graphs. ``nodes`` conditions a grammar on that many nodes, and ``class_name`` picks a class."""
    if isinstance(model, Grammar):
        from core.grammar.draws import draws
        from core.grammar.sized import sampler_for

        _refuse(class_name, "class_name", "mixtures")
        sampler = sampler_for(model, nodes=nodes, seed=seed)
        return list(draws(sampler, count))
    from core.mixture.sampling import sample_from_mixture

    _refuse(nodes, "nodes", "grammars")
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

    ``budget`` is a grammar's work budget. ``class_name`` and ``seed`` are for mixtures.
    ``jobs`` is a number of processes or a Dask client, and does not change the result.
    """
    if hasattr(graphs, "is_directed"):
        raise InputError("this needs a list of graphs; put a single graph in one: [graph]")
    if isinstance(model, Grammar):
        from core.grammar import api
        from core.grammar.forest import DEFAULT_BUDGET

        _refuse(class_name, "class_name", "mixtures")
        return api.score(model, graphs, budget=DEFAULT_BUDGET if budget is None else budget, jobs=jobs)
    from core.mixture.scoring import score_with_mixture

    _refuse(budget, "budget", "grammars")
    return score_with_mixture(model.mixture(class_name), list(graphs), seed=seed, jobs=jobs)


def _refuse(value: object, option: str, family: str) -> None:
    if value is not None:
        raise InputError(f"{option} is only for {family}")
