"""Pictures of a mixture's components, and of a graph's correspondences with one.

Where the model has ``x`` and ``y``, a node stands at its mean, in a halo one deviation wide.
People see components and model nodes by their stable ids, counted from 1.
"""

import cmath
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np

from core.drawing.diagram import Diagram, Link, Node, Positions
from core.drawing.graphs import MOST_DRAWN, draw_note
from core.drawing.palette import INK, MUTED, SURFACE, rule_colour
from core.drawing.placement import layout
from core.drawing.render import draw_diagram
from core.drawing.scene import Element, Polygon, Scene, Style, Text
from core.drawing.spreading import spread
from core.graphs.hypergraph import PLAIN_EDGE
from core.mixture.attributes import Schema, as_numbers
from core.mixture.model import Mixture
from core.numbers import format_probability

_FAINTEST_EDGE, _LAID_OUT_EDGE = 0.1, 0.4
_EDGES_PER_NODE = 4
_LIKELY, _PLAUSIBLE = 0.5, 0.15
_GRID_ASPECT = 1.6


@dataclass(frozen=True)
class Plane:
    """Turns a model's coordinates into pixels, with y upwards."""

    centre: complex
    pixels: float

    @staticmethod
    def of(schema: Schema, nodes: int) -> "Plane | None":
        """A plane with room for this many nodes, if the model has coordinates."""
        axes = {item.name: item for item in schema.nodes.numeric if item.size == 1}
        if not {"x", "y"} <= axes.keys():
            return None
        x, y = axes["x"], axes["y"]
        room = max(75, 32 * math.sqrt(nodes))
        return Plane(complex(x.centre[0], y.centre[0]), room / max(x.scale[0], y.scale[0]))

    def positions(self, records: Mapping[str, Mapping[str, Any]]) -> Positions | None:
        """The place of each record, unless one has none that can be drawn."""
        places = {}
        for key, record in records.items():
            x, y = (as_numbers(record.get(name)) for name in "xy")
            if not (x and y):
                return None
            places[key] = (x[0] - self.centre.real) * self.pixels, (self.centre.imag - y[0]) * self.pixels
        return places if all(abs(x) + abs(y) < 1e6 for x, y in places.values()) else None


def captioned(nodes: Sequence[tuple[str, str, Style]], edges: Sequence[Link]) -> Diagram:
    """An undirected diagram of nodes given as (id, caption, style)."""
    captions = (Link(f"{key}.label", text, (key,)) for key, text, _ in nodes)
    return Diagram(tuple(Node(key, 0, style) for key, _, style in nodes), (*edges, *captions), directed=False)


def draw_placed(diagram: Diagram, positions: Positions | None) -> Scene:
    """Draw at the given coordinates with straight edges, or else lay out. No node hides another."""
    if not diagram.nodes:
        return draw_note("no nodes")
    if len(diagram.nodes) + len(diagram.wires) > MOST_DRAWN:
        return draw_note("too large to draw")
    if positions is None:
        return draw_diagram(diagram)
    nodes = {key: point for key, point in positions.items() if key in diagram.sizes}
    return draw_diagram(diagram, {**positions, **spread(nodes, diagram.sizes)}, detours=False)


def describe_record(record: Mapping[str, Any]) -> list[str]:
    """A line for each attribute of a graph's node or edge."""
    return [
        f"{name} = {value:.4g}" if type(value) is float else f"{name} = {value}"
        for name, value in record.items()
    ]


def _describe_parameters(title: str, record: Mapping[str, Any]) -> str:
    lines = [f"{title}: presence {format_probability(record['presence'])}"]
    for name, values in record["parameters"].items():
        if values.keys() == {"mean", "deviation"}:
            pairs = zip(np.ravel(values["mean"]), np.ravel(values["deviation"]), strict=True)
            parts = [f"{mean:.3g} ± {deviation:.2g}" for mean, deviation in pairs]
        else:
            parts = [
                f"{label} {values[label]:.0%}" for label in sorted(values, key=values.get, reverse=True)[:3]
            ]
        lines.append(f"{name}: {', '.join(parts[:6])}{', …' * (len(parts) > 6)}")
    return "\n".join(lines)


def _with_label(name: object, record: Mapping[str, Any]) -> str:
    return f"{name}: {record['label']}" if "label" in record else str(name)


def draw_component(
    mixture: Mixture,
    index: int,
    *,
    numbered: bool = True,
    restyle: Callable[[int, Style], Style] = lambda _, style: style,
) -> Scene:
    """One component, with presence as size and opacity. ``restyle`` gets each node's position and style.

    Node i is clicked as ``"{index},{i}"`` and an edge as ``"{index},{i},{j}"``. A node's link key is
    ``"node:{component id}.{node id}"``.
    """
    component = mixture.components[index]
    graph = mixture.component_graph(index, least_presence=_FAINTEST_EDGE)
    keys, nodes = [f"n{node_id}" for node_id in component.node_ids], []
    for i, record in graph.nodes(data=True):
        presence, number = record["presence"], record["node_id"] + 1
        style = Style(
            fill=rule_colour(component.id),
            opacity=0.2 + 0.8 * presence,
            size=0.7 + 0.35 * presence,
            tooltip=_describe_parameters(f"node {number}", record),
            link=(f"node:{component.id}.{record['node_id']}",),
            click=f"{index},{i}",
        )
        nodes.append((keys[i], _with_label(number, record) if numbered else "", restyle(i, style)))
    strongest = sorted(graph.edges(data=True), key=lambda edge: -edge[2]["presence"])
    edges, skeleton = [], []
    for i, j, record in sorted(strongest[: _EDGES_PER_NODE * len(graph)], key=lambda edge: edge[:2]):
        presence, title = record["presence"], f"edge {component.node_ids[i] + 1}–{component.node_ids[j] + 1}"
        tooltip = _describe_parameters(f"{title}, if both nodes are there", record)
        opacity = presence * min(nodes[i][2].opacity, nodes[j][2].opacity)
        style = Style(opacity=opacity, size=0.6 + 1.2 * presence, tooltip=tooltip, click=f"{index},{i},{j}")
        edges.append(Link(f"{keys[i]}-{keys[j]}", PLAIN_EDGE, (keys[i], keys[j]), False, style))
        skeleton += edges[-1:] * (presence >= _LAID_OUT_EDGE)
    plane = Plane.of(mixture.schema, component.size)
    records = dict(zip(keys, graph.nodes.values(), strict=True))
    if not (plane and (positions := plane.positions(records))):
        return draw_placed(captioned(nodes, edges), layout(captioned(nodes, skeleton)))
    scene = draw_placed(captioned(nodes, edges), positions)
    halos = (_halo(key, complex(*positions[key]), records[key], plane, style) for key, _, style in nodes)
    return replace(scene, elements=(*halos, *scene.elements))


