"""A menu whose options come and go with the model."""

from collections.abc import Callable
from typing import Any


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
