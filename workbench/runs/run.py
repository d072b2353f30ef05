"""A run that can be stepped, paused, scrubbed and resumed. Learn, Mixture, Induce and Evaluate share it.

empty ──start──▶ preparing ──▶ paused ◀──▶ running ──▶ finished
                     └──────────── failed ◀────┘
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal

import param

from core.errors import InputError
from workbench.jobs.latest import CANCELLED, LatestJob
from workbench.jobs.worker import Task
from workbench.state.items import Origin, RunLog, Source
from workbench.state.pages import RunState
from workbench.state.results import Inputs, Result
from workbench.state.visitor import Visitor

Status = Literal["empty", "preparing", "paused", "running", "finished", "failed"]
CHANGES = ["status", "count", "position", "restarted"]
_TICK_SECONDS = 0.12
_SAVE_SECONDS = 1.5


class Run(param.Parameterized):
    """The steps that a generator task has yielded, as JSON values, and the one being looked at.

    A subclass says what to start on, and how to go on. Once a run is past its start it is an item of the
    library, so starting another loses nothing. A ``paced`` run starts slowly enough to watch.
    """

    State: ClassVar[type[RunState]]
    title: ClassVar[str]
    paced: ClassVar[bool] = True

    status: param.Parameter[Status] = param.Parameter("empty")
    count = param.Integer(0)
    position = param.Integer(0, doc="The index of the step on show.")
    restarted = param.Event(doc="Fires when this is another run than before.")

    def __init__(self, visitor: Visitor, on_error: Callable[[InputError], None] | None = None) -> None:
        super().__init__()
        self.visitor, self.store, self._jobs = visitor, visitor.store, visitor.jobs
        self.steps: list[Any] = []
        self.origin: Origin | None = None
        self.label = self.key = ""
        self.complete = False
        self.problem: InputError | None = None
        self.result = Result(self.wanted)
        self._job, self._on_error = f"{self.State.key}.run", on_error or visitor.report
        self._preparer = LatestJob(self._jobs, f"{self.State.key}.prepare", self.title, self.fail)
        self._then: Callable[[], None] | None = None
        self._stop_ticking: Callable[[], None] = lambda: None
        self._save_pending = False
        state = self.store.state(self.State)
        with visitor.guard():
            if state.run in self.store.library.items:
                self.open(state.run, state.position)
            elif state.start:
                self._load(*state.start)
        self.param.watch(self._save_soon, CHANGES)
        self.store.param.watch(self._follow_library, "library_changed")

    # What a method supplies

    def wanted(self) -> Inputs:
        """The inputs that a new run would have."""
        raise NotImplementedError

    def made_from(self, origin: Origin) -> Inputs:
        raise NotImplementedError

    def settings_of(self, origin: Origin) -> dict[str, Any]:
        """The fields of the page's state with which that run was started."""
        raise NotImplementedError

    def start(self) -> None:
        """Call ``begin``, at once or through ``prepare``."""
        raise NotImplementedError

    def resume(self) -> None:
        """Call ``ready`` once ``task`` can be made."""
        self.ready()

    def task(self, origin: Origin) -> Task:
        """A generator of the steps after the known ones. It is made again whenever its worker has gone."""
        raise NotImplementedError

    # Looking

    @property
    def current(self) -> Any:
        """The step on show, or None before the first."""
        return self.steps[self.position] if self.steps else None

    @property
    def at_end(self) -> bool:
        return self.position >= self.count - 1

    @property
    def running(self) -> bool:
        return self.status == "running"

    @property
    def waiting(self) -> bool:
        """Whether it will move as soon as it is prepared."""
        return self._then is not None

    @property
    def stale(self) -> bool:
        return bool(self.result.changes)

    def source(self) -> Source:
        """The run as an input. Even one that is still at its start becomes an item."""
        self._save(keep=True)
        return self.store.library.items[self.key].source

    # The transport's buttons

    def run(self) -> None:
        self.when_ready(self.play)

    def step(self) -> None:
        if self.at_end:
            self.when_ready(self.advance)
        else:
            self.advance()

    def back(self) -> None:
        self.seek(self.position - 1)

    def seek(self, position: int) -> None:
        self.pause()
        self.position = max(0, min(position, self.count - 1))

    def pause(self) -> None:
        waiting, self._then = self.waiting, None
        if self.running:
            self._stop_ticking()
            self._jobs.allow(self._job, 0)
            self.status = self._resting
        elif waiting:
            self.param.trigger("status")

    def reset(self) -> None:
        """Show no run."""
        self._preparer.drop()
        self._then = None
        self._load("", None, ())

    # Moving between the states

    def when_ready(self, action: Callable[[], None]) -> None:
        """Do this as soon as there is a current run that can go on, which may mean starting one."""
        self._then = action
        if self.status == "preparing":
            self.param.trigger("status")
        elif self.origin is None or self.stale:
            self.start_over()
        else:
            self._try(self.resume)

    def start_over(self) -> None:
        self._try(self.start)

    def prepare(self, task: Task, then: Callable[[Any], None]) -> None:
        """``then`` gets the task's result, and must call ``prepare``, ``begin`` or ``ready``."""
        self._stop_ticking()
        self._jobs.allow(self._job, 0)
        self._preparer.ask(task, lambda found: self._try(then, found))
        self.problem = None
        self.status = "preparing"

    def begin(self, name: str, origin: Origin, steps: Sequence[Any] = ()) -> None:
        self.store.library.require_room(1)
        self._load(name, origin, steps)
        self.ready()

    def ready(self) -> None:
        self._preparer.drop()
        action, self._then, self.problem = self._then, None, None
        if not self.running:
            self.status = self._resting
        if action:
            action()

    def fail(self, error: InputError) -> None:
        self.stop(error)
        if error is not CANCELLED:
            self._on_error(error)

    def stop(self, problem: InputError | None = None) -> None:
        """End all work, and keep the steps."""
        self._stop_ticking()
        self._preparer.drop()
        self._jobs.discard(self._job)
        self._then, self.problem = None, problem
        self.status = "failed" if problem else self._resting
        self.param.trigger("status")

    def open(self, key: str, position: int | None = None) -> None:
        """Show a run of the library."""
        log: RunLog = self.store.library.value(key)
        self._preparer.drop()
        self._then = None
        origin = self.store.library.items[key].origin
        self._load(log.name, origin, log.steps, key=key, complete=log.finished, position=position)

    def bring_back(self) -> None:
        """Make the run's inputs and settings the current ones."""
        if not (origin := self.origin) or not origin.inputs:
            raise InputError("this run was saved without a record of its inputs")
        store = self.store
        grammar, data, validation = (
            store.input_of(origin, role) for role in ("grammar", "data", "validation")
        )
        with param.parameterized.batch_call_watchers(store):
            if grammar:
                store.set_grammar(grammar)
            store.set_data(data, validation)
            store.change(self.State, **self.settings_of(origin))
        self.result.check()

    def play(self) -> None:
        if not self.running:
            replaying = self.complete and self.at_end
            self.param.update(status="running", position=0 if replaying else self.position)
            self._tick()

    def advance(self) -> None:
        self.pause()
        if not self.at_end:
            self.position += 1
        elif not self.complete:
            self._try(self._ask_for, 1, True)

    @property
    def _resting(self) -> Status:
        return "empty" if self.origin is None else "finished" if self.complete else "paused"

    def _try(self, action: Callable[..., None], *arguments: Any) -> None:
        try:
            action(*arguments)
        except InputError as error:
            self.fail(error)

    def _load(
        self,
        name: str,
        origin: Origin | None,
        steps: Sequence[Any],
        *,
        key: str = "",
        complete: bool = False,
        position: int | None = None,
    ) -> None:
        if self._save_pending:
            self._save()
        self._stop_ticking()
        self._jobs.discard(self._job)
        self.label, self.origin, self.steps, self.key = name, origin, list(steps), key
        self.complete, self.problem = complete, None
        last = max(0, len(steps) - 1)
        position = last if position is None else min(position, last)
        with param.parameterized.batch_call_watchers(self):  # No watcher may see the old position or mark.
            self.param.update(status=self._resting, count=len(steps), position=position, restarted=True)
            self.result.show(self.made_from(origin) if origin else None)

    def _tick(self) -> None:
        stride = 1 + self.position // 10
        if not self.at_end:
            self.position = min(self.position + stride, self.count - 1)
        elif self.complete:
            self.status = "finished"
        else:
            self._try(self._ask_for, stride if self.paced else math.inf)
        if self.running:
            self._stop_ticking = self.visitor.later(_TICK_SECONDS, self._tick)

    def _ask_for(self, items: float, more: bool = False) -> None:
        if self._job in self._jobs:
            self._jobs.allow(self._job, items, more=more)
        elif self.origin:
            self._jobs.start(
                self._job,
                self.title,
                self.task(self.origin),
                on_items=self._extend,
                on_done=self._finish,
                on_error=self.fail,
                on_cancel=self.pause,
                credit=items,
            )

    def _extend(self, steps: list[Any]) -> None:
        following = self.at_end
        self.steps += steps
        self.param.update(count=len(self.steps), position=len(self.steps) - 1 if following else self.position)
        self._try(self.store.library.require_room, 0)

    def _finish(self, _: None) -> None:
        self.complete = True
        if self.status == "paused" or (self.running and self.at_end):
            self._stop_ticking()
            self.status = "finished"

    def _follow_library(self, _: Any) -> None:
        if item := self.store.library.items.get(self.key):
            self.label = item.name
        elif self.key:
            self._save_pending = False
            self.reset()

    def _save_soon(self, *_: Any) -> None:
        if not self.running:
            self._save()
        elif not self._save_pending:
            self._save_pending = True
            self.visitor.later(_SAVE_SECONDS, self._save)

    def _save(self, *, keep: bool = False) -> None:
        self._save_pending = False
        store, log = self.store, RunLog(self.label, tuple(self.steps), self.complete)
        if self.key:
            if store.library.extend(self.key, log):
                store.touch_library()
        elif self.origin and (keep or self.complete or len(self.steps) > 1):
            source = store.source(store.add(log, self.origin))
            self.key, self.label = source.id, source.name
        start = None if self.key or self.origin is None else (self.label, self.origin, log.steps)
        store.change(self.State, run=self.key, position=self.position, start=start)
