"""Turns a diagram and its positions into shapes."""

from collections.abc import Iterator, Sequence

from core.drawing.diagram import EDGE_LABEL_SIZE, LABEL_GAP, LABEL_SIZE, Diagram, Link, Node, Positions
from core.drawing.palette import INK, MUTED, PAPER, SURFACE, box_colour, text_colour
from core.drawing.placement import layout
from core.drawing.routing import Route, Router, direction, point_on
from core.drawing.scene import LINE_WIDTH, Box, Curve, Element, Polygon, Scene, Shape, Text, text_width
from core.numbers import plural

_ARROW_LENGTH = 8.5
_NUMBER_SIZE = 10


def draw_diagram(diagram: Diagram, positions: Positions | None = None, *, detours: bool = True) -> Scene:
    """Draw any diagram. What ``positions`` leaves out is laid out around the rest.

    Without ``detours``, an edge stays straight even where it crosses a node.
    """
    points = {key: complex(*point) for key, point in layout(diagram, fixed=positions).items()}
    routes = Router(diagram, points, detours).routes()
    elements = [
        _edge(link, routes[link.id], diagram.directed)
        for link in diagram.links
        if len(link.nodes) == 2 and not link.boxed
    ]
    for link in diagram.links:
        if link.boxed:
            tentacles = [routes[wire.id] for wire in diagram.wires[link.id]]
            elements.append(_box(link, points[link.id], diagram.sizes[link.id], tentacles))
    for node in diagram.nodes:
        elements += _node(node, points[node.id], diagram.sizes[node.id], diagram.labels[node.id])
    boxes = sum(link.nonterminal for link in diagram.links)
    description = f"{plural(len(diagram.nodes), 'node')}, {plural(len(diagram.wires) - boxes, 'edge')}"
    return Scene(tuple(elements), description + (f", {plural(boxes, 'nonterminal')}" if boxes else ""))


def _edge(link: Link, route: Route, directed: bool) -> Element:
    colour = link.style.stroke or link.style.fill or INK
    width = LINE_WIDTH * link.style.size
    middle, _ = point_on(route, 0.5)
    shapes: list[Shape] = []
    if directed:
        tip, length = route[-1], _ARROW_LENGTH + 1.5 * (width - LINE_WIDTH)
        last = route[-4:]
        span = abs(last[1] - last[0]) + abs(last[2] - last[1]) + abs(last[3] - last[2])
        heading = direction(tip - point_on(last, max(0.5, 1 - length / (span + 1e-9)))[0])
        base, wing = tip - heading * length, 0.42j * length * heading
        shapes.append(Polygon((tip, base + wing, base + heading * 1.5, base - wing), colour))
        route = (*route[:-2], route[-2] - heading * length * 0.3, tip - heading * length * 0.7)
    if link.caption:
        at = middle
        if link.nodes[0] == link.nodes[1]:  # A loop is too small to be written across.
            out = direction(middle - (route[0] + route[-1]) / 2)
            at += complex(out.real * (text_width(link.caption, EDGE_LABEL_SIZE) / 2 + 4), out.imag * 10)
        shapes.append(Text(at, link.caption, EDGE_LABEL_SIZE, colour, halo=True))
    return Element(link.id, "edge", middle, (Curve(route, colour, width), *shapes), link.style)


def _box(link: Link, centre: complex, size: tuple[float, float], tentacles: Sequence[Route]) -> Element:
    """A nonterminal is a square box. A terminal hyperedge is a small rounded tag."""
    style = link.style
    line = style.stroke or (MUTED if link.nonterminal else INK)
    shapes: list[Shape] = [Curve(route, line) for route in tentacles]
    for number, route in enumerate(tentacles, 1):
        outwards = route[::-1] if number == 1 else route
        point, heading = point_on(outwards[:4], min(0.5, 15 / (abs(outwards[3] - outwards[0]) + 1e-9)))
        above = heading * (-1j if heading.real >= 0 else 1j)
        shapes.append(Text(point + 7.5 * above, str(number), _NUMBER_SIZE, line, halo=True))
    fill = style.fill or (box_colour(0) if link.nonterminal else SURFACE)
    width = LINE_WIDTH * (1.6 if style.stroke else 1)
    shapes.append(
        Box(centre, *size, 3 if link.nonterminal else size[1] / 2, fill, style.stroke or INK, width)
    )
    if link.caption:
        text_size = LABEL_SIZE + 1 if link.nonterminal else EDGE_LABEL_SIZE
        shapes.append(Text(centre, link.caption, text_size, text_colour(fill), bold=link.nonterminal))
    return Element(link.id, "box" if link.nonterminal else "hyperedge", centre, tuple(shapes), style)


def _node(
    node: Node, centre: complex, size: tuple[float, float], labels: Sequence[Link]
) -> Iterator[Element]:
    """An external node is solid and holds its number, or wears it as a badge if a label needs the room."""
    style, (width, height) = node.style, size
    fill = style.fill or (INK if node.external and not labels else PAPER)
    heavy = style.stroke or (node.external and labels)
    line_width = LINE_WIDTH * (1.6 if heavy else 1)
    shapes: list[Shape] = [Box(centre, width, height, height / 2, fill, style.stroke or INK, line_width)]
    if node.external and labels:
        badge = centre - complex(width / 2 - 1, height / 2 + 1)
        shapes.append(Box(badge, 14, 14, 7, INK, PAPER))
        shapes.append(Text(badge, str(node.external), _NUMBER_SIZE, PAPER, bold=True))
    elif node.external:
        shapes.append(Text(centre, str(node.external), 12, text_colour(fill), bold=True))
    yield Element(node.id, "node", centre, tuple(shapes), style)

    widths = [text_width(label.caption, LABEL_SIZE) + LABEL_GAP for label in labels]
    left = centre - sum(widths) / 2
    for label, room in zip(labels, widths, strict=True):
        middle = left + room / 2
        left += room
        tint = label.style.fill or label.style.stroke
        patch = (Box(middle, max(room, 18), 18, 9, tint, "none"),) if tint else ()
        text = Text(middle, label.caption, LABEL_SIZE, text_colour(tint or fill))
        yield Element(label.id, "label", middle, (*patch, text), label.style)
