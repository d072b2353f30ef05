"""The worker's side of a job: run tasks, and send back progress, items and a result."""

import inspect
import signal
import time
import traceback
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

import psutil

from core.errors import InputError
from core.progress import Progress, silent

Task = partial[Any]
"""A module-level function with its arguments. A generator function streams what it yields."""

_PROGRESS_INTERVAL = 0.1
_connection: Connection | None = None


def stage(description: str) -> Progress:
    """In a task: name the work that starts now, and get its progress callback."""
    if (connection := _connection) is None:
        return silent
    connection.send(("progress", (description, None)))
    last_sent = time.monotonic()

    def send(done: int, total: int) -> None:
        nonlocal last_sent
        if time.monotonic() - last_sent > _PROGRESS_INTERVAL:
            connection.send(("progress", (description, done / total if total else None)))
            last_sent = time.monotonic()

    return send


def serve(connection: Connection) -> None:
    """Run tasks until the server hangs up."""
    global _connection
    _connection = connection
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    process = psutil.Process()
    with suppress(psutil.AccessDenied):  # Pages come before jobs.
        process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if psutil.WINDOWS else min(19, process.nice() + 5))
    with suppress(EOFError, ConnectionError):
        while True:
            _run(connection, connection.recv())


def _run(connection: Connection, task: Task) -> None:
    try:
        result = task()
        if inspect.isgenerator(result):
            for item in result:
                connection.send(("item", item))
                connection.recv()
            result = None
        connection.send(("done", result))
    except (EOFError, ConnectionError):
        raise
    except InputError as error:
        connection.send(("refused", error))
    except MemoryError:
        connection.send(("refused", InputError("The work ran out of memory. Try fewer or smaller graphs.")))
    except Exception:
        connection.send(("failed", traceback.format_exc()))
