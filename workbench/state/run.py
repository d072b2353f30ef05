"""A learning run that can be stepped, run, paused and scrubbed."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import param

from core.errors import InputError
from workbench.jobs.worker import Task
from workbench.state.visitor import Visitor

_TICK_SECONDS = 0.12
_SAVE_SECONDS = 1.5


class Run(param.Parameterized):
    """The steps that a generator task has yielded, and the one being looked at.

    ``launch(steps)`` returns the task that yields the steps after those given. It is called at the start,
    and again whenever the worker is gone: after a reload, Cancel or a long pause. Steps are JSON values, so
    that the run is saved with the store. ``about`` is JSON too, and says what the run was started on.

    A paced run starts slowly enough to watch, and speeds up as it gets longer.
    """

    count = param.Integer(0)
    position = param.Integer(0, doc="The index of the step on show.")
    running = param.Boolean(False)
    finished = param.Boolean(False)
    restarted = param.Event(doc="Fires when steps were dropped, so that plots must be drawn afresh.")

    def __init__(
        self,
        visitor: Visitor,
        name: str,
        title: str,
        launch: Callable[[Sequence[Any]], Task],
        *,
        paced: bool = True,
        on_error: Callable[[InputError], None] | None = None,
    ) -> None:
        stored = visitor.store.kept.get(f"{name}.run") or {}
        self.steps: list[Any] = list(stored.get("steps", ()))
        self.about: Any = stored.get("about")
        position = min(stored.get("position", 0), max(0, len(self.steps) - 1))
        super().__init__(count=len(self.steps), position=position, finished=stored.get("finished", False))
        self._visitor, self._key, self._title, self._launch = visitor, f"{name}.run", title, launch
        self._paced, self._on_error = paced, on_error or visitor.report
        self._stop_ticking: Callable[[], None] = lambda: None
        self._save_pending = False
        self.param.watch(self._save_soon, ["count", "position", "running", "finished"])

    @property
    def current(self) -> Any:
        """The step on show, or None before the first."""
        return self.steps[self.position] if self.steps else None

    @property
    def at_end(self) -> bool:
        return self.position >= self.count - 1

    def step(self) -> None:
        self.pause()
        if not self.at_end:
            self.position += 1
        elif not self.finished:
            self._ask_for(1, more=True)

    def back(self) -> None:
        self.seek(self.position - 1)

    def seek(self, position: int) -> None:
        self.pause()
        self.position = max(0, min(position, self.count - 1))

    def run(self) -> None:
        if not self.running:
            replaying = self.finished and self.at_end
            self.param.update(running=True, position=0 if replaying else self.position)
            self._tick()

    def pause(self) -> None:
        if self.running:
            self._stop_ticking()
            self._visitor.jobs.allow(self._key, 0)
            self.running = False

    def reset(self, steps: Sequence[Any] = (), about: Any = None) -> None:
        """Drop the worker and start over, or go on from ``steps``."""
        self._stop_ticking()
        self._visitor.jobs.discard(self._key)
        self.steps, self.about = list(steps), about
        last = max(0, len(self.steps) - 1)
        self.param.update(count=len(self.steps), position=last, running=False, finished=False, restarted=True)
        self._save_soon()

    def _tick(self) -> None:
        stride = 1 + self.position // 10
        if not self.at_end:
            self.position = min(self.position + stride, self.count - 1)
        elif self.finished:
            self.running = False
        else:
            self._ask_for(stride if self._paced else math.inf)
        if self.running:
            self._stop_ticking = self._visitor.later(_TICK_SECONDS, self._tick)

    def _ask_for(self, items: float, *, more: bool = False) -> None:
        jobs = self._visitor.jobs
        if self._key in jobs:
            jobs.allow(self._key, items, more=more)
            return
        try:
            task = self._launch(tuple(self.steps))
        except InputError as error:
            self._fail(error)
            return
        jobs.start(
            self._key,
            self._title,
            task,
            on_items=self._extend,
            on_done=self._finish,
            on_error=self._fail,
            on_cancel=self.pause,
            credit=items,
        )

    def _extend(self, steps: list[Any]) -> None:
        following = self.at_end
        self.steps += steps
        self.param.update(count=len(self.steps), position=len(self.steps) - 1 if following else self.position)

    def _finish(self, _: None) -> None:
        if self.at_end:
            self.pause()
        self.finished = True

    def _fail(self, error: InputError) -> None:
        self.pause()
        self._on_error(error)

    def _save_soon(self, *_: Any) -> None:
        if not self.running:
            self._save()
        elif not self._save_pending:
            self._save_pending = True
            self._visitor.later(_SAVE_SECONDS, self._save)

    def _save(self) -> None:
        self._save_pending = False
        stored = {"steps": tuple(self.steps), "about": self.about, "position": self.position}
        self._visitor.store.keep(self._key, stored | {"finished": self.finished})
