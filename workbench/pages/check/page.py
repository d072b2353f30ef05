"""Check: is this model any good? The page chooses the model and the graphs, and a view judges them."""

from dataclasses import replace
from functools import partial
from typing import Any

from core.checking.api import FEWEST_SAMPLES
from core.errors import InputError
from workbench.mixtures.models import ModelPicker
from workbench.pages.base import MODEL, Page
from workbench.pages.check.differences import DifferencesView
from workbench.pages.check.subject import kind_of_model, subject_of
from workbench.state.pages import CheckState
from workbench.state.results import Inputs, fingerprint
from workbench.state.store import Store
from workbench.widgets.controls import button, choice, integer
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.layout import Label, column, drawer, toolbar
from workbench.widgets.mismatch import Mismatch

_MOST_SAMPLES = 10_000
_HELP = (
    f"With 0 samples, the check draws 1,000, or as few as 200 if they are large. It needs {FEWEST_SAMPLES}. "
    "The graphs that are scored give the coverage. They are a random choice of the held-out graphs, "
    "or of the data if there are none. With 0 that is 200, or 50 for a grammar of more than 1,000 rules."
)


class CheckPage(Page[CheckState]):
    State, title, group, order = CheckState, "Check", MODEL, 5
    summary = "Where the model's samples differ from the data. Click a difference to see what made it."

    @classmethod
    def is_about_mixture(cls, store: Store) -> bool:
        return kind_of_model(store) == "mixture"

    def build(self) -> Any:
        self._asked: Inputs | None = None
        self._mismatch = Mismatch(self.visitor)
        self.differences = DifferencesView(self.visitor, self._fail)
        kinds = choice({"Grammar": "grammar", "Mixture": "mixture"})
        self._kind = self.tied(
            kinds, partial(kind_of_model, self.store), lambda kind: self.change(model=kind), self._refresh
        )
        self._mixtures = ModelPicker(self.visitor).view
        settings = (
            self.bound("count", integer("Samples", 0, start=0, end=_MOST_SAMPLES, step=100), self._refresh),
            self.bound("scored", integer("Graphs to score", 0, start=0, step=100, width=160), self._refresh),
            self.bound("seed", integer("Seed", 0, start=0), self._refresh),
        )
        controls = toolbar(
            button("Check again", self._check_again, primary=True),
            self._kind,
            self._mixtures,
            DataPicker(self.visitor, width=170),
            DataPicker(self.visitor, "validation", label="Held out", width=150),
            drawer("Advanced", *settings, Label(_HELP, "muted")),
            styles={"padding-top": "4px", "flex-wrap": "wrap"},
        )
        self.follow(self._refresh, "grammar", "mixture", "dataset", "validation")
        self.visitor.soon(self._refresh)
        return column(controls, self.stale_bar, self._mismatch, self.differences.view)

    def inputs(self) -> Inputs:
        store = self.store
        mixture = store.mixture.fingerprint if store.mixture else None
        return {
            "model": store.grammar_text if kind_of_model(store) == "grammar" else mixture,
            "data": (fingerprint(store.dataset), fingerprint(store.validation)),
            "settings": replace(self.state, model=None, difference=""),
        }

    def receive(self, **request: Any) -> None:
        """``model`` is "grammar" or "mixture"."""
        self.change(model=request["model"])
        self._refresh()

    def _check_again(self) -> None:
        self.change(seed=self.state.seed + 1)
        self._refresh()

    def _refresh(self) -> None:
        self._kind.value = kind_of_model(self.store)
        self._mixtures.visible = self._kind.value == "mixture"
        if self._asked == (inputs := self.inputs()):
            return
        self._asked = inputs
        self._mismatch.clear()
        self.result.show(None)
        try:
            subject = subject_of(self.store)
        except InputError as error:
            self.differences.clear(error.sentence)
        else:
            self.differences.judge(subject, partial(self.result.show, inputs))

    def _fail(self, error: InputError) -> None:
        self.differences.clear("The model could not be compared with the data.")
        self._mismatch.show(error)
