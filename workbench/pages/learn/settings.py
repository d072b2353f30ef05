"""The Learn page's Advanced settings."""

from collections.abc import Callable
from functools import partial
from typing import Any

from workbench.pages.base import Page
from workbench.runs.em import DEFAULTS
from workbench.state.pages import LearnState
from workbench.state.sources import change_recipe
from workbench.widgets.controls import integer, number
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.layout import Label, column, drawer

_HELP = {
    "restarts": "More tries from random weights. The run ends on the best.",
    "iterations": "The cap for each try.",
    "tolerance": "EM has converged when the log-likelihood gains less. 0 runs to the cap.",
    "prior": "A Dirichlet prior: this is added to each rule's expected count.",
    "seed": "For random starting weights.",
    "budget": "Past this, a graph is skipped as too hard.",
}


class EMSettings:
    def __init__(self, page: Page[LearnState], changed: Callable[[], None]) -> None:
        wide: dict[str, Any] = {"sizing_mode": "stretch_width", "start": 0}
        self._widgets = {
            "restarts": integer("Restarts", 0, end=50, **wide),
            "iterations": integer("Most iterations", DEFAULTS["iterations"], end=10_000, step=100, **wide),
            "tolerance": number("Tolerance", DEFAULTS["tolerance"], step=1e-6, **wide),
            "prior": number("Prior count", 0, step=0.5, **wide),
            "seed": integer("Seed", 1, **wide),
            "budget": integer("Work budget, millions", DEFAULTS["budget"], **wide | {"start": 1}),
        }
        fields = []
        for name, widget in self._widgets.items():
            page.bound(name, widget, changed)
            help_text = Label(_HELP[name], "muted")
            fields.append(column(widget, help_text, sizing_mode="stretch_width", styles={"gap": "2px"}))
        extras = {"Hold out a fifth of the data": partial(change_recipe, page.visitor, held_out=20)}
        validation = DataPicker(page.visitor, "validation", label="Validation", extras=extras, width=200)
        self.view = drawer("Advanced", validation, *fields, width=340)
