"""Curves that are redrawn while a run goes on."""

import html
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import panel as pn
from bokeh.models import ColumnDataSource, CustomJS, HoverTool, Range1d, Span
from bokeh.plotting import figure

from core.tables import csv_text
from workbench.widgets.controls import download
from workbench.widgets.layout import column, markup

TRAINING, VALIDATION, REFERENCE = "#2b8cc4", "#e08a00", "#8a949e"
_POINT_BUDGET = 4000
_TELL_HOVER = """
const [index] = cb_data.index.indices
const key = index === undefined ? "" : source.data.key[index]
if (hovered.tags[0] !== key) hovered.tags = [key]
"""


@dataclass(frozen=True)
class Curve:
    """``xs`` defaults to 0, 1, 2, … A value of None leaves a gap. Curves with a ``legend`` are listed."""

    name: str
    ys: Sequence[float | None]
    colour: str = TRAINING
    xs: Sequence[float] | None = None
    key: str = ""
    dashed: bool = False
    faint: bool = False
    legend: bool = False

    @property
    def x_values(self) -> Sequence[float]:
        return range(len(self.ys)) if self.xs is None else self.xs


def reference_line(name: str, y: float, last_x: float, colour: str = REFERENCE, **options: Any) -> Curve:
    return Curve(name, [y, y], colour, [0, max(1, last_x)], dashed=True, **options)


def blank_figure(x_label: str, y_label: str, **options: Any) -> Any:
    """A Bokeh figure that fills its card and suits both themes."""
    plot = figure(
        x_axis_label=x_label,
        y_axis_label=y_label,
        **{"sizing_mode": "stretch_both", "tools": "", "toolbar_location": None, "min_border": 6} | options,
    )
    plot.styles = {"font-size": "calc(12px * var(--gw-scale, 1))"}
    plot.update(background_fill_alpha=0, border_fill_alpha=0, outline_line_alpha=0)
    # Otherwise the browser's automatic limits come back, and are fixed when the page is next opened.
    plot.x_range.syncable = plot.y_range.syncable = False
    for grid in plot.grid:
        grid.update(grid_line_color=REFERENCE, grid_line_alpha=0.2)
    for axis in plot.axis:
        axis.update(minor_tick_line_alpha=0, axis_label_text_font_style="normal", axis_label_standoff=2)
    return plot


def fit_range(axis: Range1d, values: Iterable[float], *, from_zero: bool = False, least: float = 0) -> None:
    """Span the values. Bokeh's automatic range can stick at what it showed before the page was left."""
    finite = [value for value in values if math.isfinite(value)] or [0]
    low = 0 if from_zero else min(finite)
    high = max(*finite, low + least)
    margin = 0.04 * (high - low) or 0.5
    axis.update(start=low - margin * (not from_zero), end=high + margin)


def figure_pane(plot: Any) -> Any:
    """Keeps a figure inside its card, whatever size it would like to be."""
    fill = {"position": "absolute", "inset": "0"}
    pane = pn.pane.Bokeh(plot, sizing_mode="stretch_both", margin=0)
    return column(column(pane, styles=fill), styles={"position": "relative"})


def push(view: Any) -> None:
    """Send changes to a figure's Bokeh models. A server does this by itself; a notebook must be told."""
    if not (pn.state.curdoc and pn.state.curdoc.session_context):
        pn.io.push_notebook(*view.select(pn.pane.Bokeh))


