"""A graph painted with what each of its parts adds to its log-probability under a mixture."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import networkx as nx
import numpy as np

from core.drawing.diagram import Link
from core.drawing.mixture import Plane, captioned, describe_record, draw_placed
from core.drawing.palette import ACCENT, DANGER, MUTED
from core.drawing.placement import layout
from core.drawing.scene import Box, Curve, Element, Scene, Style
from core.graphs.hypergraph import PLAIN_EDGE
from core.mixture.costs import Split
from core.mixture.model import Mixture
from core.numbers import format_number

NOTABLE_COST = 0.7
"""In nats. A missing edge or an absent node is drawn if it costs more: the model expected it."""
_LEAST_SPAN = 4.0
_MOST_NUMBERED_EDGES = 40
_HEAT = np.array([(255, 247, 222), (253, 187, 99), (222, 90, 24), (140, 30, 20)])


def term_range(splits: Iterable[Split]) -> tuple[float, float]:
    """The best and the worst term, so that pictures side by side can share one scale."""
    terms = np.concatenate([[0.0], *(np.concatenate([s.nodes, s.edges, s.absent]) for s in splits)])
    return float(terms.max()), float(min(terms.min(), terms.max() - _LEAST_SPAN))


def _heat(share: float) -> str:
    red, green, blue = (
        round(np.interp(share, np.linspace(0, 1, len(_HEAT)), channel)) for channel in _HEAT.T
    )
    return f"#{red:02x}{green:02x}{blue:02x}"


def draw_costs(mixture: Mixture, graph: nx.Graph, split: Split, limits: tuple[float, float]) -> Scene:
    """Darker nodes and heavier edges cost more. What the model expected and did not find is dashed.

    With coordinates, the component lies faintly underneath. Graph node h has the link key ``"graph:{h}"``.
    """

    def share(term: float) -> float:
        return min(1.0, (limits[0] - term) / (limits[0] - limits[1]))

    def edge(key: str, ends: Sequence[int], term: float, lines: list[str], *, missing: bool) -> Link:
        notable = term < -NOTABLE_COST
        numbered = graph.number_of_edges() <= _MOST_NUMBERED_EDGES or term < -3 * NOTABLE_COST
        style = Style(
            stroke=DANGER if notable else MUTED,
            size=1 + 2 * share(term) * notable,
            dashed=missing,
            tooltip="\n".join(lines),
            link=f"pair:{min(ends)},{max(ends)}",
        )
        return Link(
            key,
            format_number(term, 1) if numbered else PLAIN_EDGE,
            tuple(f"g{h}" for h in ends),
            False,
            style,
        )

    component, names = mixture.components[split.component], list(graph)
    places, nodes, edges = {name: h for h, name in enumerate(names)}, [], []
    for h, (name, record) in enumerate(graph.nodes(data=True)):
        term, role = split.nodes[h], likeliest_role(mixture, split, h)
        lines = [f"node {name}: {format_number(term)}", role, *describe_record(record)]
        style = Style(fill=_heat(share(term)), tooltip="\n".join(lines), link=f"graph:{h}")
        nodes.append((f"g{h}", format_number(term, 1), style))
    for e, (a, b, record) in enumerate(graph.edges(data=True)):
        lines = [f"edge {a}–{b}: {format_number(split.edges[e])}", *describe_record(record)]
        edges.append(edge(f"e{e}", (places[a], places[b]), split.edges[e], lines, missing=False))

    plane, model = (
        Plane.of(mixture.schema, len(graph) + 3),
        mixture.component_graph(split.component, least_presence=0.5),
    )
    own = plane and plane.positions({f"g{h}": record for h, record in enumerate(graph.nodes.values())})
    means = own and plane and plane.positions({f"m{i}": record for i, record in model.nodes(data=True)})
    # Laid out from the graph alone, so that it has the same shape under every class.
    bare = captioned(
        [(key, "−00.0", Style()) for key, _, _ in nodes], [e._replace(label="−0.0") for e in edges]
    )
    positions = {**(own or layout(bare)), **(means or {})}
    for h, k in np.argwhere(np.triu(split.gaps) < -NOTABLE_COST).tolist():
        lines = [
            f"no edge {names[h]}–{names[k]}, where the model expects one: {format_number(split.gaps[h, k])}"
        ]
        edges.append(edge(f"gap{h}-{k}", (h, k), split.gaps[h, k], lines, missing=True))
    for i in np.flatnonzero(split.absent < -NOTABLE_COST).tolist():
        term = split.absent[i]
        tooltip = f"model node {component.node_ids[i] + 1} is absent: {format_number(term)}"
        style = Style(fill=_heat(share(term)), stroke=DANGER, dashed=True, tooltip=tooltip)
        nodes.append((f"m{i}", f"absent {format_number(term, 1)}", style))
    scene = draw_placed(captioned(nodes, edges), positions)
    if not means:
        return scene
    return replace(
        scene, elements=(_underlay(model, [complex(*at) for at in means.values()]), *scene.elements)
    )


def likeliest_role(mixture: Mixture, split: Split, h: int) -> str:
    """What graph node h most likely is, in words."""
    chances, ids = split.correspondences.matrix[:, h], mixture.components[split.component].node_ids
    best = int(chances.argmax())
    return f"{f'model node {ids[best] + 1}' if best < len(ids) else 'external'} ({chances[best]:.0%})"


def _underlay(model: nx.Graph, points: Sequence[complex]) -> Element:
    lines = (Curve((points[i], points[i], points[j], points[j]), ACCENT, 7) for i, j in model.edges)
    dots = (Box(point, 18, 18, 9, ACCENT, "none") for point in points)
    return Element("model", "note", 0j, (*lines, *dots), Style(opacity=0.17))
