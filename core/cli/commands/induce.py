from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from core.cli.console import INTERRUPTED, progress_bar, report
from core.cli.options import (
    INPUT,
    NonNegative,
    jobs_option,
    json_option,
    output_option,
    part_option,
    seed_option,
    trace_option,
)
from core.errors import InputError
from core.files import is_stream, write_text
from core.formats.grammar_file import write_grammar
from core.formats.parts import TRAIN, VALIDATION
from core.grammar.induction.options import InductionOptions
from core.notices import notice
from core.numbers import format_number, plural
from core.outputs import GRAMMAR
from core.tables import csv_text

if TYPE_CHECKING:
    import networkx as nx

    from core.checking.results import Check
    from core.classifying.learning import ClassLearner
    from core.grammar.induction.results import InductionStep
    from core.grammar.rules import Grammar

_OUTSIDE_SECONDS = 1.2
"""Set aside for starting Python and for leaving it."""
_SAVE_SECONDS = 10
_DIFFERENCES = 3
_MOST_SHOWN_WORK = 1e6
_COLUMNS = (
    "seconds",
    "work",
    "attempt",
    "action",
    "working_rules",
    "description_length",
    "log_likelihood",
    "validation_log_likelihood",
    "text",
)


@click.command(context_settings={"show_default": True})
@click.argument("graphs", type=INPUT)
@click.option(
    "--work",
    type=NonNegative(),
    default=InductionOptions.work,
    help="Limit the search to this much counted work. A unit is about a second.",
)
@click.option(
    "--seconds",
    type=NonNegative(),
    default=InductionOptions.seconds,
    help="Also cut it short after this time.",
)
@click.option(
    "--simplicity",
    type=NonNegative(),
    default=InductionOptions.simplicity,
    help="More gives fewer rules, and less gives a closer fit.",
)
@click.option("--start", type=INPUT, metavar="GRAMMAR", help="Refine this grammar.")
@click.option(
    "--patience",
    type=click.IntRange(min=1),
    default=InductionOptions.patience,
    help="Stop early after this many tries in a row that do not help.",
)
@click.option(
    "--fallback/--no-fallback",
    default=None,
    help="Add small rules that make any graph of treewidth 2 from the data's kinds of part. "
    "By default, only if they seem needed.",
)
@click.option("--numbers", metavar="NAME,…", default="", help="Model these numeric attributes too.")
@click.option("--by-class", is_flag=True, help="Learn a grammar for each class, as one model for `classify`.")
@click.option("--validate", type=INPUT, help="Also follow the log-likelihood of these graphs.")
@trace_option("Save every move of the search.")
@part_option(TRAIN)
@seed_option
@jobs_option
@output_option(GRAMMAR, updates="start")
@json_option
def command(
    graphs: Path,
    part: str | None,
    start: Path | None,
    validate: Path | None,
    trace: Path | None,
    output: Path,
    as_json: bool,
    numbers: str,
    by_class: bool,
    jobs: int,
    **settings: Any,
) -> None:
    """Learn a grammar's rules from example graphs.

    It ends with the three largest differences between the grammar's samples and the graphs.
    Ctrl-C writes the best grammar so far. With the same --seed, more --work carries a search on.
    """
    names = [name.strip() for name in numbers.split(",") if name.strip()]
    began, options = time.monotonic(), InductionOptions(numbers=names, **settings)
    # Imported here, so that the time they take is counted.
    from core.cli.inputs import blaming, load_grammar, load_graphs
    from core.grammar.induction.api import induce_steps, notice_unused

    grammar = load_grammar(start) if start else None
    data = load_graphs(graphs, part=part, role=TRAIN)
    held_out = load_graphs(validate, role=VALIDATION) if validate else []
    left = max(0, options.seconds - (time.monotonic() - began) - _OUTSIDE_SECONDS)
    with blaming(graphs), progress_bar("Counting", "graphs") as counting:
        learner = _class_learner(data, options) if by_class else None
        steps = induce_steps(
            data,
            replace(options, seconds=left),
            start=grammar,
            validation=held_out,
            jobs=jobs,
            progress=counting,
        )
        first = next(steps)
    with blaming(graphs):
        last, rows = _follow(first, steps, options.work, output, learner)
        best, interrupted = last.best, last.action != "finish"
        with progress_bar("Weighing the classes", "graphs") as progress:
            classes = learner.weigh(best, progress) if learner else None
    model = classes.grammar if classes else best.grammar
    write_grammar(model, output)
    if trace:
        write_text(trace, csv_text(_COLUMNS, rows))
    notice_unused(best)
    if interrupted:
        notice(f"Interrupted. {output} holds the best grammar so far.")
    fields: dict[str, Any] = {
        "rules": len(model.rules),
        "fallback_rules": best.fallback_rules * (len(classes.classes) if classes else 1),
        "log_likelihood": best.log_likelihood,
        "log_likelihood_is_exact": best.exact,
        "graphs_scored": best.graphs_scored,
        "description_length": best.description_length,
        "left_out": [{"graph": index, "reason": reason} for index, reason in best.left_out.items()],
        "unread": best.unread,
        "converged": best.converged,
        "method": best.method,
        "interrupted": interrupted,
    }
    if not interrupted and last.validation_log_likelihood is not None:
        fields["validation_log_likelihood"] = last.validation_log_likelihood
    if classes:
        fields |= {
            "classes": [
                {"class": name, "prior": prior}
                for name, prior in zip(classes.classes, classes.priors, strict=True)
            ],
            "shared_rules": len(best.grammar.rules),
            "weighting": classes.weighting,
        }
    lines = [_summary(last), *([classes.summary] if classes else []), f"Wrote {output}."]
    in_time = time.monotonic() - began < options.seconds
    if in_time and not interrupted and (found := _checked(model, data, options.seed)):
        fields["differences"] = [difference.as_json() for difference in found.differences[:_DIFFERENCES]]
        lines += [
            f"Largest differences, in {found.basis}:",
            *(f"  {line}" for line in found.largest(_DIFFERENCES)),
        ]
    report(as_json, fields, "\n".join(lines))
    if interrupted:
        raise click.exceptions.Exit(INTERRUPTED)


