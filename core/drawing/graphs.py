"""Pictures of graphs and of sentential forms."""

from __future__ import annotations

import math
import statistics
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from core.drawing.diagram import Diagram, Link, Node, Positions
from core.drawing.images import OVERLAY, image_places, over_image
from core.drawing.label_looks import with_looks
from core.drawing.looks import Look, Looks
from core.drawing.palette import MUTED
from core.drawing.render import draw_diagram
from core.drawing.scene import PLAIN, Element, Scene, Style, Text
from core.graphs.hypergraph import Edge, Hypergraph

if TYPE_CHECKING:
    import networkx as nx

Styles = Mapping[Any, Style]

MOST_DRAWN = 10_000
"""A graph with more nodes and edges than this is described in words."""


def draw_graph(
    graph: Hypergraph | nx.Graph,
    *,
    node_styles: Styles | None = None,
    edge_styles: Styles | None = None,
    external: Sequence[Hashable] = (),
    positions: Positions | None = None,
    edge_labels: bool = True,
    names: bool = False,
    image: str | None = None,
) -> Scene:
    """Draw a graph. A NetworkX graph whose nodes all have ``x`` and ``y`` is drawn there, with y upwards.

    ``names`` writes each node's name near it. ``image`` is a PNG in base 64, over which a graph that was
    extracted from it is drawn. The other options are those of ``graph_diagram`` and ``draw_diagram``.
    """
    diagram = graph_diagram(graph, node_styles=node_styles, edge_styles=edge_styles, external=external)
    if not diagram.nodes:
        return draw_note("empty graph")
    if len(diagram.nodes) + len(diagram.wires) > MOST_DRAWN:
        return draw_note(f"too large to draw: {len(diagram.nodes):,} nodes, {len(diagram.wires):,} edges")
    if not edge_labels:
        links = (k._replace(look=k.look._replace(text="")) if len(k.nodes) == 2 else k for k in diagram.links)
        diagram = replace(diagram, links=tuple(links))
    if names:
        nodes = (
            node._replace(name=str(name)) for node, name in zip(diagram.nodes, _names(graph), strict=True)
        )
        diagram = replace(diagram, nodes=tuple(nodes))
    if positions is None and not isinstance(graph, Hypergraph):
        if image and (places := image_places(graph, [node.id for node in diagram.nodes])):
            return over_image(draw_diagram(_overlaid(diagram), places, detours=False), image)
        if not diagram.molecule and (own := _own_positions(graph)):
            return draw_diagram(diagram, own, detours=False)
    return draw_diagram(diagram, positions)


def _names(graph: Hypergraph | nx.Graph) -> Sequence[Hashable]:
    return range(graph.node_count) if isinstance(graph, Hypergraph) else list(graph)


def _overlaid(diagram: Diagram) -> Diagram:
    """Dots and strong lines, which leave the image in view."""
    nodes = (node._replace(style=filled(node.style, OVERLAY)) for node in diagram.nodes)
    links = (link._replace(look=Look("", OVERLAY, width=2)) for link in diagram.links if len(link.nodes) == 2)
    return Diagram(tuple(nodes), tuple(links), diagram.directed)


def draw_note(text: str) -> Scene:
    """A few words in place of a picture."""
    return Scene((Element("note", "note", 0j, (Text(0j, text, 12, MUTED),)),), text)


def graph_diagram(
    graph: Hypergraph | nx.Graph,
    *,
    node_styles: Styles | None = None,
    edge_styles: Styles | None = None,
    external: Sequence[Hashable] = (),
) -> Diagram:
    """The node at place i has the id ``n{i}``, and edge j of the hypergraph has ``e{j}``.

    ``node_styles`` and ``external`` name nodes as the graph does. ``edge_styles`` is keyed by the index
    in ``Hypergraph.edges``, which counts node labels too, or by a pair of nodes.
    """
    return with_looks(_undressed(graph, node_styles, edge_styles, external))


def _undressed(
    graph: Hypergraph | nx.Graph,
    node_styles: Styles | None,
    edge_styles: Styles | None,
    external: Sequence[Hashable],
) -> Diagram:
    names = _names(graph)
    hypergraph = graph if isinstance(graph, Hypergraph) else Hypergraph.from_networkx(graph)
    node_styles, edge_styles = node_styles or {}, edge_styles or {}
    numbers = {name: number for number, name in enumerate(external, 1)}
    nodes = [
        Node(f"n{index}", numbers.get(name, 0), node_styles.get(name, PLAIN))
        for index, name in enumerate(names)
    ]
    numbers_on: dict[int, list[str]] = {}
    for index, name, value in hypergraph.attributes:
        numbers_on.setdefault(index, []).append(
            f"{name} = {value:.4g}" if type(value) is float else f"{name} = {value}"
        )
    links = []
    for index, (label, ends) in enumerate(hypergraph.edges):
        style = edge_styles.get(index)
        if style is None and edge_styles:
            pair = tuple(names[end] for end in ends)
            style = edge_styles.get(pair) or (None if hypergraph.directed else edge_styles.get(pair[::-1]))
        if style is None and len(ends) == 1 and nodes[ends[0]].style.opacity != 1:
            style = Style(opacity=nodes[ends[0]].style.opacity)
        if index in numbers_on:
            style = style or PLAIN
            style = replace(style, tooltip="\n".join(filter(None, [style.tooltip, *numbers_on[index]])))
        links.append(Link(f"e{index}", label, tuple(nodes[end].id for end in ends), False, style or PLAIN))
    return Diagram(tuple(nodes), tuple(links), hypergraph.directed)


def form_diagram(
    terminals: Hypergraph,
    boxes: Mapping[Any, Edge],
    colours: Mapping[str, str],
    *,
    node_styles: Styles | None = None,
    edge_styles: Styles | None = None,
    box_styles: Styles | None = None,
    external: Sequence[int] = (),
    looks: Looks | None = None,
) -> Diagram:
    """A sentential form: a graph, and nonterminals whose boxes have the id ``b{key}``.

    ``colours`` comes from ``nonterminal_colours``.
    """
    diagram = _undressed(terminals, node_styles, edge_styles, external)
    links = list(diagram.links)
    for key, (name, nodes) in boxes.items():
        style = filled((box_styles or {}).get(key, PLAIN), colours[name])
        links.append(Link(f"b{key}", name, tuple(f"n{node}" for node in nodes), True, style))
    return with_looks(replace(diagram, links=tuple(links)), looks)


def filled(style: Style, colour: str) -> Style:
    """The style with this fill, unless it has its own."""
    return style if style.fill else replace(style, fill=colour)


def _own_positions(graph: nx.Graph) -> Positions | None:
    """The nodes' coordinates, scaled so that nodes have room."""
    try:
        points = [complex(float(data["x"]), -float(data["y"])) for _, data in graph.nodes(data=True)]
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    offsets = [point - points[0] for point in points]
    if not all(math.isfinite(offset.real + offset.imag) for offset in offsets):
        return None
    xs, ys = [offset.real for offset in offsets], [offset.imag for offset in offsets]
    extent = max(max(xs) - min(xs), max(ys) - min(ys))
    if not 1e-300 < extent < 1e300:
        return None
    place = dict(zip(graph, offsets, strict=True))
    lengths = [length for a, b in graph.edges() if (length := abs(place[a] - place[b]))]
    side = 70 * math.sqrt(len(points))
    scale = min(max(side / extent, 50 / statistics.median(lengths or [extent])), 3 * side / extent)
    return {f"n{index}": (z.real * scale, z.imag * scale) for index, z in enumerate(offsets)}
