"""Positions for every stage of a derivation, so that nothing moves from one stage to the next.

``plan`` is for steps that are all known, and ``extend`` for one that has just been chosen.
"""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from itertools import count, takewhile

from core.drawing.diagram import Diagram, Positions
from core.drawing.graphs import MOST_DRAWN, form_diagram
from core.drawing.palette import nonterminal_colours
from core.drawing.placement import layout
from core.drawing.rules import rule_diagram
from core.grammar.derivation import Application, Derivation, Slot
from core.graphs.hypergraph import Edge

_Points = dict[str, complex]

_OPENING_SPAN = 420
_WIDEST = 1300
_GAP = 20


def drawable(derivation: Derivation) -> bool:
    graph = derivation.hypergraph
    return graph.node_count + len(graph.edges) + len(derivation.slots) - len(derivation.steps) <= MOST_DRAWN


def plan(derivation: Derivation) -> Positions:
    """Lay out the last stage. A two-node box of an earlier stage goes in the middle of what it becomes."""
    if not drawable(derivation):
        return {}
    slots, applied = derivation.slots, derivation.applications
    if not applied and len(slots[0].nodes) == 2:
        return {"n0": (0, 0), "b0": (_OPENING_SPAN / 2, 0), "n1": (_OPENING_SPAN, 0)}
    spans = {made.slot: e for made in applied.values() if (e := _spanning_edge(derivation, made)) is not None}
    # An edge stands in as the box that it replaces, which leaves room for that box.
    diagram = _form(derivation, [*derivation.open_slots, *(slots[slot] for slot in spans)])
    replaced = {f"e{edge}" for edge in spans.values()}
    points = _points(layout(replace(diagram, links=tuple(k for k in diagram.links if k.id not in replaced))))
    inside: dict[int | None, tuple[complex, int]] = defaultdict(lambda: (0j, 0))
    for slot in reversed(slots):
        keys = [f"b{slot.id}"] if f"b{slot.id}" in points else _new_nodes(applied[slot.id], slot)
        total, number = inside[slot.id]
        total, number = total + sum(points[key] for key in keys), number + len(keys)
        inside[slot.parent] = inside[slot.parent][0] + total, inside[slot.parent][1] + number
        if len(slot.nodes) == 2 and number:
            points[f"b{slot.id}"] = total / number
    for made in applied.values():
        _follow_box(derivation, made, points)
    return _positions(points)


def complete(derivation: Derivation, positions: Positions) -> Positions:
    """Add whatever this stage still lacks."""
    if not drawable(derivation):
        return positions
    return {**positions, **layout(_form(derivation, derivation.open_slots), fixed=positions)}


def extend(derivation: Derivation, positions: Positions) -> Positions:
    """Place what the last step added, where its box was.

    If that is too tight, everything is scaled up together, so that a fitted picture only zooms out.
    Once that would make the picture too small to read, it is laid out afresh.
    """
    made = derivation.applications[derivation.steps[-1].slot]
    slot, graph = derivation.slots[made.slot], derivation.hypergraph
    first = {
        "n": graph.node_count - len(_new_nodes(made, slot)),
        "e": made.edges.start,
        "b": made.children.start,
    }
    old = {k: p for k, p in positions.items() if int(re.split(r"\D", k)[1]) < first[k[0]]}
    diagram = _form(derivation, derivation.open_slots)
    if f"b{slot.id}" not in old or not drawable(derivation):
        return plan(derivation)
    points = _points(old)
    if len(slot.nodes) == 2:
        points |= _glued(derivation, made, _visible(diagram, points), points[f"b{slot.id}"])
        _follow_box(derivation, made, points)
    points |= _points(layout(diagram, fixed=_positions(points)))
    visible = _visible(diagram, points)
    scale = _room_needed(diagram, visible, [key for key in diagram.sizes if key not in old])
    if scale > 1 and scale * _extent(visible) > _WIDEST:
        return plan(derivation)
    return _positions({key: point * scale for key, point in points.items()})


def _form(derivation: Derivation, boxes: list[Slot] | tuple[Slot, ...]) -> Diagram:
    edges = {slot.id: Edge(slot.nonterminal, slot.nodes) for slot in boxes}
    return form_diagram(derivation.hypergraph, edges, nonterminal_colours(derivation.grammar))


