"""Running the search for rules, with each step as JSON."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any

from core.grammar.declaring import numbers_like
from core.grammar.induction.options import InductionOptions
from core.grammar.notation import grammar_from_text, grammar_to_text, rule_to_text
from core.grammar.rules import Rule
from core.graphs.hypergraph import Hypergraph
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset
from workbench.tasks.replay import steps_after

_CHANGED_RULES = 4
_FEWEST_TO_SPLIT = 30
_LOOKED_AT, _MOST_NAMED = 50, 6


def held_out_tenth(count: int, seed: int) -> list[int]:
    """The graphs to validate on, when there are no others for that."""
    return sorted(random.Random(seed).sample(range(count), count // 10)) if count >= _FEWEST_TO_SPLIT else []


def search(
    data: Dataset,
    validation: Dataset | None,
    start: str | None,
    settings: dict[str, Any],
    known: Sequence[float],
) -> Iterator[dict[str, Any]]:
    """The steps after those with the ``known`` best lengths. There is no time limit, as it may pause."""
    records = _records(data, validation, start, settings, len(known))
    yield from steps_after(known, records, itemgetter("best_length"), "searching")


def _records(
    data: Dataset, validation: Dataset | None, start: str | None, settings: dict[str, Any], known: int
) -> Iterator[dict[str, Any]]:
    graphs = data.graphs(stage("reading"))
    held = [] if validation else held_out_tenth(len(graphs), settings["seed"])
    numbers = sorted(set(range(len(graphs))) - set(held))
    held_out = validation.graphs() if validation else [graphs[index] for index in held]
    counting = stage("counting rules")
    from core.grammar.induction.api import induce_steps

    training = [graphs[index] for index in numbers]
    options = InductionOptions(**{name: settings[name] for name in settings.keys() - {"by_class"}})
    learner = None
    if settings.get("by_class"):
        from core.classifying.learning import ClassLearner

        learner = ClassLearner(training, options)
    steps = induce_steps(
        training,
        replace(options, seconds=math.inf),
        start=grammar_from_text(start) if start else None,
        validation=held_out,
        progress=counting,
    )
    count, sent = 0, None
    for step in steps:
        if step.action == "keep" and step.best is sent:
            continue
        count, fresh, sent = count + 1, step.best is not sent, step.best
        record = {
            "action": step.action,
            "text": step.text,
            "attempt": step.attempt,
            "work": step.work,
            "length": step.description_length / len(numbers),
            "best_length": step.best.description_length / len(numbers),
            "validation": step.validation_log_likelihood and step.validation_log_likelihood / len(held_out),
            "removed": _texts(step.removed_rules(_CHANGED_RULES)),
            "added": _texts(step.added_rules(_CHANGED_RULES)),
        }
        if fresh and not learner:
            record["grammar"] = grammar_to_text(step.best.grammar)
        elif learner and count > known and (count == 1 or step.action == "finish"):  # Weighing takes a while.
            weighed = learner.weigh(step.best, stage("weighing the classes"))
            record |= {"grammar": grammar_to_text(weighed.grammar), "text": f"{step.text} {weighed.summary}"}
        if count == 1:
            record["left_out"] = [[numbers[index], why] for index, why in step.best.left_out.items()]
            record |= {"held_out": len(held), "directed": step.best.grammar.directed}
            some = map(Hypergraph.from_networkx, training[:_LOOKED_AT])
            numeric = {number.attribute for number in numbers_like(step.best.grammar, some)}
            record["unmodelled"] = sorted(numeric.difference(options.numbers))[:_MOST_NAMED]
        if step.action == "finish":
            record["converged"] = step.best.converged
        if count == known + 1:
            progress = stage("searching")
        if count > known:
            progress(int(10 * min(step.work, settings["work"])), int(10 * settings["work"]))
        yield record


def _texts(rules: list[Rule]) -> list[str]:
    return [f"{rule_to_text(rule)} [{rule.weight:.3g}]" for rule in rules]
