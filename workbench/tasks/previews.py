"""Pictures of the graphs on one page of the Data page's gallery."""

import json
from html import escape
from typing import NamedTuple

import networkx as nx

from core.drawing import Scene, Style, draw_diagram, draw_graph, graph_diagram, to_svg
from core.drawing.scene import Box, Element
from core.files import parse_json
from core.formats.node_link import graph_from_record
from core.numbers import plural

_SIDE = 400
_OVERLAY = "#e66100"  # Shows on black, on white and on grey.
_MOST_WITH_EDGE_LABELS = 12
_MOST_WITH_TOOLTIPS = 500


class Preview(NamedTuple):
    thumbnail: str
    picture: str
    title: str
    class_name: str
    size: str
    details: str


def draw_previews(wanted: dict[int, tuple[str, str | None]]) -> dict[int, Preview]:
    """``wanted`` holds each graph's line and its background PNG in base 64, by its index."""
    return {index: _preview(index, *entry) for index, entry in wanted.items()}


def _preview(index: int, line: str, background: str | None) -> Preview:
    graph = graph_from_record(parse_json(line))
    about = {key: value for key, value in graph.graph.items() if key not in ("name", "hyperedges", "places")}
    size = f"{plural(len(graph), 'node')}, {plural(graph.number_of_edges(), 'edge')}"
    if background and len(graph.graph.get("places", ())) == len(graph):
        thumbnail = picture = _over_picture(graph, background)
    else:
        picture = to_svg(draw_graph(graph, node_styles=_node_styles(graph)))
        thumbnail = to_svg(draw_graph(graph, edge_labels=graph.number_of_edges() <= _MOST_WITH_EDGE_LABELS))
    title = str(graph.graph.get("name", "")) or f"graph {index + 1}"
    return Preview(thumbnail, picture, title, str(about.get("class", "")), size, _listed(about))


def _listed(attributes: dict[str, object]) -> str:
    def shown(value: object) -> str:
        return (
            f"{value:.4g}"
            if isinstance(value, float)
            else value
            if isinstance(value, str)
            else json.dumps(value)
        )

    return "\n".join(f"{name}: {shown(value)[:300]}" for name, value in list(attributes.items())[:30])


def _node_styles(graph: nx.Graph, fill: str | None = None) -> dict[object, Style]:
    nodes = graph.nodes(data=True) if len(graph) <= _MOST_WITH_TOOLTIPS else ()
    return {node: Style(fill=fill, tooltip=_listed({"node": node} | data)) for node, data in nodes}


def _over_picture(graph: nx.Graph, background: str) -> str:
    bare = nx.Graph()
    bare.add_nodes_from(graph)
    bare.add_edges_from(graph.edges())
    edge_styles = dict.fromkeys(bare.edges, Style(stroke=_OVERLAY, size=3))
    diagram = graph_diagram(bare, node_styles=_node_styles(graph, _OVERLAY), edge_styles=edge_styles)
    places = {f"n{node}": (x * _SIDE, y * _SIDE) for node, (x, y) in enumerate(graph.graph["places"])}
    scene = draw_diagram(diagram, places, detours=False)
    centre = complex(_SIDE, _SIDE) / 2
    frame = Element("frame", "note", centre, (Box(centre, _SIDE, _SIDE, 0, "none", "none"),))
    image = f'<image width="{_SIDE}" height="{_SIDE}" href="data:image/png;base64,{escape(background)}"/>'
    return to_svg(Scene((frame, *scene.elements), scene.description)).replace(">", f">{image}", 1)
