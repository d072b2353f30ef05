"""Lays one connected piece out in several ways, and keeps the clearest."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from core.drawing.diagram import Diagram, Points, as_points, as_positions
from core.drawing.lettering import Lettering
from core.drawing.placement.graphviz import layered, springs, wire_length
from core.drawing.placement.lanes import is_flow, lanes_along, lanes_between, wire_order
from core.drawing.placement.molecules import depictions, squared_up
from core.drawing.routing import PlacedBody
from core.drawing.spreading import spread
from core.drawing.wiring import Wiring

_MOST_COMPARED = 250
"""A piece with more wires takes the first method that suits it."""
_MOST_LAYERED, _MOST_SPRUNG = 500, 700
_WIDEST_DOWNWARDS = 700
_ROOMIER = (1, 1.2, 1.5, 1.9, 2.5)
_MENDABLE = 4
"""Finding detours is slow, so a layout with this many more faults than the best so far is passed over."""


class RatedLayout(NamedTuple):
    """A finished layout. Its faults are bodies that overlap, wires astray and covered texts."""

    points: Points
    faults: int
    crossings: int

    @staticmethod
    def of(diagram: Diagram, points: Points) -> RatedLayout:
        wiring = Wiring(diagram, points)
        if not wiring.checked:
            return RatedLayout(wiring.points, 0, 0)
        return RatedLayout(
            wiring.points, wiring.count_faults() + Lettering(wiring).clashes, wiring.count_crossings()
        )

    @property
    def cost(self) -> int:
        return 4 * self.faults + self.crossings


def scaled(points: Points, factor: complex) -> Points:
    return {key: point * factor for key, point in points.items()}


def arrange(piece: Diagram, gap: float, wide: bool) -> Points:
    """The first layout that hides nothing and has no crossing, or else the one that comes nearest."""
    if len(piece.sizes) == 1:
        return dict.fromkeys(piece.sizes, 0j)
    best: RatedLayout | None = None
    least = math.inf
    for points in _Methods(piece, gap, wide).layouts():
        if points is None:
            continue
        if len(piece.all_wires) > _MOST_COMPARED:
            return Wiring(piece, points).points
        for factor in _ROOMIER:
            roomier = scaled(points, factor)
            if best and Wiring(piece, roomier, detours=False).count_faults() > _MENDABLE + least / 4:
                continue
            trial = RatedLayout.of(piece, roomier)
            # A tangle is not worth enlarging far, since its text then shrinks to fit a frame.
            if (cost := trial.cost * math.sqrt(factor) + 4 * trial.faults) < least:
                best, least = trial, cost
            if not trial.faults or trial.crossings > least:
                break
        if not least:
            break
    assert best
    return best.points


def lengths_of(piece: Diagram, gap: float) -> dict[tuple[str, str], float]:
    """The length that suits the wires between each two bodies. A hub's neighbours need room around it."""
    lengths: dict[tuple[str, str], float] = {}
    for wire in piece.all_wires:
        if wire.tail != wire.head:
            pair = (wire.head, wire.tail) if (wire.head, wire.tail) in lengths else (wire.tail, wire.head)
            crowd = 4 * max(len(piece.neighbours[key]) for key in pair)
            longer = lengths.get(pair, 0) + 10
            lengths[pair] = max(wire_length(piece, wire, gap), min(crowd, 400), min(longer, 200))
    return lengths


