"""Gets a run ready: data, then a forest, then its first step. It has no widgets.

The run is stored as ``learn.run``. Its ``about`` is a ``Plan`` as JSON, and each of its ``steps`` has the
fields of ``core.grammar.em.EMStep``. The steps of restarts follow those of the first start.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import param

from core.errors import InputError
from core.grammar.notation import grammar_to_text
from core.grammar.reweighting import structure, with_fixed
from core.grammar.rules import Grammar
from workbench.jobs.latest import LatestJob
from workbench.jobs.worker import Task
from workbench.pages.learn.plan import EDITED, Plan, fingerprint, generating_weights, start_worth_watching
from workbench.state.dataset import Dataset
from workbench.state.run import Run
from workbench.state.visitor import Visitor
from workbench.tasks.learn import Parsed, begin, later_steps, parse_data
from workbench.tasks.samples import Request, draw_data

CANCELLED = InputError("cancelled. Press Run to try again")
_PREPARING = "learn.prepare"


class Corpus(NamedTuple):
    """Parsed data. ``key`` is the ``forest_key`` of the plans that it serves."""

    key: Hashable
    data: Dataset
    parsed: Parsed


class Fitting(param.Parameterized):
    """``settings`` gives the plan's fields that the visitor sets under Advanced."""

    changed = param.Event(doc="Fires when anything but the run's steps and position has changed.")

    def __init__(self, visitor: Visitor, settings: Callable[[], dict[str, Any]]) -> None:
        super().__init__()
        self._visitor, self._store, self._settings = visitor, visitor.store, settings
        self.run = Run(visitor, "learn", "Learning", self._launch)
        self.plan = Plan(**self.run.about) if self.run.about and self.run.steps else None
        self.problem: InputError | None = None
        self.changes: list[str] = []
        self._corpus: Corpus | None = None
        self._parsing: Hashable = None
        self._wanted: Plan | None = None
        self._then: Callable[[], None] | None = None
        self._beginner = LatestJob(
            visitor.jobs, "learn.begin", "Weighing", self._refused, on_cancel=self._cancelled
        )

    @property
    def corpus(self) -> Corpus | None:
        """That of the run on show."""
        held = self._corpus
        return held if held and self.plan and held.key == self.plan.forest_key else None

    @property
    def preparing(self) -> bool:
        return _PREPARING in self._visitor.jobs or self._wanted is not None

    def look_again(self) -> None:
        """Follow the store. A run that has gone past its start is kept, and marked as out of date."""
        store, plan = self._store, self.plan
        self.changes = plan.changes(store) if plan else []
        if store.grammar and store.kept.get("learn.adopted") == list(store.grammar.weights):
            self.changes = [change for change in self.changes if "weights" not in change]
        if plan is None or self._wanted or (self.changes and self.run.count <= 1):
            self.start_over()
        elif self.changes:
            self.run.pause()
            self.changed = True
        else:
            self._prepare(plan)

    def when_ready(self, action: Callable[[], None]) -> None:
        """Do this as soon as the run can go on, which may mean starting it over."""
        self._then = action
        if self.preparing:
            self.changed = True
        elif self.plan is None or self.changes:
            self.start_over()
        else:
            self._prepare(self.plan)

    def call_off(self) -> None:
        self._then = None

    @property
    def waiting(self) -> bool:
        return self._then is not None

    def start_over(self, start: str | None = None) -> None:
        """Begin again on the store's grammar and data. ``start`` is remembered."""
        if start not in (None, EDITED):
            self._store.keep("learn.start", start)
        grammar, data = self._store.grammar, self._store.dataset
        self.problem = None
        try:
            if grammar is None:
                raise InputError("there are no rules yet. Draw some on the Grammar page")
            if data is None or self._own_samples_are_outdated(grammar, data):
                self.sample(automatic=True)
            else:
                self._begin(self._new_plan(grammar, data, start))
        except InputError as error:
            self._fail(error)

    def sample(self, *, automatic: bool = False) -> None:
        """Replace the data and the validation data by fresh samples of the grammar."""
        if (grammar := self._store.grammar) is None:
            raise InputError("there are no rules to sample from yet")

        def drawn(data: tuple[Dataset, Dataset]) -> None:
            self._store.keep("learn.automatic", data[0].fingerprint if automatic else None)
            self._store.keep("learn.draws", seed)
            self._store.set_data(*data)
            if not self.preparing:
                self.start_over()

        seed = self._store.kept.get("learn.draws", 0) + 1
        self._clear()
        self._work(
            "Sampling", partial(draw_data, Request(grammar, self._store.grammar_name, seed=seed)), drawn
        )

    def set_weight(self, rule: int, weight: float) -> None:
        plan, weights = self._editable()
        held = {index: weights[index] for index in plan.frozen}
        edited = with_fixed(plan.grammar, weights, held | {rule: weight})
        self._begin(replace(plan, start=EDITED, weights=edited))

    def toggle_frozen(self, rule: int) -> None:
        plan, weights = self._editable()
        self._begin(
            replace(plan, start=EDITED, weights=list(weights), frozen=sorted({rule} ^ set(plan.frozen)))
        )

    def adopt(self) -> None:
        """Give the weights on show to the store's grammar."""
        assert self._store.grammar
        fitted = self._store.grammar.with_weights(self.run.current["weights"])
        self._store.keep("learn.adopted", list(fitted.weights))
        self._store.set_grammar(fitted)

    def _editable(self) -> tuple[Plan, Sequence[float]]:
        """Edits build on the weights on show, or on an edit that is still being weighed."""
        if self._wanted and self._wanted.start == EDITED:
            return self._wanted, self._wanted.weights
        if self.plan is None or self.changes:
            raise InputError("this run is out of date. Start again, and then change its weights")
        return self.plan, self.run.current["weights"]

    def _own_samples_are_outdated(self, grammar: Grammar, data: Dataset) -> bool:
        ours = self._store.kept.get("learn.automatic") == data.fingerprint
        return ours and generating_weights(grammar, data) is None

    def _new_plan(self, grammar: Grammar, data: Dataset, start: str | None) -> Plan:
        old, truth = self._wanted or self.plan, generating_weights(grammar, data)
        if old and old.structure != structure(grammar):
            old = None
        if old and old.start == EDITED and start in (None, EDITED):
            start, weights = EDITED, old.weights
        else:
            as_before = old.start if old and old.data == data.fingerprint else None
            start = self._store.kept.get("learn.start") or as_before or start_worth_watching(grammar, truth)
            weights = with_fixed(
                grammar, grammar.weights, {i: old.weights[i] for i in old.frozen} if old else {}
            )
        return Plan(
            grammar_text=grammar_to_text(grammar),
            data_name=data.name,
            data=data.fingerprint,
            validation=fingerprint(self._store.validation),
            start=start,
            weights=weights,
            frozen=old.frozen if old else [],
            truth=truth,
            graphs=len(data),
            validation_graphs=len(self._store.validation or ()),
            **self._settings(),
        )

    def _begin(self, plan: Plan) -> None:
        _ = plan.options  # Refuses bad settings before anything is dropped.
        self.run.pause()
        if self.plan and self.plan.forest_key != plan.forest_key:
            self._clear()
        self._wanted = plan
        self._prepare(plan)

    def _prepare(self, plan: Plan) -> None:
        if self._corpus and self._corpus.key == plan.forest_key:
            self._visitor.jobs.discard(_PREPARING)
            self._parsed(*self._corpus)
        elif self._parsing != plan.forest_key or _PREPARING not in self._visitor.jobs:
            self._beginner.drop()
            data, key = self._store.dataset, plan.forest_key
            task = partial(parse_data, plan.grammar, data, self._store.validation, plan.budget)
            self._work("Preparing to learn", task, partial(self._parsed, key, data), key)

    def _work(self, title: str, task: Task, on_done: Callable[[Any], None], parsing: Hashable = None) -> None:
        self._parsing, self.problem = parsing, None
        self._visitor.jobs.start(
            _PREPARING, title, task, on_done=on_done, on_error=self._fail, on_cancel=self._cancelled
        )
        self.changed = True

    def _parsed(self, key: Hashable, data: Dataset, parsed: Parsed) -> None:
        self._corpus = Corpus(key, data, parsed)
        if (plan := self._wanted) is None:
            self._ready()
        else:
            task = partial(begin, parsed.forests, plan.weighted, plan.options, plan.truth)
            self._beginner.ask(task, partial(self._begun, plan))

    def _begun(self, plan: Plan, result: tuple[dict[str, Any], dict[str, Any]]) -> None:
        step, facts = result
        self.plan, self.problem, self.changes = replace(plan, **facts), None, []
        self.run.reset([step], self.plan.to_json())
        if plan is self._wanted:
            self._wanted = None
            self._ready()

    def _ready(self) -> None:
        action, self._then = self._then, None
        if action:
            action()
        self.changed = True

    def _launch(self, steps: Sequence[Any]) -> Task:
        if not (self.plan and self.corpus):
            raise InputError("this run is out of date. Start again")
        forests = self.corpus.parsed.forests
        return partial(later_steps, forests, self.plan.weighted, self.plan.options, len(steps))

    def _clear(self) -> None:
        self._beginner.drop()
        self._visitor.jobs.discard(_PREPARING)
        self.plan, self._wanted, self.changes = None, None, []
        self.run.reset()

    def _refused(self, error: InputError) -> None:
        """Weights that leave no graph a probability are turned down, and the run on show stays."""
        if self.plan:
            self._visitor.report(error)
        self._stop(None if self.plan else error)

    def _fail(self, error: InputError) -> None:
        if self.changes or self.run.count <= 1:
            self._clear()
        self._stop(error)

    def _cancelled(self) -> None:
        self._stop(CANCELLED)

    def _stop(self, problem: InputError | None) -> None:
        self.problem, self._wanted, self._then = problem, None, None
        self.changed = True
