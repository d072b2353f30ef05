"""How many samples have each size, or how their numbers are spread."""

import math
from collections.abc import Sequence

from bokeh.models import ColumnDataSource, HoverTool, NumeralTickFormatter, Range1d

from core.grammar.survey import Bin, Span
from core.tables import csv_text
from workbench.widgets.plot import TRAINING, VALIDATION, blank_figure, figure_pane, fit_range, push

_LEAST_SPAN = 8


class Histogram:
    def __init__(self) -> None:
        self._bins: Sequence[Bin | Span] = ()
        self._measure = "nodes"
        self._source = ColumnDataSource(self._data())
        self._figure = plot = blank_figure("nodes", "samples", y_range=Range1d(0, 1))
        plot.yaxis.ticker.min_interval = 1
        plot.xaxis.formatter = NumeralTickFormatter(format="0,0.[000000]")
        plot.x_range = Range1d(0, 1)
        plot.xgrid.visible = False
        bars = plot.vbar(
            x="x", width="width", top="observed", source=self._source, color=TRAINING, line_width=0
        )
        plot.scatter("x", "expected", source=self._source, marker="diamond", size=8, color=VALIDATION)
        plot.add_tools(HoverTool(renderers=[bars], tooltips="@words", mode="vline"))
        self.view = figure_pane(plot)

    @property
    def _of_sizes(self) -> bool:
        return not self._bins or isinstance(self._bins[0], Bin)

    def show(self, bins: Sequence[Bin | Span], measure: str) -> None:
        self._bins, self._measure, plot = bins, measure, self._figure
        plot.xaxis.axis_label, plot.yaxis.axis_label = measure, "samples" if self._of_sizes else "values"
        plot.xaxis.ticker.min_interval = 1 if self._of_sizes else 0
        if bins:
            start, end = bins[0].low, bins[-1].high
            if self._of_sizes:
                margin = max(1, (_LEAST_SPAN - end + start) / 2)
                start, end = max(-0.5, start - margin), end + margin
            plot.x_range.update(start=start, end=end)
        heights = [max(bar.observed, bar.expected or 0) for bar in bins]
        fit_range(plot.y_range, heights, from_zero=True)
        self._source.data = self._data()
        push(self.view)

    def csv(self) -> str:
        ends = ("fewest", "most") if self._of_sizes else ("lowest", "highest")
        return csv_text([*(f"{end} {self._measure}" for end in ends), "observed", "expected"], self._bins)

    def _data(self) -> dict[str, list[float] | list[str]]:
        return {
            "x": [(b.low + b.high) / 2 for b in self._bins],
            "width": [0.85 * (b.ends[1] - b.ends[0]) for b in self._bins],
            "observed": [float(b.observed) for b in self._bins],
            "expected": [math.nan if b.expected is None else b.expected for b in self._bins],
            "words": [b.words(self._measure) for b in self._bins],
        }
