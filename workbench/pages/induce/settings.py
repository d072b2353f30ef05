"""What a search is started with."""

from collections.abc import Callable
from typing import Any

from core.grammar.induction.options import InductionOptions
from workbench.pages.base import Page
from workbench.widgets.controls import integer, select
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
_FALLBACK = {"if needed": None, "always": True, "never": False}
_HELP = {
    "seconds": "The search stops after this much work. Pauses do not count.",
    "patience": "It stops sooner after this many tries in a row that do not help.",
    "fallback": "Plain rules, with a small weight, for the graphs that the others cannot make.",
    "seed": "For the random starts and splits.",
    "validation": "With none, a tenth of the data is held out.",
}


class Settings:
    def __init__(self, page: Page, changed: Callable[[], None]) -> None:
        wide: dict[str, Any] = {"sizing_mode": "stretch_width"}
        self.start = select("Start from", list(_STARTS), width=140)
        self.simplicity = select("Aim for", list(_SIMPLICITY), value="balanced", width=125)
        self._advanced = {
            "seconds": integer("Seconds", int(InductionOptions.seconds), start=1, end=3600, step=10, **wide),
            "patience": integer("Patience", InductionOptions.patience, start=1, end=1000, **wide),
            "fallback": select("Fallback rules", list(_FALLBACK), **wide),
            "seed": integer("Seed", 1, start=0, **wide),
        }
        for name, widget in (self._advanced | {"start": self.start, "simplicity": self.simplicity}).items():
            page.remembered(name, widget).param.watch(lambda _: changed(), "value")
        validation = DataPicker(page.visitor, "validation", label="Validation", width=200)
        fields = (
            column(widget, Label(_HELP[name], "muted"), styles={"gap": "2px"}, **wide)
            for name, widget in ({"validation": validation} | self._advanced).items()
        )
        self.drawer = drawer("Advanced", *fields, width=340)

    @property
    def refines(self) -> bool:
        return _STARTS[self.start.value]

    def values(self) -> dict[str, Any]:
        """The arguments of ``InductionOptions``."""
        numbers = {name: self._advanced[name] for name in ("seconds", "patience", "seed")}
        return {name: widget.value or widget.start for name, widget in numbers.items()} | {
            "simplicity": _SIMPLICITY[self.simplicity.value],
            "fallback": _FALLBACK[self._advanced["fallback"].value],
        }
