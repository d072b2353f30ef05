"""Drawings without crossings, in which every wire has a level lane of its own.

Take a planar diagram whose wires all lead from a first body to a last one. Each wire has a face above it and
one below. The longest path to a body gives its x, and the longest path from face to face gives each face a y.
Every wire then owns a rectangle, and the rectangles tile the plane (Tamassia and Tollis, 1989)::

    +-----------------------+
    |          s→t          |          .-------.
    +-----------+-----------+         s         t
    |    s→m    |    m→t    |          '---m---'
    +-----------+-----------+

A wire runs along the middle of its rectangle, and curves to a body only close to it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from typing import TypeVar

import networkx as nx

from core.drawing.diagram import Diagram, Points, Wire

_LANE = 30
_LEVEL = 32
"""The least level stretch of a wire that curves. A derivation's box can stand there."""
_LEAST_CURVE, _LONGEST_CURVE = 16, 260

_Key = TypeVar("_Key", bound=Hashable)
_Arc = tuple[str, str]


def wire_order(piece: Diagram, first: str) -> list[str]:
    """The bodies in an order that every wire follows, but for those that close cycles."""
    graph = nx.DiGraph()
    graph.add_nodes_from([first, *piece.sizes])
    graph.add_edges_from((wire.tail, wire.head) for wire in piece.all_wires)
    return list(nx.dfs_postorder_nodes(graph))[::-1]


def is_flow(piece: Diagram, order: Sequence[str]) -> bool:
    """Whether every body but the first has an earlier neighbour, and every one but the last a later one."""
    place = {key: index for index, key in enumerate(order)}
    around = [[place[other] for other in piece.neighbours[key]] for key in order]
    return all(min(around[at + 1]) <= at < max(around[at]) for at in range(len(order) - 1))


def lanes_along(piece: Diagram, order: Sequence[str], gap: float) -> Points | None:
    """Run left to right in an order that ``is_flow``."""
    graph = nx.Graph(piece.neighbours)
    graph.add_edge(order[0], order[-1])
    planar, embedding = nx.check_planarity(graph)
    return _drawn(piece, embedding, order, gap) if planar else None


def lanes_between(piece: Diagram, first: str, last: str, gap: float) -> Points | None:
    """Draw any planar piece, whichever way its wires point. ``last`` ends it if the two share a face."""
    graph = nx.Graph(piece.neighbours)
    planar, embedding = nx.check_planarity(nx.compose(graph, nx.Graph([(first, last)])))
    if not planar:
        planar, embedding = nx.check_planarity(graph)
        last = piece.neighbours[first][0]
    if not planar:
        return None
    _join_blocks(embedding)
    return _drawn(piece, embedding, _st_order(embedding, first, last), gap)


def _join_blocks(embedding: nx.PlanarEmbedding) -> None:
    """Add unseen edges until no one node holds the graph together."""
    blocks = nx.utils.UnionFind()
    for edges in nx.biconnected_component_edges(nx.Graph(embedding)):
        blocks.union(*map(frozenset, edges))
    for key in list(embedding):
        for a, b in pairwise(list(embedding.neighbors_cw_order(key))):
            if blocks[frozenset((key, a))] != blocks[frozenset((key, b))]:
                embedding.add_half_edge(a, b, cw=key)
                embedding.add_half_edge(b, a, ccw=key)
                blocks.union(*map(frozenset, ((key, a), (key, b), (a, b))))


def _st_order(embedding: nx.PlanarEmbedding, first: str, last: str) -> list[str]:
    """An order in which every other node has an earlier and a later neighbour (Tarjan, 1986)."""
    graph = nx.Graph([(first, last), *embedding.edges])
    parents = {child: parent for parent, child in nx.dfs_edges(graph, first)}
    entered = [first, *parents]
    number = {key: index for index, key in enumerate(entered)}
    low = {key: min(number[other] for other in graph[key]) for key in entered}
    for key in reversed(parents):
        low[parents[key]] = min(low[parents[key]], low[key])
    order, lies_before = [first, last], {first: True}
    for key in entered[2:]:
        before = lies_before[entered[low[key]]]
        order.insert(order.index(parents[key]) + (not before), key)
        lies_before[parents[key]] = not before
    return order


