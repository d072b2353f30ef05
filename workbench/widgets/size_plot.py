"""A histogram on a page, drawn by the function behind the public ``plot_sizes``."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from bokeh.models import NumeralTickFormatter

from core.grammar.survey import Bin, Span
from core.tables import csv_text
from workbench.widgets.plot import TRAINING
from workbench.widgets.still_plot import StillPlot

_LEAST_SPAN = 8


class SizePlot(StillPlot):
    _bins: Sequence[Bin | Span] = ()
    _measure = "nodes"

    def show_bins(self, bins: Sequence[Bin | Span], measure: str) -> None:
        self._bins, self._measure = bins, measure
        if bins:
            self.show(partial(_plot, bins, measure))
        else:
            self.say("")

    def csv(self) -> str:
        ends = ("lowest", "highest") if self._bins and isinstance(self._bins[0], Span) else ("fewest", "most")
        return csv_text([*(f"{end} {self._measure}" for end in ends), "observed", "expected"], self._bins)


def _plot(bins: Sequence[Bin | Span], measure: str, _: Any) -> Any:
    from workbench.plots.sizes import size_layers

    bars, diamonds = size_layers(bins, measure)
    sizes = isinstance(bins[0], Bin)

    def set_ticks(plot: Any, _: Any) -> None:
        plot.state.xaxis.ticker.min_interval = int(sizes)
        plot.state.xaxis.formatter = NumeralTickFormatter(format="0,0.[000000]")
        plot.state.yaxis.ticker.update(min_interval=1, desired_num_ticks=4)

    plot = (bars.opts(backend="bokeh", color=TRAINING) * diamonds).opts(backend="bokeh", hooks=[set_ticks])
    if not sizes:
        return plot.opts(backend="bokeh", ylabel="values")
    margin = max(1, (_LEAST_SPAN - bins[-1].high + bins[0].low) / 2)
    return plot.opts(backend="bokeh", xlim=(max(-0.5, bins[0].low - margin), bins[-1].high + margin))
