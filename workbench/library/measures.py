"""The curves of any run, by measure, so that two runs can be laid over each other."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from core.evaluation.methods import method_title
from workbench.state.items import Origin

LIKELIHOOD, VALIDATION = "log-likelihood a graph", "validation log-likelihood a graph"
ACCURACY = "accuracy"
_MOST_WEIGHTS = 12


class Series(NamedTuple):
    """``xs`` are the steps, unless they are given."""

    name: str
    ys: Sequence[float | None]
    xs: Sequence[float] | None = None


def measures(origin: Origin, steps: Sequence[Any]) -> dict[str, list[Series]]:
    read = {"learn": _em, "mixture": _mixture, "induce": _induction, "evaluate": _evaluation}[origin.action]
    found = read(origin.options, steps) if steps else {}
    return {name: own for name, own in found.items() if any(y is not None for each in own for y in each.ys)}


def _em(plan: dict[str, Any], steps: Sequence[Any]) -> dict[str, list[Series]]:
    def mean(name: str, graphs: int) -> list[Series]:
        return [
            Series("", [step[name] / graphs if graphs and step[name] is not None else None for step in steps])
        ]

    rules = range(min(_MOST_WEIGHTS, len(steps[0]["weights"])))
    return {
        LIKELIHOOD: mean("log_likelihood", plan["graphs_used"]),
        VALIDATION: mean("validation_log_likelihood", plan["validation_used"]),
        "weight": [Series(f"rule {rule + 1}", [step["weights"][rule] for step in steps]) for rule in rules],
    }


def _mixture(_: dict[str, Any], steps: Sequence[Any]) -> dict[str, list[Series]]:
    """Likelihoods are averaged over the classes, and lengths are added up."""
    latest: dict[int, Any] = {}
    stages = []
    for step in steps:
        latest |= {k: entry for k, entry in enumerate(step["classes"]) if entry}
        stages.append(list(latest.values()))

    def over_classes(name: str, join: Any) -> list[Series]:
        values = ([entry["figures"].get(name) for entry in entries] for entries in stages)
        return [Series("", [None if None in own else join(own) for own in values])]

    return {
        LIKELIHOOD: over_classes("log_likelihood", fmean),
        VALIDATION: over_classes("validation_log_likelihood", fmean),
        "message length": over_classes("message_length", sum),
        "components": [Series("", [sum(len(entry["weights"]) for entry in entries) for entries in stages])],
    }


def _induction(_: dict[str, Any], steps: Sequence[Any]) -> dict[str, list[Series]]:
    return {
        "description length a graph": [Series("", [step["best_length"] for step in steps])],
        VALIDATION: [Series("", [step["validation"] for step in steps])],
    }


def _evaluation(_: dict[str, Any], steps: Sequence[Any]) -> dict[str, list[Series]]:
    levels = steps[0]["report"]["sizes"]
    sizes = [level["size"] for level in levels]
    return {
        ACCURACY: [
            Series(
                method_title(name), [level["methods"][name]["figures"]["accuracy"] for level in levels], sizes
            )
            for name in levels[0]["methods"]
        ]
    }
