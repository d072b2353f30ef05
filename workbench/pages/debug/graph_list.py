"""The strip of graphs under the matrix, with a menu of what to list."""

from collections.abc import Callable, Sequence
from typing import Any

from workbench.canvas import Card, Gallery
from workbench.widgets.controls import download, select
from workbench.widgets.layout import Label, card
from workbench.widgets.menu import Menu

ALL, WRONG = "all", "misclassified"


class GraphList:
    """``graphs`` are those listed. ``csv`` makes a table of them, and ``open_graph`` hears of a choice."""

    def __init__(
        self,
        list_kind: Callable[[str], None],
        open_graph: Callable[[int], None],
        csv: Callable[[Sequence[int]], str],
    ) -> None:
        self.graphs: Sequence[int] = ()
        self._open_graph, self._marked = open_graph, -1
        self.gallery = Gallery(
            arrangement="strip",
            page_size=4,
            card_width=100,
            card_height=50,
            label="Graphs",
            link_group="debug",
            sizing_mode="stretch_both",
            margin=0,
        )
        self.gallery.param.watch(self._chosen, "selected")
        self.title = Label("Graphs", "heading")
        self._kinds = Menu(select("Show", [], width=175), list_kind)
        save = download("CSV", lambda: ("graphs.csv", csv(self.graphs)), description="Save this list")
        self.view = card(
            self.title,
            self.gallery,
            actions=(self._kinds.widget, save),
            height=205,
            styles={"padding-top": "9px"},
        )

    def show(
        self,
        title: str,
        kinds: Sequence[str],
        kind: str,
        graphs: Sequence[int],
        card_of: Callable[[int], Card],
    ) -> None:
        """The first graph is opened."""
        self._kinds.offer({name: name for name in kinds}, kind)
        self.graphs, self.title.text, self.gallery.empty_text = graphs, title, "There are no such graphs."
        self.gallery.show(len(graphs), lambda at: card_of(graphs[at]))
        if graphs:
            self._open_graph(graphs[0])

    def clear(self) -> None:
        self.graphs, self.title.text, self.gallery.empty_text = (), "Graphs", ""
        self.gallery.show(0, lambda _: Card(""))

    def mark(self, graph: int) -> None:
        self._marked = graph
        self.gallery.selected = self.graphs.index(graph) if graph in self.graphs else -1

    def _chosen(self, event: Any) -> None:
        if event.new >= 0 and self.graphs[event.new] != self._marked:
            self._open_graph(self.graphs[event.new])