class _Methods:
    def __init__(self, piece: Diagram, gap: float, wide: bool) -> None:
        self.piece, self.gap, self.wide = piece, gap, wide
        self.ends = [node.id for node in sorted(piece.nodes, key=lambda node: node.external) if node.external]
        self.size = len(piece.sizes)
        self.pairs = sum(map(len, piece.neighbours.values())) // 2
        wires = [wire for wire in piece.all_wires if wire.tail != wire.head]
        heads, tails = {wire.head for wire in wires}, {wire.tail for wire in wires}
        self.sources = [key for key in piece.sizes if key not in heads]
        self.sinks = [key for key in piece.sizes if key not in tails]

    def layouts(self) -> Iterator[Points | None]:
        """The methods in the order in which people would expect their pictures."""
        piece, tree = self.piece, self.pairs < self.size
        if self.wide and tree and max(map(len, piece.neighbours.values())) <= 2:
            yield self._row()
        depicted = False
        for points in depictions(piece) if piece.molecule else ():
            depicted = True
            yield self._with_room(squared_up(piece, self._turned(points)), 10)
        if (
            depicted and not tree
        ):  # A chemist would rather see a bridge cross a ring than a molecule in layers.
            yield from map(self._springs, range(4))
            return
        order = wire_order(piece, (self.ends or self.sources or list(piece.sizes))[0])
        ring = not (self.ends or self.sources or self.sinks) and self.pairs == self.size
        ends_fit = self.ends in ([], [order[0]], [order[0], order[-1]])
        if piece.directed and not ring and ends_fit and is_flow(piece, order):
            yield lanes_along(piece, order, self.gap)
        can_layer = self.pairs <= min(2.5 * self.size, _MOST_LAYERED) or tree
        flows = piece.directed and can_layer and len(self.ends) <= 2 and (self.sources or self.sinks)
        large = len(piece.all_wires) > _MOST_COMPARED
        if flows and not (large and tree and min(len(self.sources), len(self.sinks)) > 1):
            yield from (self._layers(order, seed) for seed in range(4))
        if large and tree:
            yield self._layers(list(piece.distances(self._middle())), rooted=True)
        if large and self._is_series_parallel():
            yield self._lanes()
        yield from map(self._springs, range(4))
        if tree or (can_layer and not flows):
            yield self._layers(list(piece.distances(self._middle())), rooted=True)
        if self._is_series_parallel():
            yield self._lanes()

    def _farthest(self, key: str) -> str:
        return next(reversed(self.piece.distances(key)))

    def _middle(self) -> str:
        """A body halfway along a longest path, unless there is an external node to start from."""
        first = self._farthest(next(iter(self.piece.sizes)))
        there, back = self.piece.distances(first), self.piece.distances(self._farthest(first))
        return self.ends[0] if self.ends else min(there, key=lambda key: max(there[key], back[key]))

    def _row(self) -> Points | None:
        """A path in one line, with the first external node towards the left."""
        start = self.ends[0] if self.ends else (self.sources or list(self.piece.sizes))[0]
        order = list(self.piece.distances(self._farthest(start)))[::-1]
        if len(self.ends) > 1 and order.index(self.ends[0]) > order.index(self.ends[1]):
            order.reverse()
        return lanes_along(self.piece, order, self.gap)

    def _lanes(self) -> Points | None:
        first = self.ends[0] if self.ends else self._farthest(next(iter(self.piece.sizes)))
        if self.piece.directed and not self.ends and self.sources:
            first = self.sources[0]
        last = self.ends[1] if len(self.ends) > 1 else self._farthest(first)
        return lanes_between(self.piece, first, last, self.gap)

    def _is_series_parallel(self) -> bool:
        """Whether nothing is left once bodies with up to two neighbours are bypassed, again and again."""
        around = {key: set(others) for key, others in self.piece.neighbours.items()}
        waiting = list(around)
        for key in waiting:
            if key in around and len(others := around[key]) <= 2:
                del around[key]
                for other in others:
                    around[other] |= others - {other}
                    around[other].remove(key)
                waiting += others
        return not around

    def _layers(self, order: list[str], seed: int = 0, *, rooted: bool = False) -> Points:
        """What branches from one root hangs downwards, unless its labels would make that too wide."""
        widths = [self.piece.sizes[key][0] + 16 for key in self.sinks]
        narrow = sum(widths) <= _WIDEST_DOWNWARDS or max(widths) <= 45
        branches = rooted or len(self.sinks) > len(self.sources) == 1
        downwards = branches and narrow and not self.wide
        return layered(self.piece, order, self.gap, downwards=downwards, ends=self.ends, seed=seed)

    def _springs(self, seed: int) -> Points:
        lengths = lengths_of(self.piece, self.gap)
        program = "neato" if self.size <= _MOST_SPRUNG else "sfdp"
        points = springs(self.piece, lengths, program=program, seed=seed)
        typical = np.median([abs(points[a] - points[b]) / length for (a, b), length in lengths.items()])
        points = self._turned(scaled(points, 1 / float(typical or 1)))
        roomy = {key: (1.15 * width + 14, height + 16) for key, (width, height) in self.piece.sizes.items()}
        return as_points(spread(as_positions(points), roomy))

    def _turned(self, points: Points) -> Points:
        return turned(points, self.ends)

    def _with_room(self, points: Points, least: float) -> Points:
        """Enlarge until this much of every wire shows, beside its caption or number."""
        factor = 1.0
        for wire in self.piece.all_wires:
            a, b = (PlacedBody(points[key], *self.piece.sizes[key]) for key in (wire.tail, wire.head))
            if span := abs(b.centre - a.centre):
                hidden = abs(a.rim(b.centre) - a.centre) + abs(b.rim(a.centre) - b.centre)
                factor = max(factor, (hidden + least + wire.label_width + 6 * bool(wire.text)) / span)
        return scaled(points, min(factor, 3))


def turned(points: Points, ends: Sequence[str]) -> Points:
    """Lay the long axis flat, with early nodes on the left, or else point from the first end onwards."""
    at = np.array(list(points.values()))
    at -= at.mean()
    place = [list(points).index(key) for key in ends]
    if not place:
        at *= np.exp(-0.5j * np.angle((at**2).sum().round(6)))
        at = -at if at[0].real > 0 else at
    else:
        onwards = at[place[1]] if len(place) > 1 else 0
        at *= np.exp(-1j * np.angle(onwards - at[place[0]]))
        at = at.conj() if len(place) > 2 and at[place[2]].imag < at[place[0]].imag else at
    return dict(zip(points, at.tolist(), strict=True))
