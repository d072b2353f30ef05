"""Resuming a run whose worker has gone. Runs are seeded, so the known steps are made again and skipped."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from core.errors import InputError
from workbench.jobs.worker import stage


def steps_after(
    known: Sequence[float], steps: Iterator[Any], figure: Callable[[Any], float], doing: str
) -> Iterator[Any]:
    """``known`` has the ``figure`` of each step that the page holds. A different run is not joined on."""
    progress = stage("catching up")
    for done, expected in enumerate(known, 1):
        step = next(steps, None)
        if step is None or not math.isclose(figure(step), expected, rel_tol=1e-6, abs_tol=1e-9):
            raise InputError(
                "this run cannot go on, since its steps come out differently on this version or machine. "
                "It stays in the library. Press Reset, and start again from nothing or from its model"
            )
        progress(done, len(known))
    stage(doing)
    yield from steps
