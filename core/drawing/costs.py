"""A graph painted with what each of its parts adds to its log-probability under a mixture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np

from core.drawing.diagram import Link
from core.drawing.mixture import Plane, captioned, describe_record, draw_placed
from core.drawing.palette import ACCENT, DANGER, MUTED
from core.drawing.placement import layout
from core.drawing.scene import Box, Curve, Element, Polygon, Scene, Style
from core.drawing.spreading import spread
from core.graphs.hypergraph import PLAIN_EDGE
from core.mixture.costs import Split
from core.mixture.model import Mixture
from core.numbers import format_number

_NOTABLE_COST = 0.7
"""In nats. A missing edge or an absent node is drawn if it costs more: the model expected it."""
_NODE_ROOM = (46, 26)
_USUAL_PRESENCE = 0.25
_LEAST_SPAN = 4.0
_MOST_NUMBERED_EDGES = 40
_HEAT = np.array([(255, 247, 222), (253, 187, 99), (222, 90, 24), (140, 30, 20)])


def draw_costs(graph: nx.Graph, splits: Sequence[tuple[Mixture, Split]]) -> list[Scene]:
    """Paint the graph once for each split, on one colour scale and in one frame.

    Redder nodes and heavier edges cost more, and what the model expected in vain is dashed. With
    coordinates, the component lies faintly underneath. Graph node h has the link key ``"graph:{h}"``.
    """
    terms = np.concatenate([[0.0], *(part for _, s in splits for part in (s.nodes, s.edges, s.absent))])
    best, span = terms.max(), max(np.ptp(terms), _LEAST_SPAN)
    scenes = [_Painter(graph, mixture, split, best, span).scene() for mixture, split in splits]
    boxes = [scene.bounds for scene in scenes]
    corners = tuple(complex(x + w * far, y + h * far) for x, y, w, h in boxes for far in (0, 1))
    frame = Element("frame", "note", 0j, (Polygon(corners, "none"),))
    return [replace(scene, elements=(frame, *scene.elements)) for scene in scenes]


@dataclass(frozen=True)
class _Painter:
    graph: nx.Graph
    mixture: Mixture
    split: Split
    best: float
    span: float

    def scene(self) -> Scene:
        graph, nodes, edges = self.graph, list(self._nodes()), list(self._edges())
        plane = Plane.of(self.mixture.schema, len(graph) + 6)
        model = self.mixture.component_graph(self.split.component, least_presence=0.5)
        own = plane.positions({f"g{h}": graph.nodes[n] for h, n in enumerate(graph)}) if plane else None
        means = plane.positions({f"m{i}": model.nodes[i] for i in model}) if plane and own else None
        if own is None:  # From the graph alone, so that it has the same shape under every class.
            roomy = [(key, "−00.0", Style()) for key, _, _ in nodes]
            own = layout(captioned(roomy, [edge._replace(label="−0.0") for edge in edges]))
        absent = list(self._absent_nodes())
        diagram = captioned([*absent, *nodes], [*edges, *self._missing_edges()])
        if means:  # The graph is spread first, so that absent nodes make way for it.
            own = spread(own, dict.fromkeys(own, _NODE_ROOM))
            own = spread({**own, **{key: means[key] for key, _, _ in absent}}, diagram.sizes, fixed=own)
        scene = draw_placed(diagram, own)
        if not means:
            return scene
        return replace(
            scene, elements=(_underlay(model, [complex(*at) for at in means.values()]), *scene.elements)
        )

    def _share(self, term: float) -> float:
        return min(1.0, (self.best - term) / self.span)

    def _heat(self, term: float) -> str:
        stops = np.linspace(0, 1, len(_HEAT))
        return "#" + bytes(round(np.interp(self._share(term), stops, channel)) for channel in _HEAT.T).hex()

    def _nodes(self) -> Iterator[tuple[str, str, Style]]:
        for h, (name, record) in enumerate(self.graph.nodes(data=True)):
            term, role = self.split.nodes[h], likeliest_role(self.mixture, self.split, h)
            tooltip = "\n".join([f"node {name}: {format_number(term)}", role, *describe_record(record)])
            yield (
                f"g{h}",
                format_number(term, 1),
                Style(fill=self._heat(term), tooltip=tooltip, link=f"graph:{h}"),
            )

    def _absent_nodes(self) -> Iterator[tuple[str, str, Style]]:
        ids = self.mixture.components[self.split.component].node_ids
        for i in np.flatnonzero(self.split.absent < -_NOTABLE_COST).tolist():
            term = self.split.absent[i]
            tooltip = f"model node {ids[i] + 1} is absent: {format_number(term)}"
            style = Style(fill=self._heat(term), dashed=True, tooltip=tooltip)
            yield f"m{i}", f"absent {format_number(term, 1)}", style

    def _edges(self) -> Iterator[Link]:
        places = {name: h for h, name in enumerate(self.graph)}
        for (a, b, record), term in zip(self.graph.edges(data=True), self.split.edges, strict=True):
            lines = [f"edge {a}–{b}: {format_number(term)}", *describe_record(record)]
            size = 1 + 2 * self._share(term) * (term < -_NOTABLE_COST)
            yield self._line(places[a], places[b], term, Style(size=size, tooltip="\n".join(lines)))

    def _missing_edges(self) -> Iterator[Link]:
        names, gaps = list(self.graph), self.split.gaps
        for h, k in np.argwhere(np.triu(gaps) < -_NOTABLE_COST).tolist():
            tooltip = (
                f"no edge {names[h]}–{names[k]}, where the model expects one: {format_number(gaps[h, k])}"
            )
            yield self._line(h, k, gaps[h, k], Style(dashed=True, tooltip=tooltip))

    def _line(self, h: int, k: int, term: float, style: Style) -> Link:
        few = len(self.split.edges) <= _MOST_NUMBERED_EDGES
        numbered = abs(term) >= 0.05 if few else term < -3 * _NOTABLE_COST
        style = replace(style, stroke=DANGER if term < -_NOTABLE_COST else MUTED, link=f"pair:{h},{k}")
        return Link(
            f"e{h}-{k}", format_number(term, 1) if numbered else PLAIN_EDGE, (f"g{h}", f"g{k}"), False, style
        )


def likeliest_role(mixture: Mixture, split: Split, h: int) -> str:
    """What graph node h most likely is, in words."""
    chances, ids = split.correspondences.matrix[:, h], mixture.components[split.component].node_ids
    best = int(chances.argmax())
    return f"{f'model node {ids[best] + 1}' if best < len(ids) else 'external'} ({chances[best]:.0%})"


def _underlay(model: nx.Graph, points: Sequence[complex]) -> Element:
    usual = model.subgraph(i for i, presence in model.nodes(data="presence") if presence >= _USUAL_PRESENCE)
    lines = (Curve((points[i], points[i], points[j], points[j]), ACCENT, 7) for i, j in usual.edges)
    dots = (Box(points[i], 18, 18, 9, ACCENT, "none") for i in usual)
    return Element("model", "note", 0j, (*lines, *dots), Style(opacity=0.17))
