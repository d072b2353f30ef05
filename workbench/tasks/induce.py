"""Running the search for rules, with each step as JSON."""

import random
import time
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from core.grammar.induction.options import InductionOptions
from core.grammar.notation import grammar_from_text, grammar_to_text, rule_to_text
from core.grammar.rules import Rule
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset
from workbench.tasks.replay import steps_after

_CHANGED_RULES = 4
_FEWEST_TO_SPLIT = 30


def held_out_tenth(count: int, seed: int) -> list[int]:
    """The graphs to validate on, when there are no others for that."""
    return sorted(random.Random(seed).sample(range(count), count // 10)) if count >= _FEWEST_TO_SPLIT else []


class _Stopwatch:
    """Stands still while the run is paused, and repeats the old times while old steps are replayed."""

    def __init__(self) -> None:
        self._banked = 0.0
        self._since: float | None = None

    def __call__(self) -> float:
        return self._banked + (0 if self._since is None else time.monotonic() - self._since)

    def stop_at(self, seconds: float) -> None:
        self._banked, self._since = seconds, None

    def go(self) -> None:
        self._since = time.monotonic()


def search(
    data: Dataset,
    validation: Dataset | None,
    start: str | None,
    settings: dict[str, Any],
    known: Sequence[tuple[float, float]],
    spent: float = 0,
) -> Iterator[dict[str, Any]]:
    """The steps after those with the ``known`` times and best lengths. ``spent`` seconds are gone."""
    settings = settings | {"seconds": max(1, settings["seconds"] - spent)}
    records = _records(data, validation, start, settings, [seconds - spent for seconds, _ in known])
    for record in steps_after(
        [length for _, length in known], records, itemgetter("best_length"), "searching"
    ):
        yield record | {"seconds": record["seconds"] + spent}


def _records(
    data: Dataset,
    validation: Dataset | None,
    start: str | None,
    settings: dict[str, Any],
    done: Sequence[float],
) -> Iterator[dict[str, Any]]:
    graphs = data.graphs(stage("reading"))
    held = [] if validation else held_out_tenth(len(graphs), settings["seed"])
    numbers = sorted(set(range(len(graphs))) - set(held))
    held_out = validation.graphs() if validation else [graphs[index] for index in held]
    stage("taking the graphs apart")
    from core.grammar.induction.api import induce_steps

    clock = _Stopwatch()
    steps = induce_steps(
        [graphs[index] for index in numbers],
        InductionOptions(**settings),
        start=grammar_from_text(start) if start else None,
        validation=held_out,
        clock=clock,
    )
    if not done:
        clock.go()
    count, sent = 0, None
    for step in steps:
        if step.action == "keep" and step.best is sent:
            continue
        count, fresh, sent = count + 1, step.best is not sent, step.best
        record = {
            "action": step.action,
            "text": step.text,
            "attempt": step.attempt,
            "seconds": step.seconds,
            "length": step.description_length / len(numbers),
            "best_length": step.best.description_length / len(numbers),
            "validation": step.validation_log_likelihood and step.validation_log_likelihood / len(held_out),
            "removed": _texts(step.removed_rules(_CHANGED_RULES)),
            "added": _texts(step.added_rules(_CHANGED_RULES)),
        }
        if fresh:
            record["grammar"] = grammar_to_text(step.best.grammar)
        if count == 1:
            record["left_out"] = [[numbers[index], why] for index, why in step.best.left_out.items()]
            record |= {
                "unread": step.best.unread,
                "held_out": len(held),
                "directed": step.best.grammar.directed,
            }
        if count == len(done) + 1:
            progress = stage("searching")
        if count > len(done):
            progress(int(10 * step.seconds), int(10 * settings["seconds"]))
        clock.stop_at(done[count - 1] if count <= len(done) else clock())
        yield record
        if count >= len(done):
            clock.go()


def _texts(rules: list[Rule]) -> list[str]:
    return [f"{rule_to_text(rule)} [{rule.weight:.3g}]" for rule in rules]
