"""Pictures of derivation trees."""

from collections.abc import Sequence
from typing import NamedTuple

from core.drawing.graphs import MOST_DRAWN, draw_note
from core.drawing.palette import INK, MUTED, PAPER, nonterminal_colours, rule_colour, text_colour
from core.drawing.scene import PLAIN, Bezier, Box, Element, Scene, Shape, Style, Text, shortened, text_width
from core.grammar.rules import Grammar
from core.numbers import plural

_ROW = 46
_HEIGHT = 26
_GAP = 10
_BADGE_ROOM = 12


class TreeNode(NamedTuple):
    """A nonterminal in a derivation, with the index of the rule that replaced it, or None while it is open.

    ``parent`` is the parent's ``key``, or None for the root. The element's id is ``t{key}``.
    """

    key: int | str
    parent: int | str | None
    nonterminal: str
    rule: int | None = None
    style: Style = PLAIN


def draw_tree(grammar: Grammar, nodes: Sequence[TreeNode]) -> Scene:
    """Draw a derivation tree downwards. Parents come before their children, and siblings in order."""
    if len(nodes) > MOST_DRAWN // 2:
        return draw_note(f"too large to draw: {len(nodes):,} steps")
    widths = {node.key: max(_HEIGHT, text_width(shortened(node.nonterminal), 14) + 14) for node in nodes}
    centres = _tidy_positions(nodes, widths)
    colours = nonterminal_colours(grammar)
    branches = []
    for node in nodes:
        if node.parent is not None:
            top, bottom = centres[node.parent] + _HEIGHT / 2 * 1j, centres[node.key] - _HEIGHT / 2 * 1j
            line = Bezier((top, top + 11j, bottom - 11j, bottom), MUTED)
            style = Style(opacity=node.style.opacity)
            branches.append(Element(f"branch{node.key}", "edge", (top + bottom) / 2, (line,), style))
    boxes = [_box(node, centres[node.key], widths[node.key], colours[node.nonterminal]) for node in nodes]
    steps = sum(node.rule is not None for node in nodes)
    return Scene((*branches, *boxes), f"derivation tree of {plural(steps, 'step')}")


def _box(node: TreeNode, centre: complex, width: float, colour: str) -> Element:
    fill = node.style.fill or colour
    shapes: list[Shape] = [
        Box(centre, width, _HEIGHT, 3, fill, node.style.stroke or INK),
        Text(centre, shortened(node.nonterminal), 14, text_colour(fill), bold=True),
    ]
    if node.rule is not None:
        number, tint = str(node.rule + 1), rule_colour(node.rule)
        badge = centre + complex(width / 2 + 2, -_HEIGHT / 2 + 2)
        shapes.append(Box(badge, max(18, text_width(number, 11) + 8), 18, 9, tint, PAPER))
        shapes.append(Text(badge, number, 11, text_colour(tint), bold=True))
    return Element(f"t{node.key}", "box", centre, tuple(shapes), node.style)


def _tidy_positions(nodes: Sequence[TreeNode], widths: dict[int | str, float]) -> dict[int | str, complex]:
    """Push subtrees together until their outlines touch, and centre each parent over its children."""
    children: dict[int | str | None, list[int | str]] = {}
    for node in nodes:
        children.setdefault(node.parent, []).append(node.key)
    outlines: dict[int | str, list[tuple[float, float]]] = {}
    offsets: dict[int | str, float] = {}
    for node in reversed(nodes):
        rows: list[tuple[float, float]] = []
        family = children.get(node.key, [])
        for child in family:
            outline = outlines.pop(child)
            shift = max((a[1] - b[0] + _GAP for a, b in zip(rows, outline, strict=False)), default=0)
            offsets[child] = shift
            merged = [(a[0], b[1] + shift) for a, b in zip(rows, outline, strict=False)]
            rows = merged + rows[len(merged) :] + [(a + shift, b + shift) for a, b in outline[len(merged) :]]
        middle = offsets[family[-1]] / 2 if family else 0
        for child in family:
            offsets[child] -= middle
        half = widths[node.key] / 2
        outlines[node.key] = [(-half, half + _BADGE_ROOM), *((a - middle, b - middle) for a, b in rows)]
    centres: dict[int | str, complex] = {}
    for node in nodes:
        centres[node.key] = (
            0j if node.parent is None else centres[node.parent] + offsets[node.key] + _ROW * 1j
        )
    return centres
