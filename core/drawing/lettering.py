"""Finds a clear place for each text outside the bodies: captions, tentacles' numbers, names and hydrogens."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from core.drawing.contacts import Rectangles, Route, overlaps, touches
from core.drawing.diagram import LABEL_GAP, LABEL_SIZE, SMALL_SIZE, Node, Wire
from core.drawing.routing import PlacedBody, direction, length_of, point_after, point_on
from core.drawing.scene import shortened, text_width
from core.drawing.wiring import Wiring

BADGE = 16
_MOST_MOVED = 300
_SIDES = (1j, -1j, 1 + 0j, -1 + 0j, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j)
_SHARES = (0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82)


class _Tag(NamedTuple):
    """A text that may lie on the wire and touch the body with these indices. Its best place comes first."""

    key: str
    size: complex
    places: Iterator[complex]
    wire: int = -1
    body: int = -1


class Lettering:
    """``places`` has the centre of each text, and ``clashes`` counts those for which no place was clear.

    A wire's text has the wire's id. A node's have ``name:{id}``, ``hydrogens:{id}`` and ``badge:{id}``.
    """

    def __init__(self, wiring: Wiring) -> None:
        self._wiring, self._tags = wiring, list(_tags(wiring))
        self.frames = Rectangles.of(
            [next(tag.places) for tag in self._tags], [tag.size for tag in self._tags]
        )
        self._wires = np.array([tag.wire for tag in self._tags], int)
        self._bodies = np.array([tag.body for tag in self._tags], int)
        self.clashes = 0
        if self._tags and wiring.checked:
            self._resolve()
        self.places = dict(zip((tag.key for tag in self._tags), self.frames.centres.tolist(), strict=True))

    def _resolve(self) -> None:
        wiring, everyone = self._wiring, np.arange(len(self._tags))
        arrows = zip(wiring.wires, wiring.routes, strict=True) if wiring.diagram.directed else ()
        tips = [route[-1] - 4 * direction(route[-1] - route[-2]) for w, route in arrows if not w.tentacle]
        self._solid = Rectangles(*map(np.append, wiring.frames, Rectangles.of(tips, [6 + 6j] * len(tips))))
        options: dict[int, np.ndarray] = {}
        for sweep in range(3):
            clashing = np.flatnonzero(self._costs(everyone, self.frames))
            self.clashes = len(clashing)
            if not 0 < self.clashes <= _MOST_MOVED or sweep == 2:
                return
            for index in clashing.tolist():
                tag = self._tags[index]
                if index not in options:
                    options[index] = np.array([self.frames.centres[index], *islice(tag.places, 40)])
                places = options[index]
                costs = self._costs(
                    np.full(len(places), index), Rectangles(places, np.full(len(places), tag.size))
                )
                self.frames.centres[index] = places[costs.argmin()]

    def _costs(self, tags: np.ndarray, frames: Rectangles) -> np.ndarray:
        """What each of these tags would hide in the frame that goes with it."""
        costs = np.zeros(len(tags))
        wires, at = touches(self._wiring.lines, frames.grown(1))
        costs[at[wires != self._wires[tags[at]]]] += 1
        at, bodies = overlaps(frames, self._solid)
        costs[at[bodies != self._bodies[tags[at]]]] += 2
        at, others = overlaps(frames, self.frames)
        costs[at[others != tags[at]]] += 3
        return costs


def _size(text: str, size: float = SMALL_SIZE) -> complex:
    return complex(text_width(text, size) + 1, size + 1)


def _tags(wiring: Wiring) -> Iterator[_Tag]:
    diagram = wiring.diagram
    for index, node in enumerate(diagram.nodes):
        body = wiring.bodies[node.id]
        if node.hydrogens:
            size = _size(node.hydrogens, LABEL_SIZE)
            yield _Tag(f"hydrogens:{node.id}", size, _beside_atom(wiring, node, size), body=index)
        if node.external and any(label.caption for label in diagram.labels[node.id]):
            yield _Tag(f"badge:{node.id}", (BADGE - 3) * (1 + 1j), _at_corners(body), body=index)
        if node.name:
            size = _size(shortened(node.name))
            yield _Tag(f"name:{node.id}", size, _around(body, size, _pull(wiring, node)))
    for index, (wire, route) in enumerate(zip(wiring.wires, wiring.routes, strict=True)):
        if wire.text:
            size = _size(wire.text)
            yield _Tag(wire.id, size, _on_wire(wire, route, size), wire=index)


def _clear_of(point: complex, away: complex, size: complex, gap: float) -> complex:
    """The centre of a rectangle that stands off from a line through the point, square to ``away``."""
    return point + away * ((abs(away.real) * size.real + abs(away.imag) * size.imag) / 2 + gap)


def _on_wire(wire: Wire, route: Route, size: complex) -> Iterator[complex]:
    length = length_of(route)
    if wire.tail == wire.head:  # A loop is too small to be written across.
        for share in (0.5, 0.35, 0.65):
            point = point_on(route, share)[0]
            out = direction(point - (route[0] + route[-1]) / 2)
            yield from (_clear_of(point, out * turn, size, 2) for turn in (1, 0.8 + 0.6j, 0.8 - 0.6j))
    elif wire.tentacle:
        outwards = route[::-1] if wire.text == "1" else route
        for distance in (9, 15, 22, 32, 45):
            point, heading = point_after(outwards, min(distance, 0.7 * length))
            above = heading * (-1j if heading.real >= 0 else 1j)
            yield from (_clear_of(point, above, size, 1.5), _clear_of(point, -above, size, 1.5))
        yield from (point_after(outwards, share * length)[0] for share in _SHARES)
    else:
        for share in _SHARES:
            yield point_after(route, share * length)[0]
        yield from route[3:-1:3][:8]
        for share in _SHARES:
            point, heading = point_after(route, share * length)
            yield from (_clear_of(point, side * heading, size, 1) for side in (-1j, 1j))


def _pull(wiring: Wiring, node: Node) -> complex:
    """The sum of the directions in which a node's neighbours lie."""
    centre, others = wiring.bodies[node.id].centre, wiring.diagram.neighbours[node.id]
    return sum(direction(wiring.bodies[other].centre - centre) for other in others) + 0j


