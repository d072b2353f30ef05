"""How to learn: the options under Advanced, and the attribute models."""

from collections.abc import Callable
from functools import partial
from typing import Any

from core.mixture.learning.options import LearningOptions
from workbench.pages.base import Page
from workbench.state.pages import MixtureState
from workbench.tasks.mixture_views import Survey
from workbench.widgets.controls import checkbox, integer, number, select
from workbench.widgets.layout import Label, column, toolbar

_AUTOMATIC = "automatic"
_KINDS = {
    _AUTOMATIC: _AUTOMATIC,
    "Gaussian": "gaussian",
    "rectified Gaussian": "rectified",
    "categorical": "categorical",
    "leave out": "ignore",
}
_ENSEMBLES = {"choose by cross-validation": "auto", "keep the pruned model": "none"}
_ENSEMBLES |= {f"take the {name} ensemble": name for name in ("coarse", "fine", "full")}
_MOST_LISTED = 40
_STRUCTURE = "Besides the chance that each node and edge is present, a component learns these:"


def option_widgets(page: Page[MixtureState]) -> dict[str, Any]:
    """A widget for each field of ``LearningOptions``. For sizes, 0 stands for automatic."""
    default, wide = LearningOptions(), {"sizing_mode": "stretch_width"}
    widgets = {
        "components": integer("Components at the start (0: automatic)", 0, start=0, end=100, **wide),
        "nodes": integer("Nodes in each (0: automatic)", 0, start=0, end=500, **wide),
        "restarts": integer("Restarts", default.restarts, start=1, end=1000, **wide),
        "iterations": integer("Most steps in a restart", default.iterations, start=0, **wide),
        "tolerance": number("Tolerance, in nats per node", default.tolerance, start=0, step=0.001, **wide),
        "samples": integer("Samples for a graph (0: automatic)", 0, start=0, end=4096, **wide),
        "seed": integer("Seed", default.seed, start=0, **wide),
        "ensemble": select("After pruning", _ENSEMBLES, **wide),
        "prune": checkbox("Prune by message length", default.prune),
        "best_match": checkbox("Use only the best match (biased)"),
    }
    defaults = {name: widget.value for name, widget in widgets.items()}

    def read(name: str) -> Any:
        return page.state.options.get(name, defaults[name])

    def write(name: str, value: Any) -> None:
        options = page.state.options | {name: value}
        page.change(options={own: given for own, given in options.items() if given != defaults.get(own)})

    for name, widget in widgets.items():
        page.tied(widget, partial(read, name), partial(write, name), lambda: None)
    return widgets


class AttributeList:
    """Each attribute in the data with its model, and a menu that overrides it."""

    def __init__(self, override: Callable[[dict[str, str]], None]) -> None:
        self._override = override
        self.summary = Label(
            tone="muted", align="center", styles={"max-height": "38px", "overflow": "hidden"}
        )
        self.view = column(styles={"overflow-y": "auto", "gap": "10px"})

    def show(self, survey: Survey, overrides: dict[str, str]) -> None:
        used = [note.key for note in survey.notes if note.kind != "ignore"]
        left_out = len(survey.notes) - len(used)
        listed = ", ".join(["structure", *(used if len(used) < 5 else [f"{len(used)} attributes"])])
        self.summary.text = f"Learns {listed}" + (f"; leaves out {left_out}" if left_out else "")
        rows = [
            Label(
                _STRUCTURE if survey.notes else "These graphs have only structure, and no attributes.",
                "muted",
            )
        ]
        rows += [Label(notice, "error") for notice in survey.notices[:_MOST_LISTED]]
        for note in survey.notes[:_MOST_LISTED]:
            menu = select(
                f"Model of {note.key}"[:40], _KINDS, value=overrides.get(note.key, _AUTOMATIC), width=180
            )
            menu.param.watch(partial(self._chosen, overrides, note.key), "value")
            rows.append(toolbar(Label(f"{note.key}: {note.description}", align="center"), menu))
        if len(survey.notes) > _MOST_LISTED:
            rows.append(
                Label(f"{len(survey.notes) - _MOST_LISTED:,} more are chosen automatically.", "muted")
            )
        self.view.objects = rows

    def clear(self) -> None:
        self.summary.text = ""
        self.view.objects = [
            Label("The attributes will be listed here once the graphs can be used.", "empty")
        ]

    def _chosen(self, overrides: dict[str, str], key: str, event: Any) -> None:
        """The newest override comes last, so that the page can take it back if it is refused."""
        others = {name: kind for name, kind in overrides.items() if name != key}
        self._override(others if event.new == _AUTOMATIC else others | {key: event.new})