def _drawn(piece: Diagram, embedding: nx.PlanarEmbedding, order: Sequence[str], gap: float) -> Points:
    place = {key: index for index, key in enumerate(order)}
    arcs: dict[_Arc, list[Wire]] = {(a, b): [] for a, b in embedding.edges if place[a] < place[b]}
    for wire in piece.all_wires:
        if wire.tail != wire.head:
            arcs[
                (wire.tail, wire.head) if place[wire.tail] < place[wire.head] else (wire.head, wire.tail)
            ].append(wire)
    spans = _spans(piece, embedding, arcs, (order[0], order[-1]))
    lanes: dict[str, float] = {}
    leaving: dict[str, list[float]] = defaultdict(list)
    arriving: dict[str, list[float]] = defaultdict(list)
    for (a, b), wires in arcs.items():
        top, bottom = spans[a, b]
        for number, wire in enumerate(wires):
            lanes[wire.id] = y = round(top + (bottom - top) * (number + 0.5) / len(wires), 3)
            leaving[a].append(y)
            arriving[b].append(y)
    ys = {}
    for key in order:
        fewest = min(filter(None, (arriving[key], leaving[key])), key=len)
        ys[key] = (min(fewest) + max(fewest)) / 2
    # How far from a body's centre its wires are still curving towards their lanes.
    outs, ins = (
        {key: _curve(piece, key, ys[key], side[key]) for key in order} for side in (leaving, arriving)
    )
    lengths = {}
    for (a, b), wires in arcs.items():
        label = max((wire.label_width for wire in wires), default=0)
        rims = piece.sizes[a][0] / 2, piece.sizes[b][0] / 2
        level = max(min(_LEVEL, gap / 1.5) if wires else 0, label + 8) + 10 * (label > 0 and not ins[b])
        curved = max(outs[a], rims[0]) + level + max(ins[b], rims[1])
        shown = max((_shown_length(wire, gap) for wire in wires), default=0)
        lengths[a, b] = max(curved, sum(rims) + shown) if outs[a] or ins[b] or label else sum(rims) + shown
    xs = _spaced(lengths)
    _lengthen_curves(outs, ins, {arc: xs[arc[1]] - xs[arc[0]] - lengths[arc] for arc in arcs})
    points = {key: complex(xs[key], ys[key]) for key in piece.sizes}
    for (a, b), wires in arcs.items():
        for wire in wires:
            y = lanes[wire.id]
            bends = [complex(xs[a] + outs[a], y)] * (y != ys[a]) + [complex(xs[b] - ins[b], y)] * (y != ys[b])
            points |= wire.bent(bends[:: 1 if wire.tail == a else -1])
    return points


def _shown_length(wire: Wire, gap: float) -> float:
    if wire.tentacle:
        return gap * (0.85 if wire.text else 0.45)
    return max(1.3 * gap, wire.label_width + 28 if wire.text else 0)


def _spans(
    piece: Diagram, embedding: nx.PlanarEmbedding, arcs: Mapping[_Arc, list[Wire]], outer: _Arc
) -> dict[_Arc, tuple[float, float]]:
    """The top and bottom of each arc's rectangle. The ``outer`` arc has the topmost, over the whole width."""
    faces: dict[_Arc, int] = {}
    for side in embedding.edges:
        if side not in faces:
            ring = embedding.traverse_face(*side)
            faces |= dict.fromkeys(pairwise([*ring, ring[0]]), len(faces))
    between = {(a, b): (-1 if (a, b) == outer else faces[a, b], faces[b, a]) for a, b in arcs}
    if len(arcs) == 1:
        between[outer] = (-1, 0)
    heights: dict[tuple[int, int], float] = defaultdict(float)
    for arc, wires in arcs.items():
        tallest = max(piece.sizes[key][1] + 12 for key in arc if key not in outer) if arc != outer else 0
        heights[between[arc]] = max(heights[between[arc]], _LANE * len(wires), tallest if wires else 0, 1e-3)
    ys = _spaced(heights)
    return {arc: (ys[above], ys[below]) for arc, (above, below) in between.items()}


def _spaced(lengths: Mapping[tuple[_Key, _Key], float]) -> dict[_Key, float]:
    """Coordinates that give each arc at least its length. A short path shares its slack among its arcs."""
    arcs = nx.DiGraph(list(lengths))
    order = list(nx.topological_sort(arcs))
    before: dict[_Key, float] = {}
    after: dict[_Key, float] = {}
    for key in order:
        before[key] = max((before[other] + lengths[other, key] for other in arcs.pred[key]), default=0)
    for key in reversed(order):
        after[key] = max((after[other] + lengths[key, other] for other in arcs.succ[key]), default=0)
    total = max(before.values())
    return {key: total * before[key] / (before[key] + after[key]) for key in order}


def _curve(piece: Diagram, key: str, y: float, lanes: Sequence[float]) -> float:
    climb = max((abs(lane - y) for lane in lanes), default=0)
    return piece.sizes[key][0] / 2 + min(_LEAST_CURVE + 0.4 * climb, _LONGEST_CURVE) if climb else 0


def _lengthen_curves(outs: dict[str, float], ins: dict[str, float], slack: Mapping[_Arc, float]) -> None:
    """Curves are gentler where all of a body's wires have room to spare."""
    for end, curves in enumerate((outs, ins)):
        spare: dict[str, float] = {}
        for arc, length in slack.items():
            spare[arc[end]] = min(spare.get(arc[end], 2 * curves[arc[end]]), length / 2)
        for key, length in spare.items():
            curves[key] += length
