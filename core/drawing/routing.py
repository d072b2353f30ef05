"""The course of each wire: from rim to rim, apart from its parallels and around what is in the way."""

import cmath
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count, pairwise, takewhile

from core.drawing.diagram import Diagram, Wire

Route = tuple[complex, ...]
"""The points of a cubic Bézier path."""

_MOST_CHECKS = 6000
_LANE = 15
_LABELLED_LANE = 22
_WIDEST_BUNDLE = 150
_MOST_PLAIN_BENDS = 8
_TOLERANCE = 2


def direction(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def point_on(route: Route, fraction: float) -> tuple[complex, complex]:
    """The point at this fraction of the route's segments, and the direction of travel there."""
    segments = len(route) // 3
    index = min(int(fraction * segments), segments - 1)
    t = fraction * segments - index
    a, b, c, d = route[3 * index : 3 * index + 4]
    s = 1 - t
    point = s**3 * a + 3 * s * t * (s * b + t * c) + t**3 * d
    return point, direction(s * s * (b - a) + 2 * s * t * (c - b) + t * t * (d - c))


def _simplified(points: Sequence[complex]) -> list[complex]:
    """Leave out the points that a line can do without (Douglas and Peucker, 1973)."""
    kept, ahead = [0], [len(points) - 1]
    while ahead:
        first, last = kept[-1], ahead[-1]
        along = direction(points[last] - points[first])
        aside = ((abs(((points[at] - points[first]) / along).imag), at) for at in range(first + 1, last))
        distance, farthest = max(aside, default=(0, 0))
        if distance > _TOLERANCE:
            ahead.append(farthest)
        else:
            kept.append(ahead.pop())
    return [points[at] for at in kept]


class Router:
    """Routes all wires of a diagram. With ``detours``, a wire bends around a node that it would cross."""

    def __init__(self, diagram: Diagram, points: Mapping[str, complex], detours: bool) -> None:
        self.diagram, self.points = diagram, points
        self.square = {link.id for link in diagram.links if link.nonterminal}
        self.detours = detours and len(diagram.sizes) * len(diagram.wires) <= _MOST_CHECKS
        self.obstacles = [(key, points[key], max(size) / 2 + 4) for key, size in diagram.sizes.items()]

    def routes(self) -> dict[str, Route]:
        routes = {}
        bundles: dict[tuple[str, str], list[Wire]] = defaultdict(list)
        for wire in (wire for wires in self.diagram.wires.values() for wire in wires):
            keys = takewhile(self.points.__contains__, map(wire.bend_key, count()))
            if bends := [self.points[key] for key in keys]:
                routes[wire.id] = self._through(wire, bends)
            else:
                bundles[min(wire.tail, wire.head), max(wire.tail, wire.head)].append(wire)
        labelled = {link.id for link in self.diagram.links if link.caption}
        for (first, second), wires in bundles.items():
            if first == second:
                routes |= self._loops(first, wires)
                continue
            lane = _LABELLED_LANE if any(wire.id in labelled for wire in wires) else _LANE
            bulges = self._bulges(first, second, len(wires), min(lane, _WIDEST_BUNDLE / len(wires)))
            for wire, bulge in zip(wires, bulges, strict=True):
                routes[wire.id] = self._arc(first, second, bulge)[:: 1 if wire.tail == first else -1]
        return routes

    def _rim(self, key: str, towards: complex) -> complex:
        """Where a ray from the centre leaves a box, or a node with round ends."""
        centre = self.points[key]
        width, height = self.diagram.sizes[key]
        ray = direction(towards - centre)
        dx, dy, radius = abs(ray.real) + 1e-9, abs(ray.imag) + 1e-9, height / 2
        if key in self.square:
            return centre + ray * min(width / 2 / dx, radius / dy)
        straight = width / 2 - radius
        if radius / dy * dx <= straight:
            return centre + ray * radius / dy
        return centre + ray * (straight * dx + math.sqrt(max(radius**2 - (straight * dy) ** 2, 0)))

    def _arc(self, first: str, second: str, bulge: float) -> Route:
        a, b = self.points[first], self.points[second]
        side = 1j * direction(b - a)
        apex = (a + b) / 2 + side * bulge
        aim = apex + side * bulge * 0.7
        start, end = self._rim(first, aim), self._rim(second, aim)
        lift = side * ((apex - (start + end) / 2) / side).real * 4 / 3
        reach = (end - start) * (0.25 if bulge else 1 / 3)
        return start, start + reach + lift, end - reach + lift, end

    def _bulges(self, first: str, second: str, number: int, lane: float) -> list[float]:
        even = [(index - (number - 1) / 2) * lane for index in range(number)]
        if not self.detours:
            return even
        a, span = self.points[first], self.points[second] - self.points[first]
        length = abs(span)
        if length < 1:
            return even
        between = [
            (4 * at.real * (1 - at.real), at.imag * length, radius)
            for key, point, radius in self.obstacles
            if 0.02 < (at := (point - a) / span).real < 0.98 and key not in (first, second)
        ]

        def clear(bulge: float) -> bool:
            return all(abs(bulge * rise - aside) > radius for rise, aside, radius in between)

        if all(map(clear, even)):
            return even
        lanes = [sign * step * lane for step in range(1, number + 5) for sign in (-1, 1)]
        free = [bulge for bulge in (0.0, *lanes) if clear(bulge)]
        return sorted(free[:number]) if len(free) >= number else even

    def _through(self, wire: Wire, bends: Sequence[complex]) -> Route:
        """A smooth curve through the bends."""
        if len(bends) > _MOST_PLAIN_BENDS:
            bends = _simplified(bends)
        stops = [self._rim(wire.tail, bends[0]), *bends, self._rim(wire.head, bends[-1])]
        headings = [
            direction(b - a) for a, b in zip([stops[0], *stops], [*stops[1:], stops[-1]], strict=False)
        ]
        route = [stops[0]]
        for (a, leaving), (b, arriving) in pairwise(zip(stops, headings, strict=True)):
            reach = abs(b - a) / 3
            route += [a + leaving * reach, b - arriving * reach, b]
        return tuple(route)

    def _loops(self, key: str, wires: Sequence[Wire]) -> dict[str, Route]:
        """Petals, fanned out in the widest gap between the node's other wires."""
        centre = self.points[key]
        angles = sorted(
            cmath.phase(self.points[wire.head if wire.tail == key else wire.tail] - centre)
            for others in self.diagram.wires.values()
            for wire in others
            if (wire.tail == key) != (wire.head == key)
        ) or [math.pi / 2]
        start, end = max(pairwise([*angles, angles[0] + math.tau]), key=lambda pair: pair[1] - pair[0] + 1e-6)
        step = (end - start) / (len(wires) + 1)
        opening = cmath.rect(1, min(0.55, step / 2))
        routes: dict[str, Route] = {}
        for number, wire in enumerate(wires, 1):
            out = cmath.rect(1, start + number * step)
            a, b = self._rim(key, centre + out / opening), self._rim(key, centre + out * opening)
            routes[wire.id] = (a, a + 34 * out / opening, b + 34 * out * opening, b)
        return routes
