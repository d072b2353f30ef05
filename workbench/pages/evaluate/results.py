"""The linked views of an evaluation: methods, curves, confusion, distances and graphs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import panel as pn

from core.evaluation.methods import method_title
from workbench.canvas.gallery import Card, Gallery
from workbench.jobs.scoped import ScopedJobs
from workbench.pages.evaluate.report import MEASURES, EvaluationReport, Listing
from workbench.tasks.evaluation import draw_graphs
from workbench.widgets.controls import button, download, select
from workbench.widgets.heatmap import Heatmap
from workbench.widgets.layout import Label, card, column, row
from workbench.widgets.plot import LivePlot
from workbench.widgets.table import Table

_DRAWING = "evaluate.draw"
_EMPTY = "Press Evaluate to compare the methods."


class Results(pn.viewable.Viewer):
    """``on_choice`` hears of each choice of method or training size.

    ``image_of`` gives the image, if any, that one of a report's graphs was extracted from.
    """

    def __init__(
        self,
        jobs: ScopedJobs,
        on_choice: Callable[[EvaluationReport], None],
        image_of: Callable[[EvaluationReport, int], str | None],
    ) -> None:
        super().__init__()
        self._image_of = image_of
        self.report: EvaluationReport | None = None
        self._jobs, self._on_choice = jobs, on_choice
        self._pictures: dict[int, str] = {}
        self._trail: list[Listing] = []
        self.table = Table("Methods", on_pick=self._pick_method, placeholder=_EMPTY)
        self.size = select("Training graphs a class", [], width=170)
        self.size.param.watch(lambda event: self._pick_size(event.new), "value")
        self.plots = {
            name: LivePlot("training graphs a class", f"{name}, %", on_seek=self._pick_size)
            for name in ("precision", "recall")
        }
        self.confusion = Heatmap("Confusion matrix", on_pick=self._pick_confusion, empty_text=_EMPTY)
        self.distances = Heatmap("Distance matrix", on_pick=self._pick_distance, empty_text=_EMPTY)
        self.gallery = Gallery(
            label="Graphs", card_width=120, card_height=76, page_size=12, sizing_mode="stretch_both"
        )
        self.gallery.on_click(self._open_graph)
        self.gallery.param.watch(self._draw_missing, "shown")
        self.listing_title, self.confusion_title = Label("Graphs", "heading"), Label("Confusion", "heading")
        self.setting = Label(tone="muted")
        self._back = button("Back", self._go_back, variant="text", visible=False)
        self.view = self._arranged()

    def __panel__(self) -> Any:
        return self.view

    def _arranged(self) -> Any:
        save = download("CSV", lambda: ("methods.csv", self.table.csv()), description="Save this table")
        curves = (
            card(
                MEASURES[name][0],
                plot,
                Label("Dashed: prototypes.", "muted"),
                actions=(plot.csv_button(f"{name}.csv"),),
            )
            for name, plot in self.plots.items()
        )
        return column(
            row(card("Methods", self.table, self.setting, actions=(save,), grow=1.6), *curves),
            row(
                card(
                    self.confusion_title,
                    self.confusion,
                    actions=(self.confusion.csv_button("confusion.csv"),),
                ),
                card(
                    "Distances in split 1",
                    self.distances,
                    actions=(self.distances.csv_button("distances.csv"),),
                ),
                card(self.listing_title, self.gallery, actions=(self._back,), grow=1.1),
                grow=1.1,
            ),
        )

    def show(self, report: EvaluationReport | None) -> None:
        if not (self.report and report and self.report.graphs is report.graphs):
            self._jobs.discard(_DRAWING)
            self._pictures = {}
        self.report = report
        if report is None:
            self._clear()
            return
        self.size.param.update(
            options=[level["size"] for level in report.data["sizes"]], value=report.level["size"]
        )
        self.table.show(report.columns())
        self.table.selected = report.methods.index(report.method)
        for name, plot in self.plots.items():
            plot.show(report.curves(name))
            plot.point_at(report.level["size"])
        self.setting.text = f"Chosen in split 1: {report.outcome['figures']['settings'][0]}."
        self.confusion_title.text = f"Confusion: {method_title(report.method)}"
        for heatmap, matrix in ((self.confusion, report.confusion()), (self.distances, report.distances())):
            heatmap.selected = []
            heatmap.show(matrix)
        self._list(report.mistakes())

    def _clear(self) -> None:
        self.size.options, self.setting.text, self.gallery.empty_text = [], "", ""
        self.table.show([], _EMPTY)
        for plot in self.plots.values():
            plot.show([])
        self.confusion.show(None)
        self.distances.show(None)
        self.gallery.show(0, lambda _: Card(""))

    def _choose(self, report: EvaluationReport) -> None:
        self.show(report)
        self._on_choice(report)

    def _pick_method(self, index: int) -> None:
        if self.report:
            self._choose(replace(self.report, method=self.report.methods[index]))

    def _pick_size(self, size: int | None) -> None:
        if (
            self.report
            and size is not None
            and (moved := self.report.at_size(size)).level is not self.report.level
        ):
            self._choose(moved)

    def _pick_confusion(self, *cell: int) -> None:
        if self.report:
            self.distances.selected = []
            self._list(self.report.confused(*cell))

    def _pick_distance(self, *cell: int) -> None:
        if self.report:
            self.confusion.selected = []
            self._list(self.report.compared(*cell))

    def _open_graph(self, index: int) -> None:
        if self.report and (opinions := self.report.opinions(self._trail[-1].entries[index][0])):
            self._list(self._trail[0], opinions)

    def _go_back(self) -> None:
        self._list(self._trail[0])

    def _list(self, *trail: Listing) -> None:
        """Show the last listing, with a way back to the first."""
        report, listing = self.report, trail[-1]
        self._trail, self._back.visible = list(trail), len(trail) > 1
        self.listing_title.text = listing.title
        if report:
            self.gallery.empty_text = "No test graph fell in this cell."
            self.gallery.show(len(listing.entries), partial(self._card, report, listing))

    def _card(self, report: EvaluationReport, listing: Listing, index: int) -> Card:
        entry = listing.entries[index]
        return report.card(self._pictures.get(entry[0], ""), *entry)

    def _draw_missing(self, _: object) -> None:
        """Laying out a large graph takes a while, so a worker draws the visible ones."""
        first = self.gallery.shown["first"]
        visible = self._trail[-1].entries[first : first + self.gallery.page_size]
        missing = sorted({graph for graph, *_ in visible} - self._pictures.keys())

        def adopt(pictures: list[str]) -> None:
            self._pictures.update(zip(missing, pictures, strict=True))
            self.gallery.refresh()

        if missing and self.report:
            images = [self._image_of(self.report, graph) for graph in missing]
            task = partial(draw_graphs, self.report.graphs.subset("", missing), images)
            self._jobs.start(_DRAWING, "Drawing graphs", task, on_done=adopt)
