"""Spreading independent tasks over processes, here or on a cluster."""

from __future__ import annotations

import atexit
import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial
from multiprocessing.connection import wait
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from core import cluster
from core.errors import InputError
from core.notices import notice
from core.workers import ENDINGS, Worker

if TYPE_CHECKING:
    from distributed import Client

Task = TypeVar("Task")
Result = TypeVar("Result")

Jobs: TypeAlias = "int | Client"
"""Where work runs: in so many processes of this machine, or on the cluster of a Dask client."""

_kept_workers: ContextVar[WorkerGroup | None] = ContextVar("kept_workers", default=None)
_function: Callable[[Any], Any]
"""In a worker, what is being mapped. It is sent once, and may keep what it learns from task to task."""


def resolve_jobs(jobs: Jobs | None) -> Jobs:
    """Follow scikit-learn: None is one process, -1 is one for each core, and -2 leaves a core free."""
    if jobs is None:
        return 1
    if isinstance(jobs, Integral) and int(jobs) < 0:
        from joblib import cpu_count

        return max(1, cpu_count() + 1 + int(jobs))
    if isinstance(jobs, Integral) and jobs:
        return int(jobs)
    if hasattr(jobs, "scheduler_info"):
        return jobs
    raise InputError(f"jobs must be a number of processes, -1 for all cores, or a Dask client, not {jobs!r}")


def worker_count(jobs: Jobs) -> int:
    """How many tasks can run at once."""
    jobs = resolve_jobs(jobs)
    return jobs if isinstance(jobs, int) else cluster.thread_count(jobs)


def at_most(jobs: Jobs, useful: int) -> Jobs:
    """Start no more processes than are ``useful``. A cluster's are running already."""
    jobs = resolve_jobs(jobs)
    return max(1, min(jobs, useful)) if isinstance(jobs, int) else jobs


def ordered_map(
    function: Callable[[Task], Result], tasks: Iterable[Task], jobs: Jobs = 1
) -> Iterator[Result]:
    """Yield ``function(task)`` in order, with its notices and errors. With one job it runs right here."""
    jobs = resolve_jobs(jobs)
    if not isinstance(jobs, int):
        yield from cluster.ordered_map(jobs, function, tasks)
    elif jobs == 1:
        yield from map(function, tasks)
    else:
        kept = _kept_workers.get()
        with nullcontext(kept) if kept else closing(WorkerGroup()) as group:
            yield from group.map(function, tasks, jobs)


@contextmanager
def processes_kept(jobs: Jobs) -> Iterator[None]:
    """Maps inside this block share their processes, which start when they are first needed."""
    with closing(WorkerGroup()) as group:
        token = _kept_workers.set(None if jobs == 1 else group)
        try:
            yield
        finally:
            _kept_workers.reset(token)


class WorkerGroup:
    """Workers that last from one call to the next. Those that a call leaves in mid-task are stopped."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task], size: int) -> Iterator[Result]:
        """Whichever of ``size`` workers is free takes the next task."""
        tasks = list(tasks)
        size = min(size, len(tasks))
        self._idle += [Worker(collect_rarely) for _ in range(size - len(self._idle))]
        calls = [partial(_begin, function, task) for task in tasks[:size]]
        return self._deal([*calls, *(partial(_carry_on, task) for task in tasks[size:])], size)

    def each(self, call: Callable[[], Result]) -> list[Result]:
        """Make the same call in every worker."""
        return list(self._deal([call] * len(self._idle), len(self._idle)))

    def _deal(self, calls: list[Any], size: int) -> Iterator[Any]:
        """The first ``size`` calls go to different workers."""
        team = {worker.connection: worker for worker in self._idle[:size]}
        del self._idle[:size]
        waiting = iter(enumerate(calls))
        busy: dict[Any, int] = {}
        replies: list[list[tuple[str, Any]]] = [[] for _ in calls]

        def employ(pipe: Any) -> None:
            if following := next(waiting, None):
                busy[pipe] = following[0]
                pipe.send(following[1])

        try:
            for pipe in team:
                employ(pipe)
            for heard in replies:
                while not (heard and heard[-1][0] in ENDINGS):
                    ready: list[Any] = wait(busy)
                    for pipe in ready:
                        replies[busy[pipe]].append(reply := pipe.recv())
                        if reply[0] in ENDINGS:
                            del busy[pipe]
                            employ(pipe)
                notice(*(value for kind, value in heard if kind == "notice"))
                kind, value = heard.pop()
                if kind != "done":
                    raise value
                yield value
        except (EOFError, ConnectionError):
            cause = "a process ended early, perhaps out of memory; try fewer"
            raise InputError(cause, source="--jobs") from None
        finally:
            for pipe in busy:
                team.pop(pipe).stop()
            self._idle += team.values()

    def close(self) -> None:
        for worker in self._idle:
            worker.process.kill()  # All at once, since a large process takes a while to end.
        while self._idle:
            self._idle.pop().stop()


def _begin(function: Callable[[Task], Result], task: Task) -> Result:
    global _function
    _function = function
    return function(task)


def _carry_on(task: Any) -> Any:
    return _function(task)


def collect_rarely() -> None:
    """Collect garbage rarely, and not at all on exit. Searching the libraries can take a third of a run."""
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)
