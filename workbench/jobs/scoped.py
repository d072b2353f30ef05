"""A share of a visitor's job runner, whose names cannot clash with the others."""

from typing import Any

from workbench.jobs.runner import JobRunner


class ScopedJobs:
    def __init__(self, runner: JobRunner, scope: str) -> None:
        self._runner, self._prefix = runner, f"{scope}/"
        self._started: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return self._prefix + name in self._runner

    def start(self, name: str, *arguments: Any, **callbacks: Any) -> None:
        self._started.add(name)
        self._runner.start(self._prefix + name, *arguments, **callbacks)

    def allow(self, name: str, items: float, *, more: bool = False) -> None:
        self._runner.allow(self._prefix + name, items, more=more)

    def cancel(self, name: str) -> None:
        self._runner.cancel(self._prefix + name)

    def discard(self, name: str) -> None:
        self._runner.discard(self._prefix + name)

    def close(self) -> None:
        while self._started:
            self.discard(self._started.pop())
