"""The worker's side of a job. ``core.workers`` runs the task, and sends its notices, items and result."""

import time
from contextlib import suppress
from functools import partial
from typing import Any

import psutil

from core.progress import Progress
from core.workers import tell_parent

Task = partial[Any]
"""A module-level function with its arguments. A generator function streams what it yields."""

_PROGRESS_INTERVAL = 0.1

COMPILING = "compiling the samplers, which happens only once"


def stage(description: str) -> Progress:
    """In a task: name the work that starts now, and get its progress callback."""
    tell_parent("progress", (description, None))
    last_sent = time.monotonic()

    def send(done: int, total: int) -> None:
        nonlocal last_sent
        if time.monotonic() - last_sent > _PROGRESS_INTERVAL:
            tell_parent("progress", (description, done / total if total else None))
            last_sent = time.monotonic()

    return send


def give_way() -> None:
    """Lower this process's priority, since pages come before jobs."""
    process = psutil.Process()
    with suppress(psutil.AccessDenied):
        process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if psutil.WINDOWS else min(19, process.nice() + 5))
