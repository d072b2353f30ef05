"""The run of the Mixture page, and its tie to the current model.

The run is kept as "mixture.run". Its steps are described in ``workbench.tasks.mixture_learning``. Its
``about`` has the ``name`` that its model has in the store, and the ``setup`` that it depends on.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from core.numbers import plural
from workbench.jobs.worker import Task
from workbench.pages.mixture.models import adopt, bundled, shelve, unused_name
from workbench.state.run import Run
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
)
from workbench.tasks.mixture_models import Parts, document_of


def steps_of_model(store: Store) -> Sequence[RunStep]:
    """The kept run's steps, if the current model is one of them."""
    run = store.kept.get("mixture.run") or {}
    return run["steps"] if (run.get("about") or {}).get("name") == store.mixture_name else ()


class Learner:
    """Whenever the run stands still, the step on show is the current model."""

    def __init__(self, visitor: Visitor, setup: Callable[[], Setup]) -> None:
        self._visitor, self._store, self._setup = visitor, visitor.store, setup
        self.run = Run(visitor, "mixture", "Learning", self._launch)
        self._adopted: RunStep | None = self.run.current
        self.run.param.watch(self._adopt_step, ["count", "position", "running", "restarted"])

    def drop_if_stale(self) -> None:
        """A run ends when its data or settings change, or another model is chosen. Its model is not lost."""
        about = self.run.about
        if about and (
            about["setup"] != self._fingerprint()
            or (self.run.steps and about["name"] != self._store.mixture_name)
        ):
            self.run.reset()

    def status(self) -> str:
        run = self.run
        if not run.steps:
            return "starting…" if run.running else "Run learns a new model"
        if origin := run.current.get("origin"):
            return f"step {run.position}: {origin}"
        states = [entry["figures"].get("status") for entry in entries_at(run.steps, run.position)]
        if run.finished and run.at_end:
            return f"step {run.position}, " + (
                "stopped at the limit" if "iteration_cap" in states else "converged"
            )
        if run.position == 0:
            return "step 0: the oversized start"
        settled = f", {states.count('converged')} of {plural(len(states), 'class', 'classes')} done"
        return f"step {run.position}" + settled * (len(states) > 1)

    def edit(self, parts: Parts, k: int, edit: Edit, words: str) -> None:
        """Change class k of the model on show. Later steps are dropped, and Run resumes from the change."""
        self.run.pause()
        self._branch(partial(edited_step, self._setup(), parts, k, edit, words), "edited")

    def resume_from(self, parts: Parts) -> None:
        self.run.pause()
        self._branch(partial(origin_step, self._setup(), parts, "ready to resume"), "resumed")

    def _branch(self, task: Task, change: str) -> None:
        store, run = self._store, self.run
        before, steps = store.mixture, run.steps[: run.position + 1]

        def branch(step: RunStep) -> None:
            if store.mixture is not before:
                self._visitor.notify("The model changed meanwhile, so this was not applied.")
                return
            name = store.mixture_name if steps else unused_name(store, f"{store.mixture_name}, {change}")
            if steps and store.mixture_name not in bundled():
                shelve(store, f"{name}, before it was {change}", before)
            run.reset([*steps, step], {"name": name, "setup": self._fingerprint()})

        self._visitor.jobs.start("mixture.edit", "Changing the model", task, on_done=branch)

    def _fingerprint(self) -> list[Any]:
        setup = self._setup()
        held_out = setup.validation and setup.validation.fingerprint
        return [setup.dataset.fingerprint, held_out or None, setup.options, setup.attributes]

    def _launch(self, steps: Sequence[RunStep]) -> Task:
        setup = self._setup()
        if not steps:
            name = unused_name(self._store, f"Learned from {setup.dataset.name}")
            self.run.about = {"name": name, "setup": self._fingerprint()}
        origin = max((at for at, step in enumerate(steps) if "origin" in step), default=None)
        resume = None if origin is None else parts_at(steps, origin)
        return partial(learning_steps, setup, resume, len(steps) - (origin or 0))

    def _adopt_step(self, *_: Any) -> None:
        run = self.run
        if not run.steps or run.current is self._adopted:
            return
        if not run.running or run.about["name"] != self._store.mixture_name:
            self._adopted = run.current
            adopt(self._store, run.about["name"], document_of(parts_at(run.steps, run.position)))
