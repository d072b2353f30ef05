"""A graph, with the layout and the looks that the pages give it."""

import math
from collections.abc import Iterable
from typing import Any

import holoviews as hv
import networkx as nx
import numpy as np

from core.drawing import Scene, draw_graph
from core.drawing.palette import PAPER, plain_colour
from core.drawing.scene import Bezier, Box, Element, Polygon, Text
from core.errors import InputError
from core.graphs.hypergraph import Hypergraph
from workbench.plots.frames import keep_frame

_WIDEST, _TALLEST = 960, 720
_MOST_SCALE, _LEAST_TEXT = 1.3, 9
_OWN_COLUMNS = ("x", "y", "index", "name", "label", "diameter", "fill", "outline")
_BEZIER = np.array(
    [[(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3] for t in np.linspace(0, 1, 13)]
)


def plot_graph(graph: nx.Graph, *, names: bool = False) -> hv.Overlay:
    """A graph, laid out and styled as on the pages.

    Parameters
    ----------
    graph
        Any graph. One that must shrink until its text is under 9 px shows its labels on hover only.
    names
        Write each node's name near it.

    Returns
    -------
    An ``Overlay``. Its ``Graph`` has the nodes and edges. Each node has its "name", its "label" and its
    attributes as dimensions, so ``hv.opts.Graph(node_color="charge")`` colours by one. The other layers
    hold text, arrowheads, hyperedges and the outlines of wide nodes.

    Examples
    --------
    >>> import networkx as nx
    >>> plot = plot_graph(nx.path_graph("abc"))
    >>> plot.Graph.I.nodes.dimension_values("name").tolist()
    ['a', 'b', 'c']
    """
    if not isinstance(graph, nx.Graph):
        raise InputError("plot_graph needs one NetworkX graph")
    scene = draw_graph(graph, names=names)
    by_id = {element.id: element for element in scene.elements}
    if "n0" not in by_id:
        raise InputError(f"this graph cannot be plotted ({scene.description})")
    left, top, width, height = scene.bounds
    scale = min(_MOST_SCALE, _WIDEST / width, _TALLEST / height)
    layers = [*_outlines(scene, scale), _nodes_and_edges(graph, by_id, scale), *_text(scene, scale)]
    # Side by side, graphs would otherwise share their ranges.
    layers = [layer.opts(backend="bokeh", axiswise=True) for layer in layers]
    return hv.Overlay(layers).opts(
        backend="bokeh",
        frame_width=math.ceil(scale * width),
        frame_height=math.ceil(scale * height),
        xlim=(left, left + width),
        ylim=(-top - height, -top),
        xaxis=None,
        yaxis=None,
        show_frame=False,
        show_legend=False,
        shared_axes=False,
        hooks=[keep_frame],
    )


def _nodes_and_edges(graph: nx.Graph, by_id: dict[str, Element], scale: float) -> hv.Graph:
    labels: list[list[str]] = [[] for _ in graph]
    edges, paths = [], []
    for index, (label, ends) in enumerate(Hypergraph.from_networkx(graph).edges):
        if len(ends) == 1:
            labels[ends[0]].append(label)
        elif len(ends) == 2:
            strokes = [shape for shape in by_id[f"e{index}"].shapes if isinstance(shape, Bezier)]
            dash = "dashed" if strokes[0].dashed else "solid"
            edges.append((*ends, label, _colour(strokes[0].stroke), scale * strokes[0].line_width, dash))
            # The two lines of a double bond are one path with a gap.
            paths.append(np.concatenate([[*_along(s), (math.nan, math.nan)] for s in strokes])[:-1])

    bodies: list[Any] = [by_id[f"n{index}"].shapes[0] for index in range(len(graph))]
    keys = dict.fromkeys(key for _, own in graph.nodes(data=True) for key in own)
    attributes = {
        key: [_plain(own.get(key)) for _, own in graph.nodes(data=True)]
        for key in keys
        if isinstance(key, str) and key and key not in _OWN_COLUMNS
    }
    columns = {
        "x": [body.centre.real for body in bodies],
        "y": [-body.centre.imag for body in bodies],
        "index": range(len(graph)),
        "name": [str(name) for name in graph],
        "label": [" ".join(own) for own in labels],
        "diameter": [max(3, scale * body.height) for body in bodies],
        "fill": [_colour(body.fill if _is_circle(body) else "none") for body in bodies],
        "outline": [_colour(body.stroke if _is_circle(body) else "none") for body in bodies],
    } | attributes
    nodes = hv.Nodes({key: list(values) for key, values in columns.items()}, vdims=list(columns)[3:])
    looks = (
        {"edge_line_color": "colour", "edge_line_width": "width", "edge_line_dash": "dash"} if edges else {}
    )
    return hv.Graph(
        (edges, nodes, hv.EdgePaths(paths)), vdims=["edge label", "colour", "width", "dash"]
    ).opts(
        backend="bokeh",
        node_size="diameter",
        node_color="fill",
        node_line_color="outline",
        node_line_width=1.5 * scale,
        hover_tooltips=[("name", "@name"), ("label", "@label")],
        **looks,
    )


def _outlines(scene: Scene, scale: float) -> Iterable[Any]:
    """Every line and shape that the ``Graph`` does not draw."""
    lines, areas = [], []
    for element in scene.elements:
        for place, shape in enumerate(element.shapes):
            if isinstance(shape, Bezier) and element.kind != "edge":
                lines.append(_record(_along(shape), outline=shape.stroke))
            elif isinstance(shape, Polygon):
                areas.append(_record(_points(shape.points), fill=shape.fill, outline="none"))
            elif isinstance(shape, Box) and not (element.kind == "node" and place == 0 and _is_circle(shape)):
                areas.append(_record(_around(shape), fill=shape.fill, outline=shape.stroke))
    look = {"backend": "bokeh", "line_color": "outline", "line_width": 1.5 * scale}
    if lines:
        yield hv.Path(lines, vdims="outline").opts(**look)
    if areas:
        yield hv.Polygons(areas, vdims=["fill", "outline"]).opts(color="fill", **look)


def _text(scene: Scene, scale: float) -> Iterable[hv.Labels]:
    texts = (shape for element in scene.elements for shape in element.shapes if isinstance(shape, Text))
    rows = [
        (at.real, -at.imag, text, _colour(fill), f"{scale * size:.1f}px", _colour(PAPER if halo else "none"))
        for at, text, size, fill, _, halo in texts
        if scale * size >= _LEAST_TEXT
    ]
    if rows:
        yield hv.Labels(rows, vdims=["text", "colour", "size", "paper"]).opts(
            backend="bokeh", text_color="colour", text_font_size="size", background_fill_color="paper"
        )


def _record(points: np.ndarray, **colours: str) -> dict[str, Any]:
    return {"x": points[:, 0], "y": points[:, 1]} | {key: _colour(value) for key, value in colours.items()}


def _points(points: Any) -> np.ndarray:
    """A scene's y grows downwards, and a plot's upwards."""
    return np.column_stack([np.real(points), -np.imag(points)])


def _along(curve: Bezier) -> np.ndarray:
    starts = range(0, len(curve.points) - 1, 3)
    return _points(np.concatenate([_BEZIER @ curve.points[start : start + 4] for start in starts]))


def _around(box: Box) -> np.ndarray:
    reach = complex(box.width / 2 - box.radius, box.height / 2 - box.radius)
    corners = (reach, -reach.conjugate(), -reach, reach.conjugate())
    quarter = box.radius * np.exp(0.5j * np.pi * np.linspace(0, 1, 7))
    return _points(np.concatenate([box.centre + at + quarter * 1j**turn for turn, at in enumerate(corners)]))


def _is_circle(box: Box) -> bool:
    return box.width == box.height == 2 * box.radius


def _colour(colour: str) -> str:
    plain = plain_colour(colour)
    return "#00000000" if plain == "none" else plain


def _plain(value: Any) -> Any:
    """A node without the attribute has NaN, and a list or the like becomes text."""
    return math.nan if value is None else value if np.isscalar(value) else str(value)
