"""Pictures of rules, as in textbooks."""

import cmath
import math
from collections.abc import Mapping

from core.drawing.diagram import Diagram, Link, Node
from core.drawing.graphs import Styles, draw_note, filled
from core.drawing.palette import MUTED, nonterminal_colours
from core.drawing.placement import layout
from core.drawing.render import draw_diagram
from core.drawing.scene import PLAIN, Curve, Element, Scene, Style
from core.grammar.notation import rule_to_text
from core.grammar.rules import Grammar, Rule

_ARROW_ROOM = 36
_GAP = 27
"""Rules are mostly seen as thumbnails, where short lines leave more room for the boxes and labels."""


def draw_rule(grammar: Grammar, index: int) -> Scene:
    """Draw the rule with this index from 0 as left side ⇒ right side."""
    return draw_production(grammar.rules[index], nonterminal_colours(grammar), grammar.directed)


def draw_production(rule: Rule, colours: Mapping[str, str], directed: bool) -> Scene:
    """The picture of ``draw_rule``, for a rule that need not belong to a grammar."""
    diagram = rule_diagram(rule, colours, directed)
    if not diagram.sizes:
        return _with_left_side(rule, colours, draw_note("nothing"))
    return _with_left_side(rule, colours, draw_diagram(diagram, layout(diagram, wide=True, least_gap=_GAP)))


def rule_diagram(
    rule: Rule, colours: Mapping[str, str], directed: bool, *, atom_styles: Styles | None = None
) -> Diagram:
    """A right side. Node ``a`` has the id ``n:a``, and atom j has ``a{j}``."""
    rank = len(rule.external)
    nodes = (Node(f"n:{name}", number if number <= rank else 0) for number, name in enumerate(rule.nodes, 1))
    links = []
    for index, atom in enumerate(rule.atoms):
        style = (atom_styles or {}).get(index, PLAIN)
        style = filled(style, colours[atom.label]) if atom.nonterminal else style
        ends = tuple(f"n:{name}" for name in atom.nodes)
        links.append(Link(f"a{index}", atom.label, ends, atom.nonterminal, style))
    return Diagram(tuple(nodes), tuple(links), directed)


def draw_left_side(name: str, rank: int, style: Style) -> Scene:
    """A nonterminal's box, with the id ``box``, in a ring of its numbered nodes."""
    nodes = tuple(Node(str(number), number) for number in range(1, rank + 1))
    diagram = Diagram(nodes, (Link("box", name, tuple(node.id for node in nodes), True, style),))
    radius = max(diagram.sizes["box"][0] / 2 + 11 + _GAP, 5 * rank)
    ring = {node.id: -cmath.rect(radius, math.tau * (node.external - 1) / rank) for node in nodes}
    return draw_diagram(diagram, {"box": (0, 0)} | {key: (z.real, z.imag) for key, z in ring.items()})


def draw_arrow(centre: complex) -> Element:
    """The sign ⇒, drawn so that it does not depend on a font."""
    strokes = [(-11 - 3j, 7 - 3j), (-11 + 3j, 7 + 3j), (3 - 8j, 11), (3 + 8j, 11)]
    lines = (Curve((centre + a, centre + a, centre + b, centre + b), MUTED) for a, b in strokes)
    return Element("arrow", "note", centre, tuple(lines))


def _with_left_side(rule: Rule, colours: Mapping[str, str], right: Scene) -> Scene:
    """Set the left side and an arrow before the right side. The left side's ids start with ``left:``."""
    left = draw_left_side(rule.left, len(rule.external), Style(fill=colours[rule.left]))
    x, y, _, height = right.bounds
    arrow = complex(x - _ARROW_ROOM / 2, y + height / 2)
    x, y, width, height = left.bounds
    left = left.moved(arrow - _ARROW_ROOM / 2 - complex(x + width, y + height / 2), "left:")
    return Scene((*left.elements, draw_arrow(arrow), *right.elements), rule_to_text(rule))
