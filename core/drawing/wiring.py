"""The courses of all wires: apart from their parallels, and around the bodies in their way."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import count, islice, product

import numpy as np

from core.drawing.contacts import Lines, Rectangles, Route, crossings, overlaps, touches
from core.drawing.diagram import Diagram, Points, Wire
from core.drawing.routing import PlacedBody, direction, doubles_back, loop_routes, point_on, route_through

MOST_CHECKED = 1500
"""With more bodies than this, or twice as many wires, nothing looks for collisions."""

_LANE = 20
_LABELLED_LANE = 26
_WIDEST_BUNDLE = 240
_CLEARANCE = 2.5
_MOST_DETOURS = 400

_Bends = tuple[complex, ...]


class Wiring:
    """Routes a diagram whose bodies all have points. ``routes`` and ``bends`` follow ``diagram.all_wires``.

    With ``detours``, a wire that would pass through a body or double back is given other bends.
    """

    def __init__(self, diagram: Diagram, points: Mapping[str, complex], *, detours: bool = True) -> None:
        self.diagram, self.wires = diagram, diagram.all_wires
        shapes = diagram.shapes
        self.bodies = {
            k: PlacedBody(points[k], *size, shapes[k] == "square") for k, size in diagram.sizes.items()
        }
        self.checked = len(self.bodies) <= MOST_CHECKED and len(self.wires) <= 2 * MOST_CHECKED
        self.bends = [wire.bends(points) for wire in self.wires]
        self._bundles: dict[frozenset[str], list[int]] = defaultdict(list)
        for index, wire in enumerate(self.wires):
            self._bundles[frozenset((wire.tail, wire.head))].append(index)
        for ends, bundle in self._bundles.items():
            if len(bundle) > 1 and len(ends) == 2:
                self._fan_out(bundle)
        self.routes = list(map(self._route, self.wires, self.bends))
        self._add_loops()
        if detours and self.checked and (astray := self._astray()):
            for index in astray[:_MOST_DETOURS]:
                self._detour(index)
            self._add_loops()
            del self.lines

    @property
    def points(self) -> Points:
        """The bodies and the bends, from which the same routes follow."""
        points = {key: body.centre for key, body in self.bodies.items()}
        for wire, bends in zip(self.wires, self.bends, strict=True):
            points |= wire.bent(bends)
        return points

    @cached_property
    def lines(self) -> Lines:
        return Lines.along(self.routes)

    @cached_property
    def frames(self) -> Rectangles:
        """The bodies' rectangles. A bare corner of a molecule takes a little room too."""
        sizes = [complex(max(body.width, 4), max(body.height, 4)) for body in self.bodies.values()]
        return Rectangles.of([body.centre for body in self.bodies.values()], sizes)

    def count_faults(self) -> int:
        """Bodies that overlap, and wires that go astray."""
        first, second = overlaps(self.frames.grown(2), self.frames.grown(2))
        return int((first < second).sum()) + len(self._astray())

    def count_crossings(self) -> int:
        first, second = crossings(self.lines, self.lines)
        return int((first < second).sum())

    @cached_property
    def _ends(self) -> np.ndarray:
        place = {key: index for index, key in enumerate(self.bodies)}
        return np.array([(place[wire.tail], place[wire.head]) for wire in self.wires], int).reshape(-1, 2)

    def _route(self, wire: Wire, bends: _Bends) -> Route:
        return route_through(self.bodies[wire.tail], self.bodies[wire.head], bends)

    def _astray(self) -> list[int]:
        wires, bodies = touches(self.lines, self.frames.grown(_CLEARANCE))
        found = set(wires[(self._ends[wires] != bodies[:, None]).all(axis=1)].tolist())
        for index, (wire, bends) in enumerate(zip(self.wires, self.bends, strict=True)):
            if bends and doubles_back((self.bodies[wire.tail].centre, *bends, self.bodies[wire.head].centre)):
                found.add(index)
        return sorted(found)

    def _fan_out(self, bundle: list[int]) -> None:
        """Give each of the parallel wires that have no bends a lane of its own."""
        plain = [index for index in bundle if not self.bends[index]]
        a, b = (self.bodies[key].centre for key in self.wires[bundle[0]][1:3])
        side = 1j * direction(b - a)
        widest = max(self.wires[index].label_width for index in bundle)
        lane = max(_LABELLED_LANE, abs(side.real) * min(widest / 2 + 8, 50)) if widest else _LANE
        lane = min(lane, _WIDEST_BUNDLE / len(bundle))
        if len(plain) == len(bundle):
            bulges = [(number - (len(plain) - 1) / 2) * lane for number in range(len(plain))]
        else:
            taken = [
                point_on(self._route(self.wires[i], self.bends[i]), 0.5)[0] for i in bundle if self.bends[i]
            ]
            lanes = (sign * step * lane for step in count() for sign in ((-1, 1) if step else (1,)))
            free = (x for x in lanes if all(abs(((at - a) / side).real - x) > lane / 3 for at in taken))
            bulges = list(islice(free, len(plain)))
        for index, bulge in zip(plain, bulges, strict=True):
            self.bends[index] = ((a + b) / 2 + side * bulge,) if bulge else ()

    def _add_loops(self) -> None:
        for ends, bundle in self._bundles.items():
            if len(ends) == 1:
                (key,) = ends
                taken = [
                    route[1 if wire.tail == key else -2] - self.bodies[key].centre
                    for wire, route in zip(self.wires, self.routes, strict=True)
                    if (wire.tail == key) != (wire.head == key)
                ]
                for index, petal in zip(
                    bundle, loop_routes(self.bodies[key], len(bundle), taken), strict=True
                ):
                    self.routes[index], self.bends[index] = petal, ()

    def _detour(self, index: int) -> None:
        """Take the gentlest curve that meets no body, and among those one that crosses few wires."""
        wire = self.wires[index]
        if wire.tail == wire.head:
            return
        others = self.lines.where(self.lines.owners != index)
        bundle = self._bundles[frozenset((wire.tail, wire.head))]
        parallels = [point_on(self.routes[other], 0.5)[0] for other in bundle if other != index]
        best: tuple[float, _Bends] = (np.inf, ())
        for options in self._curves(wire):
            routes = [self._route(wire, bends) for bends in options]
            lines = Lines.along(routes)
            owners, bodies = touches(lines, self.frames.grown(_CLEARANCE + 0.5))
            costs = 0.15 * np.arange(len(options))
            costs[owners[~np.isin(bodies, self._ends[index])]] += 1000
            costs += [50 * any(abs(point_on(r, 0.5)[0] - at) < _LANE / 2 for at in parallels) for r in routes]
            clear = lines.where(costs[lines.owners] < 1000)
            costs += np.bincount(crossings(clear, others)[0], minlength=len(options))
            best = min(best, (costs.min(), options[costs.argmin()]), key=lambda option: option[0])
            if best[0] < 50:
                break
        self.bends[index] = best[1]
        self.routes[index] = self._route(wire, best[1])
        self.lines = self.lines.replaced(index, self.routes[index])

    def _curves(self, wire: Wire) -> Iterator[list[_Bends]]:
        """Arcs, and then curves with two bends, the gentlest first."""
        a, b = self.bodies[wire.tail].centre, self.bodies[wire.head].centre
        side = 1j * direction(b - a)
        bulges = [sign * step for step in (10, 18, 27, 38, 52, 70, 95) for sign in (-1, 1)]
        yield [(), *(((a + b) / 2 + side * bulge,) for bulge in bulges)]
        pairs = sorted(
            product((0, *bulges[2::4], *bulges[3::4]), repeat=2), key=lambda p: abs(p[0]) + abs(p[1])
        )
        for share in (0.3, 0.12):
            yield [(a + share * (b - a) + side * x, b - share * (b - a) + side * y) for x, y in pairs]
