"""A histogram on a page, drawn by the function behind the public ``plot_sizes``."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from core.grammar.survey import Bin
from workbench.widgets.plot import TRAINING
from workbench.widgets.still_plot import StillPlot

_LEAST_SPAN = 8


class SizePlot(StillPlot):
    def show_bins(self, bins: Sequence[Bin], measure: str) -> None:
        if bins:
            self.show(partial(_plot, bins, measure))
        else:
            self.say("")


def _plot(bins: Sequence[Bin], measure: str, _: Any) -> Any:
    from workbench.plots.sizes import size_layers

    margin = max(1, (_LEAST_SPAN - bins[-1].high + bins[0].low) / 2)
    limits = max(-0.5, bins[0].low - margin), bins[-1].high + margin
    return size_layers(bins, measure)[0].opts(
        backend="bokeh", color=TRAINING, xlim=limits, hooks=[_whole_ticks]
    )


def _whole_ticks(plot: Any, _: Any) -> None:
    plot.state.xaxis.ticker.min_interval = 1
    plot.state.yaxis.ticker.update(min_interval=1, desired_num_ticks=4)
