"""The run in words and figures."""

from collections.abc import Sequence
from typing import Any

from core.grammar.notation import declaration_from_text, declaration_to_text
from core.grammar.reweighting import Division, divisions
from core.numbers import format_number, format_probability, plural
from workbench.pages.learn.stepper import Phase
from workbench.runs.em_plan import Plan

_NARRATION: dict[Phase, str] = {
    "weights": "Type or drag a weight to start again from there.",
    "E": "E step: how often each rule is used, averaging each graph's derivations by their probability.",
    "M": "M step: each rule's expected count, divided by the total of its nonterminal's rules.",
}
_HALVES_HINT = "Step now shows the E step, and then the M step."
_M_STEP_AT_SIZES = (
    "M step: the weights move until graphs of the data's sizes use each rule as often as counted."
)
_STATES = {"running": "converging", "converged": "converged", "capped": "stopped at the cap"}


def narration(plan: Plan, phase: Phase, halves: bool) -> str:
    if phase == "weights" and halves:
        return _HALVES_HINT
    return _M_STEP_AT_SIZES if phase == "M" and plan.grammar.sizes else _NARRATION[phase]


def declared_lines(step: Any) -> str:
    """A step's ``sizes`` and ``number`` lines, in short."""
    declared = filter(None, map(declaration_from_text, step.get("lines", ())))
    return "\n".join(declaration_to_text(each, digits=3) for each in declared)


def status(plan: Plan, step: Any, phase: Phase, best: bool) -> str:
    iteration = step["iteration"]
    if phase == "E":
        words = f"iteration {iteration + 1:,}, E step"
    elif phase == "M" and step["state"] == "running":
        words = f"iteration {iteration:,}, M step"
    else:
        words = f"iteration {iteration:,}, {_STATES[step['state']] if iteration else 'the start'}"
    if not plan.restarts:
        return words
    return f"{'best ' * best}try {step['restart'] + 1} of {plan.restarts + 1}: {words}"


def likelihood_note(plan: Plan, step: Any, previous: Any) -> str:
    parts = [f"over {_share(plan.graphs_used, plan.graphs, 'graph')}"]
    if previous:
        change = step["log_likelihood"] - previous["log_likelihood"]
        parts.append(f"{'up' if round(change, 8) >= 0 else 'down'} {format_count(abs(round(change, 8)))}")
    if plan.true_log_likelihood is not None:
        parts.append(f"true weights {format_number(plan.true_log_likelihood)}")
    if plan.validation_graphs and not plan.validation_used:
        parts.append("no validation graph has a probability")
    elif step["validation_lost"]:
        parts.append(f"these weights rule out {plural(step['validation_lost'], 'validation graph')}")
    elif plan.validation_graphs:
        value = format_number(step["validation_log_likelihood"])
        parts.append(f"validation {value} over {_share(plan.validation_used, plan.validation_graphs, '')}")
    return " · ".join(parts)


def _share(used: int, total: int, noun: str) -> str:
    whole = plural(total, noun) if noun else f"{total:,}"
    return whole if used == total else f"{used:,} of {whole}"


def format_count(count: float) -> str:
    return f"{count:,.2f}".removesuffix(".00") if count >= 0.01 else format_probability(count, 2)


def rule_figures(
    plan: Plan, rules: Sequence[int], step: Any, previous: Any, phase: Phase, in_graph: tuple[str, Any] | None
) -> list[dict[str, Any]]:
    """What the rule list shows. ``in_graph`` is the chosen graph's name, and its counts by rule."""
    weights, counts = step["weights"], step["counts"]
    largest = max((counts[rule] for rule in rules), default=0) or 1
    dividing = phase == "M" and not plan.grammar.sizes
    shares = (
        divisions(plan.weighted, previous["counts"], prior=plan.prior, frozen=plan.frozen) if dividing else []
    )
    figures = []
    for rule in rules:
        before = previous["weights"][rule] if previous else None
        truth = plan.truth[rule] if plan.truth else None
        if phase == "E":
            words, before, truth = f"used {format_count(counts[rule])} times", None, None
            if in_graph and rule in in_graph[1]:
                words += f"\n{format_count(in_graph[1][rule])} in {in_graph[0][:18]}"
        elif dividing:
            words = _division(shares[rule], weights[rule], rule in plan.frozen)
        else:
            known = (("was", before), ("true", truth))
            words = " · ".join(
                f"{word} {format_probability(value)}" for word, value in known if value is not None
            )
        figures.append(
            {
                "text": f"{weights[rule]:.4f}" if weights[rule] >= 0.001 else f"{weights[rule]:.2g}",
                "bar": counts[rule] / largest if phase == "E" else weights[rule],
                "before": before,
                "truth": truth,
                "words": words,
                "counting": phase == "E",
                "frozen": rule in plan.frozen,
            }
        )
    return figures


def _division(division: Division | None, weight: float, frozen: bool) -> str:
    if division is None:
        return "frozen, so it stays" if frozen else "nothing to divide, so it stays"
    uses, prior, total, room = division
    top = f"({format_count(uses)} + {prior:g})" if prior else format_count(uses)
    scaled = f" × {format_probability(room)}" if abs(room - 1) > 1e-9 else ""
    return f"{top} ÷ {format_count(total)}{scaled} = {format_probability(weight)}"
