"""Short jobs that follow a control."""

from collections.abc import Callable
from typing import Any

from core.errors import InputError
from workbench.jobs.runner import JobRunner
from workbench.jobs.worker import Task


class LatestJob:
    """Runs one task at a time, and skips to the newest of those asked for meanwhile.

    Replacing a running job would end its warm worker, which costs more than letting a short one finish.
    """

    def __init__(
        self,
        jobs: JobRunner,
        name: str,
        title: str,
        on_error: Callable[[InputError], None],
        *,
        on_cancel: Callable[[], None] = lambda: None,
    ) -> None:
        self._jobs, self._name, self._title, self._on_error = jobs, name, title, on_error
        self._on_cancel = on_cancel
        self._waiting: tuple[Task, Callable[[Any], None]] | None = None
        self._wanted = True

    @property
    def busy(self) -> bool:
        return self._name in self._jobs

    def ask(self, task: Task, on_done: Callable[[Any], None]) -> None:
        self._waiting = task, on_done
        self._start_next()

    def drop(self) -> None:
        """Ignore the answer that is on its way."""
        self._waiting, self._wanted = None, False

    def overtake(self) -> None:
        """Start the waiting task now, in place of a running one."""
        if self._waiting is None:
            return
        (task, on_done), self._waiting, self._wanted = self._waiting, None, True
        self._jobs.start(
            self._name,
            self._title,
            task,
            on_done=lambda result: self._end(on_done, result),
            on_error=lambda error: self._end(self._on_error, error),
            on_cancel=self._cancelled,
        )

    def _start_next(self) -> None:
        if not self.busy:
            self.overtake()

    def _cancelled(self) -> None:
        self.drop()
        self._on_cancel()

    def _end(self, callback: Callable[[Any], None], value: Any) -> None:
        try:
            if self._wanted:
                callback(value)
        finally:
            self._start_next()