def _halo(key: str, centre: complex, record: Mapping[str, Any], plane: Plane, style: Style) -> Element:
    wide, tall = (min(record["parameters"][name]["deviation"] * plane.pixels, 150) for name in "xy")
    turns = (cmath.rect(1, math.tau * step / 28) for step in range(28))
    outline = Polygon(
        tuple(centre + complex(z.real * wide, z.imag * tall) for z in turns), style.fill or MUTED
    )
    return Element(f"{key}.halo", "note", centre, (outline,), Style(opacity=0.16 * style.opacity))


def draw_components(mixture: Mixture) -> Scene:
    """Every component in a grid, each under its number and weight. A title is clicked as ``"{index}"``."""
    scenes = [draw_component(mixture, index) for index in range(len(mixture.components))]
    width = max(170, *(scene.bounds[2] for scene in scenes)) + 16
    title_size = max(13, width / (18 if len(scenes) > 1 else 40))
    height = max(scene.bounds[3] for scene in scenes) + 3.4 * title_size
    columns = min(
        range(1, len(scenes) + 1),
        key=lambda count: max(count * width / _GRID_ASPECT, math.ceil(len(scenes) / count) * height),
    )
    elements: list[Element] = []
    for index, (component, scene) in enumerate(zip(mixture.components, scenes, strict=True)):
        left, top, wide, tall = scene.bounds
        middle = complex(index % columns * width, index // columns * height)
        elements += scene.moved(
            middle - complex(left + wide / 2, top + tall / 2), f"c{component.id}."
        ).elements
        words = f"component {component.id + 1} · weight {format_probability(component.weight, 2)}"
        title = Text(middle - (height / 2 - title_size) * 1j, words, title_size, INK, bold=True)
        style = Style(link=f"component:{component.id}", click=str(index))
        elements.append(Element(f"c{component.id}", "note", title.centre, (title,), style))
    return Scene(tuple(elements), f"components of {', '.join(map(str, mixture.component_sizes))} nodes")


def matrix_links(m: int, n: int) -> tuple[list[tuple[str, ...]], list[tuple[str, ...]]]:
    """Link keys for the rows and the columns of M, which go with those of ``draw_matching``."""
    rows = [(f"row:{i}", f"model:{i}") for i in range(m + 1)]
    return list(rows), [(f"column:{h}", f"graph:{h}") for h in range(n + 1)]


def draw_matching(mixture: Mixture, index: int, graph: nx.Graph, matrix: np.ndarray) -> tuple[Scene, Scene]:
    """The component and the graph. A graph node has the colour of the model node that it likely is.

    Nodes that are likely absent or external are dashed. Hovering over a node lights its plausible matches.
    """
    component = mixture.components[index]
    m, n = component.size, len(graph)

    def model_style(i: int, style: Style) -> Style:
        partners = (f"graph:{h}" if h < n else f"column:{n}" for h in np.flatnonzero(matrix[i] >= _PLAUSIBLE))
        links = (f"model:{i}", f"row:{i}", *partners)
        return replace(
            style,
            fill=rule_colour(component.node_ids[i]),
            dashed=matrix[i, n] > _LIKELY,
            link=links,
            click="",
        )

    nodes = []
    for h, (name, record) in enumerate(graph.nodes(data=True)):
        best = int(matrix[:, h].argmax())
        sure = matrix[best, h] > _LIKELY
        partners = (f"model:{i}" if i < m else f"row:{m}" for i in np.flatnonzero(matrix[:, h] >= _PLAUSIBLE))
        style = Style(
            fill=rule_colour(component.node_ids[best]) if sure and best < m else SURFACE,
            dashed=bool(sure and best == m),
            tooltip="\n".join([f"node {name}", *describe_record(record)]),
            link=(f"graph:{h}", f"column:{h}", *partners),
        )
        nodes.append((f"g{h}", _with_label(name, record), style))
    keys = {name: f"g{h}" for h, name in enumerate(graph)}
    edges = [
        Link(
            f"e{e}", PLAIN_EDGE, (keys[a], keys[b]), False, Style(tooltip="\n".join(describe_record(record)))
        )
        for e, (a, b, record) in enumerate(graph.edges(data=True))
    ]
    plane = Plane.of(mixture.schema, max(m, n))
    positions = plane.positions({keys[name]: graph.nodes[name] for name in graph}) if plane else None
    return draw_component(mixture, index, restyle=model_style), draw_placed(
        captioned(nodes, edges), positions
    )
