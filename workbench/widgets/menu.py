"""A menu whose options come and go with the model, and a button that opens a menu of actions."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui


class Menu:
    """``chosen`` hears the user's choices, but not the page's own.

    The widget holds only the texts. Given values too, it would go on showing the old text of an unchanged
    value, and would take the text "1" for the value 1.
    """

    def __init__(self, widget: Any, chosen: Callable[[Any], None]) -> None:
        self.widget, self._offering = widget, False
        self._options: dict[str, Any] = {}
        if not widget.options:
            widget.param.update(options=["…"], value="…", disabled=True)
        widget.param.watch(lambda _: None if self._offering else chosen(self.value), "value")

    @property
    def value(self) -> Any:
        return self._options.get(self.text)

    @property
    def text(self) -> str:
        return self.widget.value

    def offer(self, options: dict[str, Any], wanted: Any) -> Any:
        """Show these options, and return the one selected: ``wanted``, or else the first."""
        text = next((text for text, value in options.items() if value == wanted), next(iter(options)))
        self._options, self._offering = options, True
        try:
            self.widget.param.update(options=list(options), value=text, disabled=len(options) < 2)
        finally:
            self._offering = False
        return self.value


def action_menu(
    label: str, entries: dict[str, Any], action: Callable[[Any], None], variant: str = "text"
) -> Any:
    items = [{"label": text} for text in entries]
    menu = pmui.MenuButton(label=label, items=items, variant=variant, size="small", margin=0, align="center")
    menu.on_click(lambda item: action(entries[item["label"]]))
    return menu
