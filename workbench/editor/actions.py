"""What the page's controls can ask for. An action is a JSON object, whose ``do`` names it."""

import re
from dataclasses import replace
from typing import Any

from core.errors import InputError
from core.grammar.notation import rule_from_text
from core.grammar.rules import Atom
from core.graphs.hypergraph import PLAIN_EDGE
from workbench.editor import drawing, structure
from workbench.editor.document import Document
from workbench.editor.draft import Draft, Sketch

Action = dict[str, Any]


def perform(document: Document, action: Action) -> str | None:
    """Carry out an action, or raise an ``InputError`` and change nothing. Returns the id of what it made."""
    match action:
        case {"do": "undo"}:
            document.undo()
        case {"do": "redo"}:
            document.redo()
        case {"do": "discard_mistake"}:
            document.discard_mistake()
        case {"do": "show", "place": place}:
            document.show(place)
        case _ if outcome := _restructured(document.draft, document.place, action):
            document.edit(*outcome)
        case _:
            sketch, made = _redrawn(document.draft, drawing.placed(document.sketch), action)
            document.edit(document.draft.with_sketch(document.place, sketch))
            return made
    return None


def _restructured(draft: Draft, place: int, action: Action) -> structure.Outcome | None:
    sketch = draft.sketches[place]
    name = action.get("name", sketch.rule.left)
    match action["do"]:
        case "add_rule":
            return structure.add_rule(draft, name)
        case "copy_rule":
            return structure.copy_rule(draft, place)
        case "delete_rule":
            return structure.delete_rule(draft, place)
        case "move_rule":
            return structure.move_rule(draft, place, action["step"])
        case "set_left":
            return draft.with_sketch(place, sketch.with_rule(left=name)), place
        case "set_weight":
            return draft.with_sketch(place, sketch.with_rule(weight=_weight(action["weight"]))), place
        case "tidy":
            return draft.with_sketch(place, replace(sketch, positions={})), place
        case "scale_weights":
            return structure.scale_weights(draft, name), place
        case "set_directed":
            return structure.set_directed(draft, action["directed"]), place
        case "set_sizes":
            return structure.set_sizes(draft, action["text"]), place
        case "set_number":
            return structure.set_number(draft, action["index"], action["text"]), place
        case "add_nonterminal":
            return structure.add_rule(draft, structure.fresh_nonterminal(draft))
        case "copy_nonterminal":
            return structure.copy_nonterminal(draft, name)
        case "delete_nonterminal":
            return structure.delete_nonterminal(draft, name)
        case "rename_nonterminal":
            return structure.rename_nonterminal(draft, name, action["to"]), place
        case "set_rank":
            return structure.set_rank(draft, name, action["rank"]), place
        case "set_start":
            return structure.set_start(draft, name)
    return None


def _weight(text: str) -> float | None:
    """A weight is typed as in the notation. A blank one shares what the others leave."""
    number = re.sub(r"[\[\]#]", "?", text.strip())
    try:
        return rule_from_text(f"<S> -> [{number}]").weight if number else None
    except InputError as error:
        raise InputError(error.cause) from None


def _redrawn(draft: Draft, sketch: Sketch, action: Action) -> tuple[Sketch, str | None]:
    rule, at = sketch.rule, action.get("at")
    _require_present(sketch, action)
    next_atom = f"a{len(rule.atoms)}"
    match action:
        case {"do": "add_node"}:
            sketch = drawing.add_node(sketch, at)
            return sketch, drawing.node_id(sketch.rule.nodes[-1])
        case {"do": "add_edge", "nodes": [tail]}:
            sketch = drawing.add_node(sketch, at)
            return drawing.add_atom(sketch, Atom(PLAIN_EDGE, (tail, sketch.rule.nodes[-1]))), next_atom
        case {"do": "add_edge", "nodes": nodes}:
            return drawing.add_atom(sketch, Atom(PLAIN_EDGE, tuple(nodes)), at), next_atom
        case {"do": "add_box", "nodes": nodes, "name": name}:
            box = Atom(structure.fresh_nonterminal(draft) if name is None else name, tuple(nodes), True)
            return drawing.add_atom(sketch, box, at), next_atom
        case {"do": "move", "key": key}:
            return drawing.move(sketch, key, action["at"]), None
        case {"do": "nudge", "key": key, "by": [right, down]}:
            x, y = sketch.positions[key]
            return drawing.move(sketch, key, (max(x + right, min(x, 10)), y + down)), None
        case {"do": "delete", "key": key}:
            return drawing.delete(sketch, key), None
        case {"do": "label", "key": key, "label": label}:
            return drawing.relabel(sketch, key, label.strip()), None
        case {"do": "attach", "key": key, "nodes": nodes}:
            return drawing.attach(sketch, key, nodes), None
        case {"do": "set_external", "node": node, "number": number}:
            return drawing.set_external(sketch, node, number), None
        case {"do": "toggle_external", "node": node}:
            return drawing.set_external(sketch, node, 0 if node in rule.external else len(rule.nodes)), None
        case {"do": "rename_node", "node": node, "to": name}:
            return drawing.rename_node(sketch, node, name.strip()), drawing.node_id(name.strip())
    raise ValueError(f"unknown action {action['do']!r}")


def _require_present(sketch: Sketch, action: Action) -> None:
    """A quick hand can act on something that an action just before has removed."""
    rule = sketch.rule
    names = {*action.get("nodes", ()), *([action["node"]] if "node" in action else ())}
    keys = {None, *map(drawing.node_id, rule.nodes), *(f"a{index}" for index in range(len(rule.atoms)))}
    if action.get("key") not in keys or not names <= set(rule.nodes):
        raise InputError("that is no longer in this rule")
