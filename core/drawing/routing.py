"""The curve of one wire: from rim to rim, through its bends."""

import cmath
import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from core.drawing.contacts import Route

_TOLERANCE = 1.5
_PETAL = 34


class PlacedBody(NamedTuple):
    """A node or a box in its place."""

    centre: complex
    width: float
    height: float
    square: bool = False

    def rim(self, towards: complex) -> complex:
        """Where a ray from the centre leaves a rectangle, or a shape with round ends."""
        ray = direction(towards - self.centre)
        dx, dy, radius = abs(ray.real) + 1e-9, abs(ray.imag) + 1e-9, self.height / 2
        if self.square:
            return self.centre + ray * min(self.width / 2 / dx, radius / dy)
        straight = self.width / 2 - radius
        if radius / dy * dx <= straight:
            return self.centre + ray * radius / dy
        return self.centre + ray * (straight * dx + math.sqrt(max(radius**2 - (straight * dy) ** 2, 0)))

    def covers(self, point: complex, margin: float = 0) -> bool:
        offset = point - self.centre
        return abs(offset.real) < self.width / 2 + margin and abs(offset.imag) < self.height / 2 + margin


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


def length_of(route: Route) -> float:
    return sum(abs(b - a) for a, b in pairwise(route[::3]))


def point_after(route: Route, distance: float) -> tuple[complex, complex]:
    """Like ``point_on``, for about this far from the start."""
    for at in range(0, len(route) - 1, 3):
        span = abs(route[at + 3] - route[at])
        if distance < span:
            return point_on(route[at : at + 4], distance / span)
        distance -= span
    return point_on(route, 1)


def simplified(points: Sequence[complex]) -> list[complex]:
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


def doubles_back(stops: Sequence[complex]) -> bool:
    """Whether a line through these points advances in no one direction, or retreats on the way to its end."""
    chord = direction(stops[-1] - stops[0])
    along = [(stop / chord).real for stop in stops]
    along = along[along.index(min(along)) : along.index(max(along)) + 1]
    return any(b < a - 2 for a, b in pairwise(along)) or turning(stops) > math.pi + 0.02


def turning(stops: Sequence[complex]) -> float:
    """The widest angle between two stretches of a line through these points."""
    chord = direction(stops[-1] - stops[0])
    angles = [cmath.phase((b - a) / chord) for a, b in pairwise(stops) if abs(b - a) > 1]
    return max(angles, default=0) - min(angles, default=0)


@lru_cache(maxsize=8192)
def route_through(tail: PlacedBody, head: PlacedBody, bends: tuple[complex, ...]) -> Route:
    """A smooth curve. Its ends are parabolas, so that curves which fan out of a node never cross."""
    bends = tuple(bend for bend in bends if not (tail.covers(bend, 1) or head.covers(bend, 1)))
    if not bends:
        start, end = tail.rim(head.centre), head.rim(tail.centre)
        return start, (2 * start + end) / 3, (start + 2 * end) / 3, end
    stops = (tail.centre, *bends, head.centre)
    headings = list(map(_heading, stops, bends, stops[2:]))
    route = _parabola(tail, bends[0], headings[0])
    for (a, leaving), (b, arriving) in pairwise(zip(bends, headings, strict=True)):
        route += (a + _part_along(b - a, leaving) / 3, b - _part_along(b - a, arriving) / 3, b)
    return route + _parabola(head, bends[-1], -headings[-1])[-2::-1]


def _heading(before: complex, bend: complex, after: complex) -> complex:
    """A level stretch stays level to its ends."""
    for stretch in (bend - before, after - bend):
        if abs(stretch.imag) < 1e-6 < abs(stretch.real):
            return direction(stretch.real)
    return direction(after - before)


def _part_along(vector: complex, heading: complex) -> complex:
    return heading * max(0, (vector / heading).real)


def _parabola(body: PlacedBody, bend: complex, heading: complex) -> Route:
    control = bend - _part_along(bend - body.centre, heading) / 2
    if body.covers(control, 2):
        control = (body.rim(bend) + bend) / 2
    start = body.rim(control)
    return start, (start + 2 * control) / 3, (2 * control + bend) / 3, bend


def loop_routes(body: PlacedBody, count: int, taken: Sequence[complex]) -> list[Route]:
    """Loops, fanned out in the widest gap between the directions in which the node's other wires leave."""
    angles = sorted(map(cmath.phase, taken)) or [math.pi / 2]
    start, end = max(pairwise([*angles, angles[0] + math.tau]), key=lambda pair: round(pair[1] - pair[0], 6))
    step = (end - start) / (count + 1)
    opening = cmath.rect(1, min(0.55, 0.45 * step))
    routes: list[Route] = []
    for number in range(1, count + 1):
        out = cmath.rect(1, start + number * step)
        a, b = body.rim(body.centre + out / opening), body.rim(body.centre + out * opening)
        routes.append((a, a + _PETAL * out / opening, b + _PETAL * out * opening, b))
    return routes
