"""Whose job runs next, and how much it may use."""

import threading
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field

from joblib import cpu_count

from workbench.jobs.pool import Pool


@dataclass(frozen=True)
class JobLimits:
    """``seconds`` counts a job's working time only; waiting and pauses are free. None is no limit."""

    at_once: int = field(default_factory=lambda: 2 * cpu_count() + 2)
    per_visitor: int = 3
    seconds: float | None = None
    megabytes: float | None = None
    paused_seconds: float = 900


@dataclass(eq=False)
class _Ticket:
    visitor: Hashable


class Scheduler:
    """Gives the next turn to the visitor with the fewest running jobs, then to the longest wait."""

    def __init__(self, limits: JobLimits | None = None) -> None:
        self.limits = limits or JobLimits()
        self.pool = Pool()
        self._running: Counter[Hashable] = Counter()
        self._waiting: list[_Ticket] = []
        self._changed = threading.Condition()

    def begin_turn(self, visitor: Hashable, cancelled: threading.Event) -> bool:
        """Wait for a turn. Returns False, without one, if the job is cancelled first."""
        ticket = _Ticket(visitor)
        with self._changed:
            self._waiting.append(ticket)
            while not cancelled.is_set() and self._next() is not ticket:
                self._changed.wait(0.2)
            self._waiting.remove(ticket)
            self._changed.notify_all()
            if cancelled.is_set():
                return False
            self._running[visitor] += 1
            return True

    def end_turn(self, visitor: Hashable) -> None:
        with self._changed:
            self._running -= Counter([visitor])
            self._changed.notify_all()

    def _next(self) -> _Ticket | None:
        first = min(self._waiting, key=lambda ticket: self._running[ticket.visitor])
        crowded = self._running.total() >= self.limits.at_once
        return None if crowded or self._running[first.visitor] >= self.limits.per_visitor else first
