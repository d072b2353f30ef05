"""The chosen item: its name, its actions and what it came from."""

from collections.abc import Callable
from typing import Any

from core.numbers import plural
from workbench.library.files import file_of, filename
from workbench.library.provenance import Ancestor, action_of, lineage, settings_of
from workbench.pages.base import Page
from workbench.pages.library.contents import Contents
from workbench.state.items import Item
from workbench.state.pages import LibraryState
from workbench.widgets.controls import button, download, text_box
from workbench.widgets.layout import Label, card, column, toolbar
from workbench.widgets.script_panel import ScriptPanel
from workbench.widgets.stale_bar import WARNING_STYLE
from workbench.widgets.table import Column, Table

_PAGES = {"grammar": "grammar", "graphs": "data", "mixture": "mixture"}


class Details:
    """``choose`` gets the id of an input that is clicked."""

    def __init__(self, page: Page[LibraryState], choose: Callable[[str], None]) -> None:
        self._visitor, self._store, self._choose = page.visitor, page.store, choose
        self.item: Item | None = None
        self._ancestors: list[Ancestor] = []
        self.name = text_box("Name", sizing_mode="stretch_width")
        self.name.param.watch(self._rename, "value")
        actions = toolbar(
            self.name,
            button("Open", self.open, primary=True),
            download("Download", self._file, variant="outlined"),
            button("Delete", self._ask),
            styles={"padding-top": "6px"},
        )
        self._question = Label(align="center")
        self._confirm = toolbar(
            self._question,
            button("Delete for good", self.delete),
            button("Keep it", lambda: setattr(self._confirm, "visible", False)),
            styles=WARNING_STYLE,
            visible=False,
        )
        self._made = Label(tone="muted")
        self.lineage = Table("What it came from", on_pick=self._pick, sizing_mode="stretch_width", height=118)
        self.scripts, self.contents = ScriptPanel(page.visitor), Contents(page)
        about = card(Label(width=0), actions, self._confirm, self._made, self.lineage, self.scripts.view)
        about.objects = about.objects[1:]
        about.param.update(sizing_mode="stretch_width", styles=about.styles | {"flex": "none", "gap": "6px"})
        self.view = column(about, self.contents.view, grow=1.1)

    def show(self, item: Item | None) -> None:
        before, self.item, self.view.visible = self.item, item, item is not None
        if item is None:
            return
        if before is None or before.id != item.id:
            self._confirm.visible = False
        self.name.value = item.name
        how, settings = action_of(item.origin), settings_of(item.origin)
        self._made.text = f"{how[0].upper()}{how[1:]}{': ' * bool(settings)}{settings}."
        self._ancestors = ancestors = lineage(self._store.library, item)
        self.lineage.param.update(visible=bool(ancestors), height=30 + 25 * min(len(ancestors), 4))
        self.lineage.selected = -1
        self.lineage.show(
            [
                Column("Came from", [_indented(each) for each in ancestors]),
                Column("As its", [each.role for each in ancestors]),
                Column(
                    "Which was",
                    [action_of(each.item.origin) if each.item else "deleted" for each in ancestors],
                ),
            ]
        )
        with self._visitor.guard():
            self.contents.show(item)
            self.scripts.show(item)

    def open(self) -> None:
        """Make it current, and go to its page."""
        store = self._store
        if (item := self.item) is None:
            return
        value = store.library.value(item.id)
        if item.kind == "run":
            store.use(item.id)
            self._visitor.open(item.origin.action, run=item.id)
            return
        if item.kind == "grammar":
            store.set_grammar(value)
        elif item.kind == "graphs":
            store.open_data(item.id)
        else:
            store.set_mixture(value)
        self._visitor.open(_PAGES[item.kind])

    def delete(self) -> None:
        self._confirm.visible = False
        if self.item:
            self._store.delete(self.item.id)

    def _ask(self) -> None:
        if item := self.item:
            entries = self._store.library.entries()
            made = sum(
                any(source.id == item.id for source in other.origin.inputs.values()) for other in entries
            )
            rest = f" {plural(made, 'item')} made from it will stay, but cannot be made again." * bool(made)
            self._question.text, self._confirm.visible = f"Delete “{item.name}”?{rest}", True

    def _rename(self, event: Any) -> None:
        if self.item and event.new != self.item.name:
            try:
                self._store.rename(self.item.id, event.new)
            finally:
                self.name.value = self.item.name

    def _file(self) -> tuple[str, str]:
        assert self.item
        return filename(self.item), file_of(self._store.library, self.item)

    def _pick(self, at: int) -> None:
        if item := self._ancestors[at].item:
            self._choose(item.id)


def _indented(ancestor: Ancestor) -> str:
    name = ancestor.item.name if ancestor.item else ancestor.source.name
    edits = f", {plural(ancestor.edits + 1, 'edit')} earlier" * bool(ancestor.edits)
    return "\u2003" * min(ancestor.depth, 6) + "↳ " * bool(ancestor.depth) + name + edits
