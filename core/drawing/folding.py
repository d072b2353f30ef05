"""Folds parts of a laid-out graph back into the boxes that they came from.

A box with two nodes lies along a path through its part, and any other box in a clear spot near its part.
"""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from core.drawing.contacts import Lines, Rectangles, Route, crossings, overlaps, touches
from core.drawing.diagram import Diagram, Points, Wire
from core.drawing.placement.settle import settle
from core.drawing.routing import PlacedBody, direction, route_through, turning
from core.drawing.wiring import Wiring
from core.grammar.derivation import Derivation, Slot

_MOST_TIDIED = 40
_SHARP = 2.0

Course = tuple[list[complex], complex, list[complex]]
"""The bends of a box's first tentacle, its centre, and the bends of its second."""


def folded(whole: Derivation, last: Diagram, points: Points, stage: Derivation, form: Diagram) -> Points:
    """Points for ``form``, the diagram of ``stage``, from those of ``last``, the diagram of ``whole``."""
    placed = {key: points[key] for key in form.sizes if key in points and key in last.sizes}
    for key, wires in form.wires.items():
        if key in last.wires:
            for wire in wires:
                placed |= wire.bent(wire.bends(points))
    options: dict[str, list[Course]] = {}
    loose = []
    for slot in stage.open_slots:
        if (key := f"b{slot.id}") in placed:
            continue
        ends = [f"n{node}" for node in slot.nodes]
        inner, wires = _part(whole, last, slot.id)
        path = _path(wires, points, *ends) if len(ends) == 2 else None
        if path:
            spots = [points[body] for body in inner] + [bend for wire in wires for bend in wire.bends(points)]
            options[key] = list(_courses(form, key, ends, path, spots if len(wires) > 1 else []))
        else:
            placed[key] = _near([points[body] for body in inner], [points[end] for end in ends])
            loose.append(key)
    if options:
        choose_courses(form, placed, options, loose)
    return settle(form, placed, loose)


def courses_in_part(
    whole: Derivation, last: Diagram, points: Points, slot: Slot, form: Diagram
) -> tuple[list[Course], complex, set[str]]:
    """For one box of ``form``: any courses along its part, a spot near that part, and the ids in the part."""
    ends = [f"n{node}" for node in slot.nodes]
    inner, wires = _part(whole, last, slot.id)
    path = _path(wires, points, *ends) if len(ends) == 2 else None
    return (
        list(_courses(form, f"b{slot.id}", ends, path, [])) if path else [],
        _near([points[body] for body in inner], [points[end] for end in ends]),
        {*inner, *(wire.id.partition("/")[0] for wire in wires)},
    )


def _part(whole: Derivation, last: Diagram, slot: int) -> tuple[list[str], list[Wire]]:
    """The bodies and wires that a slot has become, those of its own rule first."""
    applied, slots = whole.applications, whole.slots
    bodies: list[str] = []
    wires: list[Wire] = []
    waiting = [slot]
    for current in waiting:
        if made := applied.get(current):
            bodies += (f"n{node}" for node in made.nodes[len(slots[current].nodes) :])
            keys = [f"e{edge}" for edge in made.edges]
            waiting += made.children
        else:
            keys = [f"b{current}"]
        bodies += (key for key in keys if key in last.sizes)
        wires += (wire for key in keys for wire in last.wires.get(key, ()))
    return bodies, wires


def _near(inner: Sequence[complex], ends: Sequence[complex]) -> complex:
    """Of the part's bodies, the nearest to the box's nodes."""
    if not ends:
        return sum(inner) / len(inner) if inner else 0j
    middle = sum(ends) / len(ends)
    return min(inner, key=lambda point: round(abs(point - middle), -1), default=middle)


def _path(wires: Sequence[Wire], points: Points, start: str, end: str) -> list[complex] | None:
    """The points of a short path from one node to the other."""
    onwards: dict[str, list[tuple[str, list[complex]]]] = defaultdict(list)
    for wire in wires:
        stops = [points[wire.tail], *wire.bends(points), points[wire.head]]
        onwards[wire.tail].append((wire.head, stops))
        onwards[wire.head].append((wire.tail, stops[::-1]))
    came: dict[str, tuple[str, list[complex]]] = {}
    queue: list[tuple[float, int, str, str, list[complex]]] = [(0, 0, start, "", [])]
    pushed = 0
    while queue and end not in came:
        length, _, key, before, stops = heapq.heappop(queue)
        if key not in came:
            came[key] = before, stops
            for other, stops in onwards[key]:
                pushed += 1
                longer = length + sum(abs(b - a) for a, b in pairwise(stops))
                heapq.heappush(queue, (round(longer, 3), pushed, other, key, stops))
    if end not in came:
        return None
    backwards = [points[end]]
    while end != start:
        end, stops = came[end]
        backwards += stops[-2::-1]
    return backwards[::-1]


