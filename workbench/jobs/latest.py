"""Jobs that follow a control: the latest request wins."""

from collections.abc import Callable
from typing import Any

from core.errors import InputError
from workbench.jobs.scoped import ScopedJobs
from workbench.jobs.worker import COMPILING, Task

CANCELLED = InputError("cancelled")
_PATIENCE_SECONDS = 1.5


class LatestJob:
    """Runs one task at a time, and skips to the newest of those asked for meanwhile.

    A new request waits briefly for the running one, since stopping that would cost a warm worker. An
    overtaken answer is dropped, unless answers are ``frames`` of one moving picture.
    Without ``on_cancel``, a cancelled job gives ``on_error`` the error ``CANCELLED``, if there is one.
    """

    def __init__(
        self,
        jobs: ScopedJobs,
        name: str,
        title: str,
        on_error: Callable[[InputError], None] | None = None,
        *,
        on_cancel: Callable[[], None] | None = None,
        frames: bool = False,
    ) -> None:
        self._jobs, self._name, self.title, self._frames = jobs, name, title, frames
        self._on_error = on_error or jobs.on_error
        self._on_cancel = on_cancel or (lambda: on_error(CANCELLED) if on_error else None)
        self._waiting: tuple[Task, Callable[[Any], None]] | None = None
        self._wanted = True
        self._stop_waiting: Callable[[], None] = lambda: None

    @property
    def busy(self) -> bool:
        return self._name in self._jobs

    def ask(self, task: Task, on_done: Callable[[Any], None]) -> None:
        self._stop_waiting()
        self._waiting, self._wanted = (task, on_done), self._wanted and self._frames
        if self.busy:
            self._stop_waiting = self._jobs.later(_PATIENCE_SECONDS, self._lose_patience)
        else:
            self._start()

    def drop(self) -> None:
        """Ignore the answer that is on its way, and end its job unless that ends soon."""
        self._stop_waiting()
        self._waiting, self._wanted = None, False
        if self.busy:
            self._stop_waiting = self._jobs.later(_PATIENCE_SECONDS, self._lose_patience)

    def _lose_patience(self) -> None:
        """Compiling is left to finish, since the next job would only begin it again."""
        if self._jobs.stage(self._name) != COMPILING:
            self._jobs.discard(self._name)
            self._start()

    def _start(self) -> None:
        self._stop_waiting()
        if self._waiting is None:
            return
        (task, on_done), self._waiting, self._wanted = self._waiting, None, True
        self._jobs.start(
            self._name,
            self.title,
            task,
            on_done=lambda result: self._end(on_done, result),
            on_error=lambda error: self._end(self._on_error, error),
            on_cancel=self._cancelled,
        )

    def _cancelled(self) -> None:
        self.drop()
        self._on_cancel()

    def _end(self, callback: Callable[[Any], None], value: Any) -> None:
        try:
            if self._wanted:
                callback(value)
        finally:
            if not self.busy:
                self._start()
