"""Correspondence and confusion matrices."""

import math
from collections.abc import Iterable
from typing import Any

import holoviews as hv
import networkx as nx
import numpy as np

from core.errors import InputError
from workbench.plots.frames import keep_frame

_CELL_PIXELS, _LONGEST_SIDE = 44, 660


def plot_correspondence(found: Any, graph: nx.Graph | None = None) -> hv.HeatMap:
    """The matrix M: the chance that each model node made each graph node.

    Parameters
    ----------
    found
        What ``core.correspond`` returns.
    graph
        The graph that was matched, for the names of its nodes. Without it they are numbered from 1, as the
        model's nodes are.

    Returns
    -------
    A ``HeatMap`` of "chance" by "graph node" and "model node". The row "external" is for graph nodes that no
    model node made, and the column "absent" for model nodes that made none.

    Examples
    --------
    >>> import core
    >>> import networkx as nx
    >>> model = core.learn_mixtures([nx.path_graph("ab")] * 10)
    >>> graph = nx.path_graph("xyz")
    >>> plot = plot_correspondence(core.correspond(model.mixture(), 0, graph), graph)
    >>> list(map(str, plot.dimension_values("graph node", expanded=False)))
    ['x', 'y', 'z', 'absent']
    """
    if not hasattr(found, "matrix"):
        raise InputError("plot_correspondence needs the result of correspond")
    values = np.array(found.matrix, float)
    values[-1, -1] = math.nan
    m, n = (size - 1 for size in values.shape)
    if graph is not None and len(graph) != n:
        raise InputError(f"the matrix is for a graph of {n} nodes, and this one has {len(graph)}")
    rows = _axis("model node", [*range(1, m + 1), "external"])
    columns = _axis("graph node", [*(range(1, n + 1) if graph is None else graph), "absent"])
    return _heat_map(values, rows, columns, hv.Dimension("chance", range=(0, 1)))


def plot_confusion(result: Any, method: str = "mixture") -> hv.HeatMap:
    """How many graphs of each class were taken for each class.

    Parameters
    ----------
    result
        What ``core.classify_graphs`` or ``core.evaluate`` returns.
    method
        Which of an evaluation's methods to draw. Its counts are at the largest training size, summed over the
        splits.

    Returns
    -------
    A ``HeatMap`` of "graphs" by "predicted class" and "true class".

    Examples
    --------
    >>> import core
    >>> import networkx as nx
    >>> graphs = [nx.Graph(nx.path_graph(n), **{"class": n}) for n in (2, 5)] * 6
    >>> plot = plot_confusion(core.classify_graphs(core.learn_mixtures(graphs), graphs))
    >>> plot.dimension_values("graphs").tolist()
    [6, 0, 0, 6]
    """
    if not hasattr(result, "confusion"):
        raise InputError("plot_confusion needs the result of classify_graphs or evaluate")
    if not callable(result.confusion):
        counts, actual, predicted = result.confusion.counts, result.confusion.actual, result.classes
    elif method in result.decisions:
        counts, actual, predicted = result.confusion(method), result.classes, result.classes
    else:
        raise InputError(f"{method!r} was not evaluated; choose from {', '.join(result.decisions)}")
    rows, columns = _axis("true class", actual), _axis("predicted class", predicted)
    return _heat_map(counts, rows, columns, hv.Dimension("graphs", range=(0, max(1, counts.max()))))


def _axis(title: str, names: Iterable[Any]) -> hv.Dimension:
    """HoloViews would merge two rows with one label, such as those of the nodes 1 and "1"."""
    labels: dict[str, None] = {}
    for name in names:
        label = "(none)" if name is None else str(name)
        while label in labels:
            label += "′"
        labels[label] = None
    return hv.Dimension(title, values=list(labels))


def _heat_map(
    values: np.ndarray, rows: hv.Dimension, columns: hv.Dimension, value: hv.Dimension
) -> hv.HeatMap:
    cells = [(columns.values[j], rows.values[i], cell) for (i, j), cell in np.ndenumerate(values)]
    side = min(_CELL_PIXELS, _LONGEST_SIDE / max(values.shape))
    return hv.HeatMap(cells, [columns, rows], value).opts(
        backend="bokeh",
        cmap="Blues",
        colorbar=True,
        tools=["hover"],
        invert_yaxis=True,
        hooks=[keep_frame],
        frame_width=max(160, round(side * len(columns.values))),
        frame_height=max(160, round(side * len(rows.values))),
        xrotation=45 if 7 * max(map(len, columns.values)) > side else 0,
    )
