"""A process that runs tasks. Parallel maps, held values and the workbench's jobs are all made of these.

A task is a picklable function of no arguments. The worker answers with (kind, value) pairs: any number of
"notice" and "progress", an "item" for each thing that a generator yields, and at last one of "done" (the
result), "refused" (an ``InputError``) and "failed" (any other error). After an item it waits for a message.
"""

import inspect
import multiprocessing
import os
import pickle
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.util import Finalize
from typing import Any

from core.errors import InputError
from core.notices import listening

ENDINGS = ("done", "refused", "failed")
STOP_SIGNALS = tuple(number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP"))
"""They reach a whole process group. Only the parent acts on them, so that it can save its work first."""

_connection: Connection | None = None


class Worker:
    """``prepare`` runs first in the new process, which ends with this object or with its parent."""

    def __init__(self, prepare: Callable[[], None], start_method: str = "spawn") -> None:
        context: Any = multiprocessing.get_context(start_method)
        self.connection, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end, prepare), daemon=True)
        with _signals_ignored(STOP_SIGNALS if start_method == "spawn" else ()):
            self.process.start()
        far_end.close()
        self.stop = Finalize(self, _stop, (self.process, self.connection), exitpriority=0)


def _stop(process: Any, connection: Connection) -> None:
    process.kill()
    process.join()
    connection.close()


@contextmanager
def _signals_ignored(signals: tuple[int, ...]) -> Iterator[None]:
    """A process that is spawned in here ignores these signals, even as it imports."""
    with ExitStack() as stack:
        with suppress(ValueError):  # Only the main thread may change a handler.
            for number in signals:
                stack.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        yield


def tell_parent(kind: str, value: object) -> None:
    """Send a message from inside a task. Outside a worker there is nobody to tell."""
    if _connection:
        _connection.send((kind, value))


def _serve(connection: Connection, prepare: Callable[[], None]) -> None:
    global _connection
    _connection = connection
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    prepare()
    with suppress(EOFError, ConnectionError):
        while True:
            _run(connection, connection.recv_bytes())


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(connection: Connection, request: bytes) -> None:
    try:
        with listening(lambda message: tell_parent("notice", message)):
            result = pickle.loads(request)()
            if inspect.isgenerator(result):
                for item in result:
                    tell_parent("item", item)
                    connection.recv()
                result = None
        tell_parent("done", result)
    except InputError as error:
        tell_parent("refused", error)
    except MemoryError:
        tell_parent("refused", InputError("the work ran out of memory; try fewer or smaller graphs"))
    except Exception as error:
        tell_parent("failed", _portable(error))


def _portable(error: Exception) -> Exception:
    """Pickling drops the traceback, and not every error survives it."""
    where = traceback.format_exc()
    try:
        error = pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(repr(error))
    error.add_note(f"In a worker process:\n{where}")
    return error
