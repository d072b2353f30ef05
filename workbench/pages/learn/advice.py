"""A line above the run that says what is wrong, with a button that mends it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from core.errors import DirectionMismatch
from core.files import read_text
from core.grammar.reweighting import structure
from core.grammar.training import MostlyUnusable
from core.samples import Example, examples
from workbench.jobs.latest import CANCELLED
from workbench.runs.em import EMRun
from workbench.runs.em_plan import read_grammar_text
from workbench.state.sources import bundled_origin, example_of
from workbench.state.store import Store
from workbench.state.visitor import Visitor
from workbench.widgets.controls import button
from workbench.widgets.layout import Label, toolbar
from workbench.widgets.mismatch import Mismatch
from workbench.widgets.stale_bar import WARNING_STYLE

_USE_SAMPLES = "Use samples of this grammar"


class _Advice(NamedTuple):
    text: str = ""
    label: str = ""
    action: Callable[[], None] = lambda: None


class AdviceBar:
    def __init__(self, visitor: Visitor, run: EMRun) -> None:
        self._visitor, self._store, self._run = visitor, visitor.store, run
        self._advice = _Advice()
        self._text = Label("", align="center")
        self._button = button("", lambda: self._advice.action())
        self._bar = toolbar(self._text, self._button, styles=WARNING_STYLE, visible=False)
        self._mismatch = Mismatch(visitor)
        self._mismatch.view.append(button(_USE_SAMPLES, run.sample))
        self.views = self._bar, self._mismatch.view

    def refresh(self) -> None:
        self._advice = advice = self._advise()
        self._text.text = advice.text
        self._button.param.update(label=advice.label, visible=bool(advice.label))
        self._bar.visible = bool(advice.text)
        if isinstance(self._run.problem, DirectionMismatch) and not advice.text:
            self._mismatch.show(self._run.problem)
        else:
            self._mismatch.clear()

    def load_grammar_if_untouched(self) -> None:
        """Bundled graphs bring their grammar along, unless the current one is the visitor's own."""
        store = self._store
        if (model := _missing_model(store)) and (not store.grammar_text or example_of(store, store.version)):
            self._load(model)

    def _load(self, model: Example) -> None:
        self._store.set_grammar(read_text(model.path), model.path.stem, bundled_origin(model))
        self._visitor.notify(f"Loaded the grammar “{model.path.stem}”, which goes with these graphs.")

    def _advise(self) -> _Advice:
        run, store, error = self._run, self._store, self._run.problem
        if error is None:
            return _Advice()
        if model := _missing_model(store):
            text = "These graphs come with a grammar of their own. Loading it replaces the current one."
            return _Advice(text, "Load their grammar", partial(self._load, model))
        if isinstance(error, DirectionMismatch):
            return _Advice()
        text = error.sentence
        if error is CANCELLED:
            return _Advice("Cancelled. Press Run to try again.")
        if isinstance(error, MostlyUnusable):
            return _Advice(text, "Skip them", run.skip_unusable)
        if store.grammar is None or store.dataset is None or not all(store.grammar.alternatives.values()):
            return _Advice(text, "Edit the grammar", partial(self._visitor.open, "grammar"))
        return _Advice(text, _USE_SAMPLES, run.sample)


def _missing_model(store: Store) -> Example | None:
    """The bundled grammar that the data are meant for, if it is not the current one."""
    data = example_of(store, store.dataset)
    model = next((example for example in examples("grammar") if data and example.file == data.model), None)
    if (
        model
        and store.grammar
        and structure(store.grammar) == structure(read_grammar_text(read_text(model.path)))
    ):
        return None
    return model
