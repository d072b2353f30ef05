"""Graphs whose nodes and edges carry marks, such as a number or a cost, as a mixture's pictures need."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import networkx as nx

from core.drawing.diagram import Diagram, Link, Node, Positions
from core.drawing.graphs import MOST_DRAWN, draw_note
from core.drawing.images import image_places, over_image
from core.drawing.looks import Look, Looks, looks_for
from core.drawing.render import draw_diagram
from core.drawing.scene import Scene, Style
from core.drawing.spreading import spread
from core.graphs.hypergraph import PLAIN_EDGE

_IMAGE_OPACITY = 0.35


class Marked(NamedTuple):
    """A node with a ``mark``, such as its number or its cost, and its own label if it has one."""

    id: str
    mark: str
    label: str | None
    style: Style


def marked_edge(
    key: str, ends: tuple[str, str], record: Mapping[str, Any], style: Style, mark: str = ""
) -> Link:
    return Link(key, label_of(record) or PLAIN_EDGE, ends, False, style, Look(mark))


def label_of(record: Mapping[str, Any]) -> str | None:
    return None if record.get("label") is None else str(record["label"])


def looks_of(graph: nx.Graph) -> Looks:
    labels = [(label_of(record) or "", 1) for _, record in graph.nodes(data=True)]
    labels += [(label_of(record) or "", 2) for *_, record in graph.edges(data=True)]
    return looks_for(labels, graph.is_directed())


def marked_diagram(
    nodes: Sequence[Marked], edges: Sequence[Link], looks: Looks, directed: bool, *, labelled: bool = True
) -> Diagram:
    """A node holds its mark and, if ``labelled``, its label.

    An atom has the mark beside it, and a bonded carbon is a bare corner unless it is filled.
    """
    bonded = {end for link in edges for end in link.nodes}
    bodies, links = [], [k._replace(look=looks.edge(k.label)._replace(text=k.look.text)) for k in edges]
    for key, mark, label, style in nodes:
        look = Look() if label is None else looks.node(label)
        text = (label or "") if look.text is None else look.text
        if atom := looks.molecule and label is not None:
            style = replace(style, size=1)
            text = "" if text == "C" and key in bonded and not (style.fill or style.dashed) else text
        else:
            text = ": ".join(filter(None, (mark, text * (labelled and bool(mark)))))
        bodies.append(Node(key, 0, style, mark if atom else ""))
        links.append(
            Link(
                f"{key}.label",
                label or "",
                (key,),
                False,
                Style(opacity=style.opacity if atom else 1),
                look._replace(text=text),
            )
        )
    return Diagram(tuple(bodies), tuple(links), directed, looks.molecule)


def draw_placed(diagram: Diagram, positions: Positions | None, *, detours: bool = False) -> Scene:
    """Draw at the given coordinates, or else lay out. No node hides another."""
    if not diagram.nodes:
        return draw_note("no nodes")
    if len(diagram.nodes) + len(diagram.wires) > MOST_DRAWN:
        return draw_note("too large to draw")
    if positions is None:
        return draw_diagram(diagram)
    nodes = {key: point for key, point in positions.items() if key in diagram.sizes}
    return draw_diagram(diagram, {**positions, **spread(nodes, diagram.sizes)}, detours=detours)


def places_on_image(graph: nx.Graph, image: str | None) -> Positions | None:
    """Where graph node h, as ``g{h}``, lies on the image, if there is one."""
    return image_places(graph, [f"g{h}" for h in range(len(graph))], _image_side(graph)) if image else None


def over_faint_image(scene: Scene, graph: nx.Graph, image: str) -> Scene:
    return over_image(scene, image, _image_side(graph), _IMAGE_OPACITY)


def _image_side(graph: nx.Graph) -> float:
    return max(400, 110 * math.sqrt(len(graph)))


def describe_record(record: Mapping[str, Any]) -> list[str]:
    """A line for each attribute of a graph's node or edge."""
    return [
        f"{name} = {value:.4g}" if type(value) is float else f"{name} = {value}"
        for name, value in record.items()
    ]
