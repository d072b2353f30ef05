"""The Induce page's run. Its steps are described in ``workbench.tasks.induce``.

The options of its origin are the ``settings`` of ``InductionOptions``, with ``by_class`` among them if it is
true. A search that carries another on has higher limits and the same seed, so it starts with that one's
steps.
"""

from functools import partial
from typing import Any

from core.errors import InputError
from core.grammar.induction.options import InductionOptions
from workbench.jobs.worker import Task
from workbench.runs.run import Run
from workbench.state.items import GrammarVersion, Origin
from workbench.state.pages import InduceState
from workbench.state.results import Inputs, fingerprint
from workbench.tasks.induce import search

DEFAULTS = {"work": int(InductionOptions.work), "patience": InductionOptions.patience}
_FALLBACK = {"if needed": None, "always": True, "never": False}


def best_text(steps: list[Any]) -> str | None:
    return next((step["grammar"] for step in reversed(steps) if "grammar" in step), None)


def settings_in(origin: Origin) -> dict[str, Any]:
    """A search that version 0.1 saved has a time limit in place of a work limit."""
    saved = {name: value for name, value in origin.options["settings"].items() if name != "seconds"}
    return {"work": DEFAULTS["work"], "numbers": []} | saved


class InductionRun(Run):
    State, title, paced = InduceState, "Inducing", False

    @property
    def best_text(self) -> str | None:
        """The best grammar up to the step on show."""
        return best_text(self.steps[: self.position + 1])

    @property
    def by_class(self) -> bool:
        return bool(self.origin and settings_in(self.origin).get("by_class"))

    @property
    def can_carry_on(self) -> bool:
        """Whether nothing has changed but that the search may now take longer."""
        if not (self.origin and self.steps and self.result.changes == ["settings"]):
            return False
        then, now = self.origin.options["settings"], self._settings()
        if then.keys() != now.keys():
            return False
        return all(now[name] >= then[name] if name in DEFAULTS else now[name] == then[name] for name in now)

    def wanted(self) -> Inputs:
        store = self.store
        start = store.version.fingerprint if store.state(InduceState).refine else None
        if start and self.origin and (run := store.version_origin.inputs.get("run")) and run.id == self.key:
            start = self.origin.fingerprint("grammar") or start
        return {
            "data": fingerprint(store.dataset),
            "validation data": fingerprint(store.validation),
            "start": start,
            "settings": self._settings(),
        }

    def made_from(self, origin: Origin) -> Inputs:
        return {
            "data": origin.fingerprint("data"),
            "validation data": origin.fingerprint("validation"),
            "start": origin.fingerprint("grammar"),
            "settings": settings_in(origin),
        }

    def settings_of(self, origin: Origin) -> dict[str, Any]:
        settings = settings_in(origin)
        fallback = next(name for name, value in _FALLBACK.items() if value is settings["fallback"])
        return settings | {
            "fallback": fallback,
            "by_class": bool(settings.get("by_class")),
            "refine": "grammar" in origin.inputs,
            "numbers": ", ".join(settings["numbers"]),
        }

    def _settings(self) -> dict[str, Any]:
        state = self.store.state(InduceState)
        limits = {name: getattr(state, name) or default for name, default in DEFAULTS.items()}
        return (
            limits
            | ({"by_class": True} if state.by_class else {})
            | {
                "seed": state.seed,
                "simplicity": state.simplicity,
                "fallback": _FALLBACK[state.fallback],
                "numbers": [name.strip() for name in state.numbers.split(",") if name.strip()],
            }
        )

    def start(self) -> None:
        store, options = self.store, {"settings": self._settings()}
        if not store.dataset:
            raise InputError(
                "there are no graphs to learn from yet. Choose some under Data, or upload your own"
            )
        if self.origin and self.can_carry_on:
            inputs = self.origin.inputs | {"run": self.source()}
            steps = [step for step in self.steps if step["action"] != "finish"]
            self.begin(self.label, Origin(InduceState.key, inputs, options), steps)
            return
        refine = store.state(InduceState).refine and store.require_grammar()
        inputs = store.sources(
            data=store.dataset, validation=store.validation, grammar=store.version if refine else None
        )
        self.begin(f"Search in {store.dataset.name}", Origin(InduceState.key, inputs, options))

    def task(self, origin: Origin) -> Task:
        data, validation, grammar = (
            self.store.input_of(origin, role) for role in ("data", "validation", "grammar")
        )
        known = [step["best_length"] for step in self.steps]
        return partial(search, data, validation, grammar and grammar.text, settings_in(origin), known)

    def adopt(self) -> None:
        """Make the best grammar up to the step on show the current one."""
        origin = Origin("induced", {"run": self.source()}, {"step": self.position})
        self.store.set_grammar(GrammarVersion("induced", self.best_text or ""), origin=origin)
