"""One job, watched by a thread of the server so that pipes never block a page."""

import logging
import math
import threading
import time
from _thread import start_new_thread
from collections.abc import Callable, Hashable
from typing import Any

from core.errors import InputError
from workbench.jobs.pool import JobWorker
from workbench.jobs.scheduler import Scheduler
from workbench.jobs.worker import Task

UNEXPECTED = "Something went wrong inside Graftwork. Your work is safe, and the server's log has the details."
_POLL_SECONDS = 0.1
_log = logging.getLogger(__name__)


class _Abandoned(Exception):
    """The job was cancelled, or paused for so long that its worker is better freed."""


class Job:
    """Calls ``post(job, kind, value)`` from its own thread.

    The kinds are "progress", "notice" and "item", then one of "done", "refused" and "abandoned".
    A stream delivers only as many items as it has credit for, and computes one ahead.
    """

    def __init__(
        self,
        task: Task,
        scheduler: Scheduler,
        visitor: Hashable,
        post: Callable[["Job", str, Any], None],
        credit: float = math.inf,
    ) -> None:
        self._task, self._scheduler, self._visitor, self._post = task, scheduler, visitor, post
        self._credit = credit
        self._credit_changed = threading.Condition()
        self._cancelled = threading.Event()
        self._seconds_worked = 0.0
        start_new_thread(self._supervise, ())  # Thread.start would wait for it, and hold up the pages.

    @property
    def paused(self) -> bool:
        return self._credit < 1

    def set_credit(self, items: float) -> None:
        with self._credit_changed:
            self._credit = items
            self._credit_changed.notify()

    def add_credit(self, items: float) -> None:
        with self._credit_changed:
            self.set_credit(self._credit + items)

    def cancel(self) -> None:
        self._cancelled.set()
        self.set_credit(0)

    def _supervise(self) -> None:
        self._worker: JobWorker | None = None
        reusable = False
        try:
            kind, value = self._exchange(self._task)
            while kind == "item":
                self._await_credit()
                self._post(self, kind, value)
                kind, value = self._exchange("next")
            reusable = True
            if kind == "failed":
                _log.error("A job failed: %s", value, exc_info=value)
                kind, value = "refused", InputError(UNEXPECTED)
        except _Abandoned:
            kind, value = "abandoned", None
        except InputError as error:
            kind, value = "refused", error
        except (EOFError, OSError):
            kind, value = "refused", InputError("The worker process stopped unexpectedly. You can try again.")
        except Exception:
            _log.exception("A job could not be run")
            kind, value = "refused", InputError(UNEXPECTED)
        if self._worker and reusable:
            self._scheduler.pool.give_back(self._worker)
        elif self._worker:
            self._worker.stop()
        self._post(self, kind, value)

    def _exchange(self, request: object) -> tuple[str, Any]:
        """Take a turn, and work until the next item or the end."""
        if not self._scheduler.begin_turn(self._visitor, self._cancelled):
            raise _Abandoned
        started = time.monotonic()
        try:
            if self._worker is None:
                self._post(self, "progress", (None, None))
                self._worker = self._scheduler.pool.take()
            self._worker.connection.send(request)
            while True:
                self._enforce_limits(self._worker, self._seconds_worked + time.monotonic() - started)
                if self._worker.connection.poll(_POLL_SECONDS):
                    kind, value = self._worker.connection.recv()
                    if kind not in ("progress", "notice"):
                        return kind, value
                    self._post(self, kind, value)
        finally:
            self._seconds_worked += time.monotonic() - started
            self._scheduler.end_turn(self._visitor)

    def _enforce_limits(self, worker: JobWorker, seconds: float) -> None:
        limits = self._scheduler.limits
        if self._cancelled.is_set():
            raise _Abandoned
        if limits.seconds and seconds > limits.seconds:
            raise InputError(
                f"The work was stopped at this server's time limit of {limits.seconds:g} seconds."
            )
        if limits.megabytes and worker.megabytes > limits.megabytes:
            raise InputError(
                f"The work was stopped at this server's memory limit of {limits.megabytes:g} MB."
            )

    def _await_credit(self) -> None:
        with self._credit_changed:
            self._credit_changed.wait_for(
                lambda: not self.paused or self._cancelled.is_set(), self._scheduler.limits.paused_seconds
            )
            if self.paused:
                raise _Abandoned
            self._credit -= 1
