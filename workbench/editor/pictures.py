"""A sketch as the canvas shows it."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from core.drawing import Diagram, Link, Scene, Style, draw_diagram, rule_diagram, to_svg
from core.drawing.palette import DANGER, MUTED
from core.drawing.rules import draw_arrow, draw_left_side
from core.drawing.scene import Element, Text, shortened
from core.grammar.rules import Rule
from core.graphs.hypergraph import PLAIN_EDGE
from workbench.editor.draft import Draft, Sketch
from workbench.editor.drawing import node_id, typed_label

_ARROW_X = -28
_LEFT_SIDE_END = -54
_SUGGESTIONS = 5


def canvas_svg(draft: Draft, sketch: Sketch, graph_only: bool) -> str:
    """A placed sketch, with its node names, and its left side before x = 0."""
    rule = sketch.rule
    unfit = {
        index: Style(stroke=DANGER, dashed=True)
        for index, atom in enumerate(rule.atoms)
        if atom.nonterminal and len(atom.nodes) != draft.ranks[atom.label]
    }
    diagram = rule_diagram(rule, draft.colours, draft.directed, atom_styles=unfit)
    right = draw_diagram(diagram, sketch.positions)
    if graph_only:
        return to_svg(right)
    left = draw_left_side(rule.left, draft.ranks[rule.left], Style(fill=draft.colours[rule.left]))
    x, _, width, _ = left.bounds
    left = left.moved(_LEFT_SIDE_END - x - width, "left:")
    names = [_name_tag(name, diagram, sketch) for name in rule.nodes]
    return to_svg(Scene((*left.elements, draw_arrow(_ARROW_X), *names, *right.elements), sketch.body))


def _name_tag(name: str, diagram: Diagram, sketch: Sketch) -> Element:
    key = node_id(name)
    below = complex(*sketch.positions[key]) + (diagram.sizes[key][1] / 2 + 9) * 1j
    return Element(f"name:{key}", "note", below, (Text(below, shortened(name), 9.5, MUTED, halo=True),))


def canvas_items(draft: Draft, sketch: Sketch) -> dict[str, dict[str, Any]]:
    """What the canvas needs to know of each thing that can be selected, by its id."""
    diagram = rule_diagram(sketch.rule, draft.colours, draft.directed)
    items: dict[str, dict[str, Any]] = {}
    typed = {f"a{index}": typed_label(atom) for index, atom in enumerate(sketch.rule.atoms)}
    for name, node in zip(sketch.rule.nodes, diagram.nodes, strict=True):
        labels = [{"key": label.id, "label": typed[label.id]} for label in diagram.labels[node.id]]
        items[node.id] = {"kind": "node", "name": name, "external": node.external, "labels": labels}
    for atom, link in zip(sketch.rule.atoms, diagram.links, strict=True):
        if link.id in diagram.wires:
            label = typed[link.id] if link.caption or link.nonterminal else ""
            items[link.id] = {"kind": _kind(link), "label": label, "nodes": list(atom.nodes)}
    return items


def _kind(link: Link) -> str:
    return "box" if link.nonterminal else "hyperedge" if link.boxed else "edge"


def label_suggestions(rules: Iterable[Rule]) -> dict[str, list[str]]:
    """The commonest labels, so that one click is enough to use them again."""
    counts = Counter((len(atom.nodes) == 1, typed_label(atom)) for rule in rules for atom in rule.terminals)
    suggestions = {}
    for kind, on_node, spare in ("node", True, "pqr"), ("edge", False, "xyz"):
        used = [label for (one, label), _ in counts.most_common() if one == on_node and label != PLAIN_EDGE]
        suggestions[kind] = (used or list(spare))[:_SUGGESTIONS]
    return suggestions
