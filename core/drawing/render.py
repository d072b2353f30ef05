"""Turns a diagram and its positions into shapes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from core.drawing.contacts import Route
from core.drawing.diagram import (
    LABEL_GAP,
    LABEL_SIZE,
    SMALL_SIZE,
    Diagram,
    Link,
    Node,
    Positions,
    as_points,
)
from core.drawing.lettering import BADGE, Lettering
from core.drawing.looks import BONDS
from core.drawing.palette import CLEAR, INK, MUTED, PAPER, SURFACE, box_colour, text_colour
from core.drawing.placement import layout
from core.drawing.routing import PlacedBody, direction, point_on
from core.drawing.scene import (
    LINE_WIDTH,
    Bezier,
    Box,
    Element,
    Polygon,
    Scene,
    Shape,
    Style,
    Text,
    shortened,
    text_width,
)
from core.drawing.wiring import Wiring
from core.numbers import plural

_ARROW_LENGTH = 8.5
_LINE_GAP = 4.6

_Places = Mapping[str, complex]


def draw_diagram(diagram: Diagram, positions: Positions | None = None, *, detours: bool = True) -> Scene:
    """Draw any diagram. What ``positions`` leaves out is laid out around the rest.

    Without ``detours``, an edge stays straight even where it crosses a node.
    """
    if positions is None or not diagram.sizes.keys() <= positions.keys():
        positions = layout(diagram, fixed=positions)
    wiring = Wiring(diagram, as_points(positions), detours=detours)
    places = Lettering(wiring).places
    routes = {wire.id: route for wire, route in zip(wiring.wires, wiring.routes, strict=True)}
    edges = [link for link in diagram.links if len(link.nodes) == 2 and not link.nonterminal]
    circles, circled = _aromatic_circles(wiring, edges)
    elements = []
    for link in edges:
        if link.id in circled:
            link = link._replace(look=link.look._replace(lines=1, dashed=False))
        inside = _inner_side(wiring, link) if diagram.molecule and link.look.lines == 2 else None
        elements.append(_edge(link, routes[link.id], diagram.directed, places.get(link.id), inside))
    elements += circles
    for link in diagram.links:
        if link.boxed:
            wires = diagram.wires[link.id]
            numbers = [(wire.text, places[wire.id]) for wire in wires if wire.text]
            elements.append(_box(link, wiring.bodies[link.id], [routes[wire.id] for wire in wires], numbers))
    for node in diagram.nodes:
        elements += _node(
            node, wiring.bodies[node.id], diagram.shapes[node.id], diagram.labels[node.id], places
        )
    boxes = sum(link.nonterminal for link in diagram.links)
    return Scene(tuple(elements), describe(len(diagram.nodes), len(diagram.wires) - boxes, boxes))


def describe(nodes: int, edges: int, boxes: int) -> str:
    counts = [plural(nodes, "node"), plural(edges, "edge"), plural(boxes, "nonterminal")]
    return ", ".join(counts if boxes else counts[:2])


def _aromatic_circles(wiring: Wiring, edges: Sequence[Link]) -> tuple[list[Element], set[str]]:
    """A circle in each ring of aromatic bonds, and the ids of those bonds."""
    aromatic = {frozenset(link.nodes): link for link in edges if link.look == BONDS["aromatic"]}
    circles, circled = {}, set()
    among = replace(wiring.diagram, links=tuple(aromatic.values()))
    for ends, link in aromatic.items() if wiring.diagram.molecule else ():
        ring = among.ring_through(link.nodes[0], link.nodes[1]) if len(ends) == 2 else []
        sides = [frozenset(pair) for pair in zip(ring, ring[1:] + ring[:1], strict=True)]
        if not ring:
            continue
        centre = sum(wiring.bodies[key].centre for key in ring) / len(ring)
        reaches = [abs(sum(wiring.bodies[key].centre for key in side) / 2 - centre) for side in sides]
        if min(reaches) < 0.8 * max(reaches):
            continue
        size, key = 1.24 * min(reaches), f"ring:{'-'.join(sorted(ring))}"
        style = Style(opacity=min(aromatic[side].style.opacity for side in sides))
        circles[key] = Element(key, "note", centre, (Box(centre, size, size, size / 2, "none"),), style)
        circled |= {aromatic[side].id for side in sides}
    return list(circles.values()), circled


def _inner_side(wiring: Wiring, link: Link) -> complex | None:
    """A point on the side where a double bond's second line goes, unless the two lie evenly."""
    diagram, (first, second) = wiring.diagram, link.nodes
    if first == second:
        return None
    near = diagram.ring_through(first, second)
    if not near and all(len(diagram.neighbours[key]) > 1 and not diagram.sizes[key][0] for key in link.nodes):
        near = diagram.neighbours[first]
    return sum(wiring.bodies[key].centre for key in near) / len(near) if near else None


def _edge(
    link: Link, route: Route, directed: bool, caption_at: complex | None, inside: complex | None
) -> Element:
    look = link.look
    colour = link.style.stroke or link.style.fill or look.colour or INK
    width = LINE_WIDTH * link.style.size * look.width
    middle, _ = point_on(route, 0.5)
    shapes: list[Shape] = []
    if directed:
        tip, length = route[-1], _ARROW_LENGTH + 1.5 * (width - LINE_WIDTH) + 4 * (look.lines - 1)
        last = route[-4:]
        span = abs(last[1] - last[0]) + abs(last[2] - last[1]) + abs(last[3] - last[2])
        heading = direction(tip - point_on(last, max(0.5, 1 - length / (span + 1e-9)))[0])
        base, wing = tip - heading * length, 0.42j * length * heading
        shapes.append(Polygon((tip, base + wing, base + heading * 1.5, base - wing), colour))
        back = heading * min(length, span)
        route = (*route[:-2], route[-2] - back * 0.3, tip - back * 0.7)
    if caption_at is not None:
        if " " in link.caption:  # A halo would let the line show between the words.
            shapes.append(
                Box(caption_at, text_width(link.caption, SMALL_SIZE) - 8, SMALL_SIZE, 0, PAPER, "none")
            )
        shapes.append(Text(caption_at, link.caption, SMALL_SIZE, colour, halo=True))
    strokes = _strokes(route, look.lines, _LINE_GAP + max(0, width - LINE_WIDTH), inside)
    lines = (Bezier(points, colour, width, look.dashed and points is strokes[-1]) for points in strokes)
    return Element(link.id, "edge", middle, (*lines, *shapes), link.style)


