"""How many graphs have each size."""

from collections.abc import Iterable, Sequence

import holoviews as hv
import networkx as nx
import numpy as np

from core.drawing import rule_colour
from core.errors import InputError
from core.grammar.rules import Grammar
from core.grammar.sampling import Sampler
from core.grammar.survey import Bin, histogram, node_histogram


def plot_sizes(
    graphs: Iterable[nx.Graph],
    measure: str = "nodes",
    *,
    expected: Grammar | None = None,
    share: bool = False,
    label: str = "",
) -> hv.Histogram | hv.Overlay:
    """The distribution of the graphs' sizes. Neighbouring sizes share a bar when there are many.

    Parameters
    ----------
    graphs
        Any graphs.
    measure
        "nodes" or "edges".
    expected
        A grammar. Diamonds then mark how many of its draws should have each number of nodes.
    share
        Give the share of the graphs at each size, so that two collections can be overlaid.
    label
        The name in an overlay's legend.

    Returns
    -------
    A ``Histogram``, or with ``expected`` an ``Overlay`` of that and a ``Scatter``.

    Examples
    --------
    >>> import networkx as nx
    >>> plot_sizes([nx.path_graph(n) for n in (2, 2, 4)]).dimension_values("graphs").tolist()
    [2.0, 0.0, 1.0]
    """
    if measure not in ("nodes", "edges"):
        raise InputError(f"{measure!r} is not a measure of size; choose from nodes, edges")
    if expected is not None and (measure != "nodes" or not isinstance(expected, Grammar)):
        raise InputError("only a grammar's numbers of nodes have expected counts")
    listed = list(graphs) if isinstance(graphs, Iterable) else []
    if not listed or not all(isinstance(graph, nx.Graph) for graph in listed):
        raise InputError("plot_sizes needs a list of one or more graphs")
    sizes = [len(graph) if measure == "nodes" else graph.number_of_edges() for graph in listed]
    if expected is None:
        return size_layers(histogram(sizes), measure, share=share, label=label)[0]
    bins = node_histogram(expected, sizes, Sampler(expected).log_condition)
    bars, diamonds = size_layers(bins, measure, share=share, label=label)
    return bars * diamonds


def size_layers(
    bins: Sequence[Bin], measure: str, *, share: bool = False, label: str = ""
) -> tuple[hv.Histogram, hv.Scatter]:
    """Bars of the observed counts, and diamonds at the expected ones."""
    edges = np.array([bins[0].ends[0], *(bar.ends[1] for bar in bins)])
    observed = np.array([bar.observed for bar in bins], float)
    expected = np.array([bar.expected for bar in bins], float)
    name, unit = ("share", np.diff(edges) * observed.sum()) if share else ("graphs", 1)
    words = [bar.words(measure) for bar in bins]
    bars = hv.Histogram((edges, observed / unit, words), kdims=[measure], vdims=[name, "words"], label=label)
    diamonds = hv.Scatter(((edges[:-1] + edges[1:]) / 2, expected / unit), measure, name)
    look = {"line_color": "white", "line_alpha": 0.3, "fill_alpha": 0.55 if share else 1}
    return (
        bars.opts(
            backend="bokeh", hover_tooltips="@words", hover_mode="vline", width=520, height=300, **look
        ),
        diamonds.opts(backend="bokeh", marker="diamond", size=8, color=rule_colour(1)),
    )