def _around(body: PlacedBody, size: complex, pull: complex) -> Iterator[complex]:
    """The side that the neighbours leave free comes first."""
    sides = sorted(_SIDES, key=lambda side: round((pull / direction(side)).real))
    for gap in (2, 7):
        for away in sides:
            across, down = (
                (max(body.width, 4) + size.real) / 2 + gap,
                (max(body.height, 4) + size.imag) / 2 + gap,
            )
            yield body.centre + complex(away.real * across, away.imag * down)


def _at_corners(body: PlacedBody) -> Iterator[complex]:
    for x, y in ((-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1.3), (0, 1.3)):
        yield body.centre + complex(x * (body.width / 2 - 1), y * (body.height / 2 + 1))


def _beside_atom(wiring: Wiring, node: Node, size: complex) -> Iterator[complex]:
    """Hydrogens go on the side that the bonds leave free, as in OH and HO."""
    body, others = wiring.bodies[node.id], wiring.diagram.neighbours[node.id]
    pull = _pull(wiring, node)
    across = (body.width - LABEL_GAP + size.real) / 2 - 0.5
    level = [across, -across][:: -1 if pull.real > 0.1 else 1]
    upright = [LABEL_SIZE * 1j, -LABEL_SIZE * 1j][:: -1 if pull.imag > 0 else 1]
    between = len(others) > 1 and abs(pull.imag) > 1.5 * abs(pull.real)
    return (body.centre + offset for offset in ([*upright, *level] if between else [*level, *upright]))
