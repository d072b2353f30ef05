"""The curves of a run. The start on show is solid, and the other starts are faint."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from core.drawing import rule_colour
from workbench.runs.em_plan import Plan
from workbench.widgets.plot import TRAINING, VALIDATION, Curve, reference_line

_MOST_FAINT_CURVES = 240


def tries(steps: Sequence[Any]) -> list[list[Any]]:
    return [list(run) for _, run in groupby(steps, itemgetter("restart"))]


def weight_curves(plan: Plan, runs: list[list[Any]], shown: int, rules: Sequence[int]) -> list[Curve]:
    others = [number for number in range(len(runs)) if number != shown]
    curves = []
    for number in [*others[: _MOST_FAINT_CURVES // max(1, len(rules))], shown]:
        history = [step["weights"] for step in runs[number]]
        curves += [
            Curve(
                _name(plan, f"rule {rule + 1}", number),
                list(map(itemgetter(rule), history)),
                rule_colour(rule),
                key=str(rule),
                faint=number != shown,
            )
            for rule in rules
        ]
    last = max(map(len, runs)) - 1
    for rule in rules if plan.truth else ():
        assert plan.truth
        name = f"rule {rule + 1}, true weight"
        curves.append(reference_line(name, plan.truth[rule], last, rule_colour(rule), key=str(rule)))
    return curves


def likelihood_curves(plan: Plan, runs: list[list[Any]], shown: int) -> list[Curve]:
    curves = []
    for number, run in enumerate(runs):
        values, solid = [step["log_likelihood"] for step in run], number == shown
        curves.append(Curve(_name(plan, "training", number), values, TRAINING, faint=not solid, legend=solid))
    if plan.validation_used:
        scale = plan.graphs_used / plan.validation_used
        held_out = [
            None if s["validation_lost"] else scale * s["validation_log_likelihood"] for s in runs[shown]
        ]
        name = "validation" if scale == 1 else f"validation × {scale:.3g}"
        curves.append(Curve(name, held_out, VALIDATION, legend=True))
    if plan.true_log_likelihood is not None:
        last = max(map(len, runs)) - 1
        curves.append(reference_line("true weights", plan.true_log_likelihood, last, legend=True))
    return curves


def _name(plan: Plan, name: str, number: int) -> str:
    return f"{name}, try {number + 1}" if plan.restarts else name
