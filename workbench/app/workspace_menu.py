"""Saving, opening and sharing a whole workspace."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from core.errors import InputError
from core.files import decode
from workbench.state.database import Saved
from workbench.state.link import LINK_HOLDS, pack_link
from workbench.state.visitor import Visitor
from workbench.state.workspace import SUFFIX, Workspace, workspace_from_text, workspace_of
from workbench.widgets.controls import button, download, select, switch
from workbench.widgets.layout import Label, column, side_panel
from workbench.widgets.upload import Upload

_WIDE: dict[str, Any] = {"sizing_mode": "stretch_width"}
_CLAIM = (
    "This browser holds work from before the server was upgraded, when work was not tied to a name. "
    "If it is yours, take it into your library."
)


class WorkspaceActions(NamedTuple):
    saved: Callable[[], list[Saved]]
    open_saved: Callable[[str], None]
    open_file: Callable[[Workspace], None]
    start_afresh: Callable[[], None]
    copy_link: Callable[[str], None]
    can_claim: Callable[[], bool]
    claim: Callable[[], None]
    sign_out: Callable[[], None]


class WorkspaceMenu:
    """``user`` is the name of the person who is signed in, if there is one."""

    def __init__(self, visitor: Visitor, actions: WorkspaceActions, user: str) -> None:
        self._visitor, self._store, self._actions = visitor, visitor.store, actions
        projector = switch("Projector mode: large type", self._store.projector)
        projector.param.watch(lambda event: setattr(self._store, "projector", event.new), "value")
        self._earlier = select("Earlier workspaces", {}, **_WIDE)
        self._earlier.param.watch(lambda event: event.new and actions.open_saved(event.new), "value")
        self._claim = column(Label(_CLAIM), button("Take it", actions.claim, **_WIDE), **_WIDE)
        account = Label(f"Signed in as {user}."), button("Sign out", actions.sign_out, **_WIDE)
        self.view = side_panel(
            "Workspace",
            *(account if user else ()),
            self._claim,
            Label(
                "Your work is saved as you go. A workspace file holds every item that this workspace has "
                "used, earlier versions too.",
                "muted",
            ),
            download("Download workspace", self._file, variant="outlined", **_WIDE),
            Upload("Open workspace", self._open_file, accept=f"{SUFFIX},.json", **_WIDE),
            self._earlier,
            button("Start afresh", actions.start_afresh, **_WIDE),
            Label(LINK_HOLDS, "muted"),
            button("Copy a link", lambda: actions.copy_link(pack_link(self._store)), **_WIDE),
            projector,
        )

    def open(self) -> None:
        choices = {"choose…": ""}
        for number, saved in enumerate(self._actions.saved(), 1):
            choices[
                f"{number}. {saved.title}, {time.strftime('%d %b %H:%M', time.localtime(saved.time))}"
            ] = saved.id
        self._earlier.param.update(options=choices, value="")
        self._claim.visible = self._actions.can_claim()
        self.view.open = True

    def _file(self) -> tuple[str, str]:
        workspace = workspace_of(self._store)
        if workspace.damaged:
            self._visitor.notify(f"The file lacks what is damaged: {', '.join(workspace.damaged)}.", "error")
        return self._store.grammar_name + SUFFIX, workspace.to_text()

    def _open_file(self, files: dict[str, bytes]) -> None:
        name, content = next(iter(files.items()))
        try:
            self._actions.open_file(workspace_from_text(decode(content, name)))
        except InputError as error:
            raise error.within(name) from None