def _class_learner(data: list[nx.Graph], options: InductionOptions) -> ClassLearner:
    from core.classifying.learning import ClassLearner

    return ClassLearner(data, options)


def _checked(grammar: Grammar, data: list[nx.Graph], seed: int | None) -> Check | None:
    from core.checking.api import check_model

    try:
        return check_model(grammar, data, scored=0, seed=seed)
    except InputError as error:
        notice(f"The grammar could not be checked: {error.cause}.")
        return None


def _follow(
    first: InductionStep,
    steps: Iterator[InductionStep],
    work: float,
    output: Path,
    learner: ClassLearner | None,
) -> tuple[InductionStep, list[list[Any]]]:
    """The last step, and a row for each. The file is kept up to date, in case the process is killed.

    Classes can be weighed quickly only for a counted grammar, so the others wait for the end.
    """
    step, saved, saved_at, rows = first, None, 0.0, []
    with suppress(KeyboardInterrupt), progress_bar("Searching", "units of work") as progress:
        for step in chain([first], steps):
            rows.append([getattr(step, column) for column in _COLUMNS])
            progress(int(min(step.work, work)), int(min(work, _MOST_SHOWN_WORK)))
            due = saved is None or (step.best is not saved and step.seconds > saved_at + _SAVE_SECONDS)
            if due and not is_stream(output) and (step.best.derivations or not learner):
                saved, saved_at = step.best, step.seconds
                write_grammar((learner.weigh(saved) if learner else saved).grammar, output)
    return step, rows


def _summary(last: InductionStep) -> str:
    best = last.best
    bound = "" if best.exact else "at least "
    lines = [last.text] if last.action == "finish" else []
    if best.fallback_rules:
        lines.append(f"{best.fallback_rules:,} of the rules are a fallback, and are marked as such.")
    graphs = plural(best.graphs_scored, "graph")
    lines.append(f"Log-likelihood of {graphs}: {bound}{format_number(best.log_likelihood)}")
    if last.action == "finish" and last.validation_log_likelihood is not None:
        lines.append(f"Validation log-likelihood: about {format_number(last.validation_log_likelihood)}")
    return "\n".join(lines)
