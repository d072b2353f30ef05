"""A line above the run that says what is wrong or out of date, with a button that mends it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from core.errors import DirectionMismatch
from core.formats.grammar_file import read_grammar
from core.grammar.reweighting import structure
from core.grammar.rules import Grammar
from core.samples import Example, example_path, examples
from workbench.pages.learn.fitting import CANCELLED, Fitting
from workbench.pages.learn.plan import read_grammar_text
from workbench.state.store import Store
from workbench.state.visitor import Visitor
from workbench.widgets.controls import button
from workbench.widgets.layout import Label, toolbar
from workbench.widgets.mismatch import Mismatch

_USE_SAMPLES = "Use samples of this grammar"
_STYLE = {
    "padding": "3px 10px",
    "min-height": "36px",
    "border-radius": "8px",
    "border": "1px solid var(--gw-warning)",
    "background": "color-mix(in srgb, var(--gw-warning) 10%, var(--gw-paper))",
}


class _Advice(NamedTuple):
    text: str = ""
    label: str = ""
    action: Callable[[], None] = lambda: None


class AdviceBar:
    def __init__(self, visitor: Visitor, fitting: Fitting) -> None:
        self._visitor, self._store, self._fitting = visitor, visitor.store, fitting
        self._advice = _Advice()
        self._text = Label("", align="center")
        self._button = button("", lambda: self._advice.action())
        self._bar = toolbar(self._text, self._button, styles=_STYLE, visible=False)
        self._mismatch = Mismatch(visitor)
        self._mismatch.view.append(button(_USE_SAMPLES, fitting.sample))
        self.views = self._bar, self._mismatch.view

    def refresh(self) -> None:
        self._advice = advice = self._advise()
        self._text.text = advice.text
        self._button.param.update(label=advice.label, visible=bool(advice.label))
        self._bar.visible = bool(advice.text)
        if isinstance(self._fitting.problem, DirectionMismatch) and not advice.text:
            self._mismatch.show(self._fitting.problem)
        else:
            self._mismatch.clear()

    def load_grammar_if_nothing_is_lost(self) -> None:
        """Bundled graphs bring their grammar along, unless that would replace the visitor's own."""
        text = self._store.grammar_text
        untouched = self._store.grammar is None or any(
            _bundled(e) == read_grammar_text(text) for e in examples("grammar")
        )
        if (model := _missing_model(self._store)) and untouched:
            self._load(model)

    def _load(self, model: str) -> None:
        path = example_path(model)
        self._store.set_grammar(read_grammar(path), path.stem)
        self._visitor.notify(f"Loaded the grammar “{path.stem}”, which goes with these graphs.")

    def _advise(self) -> _Advice:
        fitting, store, error = self._fitting, self._store, self._fitting.problem
        if fitting.changes and fitting.plan:
            changes = " and ".join(fitting.changes)
            text = f"This run on {fitting.plan.data_name} is out of date: {changes} changed after it began."
            return _Advice(text, "Start again", fitting.start_over)
        if fitting.preparing or error is None:
            return _Advice()
        if model := _missing_model(store):
            text = "These graphs come with a grammar of their own. Loading it replaces the current one."
            return _Advice(text, "Load their grammar", partial(self._load, model))
        if isinstance(error, DirectionMismatch):
            return _Advice()
        text = error.sentence
        if error is CANCELLED:
            return _Advice(text)
        if store.grammar is None or store.dataset is None or not all(store.grammar.alternatives.values()):
            return _Advice(text, "Edit the grammar", partial(self._visitor.open, "grammar"))
        return _Advice(text, _USE_SAMPLES, fitting.sample)


def _bundled(example: Example) -> Grammar:
    return read_grammar_text(example.path.read_text(encoding="utf-8"))


def _missing_model(store: Store) -> str | None:
    """The bundled grammar that the data are meant for, if it is not the current one."""
    models = {example.title: example.model for example in examples("graphs")}
    for example in examples("grammar"):
        if store.dataset and example.file == models.get(store.dataset.name):
            return (
                None
                if store.grammar and structure(store.grammar) == structure(_bundled(example))
                else example.file
            )
    return None
