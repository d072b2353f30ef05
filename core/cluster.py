"""Running tasks on a Dask cluster. Dask is an optional extra, so it is imported only when asked for."""

from __future__ import annotations

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from core.errors import InputError
from core.notices import collected, notice

if TYPE_CHECKING:
    from distributed import Client, Future

Task = TypeVar("Task")
Value = TypeVar("Value")
Result = TypeVar("Result")

_PATIENCE_SECONDS = 10
_WATCH_SECONDS = 0.5
_SOURCE = "--scheduler"


@contextmanager
def connect(address: str) -> Iterator[Client]:
    """A client for a running scheduler, once it has a worker and all its workers have this Graftwork."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            'a cluster needs Dask; in a clone of Graftwork, run: pip install ".[cluster]"'
        ) from None
    _require_scheduler(address)
    with Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False, name="graftwork") as client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except TimeoutError:
            cause = f"the scheduler has no workers; start some with: dask worker {address}"
            raise InputError(cause, source=_SOURCE) from None
        _require_same_version(client)
        yield client


def _require_scheduler(address: str) -> None:
    """Try the address first, since a client that has failed to connect takes twenty seconds to close."""
    import asyncio

    from distributed import Security, comm

    async def knock() -> None:
        opened = await comm.connect(address, _PATIENCE_SECONDS, **Security().get_connection_args("client"))
        await opened.close()

    try:
        asyncio.run(knock())
    except OSError:
        raise InputError(f"no Dask scheduler answers at {address}", source=_SOURCE) from None
    except ValueError:
        raise InputError(f"{address!r} is not an address like tcp://HOST:8786", source=_SOURCE) from None
    except (TypeError, RuntimeError) as error:  # Dask's ways of saying that TLS is missing or required.
        raise InputError(f"Dask's security settings do not suit {address}: {error}", source=_SOURCE) from None


def _require_same_version(client: Client) -> None:
    from importlib.metadata import PackageNotFoundError, version

    wanted = version("graftwork")
    for worker, found in client.run(version, "graftwork", on_error="return").items():
        if isinstance(found, PackageNotFoundError) or (isinstance(found, str) and found != wanted):
            raise InputError(f"the worker at {worker} needs Graftwork {wanted} installed", source=_SOURCE)


def thread_count(client: Client) -> int:
    return max(1, sum(client.nthreads().values()))


def _submit(client: Client, function: Callable[[Task], Result], task: Task) -> Future:
    """The task is bound to the function, or Dask would search it for futures and hash it."""
    return client.submit(partial(function, task), pure=False)


@contextmanager
def _failures_explained() -> Iterator[None]:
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
        with _failures_explained():
            futures.extend(_submit(client, partial(_with_notices, function), task) for task in tasks)
            while futures:
                result, notices = futures.popleft().result()
                notice(*notices)
                yield result
    finally:
        futures.clear()


def _with_notices(function: Callable[[Task], Result], task: Task) -> tuple[Result, list[str]]:
    with collected() as notices:
        return function(task), notices


class HeldOnCluster(Generic[Value]):
    """Values that are futures. If a worker is lost, Dask makes its values again on the others.

    A question is restricted to the worker that has its values, or an idle one might steal it and copy them.
    Such a task would wait for ever for a lost worker, so it is sent again when the values have moved.
    """

    def __init__(
        self,
        make: Callable[[Task], Value],
        tasks: Sequence[Task],
        client: Client,
        finished: Callable[[Task], None],
    ) -> None:
        from distributed import as_completed

        self._client = client
        with _failures_explained():
            futures = {_submit(client, make, task): task for task in tasks}
            for future in as_completed(futures, loop=client.loop):
                _raise_if_failed(future)
                finished(futures[future])
            self._futures = list(futures)
            self._homes = self._find_homes()

    def _find_homes(self) -> dict[str, list[int]]:
        """The numbers of the values on each worker, once all exist."""
        while True:
            holders = self._client.who_has(self._futures)
            homes = defaultdict(list)
            for number, future in enumerate(self._futures):
                _raise_if_failed(future)
                homes[min(holders.get(future.key, ()), default="")].append(number)
            if "" not in homes:
                return homes
            time.sleep(_WATCH_SECONDS)

    def ask(self, question: Callable[[Value], Result]) -> list[Result]:
        with _failures_explained():
            while (answers := self._try_asking(question)) is None:
                pass
        return [answers[number] for number in range(len(answers))]

    def _try_asking(self, question: Callable[[Value], Result]) -> dict[int, Result] | None:
        homes, answer = self._homes, partial(_answer, question)
        asked = [
            self._client.submit(answer, [self._futures[at] for at in numbers], workers=[worker], pure=False)
            for worker, numbers in homes.items()
        ]
        answers: dict[int, Result] = {}
        for numbers, future in zip(homes.values(), asked, strict=True):
            while numbers[0] not in answers:
                try:
                    answers.update(zip(numbers, future.result(_WATCH_SECONDS), strict=True))
                except TimeoutError:
                    self._homes = self._find_homes()
                    if self._homes != homes:
                        return None
        return answers


def _answer(question: Callable[[Value], Result], values: list[Value]) -> list[Result]:
    return [question(value) for value in values]


def _raise_if_failed(future: Future) -> None:
    if future.status in ("error", "cancelled"):
        future.result()
