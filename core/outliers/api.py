"""Finds the odd graphs of a collection, under either kind of model."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from scipy.special import bdtrc

from core.errors import InputError
from core.grammar.classes import class_grammar, class_positions, classes_of, weights_within
from core.grammar.forest import DEFAULT_BUDGET
from core.grammar.rules import Grammar
from core.notices import notice
from core.numbers import plural
from core.outliers.results import ODD, Assessment, Judgement, has_rare_size, judgements
from core.outliers.wording import listed
from core.progress import Progress, silent

if TYPE_CHECKING:
    import networkx as nx

    from core.mixture.model import MixtureModel

FEWEST_SAMPLES = 100
_MISFIT_SHARE, _MISFIT_CHANCE = 3 * ODD, 0.001
"""A model misfits if so many graphs are odd, and a right one would hardly ever find that many."""


def find_outliers(
    model: Grammar | MixtureModel,
    graphs: Iterable[nx.Graph],
    *,
    samples: int | None = None,
    class_name: str | int | None = None,
    budget: int | None = None,
    seed: int | None = 0,
    stage: Callable[[str], Progress] = lambda name: silent,
) -> list[Judgement]:
    """Give each graph a p-value against the model's graphs of the same size, a rank, and a reason.

    A graph that the model was learned from is judged without its own counts.

    Parameters
    ----------
    model : Grammar or MixtureModel
    graphs : iterable of NetworkX graphs
    samples : int, optional
        How many are drawn of each size, 100 or more. By default 1,000, or as few as 100 for large graphs.
    class_name : optional
        Judge by this class alone.
    budget : int, optional
        For a grammar: the work allowed for one graph, past which it is ``too_hard``.
    seed : int
    stage : callable, optional
        Gets the name of each stage, and returns a function to call with (done, total).

    Returns
    -------
    list of Judgement
        In the order of the graphs.

    Examples
    --------
    >>> import core
    >>> grammar = core.read_grammar(core.example_path("money_laundering.grammar"))
    >>> schemes = core.sample(grammar, 5, nodes=4, seed=1)
    >>> next(iter(schemes[2].edges.values()))["amount"] = 150_000
    >>> found = core.find_outliers(grammar, schemes, samples=100)
    >>> found[2].rank, found[2].p_value < 1e-6
    (1, True)
    >>> found[2].reason
    'The edge “cash” from 0 to 3 has amount 150,000, where 95% lie between 5,500 and 9,800.'
    """
    graphs = list(graphs)
    if samples is not None and samples < FEWEST_SAMPLES:
        raise InputError(f"a p-value needs at least {FEWEST_SAMPLES} samples")
    if isinstance(model, Grammar):
        from core.outliers.grammars.assessing import assess_with_grammar

        if class_name is not None:
            model = within_class(model, class_name)
        budget = DEFAULT_BUDGET if budget is None else budget
        assessments = assess_with_grammar(model, graphs, samples, budget, seed, stage)
    else:
        from core.outliers.mixtures.assessing import assess_with_mixture

        if budget is not None:
            raise InputError("a budget is only for grammars")
        assessments = assess_with_mixture(model.mixture(class_name), graphs, samples, seed, stage)
    notice(*_warnings(assessments))
    return judgements(assessments)


def within_class(grammar: Grammar, name: str | int) -> Grammar:
    """The grammar that always chooses this class. Its rules keep their numbers, which reasons give."""
    class_grammar(grammar, name)  # It refuses a class that the grammar lacks.
    place = int(class_positions(classes_of(grammar), [name])[0])
    weights = weights_within(grammar, place)
    weights[grammar.alternatives[grammar.start][place]] = 1
    return grammar.with_weights(weights)


def _warnings(assessments: Sequence[Assessment]) -> Iterable[str]:
    if hard := sum(own.status == "too_hard" for own in assessments):
        yield f"The structure of {plural(hard, 'graph')} was too hard to test. Each one's reason says why."
    rare = [index for index, own in enumerate(assessments) if has_rare_size(own)]
    if any((assessments[index].size_p_value or 0) < ODD / len(assessments) for index in rare):
        which = f"graph{'s' * (len(rare) > 1)} {listed([index + 1 for index in rare])}"
        yield f"The model hardly ever makes the size of {which}. A p-value does not show that."
    tested = [own.whole for own in assessments if own.whole is not None]
    odd = sum(log < math.log(ODD) for log in tested)
    if odd > _MISFIT_SHARE * len(tested) and odd > 5 and bdtrc(odd - 1, len(tested), ODD) < _MISFIT_CHANCE:
        yield (
            f"{odd / len(tested):.0%} of the graphs have a p-value below {ODD}, where a model that fits "
            f"gives {ODD:.0%}. So trust the order more than the p-values."
        )
