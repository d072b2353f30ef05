"""The Learn page's run: data, then a forest, then EM.

The options of its origin are a ``Plan``, and each step has the fields of ``core.grammar.em.EMStep``.
The steps of restarts follow those of the first start.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from core.errors import InputError
from core.grammar.em import EMOptions
from core.grammar.forest import DEFAULT_BUDGET
from core.grammar.notation import declarations, grammar_to_text
from core.grammar.reweighting import structure, with_fixed
from core.grammar.rules import Grammar
from core.grammar.training import MostlyUnusable
from workbench.jobs.latest import CANCELLED
from workbench.jobs.worker import Task
from workbench.runs.em_plan import EDITED, Plan, generating_grammar, generating_weights, start_worth_watching
from workbench.runs.run import Run
from workbench.state.dataset import Dataset
from workbench.state.items import GrammarVersion, Origin, Source
from workbench.state.pages import LearnState
from workbench.state.results import Inputs, fingerprint
from workbench.state.sources import sampling
from workbench.state.visitor import Visitor
from workbench.tasks.learn import Parsed, begin, fitted_grammar, later_steps, parse_data, remembering

MILLION = 1_000_000
DEFAULTS: dict[str, Any] = {
    "iterations": EMOptions.iterations,
    "tolerance": EMOptions.tolerance,
    "budget": DEFAULT_BUDGET // MILLION,
}
_SETTINGS = ("restarts", "iterations", "tolerance", "prior", "seed", "budget")
_RULED_OUT = InputError("these weights would leave more than half of the graphs with no probability")


class ParsedData(NamedTuple):
    """``key`` is the ``forest_key`` of the plans that it serves."""

    key: Hashable
    data: Dataset
    parsed: Parsed


class EMRun(Run):
    State, title = LearnState, "Learning"

    def __init__(self, visitor: Visitor) -> None:
        self._held: ParsedData | None = None
        self._plan: tuple[Origin | None, Plan | None] = None, None
        self._wanted: Plan | None = None
        self._parsing: Hashable = None
        self._after_parsing: Callable[[Parsed], None] = lambda _: None
        super().__init__(visitor, on_error=lambda _: None)

    @property
    def plan(self) -> Plan | None:
        if self._plan[0] is not self.origin:
            self._plan = self.origin, Plan(**self.origin.options) if self.origin else None
        return self._plan[1]

    @property
    def parsed(self) -> ParsedData | None:
        """That of the run on show."""
        held = self._held
        return held if held and self.plan and held.key == self.plan.forest_key else None

    def wanted(self) -> Inputs:
        store, plan = self.store, self.plan
        weights = store.grammar and store.grammar.weights
        adopted = (run := store.version_origin.inputs.get("run")) and run.id == self.key
        if plan and (plan.start != "current" or adopted or not store.grammar):
            weights = plan.grammar.weights
        rules = store.grammar and structure(store.grammar)
        declaring = plan.grammar if plan and (adopted or rules != plan.structure) else store.grammar
        return {
            "rules": rules,
            "sizes or numbers": declaring and declarations(declaring),
            "weights": plan.grammar.weights if plan and rules != plan.structure else weights,
            "data": fingerprint(store.dataset),
            "validation data": fingerprint(store.validation),
            "settings": self._settings(),
        }

    def made_from(self, origin: Origin) -> Inputs:
        plan = Plan(**origin.options)
        return {
            "rules": plan.structure,
            "sizes or numbers": declarations(plan.grammar),
            "weights": plan.grammar.weights,
            "data": plan.data,
            "validation data": plan.validation,
            "settings": {name: getattr(plan, name) for name in _SETTINGS},
        }

    def settings_of(self, origin: Origin) -> dict[str, Any]:
        settings = {name: origin.options[name] for name in _SETTINGS}
        return settings | {"budget": settings["budget"] // MILLION}

    def _settings(self) -> dict[str, Any]:
        state = self.store.state(LearnState)
        given = {name: value for name in _SETTINGS if (value := getattr(state, name)) is not None}
        return (settings := DEFAULTS | given) | {"budget": settings["budget"] * MILLION}

    def look_again(self) -> None:
        """Follow the store. A run that has gone past its start stays, and is marked as out of date."""
        if self.origin is None or self._wanted or (self.stale and not self.key):
            self.start_over()
        elif not self.stale and self.status != "preparing":
            self._try(self.resume)

    def start(self, start: str | None = None) -> None:
        grammar, data = self.store.require_grammar(), self.store.dataset
        if data is None or self._own_samples_are_outdated(grammar, data):
            self.sample(automatic=True)
        else:
            self._begin(self._new_plan(grammar, data, start))

    def start_from(self, start: str) -> None:
        if start != EDITED:
            self.store.change(LearnState, start_from=start)
        self._try(self.start, start)

    def skip_unusable(self) -> None:
        """Fit to the current data even though most of it has no probability."""
        self.store.change(LearnState, skipping_in=fingerprint(self.store.dataset) or "")
        self.start_over()

    def resume(self) -> None:
        assert self.plan
        self._with_forests(self.plan, lambda _: self.ready())

    def task(self, origin: Origin) -> Task:
        assert self.plan and self.parsed
        known = [step["log_likelihood"] for step in self.steps]
        return partial(later_steps, self.parsed.parsed.forests, self.plan.weighted, self.plan.options, known)

    def prepare(self, task: Task, then: Callable[[Any], None], parsing: Hashable = None) -> None:
        self._parsing = parsing
        super().prepare(task, then)

    def fail(self, error: InputError) -> None:
        """Weights that leave too few graphs a probability are turned down, and the run on show stays."""
        wanted, self._wanted = self._wanted, None
        if wanted and wanted.start == EDITED and self.parsed and error is not CANCELLED:
            self.stop()
            self.visitor.report(_RULED_OUT if isinstance(error, MostlyUnusable) else error)
            return
        if not self.key and (self.status == "preparing" or self.stale):
            self.reset()
        super().fail(error)

    def open(self, key: str, position: int | None = None) -> None:
        self._wanted = None
        super().open(key, position)

    def sample(self, *, automatic: bool = False) -> None:
        """Make fresh samples of the grammar the data and the validation data."""
        task, adopt = sampling(self.store, automatic=automatic)

        def drawn(data: tuple[Dataset, Dataset]) -> None:
            adopt(data)
            if not self._wanted:
                self.start()

        self._clear()
        self.prepare(task, drawn)

    def set_weight(self, rule: int, weight: float) -> None:
        plan, weights = self._editable()
        held = {index: weights[index] for index in plan.frozen}
        edited = with_fixed(plan.grammar, weights, held | {rule: weight})
        self._begin(replace(plan, start=EDITED, weights=edited))

    def toggle_frozen(self, rule: int) -> None:
        plan, weights = self._editable()
        frozen = sorted({rule} ^ set(plan.frozen))
        self._begin(replace(plan, start=EDITED, weights=list(weights), frozen=frozen))

    def fitted(self, name: str, grammar: Grammar) -> GrammarVersion:
        """The grammar with the weights on show, as an item."""
        fitted = fitted_grammar(grammar, self.current)
        if self.plan and self.parsed:
            fitted = remembering(fitted, self.current, self.plan.options, self.parsed.parsed)
        version = self.store.version_of(fitted, name)
        return self.store.add(version, Origin("fitted", {"run": self.source()}, {"step": self.position}))

    def adopt(self) -> None:
        """Give the weights on show to the current grammar."""
        version = self.fitted(self.store.grammar_name, self.store.require_grammar())
        self.store.set_grammar(version)

    def _editable(self) -> tuple[Plan, Sequence[float]]:
        """Edits build on the weights on show, or on an edit that is still being weighed."""
        if self._wanted and self._wanted.start == EDITED:
            return self._wanted, self._wanted.weights
        if self.plan is None or self.stale:
            raise InputError("this run is out of date. Start again, and then change its weights")
        return self.plan, self.current["weights"]

    def _own_samples_are_outdated(self, grammar: Grammar, data: Dataset) -> bool:
        item = self.store.library.item(data)
        return bool(item and item.origin.options.get("automatic") and not generating_weights(grammar, data))

    def _new_plan(self, grammar: Grammar, data: Dataset, start: str | None) -> Plan:
        old, truth = self._wanted or self.plan, generating_weights(grammar, data)
        if old and old.structure != structure(grammar):
            old = None
        if old and old.start == EDITED and start in (None, EDITED):
            start, weights = EDITED, old.weights
        else:
            as_before = old.start if old and old.data == data.fingerprint else None
            chosen = self.store.state(LearnState).start_from
            start = chosen or as_before or start_worth_watching(grammar, truth)
            held = {index: old.weights[index] for index in old.frozen} if old else {}
            weights = with_fixed(grammar, grammar.weights, held)
        return Plan(
            grammar_text=grammar_to_text(grammar),
            data_name=data.name,
            data=data.fingerprint,
            validation=fingerprint(self.store.validation),
            start=start,
            weights=weights,
            frozen=old.frozen if old else [],
            truth=truth,
            graphs=len(data),
            validation_graphs=len(self.store.validation or ()),
            **self._settings(),
        )

    def _begin(self, plan: Plan) -> None:
        options, store = plan.options, self.store  # Bad settings are refused before anything changes.
        inputs = store.sources(grammar=store.version, data=store.dataset, validation=store.validation)
        truth = generating_grammar(plan.grammar, store.dataset) if store.dataset else None
        skipping = store.state(LearnState).skipping_in == plan.data
        if self.plan and self.plan.forest_key != plan.forest_key:
            self._clear()
        self._wanted = plan

        def weigh(parsed: Parsed) -> None:
            task = partial(begin, parsed.forests, plan.weighted, options, truth, skipping)
            self.prepare(task, partial(self._begun, plan, inputs))

        self._with_forests(plan, weigh)

    def _begun(self, plan: Plan, inputs: dict[str, Source], found: tuple[Any, dict[str, Any]]) -> None:
        (step, facts), self._wanted = found, None
        origin = Origin(LearnState.key, inputs, replace(plan, **facts).to_json())
        self.begin(f"{inputs['grammar'].name} on {plan.data_name}", origin, [step])

    def _with_forests(self, plan: Plan, then: Callable[[Parsed], None]) -> None:
        """The plan is for the current data. A parse of them that is under way goes on."""
        key, data, self._after_parsing = plan.forest_key, self.store.dataset, then
        assert data

        def hold(parsed: Parsed) -> None:
            self._held = ParsedData(key, data, parsed)
            self._after_parsing(parsed)

        if self._held and self._held.key == key:
            then(self._held.parsed)
        elif self.status != "preparing" or self._parsing != key:
            self.prepare(
                partial(parse_data, plan.grammar, data, self.store.validation, plan.budget), hold, key
            )

    def _clear(self) -> None:
        then, self._wanted = self._then, None
        self.reset()
        self._then = then
