"""Pictures of a derivation as it grows: its graph and its tree, linked to each other.

Whatever a slot's rule made has the link key ``slot:{id}``, and that of each ancestor in the drawn tree.
An open slot's click key is its id, and ``open:{id}`` lights it alone.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from core.drawing.diagram import Diagram, Link, Positions
from core.drawing.graphs import draw_note, form_diagram
from core.drawing.growth import drawable, plan
from core.drawing.palette import nonterminal_colours, rule_colour
from core.drawing.render import draw_diagram
from core.drawing.rules import grammar_looks
from core.drawing.scene import Scene, Style
from core.drawing.trees import TreeNode, draw_tree
from core.grammar.derivation import Application, Derivation, Slot
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Edge
from core.numbers import format_probability

_MOST_IN_TREE = 80


def tree_window(derivation: Derivation) -> list[Slot]:
    """The slots to draw, parents first: all of them, or those nearest to the last step."""
    slots, applied = derivation.slots, derivation.applications
    near = [derivation.steps[-1].slot if derivation.steps else 0]
    seen = set(near)
    for slot in near:
        children = applied[slot].children if slot in applied else ()
        for other in (*children, slots[slot].parent):
            if other is not None and other not in seen and len(near) < _MOST_IN_TREE:
                seen.add(other)
                near.append(other)
    return [slots[slot] for slot in sorted(near)]


def draw_derivation_tree(derivation: Derivation) -> Scene:
    grammar, applied, window = derivation.grammar, derivation.applications, tree_window(derivation)
    nodes = []
    for slot in window:
        rule = applied[slot.id].rule if slot.id in applied else None
        if rule is None:
            style = replace(_open_style(slot, (f"slot:{slot.id}",)), dashed=True)
        else:
            tooltip = f"rule {rule + 1}, weight {format_probability(grammar.weights[rule])}"
            style = Style(link=(f"slot:{slot.id}", f"rule:{rule}"), tooltip=tooltip)
        nodes.append(
            TreeNode(slot.id, None if slot is window[0] else slot.parent, slot.nonterminal, rule, style)
        )
    return draw_tree(grammar, nodes)


def draw_form(derivation: Derivation, positions: Positions | None = None, *, mark: bool = True) -> Scene:
    """The graph so far, with its open boxes. ``mark`` gives what the last step added its rule's colour."""
    if not drawable(derivation):
        return draw_note(f"too large to draw: {len(derivation.steps):,} steps")
    in_tree = {slot.id for slot in tree_window(derivation)}
    keys: dict[int | None, tuple[str, ...]] = {None: ()}
    for slot in derivation.slots:
        keys[slot.id] = (f"slot:{slot.id}",) * (slot.id in in_tree) + keys[slot.parent]
    diagram = styled_form(derivation, keys)
    if not diagram.sizes:
        return draw_note("empty graph")
    if mark and derivation.steps:
        made = derivation.applications[derivation.steps[-1].slot]
        diagram = marked(diagram, made.rule, made_by(derivation.grammar, made))
    return draw_diagram(diagram, plan(derivation) if positions is None else positions)


def styled_form(derivation: Derivation, keys: Mapping[Any, tuple[str, ...]]) -> Diagram:
    """``keys`` has the link keys of what each slot has become."""
    grammar, slots = derivation.grammar, derivation.slots
    node_styles: dict[int, Style] = {}
    edge_styles: dict[int, Style] = {}
    for made in derivation.applications.values():
        style = Style(link=(*keys[made.slot], f"rule:{made.rule}"), tooltip=f"made by rule {made.rule + 1}")
        node_styles |= dict.fromkeys(made.nodes[len(slots[made.slot].nodes) :], style)
        edge_styles |= dict.fromkeys(made.edges, style)
    open_slots = derivation.open_slots
    return form_diagram(
        derivation.hypergraph,
        {slot.id: Edge(slot.nonterminal, slot.nodes) for slot in open_slots},
        nonterminal_colours(grammar),
        node_styles=node_styles,
        edge_styles=edge_styles,
        box_styles={slot.id: _open_style(slot, keys[slot.id]) for slot in open_slots},
        looks=grammar_looks(grammar),
    )


def made_by(grammar: Grammar, made: Application) -> list[str]:
    """The ids of the nodes and terminals that a step added."""
    new = made.nodes[len(grammar.rules[made.rule].external) :]
    return [*(f"n{node}" for node in new), *(f"e{edge}" for edge in made.edges)]


def marked(diagram: Diagram, rule: int, ids: Collection[str]) -> Diagram:
    """These nodes and terminals in the rule's colour. No body grows, so the layout still fits."""
    colour = rule_colour(rule)
    nodes = (n._replace(style=replace(n.style, fill=colour)) if n.id in ids else n for n in diagram.nodes)
    links = (
        k._replace(style=replace(k.style, stroke=colour, size=1 if k.boxed else 1.8)) if k.id in ids else k
        for k in diagram.links
    )
    return replace(diagram, nodes=tuple(nodes), links=tuple(links))


def open_box(slot: Slot, keys: Iterable[str], colours: Mapping[str, str]) -> Link:
    style = replace(_open_style(slot, keys), fill=colours[slot.nonterminal])
    return Link(f"b{slot.id}", slot.nonterminal, tuple(f"n{node}" for node in slot.nodes), True, style)


def _open_style(slot: Slot, keys: Iterable[str]) -> Style:
    return Style(link=(*keys, f"open:{slot.id}"), click=str(slot.id), tooltip=f"<{slot.nonterminal}>, open")
