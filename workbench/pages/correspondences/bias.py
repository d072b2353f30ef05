"""The demonstration that learning from the best match alone is biased."""

from collections.abc import Callable
from functools import partial
from typing import Any

from core.tables import csv_text
from workbench.jobs.latest import LatestJob
from workbench.pages.base import Page
from workbench.state.pages import CorrespondencesState
from workbench.tasks.correspondences import bias_paths
from workbench.widgets.controls import button, download, number
from workbench.widgets.layout import Label, card, row, toolbar
from workbench.widgets.plot import REFERENCE, TRAINING, VALIDATION
from workbench.widgets.still_plot import StillPlot

_METHODS = {"summed": ("summed over correspondences", TRAINING), "best": ("best match only", VALIDATION)}
_STORY = """\
The model has two nodes that look alike. Each is present with its own chance, \
and EM starts at the true chances.

A graph with one node could have come from either. Summing over correspondences shares it between them, in \
proportion, and EM stays at the truth.

The best match gives every such graph to the likelier node. That makes it likelier still, \
and the other rarer. More data does not help: these 500 graphs are in just the true proportions."""


class BiasPanel:
    def __init__(self, page: Page[CorrespondencesState], inspect_example: Callable[[], None]) -> None:
        self._page, self.plot = page, StillPlot(page.visitor)
        self._job = LatestJob(page.jobs, "correspondences.bias", "Learning both ways", self._fail)
        self.paths: dict[str, list] = {}
        self._inputs = [
            number(f"True chance of node {node}", value, start=0.05, end=0.95, step=0.05, width=160)
            for node, value in enumerate(page.state.bias, 1)
        ]
        for widget in self._inputs:
            widget.param.watch(lambda _: self.start(), "value")
        self.outcome = Label(tone="figure")
        story = card(
            "Why correspondences are summed over",
            Label(_STORY),
            toolbar(*self._inputs, styles={"padding": "20px 0 14px"}),
            self.outcome,
            toolbar(
                button("See M for a graph with one node", inspect_example, primary=True),
                styles={"padding-top": "14px"},
            ),
            width=430,
        )
        save = download(
            "CSV", lambda: ("best_match_bias.csv", self._csv()), description="Save this plot's data"
        )
        self.view = row(story, card("What EM learns", self.plot, actions=(save,)))

    def start(self) -> None:
        first, second = (widget.value for widget in self._inputs)
        if first and second:
            if not self.plot.figure:
                self.plot.say("Learning both ways…")
            self._page.change(bias=(first, second))
            self._job.ask(partial(bias_paths, (first, second)), self._show)

    def _show(self, paths: dict[str, list]) -> None:
        self.paths = paths
        ends = {"Truth": paths["truth"], "Summed": paths["summed"][-1], "Best match": paths["best"][-1]}
        self.outcome.text = "\n".join(f"{name}: {p:.2f} and {q:.2f}" for name, (p, q) in ends.items())
        self.plot.show(partial(_plot, paths))

    def _fail(self, error: Exception) -> None:
        self.plot.say(str(error))

    def _csv(self) -> str:
        rows = (
            [name, step, *pair]
            for key, (name, _) in _METHODS.items()
            for step, pair in enumerate(self.paths.get(key, ()))
        )
        return csv_text(["method", "iteration", "node 1", "node 2"], rows)


def _plot(paths: dict[str, list], hv: Any) -> Any:
    def curves(pairs: list, label: str, **style: Any) -> list[Any]:
        lines = (
            hv.Curve(list(enumerate(ys)), "iteration", "presence", label=label)
            for ys in zip(*pairs, strict=True)
        )
        return [line.opts(backend="bokeh", tools=["hover"], **style) for line in lines]

    layers = [
        line
        for key, (name, colour) in _METHODS.items()
        for line in curves(paths[key], name, color=colour, line_width=4)
    ]
    layers += curves([paths["truth"]] * len(paths["best"]), "truth", color=REFERENCE, line_dash="dashed")
    layers += [
        hv.Text(2, p + 0.03, f"node {node}", halign="left").opts(backend="bokeh", color=REFERENCE)
        for node, p in enumerate(paths["truth"], 1)
    ]
    return hv.Overlay(layers).opts(backend="bokeh", ylim=(0, 1.02), legend_position="bottom_right", title="")
