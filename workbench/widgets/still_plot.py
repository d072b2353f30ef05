"""A HoloViews plot that is drawn once for each result, as opposed to the live curves of a run."""

import importlib
import threading
from collections.abc import Callable
from typing import Any

import panel as pn

from workbench.state.visitor import Visitor
from workbench.widgets.layout import Label, column
from workbench.widgets.plot import REFERENCE, figure_pane


class StillPlot(pn.viewable.Viewer):
    """HoloViews is slow to import, so that waits for the first plot, and has its own thread."""

    def __init__(self, visitor: Visitor) -> None:
        super().__init__()
        self._visitor = visitor
        self._pending: Callable[[], None] = lambda: None
        self.figure: Any = None
        self.view = column()

    def __panel__(self) -> Any:
        return self.view

    def say(self, text: str) -> None:
        """Show words in place of a plot."""
        self._pending, self.figure = lambda: None, None
        self.view.objects = [Label(text, "empty")]

    def show(self, make: Callable[[Any], Any], *, on_pick: Callable[[int], None] | None = None) -> None:
        """``make`` gets the ``holoviews`` module. ``on_pick`` gets the "index" value of a clicked point."""

        def draw() -> None:
            self._pending, holoviews = lambda: None, importlib.import_module("holoviews")
            self.figure = holoviews.render(make(holoviews), backend="bokeh")
            _blend_in(self.figure)
            for source in (renderer.data_source for renderer in self.figure.renderers if on_pick):
                if "index" in source.data:
                    source.selected.on_change("indices", picker(source))
            self.view.objects = [figure_pane(self.figure)]

        def picker(source: Any) -> Callable[[str, list[int], list[int]], None]:
            def picked(_: str, old: list[int], new: list[int]) -> None:
                if new and on_pick:
                    with self._visitor.guard():
                        on_pick(int(source.data["index"][new[0]]))

            return picked

        def load() -> None:
            importlib.import_module("holoviews.plotting.bokeh")
            self._visitor.soon(lambda: self._pending())

        self._pending = draw
        threading.Thread(target=load, name="holoviews", daemon=True).start()


def _blend_in(plot: Any) -> None:
    plot.update(sizing_mode="stretch_both", toolbar_location=None, width=None, height=None, min_border=6)
    plot.styles = {"font-size": "calc(12px * var(--gw-scale, 1))"}
    plot.toolbar.active_drag = plot.toolbar.active_scroll = None
    plot.update(background_fill_alpha=0, border_fill_alpha=0, outline_line_alpha=0)
    for grid in plot.grid:
        grid.update(visible=True, grid_line_color=REFERENCE, grid_line_alpha=0.2)
    for axis in plot.axis:
        axis.update(minor_tick_line_alpha=0, axis_label_text_font_style="normal", axis_label_standoff=2)
    for legend in plot.legend:
        legend.update(
            background_fill_alpha=0, border_line_alpha=0, label_text_color=REFERENCE, padding=2, margin=2
        )