def _points(positions: Positions) -> _Points:
    return {key: complex(*point) for key, point in positions.items()}


def _positions(points: _Points) -> Positions:
    return {key: (round(point.real, 1), round(point.imag, 1)) for key, point in points.items()}


def _new_nodes(made: Application, slot: Slot) -> list[str]:
    return [f"n{node}" for node in made.nodes[len(slot.nodes) :]]


def _spanning_edge(derivation: Derivation, made: Application) -> int | None:
    """The edge that takes a two-node box's place, if the rule makes only that and node labels."""
    rule = derivation.grammar.rules[made.rule]
    lines = [
        (edge, atom) for edge, atom in zip(made.edges, rule.terminals, strict=True) if len(atom.nodes) != 1
    ]
    alone = len(lines) == 1 and len(rule.nodes) == len(rule.external) == 2 and not rule.children
    return lines[0][0] if alone and sorted(lines[0][1].nodes) == sorted(rule.external) else None


def _follow_box(derivation: Derivation, made: Application, points: _Points) -> None:
    """Bend such an edge along the course of the box's tentacles."""
    if (edge := _spanning_edge(derivation, made)) is None:
        return
    box, rule = f"b{made.slot}", derivation.grammar.rules[made.rule]
    before, after = (takewhile(points.__contains__, (f"{box}/{end}~{n}" for n in count())) for end in (0, 1))
    course = [points[key] for key in (*before, box, *after)]
    forwards = rule.terminals[edge - made.edges.start].nodes == rule.external
    points |= {f"e{edge}~{number}": point for number, point in enumerate(course[:: 1 if forwards else -1])}


def _visible(diagram: Diagram, points: _Points) -> _Points:
    """The nodes and boxes of this stage, and the bends of its edges."""
    return {key: point for key, point in points.items() if key in diagram.sizes or key[0] == "e"}


def _glued(derivation: Derivation, made: Application, others: _Points, box: complex) -> _Points:
    """The rule's own picture, stretched between the box's two nodes and bowed through the box."""
    grammar = derivation.grammar
    rule = grammar.rules[made.rule]
    own = _points(layout(rule_diagram(rule, nonterminal_colours(grammar), grammar.directed)))
    names = {f"n:{name}": f"n{node}" for name, node in zip(rule.nodes, made.nodes, strict=True)}
    children = (f"a{index}" for index, atom in enumerate(rule.atoms) if atom.nonterminal)
    names |= {key: f"b{child}" for key, child in zip(children, made.children, strict=True)}
    first, second, *new = names
    start, end = others[names[first]], others[names[second]]
    axis = own[second] - own[first]
    places = {names[key]: (own[key] - own[first]) / axis for key in new} if axis and start != end else {}
    if not places or not all(0 < place.real < 1 for place in places.values()):
        return {}
    clearance = min((abs(point - box) for point in others.values() if point not in (start, end)), default=1e9)
    widest = max(abs(place.imag) for place in places.values())
    lane = min(clearance / 4, abs(end - start) / 5) / widest if widest > 0.02 else 0
    side, bow = 1j * (end - start) / abs(end - start), box - (start + end) / 2
    return {
        key: start + z.real * (end - start) + 4 * z.real * (1 - z.real) * bow + z.imag * lane * side
        for key, z in places.items()
    }


def _room_needed(diagram: Diagram, points: _Points, new: list[str]) -> float:
    """The factor, at least 1, that gives the new nodes and boxes room."""
    factor = 1.0
    for key in new:
        width, height = diagram.sizes[key]
        for other, point in points.items():
            if other != key:
                across, down = diagram.sizes.get(other, (0, 0))
                offset = point - points[key]
                x, y = offset.real / ((width + across) / 2 + _GAP), offset.imag / ((height + down + _GAP) / 2)
                factor = max(factor, 1 / max(abs(complex(x, y)), 1e-6))
    return factor if factor > 1.1 else 1


def _extent(points: _Points) -> float:
    xs, ys = [point.real for point in points.values()], [point.imag for point in points.values()]
    return max(max(xs) - min(xs), max(ys) - min(ys))
