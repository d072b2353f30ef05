"""``graftwork learn``"""

import math
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from core.cli.collector import rare_collections
from core.cli.console import INTERRUPTED, progress_bar, report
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
from core.errors import InputError
from core.files import write_text
from core.formats.parts import TRAIN, VALIDATION
from core.mixture.learning.options import ENSEMBLE_CHOICES, LearningOptions
from core.notices import notice
from core.numbers import format_number, plural
from core.outputs import MIXTURE
from core.parallel import Jobs
from core.progress import Progress
from core.tables import csv_text
from core.workers import STOP_SIGNALS

if TYPE_CHECKING:
    from core.mixture.learning.running import Learned

_LIKELIHOODS = ("log_likelihood", "validation_log_likelihood", "message_length")


@click.command("learn")
@click.argument("graphs_path", metavar="GRAPHS", type=INPUT)
@output_option(MIXTURE, updates="resume")
@click.option("--validate", metavar="GRAPHS", type=INPUT, help="Report the likelihood of these graphs too.")
@trace_option("Write a row for every step.")
@click.option("--resume", metavar="MODEL.json", type=INPUT, help="Start from this model.")
@click.option(
    "--attribute",
    "attributes",
    metavar="NAME=KIND",
    multiple=True,
    help="Model an attribute as gaussian, rectified or categorical, or ignore it. Repeatable.",
)
@click.option("--components", type=int, help="Components to start with.  [default: from the data]")
@click.option("--nodes", type=int, help="Nodes that each starts with.  [default: from the data]")
@click.option("--restarts", type=int, help="Starts to try for each class.  [default: 1]")
@click.option("--iterations", type=int, help="The most steps of one start.  [default: 200]")
@click.option(
    "--tolerance", type=NonNegative(), help="The gain per node at which EM settles.  [default: 0.005]"
)
@click.option(
    "--samples", type=int, help="Correspondences kept for each graph and component.  [default: 8 or 32]"
)
@click.option("--prune/--no-prune", default=True, help="Remove what does not shorten the message.")
@click.option(
    "--best-match", is_flag=True, help="Use only each graph's best correspondence, which is biased."
)
@click.option(
    "--ensemble",
    type=click.Choice(ENSEMBLE_CHOICES),
    help="A richer model in place of the pruned one.  [default: auto, by cross-validation]",
)
@part_option(TRAIN)
@seed_option
@workers_options
@json_option
@rare_collections()
def command(
    graphs_path: Path,
    part: str | None,
    output: Path,
    validate: Path | None,
    trace: Path | None,
    resume: Path | None,
    attributes: tuple[str, ...],
    jobs: Jobs,
    as_json: bool,
    **settings: Any,
) -> None:
    """Learn a mixture of graph models for each class. Ctrl-C writes the best model so far."""
    from core.cli.inputs import blaming, load_graphs
    from core.cli.mixtures import compiled_work, load_mixture
    from core.formats.mixture_file import write_mixture
    from core.mixture.data.batch import require_usable
    from core.mixture.learning.plan import plan_learning
    from core.mixture.learning.running import run_plan

    options = LearningOptions(**{name: value for name, value in settings.items() if value is not None})
    overrides, start = _overrides(attributes), load_mixture(resume) if resume else None
    graphs = load_graphs(graphs_path, part=part, role=TRAIN, labels_only=False)
    validation = load_graphs(validate, role=VALIDATION, labels_only=False) if validate else []
    with blaming(validate or graphs_path):
        require_usable(validation, training=graphs)
    with blaming(graphs_path):
        plan = plan_learning(graphs, options, attributes=overrides, resume=start, validation=validation)
        notice(*plan.notices)
        with ExitStack() as bars, _stopping_on_interrupt() as interrupted:

            def choosing() -> Progress:
                bars.close()
                return bars.enter_context(progress_bar("Choosing a model", "fits"))

            progress = bars.enter_context(compiled_work("Learning", "steps", jobs))
            learned = run_plan(plan, jobs=jobs, progress=progress, choosing=choosing, should_stop=interrupted)
            stopped = interrupted()
    write_mixture(learned.model, output)
    if trace:
        write_text(trace, _trace_text(learned))
    if stopped:
        notice(f"Interrupted. {output} holds the best model so far; continue with --resume {output}")
    elif any(step.status == "iteration_cap" for steps in learned.traces for step in steps):
        notice(f"Learning reached the cap of {plural(options.iterations, 'step')} before it converged.")
    _report(learned, output, as_json, stopped)
    if stopped:
        raise SystemExit(INTERRUPTED)


