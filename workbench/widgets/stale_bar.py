"""The one mark for a result that is out of date, on every page."""

from collections.abc import Callable
from typing import Any

import panel as pn

from workbench.state.results import Result
from workbench.state.visitor import Visitor
from workbench.widgets.controls import button
from workbench.widgets.layout import Label, toolbar

WARNING_STYLE = {
    "padding": "3px 10px",
    "min-height": "36px",
    "border-radius": "8px",
    "border": "1px solid var(--gw-warning)",
    "background": "color-mix(in srgb, var(--gw-warning) 10%, var(--gw-paper))",
}
_PATIENCE_SECONDS = 1.0


class StaleBar(pn.viewable.Viewer):
    """A ``patient`` bar waits a moment for a result that is on its way, so that it does not flicker."""

    def __init__(
        self, visitor: Visitor, remedies: Callable[[], dict[str, Callable[[], None]]], *, patient: bool
    ) -> None:
        super().__init__()
        self._visitor, self._remedies, self._patient = visitor, remedies, patient
        self._call_off: Callable[[], None] = lambda: None
        self._offered: list[str] | None = None
        self.text = Label(align="center")
        self.view = toolbar(styles=WARNING_STYLE, visible=False, css_classes=["gw-stale"])

    def __panel__(self) -> Any:
        return self.view

    def follow(self, result: Result) -> None:
        self._result = result
        result.param.watch(lambda _: self.refresh(), "mark")
        self.refresh()

    def refresh(self) -> None:
        self._call_off()
        if self._result.mark and self._patient and not self.view.visible and not self._remedies():
            self._call_off = self._visitor.later(_PATIENCE_SECONDS, self._show)
        else:
            self._show()

    def _show(self) -> None:
        if mark := self._result.mark:
            self.text.text = mark
            if (offered := list(self._remedies())) != self._offered:
                self._offered = offered
                self.view.objects = [self.text, *map(self._button, offered)]
        self.view.visible = bool(mark)

    def _button(self, label: str) -> Any:
        return button(label, lambda: self._remedies().get(label, self.refresh)())
