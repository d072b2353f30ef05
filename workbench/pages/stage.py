"""Shows whichever page a store names."""

from typing import Any

from workbench.pages import page_classes
from workbench.pages.base import Page
from workbench.state.visitor import Visitor
from workbench.widgets.layout import Label, column


class Stage:
    def __init__(self, visitor: Visitor, **layout: Any) -> None:
        self._visitor = visitor
        self._pages: dict[str, Page] = {}
        self.view = column(**layout)
        if visitor.store.page not in page_classes():
            visitor.store.page = next(iter(page_classes()))
        visitor.store.param.watch(self._open_page, "page", precedence=4)
        self._open_page()

    def _open_page(self, *_: Any) -> None:
        key = self._visitor.store.page
        for page in self._pages.values():
            page.hide()
        with self._visitor.guard():
            if key not in self._pages:
                self._pages[key] = page_classes()[key](self._visitor)
            self._pages[key].show()
        if key in self._pages:
            self.view.objects = [self._pages[key].view]
        else:
            self.view.objects = [Label("This page could not be opened. The other pages still work.", "empty")]
