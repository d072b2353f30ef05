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

from core.drawing.diagram import Link, Positions
from core.drawing.marks import (
    Marked,
    describe_record,
    draw_placed,
    label_of,
    looks_of,
    marked_diagram,
    marked_edge,
    over_faint_image,
    places_on_image,
)
from core.drawing.palette import INK, MUTED, SURFACE, rule_colour
from core.drawing.placement import layout
from core.drawing.scene import Element, Polygon, Scene, Style, Text
from core.graphs.hypergraph import PLAIN_EDGE
from core.mixture.attributes import Schema, as_numbers
from core.mixture.model import Mixture
from core.numbers import format_probability

_FAINTEST_EDGE, _LAID_OUT_EDGE = 0.1, 0.4
_SURE_BOND = 0.7
_EDGES_PER_NODE = 4
_LIKELY, _PLAUSIBLE = 0.5, 0.15
_GRID_ASPECT = 1.6
_NOTABLE_COPIES = 1.25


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
    looks = looks_of(mixture.component_graph(index, least_presence=_LAID_OUT_EDGE))
    for i, record in graph.nodes(data=True):
        presence, number = record["presence"], record["node_id"] + 1
        style = Style(
            fill=None if looks.molecule else rule_colour(component.id),
            opacity=0.2 + 0.8 * presence,
            size=0.7 + 0.35 * presence,
            tooltip=_describe_parameters(f"node {number}", record),
            link=(f"node:{component.id}.{record['node_id']}",),
            click=f"{index},{i}",
        )
        nodes.append(Marked(keys[i], str(number) if numbered else "", label_of(record), restyle(i, style)))
    strongest = sorted(graph.edges(data=True), key=lambda edge: -edge[2]["presence"])
    edges, skeleton, directed = [], [], graph.is_directed()
    for i, j, record in sorted(strongest[: _EDGES_PER_NODE * len(graph)], key=lambda edge: edge[:2]):
        presence, first, second = record["presence"], component.node_ids[i] + 1, component.node_ids[j] + 1
        title = f"edge {first}{'→' if directed else '–'}{second}, if both nodes are there"
        tooltip = _describe_parameters(f"loop at {first}, if it is there" if i == j else title, record)
        copies = 1 / max(1 - record.get("repeat", 0), 1e-9)
        tooltip += f"\n{copies:.3g} parallel edges on average, if any" * ("repeat" in record)
        opacity = presence * min(nodes[i].style.opacity, nodes[j].style.opacity)
        size = 1 if looks.molecule else 0.6 + 1.2 * presence
        style = Style(opacity=opacity, size=size, tooltip=tooltip, click=f"{index},{i},{j}")
        mark = f"×{copies:.2g}" if copies >= _NOTABLE_COPIES and presence >= _LAID_OUT_EDGE else ""
        edges.append(marked_edge(f"{keys[i]}-{keys[j]}", (keys[i], keys[j]), record, style, mark))
        if presence >= _LAID_OUT_EDGE:
            skeleton.append(edges[-1])
    if looks.molecule:
        skeleton = _bonds_that_fit(skeleton)
        laid_out = {link.id for link in skeleton}
        edges = [link if link.id in laid_out else _faint(link) for link in edges]
    diagram = marked_diagram(nodes, edges, looks, directed)
    plane = None if looks.molecule else Plane.of(mixture.schema, component.size)
    records = dict(zip(keys, graph.nodes.values(), strict=True))
    if not (plane and (positions := plane.positions(records))):
        return draw_placed(diagram, layout(marked_diagram(nodes, skeleton, looks, directed)), detours=True)
    scene = draw_placed(diagram, positions)
    halos = (_halo(key, complex(*positions[key]), records[key], plane, style) for key, *_, style in nodes)
    return replace(scene, elements=(*halos, *scene.elements))


def _bonds_that_fit(bonds: Sequence[Link]) -> list[Link]:
    """The likeliest bonds that one molecule could have. A component may overlay several molecules."""
    graph, kept = nx.Graph(), set()
    for link in sorted(bonds, key=lambda link: -link.style.opacity):
        a, b = link.nodes
        graph.add_nodes_from(link.nodes)
        ring = nx.shortest_path_length(graph, a).get(b, -1) + 1
        crowded = max(graph.degree[a], graph.degree[b]) >= 3
        if link.style.opacity > _SURE_BOND or not ring or (ring in (5, 6) and not crowded):
            graph.add_edge(a, b)
            kept.add(link.id)
    return [link for link in bonds if link.id in kept]


def _faint(link: Link) -> Link:
    """A bond for which the layout has no room is a thin, dashed line."""
    return link._replace(label=PLAIN_EDGE, style=replace(link.style, size=0.6, dashed=True))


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


def draw_matching(
    mixture: Mixture, index: int, graph: nx.Graph, matrix: np.ndarray, *, image: str | None = None
) -> tuple[Scene, Scene]:
    """The component and the graph. A graph node has the colour of the model node that it likely is.

    Nodes that are likely absent or external are dashed. Hovering over a node lights its plausible matches.
    ``image`` is a PNG in base 64, over which a graph that was extracted from it is drawn.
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
        nodes.append(Marked(f"g{h}", str(name), label_of(record), style))
    keys = {name: f"g{h}" for h, name in enumerate(graph)}
    edges = [
        marked_edge(f"e{e}", (keys[a], keys[b]), record, Style(tooltip="\n".join(describe_record(record))))
        for e, (a, b, record) in enumerate(graph.edges(data=True))
    ]
    diagram = marked_diagram(nodes, edges, looks_of(graph), graph.is_directed())
    model = draw_component(mixture, index, restyle=model_style)
    if image and (places := places_on_image(graph, image)):
        return model, over_faint_image(draw_placed(diagram, places), graph, image)
    plane = None if diagram.molecule else Plane.of(mixture.schema, max(m, n))
    positions = plane.positions({keys[name]: graph.nodes[name] for name in graph}) if plane else None
    return model, draw_placed(diagram, positions)
