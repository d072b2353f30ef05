"""A job of which only the newest request matters."""

from collections.abc import Callable
from functools import partial
from typing import Any

from core.errors import InputError
from workbench.jobs.worker import Task
from workbench.state.visitor import Visitor
from workbench.tasks.mixture_models import COMPILING

_PATIENCE_SECONDS = 3


class Latest:
    """A new request waits briefly for the running one, since stopping that would cost a warm worker.

    An overtaken result is dropped, unless ``show_overtaken`` is set, as suits the frames of an animation.
    """

    def __init__(
        self,
        visitor: Visitor,
        name: str,
        title: str,
        on_done: Callable[[Any], None],
        on_error: Callable[[InputError], None],
        *,
        show_overtaken: bool = False,
    ) -> None:
        self._visitor, self._name, self._title = visitor, name, title
        self._on_done, self._on_error, self._show_overtaken = on_done, on_error, show_overtaken
        self._waiting: Task | None = None
        self._stop_waiting: Callable[[], None] = lambda: None

    def request(self, task: Task) -> None:
        first, self._waiting = self._waiting is None, task
        if self._name not in self._visitor.jobs:
            self._start_waiting()
        elif first:
            self._stop_waiting = self._visitor.later(_PATIENCE_SECONDS, self._lose_patience)

    def _lose_patience(self) -> None:
        """Compiling is left to finish, since the next job would only begin it again."""
        if all(job["stage"] != COMPILING for job in self._visitor.jobs.activity):
            self._start_waiting()

    def _start_waiting(self) -> None:
        self._stop_waiting()
        task, self._waiting = self._waiting, None
        if task:
            self._visitor.jobs.start(
                self._name,
                self._title,
                task,
                on_done=partial(self._finish, self._on_done),
                on_error=partial(self._finish, self._on_error),
                on_cancel=self._cancelled,
            )

    def _finish(self, callback: Callable[[Any], None], result: Any) -> None:
        overtaken = self._waiting is not None
        self._start_waiting()
        if self._show_overtaken or not overtaken:
            callback(result)

    def _cancelled(self) -> None:
        self._waiting = None
        self._stop_waiting()
        self._on_error(InputError("Cancelled. Change any choice on this page to start again."))
