"""One person at the workbench: their store, their jobs, and a way to tell them things."""

import logging
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

import param

from core.errors import InputError
from workbench.jobs.clock import call_later
from workbench.jobs.job import UNEXPECTED
from workbench.jobs.runner import Dispatch, JobRunner
from workbench.jobs.scheduler import Scheduler
from workbench.jobs.scoped import ScopedJobs
from workbench.state.store import Store

_log = logging.getLogger(__name__)
_SHOWN_MESSAGES = 3


class Visitor(param.Parameterized):
    messages = param.List(doc="What the status bar shows: id, kind and text.")

    def __init__(
        self, store: Store, scheduler: Scheduler, dispatch: Dispatch, identity: Hashable = None
    ) -> None:
        super().__init__()
        self.store = store
        self._scheduler, self._dispatch = scheduler, dispatch
        self._closed = False
        self._message_count = 0
        self._requests: dict[str, dict[str, Any]] = {}
        self.request_listeners: dict[str, Callable[[], None]] = {}
        self.jobs = JobRunner(scheduler, identity or id(self), self.soon, self.report)

    def guest(self, store: Store, scope: str) -> "Visitor":
        """The same person at another store. Jobs and messages show in this visitor's status bar."""
        guest: Any = Visitor(store, self._scheduler, self.soon)
        guest.jobs, guest.notify = ScopedJobs(self.jobs, scope), self.notify
        return guest

    def soon(self, callback: Callable[[], None]) -> None:
        """From any thread: run ``callback`` where it may touch the page."""

        def run() -> None:
            if not self._closed:
                with self.guard():
                    callback()

        if not self._closed:
            self._dispatch(run)

    def later(self, seconds: float, callback: Callable[[], None]) -> Callable[[], None]:
        """Run ``callback`` after a delay. Returns a function that calls it off."""
        called_off = threading.Event()
        call_later(seconds, self.soon, lambda: None if called_off.is_set() else callback())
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

    def notify(self, text: str, kind: Literal["info", "error"] = "info") -> None:
        """Show plain text. Information fades by itself; an error stays until it is dismissed."""
        self._message_count += 1
        others = [message for message in self.messages if message["text"] != text]
        self.messages = [*others, {"id": self._message_count, "kind": kind, "text": text}][-_SHOWN_MESSAGES:]

    def dismiss(self, message_id: int) -> None:
        self.messages = [message for message in self.messages if message["id"] != message_id]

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
        self._closed = True
        self.jobs.close()
