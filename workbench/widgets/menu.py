"""A menu whose options come and go with the model, and a button that opens a menu of actions."""

from collections.abc import Callable
from typing import Any, ClassVar

import param

from workbench.component import BrowserComponent
from workbench.resources import asset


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


class ActionMenu(BrowserComponent):
    label = param.String()
    variant = param.String("text", doc="As for a button.")
    disabled = param.Boolean(False)
    texts = param.List([], item_type=str)

    _script = "widgets/actions.js"
    _stylesheets: ClassVar[list[str]] = [asset("widgets/base.css", "widgets/actions.css")]

    def __init__(self, entries: dict[str, Any], action: Callable[[Any], None], **params: Any) -> None:
        super().__init__(texts=list(entries), margin=0, align="center", **params)
        self._entries, self._action = dict(enumerate(entries.values())), action

    def handle(self, message: dict[str, Any]) -> None:
        if not self.disabled and message["entry"] in self._entries:
            self._action(self._entries[message["entry"]])


def action_menu(
    label: str, entries: dict[str, Any], action: Callable[[Any], None], variant: str = "text"
) -> ActionMenu:
    """``action`` gets the value of the entry whose text is chosen."""
    return ActionMenu(entries, action, label=label, variant=variant)
