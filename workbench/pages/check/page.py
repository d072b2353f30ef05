"""Check: does the model fit the data, and which graphs do not fit the model? A view answers each."""

from functools import partial
from typing import Any

from core.checking.api import FEWEST_SAMPLES
from core.errors import InputError
from workbench.mixtures.models import ModelPicker
from workbench.pages.base import MODEL, Page
from workbench.pages.check.differences import DifferencesView
from workbench.pages.check.outliers import OutliersView
from workbench.pages.check.subject import class_of_model, classes_of_model, kind_of_model, subject_of
from workbench.state.pages import CheckState
from workbench.state.results import Inputs, fingerprint
from workbench.state.store import Store
from workbench.widgets.controls import button, choice, integer, select
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.layout import Label, column, drawer, toolbar
from workbench.widgets.mismatch import Mismatch

_MOST_SAMPLES = 10_000
_ALL_CLASSES = "All classes"
_HELP = (
    f"With 0 samples, the check draws 1,000, or fewer if they are large. It needs {FEWEST_SAMPLES}. "
    "For outliers, that many are drawn of each size. "
    "The graphs that are scored give the coverage. They are a random choice of the held-out graphs, "
    "or of the data if there are none. With 0 that is 200, or 50 for a grammar of more than 1,000 rules."
)


class CheckPage(Page[CheckState]):
    State, title, group, order = CheckState, "Check", MODEL, 5
    summary = (
        "Where the model's samples differ from the data, and which graphs are odd. Click one to see why."
    )

    @classmethod
    def is_about_mixture(cls, store: Store) -> bool:
        return kind_of_model(store) == "mixture"

    def build(self) -> Any:
        self._asked: dict[str, Inputs] = {}
        self._answered: set[str] = set()
        self._mismatch = Mismatch(self.visitor)
        self.differences = DifferencesView(self.visitor, self._fail)
        self.outliers = OutliersView(self.visitor, self._fail)
        self._views: dict[str, DifferencesView | OutliersView] = {
            "differences": self.differences,
            "outliers": self.outliers,
        }
        views = choice({"Differences": "differences", "Outliers": "outliers"})
        kinds = choice({"Grammar": "grammar", "Mixture": "mixture"})
        self._kind = self.tied(
            kinds, partial(kind_of_model, self.store), lambda kind: self.change(model=kind), self._refresh
        )
        self._class = self.tied(
            select("Class", {_ALL_CLASSES: None}, width=140),
            partial(class_of_model, self.store),
            lambda name: self.change(class_key=name),
            self._refresh,
        )
        self._mixtures = ModelPicker(self.visitor).view
        self._held_out = DataPicker(self.visitor, "validation", label="Held out", width=150).view
        settings = (
            self.bound("count", integer("Samples", 0, start=0, end=_MOST_SAMPLES, step=100), self._refresh),
            self.bound("scored", integer("Graphs to score", 0, start=0, step=100, width=160), self._refresh),
            self.bound("seed", integer("Seed", 0, start=0), self._refresh),
        )
        controls = toolbar(
            button("Check again", self._check_again, primary=True),
            self.bound("view", views, self._refresh),
            self._kind,
            self._mixtures,
            DataPicker(self.visitor, width=170),
            self._held_out,
            self._class,
            drawer("Advanced", *settings, Label(_HELP, "muted")),
            styles={"padding-top": "4px", "flex-wrap": "wrap"},
        )
        self._arrange()
        self.follow(self._refresh, "grammar", "mixture", "dataset", "validation")
        self.visitor.soon(self._refresh)
        return column(controls, self.stale_bar, self._mismatch, self.differences.view, self.outliers.view)

    def inputs(self) -> Inputs:
        store, state = self.store, self.state
        mixture = store.mixture.fingerprint if store.mixture else None
        outliers = state.view == "outliers"
        return {
            "model": store.grammar_text if kind_of_model(store) == "grammar" else mixture,
            "data": (fingerprint(store.dataset), None if outliers else fingerprint(store.validation)),
            "settings": (
                state.view,
                state.count,
                state.seed,
                class_of_model(store) if outliers else state.scored,
            ),
        }

    def receive(self, **request: Any) -> None:
        """``model`` is "grammar" or "mixture", and ``view`` is "differences", the default, or "outliers"."""
        self.change(model=request["model"], view=request.get("view", "differences"))
        self._refresh()

    def _check_again(self) -> None:
        self.change(seed=self.state.seed + 1)
        self._refresh()

    def _arrange(self) -> None:
        """Show the chosen view, and the controls that it needs."""
        shown, classes = self.state.view, classes_of_model(self.store)
        self._kind.value = kind_of_model(self.store)
        self._mixtures.visible = self._kind.value == "mixture"
        self._held_out.visible = shown == "differences"
        self._class.param.update(
            options={_ALL_CLASSES: None} | {name: name for name in classes},
            value=class_of_model(self.store),
            visible=shown == "outliers" and bool(classes),
        )
        for name, view in self._views.items():
            view.view.visible = name == shown

    def _refresh(self) -> None:
        """A hidden view keeps a finished result, and gives up an unfinished one."""
        self._arrange()
        shown, inputs = self.state.view, self.inputs()
        for name in self._asked.keys() - self._answered - {shown}:
            del self._asked[name]
            self._views[name].clear("")
        if self._asked.get(shown) == inputs:
            if shown in self._answered:
                self._mismatch.clear()
                self.result.show(inputs)
            return
        self._asked[shown] = inputs
        self._answered.discard(shown)
        self._mismatch.clear()
        self.result.show(None)
        try:
            subject = subject_of(self.store)
        except InputError as error:
            self._views[shown].clear(error.sentence)
        else:
            self._views[shown].judge(subject, partial(self._answer, shown, inputs))

    def _answer(self, view: str, inputs: Inputs) -> None:
        self._answered.add(view)
        self.result.show(inputs)

    def _fail(self, error: InputError) -> None:
        self._views[self.state.view].clear("The model could not be compared with the data.")
        self._mismatch.show(error)
