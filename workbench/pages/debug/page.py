"""Where a model goes wrong, and why."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from core.errors import InputError
from core.numbers import plural
from core.tables import csv_text
from workbench.canvas import Card, Gallery
from workbench.jobs.latest import LatestJob
from workbench.mixtures.base import TRAINING, VALIDATION, MixtureBasePage
from workbench.mixtures.finder import graph_finder
from workbench.mixtures.models import ModelPicker
from workbench.pages.base import USE_MIXTURE
from workbench.pages.debug import matrices, sides
from workbench.pages.debug.comparison import ComparisonPane
from workbench.pages.debug.explanation import Explanation
from workbench.state.pages import DebugState
from workbench.state.results import Inputs
from workbench.tasks.mixture_debugging import Account, Verdicts, classify, explain
from workbench.tasks.mixture_models import class_title
from workbench.widgets.controls import choice, download, select
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.heatmap import Heatmap
from workbench.widgets.layout import Label, card, column, row, toolbar
from workbench.widgets.menu import Menu

CONFUSION, RESPONSIBILITIES, COMPARE = "Confusion", "Responsibilities", "Compare"
_ALL, _WRONG, _UNCERTAIN = "all", "misclassified", "uncertain"


class DebugPage(MixtureBasePage[DebugState]):
    State, title, group, order = DebugState, "Debug", USE_MIXTURE, 2
    summary = "Click a cell to list its graphs, and a graph to see what each of its nodes and edges costs."

    def arrange(self) -> tuple[Any, Any]:
        self.verdicts: Verdicts | None = None
        self.listed: Sequence[int] = ()
        self._members: list[int] = []
        self._asked: tuple[Any, ...] = ()
        self._job = LatestJob(self.jobs, "debug", "Classifying", self._fail)
        self._set = Menu(select("Look at", [], width=115), partial(self._choose, "graphs"))
        self._view = Menu(choice([]), partial(self._choose, "view"))
        self._class = Menu(
            select("Class", [], width=100, visible=False), partial(self._choose, "class_index")
        )
        self.score = Label(tone="figure", align="center", styles={"text-align": "right"})
        self.heatmap = Heatmap("Matrix of graphs", link_group="debug", on_pick=self._pick_cell)
        self.comparison = ComparisonPane(self, self._list_changes, self.open_graph)
        finder = graph_finder(self.visitor, lambda: self.graphs(self._set.value), self.open_graph, width=170)
        self.explanation = Explanation(self.visitor, self._inspect, finder)
        self._overview = column(self.heatmap)
        save = download("CSV", self._overview_csv, description="Save this view's data")
        overview = card(
            Label(width=0),
            self._overview,
            actions=(self._view.widget, Label(), self._class.widget, save),
            styles={"padding-top": "9px"},
        )
        controls = toolbar(
            DataPicker(self.visitor, width=185),
            DataPicker(self.visitor, "validation", label="Validation", width=160),
            ModelPicker(self.visitor),
            self._set.widget,
            self.score,
        )
        return controls, row(column(overview, self._list_card()), self.explanation.view)

    def _list_card(self) -> Any:
        self.gallery = Gallery(
            arrangement="strip",
            page_size=4,
            card_width=100,
            card_height=50,
            label="Graphs",
            link_group="debug",
            sizing_mode="stretch_both",
            margin=0,
            empty_text="There are no such graphs.",
        )
        self.gallery.param.watch(self._card_chosen, "selected")
        self.list_title = Label("Graphs", "heading")
        self._filter = Menu(select("Show", [], width=175), self._list_kind)
        save = download("CSV", lambda: ("graphs.csv", self._list_csv()), description="Save this list")
        return card(
            self.list_title,
            self.gallery,
            actions=(self._filter.widget, save),
            height=205,
            styles={"padding-top": "9px"},
        )

    def inputs(self) -> Inputs:
        return {"model": self.parts, "data": self.graphs(self.state.graphs or VALIDATION).fingerprint}

    def refresh(self) -> None:
        sets = (VALIDATION, TRAINING) if self.store.validation else (TRAINING,)
        asked = self.parts, self.graphs(self._set.offer({name: name for name in sets}, self.state.graphs))
        self._set.widget.visible = len(sets) > 1
        if asked != self._asked:
            self._asked = asked
            self._blank("Classifying…")
            self._job.ask(partial(classify, *asked), self._classified)
        elif self.verdicts:
            self._show_view(self.verdicts)

    def _choose(self, name: str, value: Any) -> None:
        self.change(**{name: value})
        self.refresh()

    def _blank(self, words: str) -> None:
        self.verdicts, self.score.text, self.heatmap.empty_text = None, "", words
        self.result.show(None)
        self.heatmap.show(None)
        self._overview.objects = [self.heatmap]
        self.gallery.empty_text = ""
        self.gallery.show(0, lambda _: Card(""))
        self.explanation.clear("Once the graphs are classified, the one that you choose is explained here.")

    def _fail(self, error: InputError) -> None:
        self._asked = ()
        self._blank(error.sentence)

    def _classified(self, verdicts: Verdicts) -> None:
        self.verdicts, accuracy, (data, index) = verdicts, verdicts.found.accuracy, self.state.graph
        self.result.show({"model": verdicts.parts, "data": verdicts.dataset.fingerprint})
        count, wrong = plural(len(verdicts.titles), "graph"), len(matrices.wrong_graphs(verdicts))
        self.score.text = count if accuracy is None else f"{accuracy:.1%} right, {wrong:,} wrong"
        if uncertain := len(matrices.uncertain_graphs(verdicts)):
            self.score.text += f", {uncertain:,} uncertain"
        self.gallery.empty_text = "There are no such graphs."
        self._show_view(verdicts)
        if data == verdicts.dataset.fingerprint:
            self.open_graph(index)

    def _show_view(self, verdicts: Verdicts) -> None:
        views = [CONFUSION] * matrices.has_classes(verdicts) + [RESPONSIBILITIES, COMPARE]
        view = self._view.offer({name: name for name in views}, self.state.view)
        self._class.widget.visible = view == RESPONSIBILITIES and matrices.has_classes(verdicts)
        self._overview.objects = [self.comparison.view if view == COMPARE else self.heatmap]
        self.heatmap.selected = []
        if view == CONFUSION:
            self.heatmap.show(matrices.confusion_matrix(verdicts))
        elif view == RESPONSIBILITIES:
            counts = list(map(len, verdicts.component_ids))
            classes = {class_title(name): k for k, name in enumerate(verdicts.found.classes)}
            chosen = self.state.class_index
            k = self._class.offer(classes, counts.index(max(counts)) if chosen is None else chosen)
            self._members = matrices.class_members(verdicts, k)
            self.heatmap.empty_text = "None of these graphs is of this class."
            self.heatmap.show(
                matrices.responsibility_matrix(verdicts, k, self._members) if self._members else None
            )
            return self._list("this class", self._members)
        else:
            self.comparison.compare(verdicts)
            if self.comparison.result:
                return self._list_changes()
        return self._list_kind(_WRONG if matrices.wrong_graphs(verdicts) else _ALL)

    def _pick_cell(self, row: int, column: int) -> None:
        if not (verdicts := self.verdicts):
            return
        if self._view.value == CONFUSION:
            confusion = verdicts.found.confusion
            self._list(
                f"{matrices.true_names(verdicts)[row]} → {confusion.predicted[column]}",
                confusion.members[row][column],
            )
            return
        k, graph = self._class.value, self._members[column]
        row = matrices.used_components(verdicts, k, self._members)[row]
        owners = verdicts.found.responsibilities(k).argmax(1)
        self._list(
            f"component {verdicts.component_ids[k][row] + 1}", [g for g in self._members if owners[g] == row]
        )
        self.open_graph(graph, component=row)

    def _list_kind(self, kind: str) -> None:
        if verdicts := self.verdicts:
            kinds = {
                _ALL: list(range(len(verdicts.titles))),
                _WRONG: matrices.wrong_graphs(verdicts),
                _UNCERTAIN: matrices.uncertain_graphs(verdicts),
            }
            if kind in kinds:
                self.heatmap.selected = []
                self._list(kind, kinds[kind])

    def _list(self, kind: str, graphs: Sequence[int]) -> None:
        if verdicts := self.verdicts:
            title = f"{plural(len(graphs), 'graph')}, worst fit first"
            self._fill_list(
                verdicts, kind, title, matrices.worst_first(verdicts, graphs), verdicts.found.misfit
            )

    def _list_changes(self) -> None:
        if self.verdicts and self.comparison.result and self._view.value == COMPARE:
            gains = self.comparison.result.change.gains
            order = np.argsort(-abs(gains), kind="stable").tolist()
            self._fill_list(self.verdicts, "by change", "Largest change in log P first", order, gains)

    def _fill_list(
        self, verdicts: Verdicts, kind: str, title: str, graphs: Sequence[int], figures: np.ndarray
    ) -> None:
        kinds = [_ALL, *[_WRONG] * (verdicts.found.accuracy is not None)]
        kinds += [*[_UNCERTAIN] * bool(verdicts.found.uncertain.any()), kind]
        self._filter.offer({name: name for name in kinds}, kind)
        self.listed, self.list_title.text = graphs, title
        self.gallery.show(
            len(graphs),
            lambda at: matrices.graph_card(
                verdicts, graphs[at], figures[graphs[at]], self._image(graphs[at])
            ),
        )
        if graphs:
            self.open_graph(graphs[0])

    def _image(self, g: int) -> str | None:
        """From the store's data: a worker is not sent the pictures, so its verdicts have none."""
        return self.graphs(self._set.value).pictures.get(self.verdicts.titles[g]) if self.verdicts else None

    def _card_chosen(self, event: Any) -> None:
        if event.new >= 0 and self.listed[event.new] != self.state.graph[1]:
            self.open_graph(self.listed[event.new])

    def open_graph(self, g: int, component: int | None = None) -> None:
        """Explain a graph. ``component`` is a position in the class on show."""
        if not (verdicts := self.verdicts):
            return
        self.change(graph=(verdicts.dataset.fingerprint, g))
        self.gallery.selected = self.listed.index(g) if g in self.listed else -1
        if self._view.value == COMPARE and self.comparison.result:
            offer = sides.models(verdicts, self.comparison.result.rival, g)
        elif self._view.value == RESPONSIBILITIES and len(verdicts.component_ids[self._class.value]) > 1:
            offer = sides.components(verdicts, self._class.value, g, component)
        else:
            offer = sides.classes(verdicts, g)
        task = partial(explain, verdicts.dataset.lines[g], parts=verdicts.parts, image=self._image(g))
        self.explanation.show(sides.heading(verdicts, g), task, offer)

    def _inspect(self, account: Account) -> None:
        where = {
            "graphs": self._set.value,
            "class_name": account.class_name,
            "component": account.component_id,
        }
        self.visitor.open("correspondences", graph=self.state.graph[1], **where)

    def _overview_csv(self) -> tuple[str, str]:
        name = f"{(self._view.value or 'empty').lower().replace(' ', '_')}.csv"
        return name, self.comparison.csv() if self._view.value == COMPARE else self.heatmap.csv()

    def _list_csv(self) -> str:
        header = ["number", "graph", "class", "predicted", "log P in its class", "misfit", "uncertain"]
        if not self.verdicts:
            return csv_text(header, ())
        titles, found = self.verdicts.titles, self.verdicts.found
        columns = (
            titles,
            found.actual,
            found.predicted,
            found.own_log_likelihoods.tolist(),
            found.misfit.tolist(),
            found.uncertain.tolist(),
        )
        return csv_text(header, ([g + 1, *(values[g] for values in columns)] for g in self.listed))
