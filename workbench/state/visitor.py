"""One person at the workbench: their store, their jobs, and a way to tell them things."""

import copy
import logging
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from core.drawing.looks import call_in_style
from core.errors import InputError
from workbench.jobs.clock import call_later
from workbench.jobs.job import UNEXPECTED
from workbench.jobs.runner import Dispatch, JobRunner
from workbench.jobs.scheduler import Scheduler
from workbench.jobs.scoped import ScopedJobs
from workbench.jobs.worker import Task
from workbench.state.messages import Messages, Tone
from workbench.state.store import Store

_log = logging.getLogger(__name__)


@dataclass
class _Attention:
    """Errors count as ``seen`` once the action that caused them is over."""

    closed: bool = False
    in_background: bool = False
    seen: set[int] = field(default_factory=set)


class Visitor:
    """Each page has a copy from ``on_page``, so that its errors are known to be its own."""

    def __init__(
        self, store: Store, scheduler: Scheduler, dispatch: Dispatch, identity: Hashable = None
    ) -> None:
        self.store = self._own_store = store
        self.messages = Messages()
        self._dispatch, self._attention, self._page = dispatch, _Attention(), ""
        self._requests: dict[str, dict[str, Any]] = {}
        self.request_listeners: dict[str, Callable[[], None]] = {}
        self.runner = JobRunner(scheduler, identity or id(self), self.soon, self.notify)
        self.jobs = ScopedJobs(self.runner, "", self._starting, self.report, self.later)
        store.on_change(lambda _: self._acted())
        store.param.watch(lambda event: self.messages.dismiss(*self.messages.errors_of(event.old)), "page")

    def on_page(self, key: str) -> "Visitor":
        twin = copy.copy(self)
        twin._page = self._page or key
        twin.jobs = self.jobs.within("", twin.report)
        return twin

    def guest(self, store: Store, scope: str) -> "Visitor":
        """The same person at another store. Jobs and messages show in this visitor's status bar."""
        guest = copy.copy(self)
        guest.store, guest._requests, guest.request_listeners = store, {}, {}
        guest.jobs = self.jobs.within(f"{scope}/", guest.report)
        return guest

    def soon(self, callback: Callable[[], None]) -> None:
        """From any thread: run ``callback`` where it may touch the page."""
        attention = self._attention

        def run() -> None:
            if attention.closed:
                return
            attention.in_background = True
            try:
                with self.guard():
                    callback()
            finally:
                attention.in_background = False

        if not attention.closed:
            self._dispatch(run)

    def later(self, seconds: float, callback: Callable[[], None]) -> Callable[[], None]:
        """Run ``callback`` after a delay. Returns a function that calls it off."""
        called_off, jobs = threading.Event(), self.jobs
        call_later(seconds, self.soon, lambda: None if called_off.is_set() or jobs.closed else callback())
        return called_off.set

    def open(self, page: str, **request: Any) -> None:
        """Go to a page. It gets ``request`` in its ``receive`` method."""
        if request:
            self._requests[page] = request
        self.store.page = page
        if listener := self.request_listeners.get(page):
            listener()

    def take_request(self, page: str) -> dict[str, Any] | None:
        return self._requests.pop(page, None)

    def notify(self, text: str, kind: Tone = "info") -> None:
        """Show plain text."""
        posted = self.messages.post(text, kind, self._page or self._own_store.page)
        if kind == "error":
            self.soon(partial(self._attention.seen.add, posted))

    def report(self, error: Exception) -> None:
        if isinstance(error, InputError):
            self.notify(error.sentence, "error")
        else:
            _log.error("A page failed", exc_info=error)
            self.notify(UNEXPECTED, "error")

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Turn an error into a message."""
        try:
            yield
        except Exception as error:
            self.report(error)

    def close(self) -> None:
        self._attention.closed = True
        self.runner.close()

    def _starting(self, task: Task) -> Task:
        self._acted()
        style = self._own_store.style
        return task if style == "auto" else partial(call_in_style, style, task)

    def _acted(self) -> None:
        """Only what the person does counts: results and timers come through ``soon``."""
        attention = self._attention
        if attention.seen and not attention.in_background:
            done = attention.seen.intersection(self.messages.errors_of(self._own_store.page))
            attention.seen -= done
            self.messages.dismiss(*done)
