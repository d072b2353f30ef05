"""Debug for a grammar with classes: its confusion, the graphs in a cell, and the rules behind one graph."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from core.errors import InputError
from core.grammar.classes import classes_of
from core.numbers import format_probability, plural
from core.tables import csv_text
from workbench.canvas import Card
from workbench.jobs.latest import LatestJob
from workbench.mixtures.finder import graph_finder
from workbench.pages.base import Page
from workbench.pages.debug.evidence import EvidenceCard
from workbench.pages.debug.graph_list import ALL, WRONG, GraphList
from workbench.pages.debug.matrices import confusion_matrix
from workbench.state.dataset import Dataset
from workbench.state.pages import DebugState
from workbench.tasks.grammar_debugging import GrammarVerdicts, classify
from workbench.tasks.mixture_views import thumbnail
from workbench.widgets.heatmap import Heatmap
from workbench.widgets.layout import card, column, row

_UNCLASSIFIED = "not classified"
_NO_CLASSES = "The current grammar has no classes. On the Induce page, switch on “By class” and press Run."


class GrammarView:
    """``tell`` gets the words for the toolbar: how many graphs are right."""

    def __init__(
        self, page: Page[DebugState], graphs: Callable[[], Dataset], tell: Callable[[str], None]
    ) -> None:
        self._page, self._graphs, self._tell = page, graphs, tell
        self._job = LatestJob(page.jobs, "debug.grammar", "Classifying", self._fail)
        self._asked: tuple[str, Dataset] | None = None
        self.verdicts: GrammarVerdicts | None = None
        self.heatmap = Heatmap("Confusion matrix", on_pick=self._pick_cell)
        self.list = GraphList(self._list_kind, self.open_graph, self._csv)
        finder = graph_finder(page.visitor, graphs, self.open_graph, width=150)
        self.evidence = EvidenceCard(page.visitor, finder)
        confusion = card("Confusion", self.heatmap, actions=(self.heatmap.csv_button("confusion.csv"),))
        self.view = row(column(confusion, self.list.view), self.evidence.view)

    def refresh(self) -> None:
        store = self._page.store
        if store.grammar is None:
            self.clear(store.why_no_grammar)
        elif not classes_of(store.grammar):
            self.clear(_NO_CLASSES)
        elif not len(self._graphs()):
            self.clear("There are no graphs yet. Choose some under Data.")
        elif (asked := (store.grammar_text, self._graphs())) != self._asked:
            self.clear("Classifying…")
            self._asked = asked
            self._job.ask(partial(classify, *asked), partial(self._classified, self._page.inputs()))

    def clear(self, why: str) -> None:
        self._job.drop()
        self._asked, self.verdicts, self.heatmap.empty_text = None, None, why
        self._tell("")
        self._page.result.show(None)
        self.heatmap.show(None)
        self.list.clear()
        self.evidence.clear("Once the graphs are classified, the one that you choose is explained here.")

    def _fail(self, error: InputError) -> None:
        self.clear(error.sentence)

    def _kinds(self, verdicts: GrammarVerdicts) -> dict[str, list[int]]:
        found = verdicts.found
        known = np.array([name is not None for name in found.actual])
        masks = {WRONG: known & found.classified & ~found.correct, _UNCLASSIFIED: ~found.classified}
        kinds = {kind: np.flatnonzero(mask).tolist() for kind, mask in masks.items() if mask.any()}
        return {ALL: list(range(len(known)))} | kinds

    def _classified(self, inputs: dict[str, object], verdicts: GrammarVerdicts) -> None:
        self.verdicts, accuracy, kinds = verdicts, verdicts.found.accuracy, self._kinds(verdicts)
        data, index = self._page.state.graph
        self._page.result.show(inputs)
        words = plural(len(verdicts.titles), "graph")
        if accuracy is not None:
            words = f"{accuracy:.1%} right, {len(kinds.get(WRONG, ())):,} wrong"
        self._tell(
            words + (f", {len(kinds[_UNCLASSIFIED]):,} {_UNCLASSIFIED}" if _UNCLASSIFIED in kinds else "")
        )
        self.heatmap.show(confusion_matrix(verdicts.found.confusion))
        self._list_kind(WRONG if WRONG in kinds else ALL)
        if data == verdicts.dataset.fingerprint:
            self.open_graph(index)

    def _pick_cell(self, row: int, column: int) -> None:
        if self.verdicts:
            confusion = self.verdicts.found.confusion
            matrix = confusion_matrix(confusion)
            kind = f"{matrix.rows.labels[row]} → {matrix.columns.labels[column]}"
            self._list(self.verdicts, kind, confusion.members[row][column])

    def _list_kind(self, kind: str) -> None:
        if self.verdicts and kind in (kinds := self._kinds(self.verdicts)):
            self.heatmap.selected = []
            self._list(self.verdicts, kind, kinds[kind])

    def _list(self, verdicts: GrammarVerdicts, kind: str, graphs: Sequence[int]) -> None:
        found = verdicts.found
        own = np.where(found.actual_columns >= 0, found.actual_columns, found.predicted_columns)
        ordered = sorted(graphs, key=lambda g: found.log_posteriors[g, own[g]])
        title = f"{plural(len(graphs), 'graph')}, worst first"
        self.list.show(title, [*self._kinds(verdicts), kind], kind, ordered, partial(_card, verdicts))

    def open_graph(self, g: int) -> None:
        if self.verdicts:
            self._page.change(graph=(self.verdicts.dataset.fingerprint, g))
            self.list.mark(g)
            self.evidence.show(self.verdicts, g)

    def _csv(self, graphs: Sequence[int]) -> str:
        header = ["number", "graph", "class", "predicted", "probability", "status"]
        if not self.verdicts:
            return csv_text(header, ())
        found = self.verdicts.found
        chances = np.where(found.classified, found.posteriors.max(1).astype(object), None)
        columns = self.verdicts.titles, found.actual, found.predicted, chances, found.statuses
        return csv_text(header, ([g + 1, *(values[g] for values in columns)] for g in graphs))


def _card(verdicts: GrammarVerdicts, g: int) -> Card:
    found = verdicts.found
    wrong = found.actual[g] is not None and not found.correct[g]
    note = f"{found.actual[g]} → " * wrong + str(found.predicted[g])
    return Card(
        thumbnail(verdicts.dataset.graph(g)),
        verdicts.titles[g],
        detail=format_probability(found.posteriors[g].max()) * bool(found.classified[g]),
        note=note if found.classified[g] else found.statuses[g].replace("_", " "),
        tone="danger" if wrong or not found.classified[g] else "muted",
    )
