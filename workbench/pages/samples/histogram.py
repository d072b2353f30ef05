"""How many samples have each size."""

from collections.abc import Sequence

from bokeh.models import ColumnDataSource, HoverTool, Range1d

from core.grammar.survey import Bin
from core.tables import csv_text
from workbench.widgets.plot import TRAINING, VALIDATION, blank_figure, figure_pane, fit_range, push

_LEAST_SPAN = 8


class Histogram:
    def __init__(self) -> None:
        self._bins: Sequence[Bin] = ()
        self._measure = "nodes"
        self._source = ColumnDataSource(self._data())
        self._figure = plot = blank_figure("nodes", "samples", y_range=Range1d(0, 1))
        plot.xaxis.ticker.min_interval = plot.yaxis.ticker.min_interval = 1
        plot.x_range = Range1d(0, 1)
        plot.xgrid.visible = False
        bars = plot.vbar(
            x="x", width="width", top="observed", source=self._source, color=TRAINING, line_width=0
        )
        plot.scatter("x", "expected", source=self._source, marker="diamond", size=8, color=VALIDATION)
        plot.add_tools(HoverTool(renderers=[bars], tooltips="@words", mode="vline"))
        self.view = figure_pane(plot)

    def show(self, bins: Sequence[Bin], measure: str) -> None:
        self._bins, self._measure = bins, measure
        self._figure.xaxis.axis_label = measure
        if bins:
            margin = max(1, (_LEAST_SPAN - bins[-1].high + bins[0].low) / 2)
            self._figure.x_range.update(start=max(-0.5, bins[0].low - margin), end=bins[-1].high + margin)
        heights = [max(bar.observed, bar.expected or 0) for bar in bins]
        fit_range(self._figure.y_range, heights, from_zero=True)
        self._source.data = self._data()
        push(self.view)

    def csv(self) -> str:
        return csv_text(
            [f"fewest {self._measure}", f"most {self._measure}", "observed", "expected"], self._bins
        )

    def _data(self) -> dict[str, list[float] | list[str]]:
        return {
            "x": [(b.low + b.high) / 2 for b in self._bins],
            "width": [0.85 * (b.high - b.low + 1) for b in self._bins],
            "observed": [float(b.observed) for b in self._bins],
            "expected": [float("nan") if b.expected is None else b.expected for b in self._bins],
            "words": [self._words(b) for b in self._bins],
        }

    def _words(self, bar: Bin) -> str:
        size = str(bar.low) if bar.low == bar.high else f"{bar.low} to {bar.high}"
        expected = "" if bar.expected is None else f", {bar.expected:,.1f} expected"
        return f"{size} {self._measure}: {bar.observed:,} seen{expected}"
