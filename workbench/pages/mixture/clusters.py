"""The graphs of one class, sorted by the component that each most likely came from."""

from collections import Counter
from collections.abc import Callable

from core.drawing import rule_colour
from core.numbers import plural
from core.tables import csv_text
from workbench.canvas import Card, Gallery
from workbench.state.dataset import Dataset
from workbench.tasks.mixture_views import Member, thumbnail
from workbench.widgets.controls import download, select
from workbench.widgets.layout import card
from workbench.widgets.menu import Menu

_ALL = -1


class Clusters:
    """``on_open`` gets a clicked graph's index, and ``on_pick`` the position of a chosen component."""

    def __init__(self, on_open: Callable[[int], None], on_pick: Callable[[int], None]) -> None:
        self._dataset, self._on_pick = Dataset("", ()), on_pick
        self.members: list[Member] = []
        self._listed: list[Member] = []
        self.menu = Menu(select("Cluster", [], width=220), self._picked)
        self.gallery = Gallery(
            label="Clustered graphs",
            link_group="mixture",
            card_width=110,
            card_height=72,
            page_size=16,
            sizing_mode="stretch_both",
        )
        self.gallery.on_click(lambda at: on_open(self._listed[at].graph))
        save = download("CSV", lambda: ("clusters.csv", self.csv()), description="Save each graph's cluster")
        self.view = card("Graphs by component", self.gallery, actions=(self.menu.widget, save))

    def show(self, dataset: Dataset, members: list[Member], empty: str = "") -> None:
        self._dataset, self.members, self.gallery.empty_text = dataset, members, empty
        counts = Counter((member.component_id, member.component) for member in members)
        names = {f"component {key + 1}: {plural(count, 'graph')}": at for (key, at), count in counts.items()}
        self.menu.offer({f"all: {plural(len(counts), 'cluster')}": _ALL} | names, self.menu.value)
        self._list()

    def csv(self) -> str:
        rows = [(self._dataset.title(m.graph), m.component_id + 1, m.posterior) for m in sorted(self.members)]
        return csv_text(("graph", "component", "posterior"), rows)

    def _picked(self, component: int) -> None:
        self._list()
        if component != _ALL:
            self._on_pick(component)

    def _list(self) -> None:
        self._listed = [member for member in self.members if self.menu.value in (_ALL, member.component)]
        self.gallery.show(len(self._listed), self._card)

    def _card(self, at: int) -> Card:
        graph, _, key, posterior = self._listed[at]
        title = self._dataset.title(graph)
        return Card(
            thumbnail(self._dataset.graph(graph)),
            title,
            badge=str(key + 1),
            colour=rule_colour(key),
            link=f"component:{key}",
            tooltip=f"{title} is from component {key + 1}, with the posterior {posterior:.2f}",
        )
