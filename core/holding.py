"""Large values that stay in the process that made them, and are sent questions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

from core.cluster import HeldOnCluster
from core.parallel import Jobs, WorkerGroup, resolve_jobs

Task = TypeVar("Task")
Value = TypeVar("Value")
Value_co = TypeVar("Value_co", covariant=True)
Answer = TypeVar("Answer")

_values: dict[int, Any] = {}
"""In a worker, the values that it holds, by the numbers of their tasks."""


class Held(Protocol[Value_co]):
    def ask(self, question: Callable[[Value_co], Answer]) -> list[Answer]:
        """``question(value)`` for each value, in the order of their tasks."""


def hold(
    make: Callable[[Task], Value],
    tasks: Sequence[Task],
    jobs: Jobs = 1,
    finished: Callable[[Task], None] = lambda task: None,
) -> Held[Value]:
    """Make a value from each task, and keep them all until the result is dropped."""
    jobs = resolve_jobs(jobs)
    if not tasks or jobs == 1:
        return _HeldHere(make, tasks, finished)
    if isinstance(jobs, int):
        return _HeldInProcesses(make, tasks, jobs, finished)
    return HeldOnCluster(make, tasks, jobs, finished)


class _HeldHere(Generic[Value]):
    def __init__(
        self, make: Callable[[Task], Value], tasks: Sequence[Task], finished: Callable[[Task], None]
    ) -> None:
        self._values = []
        for task in tasks:
            self._values.append(make(task))
            finished(task)

    def ask(self, question: Callable[[Value], Answer]) -> list[Answer]:
        return [question(value) for value in self._values]


class _HeldInProcesses(Generic[Value]):
    def __init__(
        self,
        make: Callable[[Task], Value],
        tasks: Sequence[Task],
        jobs: int,
        finished: Callable[[Task], None],
    ) -> None:
        self._workers, self._count = WorkerGroup(), len(tasks)
        for number in self._workers.map(partial(_keep, make), enumerate(tasks), jobs):
            finished(tasks[number])

    def ask(self, question: Callable[[Value], Answer]) -> list[Answer]:
        answers = dict(pair for part in self._workers.each(partial(_answer, question)) for pair in part)
        if len(answers) < self._count:
            raise RuntimeError("some values were lost when an earlier question was cut short")
        return [answers[number] for number in range(self._count)]


def _keep(make: Callable[[Task], object], numbered: tuple[int, Task]) -> int:
    number, task = numbered
    _values[number] = make(task)
    return number


def _answer(question: Callable[[Any], Answer]) -> list[tuple[int, Answer]]:
    return [(number, question(value)) for number, value in _values.items()]
