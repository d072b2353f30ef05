"""Options that several commands share."""

import math
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from core.cluster import connect

INPUT = click.Path(path_type=Path)


class NonNegative(click.FloatRange):
    """A finite number, 0 or more. ``FloatRange`` alone lets nan through."""

    def __init__(self) -> None:
        super().__init__(min=0)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


class _Output(click.Path):
    """Fails before the work, not after it, when the folder is missing."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        path = Path(str(super().convert(value, param, ctx)))
        if not path.parent.is_dir():
            self.fail(f"cannot write {path}: the folder {path.parent} does not exist.", param, ctx)
        return path


OUTPUT = _Output(dir_okay=False, writable=True, readable=False)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed_option = click.option("--seed", type=click.IntRange(min=0), help="Make the run repeatable.")
jobs_option = click.option(
    "--jobs", type=click.IntRange(min=1), default=1, help="Processes to use. Results do not depend on it."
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


def output_option(description: str) -> Callable[[Any], Any]:
    return click.option("-o", "--output", type=OUTPUT, required=True, help=description)