class LivePlot(pn.viewable.Viewer):
    """Give it all the curves each time. It thins long ones for the screen, and exports them whole."""

    def __init__(
        self,
        x_label: str,
        y_label: str,
        *,
        on_hover: Callable[[str], None] | None = None,
        on_seek: Callable[[int], None] | None = None,
        from_zero: bool = False,
    ) -> None:
        super().__init__()
        self._labels = x_label, y_label
        self._curves: Sequence[Curve] = ()
        self._lit = ""
        self._lines = ColumnDataSource(self._line_data())
        self._dots = ColumnDataSource({"x": [], "y": [], "colour": []})
        self._marks = ColumnDataSource({"x": [], "y": [], "name": []})
        self._cursor = Span(dimension="height", line_color=REFERENCE, line_alpha=0.7, visible=False)
        self._from_zero = from_zero
        self.figure = plot = blank_figure(x_label, y_label, x_range=Range1d(), y_range=Range1d())
        plot.xaxis.ticker.min_interval = 1
        plot.yaxis.formatter.use_scientific = False
        plot.add_layout(self._cursor)
        style = {"line_color": "colour", "line_alpha": "alpha", "line_width": "width", "line_dash": "dash"}
        lines = plot.multi_line("xs", "ys", source=self._lines, **style)
        plot.scatter("x", "y", color="colour", size=6, source=self._dots)
        marks = plot.scatter("x", "y", marker="diamond", size=12, color=VALIDATION, source=self._marks)
        hover = HoverTool(renderers=[lines], tooltips="@name: $snap_y{0,0.[0000]}", line_policy="nearest")
        plot.add_tools(hover, HoverTool(renderers=[marks], tooltips="@name"))
        if on_hover:
            hover.callback = CustomJS(args={"source": self._lines, "hovered": hover}, code=_TELL_HOVER)
            hover.on_change("tags", lambda _, old, new: on_hover(new[0]))
        if on_seek:
            plot.on_event("tap", lambda event: on_seek(round(event.x)))
        self._legend = markup()
        self.view = column(self._legend, figure_pane(plot), styles={"gap": "0"})

    def __panel__(self) -> Any:
        return self.view

    def show(self, curves: Sequence[Curve], marks: Sequence[tuple[float, float, str]] = ()) -> None:
        """Replace the curves. ``marks`` are (x, y, text) of events such as pruning moves."""
        self._curves = curves
        self._lines.data = lines = self._line_data()
        fit_range(self.figure.x_range, chain.from_iterable(lines["xs"]), least=1)
        fit_range(self.figure.y_range, chain.from_iterable(lines["ys"]), from_zero=self._from_zero)
        self._marks.data = {name: [mark[i] for mark in marks] for i, name in enumerate(("x", "y", "name"))}
        entries = (
            f'<span><i style="border-top-style: {"dashed" if curve.dashed else "solid"}; '
            f'border-color: {curve.colour}"></i>{html.escape(curve.name)}</span>'
            for curve in curves
            if curve.legend
        )
        self._legend.object = f'<div class="legend">{"".join(entries)}</div>'
        push(self.view)

    def point_at(self, x: float | None) -> None:
        """Put the cursor at ``x``, with a dot on each solid curve that has a value there."""
        dots = [
            (curve.ys[curve.x_values.index(x)], curve.colour)
            for curve in self._curves
            if x is not None and not (curve.dashed or curve.faint) and x in curve.x_values
        ]
        self._cursor.update(location=x or 0, visible=x is not None)
        self._dots.data = {
            "x": [x] * len(dots),
            "y": _finite(y for y, _ in dots),
            "colour": [c for _, c in dots],
        }
        push(self.view)

    def light(self, key: str) -> None:
        """Bring out the curves with this key. An empty key brings back all."""
        self._lit = key
        self._lines.data.update(self._emphasis())
        push(self.view)

    def csv(self) -> str:
        rows = ([c.name, x, y] for c in self._curves for x, y in zip(c.x_values, c.ys, strict=True))
        return csv_text(["curve", *self._labels], rows)

    def label(self, x_label: str, y_label: str) -> None:
        self._labels = self.figure.xaxis.axis_label, self.figure.yaxis.axis_label = x_label, y_label

    def csv_button(self, filename: str) -> Any:
        return download("CSV", lambda: (filename, self.csv()), description="Save this plot's data")

    def _emphasis(self) -> dict[str, list[float]]:
        dimmed = [curve.faint or self._lit not in ("", curve.key) for curve in self._curves]
        widths = [1.2 if c.dashed else 3.5 if self._lit and c.key == self._lit else 2 for c in self._curves]
        return {"alpha": [0.25 if dim else 1 for dim in dimmed], "width": widths}

    def _line_data(self) -> dict[str, list[Any]]:
        allowance = max(24, _POINT_BUDGET // max(1, len(self._curves)))
        kept = [_thinned(len(curve.ys), allowance) for curve in self._curves]
        pairs = list(zip(self._curves, kept, strict=True))
        return {
            "xs": [[curve.x_values[i] for i in indices] for curve, indices in pairs],
            "ys": [_finite(curve.ys[i] for i in indices) for curve, indices in pairs],
            "name": [curve.name for curve in self._curves],
            "key": [curve.key for curve in self._curves],
            "colour": [curve.colour for curve in self._curves],
            "dash": ["dashed" if curve.dashed else "solid" for curve in self._curves],
            **self._emphasis(),
        }


def _thinned(count: int, allowance: int) -> Sequence[int]:
    """The indices to draw: denser at the start, where learning curves bend."""
    if count <= allowance:
        return range(count)
    return np.unique(np.rint(np.linspace(0, 1, allowance) ** 2 * (count - 1))).astype(int).tolist()


def _finite(values: Any) -> list[float]:
    return [value if value is not None and math.isfinite(value) else math.nan for value in values]
