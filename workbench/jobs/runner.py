"""A visitor's jobs, with their callbacks delivered on the page's own thread."""

import math
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import param

from core.errors import InputError
from workbench.jobs.clock import call_later
from workbench.jobs.job import Job
from workbench.jobs.scheduler import Scheduler
from workbench.jobs.worker import Task

_QUIET_SECONDS = 0.3  # Work that ends sooner than this never shows.

Dispatch = Callable[[Callable[[], None]], None]
"""Takes a callback from any thread, and runs it soon where it may touch the page."""


@dataclass
class _Entry:
    job: Job
    title: str
    on_done: Callable[[Any], None] | None
    on_items: Callable[[list[Any]], None] | None
    on_error: Callable[[InputError], None]
    on_cancel: Callable[[], None] | None
    stage: str | None = "waiting for a turn"
    fraction: float | None = None
    slow: bool = False
    items: list[Any] = field(default_factory=list)


class JobRunner(param.Parameterized):
    """Jobs have names, and starting one replaces the job of the same name without a word."""

    activity = param.List(doc="The working jobs, for the status bar: name, title, stage and fraction.")

    def __init__(
        self,
        scheduler: Scheduler,
        visitor: Hashable,
        dispatch: Dispatch,
        on_notice: Callable[[str], None],
    ) -> None:
        """``on_notice`` hears what the tasks remark on, but not again when a job of that name repeats it."""
        super().__init__()
        self._scheduler, self._visitor = scheduler, visitor
        self._dispatch, self._on_notice = dispatch, on_notice
        self._told: set[tuple[str, str]] = set()
        self._entries: dict[str, _Entry] = {}
        self._inbox: list[tuple[str, Job, str, Any]] = []
        self._inbox_lock = threading.Lock()
        self._delivery_due = False

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def names(self) -> list[str]:
        return list(self._entries)

    def stage(self, name: str) -> str | None:
        return self._entries[name].stage if name in self._entries else None

    def start(
        self,
        name: str,
        title: str,
        task: Task,
        *,
        on_error: Callable[[InputError], None],
        on_done: Callable[[Any], None] | None = None,
        on_items: Callable[[list[Any]], None] | None = None,
        on_cancel: Callable[[], None] | None = None,
        credit: float = math.inf,
    ) -> None:
        """Run ``task`` in a worker. What a generator yields reaches ``on_items`` in batches."""
        self.discard(name)
        job = Job(task, self._scheduler, self._visitor, lambda *event: self._post(name, *event), credit)
        self._entries[name] = _Entry(job, title, on_done, on_items, on_error, on_cancel)
        call_later(_QUIET_SECONDS, self._post, name, job, "slow", None)

    def allow(self, name: str, items: float, *, more: bool = False) -> None:
        """Let a stream deliver this many items, or this many ``more``. 0 pauses it."""
        if entry := self._entries.get(name):
            (entry.job.add_credit if more else entry.job.set_credit)(items)
            self._publish()

    def cancel(self, name: str) -> None:
        """Stop a job and tell its owner."""
        entry = self._entries.get(name)
        self.discard(name)
        if entry and entry.on_cancel:
            entry.on_cancel()

    def discard(self, name: str) -> None:
        if entry := self._entries.pop(name, None):
            entry.job.cancel()
            self._publish()

    def close(self) -> None:
        while self._entries:
            self._entries.popitem()[1].job.cancel()

    @property
    def busy(self) -> bool:
        return self._delivery_due or any(not entry.job.paused for entry in self._entries.values())

    def _post(self, name: str, job: Job, kind: str, value: Any) -> None:
        entry = self._entries.get(name)
        if kind == "slow" and (entry is None or entry.job is not job):
            return
        urgent = kind != "progress" or (entry is not None and entry.slow)
        with self._inbox_lock:
            self._inbox.append((name, job, kind, value))
            due = urgent and not self._delivery_due
            self._delivery_due |= urgent
        if due:
            self._dispatch(self._deliver)

    def _deliver(self) -> None:
        with self._inbox_lock:
            events, self._inbox, self._delivery_due = self._inbox, [], False
        endings = []
        for name, job, kind, value in events:
            if (entry := self._entries.get(name)) is None or entry.job is not job:
                continue
            if kind == "progress":
                entry.stage, entry.fraction = value
            elif kind == "notice":
                if (name, value) not in self._told:
                    self._told.add((name, value))
                    self._on_notice(value)
            elif kind == "slow":
                entry.slow = True
            elif kind == "item":
                entry.items.append(value)
            else:
                endings.append((name, entry, kind, value))
        try:
            for name, entry in list(self._entries.items()):
                items, entry.items = entry.items, []
                if items and entry.on_items and self._entries.get(name) is entry:
                    entry.on_items(items)
        finally:
            for ending in endings:
                self._end(*ending)
            self._publish()

    def _end(self, name: str, entry: _Entry, kind: str, value: Any) -> None:
        if self._entries.get(name) is not entry:
            return
        del self._entries[name]
        self._publish()
        if kind == "refused":
            entry.on_error(value)
        elif kind == "done" and entry.on_done:
            entry.on_done(value)
        elif kind == "abandoned" and entry.on_cancel:
            entry.on_cancel()

    def _publish(self) -> None:
        self.activity = [
            {"name": name, "title": entry.title, "stage": entry.stage, "fraction": entry.fraction}
            for name, entry in self._entries.items()
            if entry.slow and not entry.job.paused
        ]
