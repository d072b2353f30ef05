"""Pictures of the graphs on one page of the Data page's gallery."""

import json
from typing import NamedTuple

import networkx as nx

from core.drawing import Style, draw_graph, to_svg
from core.files import parse_json
from core.formats.node_link import graph_from_record
from core.numbers import plural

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
    named = background is None and _has_names(graph)
    picture = to_svg(draw_graph(graph, node_styles=_node_styles(graph), names=named, image=background))
    few = graph.number_of_edges() <= _MOST_WITH_EDGE_LABELS
    thumbnail = to_svg(draw_graph(graph, edge_labels=few, image=background))
    title = str(graph.graph.get("name", "")) or f"graph {index + 1}"
    return Preview(thumbnail, picture, title, str(about.get("class", "")), size, _listed(about))


def _has_names(graph: nx.Graph) -> bool:
    """Not if the nodes are only counted off, or if their labels already say their names."""
    first = next(iter(graph), 0)
    counted = type(first) is int and list(graph) == list(range(first, first + len(graph)))
    return not counted and any(str(node) != label for node, label in graph.nodes(data="label"))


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


def _node_styles(graph: nx.Graph) -> dict[object, Style]:
    nodes = graph.nodes(data=True) if len(graph) <= _MOST_WITH_TOOLTIPS else ()
    return {node: Style(tooltip=_listed({"node": node} | data)) for node, data in nodes}