def _overrides(pairs: tuple[str, ...]) -> dict[str, str]:
    if malformed := [pair for pair in pairs if "=" not in pair]:
        raise InputError(f"--attribute takes NAME=KIND, such as x=ignore, not {malformed[0]!r}")
    return {name.strip(): kind.strip().lower() for name, _, kind in (pair.rpartition("=") for pair in pairs)}


@contextmanager
def _stopping_on_interrupt() -> Iterator[Callable[[], bool]]:
    """The first Ctrl-C or SIGTERM leaves a file, which workers can see as well. A second one aborts."""
    with tempfile.TemporaryDirectory() as folder:
        flag = Path(folder, "stop")
        if threading.current_thread() is not threading.main_thread():
            yield flag.exists
            return

        def restore() -> None:
            for number, handler in previous.items():
                signal.signal(number, handler)

        def stop(*_: object) -> None:
            flag.touch()
            restore()

        heard = (number for number in STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN)
        previous = {number: signal.signal(number, stop) for number in heard}
        try:
            yield flag.exists
        finally:
            restore()


def _trace_text(learned: "Learned") -> str:
    header = ("class", "restart", "iteration", *_LIKELIHOODS, "components", "nodes", "move", "status")
    rows = [
        (
            *(mixture.class_name, step.restart, step.iteration),
            *(getattr(step, name) for name in _LIKELIHOODS),
            *(len(step.component_sizes), sum(step.component_sizes)),
            *(step.move and step.move.description, step.status),
        )
        for mixture, steps in zip(learned.model.mixtures, learned.traces, strict=True)
        for step in steps
    ]
    return csv_text(header, rows)


def _report(learned: "Learned", output: Path, as_json: bool, interrupted: bool) -> None:
    from core.mixture.learning.ensemble import describe_sizes

    attributes = learned.model.schema.attributes
    lines = [f"{item.owner.capitalize()} attribute {item.name}: {item.description}" for item in attributes]
    mixtures = []
    for mixture, figures, steps in zip(learned.model.mixtures, learned.figures, learned.traces, strict=True):
        sizes = mixture.component_sizes
        values = {name: getattr(figures, name) for name in _LIKELIHOODS}
        values = {
            name: None if value is None or math.isinf(value) else value for name, value in values.items()
        }
        converged = any(step.status == "converged" and step.restart == figures.restart for step in steps)
        mixtures.append(
            {"class": mixture.class_name, "component_sizes": sizes, "converged": converged} | values
        )
        heading = "" if mixture.class_name is None else f"Class {mixture.class_name}: "
        held_out = figures.validation_log_likelihood
        lines.append(
            f"{heading}{describe_sizes(sizes)}; "
            f"log-likelihood {format_number(figures.log_likelihood)}"
            + ("" if held_out is None else f", validation {format_number(held_out)}")
        )
    described = [{"on": item.owner, "name": item.name, "kind": item.kind} for item in attributes]
    fields: dict[str, Any] = {"mixtures": mixtures, "attributes": described, "interrupted": interrupted}
    choice = learned.choice
    fields["ensemble"] = choice.ensemble if choice else "none"
    if choice:
        fields["cross_validation"] = {"held_out": choice.held_out, "accuracies": choice.accuracies}
        lines.append(choice.description)
    report(as_json, fields, "\n".join([*lines, f"Wrote {output}"]))
