"""A menu whose options come and go with the model."""

from collections.abc import Callable
from typing import Any


class Menu:
    """``chosen`` hears the user's choices, but not the page's own."""

    def __init__(self, widget: Any, chosen: Callable[[Any], None]) -> None:
        self.widget, self._offering = widget, False
        widget.param.watch(lambda event: None if self._offering else chosen(event.new), "value")

    @property
    def value(self) -> Any:
        return self.widget.value

    @property
    def text(self) -> str:
        return next(name for name, value in self.widget.options.items() if value == self.value)

    def offer(self, options: dict[str, Any], wanted: Any) -> Any:
        """Show these options, and return the one selected: ``wanted``, or else the first."""
        value = wanted if wanted in options.values() else next(iter(options.values()))
        self._offering = True
        try:
            self.widget.param.update(options=options, value=value, disabled=len(options) < 2)
        finally:
            self._offering = False
        return value
