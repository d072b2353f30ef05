"""Results go to standard output; progress and notices go to standard error."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import click
from tqdm import tqdm

from core.cli.paths import writes_to_standard_output
from core.notices import notice as notice
from core.progress import Progress

_QUIET_SECONDS = 0.5
INTERRUPTED = 130
"""The exit code after Ctrl-C or SIGTERM."""


def show_notice(message: str) -> None:
    """A standard error that is closed or full must not cost the work."""
    with suppress(OSError), tqdm.external_write_mode(sys.stderr, nolock=True):
        click.echo(f"Note: {message}", err=True)


def report(as_json: bool, fields: Mapping[str, Any], for_people: str) -> None:
    """Print the result. It gives way to a file that is written to standard output, which it would spoil."""
    text = json.dumps(fields, allow_nan=False) if as_json else for_people
    click.echo(text, err=writes_to_standard_output())


@contextmanager
def progress_bar(description: str, unit: str) -> Iterator[Progress]:
    """A bar that appears once the work has lasted half a second, and only on a terminal."""
    with tqdm(desc=description, unit=f" {unit}", delay=_QUIET_SECONDS, leave=False, disable=None) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show
