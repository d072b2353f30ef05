"""The Mixture page's run, and its tie to the current model.

Its steps are described in ``workbench.tasks.mixture_learning``. Its origin has the ``options`` of
``LearningOptions`` that were set, and the overridden ``attributes``.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from core.errors import InputError
from core.numbers import plural
from workbench.jobs.worker import Task
from workbench.runs.run import CHANGES, Run
from workbench.state.items import MixtureFile, Origin
from workbench.state.pages import MixtureState
from workbench.state.results import Inputs, fingerprint
from workbench.state.store import Store
from workbench.state.visitor import Visitor
from workbench.tasks.mixture_learning import (
    Edit,
    RunStep,
    Setup,
    edited_step,
    entries_at,
    learning_steps,
    origin_step,
    parts_at,
    step_figure,
)
from workbench.tasks.mixture_models import Parts


def steps_of_model(store: Store) -> Sequence[RunStep]:
    """Those of the run that the current model is a step of."""
    run = store.mixture_origin.inputs.get("run")
    return log.steps if run and (log := store.found(run.id)) else ()


def resumed_at(steps: Sequence[RunStep]) -> int | None:
    """The last step that is an edit or an opened model. Learning goes on from there."""
    return max((at for at, step in enumerate(steps) if "origin" in step), default=None)


class MixtureRun(Run):
    """Whenever the run stands still, the step on show is the current model."""

    State, title = MixtureState, "Learning"

    def __init__(self, visitor: Visitor) -> None:
        super().__init__(visitor)
        self._adopted: RunStep | None = self.current
        self.param.watch(self._adopt_step, CHANGES)

    @property
    def overrides(self) -> dict[str, str]:
        state = self.store.state(MixtureState)
        return state.attributes if state.data == fingerprint(self.store.dataset) else {}

    def wanted(self) -> Inputs:
        return {
            "data": fingerprint(self.store.dataset),
            "validation data": fingerprint(self.store.validation),
            "settings": self._settings(),
        }

    def made_from(self, origin: Origin) -> Inputs:
        data, validation = origin.fingerprint("data"), origin.fingerprint("validation")
        return {"data": data, "validation data": validation, "settings": origin.options}

    def settings_of(self, origin: Origin) -> dict[str, Any]:
        return origin.options | {"data": origin.fingerprint("data")}

    def _settings(self) -> dict[str, Any]:
        return {"options": self.store.state(MixtureState).options, "attributes": self.overrides}

    def start(self) -> None:
        origin = self._new_origin()
        self.begin(f"Learned from {origin.inputs['data'].name}", origin)

    def task(self, origin: Origin) -> Task:
        at = resumed_at(self.steps)
        resume = None if at is None else parts_at(self.steps, at)
        return partial(learning_steps, self._setup(origin), resume, list(map(step_figure, self.steps[at:])))

    def follow_model(self) -> None:
        """The page shows the current model, so it shows that model's run or none."""
        origin = self.store.mixture_origin
        key = run.id if (run := origin.inputs.get("run")) else ""
        if key not in self.store.library.items:
            if self.steps:
                self.reset()
        elif key != self.key:
            self._adopted = self.store.library.value(key).steps[origin.options["step"]]
            if self.steps or self.origin is None:
                self.open(key, origin.options["step"])

    def describe(self) -> str:
        if not self.steps:
            return "starting…" if self.running else "Run learns a new model"
        if origin := self.current.get("origin"):
            return f"step {self.position}: {origin}"
        states = [entry["figures"].get("status") for entry in entries_at(self.steps, self.position)]
        if "choice" in self.current and any(self.current["classes"]):
            return f"step {self.position}, converged: an ensemble"
        if self.complete and self.at_end:
            ending = "stopped at the limit" if "iteration_cap" in states else "converged"
            return f"step {self.position}, {ending}"
        if self.position == 0:
            return "step 0: the oversized start"
        settled = f", {states.count('converged')} of {plural(len(states), 'class', 'classes')} done"
        return f"step {self.position}" + settled * (len(states) > 1)

    def edit(self, parts: Parts, k: int, edit: Edit, words: str) -> None:
        """Change class k of the model on show. That starts another run, which goes on from the change."""
        self._branch(edited_step, (parts, k, edit, words), "edited")

    def resume_from(self, parts: Parts) -> None:
        self._branch(origin_step, (parts, "ready to resume"), "resumed")

    def _branch(self, make_step: Any, arguments: tuple[Any, ...], change: str) -> None:
        self.pause()
        store, before = self.store, self.store.mixture
        steps = [] if self.stale else self.steps[: self.position + 1]
        origin = self._new_origin(mixture=before)

        def branch(step: RunStep) -> None:
            if store.mixture is not before:
                raise InputError("the model changed meanwhile, so this was not applied")
            name = origin.inputs["mixture"].name.partition(f", {change}")[0]
            self.begin(f"{name}, {change}", origin, [*steps, step])

        self.prepare(partial(make_step, self._setup(origin), *arguments), branch)

    def _new_origin(self, mixture: MixtureFile | None = None) -> Origin:
        store = self.store
        if store.dataset is None:
            raise InputError("there are no graphs to learn from yet. Choose some under Data")
        inputs = store.sources(data=store.dataset, validation=store.validation, mixture=mixture)
        return Origin(MixtureState.key, inputs, self._settings())

    def _setup(self, origin: Origin) -> Setup:
        data, validation = (self.store.input_of(origin, role) for role in ("data", "validation"))
        return Setup(data, validation, **origin.options)

    def _adopt_step(self, *_: Any) -> None:
        step, ours = self.current, self.store.mixture_origin.inputs.get("run")
        if step is None or (self.running and ours and ours.id == self.key):
            return
        if step is self._adopted and not (self.status == "finished" and self.at_end):
            return
        self._adopted, inputs = step, {"run": self.source()}
        parts, options = parts_at(self.steps, self.position), {"step": self.position}
        if "origin" in step and self.origin and self.position == resumed_at(self.steps):
            inputs |= {role: source for role, source in self.origin.inputs.items() if role == "mixture"}
            origin = Origin("edited", inputs, options | {"edit": step["origin"]})
            self.store.set_mixture(MixtureFile(self.label, parts), origin)
            return
        last = self.complete and self.at_end
        model = MixtureFile(self.label if last else f"{self.label}, step {self.position}", parts)
        self.store.set_mixture(model, Origin("learned", inputs, options), passing=not last)