def _courses(
    form: Diagram, key: str, ends: Sequence[str], path: list[complex], spots: Sequence[complex]
) -> Iterator[Course]:
    """Plain courses through the middle of the part, then places on the path. The last one is the safest."""
    start, *bends, end = path
    if spots:
        xs, ys = [spot.real for spot in spots], [spot.imag for spot in spots]
        middle = complex(min(xs) + max(xs), min(ys) + max(ys)) / 2
        halfway, side = (start + end) / 2, 1j * direction(end - start)
        aside = ((middle - halfway) / side).real
        if abs(aside) < 10 or min(ys) <= halfway.imag <= max(ys):
            yield [], halfway, []
        yield [], halfway + side * aside, []
        if len(bends) > 1:
            first, last = complex(bends[0].real, middle.imag), complex(bends[-1].real, middle.imag)
            yield [first], (first + last) / 2, [last]
    box = PlacedBody(0j, *form.sizes[key])
    places = []
    for index, (a, b) in enumerate(pairwise(path)):
        level = abs((b - a).imag) < 1e-6
        for share in (0.5, 0.35, 0.65, 0.2, 0.8, 1)[: 6 - (index == len(bends))]:
            centre = a + share * (b - a)
            before, after = (
                [p for p in part if not box.covers(p - centre, 1)] for part in (bends[:index], bends[index:])
            )
            unevenness = abs(abs(centre - start) - abs(centre - end)) / abs(end - start or 1)
            places.append((unevenness + abs(share - 0.5) / 2 - 0.7 * level, (before, centre, after)))
    places.sort(key=lambda place: place[0])
    yield from (course for _, course in places[:8])
    if bends:  # Where a path turns round, the box hides the turn.
        far = max(range(len(bends)), key=lambda at: abs(bends[at] - start) + abs(bends[at] - end))
        yield bends[:far], bends[far], bends[far + 1 :]
    yield places[0][1]


def _along(form: Diagram, key: str, course: Course) -> Points:
    first, second = form.wires[key]
    return {key: course[1]} | first.bent(course[0]) | second.bent(course[2])


def choose_courses(form: Diagram, placed: Points, options: dict[str, list[Course]], loose: list[str]) -> None:
    """Put each box in ``placed``, on the first of its courses that is clear of everything else."""
    for key, courses in options.items():
        placed |= _along(form, key, courses[-1])
    wiring = Wiring(form, placed, detours=False)
    if not wiring.checked:
        return
    number = {wire.id: index for index, wire in enumerate(wiring.wires)}
    place = {key: index for index, key in enumerate(form.sizes)}
    unplaced = [number[wire.id] for key in loose for wire in form.wires[key]]
    frames, lines = wiring.frames, wiring.lines.where(~np.isin(wiring.lines.owners, unplaced))
    for key, courses in list(options.items())[:_MOST_TIDIED]:
        first, second = form.wires[key]
        start, end = wiring.bodies[first.tail], wiring.bodies[second.head]
        routes: list[Route] = []
        for before, centre, after in courses:
            box = wiring.bodies[key]._replace(centre=centre)
            routes += [route_through(start, box, tuple(before)), route_through(box, end, tuple(after))]
        own, others = (
            Lines.along(routes),
            lines.where(~np.isin(lines.owners, [number[first.id], number[second.id]])),
        )
        boxes = Rectangles.of([centre for _, centre, _ in courses], [frames.sizes[place[key]]] * len(courses))
        unseen = [place[other] for other in (key, *loose)]
        turns = (max(turning([start.centre, *b, c]), turning([c, *a, end.centre])) for b, c, a in courses)
        costs = np.array([9.0 * (turn > math.pi) + 0.5 * (turn > _SHARP) for turn in turns])
        costs[touches(others, boxes.grown(3))[1]] += 4
        at, bodies = overlaps(boxes.grown(4), frames)
        costs[at[~np.isin(bodies, unseen)]] += 4
        at, bodies = touches(own, frames.grown(3))
        costs[at[~np.isin(bodies, [*unseen, place[first.tail], place[second.head]])] // 2] += 4
        np.add.at(costs, crossings(own, others)[0] // 2, 1)
        best = int(costs.argmin())
        for wire, route in zip((first, second), routes[2 * best :], strict=False):
            lines = lines.replaced(number[wire.id], route)
            for bend in wire.bent(wire.bends(placed)):
                del placed[bend]
        frames.centres[place[key]] = courses[best][1]
        placed |= _along(form, key, courses[best])
