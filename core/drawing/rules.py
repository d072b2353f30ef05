"""Pictures of rules, as in textbooks."""

import cmath
import math
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from weakref import finalize

from core.drawing.diagram import Diagram, Link, Node
from core.drawing.graphs import Styles, draw_note, filled
from core.drawing.label_looks import with_looks
from core.drawing.looks import Looks, looks_for
from core.drawing.palette import MUTED, nonterminal_colours
from core.drawing.placement import layout
from core.drawing.render import draw_diagram
from core.drawing.scene import PLAIN, Bezier, Element, Scene, Style
from core.grammar.notation import rule_to_text
from core.grammar.rules import Grammar, Rule

_ARROW_ROOM, _TIGHT_ARROW_ROOM = 36, 16
_GAP, _TIGHT_GAP = 27, 18

_vocabularies: dict[int, tuple[frozenset[tuple[str, int]], dict[str, str]]] = {}


def draw_rule(grammar: Grammar, index: int) -> Scene:
    """Draw the rule with this index from 0 as left side ⇒ right side."""
    return _draw(grammar, index, thumbnail=False)


def draw_thumbnail(grammar: Grammar, index: int) -> Scene:
    """A rule for a small frame: its lines are short, and its left side is only a box."""
    return _draw(grammar, index, thumbnail=True)


def grammar_looks(grammar: Grammar) -> Looks:
    """The current style, as it applies to all of a grammar's rules and derivations."""
    return looks_for(_vocabulary(grammar)[0], grammar.directed)


def _vocabulary(grammar: Grammar) -> tuple[frozenset[tuple[str, int]], dict[str, str]]:
    """The terminals and the boxes' colours. They are kept by identity, since hashing reads every rule."""
    if id(grammar) not in _vocabularies:
        labels = frozenset((atom.label, len(atom.nodes)) for rule in grammar.rules for atom in rule.terminals)
        _vocabularies[id(grammar)] = labels, nonterminal_colours(grammar)
        finalize(grammar, _vocabularies.pop, id(grammar))
    return _vocabularies[id(grammar)]


def _draw(grammar: Grammar, index: int, thumbnail: bool) -> Scene:
    rule, colours = grammar.rules[index], _vocabulary(grammar)[1]
    used = tuple((name, colours[name]) for name, _ in rule.nonterminal_uses())
    scene = _drawn(replace(rule, weight=None), used, grammar.directed, grammar_looks(grammar), thumbnail)
    return replace(scene, description=rule_to_text(rule))


def draw_production(rule: Rule, colours: Mapping[str, str], directed: bool) -> Scene:
    """The picture of ``draw_rule``, for a rule that need not belong to a grammar."""
    looks = looks_for(((atom.label, len(atom.nodes)) for atom in rule.terminals), directed)
    return _drawn(rule, tuple(colours.items()), directed, looks, False)


@lru_cache(maxsize=1024)
def _drawn(
    rule: Rule, used: tuple[tuple[str, str], ...], directed: bool, looks: Looks, thumbnail: bool
) -> Scene:
    """The left side and an arrow stand before the right side. The left side's ids start with ``left:``."""
    colours = dict(used)
    diagram = rule_diagram(rule, colours, directed, looks=looks)
    positions = layout(diagram, wide=True, least_gap=_TIGHT_GAP if thumbnail else _GAP)
    right = draw_diagram(diagram, positions) if diagram.sizes else draw_note("nothing")
    left = draw_left_side(rule.left, 0 if thumbnail else len(rule.external), Style(fill=colours[rule.left]))
    room = _TIGHT_ARROW_ROOM if thumbnail else _ARROW_ROOM
    x, y, _, height = right.bounds
    arrow = complex(x - room / 2, y + height / 2)
    x, y, width, height = left.bounds
    left = left.moved(arrow - room / 2 - complex(x + width, y + height / 2), "left:")
    return Scene((*left.elements, draw_arrow(arrow), *right.elements), rule_to_text(rule))


def rule_diagram(
    rule: Rule,
    colours: Mapping[str, str],
    directed: bool,
    *,
    atom_styles: Styles | None = None,
    looks: Looks | None = None,
) -> Diagram:
    """A right side. Node ``a`` has the id ``n:a``, and atom j has ``a{j}``. It is plain without ``looks``."""
    rank = len(rule.external)
    nodes = (Node(f"n:{name}", number if number <= rank else 0) for number, name in enumerate(rule.nodes, 1))
    links = []
    for index, atom in enumerate(rule.atoms):
        style = (atom_styles or {}).get(index, PLAIN)
        style = filled(style, colours[atom.label]) if atom.nonterminal else style
        ends = tuple(f"n:{name}" for name in atom.nodes)
        links.append(Link(f"a{index}", atom.label, ends, atom.nonterminal, style))
    return with_looks(Diagram(tuple(nodes), tuple(links), directed), looks or Looks(), whole=False)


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
    lines = (Bezier((centre + a, centre + a, centre + b, centre + b), MUTED) for a, b in strokes)
    return Element("arrow", "note", centre, tuple(lines))
