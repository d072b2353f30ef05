"""A page's or a lesson's share of a visitor's job runner."""

from collections.abc import Callable
from typing import Any

from core.errors import InputError
from workbench.jobs.runner import JobRunner
from workbench.jobs.worker import Task

Later = Callable[[float, Callable[[], None]], Callable[[], None]]


class ScopedJobs:
    """Names get a ``prefix``, tasks pass through ``starting``, and errors go to ``on_error`` by default."""

    def __init__(
        self,
        runner: JobRunner,
        prefix: str,
        starting: Callable[[Task], Task],
        on_error: Callable[[InputError], None],
        later: Later,
        parent: "ScopedJobs | None" = None,
    ) -> None:
        self._runner, self._prefix, self._starting, self._parent = runner, prefix, starting, parent
        self.on_error, self.later = on_error, later
        self._closed = False

    def within(self, prefix: str, on_error: Callable[[InputError], None]) -> "ScopedJobs":
        return ScopedJobs(self._runner, self._prefix + prefix, self._starting, on_error, self.later, self)

    def __contains__(self, name: str) -> bool:
        return self._prefix + name in self._runner

    @property
    def busy(self) -> bool:
        return self._runner.busy

    @property
    def closed(self) -> bool:
        return self._closed or bool(self._parent and self._parent.closed)

    def stage(self, name: str) -> str | None:
        return self._runner.stage(self._prefix + name)

    def start(self, name: str, title: str, task: Task, **callbacks: Any) -> None:
        """As ``JobRunner.start``."""
        if not self.closed:
            callbacks = {"on_error": self.on_error} | callbacks
            self._runner.start(self._prefix + name, title, self._starting(task), **callbacks)

    def allow(self, name: str, items: float, *, more: bool = False) -> None:
        self._runner.allow(self._prefix + name, items, more=more)

    def cancel(self, name: str) -> None:
        self._runner.cancel(self._prefix + name)

    def discard(self, name: str) -> None:
        self._runner.discard(self._prefix + name)

    def close(self) -> None:
        """End every job with this prefix, and start no more."""
        self._closed = True
        for name in self._runner.names():
            if name.startswith(self._prefix):
                self._runner.discard(name)
