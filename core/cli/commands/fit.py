from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_args

import click

from core.cli.collector import rare_collections
from core.cli.console import INTERRUPTED, progress_bar, report
from core.cli.inputs import blaming, load_grammar
from core.cli.options import (
    INPUT,
    NonNegative,
    json_option,
    output_option,
    part_option,
    seed_option,
    trace_option,
    workers_options,
)
from core.cli.parsing import aligned, budget_option, parse_in_shards
from core.cli.structures import load_structures
from core.errors import InputError
from core.files import write_text
from core.formats.grammar_file import write_grammar
from core.formats.parts import TRAIN, VALIDATION
from core.grammar.em import EMOptions, EMStep, Maximiser, Start, best_run
from core.grammar.forest.native import expect_work, working_clock
from core.grammar.notation import declaration_to_text, declarations, rule_to_text
from core.grammar.rules import Grammar
from core.grammar.supervised import supervised
from core.grammar.training import Fit, Training
from core.notices import notice
from core.numbers import format_number, format_probability, plural
from core.outputs import GRAMMAR
from core.parallel import Jobs
from core.tables import csv_text

_COUNT = click.IntRange(min=0)


def _rule_numbers(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> tuple[int, ...]:
    words = (word for value in values for word in value.replace(",", " ").split())
    return tuple(click.IntRange(min=1)(word, param, ctx) - 1 for word in words)


_STEPS_AN_EDGE = 10


@click.command(context_settings={"show_default": True})
@click.argument("grammar_path", metavar="GRAMMAR", type=INPUT)
@click.argument("graphs", type=INPUT)
@click.option("--iterations", type=_COUNT, default=EMOptions.iterations, help="The most iterations in a run.")
@click.option(
    "--tolerance",
    type=NonNegative(),
    default=EMOptions.tolerance,
    help="Stop when the log-likelihood gains less than this. 0 runs every iteration.",
)
@click.option(
    "--start", type=click.Choice(get_args(Start)), default=EMOptions.start, help="The first run's weights."
)
@click.option("--restarts", type=_COUNT, default=0, help="More runs, from random weights. The best is kept.")
@click.option("--prior", type=NonNegative(), default=0.0, help="Add this to each rule's expected count.")
@click.option(
    "--freeze",
    "frozen",
    metavar="RULES",
    multiple=True,
    callback=_rule_numbers,
    help="Keep the weights of these rules, numbered from 1, as in 2,5.",
)
@click.option("--validate", type=INPUT, help="Also follow the log-likelihood of these graphs.")
@click.option(
    "--skip-unusable", is_flag=True, help="Fit even if more than half of the graphs have no probability."
)
@part_option(TRAIN)
@trace_option("Save every iteration.")
@budget_option
@seed_option
@workers_options
@output_option(GRAMMAR, updates="grammar_path")
@json_option
@rare_collections()
def command(
    grammar_path: Path,
    graphs: Path,
    validate: Path | None,
    skip_unusable: bool,
    part: str | None,
    trace: Path | None,
    budget: int,
    jobs: Jobs,
    output: Path,
    as_json: bool,
    **settings: Any,
) -> None:
    """Fit a grammar's weights, sizes and numbers to graphs, by EM.

    Ctrl-C writes the best weights so far. Fit that file to carry on.
    """
    grammar, options = load_grammar(grammar_path), EMOptions(**settings)
    with blaming(grammar_path):
        Maximiser(grammar, options)  # Refuses a bad --freeze before the long work.
    data = load_structures(graphs, jobs, part=part, role=TRAIN)
    held_out = load_structures(validate, jobs, role=VALIDATION) if validate else None
    expect_work(_STEPS_AN_EDGE * options.iterations * sum(len(graph.edges) for graph in data.graphs))
    started = working_clock()
    with blaming(graphs):
        forest = parse_in_shards(grammar, data.graphs, graphs, budget, jobs)
        training = Training(supervised(forest, data.classes), options, data.names, data.graphs)
        if not skip_unusable:
            training.require_most_usable("Add --skip-unusable")
    if validate and held_out:
        with blaming(validate):
            forest = parse_in_shards(grammar, held_out.graphs, validate, budget, jobs)
            training.validate_on(supervised(forest, held_out.classes), held_out.names)
    training.tell_skipped()
    parsed = working_clock()
    steps, stop = _run(training)
    seconds = {"parse": parsed - started, "em": working_clock() - parsed}

    fit = training.result(steps)
    write_grammar(fit.grammar, output)
    if trace:
        write_text(trace, _trace_csv(steps))
    if stop:
        notice(f"interrupted. {output} holds the best weights so far; fit that file to carry on.")
    fields = {**_fields(fit), "interrupted": stop is not None, "seconds": seconds}
    report(as_json, fields, "" if as_json else _summary(grammar, fit, len(data.graphs), output))
    if stop:
        raise stop if isinstance(stop, InputError) else click.exceptions.Exit(INTERRUPTED)


def _run(training: Training) -> tuple[list[EMStep], BaseException | None]:
    """The steps, and what cut them short: Ctrl-C, or the loss of a process or the cluster."""
    steps: list[EMStep] = []
    each, runs = training.options.iterations, training.options.restarts + 1
    try:
        with progress_bar("Fitting", "iterations") as progress:
            for step in training.steps():
                steps.append(step)
                progress(step.restart * each + step.iteration, runs * each)
    except (KeyboardInterrupt, InputError) as stop:
        if not steps:
            raise
        return steps, stop
    return steps, None


def _fields(fit: Fit) -> dict[str, Any]:
    run = best_run(fit.steps)
    fields = {
        "weights": fit.best.weights,
        "expected_counts": fit.best.counts,
        "log_likelihood": fit.log_likelihoods,
        "skipped": list(fit.skipped),
        "converged": fit.converged,
        "restart": fit.best.restart,
    }
    if sizes := fit.grammar.sizes:
        fields["sizes"] = {**{str(nodes): share for nodes, share in sizes.shares}, "any": sizes.any}
    if fit.grammar.numbers:
        fields["numbers"] = list(map(asdict, fit.grammar.numbers))
    if fit.best.validation_log_likelihood is not None:
        fields["validation_log_likelihood"] = [_validation(step) for step in run]
        fields["validation_lost"] = [step.validation_lost for step in run]
    return fields


def _validation(step: EMStep) -> float | None:
    """JSON and CSV have no minus infinity."""
    return None if step.validation_lost else step.validation_log_likelihood


def _trace_csv(steps: list[EMStep]) -> str:
    columns = (
        "restart",
        "iteration",
        "state",
        "log_likelihood",
        "validation_log_likelihood",
        "validation_lost",
    )
    rules = range(1, len(steps[0].weights) + 1)
    header = [*columns, *(f"weight_{rule}" for rule in rules), *(f"count_{rule}" for rule in rules)]
    rows = (
        [*(getattr(step, name) for name in columns), *step.weights, *step.counts, *_declared(step).values()]
        for step in (replace(step, validation_log_likelihood=_validation(step)) for step in steps)
    )
    return csv_text([*header, *_declared(steps[0])], rows)


def _declared(step: EMStep) -> dict[str, float]:
    shares = (*step.sizes.scaled.shares, ("any", step.sizes.scaled.any)) if step.sizes else ()
    return {f"share_{nodes}": share for nodes, share in shares} | {
        f"{name}_{number.label}.{number.attribute}": getattr(number, name)
        for number in step.numbers
        for name in ("mean", "deviation")
    }


def _summary(before: Grammar, fit: Fit, graph_count: int, output: Path) -> str:
    best = fit.best
    rows: list[tuple[str, ...]] = [("rule", "before", "after", "expected uses", "")]
    for index, rule in enumerate(before.rules):
        weights = (format_probability(values[index], 4) for values in (before.weights, best.weights))
        text = rule_to_text(replace(rule, weight=None, comment=""))
        rows.append((str(index + 1), *weights, format_number(best.counts[index]), text))
    ending = {
        "converged": "Converged after {}",
        "capped": "Stopped at the cap of {}, without converging",
        "running": "Interrupted after {}",
    }[best.state].format(plural(best.iteration, "iteration"))
    runs = fit.steps[-1].restart + 1
    first, last = format_number(fit.log_likelihoods[0]), format_number(best.log_likelihood)
    lines = [
        aligned(rows, right=(0, 3)),
        *(declaration_to_text(declaration, digits=4) for declaration in declarations(fit.grammar)),
        "",
        f"{ending}." if runs == 1 else f"Run {best.restart + 1} of {runs} was best. {ending}.",
        f"Log-likelihood of {plural(graph_count - len(fit.skipped), 'graph')}: {first} → {last}",
    ]
    if best.validation_log_likelihood is not None:
        lines.append(f"Validation log-likelihood: {format_number(best.validation_log_likelihood)}")
    return "\n".join([*lines, f"Wrote {output}."])
