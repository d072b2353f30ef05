"""Running tasks on a Dask cluster. Dask is an optional extra, so it is imported only when asked for."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from typing import TYPE_CHECKING, TypeVar

from core.errors import InputError

if TYPE_CHECKING:
    from distributed import Client, Future

Task = TypeVar("Task")
Result = TypeVar("Result")

_PATIENCE_SECONDS = 10
_SOURCE = "--scheduler"


@contextmanager
def connect(address: str) -> Iterator[Client]:
    """A client for a running scheduler, once it has a worker and all its workers have this Graftwork."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('a cluster needs Dask; run: pip install "graftwork[cluster]"') from None
    try:
        client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False, name="graftwork")
    except OSError:
        raise InputError(f"no Dask scheduler answers at {address}", source=_SOURCE) from None
    except ValueError:
        raise InputError(f"{address!r} is not an address like tcp://HOST:8786", source=_SOURCE) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except TimeoutError:
            cause = f"the scheduler has no workers; start some with: dask worker {address}"
            raise InputError(cause, source=_SOURCE) from None
        _require_same_version(client)
        yield client


def _require_same_version(client: Client) -> None:
    wanted = version("graftwork")
    for worker, found in client.run(version, "graftwork", on_error="return").items():
        if isinstance(found, PackageNotFoundError) or (isinstance(found, str) and found != wanted):
            raise InputError(f"the worker at {worker} needs Graftwork {wanted} installed", source=_SOURCE)


def thread_count(client: Client) -> int:
    return max(1, sum(client.nthreads().values()))


def submit(client: Client, function: Callable[[Task], Result], task: Task) -> Future:
    """The task is bound to the function, or Dask would search it for futures and hash it."""
    return client.submit(partial(function, task), pure=False)


@contextmanager
def failures_explained() -> Iterator[None]:
    """Dask redoes the tasks of a lost worker by itself. These are the losses that it cannot make good."""
    from distributed import KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError

    try:
        yield
    except KilledWorker:
        cause = "one task ended each worker that tried it, perhaps because they ran out of memory"
        raise InputError(cause, source=_SOURCE) from None
    except (CancelledError, ClosedClientError, CommClosedError):
        raise InputError("the scheduler has gone, or has cancelled the work", source=_SOURCE) from None


def ordered_map(
    client: Client, function: Callable[[Task], Result], tasks: Iterable[Task]
) -> Iterator[Result]:
    """Dropping a future cancels its task, or frees its result."""
    futures: deque[Future] = deque()
    try:
        with failures_explained():
            futures.extend(submit(client, function, task) for task in tasks)
            while futures:
                yield futures.popleft().result()
    finally:
        futures.clear()
