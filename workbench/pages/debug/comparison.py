"""The current model against another, on the same graphs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from core.errors import InputError
from core.numbers import format_number
from core.tables import csv_text
from workbench.jobs.latest import LatestJob
from workbench.mixtures.models import bundled, bundled_model, own_models, upload_model
from workbench.pages.base import Page
from workbench.runs.mixture import steps_of_model
from workbench.state.items import OPENED, MixtureFile
from workbench.state.pages import DebugState
from workbench.tasks.mixture_debugging import Rivalry, Verdicts, contest
from workbench.tasks.mixture_learning import Setup, parts_at
from workbench.tasks.mixture_models import Parts
from workbench.widgets.controls import select
from workbench.widgets.layout import Label, column, toolbar
from workbench.widgets.menu import Menu
from workbench.widgets.plot import REFERENCE, TRAINING, VALIDATION
from workbench.widgets.still_plot import StillPlot
from workbench.widgets.upload import Upload

_LEARNED: dict[str, dict[str, Any]] = {
    "Learn one with a single component a class": {"components": 1},
    "Learn one without pruning": {"prune": False},
    "Learn one from best matches only": {"best_match": True},
}
_RUN_START = "The start of this model's run"


class ComparisonPane:
    """``done`` hears when there is a new ``result``, and ``open_graph`` when a point is clicked."""

    def __init__(
        self, page: Page[DebugState], done: Callable[[], None], open_graph: Callable[[int], None]
    ) -> None:
        self._page, self._store, self._done, self._open_graph = page, page.store, done, open_graph
        self._job = LatestJob(page.jobs, "debug.compare", "Comparing", self._fail)
        self._current: Verdicts | None = None
        self.result: Rivalry | None = None
        self._menu = Menu(select("Other model", [], sizing_mode="stretch_width"), self._choose)
        self.summary, self.plot = Label(), StillPlot(page.visitor)
        opener = Upload(
            "Open other",
            partial(upload_model, page.visitor, self._opened),
            accept=".json",
            description="Open a mixture file to compare with",
        )
        self.view = column(
            toolbar(self._menu.widget, opener, styles={"padding-top": "8px"}),
            self.summary,
            self.plot,
            styles={"gap": "4px"},
        )

    def compare(self, current: Verdicts) -> None:
        """An edited model is compared with the one before the edit, until another is chosen for it."""
        if current is not self._current:
            same_model = self._current is None or self._current.parts == current.parts
            self._current, before = current, self._store.mixture_origin.inputs.get("mixture")
            if before and not same_model:
                self._page.change(rival=None)
            self._compare(self._page.state.rival or (before.id if before else None))

    def _choose(self, rival: str) -> None:
        self._page.change(rival=rival)
        self._compare(rival)

    def _compare(self, wanted: str | None) -> None:
        store = self._store
        item = store.library.item(store.mixture)
        own = own_models(store)
        names = [
            *_LEARNED,
            *[_RUN_START] * bool(steps_of_model(store)),
            *(n for n in bundled() if n not in own),
        ]
        options = {name: key for name, key in own.items() if not (item and key == item.id)}
        if wanted in store.library.items and wanted not in own.values():
            options[store.library.items[wanted].name] = wanted
        rival = self._menu.offer(options | {name: name for name in names}, wanted)
        self.result, self.summary.text = None, ""
        self.plot.say("Comparing…")
        if self._current:
            self._job.ask(partial(contest, self._current, self._rival(rival)), self._show)

    def _rival(self, key: str) -> Parts | Setup:
        store = self._store
        if key in _LEARNED and store.dataset:
            return Setup(store.dataset, options=_LEARNED[key])
        if key == _RUN_START:
            return parts_at(steps_of_model(store), 0)
        return (store.found(key) or bundled_model(bundled()[key])).parts

    def _opened(self, model: MixtureFile) -> None:
        self._choose(self._store.source(self._store.add(model, OPENED)).id)

    def _show(self, result: Rivalry) -> None:
        if self._current:
            self.result, self.summary.text = result, _summary(self._current, result)
            self.plot.show(partial(_plot, self._current, result), on_pick=self._open_graph)
            self._done()

    def _fail(self, error: InputError) -> None:
        self.plot.say(error.sentence)

    def csv(self) -> str:
        header = [
            "graph",
            "class",
            "current: predicted",
            "current: log P",
            "other: predicted",
            "other: log P",
        ]
        if not (self._current and self.result):
            return csv_text(header, ())
        both = (self._current.found, self.result.rival.found)
        columns = [part for found in both for part in (found.predicted, found.own_log_likelihoods.tolist())]
        return csv_text(header, zip(self._current.titles, both[0].actual, *columns, strict=True))


def _summary(current: Verdicts, result: Rivalry) -> str:
    ours, theirs, change = current.found, result.rival.found, result.change
    means = [format_number(float(found.own_log_likelihoods.mean())) for found in (ours, theirs)]
    lines = [f"Mean log P: {means[0]} with the current model, {means[1]} with the other."]
    if not result.commensurate:
        lines = ["The models describe different attributes, so their probabilities do not compare."]
    if ours.accuracy is not None and theirs.accuracy is not None:
        fixed, broken = len(change.fixed), len(change.broken)
        lines.append(f"Accuracy: {ours.accuracy:.1%} against {theirs.accuracy:.1%}.")
        lines.append(f"Right only with the current model: {fixed:,}. Only with the other: {broken:,}.")
    return "\n".join(lines)


def _plot(current: Verdicts, result: Rivalry, hv: Any) -> Any:
    xs, ys = result.rival.found.own_log_likelihoods, current.found.own_log_likelihoods
    fixed, broken = list(result.change.fixed), list(result.change.broken)
    groups: list[tuple[str, Any, dict[str, Any]]] = [
        ("", np.setdiff1d(np.arange(len(xs)), fixed + broken), {"color": REFERENCE, "size": 6, "alpha": 0.6}),
        ("only current is right", fixed, {"color": TRAINING, "size": 11, "marker": "triangle"}),
        ("only other is right", broken, {"color": VALIDATION, "size": 11, "marker": "inverted_triangle"}),
    ]
    axes = [("other", "log P, other model"), ("current", "log P, current model")]
    options = {
        "backend": "bokeh",
        "tools": ["tap"],
        "hover_tooltips": ["name", "current", "other"],
        "nonselection_alpha": 0.6,
    }
    layers = [hv.Slope(1, 0).opts(backend="bokeh", color=REFERENCE, line_dash="dashed", line_width=1)]
    for label, graphs, style in groups:
        points = [(xs[g], ys[g], g, current.titles[g]) for g in graphs if np.isfinite([xs[g], ys[g]]).all()]
        if points:
            layers.insert(
                -1, hv.Points(points, axes, ["index", "name"], label=label).opts(**options, **style)
            )
    return hv.Overlay(layers).opts(
        backend="bokeh", legend_position="top_left", title="", show_legend=bool(fixed or broken)
    )
