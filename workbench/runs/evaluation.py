"""The Evaluate page's run. Its one step has the ``report``, and the ``lines`` of the graphs that it used."""

from functools import partial
from typing import Any

from core.errors import InputError
from core.evaluation.methods import MODEL_TITLES
from workbench.jobs.worker import Task
from workbench.runs.run import Run
from workbench.state.dataset import Dataset
from workbench.state.items import Origin
from workbench.state.pages import EvaluateState
from workbench.state.results import Inputs, fingerprint
from workbench.tasks.evaluation import evaluation_steps

QUICK, ALL, NONE = "quick", "all", "none"
_MATCHER_SETS = {QUICK: ["ipfp", "bipartite"], ALL: None, NONE: []}
_METHOD_SETS = {"all": list(MODEL_TITLES), "mixture": ["mixture"]}
_SETTINGS = ("matcher", "per_class", "splits", "sizes", "seed")
_RARE_SETTINGS = ("cross_validate", "methods")
"""An origin has these only where they differ from the defaults."""


def arguments_of(origin: Origin) -> dict[str, Any]:
    """Those of ``evaluate``."""
    options = dict(origin.options)
    matcher = options.pop("matcher")
    if options.pop("cross_validate", False):
        options["folds"] = options.pop("splits")
    if "methods" in options:
        options["methods"] = _METHOD_SETS[options["methods"]]
    return options | {"matchers": _MATCHER_SETS.get(matcher, [matcher])}


class EvaluationRun(Run):
    State, title, paced = EvaluateState, "Evaluating", False

    def wanted(self) -> Inputs:
        on_held_out = self.store.state(EvaluateState).on_held_out
        return {
            "data": fingerprint(self.store.dataset),
            "test graphs": fingerprint(self.store.validation) or "missing" if on_held_out else None,
            "settings": self._settings(),
        }

    def made_from(self, origin: Origin) -> Inputs:
        if not origin.inputs:
            return {}
        data, test = origin.fingerprint("data"), origin.fingerprint("validation")
        return {"data": data, "test graphs": test, "settings": origin.options}

    def settings_of(self, origin: Origin) -> dict[str, Any]:
        defaults = {name: getattr(EvaluateState, name) for name in _RARE_SETTINGS}
        return defaults | origin.options | {"on_held_out": "validation" in origin.inputs}

    def _settings(self) -> dict[str, Any]:
        state = self.store.state(EvaluateState)
        changed = [name for name in _RARE_SETTINGS if getattr(state, name) != getattr(EvaluateState, name)]
        return {name: getattr(state, name) for name in (*_SETTINGS, *changed)}

    def start(self) -> None:
        store, on_held_out = self.store, self.store.state(EvaluateState).on_held_out
        if store.dataset is None:
            raise InputError("there are no graphs yet. Choose some with classes under Data")
        if on_held_out and store.validation is None:
            raise InputError(
                "there are no held-out graphs; choose them under Advanced, or split on the Data page"
            )
        self.start_on(store.dataset, store.validation if on_held_out else None)

    def start_on(self, data: Dataset, test: Dataset | None) -> None:
        origin = Origin(EvaluateState.key, self.store.sources(data=data, validation=test), self._settings())
        self.begin(f"Evaluation on {data.name}", origin)

    def task(self, origin: Origin) -> Task:
        data, test = (self.store.input_of(origin, role) for role in ("data", "validation"))
        return partial(evaluation_steps, data, test, arguments_of(origin), bool(self.steps))
