"""Shows whichever page a store names."""

from typing import Any

from workbench.pages import page_classes
from workbench.pages.base import Page
from workbench.state.visitor import Visitor
from workbench.widgets.layout import Label, column

_KEPT_IN_BROWSER = 4
"""The latest pages are only hidden, since sending and drawing a page again is slow."""


class Stage:
    def __init__(self, visitor: Visitor, **layout: Any) -> None:
        self._visitor = visitor
        self.pages: dict[str, Page] = {}
        self._recent: list[Any] = []
        self._failure = Label("This page could not be opened. The other pages still work.", "empty").pane
        self.view = column(**layout)
        if visitor.store.page not in page_classes():
            visitor.store.page = "grammar"
        visitor.store.param.watch(self._open_page, "page", precedence=4)
        self._open_page()

    def _open_page(self, *_: Any) -> None:
        key = self._visitor.store.page
        for page in self.pages.values():
            page.hide()
        with self._visitor.guard():
            if key not in self.pages:
                self.pages[key] = page_classes()[key](self._visitor)
            self.pages[key].show()
        shown = self.pages[key].view if key in self.pages else self._failure
        self._recent = [*(view for view in self._recent if view is not shown), shown][-_KEPT_IN_BROWSER:]
        for view in self._recent:
            view.visible = view is shown
        if shown not in self.view.objects:
            self.view.objects = [*(view for view in self.view if view in self._recent), shown]
