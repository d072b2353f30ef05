"""Options that several commands share."""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from core.cli.paths import Input, Written
from core.cluster import connect
from core.outputs import TABLE, Output
from core.parallel import resolve_jobs

INPUT = Input()
FOLDER = Input(holds_graphs=False)


class NonNegative(click.FloatRange):
    """A finite number, 0 or more. ``FloatRange`` alone lets nan through."""

    def __init__(self) -> None:
        super().__init__(min=0)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed_option = click.option("--seed", type=click.IntRange(min=0), help="Make the run repeatable.")
jobs_option = click.option(
    "--jobs",
    type=int,
    default=1,
    callback=lambda context, option, jobs: resolve_jobs(jobs),
    help="Processes to use, or -1 for all cores. Results do not depend on it.",
)


def workers_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add ``--jobs`` and ``--scheduler``. The command gets one argument for both: ``jobs``, a ``Jobs``."""

    @jobs_option
    @click.option("--scheduler", metavar="ADDRESS", help="Use the Dask cluster with this scheduler instead.")
    @wraps(command)
    def with_workers(*, jobs: int, scheduler: str | None, **arguments: Any) -> None:
        if scheduler is None:
            return command(jobs=jobs, **arguments)
        if jobs > 1:
            raise click.UsageError("give --jobs or --scheduler, not both: a cluster uses all its workers.")
        with connect(scheduler) as client:
            return command(jobs=client, **arguments)

    return with_workers


def output_option(kind: Output, *, updates: str | None = None) -> Callable[[Any], Any]:
    """Add ``-o``. It may replace no input but the parameter that it ``updates``, which is of its kind."""
    help_text = f"The {kind.listed} file to write."
    return click.option("-o", "--output", type=Written(kind.require, updates), required=True, help=help_text)


def graphs_output_option(*, updates: str | None = None) -> Callable[[Any], Any]:
    """Add ``-o`` for graphs, in any format that can be written."""
    from core.formats.writers import writer_for

    help_text = "The file of graphs to write. Its ending, such as .jsonl, .graphml or .smi, picks the format."
    return click.option("-o", "--output", type=Written(writer_for, updates), required=True, help=help_text)


def trace_option(description: str) -> Callable[[Any], Any]:
    return click.option("--trace", metavar="FILE.csv", type=Written(TABLE.require), help=description)


def part_option(default: str) -> Callable[[Any], Any]:
    """Add ``--part``. The command passes it to its reader, with the ``default`` as the role."""
    return click.option(
        "--part",
        metavar="NAME",
        help=f"Of graphs that come in parts, use train, validation, test or all.  [default: {default}]",
    )
