"""Spreading independent tasks over processes, here or on a cluster."""

from __future__ import annotations

import atexit
import gc
import multiprocessing
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from core import cluster
from core.errors import InputError

if TYPE_CHECKING:
    from distributed import Client

Task = TypeVar("Task")
Result = TypeVar("Result")

Jobs: TypeAlias = "int | Client"
"""Where work runs: in so many processes of this machine, or on the cluster of a Dask client."""

_kept_pool: ContextVar[ProcessPoolExecutor | None] = ContextVar("kept_pool", default=None)


def worker_count(jobs: Jobs) -> int:
    """How many tasks can run at once."""
    return jobs if isinstance(jobs, int) else cluster.thread_count(jobs)


def at_most(jobs: Jobs, useful: int) -> Jobs:
    """Start no more processes than are ``useful``. A cluster's are running already."""
    return max(1, min(jobs, useful)) if isinstance(jobs, int) else jobs


def ordered_map(
    function: Callable[[Task], Result], tasks: Iterable[Task], jobs: Jobs = 1
) -> Iterator[Result]:
    """Yield ``function(task)`` in order. With one job it runs in this process."""
    if not isinstance(jobs, int):
        yield from cluster.ordered_map(jobs, function, tasks)
        return
    if jobs == 1:
        yield from map(function, tasks)
        return
    if pool := _kept_pool.get():
        yield from pool.map(function, tasks)
        return
    with _new_pool(jobs) as pool:
        yield from pool.map(function, tasks)


@contextmanager
def processes_kept(jobs: Jobs) -> Iterator[None]:
    """Maps inside this block share their processes, which start when they are first needed."""
    if not isinstance(jobs, int) or jobs == 1:
        yield
        return
    with _new_pool(jobs) as pool:
        token = _kept_pool.set(pool)
        try:
            yield
        finally:
            _kept_pool.reset(token)


@contextmanager
def _new_pool(size: int) -> Iterator[ProcessPoolExecutor]:
    pool = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _prepare_worker)
    try:
        yield pool
    except BrokenProcessPool:
        raise lost_process() from None
    finally:
        pool.shutdown(cancel_futures=True)


def lost_process() -> InputError:
    return InputError("a process ended early, perhaps out of memory; try fewer", source="--jobs")


def collect_rarely() -> None:
    """Collect garbage rarely, and not at all on exit. Searching the libraries can take a third of a run."""
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)


def _prepare_worker() -> None:
    """Ctrl-C reaches the whole process group, and is the parent's to handle."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_rarely()
