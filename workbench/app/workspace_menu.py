"""Saving, opening and sharing a visitor's whole work."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

from core.errors import InputError
from core.files import decode
from workbench.state.autosave import Shelf
from workbench.state.link import pack_link
from workbench.state.store import Store
from workbench.state.visitor import Visitor
from workbench.state.workspace import SUFFIX, workspace_from_text, workspace_to_text
from workbench.widgets.controls import button, download, select
from workbench.widgets.layout import Label, side_panel
from workbench.widgets.upload import Upload

_WIDE: dict[str, Any] = {"sizing_mode": "stretch_width"}


class WorkspaceMenu:
    """``switch(store, work)`` puts another store on the bench, with its autosaved work if it has one."""

    def __init__(
        self,
        visitor: Visitor,
        shelf: Shelf,
        *,
        new_store: Callable[[], Store],
        switch: Callable[[Store, str | None], None],
        copy_link: Callable[[str], None],
    ) -> None:
        self._store, self._shelf, self._switch = visitor.store, shelf, switch
        projector = pmui.Switch(label="Projector mode: large type", value=self._store.projector, margin=0)
        projector.param.watch(lambda event: setattr(self._store, "projector", event.new), "value")
        self._earlier = select("Earlier work in this browser", {}, **_WIDE)
        self._earlier.param.watch(self._open_earlier, "value")
        self.view = side_panel(
            "Workspace",
            Label(
                "Your work is saved as you go. A workspace file takes all of it to another machine.", "muted"
            ),
            download("Download workspace", self._file, variant="outlined", **_WIDE),
            Upload("Open workspace", self._open_file, accept=f"{SUFFIX},.json", **_WIDE),
            self._earlier,
            button("Start afresh", lambda: switch(new_store(), None), **_WIDE),
            Label("A link carries the grammar, its drawing and the open page, but no data.", "muted"),
            button("Copy a link", lambda: copy_link(pack_link(self._store)), **_WIDE),
            projector,
        )

    def open(self) -> None:
        self._shelf.flush()
        choices = {"choose…": ""}
        for number, work in enumerate(self._shelf.works(), 1):
            choices[f"{number}. {self._shelf.describe(work)}"] = work
        self._earlier.param.update(options=choices, value="")
        self.view.open = True

    def _file(self) -> tuple[str, str]:
        return self._store.grammar_name + SUFFIX, workspace_to_text(self._store.sections())

    def _open_file(self, files: dict[str, bytes]) -> None:
        name, content = next(iter(files.items()))
        try:
            store = workspace_from_text(decode(content, name))
        except InputError as error:
            raise error.within(name) from None
        self._switch(store, None)

    def _open_earlier(self, event: Any) -> None:
        if event.new:
            self._switch(self._shelf.load(event.new), event.new)
