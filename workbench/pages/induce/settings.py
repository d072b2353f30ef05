"""What a search is started with."""

from collections.abc import Callable
from typing import Any

from workbench.pages.base import Page
from workbench.runs.induction import DEFAULTS
from workbench.state.pages import InduceState
from workbench.widgets.controls import integer, select, switch, text_box
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.layout import Label, column, drawer

_SIMPLICITY = {
    "fewest rules": 8.0,
    "fewer rules": 3.0,
    "balanced": 1.0,
    "closer fit": 0.5,
    "closest fit": 0.2,
}
_STARTS = {"nothing": False, "current grammar": True}
_HELP = {
    "work": "The search stops after this much. A unit is about a second. Raise it to carry a search on.",
    "patience": "It stops sooner after this many tries in a row that do not help.",
    "fallback": "Small rules, with little weight, for new graphs that the others cannot make.",
    "numbers": "Attributes to model, such as amount, with commas between.",
    "seed": "For the random starts and splits.",
    "validation": "With none, a tenth of the data is held out.",
}


class Settings:
    def __init__(self, page: Page[InduceState], changed: Callable[[], None]) -> None:
        wide: dict[str, Any] = {"sizing_mode": "stretch_width"}
        self.start = select("Start from", _STARTS, width=140)
        self.simplicity = select("Aim for", _SIMPLICITY, width=125)
        self.by_class = switch("By class")
        self._advanced = {
            "work": integer("Work limit", DEFAULTS["work"], start=1, end=3600, step=10, **wide),
            "patience": integer("Patience", DEFAULTS["patience"], start=1, end=1000, **wide),
            "fallback": select("Fallback rules", ["if needed", "always", "never"], **wide),
            "numbers": text_box("Numbers", **wide),
            "seed": integer("Seed", 1, start=0, **wide),
        }
        main = {"refine": self.start, "simplicity": self.simplicity, "by_class": self.by_class}
        for name, widget in (self._advanced | main).items():
            page.bound(name, widget, changed)
        validation = DataPicker(page.visitor, "validation", label="Validation", width=200)
        fields = (
            column(widget, Label(_HELP[name], "muted"), styles={"gap": "2px"}, **wide)
            for name, widget in ({"validation": validation} | self._advanced).items()
        )
        self.drawer = drawer("Advanced", *fields, width=340)
