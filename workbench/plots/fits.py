"""The curves of a fit."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import holoviews as hv

from core.drawing import rule_colour
from core.errors import InputError
from core.grammar.api import Fit
from core.grammar.em import best_run

_TITLES = {"log_likelihood": "log-likelihood", "weights": "weight", "message_length": "message length"}
_MOST_IN_LEGEND = 12

Line = tuple[str, Sequence[float | None], dict[str, str]]
"""A curve's label, its values from step 0, and its look."""


def plot_fit(fit: Fit | Iterable[Any], what: str = "log_likelihood") -> hv.Overlay:
    """How a figure changed during learning.

    Parameters
    ----------
    fit
        What ``core.fit`` returns, or the steps of ``core.fit_steps`` or ``core.learn_steps``.
        Of a grammar's restarts, the best is drawn. A mixture's follow one another.
    what
        "log_likelihood", with the validation graphs' dashed; "weights", for a grammar; or "message_length",
        for a mixture.

    Returns
    -------
    An ``Overlay`` with a ``Curve`` for each rule, each class or each set of graphs.

    Examples
    --------
    >>> import core
    >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
    >>> fit = core.fit(grammar, core.sample(grammar, 50, seed=1))
    >>> [curve.label for curve in plot_fit(fit, "weights")]
    ['rule 1', 'rule 2', 'rule 3']
    """
    steps = list(fit.steps if isinstance(fit, Fit) else fit if isinstance(fit, Iterable) else ())
    if steps and hasattr(steps[0], "weights"):
        across, offered = "iteration", _grammar_lines(best_run(steps))
    elif steps and hasattr(steps[0], "advanced"):
        across, offered = "step", _mixture_lines(steps)
    else:
        raise InputError("plot_fit needs the result of fit, or the steps of fit_steps or learn_steps")
    if what not in offered:
        raise InputError(f"this fit has no {what!r} to plot; choose from {', '.join(offered)}")
    curves = [
        hv.Curve(
            [(x, y if y is not None and math.isfinite(y) else math.nan) for x, y in enumerate(values)],
            across,
            hv.Dimension(what, label=_TITLES[what]),
            label=label,
        ).opts(backend="bokeh", tools=["hover"], **look)
        for label, values, look in offered[what]
    ]
    legend = {"legend_position": "right", "show_legend": len(curves) <= _MOST_IN_LEGEND}
    return hv.Overlay(curves).opts(backend="bokeh", width=520, height=300, title="", **legend)


def _grammar_lines(run: Sequence[Any]) -> dict[str, list[Line]]:
    # The validation figure of a step that lost some graphs is over fewer of them, so it is left out.
    held_out = [None if step.validation_lost else step.validation_log_likelihood for step in run]
    by_rule = zip(*(step.weights for step in run), strict=True)
    return {
        "log_likelihood": [
            ("training", [step.log_likelihood for step in run], {"color": rule_colour(0)}),
            *_validation("validation", held_out, rule_colour(1)),
        ],
        "weights": [(f"rule {i + 1}", ys, {"color": rule_colour(i)}) for i, ys in enumerate(by_rule)],
    }


def _mixture_lines(rounds: Sequence[Any]) -> dict[str, list[Line]]:
    likelihoods: list[Line] = []
    lengths: list[Line] = []
    for k, mixture in enumerate(rounds[0].model.mixtures):
        figures = [each.steps[k].figures for each in rounds if each.advanced[k]]
        name, colour = "training" if mixture.class_name is None else str(mixture.class_name), rule_colour(k)
        likelihoods.append((name, [step.log_likelihood for step in figures], {"color": colour}))
        held_out = [step.validation_log_likelihood for step in figures]
        label = "validation" if mixture.class_name is None else f"{name}, validation"
        likelihoods += _validation(label, held_out, colour)
        lengths.append((name, [step.message_length for step in figures], {"color": colour}))
    return {"log_likelihood": likelihoods, "message_length": lengths}


def _validation(label: str, values: list[float | None], colour: str) -> list[Line]:
    measured = any(value is not None for value in values)
    return [(label, values, {"color": colour, "line_dash": "dashed"})] if measured else []
