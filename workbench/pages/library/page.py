"""Library: every grammar, data set, mixture and run, and what each came from."""

import time
from typing import Any

from core.numbers import plural
from workbench.library.provenance import KINDS, action_of, earlier_edits
from workbench.pages.base import MORE, Page
from workbench.pages.library.details import Details
from workbench.state.items import Item
from workbench.state.pages import LibraryState
from workbench.widgets.controls import choice, switch, text_box
from workbench.widgets.layout import Label, card, row, toolbar
from workbench.widgets.table import Column, Table

_FILTERS = {"All": "all", "Grammars": "grammar", "Data": "graphs", "Mixtures": "mixture", "Runs": "run"}


class LibraryPage(Page[LibraryState]):
    """The request ``item`` chooses one."""

    State, title, group, order = LibraryState, "Library", MORE, 1
    summary = "All that you have made or brought. Nothing leaves it unless you delete it."

    def build(self) -> Any:
        self.listed: list[Item] = []
        self.table = Table("Items", on_pick=lambda at: self.choose(self.listed[at].id))
        self.details = Details(self, self.choose)
        self._title, self._size = Label("", "heading"), Label("", "muted")
        filters = toolbar(
            self.bound("kind", choice(_FILTERS), self._refresh),
            self.bound("search", text_box("Find", live=True, sizing_mode="stretch_width"), self._refresh),
            self.bound("versions", switch("Every edit"), self._refresh),
            styles={"padding": "6px 0"},
        )
        self.follow(self._refresh, "library_changed", "version", "dataset", "validation", "mixture")
        return row(card(self._title, filters, self.table, self._size, grow=1.4), self.details.view)

    def show(self) -> None:
        """The person's other tabs add to the library too."""
        if self.store.version.text:
            self.store.source(self.store.version)
        self._overdue[self._refresh] = None
        super().show()

    def receive(self, **request: Any) -> None:
        self.choose(request["item"])

    def choose(self, key: str) -> None:
        self.change(chosen=key, other="")
        self._refresh()

    def _refresh(self) -> None:
        store, state, library = self.store, self.state, self.store.library
        values = store.version, store.dataset, store.validation, store.mixture
        current = {item.id for value in values if (item := library.item(value))}
        hidden = set() if state.versions else earlier_edits(library) - current - {state.chosen}
        self.listed = items = [
            item
            for item in sorted(library.entries(), key=lambda item: -item.time)
            if state.kind in ("all", item.kind)
            and item.id not in hidden
            and state.search.strip().casefold() in item.name.casefold()
        ]
        self.table.show(
            [
                Column("Name", [item.name for item in items]),
                Column("Kind", [KINDS[item.kind] + ", current" * (item.id in current) for item in items]),
                Column("Size", [item.summary for item in items]),
                Column("How", [action_of(item.origin) for item in items]),
                Column("When", [item.time for item in items], when),
            ],
            "Nothing here matches.",
        )
        chosen = library.items.get(state.chosen) or next(iter(items), None)
        self.table.selected = items.index(chosen) if chosen in items else -1
        self._title.text = plural(len(items), "item")
        limit = f" of the {library.quota / 2**20:g} MB that this server allows" if library.quota else ""
        folded = f" “Every edit” lists {plural(len(hidden), 'earlier version')} too." * bool(hidden)
        self._size.text = f"The library holds {library.size / 2**20:,.1f} MB{limit}.{folded}"
        self.details.show(chosen)


def when(seconds: float) -> str:
    return time.strftime("%d %b %H:%M", time.localtime(seconds))
