"""The toolbar from which a graph is chosen."""

from collections.abc import Callable
from typing import Any

from workbench.canvas.base import SNUG
from workbench.state.visitor import Visitor
from workbench.widgets.controls import button, integer
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.layout import Label, toolbar


class Sources:
    """``data`` gets the index, from 0, of the graph that is asked for."""

    def __init__(
        self,
        visitor: Visitor,
        title: Label,
        *,
        example: Callable[[], None],
        sample: Callable[[], None],
        draw: Callable[[], None],
        data: Callable[[int], None],
    ) -> None:
        self._store, self._open_data, self._shown = visitor.store, data, 0
        self._number = integer("Graph", 1, start=1, width=100)
        self._number.param.watch(self._typed, "value")
        self._parse = button("Parse it", lambda: data((self._number.value or 1) - 1))
        self._draw = button("Draw", draw, description="Change this graph, or draw a new one")
        self._own = (
            button("Example", example, description="A graph that shows what the grammar can do"),
            button("Sample", sample, description="A random graph of at least a few steps"),
            self._draw,
        )
        from_data = Label("or from", "muted", **SNUG), DataPicker(visitor), self._number, self._parse
        self.view = toolbar(*self._own, *from_data, title, styles={"padding-top": "4px"})

    def enable(self) -> None:
        for widget in self._own:
            widget.disabled = self._store.grammar is None
        self._number.disabled = self._parse.disabled = not (self._store.dataset and self._store.grammar)

    def show_index(self, index: int) -> None:
        self._shown = index
        self._number.value = index + 1

    def show_drawing(self, drawing: bool) -> None:
        self._draw.variant = "contained" if drawing else "outlined"

    def _typed(self, event: Any) -> None:
        if event.new and event.new - 1 != self._shown:
            self._open_data(event.new - 1)
