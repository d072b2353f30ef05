"""Pictures of a derivation as it grows: its graph and its tree, linked to each other.

Whatever a slot's rule made has the link key ``slot:{id}``, and that of each ancestor in the drawn tree.
An open slot's click key is its id, and ``open:{id}`` lights it alone.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from core.drawing.diagram import Diagram, Positions
from core.drawing.graphs import draw_note, form_diagram
from core.drawing.growth import drawable
from core.drawing.palette import nonterminal_colours, rule_colour
from core.drawing.render import draw_diagram
from core.drawing.rules import grammar_looks
from core.drawing.scene import Scene, Style
from core.drawing.trees import TreeNode, draw_tree
from core.grammar.derivation import Derivation, Slot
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


def draw_form(derivation: Derivation, positions: Positions) -> Scene:
    """The graph so far. What the last step added has its rule's colour."""
    if not drawable(derivation):
        return draw_note(f"too large to draw: {len(derivation.steps):,} steps")
    diagram = _styled_form(derivation)
    if not diagram.sizes:
        return draw_note("empty graph")
    return draw_diagram(diagram, positions)


def _styled_form(derivation: Derivation) -> Diagram:
    grammar, slots = derivation.grammar, derivation.slots
    in_tree = {slot.id for slot in tree_window(derivation)}
    keys: dict[int | None, tuple[str, ...]] = {None: ()}
    for slot in slots:
        keys[slot.id] = (f"slot:{slot.id}",) * (slot.id in in_tree) + keys[slot.parent]
    node_styles, edge_styles = {}, {}
    for made in derivation.applications.values():
        colour = rule_colour(made.rule) if made.slot == derivation.steps[-1].slot else None
        style = Style(link=(*keys[made.slot], f"rule:{made.rule}"), tooltip=f"made by rule {made.rule + 1}")
        for node in made.nodes[len(slots[made.slot].nodes) :]:
            node_styles[node] = replace(style, fill=colour) if colour else style
        for edge in made.edges:
            edge_styles[edge] = replace(style, stroke=colour, size=1.8) if colour else style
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


def _open_style(slot: Slot, keys: Iterable[str]) -> Style:
    return Style(link=(*keys, f"open:{slot.id}"), click=str(slot.id), tooltip=f"<{slot.nonterminal}>, open")
