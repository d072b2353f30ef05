"""Where a model goes wrong, and why."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from core.errors import InputError
from core.grammar.classes import classes_of
from core.numbers import plural
from core.tables import csv_text
from workbench.jobs.latest import LatestJob
from workbench.mixtures.base import TRAINING, VALIDATION, MixtureBasePage
from workbench.mixtures.finder import graph_finder
from workbench.mixtures.models import ModelPicker
from workbench.pages.base import USE_MIXTURE
from workbench.pages.debug import matrices, sides
from workbench.pages.debug.comparison import ComparisonPane
from workbench.pages.debug.explanation import CostPanel
from workbench.pages.debug.grammar_view import GrammarView
from workbench.pages.debug.graph_list import ALL, WRONG, GraphList
from workbench.state.pages import DebugState
from workbench.state.results import Inputs
from workbench.state.store import Store
from workbench.tasks.mixture_debugging import Account, Verdicts, classify, explain
from workbench.tasks.mixture_models import class_title
from workbench.widgets.controls import choice, download, select
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.heatmap import Heatmap
from workbench.widgets.layout import Label, card, column, row, toolbar
from workbench.widgets.menu import Menu

CONFUSION, RESPONSIBILITIES, COMPARE = "Confusion", "Responsibilities", "Compare"
_UNCERTAIN = "uncertain"


class DebugPage(MixtureBasePage[DebugState]):
    State, title, group, order = DebugState, "Debug", USE_MIXTURE, 2
    summary = "Click a cell to list its graphs, and a graph to see which of its parts decided its class."

    @classmethod
    def is_about_mixture(cls, store: Store) -> bool:
        """Until the user chooses, it is about the grammar if that has classes."""
        if chosen := store.state(DebugState).model:
            return chosen == "mixture"
        return not (store.grammar and classes_of(store.grammar))

    def arrange(self) -> tuple[Any, Any]:
        self.verdicts: Verdicts | None = None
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
        self.explanation = CostPanel(self.visitor, self._inspect, finder)
        self._overview = column(self.heatmap)
        save = download("CSV", self._overview_csv, description="Save this view's data")
        overview = card(
            Label(width=0),
            self._overview,
            actions=(self._view.widget, Label(), self._class.widget, save),
            styles={"padding-top": "9px"},
        )
        self.list = GraphList(self._list_kind, self.open_graph, self._list_csv)
        self._mixture_view = row(column(overview, self.list.view), self.explanation.view)
        self.grammar_view: GrammarView | None = None
        self._body, self._mixtures = column(self._mixture_view), ModelPicker(self.visitor).view
        self._kind = Menu(choice([]), self._choose_kind)
        self.follow(self._take_store, "grammar")
        controls = toolbar(
            self._kind.widget,
            DataPicker(self.visitor, width=185),
            DataPicker(self.visitor, "validation", label="Validation", width=160),
            self._mixtures,
            self._set.widget,
            self.score,
        )
        return controls, self._body

    def inputs(self) -> Inputs:
        model = self.parts if self.is_about_mixture(self.store) else self.store.version.fingerprint
        return {"model": model, "data": self.graphs(self.state.graphs or VALIDATION).fingerprint}

    def receive(self, **request: Any) -> None:
        if "model" in request:
            self._choose_kind(request["model"])

    def _choose_kind(self, kind: str) -> None:
        self.change(model=kind)
        self._take_store()

    def refresh(self) -> None:
        sets = (VALIDATION, TRAINING) if self.store.validation else (TRAINING,)
        asked = self.parts, self.graphs(self._set.offer({name: name for name in sets}, self.state.graphs))
        self._set.widget.visible = len(sets) > 1
        self._mixtures.visible = mixture = self.is_about_mixture(self.store)
        self._kind.offer({"Grammar": "grammar", "Mixture": "mixture"}, "mixture" if mixture else "grammar")
        if not mixture:
            self._show_grammar()
            return
        if self.grammar_view and self._body.objects != [self._mixture_view]:
            self.grammar_view.clear("")
            self._body.objects = [self._mixture_view]
        if asked != self._asked:
            self._asked = asked
            self._blank("Classifying…")
            self._job.ask(partial(classify, *asked), self._classified)
        elif self.verdicts:
            self._show_view(self.verdicts)

    def _show_grammar(self) -> None:
        self.grammar_view = self.grammar_view or GrammarView(
            self, lambda: self.graphs(self._set.value), partial(setattr, self.score, "text")
        )
        if self._body.objects != [self.grammar_view.view]:
            self._job.drop()
            self._asked, self.verdicts, self._body.objects = (), None, [self.grammar_view.view]
        self.grammar_view.refresh()

    def _choose(self, name: str, value: Any) -> None:
        self.change(**{name: value})
        self.refresh()

    def _blank(self, words: str) -> None:
        self.verdicts, self.score.text, self.heatmap.empty_text = None, "", words
        self.result.show(None)
        self.heatmap.show(None)
        self._overview.objects = [self.heatmap]
        self.list.clear()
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
            self.heatmap.show(matrices.confusion_matrix(verdicts.found.confusion))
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
        return self._list_kind(WRONG if matrices.wrong_graphs(verdicts) else ALL)

    def _pick_cell(self, row: int, column: int) -> None:
        if not (verdicts := self.verdicts):
            return
        if self._view.value == CONFUSION:
            confusion = verdicts.found.confusion
            self._list(
                f"{matrices.true_names(confusion)[row]} → {confusion.predicted[column]}",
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
                ALL: list(range(len(verdicts.titles))),
                WRONG: matrices.wrong_graphs(verdicts),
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
        kinds = [ALL, *[WRONG] * (verdicts.found.accuracy is not None)]
        kinds += [*[_UNCERTAIN] * bool(verdicts.found.uncertain.any()), kind]
        self.list.show(
            title, kinds, kind, graphs, lambda g: matrices.graph_card(verdicts, g, figures[g], self._image(g))
        )

    def _image(self, g: int) -> str | None:
        """From the store's data: a worker is not sent the pictures, so its verdicts have none."""
        return self.graphs(self._set.value).pictures.get(self.verdicts.titles[g]) if self.verdicts else None

    def open_graph(self, g: int, component: int | None = None) -> None:
        """Explain a graph. ``component`` is a position in the class on show."""
        if not (verdicts := self.verdicts):
            return
        self.change(graph=(verdicts.dataset.fingerprint, g))
        self.list.mark(g)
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

    def _list_csv(self, graphs: Sequence[int]) -> str:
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
        return csv_text(header, ([g + 1, *(values[g] for values in columns)] for g in graphs))
