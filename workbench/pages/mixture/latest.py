"""A job that follows a control, but may be too long to wait for."""

from collections.abc import Callable
from functools import partial
from typing import Any

from core.errors import InputError
from workbench.jobs.latest import LatestJob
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
        self._visitor, self._on_done, self._show_overtaken = visitor, on_done, show_overtaken
        cancelled = partial(on_error, InputError("Cancelled. Change any choice on this page to start again."))
        self._job = LatestJob(visitor.jobs, name, title, on_error, on_cancel=cancelled)
        self._stop_waiting: Callable[[], None] = lambda: None

    def request(self, task: Task) -> None:
        self._stop_waiting()
        if self._job.busy:
            self._stop_waiting = self._visitor.later(_PATIENCE_SECONDS, self._lose_patience)
        if not self._show_overtaken:
            self._job.drop()
        self._job.ask(task, self._on_done)

    def _lose_patience(self) -> None:
        """Compiling is left to finish, since the next job would only begin it again."""
        if all(job["stage"] != COMPILING for job in self._visitor.jobs.activity):
            self._job.overtake()
