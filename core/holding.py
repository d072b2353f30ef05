"""Large values that stay in the process that made them, and are sent questions."""

from __future__ import annotations

import multiprocessing
import signal
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, Generic, Protocol, TypeVar

from core.cluster import HeldOnCluster
from core.parallel import Jobs, collect_rarely, lost_process

Task = TypeVar("Task")
Value = TypeVar("Value")
Value_co = TypeVar("Value_co", covariant=True)
Answer = TypeVar("Answer")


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
    if not tasks or jobs == 1:
        return _HeldHere(make, tasks, finished)
    if isinstance(jobs, int):
        return _HeldInProcesses(make, tasks, min(jobs, len(tasks)), finished)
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
    """A process pool cannot send a question to a chosen process, so each has a pipe of its own."""

    def __init__(
        self,
        make: Callable[[Task], Value],
        tasks: Sequence[Task],
        count: int,
        finished: Callable[[Task], None],
    ) -> None:
        self._pipes: list[Connection] = []
        processes: list[BaseProcess] = []
        self._end = weakref.finalize(self, _end, processes)
        context = multiprocessing.get_context("spawn")
        with self._ending_on_failure():
            for _ in range(count):
                ours, theirs = context.Pipe()
                process = context.Process(target=_serve, args=(theirs,), daemon=True)
                with _deaf_to_interrupts():
                    process.start()
                theirs.close()
                processes.append(process)
                self._pipes.append(ours)
            self._deal(make, tasks, finished)

    def _deal(
        self, make: Callable[[Task], Value], tasks: Sequence[Task], finished: Callable[[Task], None]
    ) -> None:
        """Whichever process is free takes the next task."""
        waiting = deque(enumerate(tasks))
        free: list[Any] = self._pipes
        busy: dict[Any, Task] = {}
        for pipe in free:
            pipe.send(make)
        while waiting or busy:
            for pipe in free[: len(waiting)]:
                pipe.send(waiting[0])
                busy[pipe] = waiting.popleft()[1]
            free = wait(busy)
            for pipe in free:
                _receive(pipe)
                finished(busy.pop(pipe))

    def ask(self, question: Callable[[Value], Answer]) -> list[Answer]:
        answers: dict[int, Answer] = {}
        with self._ending_on_failure():
            for pipe in self._pipes:
                pipe.send((None, question))
            for pipe in self._pipes:
                answers |= _receive(pipe)
        return [answers[number] for number in range(len(answers))]

    @contextmanager
    def _ending_on_failure(self) -> Iterator[None]:
        """After Ctrl-C or an error, replies are out of step and nobody wants the work in hand."""
        try:
            yield
        except BaseException as error:
            self._end()
            if isinstance(error, EOFError | ConnectionError):
                raise lost_process() from None
            raise


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Ctrl-C is the parent's to handle. A process that is started in here ignores it, even as it imports."""
    with ExitStack() as stack:
        with suppress(ValueError):  # Only the main thread may change a handler.
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield


def _end(processes: list[BaseProcess]) -> None:
    for process in processes:
        process.terminate()
    for process in processes:
        process.join()


def _receive(pipe: Any) -> Any:
    reply = pipe.recv()
    if isinstance(reply, Exception):
        raise reply
    return reply


def _serve(pipe: Connection) -> None:
    """Receive the way to make values, and then (number, task) or (None, question) until the pipe closes."""
    collect_rarely()
    values: dict[int, object] = {}
    with suppress(EOFError, ConnectionError):
        make = pipe.recv()
        while True:
            number, request = pipe.recv()
            reply: object = None
            try:
                if number is None:
                    reply = {number: request(value) for number, value in values.items()}
                else:
                    values[number] = make(request)
            except Exception as error:
                reply = error
            pipe.send(reply)
