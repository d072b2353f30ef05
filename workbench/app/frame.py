"""One browser tab: the header, the open page and the status bar."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui
from panel.util import edit_readonly

from core.drawing.looks import LabelStyle
from workbench.app.export_menu import ExportMenu
from workbench.app.header import Header
from workbench.app.status import StatusBar
from workbench.app.theme import PAGE_STYLE, PROJECTOR_SCALE, material_theme
from workbench.app.workspace_menu import WorkspaceMenu
from workbench.pages import page_classes
from workbench.pages.stage import Stage
from workbench.state.visitor import Visitor
from workbench.widgets.layout import column
from workbench.widgets.style_editor import StyleEditor

_Menu = WorkspaceMenu | ExportMenu | StyleEditor


class Frame:
    def __init__(
        self, cookie: str, workspace_menu: Callable[[], WorkspaceMenu], restyle: Callable[[LabelStyle], None]
    ) -> None:
        self.header = Header(cookie, self._open_menu, lambda: self.visitor.notify("The link is copied."))
        self._menu_makers: dict[str, Callable[[], _Menu]] = {
            "Workspace": workspace_menu,
            "Export": lambda: ExportMenu(self.visitor, self.header.save_file),
            "Style": lambda: StyleEditor(self.visitor, restyle),
        }
        self._body = column(styles={"gap": "0"})
        self.view = pmui.Page(
            header=[self.header], main=[self._body], meta_title="Graftwork", busy_indicator=None
        )
        with edit_readonly(self.view):
            self.view.busy = False  # It follows the whole server, so each click would redraw every tab.
        self.view.param.watch(self._remember_theme, "dark_theme")

    def show(self, visitor: Visitor) -> None:
        """Show this visitor's work."""
        self.visitor, store = visitor, visitor.store
        self._menus: dict[str, _Menu] = {}
        self._stage = Stage(visitor, styles={"padding": "4px 8px 0"})
        self._status = StatusBar(visitor)
        self.view.dark_theme = store.dark
        self.header.follow(store)
        store.param.watch(self._describe_page, "page")
        store.param.watch(self._scale_type, "projector")
        self._describe_page()
        self._scale_type()
        self._body.objects = [self._stage.view, self._status]

    def sign_out(self) -> None:
        self._body.objects = []
        self.header.sign_out()

    def _describe_page(self, *_: Any) -> None:
        self._status.hint = page_classes()[self.visitor.store.page].summary

    def _open_menu(self, name: str) -> None:
        if name not in self._menus:
            self._menus[name] = self._menu_makers[name]()
            self._body.append(self._menus[name].view)
        self._menus[name].open()

    def _scale_type(self, *_: Any) -> None:
        scale = PROJECTOR_SCALE if self.visitor.store.projector else 1
        self.view.param.update(sx=PAGE_STYLE | {"--gw-scale": str(scale)}, theme_config=material_theme(scale))

    def _remember_theme(self, event: Any) -> None:
        self.visitor.store.dark = event.new
