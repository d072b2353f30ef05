"""The page's drawings of the graph, its parts and the rules."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import networkx as nx

from core.drawing import (
    Positions,
    Scene,
    Style,
    draw_diagram,
    draw_graph,
    form_diagram,
    graph_diagram,
    layout,
    nonterminal_colours,
    rule_colour,
    to_svg,
)
from core.drawing.graphs import MOST_DRAWN, Styles
from core.drawing.palette import MUTED, text_colour
from core.drawing.rules import draw_thumbnail
from core.drawing.scene import Bezier, Box, Element, Shape, Text, shortened
from core.grammar.explain.pieces import ANYWHERE
from core.grammar.forest.occurrences import Occurrence
from core.grammar.notation import rule_to_text
from core.grammar.rules import Grammar
from core.graphs.hypergraph import PLAIN_EDGE, Edge, Hypergraph

INSIDE, OUTSIDE = "#e69f00", "#56b4e9"
MOST_RULES = 120

_SHADE = 13
_SHADE_OPACITY = 0.42


def occurrence_key(occurrence: Occurrence) -> str:
    """A short name for linked hover and clicks."""
    text = f"{occurrence.nonterminal} {occurrence.external} {occurrence.node_mask:x} {occurrence.edge_mask:x}"
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


def rule_key(rule: int) -> str:
    return f"rule:{rule}"


def made_by_key(rule: int) -> str:
    """Lights all that a rule made, while ``rule_key`` lights only the rule."""
    return f"made:{rule}"


def edge_key(edge: int) -> str:
    return f"edge:{edge}"


def rule_badge(rule: int) -> dict[str, str]:
    colour = rule_colour(rule)
    return {"number": str(rule + 1), "colour": colour, "ink": text_colour(colour), "link": rule_key(rule)}


def rule_rows(grammar: Grammar, indices: Sequence[int]) -> list[dict[str, Any]]:
    return [
        rule_badge(index)
        | {
            "index": index,
            "links": [made_by_key(index), rule_key(index)],
            "svg": to_svg(draw_thumbnail(grammar, index)),
            "text": rule_to_text(grammar.rules[index]),
            "alone": len(grammar.alternatives[grammar.rules[index].left]) == 1,
        }
        for index in indices[:MOST_RULES]
    ]


def shades_of(occurrence: Occurrence, colour: str) -> dict[str, str]:
    return dict.fromkeys(
        [*(f"n{node}" for node in occurrence.nodes), *(f"e{edge}" for edge in occurrence.edges)], colour
    )


class GraphLayout:
    """A graph, laid out once so that it holds still while its colours change."""

    def __init__(self, graph: nx.Graph) -> None:
        self.graph = Hypergraph.from_networkx(graph)
        self.names = [str(node) for node in graph]
        self.drawable = 0 < self.graph.node_count + len(self.graph.edges) <= MOST_DRAWN
        self.positions: Positions = {}
        if self.drawable and all("x" in data and "y" in data for _, data in graph.nodes(data=True)):
            nodes = (element for element in draw_graph(graph).elements if element.kind == "node")
            self.positions = {node.id: (node.centre.real, node.centre.imag) for node in nodes}
        if self.drawable:
            self.positions = layout(graph_diagram(self.graph), fixed=self.positions)

    def svg(
        self,
        *,
        node_styles: Styles | None = None,
        edge_styles: Styles | None = None,
        external: Sequence[int] = (),
        shades: Mapping[str, str] | None = None,
        named: bool = False,
    ) -> str:
        """``shades`` gives a colour to put behind a node or an edge, by its id."""
        scene = draw_graph(
            self.graph,
            node_styles=node_styles,
            edge_styles=edge_styles,
            external=external,
            positions=self.positions,
        )
        if named and self.drawable:
            nodes = (element for element in scene.elements if element.kind == "node")
            scene = replace(scene, elements=(*scene.elements, *map(_name_tag, nodes, self.names)))
        return to_svg(_shaded(scene, shades or {}))

    def everything(self, colour: str) -> dict[str, str]:
        return shades_of(
            Occurrence("", (), (1 << self.graph.node_count) - 1, (1 << len(self.graph.edges)) - 1), colour
        )

    def edge_name(self, edge: int) -> str:
        label, nodes = self.graph.edges[edge]
        ends = ("→" if self.graph.directed else "–") if len(nodes) == 2 else ", "
        return (
            f"{'' if label == PLAIN_EDGE else label} {ends.join(self.names[node] for node in nodes)}".strip()
        )

    def part_svg(self, occurrence: Occurrence, colour: str) -> str:
        """The occurrence's subgraph by itself."""
        if not self.drawable:
            return ""
        rank = len(occurrence.external)
        part = occurrence.subgraph(self.graph)
        whole = Occurrence("", (), (1 << part.node_count) - (1 << rank), (1 << len(part.edges)) - 1)
        return to_svg(_shaded(draw_graph(part, external=range(rank)), shades_of(whole, colour)))

    def folded_svg(
        self,
        grammar: Grammar,
        occurrences: Iterable[tuple[Occurrence, Style]],
        shades: Mapping[str, str],
    ) -> str:
        """The graph with a nonterminal's box in place of each occurrence."""
        if not self.drawable:
            return ""
        boxes, styles, gone = {}, {}, set[str]()
        for number, (occurrence, styles[number]) in enumerate(occurrences):
            boxes[number] = Edge(
                occurrence.nonterminal, tuple(node for node in occurrence.external if node != ANYWHERE)
            )
            gone.update(shades_of(occurrence, ""))
        form = form_diagram(self.graph, boxes, nonterminal_colours(grammar), box_styles=styles)
        diagram = replace(
            form,
            nodes=tuple(node for node in form.nodes if node.id not in gone),
            links=tuple(link for link in form.links if link.id not in gone),
        )
        return to_svg(_shaded(draw_diagram(diagram), shades))


def _name_tag(node: Element, name: str) -> Element:
    body = node.shapes[0]
    below = node.centre + ((body.height if isinstance(body, Box) else 0) / 2 + 9) * 1j
    return Element(f"name:{node.id}", "label", below, (Text(below, shortened(name), 11, MUTED, halo=True),))


def _shaded(scene: Scene, shades: Mapping[str, str]) -> Scene:
    """All of one colour is one element, so that it is no darker where its shapes overlap."""
    shapes: dict[str, list[Shape]] = {}
    for element in scene.elements:
        if colour := shades.get(element.id):
            shapes.setdefault(colour, []).extend(_shade(element, colour))
    style = Style(opacity=_SHADE_OPACITY)
    behind = (Element(f"shade{colour}", "note", 0j, tuple(own), style) for colour, own in shapes.items())
    return replace(scene, elements=(*behind, *scene.elements))


def _shade(element: Element, colour: str) -> Iterable[Shape]:
    for shape in element.shapes:
        if isinstance(shape, Bezier):
            yield Bezier(shape.points, colour, _SHADE)
        elif isinstance(shape, Box) and element.kind != "label":
            yield Box(
                shape.centre,
                shape.width + _SHADE,
                shape.height + _SHADE,
                shape.radius + _SHADE / 2,
                colour,
                "none",
            )
