"""The Learn page's Advanced settings."""

import random
from collections.abc import Callable
from typing import Any

from core.errors import InputError
from core.grammar.em import EMOptions
from core.grammar.forest import DEFAULT_BUDGET
from workbench.pages.base import Page
from workbench.widgets.controls import integer, number
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.layout import Label, column, drawer

_MILLION = 1_000_000
_HELP = {
    "restarts": "More tries from random weights. The run ends on the best.",
    "iterations": "The cap for each try.",
    "tolerance": "EM has converged when the log-likelihood gains less. 0 runs to the cap.",
    "prior": "A Dirichlet prior: this is added to each rule's expected count.",
    "seed": "For random starting weights.",
    "budget": "Past this, a graph is skipped as too hard.",
}


class Settings:
    def __init__(self, page: Page, changed: Callable[[], None]) -> None:
        self._store = page.store
        wide: dict[str, Any] = {"sizing_mode": "stretch_width", "start": 0}
        self._widgets = {
            "restarts": integer("Restarts", 0, end=50, **wide),
            "iterations": integer("Most iterations", EMOptions.iterations, end=10_000, step=100, **wide),
            "tolerance": number("Tolerance", EMOptions.tolerance, step=1e-6, **wide),
            "prior": number("Prior count", 0, step=0.5, **wide),
            "seed": integer("Seed", 1, **wide),
            "budget": integer("Work budget, millions", DEFAULT_BUDGET // _MILLION, **wide | {"start": 1}),
        }
        fields = []
        for name, widget in self._widgets.items():
            page.remembered(name, widget).param.watch(lambda _: changed(), "value")
            help_text = Label(_HELP[name], "muted")
            fields.append(column(widget, help_text, sizing_mode="stretch_width", styles={"gap": "2px"}))
        extras = {"Hold out a fifth of the data": self._hold_out}
        validation = DataPicker(page.visitor, "validation", label="Validation", extras=extras, width=200)
        self.view = drawer("Advanced", validation, *fields, width=340)

    def values(self) -> dict[str, Any]:
        values = {name: widget.value or widget.start for name, widget in self._widgets.items()}
        return values | {"budget": values["budget"] * _MILLION}

    def _hold_out(self) -> None:
        data = self._store.dataset
        if data is None or len(data) < 2:
            raise InputError("holding graphs out needs data with at least two graphs")
        held = set(random.Random(self.values()["seed"]).sample(range(len(data)), max(1, len(data) // 5)))
        rest = [index for index in range(len(data)) if index not in held]
        self._store.set_data(
            data.subset(f"{len(rest):,} of {data.name}", rest),
            data.subset(f"{len(held):,} held out of {data.name}", sorted(held)),
        )
