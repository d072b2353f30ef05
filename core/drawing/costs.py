"""A graph painted with what each of its parts adds to its log-probability under a mixture."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import networkx as nx
import numpy as np

from core.drawing.diagram import Link
from core.drawing.looks import Look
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
from core.drawing.mixture import Plane
from core.drawing.palette import ACCENT, DANGER, MUTED
from core.drawing.placement import layout
from core.drawing.scene import Bezier, Box, Element, Polygon, Scene, Style
from core.drawing.spreading import spread
from core.mixture.costs import Split
from core.mixture.model import Mixture
from core.numbers import format_number

_NOTABLE_COST = 0.7
"""In nats. A missing edge or an absent node is drawn if it costs more: the model expected it."""
_NODE_ROOM = (46, 26)
_USUAL_PRESENCE = 0.25
_LEAST_SPAN = 4.0
_MOST_ABSENT = 3
_MOST_NUMBERED_EDGES = 40
_HEAT = np.array([(255, 247, 222), (253, 187, 99), (222, 90, 24), (140, 30, 20)])


def draw_costs(
    graph: nx.Graph, splits: Sequence[tuple[Mixture, Split]], *, image: str | None = None
) -> list[Scene]:
    """Paint the graph once for each split, on one colour scale and in one frame.

    Redder nodes and heavier edges cost more, and what the model expected in vain is dashed. With
    coordinates, the component lies faintly underneath. Graph node h has the link key ``"graph:{h}"``.
    ``image`` is a PNG in base 64, over which a graph that was extracted from it is drawn instead.
    """
    terms = np.concatenate([[0.0], *(part for _, s in splits for part in (s.nodes, s.edges, s.absent))])
    best, span = terms.max(), max(np.ptp(terms), _LEAST_SPAN)
    scenes = [_Painter(graph, mixture, split, best, span, image).scene() for mixture, split in splits]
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
    image: str | None

    def scene(self) -> Scene:
        graph, nodes, edges = self.graph, list(self._nodes()), list(self._edges())
        draw = partial(marked_diagram, looks=looks_of(graph), directed=graph.is_directed(), labelled=False)
        absent = list(self._absent_nodes())
        diagram = draw([*absent, *nodes], [*edges, *self._missing_edges()])
        if self.image and (places := places_on_image(graph, self.image)):
            return over_faint_image(draw_placed(diagram, places), graph, self.image)
        plane = None if diagram.molecule else Plane.of(self.mixture.schema, len(graph) + 6)
        own = plane.positions({f"g{h}": graph.nodes[n] for h, n in enumerate(graph)}) if plane else None
        if plane is None or own is None:  # From the graph alone, so that it has one shape under every class.
            roomy = [node._replace(mark="−00.0") for node in nodes]
            own = layout(draw(roomy, [edge._replace(look=Look("−0.0")) for edge in edges]))
            return draw_placed(diagram, own, detours=True)
        model = self.mixture.component_graph(self.split.component, least_presence=0.5)
        if not (means := plane.positions({f"m{i}": model.nodes[i] for i in model})):
            return draw_placed(diagram, own)
        own = spread(
            own, dict.fromkeys(own, _NODE_ROOM)
        )  # First, so that absent nodes make way for the graph.
        own = spread({**own, **{node.id: means[node.id] for node in absent}}, diagram.sizes, fixed=own)
        scene, underlay = draw_placed(diagram, own), _underlay(model, [complex(*at) for at in means.values()])
        return replace(scene, elements=(underlay, *scene.elements))

    def _share(self, term: float) -> float:
        return min(1.0, (self.best - term) / self.span)

    def _heat(self, term: float) -> str:
        stops = np.linspace(0, 1, len(_HEAT))
        return "#" + bytes(round(np.interp(self._share(term), stops, channel)) for channel in _HEAT.T).hex()

    def _nodes(self) -> Iterator[Marked]:
        for h, (name, record) in enumerate(self.graph.nodes(data=True)):
            term, role = self.split.nodes[h], likeliest_role(self.mixture, self.split, h)
            tooltip = "\n".join([f"node {name}: {format_number(term)}", role, *describe_record(record)])
            style = Style(fill=self._heat(term), tooltip=tooltip, link=f"graph:{h}")
            yield Marked(f"g{h}", format_number(term, 1), label_of(record), style)

    def _absent_nodes(self) -> Iterator[Marked]:
        """Many that have no places of their own share one mark, which leaves the room to the graph."""
        ids, terms = self.mixture.components[self.split.component].node_ids, self.split.absent
        notable = np.flatnonzero(terms < -_NOTABLE_COST).tolist()
        placed = not self.image and Plane.of(self.mixture.schema, 1)
        for group in [[i] for i in notable] if placed or len(notable) <= _MOST_ABSENT else [notable]:
            lines = (f"model node {ids[i] + 1} is absent: {format_number(terms[i])}" for i in group)
            style = Style(fill=self._heat(terms[group].min()), dashed=True, tooltip="\n".join(lines))
            count = f"{len(group)} " * (len(group) > 1)
            yield Marked(f"m{group[0]}", f"{count}absent {format_number(terms[group].sum(), 1)}", None, style)

    def _edges(self) -> Iterator[Link]:
        places = {name: h for h, name in enumerate(self.graph)}
        copies: Counter[tuple[int, int]] = Counter()
        for (a, b, record), term in zip(self.graph.edges(data=True), self.split.edges, strict=True):
            lines = [f"edge {a}{'→' if self.graph.is_directed() else '–'}{b}: {format_number(term)}"]
            size = 1 + 2 * self._share(term) * (term < -_NOTABLE_COST)
            style, pair = (
                Style(size=size, tooltip="\n".join(lines + describe_record(record))),
                (places[a], places[b]),
            )
            yield self._line(*pair, "+" * copies[pair], term, record, style)
            copies[pair] += 1

    def _missing_edges(self) -> Iterator[Link]:
        names, gaps = list(self.graph), self.split.gaps
        for h, k in np.argwhere(np.triu(gaps) < -_NOTABLE_COST).tolist():
            term, absent = gaps[h, k], f"between {names[h]} and {names[k]}"
            if not self.graph.is_directed():
                absent = f"{names[h]}–{names[k]}"
            elif self.graph.has_edge(names[h], names[k]) or self.graph.has_edge(names[k], names[h]):
                h, k = (k, h) if self.graph.has_edge(names[h], names[k]) else (h, k)
                absent = f"{names[h]}→{names[k]}"
            tooltip = f"no edge {absent}, where the model expects one: {format_number(term)}"
            yield self._line(h, k, "", term, {}, Style(dashed=True, tooltip=tooltip))

    def _line(self, h: int, k: int, copy: str, term: float, record: Mapping[str, Any], style: Style) -> Link:
        few = len(self.split.edges) <= _MOST_NUMBERED_EDGES
        numbered = abs(term) >= 0.05 if few else term < -3 * _NOTABLE_COST
        style = replace(style, stroke=DANGER if term < -_NOTABLE_COST else MUTED, link=f"pair:{h},{k}")
        mark = format_number(term, 1) if numbered else ""
        return marked_edge(f"e{h}-{k}{copy}", (f"g{h}", f"g{k}"), record, style, mark)


def likeliest_role(mixture: Mixture, split: Split, h: int) -> str:
    """What graph node h most likely is, in words."""
    chances, ids = split.correspondences.matrix[:, h], mixture.components[split.component].node_ids
    best = int(chances.argmax())
    return f"{f'model node {ids[best] + 1}' if best < len(ids) else 'external'} ({chances[best]:.0%})"


def _underlay(model: nx.Graph, points: Sequence[complex]) -> Element:
    usual = model.subgraph(i for i, presence in model.nodes(data="presence") if presence >= _USUAL_PRESENCE)
    lines = (Bezier((points[i], points[i], points[j], points[j]), ACCENT, 7) for i, j in usual.edges)
    dots = (Box(points[i], 18, 18, 9, ACCENT, "none") for i in usual)
    return Element("model", "note", 0j, (*lines, *dots), Style(opacity=0.17))