def _strokes(route: Route, lines: int, gap: float, inside: complex | None) -> list[Route]:
    """Lines side by side. A second one that lies ``inside`` a ring or a corner is a little shorter."""
    if lines == 1:
        return [route]
    ahead = zip((route[0], *route), (*route[1:], route[-1]), strict=False)
    normals = [1j * direction(after - before) for before, after in ahead]

    def beside(offset: float) -> Route:
        return tuple(point + offset * normal for point, normal in zip(route, normals, strict=True))

    if inside is None or len(route) > 4:
        return [beside((number - (lines - 1) / 2) * gap) for number in range(lines)]
    a, b, c, d = beside(math.copysign(gap + 0.6, ((inside - route[0]) / normals[0]).real))
    return [route, (a + 0.13 * (d - a), b, c, d - 0.13 * (d - a))]


def _box(
    link: Link, body: PlacedBody, tentacles: Sequence[Route], numbers: Sequence[tuple[str, complex]]
) -> Element:
    """A nonterminal is a square box. A terminal hyperedge is a small rounded tag."""
    style, (centre, width, height, _) = link.style, body
    line = style.stroke or link.look.colour or (MUTED if link.nonterminal else INK)
    shapes: list[Shape] = [
        Bezier(route, line, LINE_WIDTH * link.look.width, link.look.dashed) for route in tentacles
    ]
    shapes += [Text(point, number, SMALL_SIZE, line, halo=True) for number, point in numbers]
    fill = style.fill or (box_colour(0) if link.nonterminal else SURFACE)
    radius, line_width = 3 if link.nonterminal else height / 2, LINE_WIDTH * (1.6 if style.stroke else 1)
    shapes.append(
        Box(centre, width, height, radius, fill, style.stroke or link.look.colour or INK, line_width)
    )
    if link.caption:
        text_size = LABEL_SIZE + 1 if link.nonterminal else SMALL_SIZE
        shapes.append(Text(centre, link.caption, text_size, text_colour(fill), bold=link.nonterminal))
    return Element(link.id, "box" if link.nonterminal else "hyperedge", centre, tuple(shapes), style)


def _node(
    node: Node, body: PlacedBody, shape: str, labels: Sequence[Link], places: _Places
) -> Iterator[Element]:
    """An external node is solid and holds its number, or wears it as a badge if a label needs the room."""
    style, (centre, width, height, _) = node.style, body
    badge = places.get(f"badge:{node.id}")
    colour, fill = (labels[0].look.colour, labels[0].look.fill) if labels else (None, None)
    fill = style.fill or fill
    line_width = LINE_WIDTH * (1.6 if style.stroke or badge is not None else 1)
    shapes: list[Shape]
    if shape == "bare":  # Unless it is marked, the shape is only there to be pointed at.
        width, height = max(width + 2, 10), max(height + 2, 10)
        outline = style.stroke or (INK if style.dashed else "none")
        shapes = [Box(centre, width, height, height / 2, fill or CLEAR, outline, line_width)]
    else:
        fill = fill or (INK if node.external and badge is None else PAPER)
        radius = 3 if shape == "square" else height / 2
        shapes = [Box(centre, width, height, radius, fill, style.stroke or colour or INK, line_width)]
    if badge is not None:
        shapes.append(Box(badge, BADGE, BADGE, BADGE / 2, INK, PAPER))
        shapes.append(Text(badge, str(node.external), SMALL_SIZE, PAPER, bold=True))
    elif node.external:
        shapes.append(Text(centre, str(node.external), 12, text_colour(fill or PAPER), bold=True))
    yield Element(node.id, "node", centre, tuple(shapes), style)
    yield from _labels(node, centre, labels, None if fill == PAPER else fill, places)
    if node.name:
        at = places[f"name:{node.id}"]
        name = Text(at, shortened(node.name), SMALL_SIZE, MUTED, halo=True)
        yield Element(f"name:{node.id}", "label", at, (name,))


def _labels(
    node: Node, centre: complex, labels: Sequence[Link], fill: str | None, places: _Places
) -> Iterator[Element]:
    widths = [text_width(label.caption, LABEL_SIZE) + LABEL_GAP if label.caption else 0 for label in labels]
    left = centre - sum(widths) / 2
    for label, room in zip(labels, widths, strict=True):
        middle = left + room / 2
        left += room
        tint, height = label.style.fill or label.style.stroke, 18 if room else 10
        shapes: list[Shape] = (
            [Box(middle, max(room, height), height, height / 2, tint, "none")] if tint else []
        )
        ink, bold = label.look.colour or INK, label.look.shape == "bare"
        if room:
            behind = tint or fill
            shapes.append(
                Text(middle, label.caption, LABEL_SIZE, text_colour(behind) if behind else ink, bold)
            )
        if node.hydrogens:
            shapes.append(Text(places[f"hydrogens:{node.id}"], node.hydrogens, LABEL_SIZE, ink, bold))
        yield Element(label.id, "label", middle, tuple(shapes), label.style)
