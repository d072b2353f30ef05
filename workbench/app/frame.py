"""One browser tab: the header, the open page and the status bar."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

from workbench.app.header import Header
from workbench.app.status import StatusBar
from workbench.app.theme import PAGE_STYLE, PROJECTOR_SCALE, material_theme
from workbench.app.workspace_menu import WorkspaceMenu
from workbench.pages import page_classes
from workbench.pages.base import Page
from workbench.state.visitor import Visitor
from workbench.widgets.layout import Label, column


class Frame:
    def __init__(self, cookie: str, make_menu: Callable[[], WorkspaceMenu]) -> None:
        self._make_menu = make_menu
        self.header = Header(cookie, self._open_menu, lambda: self.visitor.notify("The link is copied."))
        self._body = column(styles={"gap": "0"})
        self.view = pmui.Page(
            header=[self.header],
            main=[self._body],
            meta_title="Graftwork",
            busy_indicator=None,
        )
        self.view.param.watch(self._remember_theme, "dark_theme")

    def seat(self, visitor: Visitor) -> None:
        """Show this visitor's work."""
        self.visitor, store = visitor, visitor.store
        if store.page not in page_classes():
            store.page = next(iter(page_classes()))
        self._pages: dict[str, Page] = {}
        self._menu: WorkspaceMenu | None = None
        self._stage = column(styles={"padding": "4px 8px 0"})
        self._status = StatusBar(visitor)
        self.view.dark_theme = store.dark
        self.header.follow(store)
        store.param.watch(self._open_page, "page", precedence=4)
        store.param.watch(self._scale_type, "projector")
        self._scale_type()
        self._open_page()
        self._body.objects = [self._stage, self._status]

    def _open_page(self, *_: Any) -> None:
        key = self.visitor.store.page
        for page in self._pages.values():
            page.hide()
        with self.visitor.guard():
            if key not in self._pages:
                self._pages[key] = page_classes()[key](self.visitor)
            self._pages[key].show()
        failed = Label("This page could not be opened. The other pages still work.", "empty")
        self._stage.objects = [self._pages[key].view if key in self._pages else failed]
        self._status.hint = page_classes()[key].summary

    def _open_menu(self) -> None:
        if self._menu is None:
            self._menu = self._make_menu()
            self._body.append(self._menu.view)
        self._menu.open()

    def _scale_type(self, *_: Any) -> None:
        scale = PROJECTOR_SCALE if self.visitor.store.projector else 1
        self.view.param.update(sx=PAGE_STYLE | {"--gw-scale": str(scale)}, theme_config=material_theme(scale))

    def _remember_theme(self, event: Any) -> None:
        self.visitor.store.dark = event.new
