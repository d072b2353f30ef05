"""Positions for the stages of a derivation, so that nothing moves from one stage to the next.

Only the last stage is laid out: by ``plan`` when the steps are all known, and by ``extend`` when one has just
been chosen. ``at_stage`` reads any earlier stage off that picture. A box stands where its part of the graph
will be, so what does not cross in the end does not cross before.
"""

from __future__ import annotations

import re

import numpy as np

from core.drawing.diagram import Diagram, Points, Positions, as_points, as_positions
from core.drawing.folding import folded
from core.drawing.graphs import MOST_DRAWN, form_diagram
from core.drawing.palette import nonterminal_colours
from core.drawing.placement import layout
from core.drawing.placement.methods import RatedLayout, scaled
from core.drawing.rules import grammar_looks, rule_diagram
from core.grammar.derivation import Application, Derivation
from core.graphs.hypergraph import Edge

_OPENING_SPAN = 420
_WIDEST, _NARROW = 1300, 600
_GAP = 20
_TENTACLE = 14
_MOST_ROOM = 2.2
_MOLECULE_ROOM = 1.5
_ROOMIER = (1, 1.3, 1.7)
_MOST_COMPARED = 150
_MOST_EXTENDED = 300


def size(derivation: Derivation) -> int:
    """The number of its nodes, terminals and open boxes."""
    graph = derivation.hypergraph
    return graph.node_count + len(graph.edges) + len(derivation.slots) - len(derivation.steps)


def drawable(derivation: Derivation) -> bool:
    return size(derivation) <= MOST_DRAWN


def plan(derivation: Derivation) -> Positions:
    """Lay out the last stage. A finished derivation has the very picture that its graph has."""
    if not drawable(derivation):
        return {}
    if not derivation.steps and len(derivation.slots[0].nodes) == 2:
        return {"n0": (0, 0), "b0": (_OPENING_SPAN / 2, 0), "n1": (_OPENING_SPAN, 0)}
    return layout(_form(derivation))


def covers(derivation: Derivation, positions: Positions) -> bool:
    """Whether these positions place all of the last stage."""
    nodes = (f"n{node}" for node in range(derivation.hypergraph.node_count))
    return all(key in positions for key in (*nodes, *(f"b{slot.id}" for slot in derivation.open_slots)))


def at_stage(whole: Derivation, positions: Positions, stage: Derivation) -> Positions:
    """The positions of an earlier stage, given those of the last.

    If boxes need more room than the graph, all earlier stages are enlarged alike, which a fitted picture
    hardly shows. A stage is laid out by itself only if it would hide something even so.
    """
    if len(stage.steps) == len(whole.steps) or not drawable(stage):
        return positions
    if not positions:
        return plan(stage)
    last, form, points = _form(whole), _form(stage), as_points(positions)
    room = room_for_boxes(whole, last, points)
    best: RatedLayout | None = None
    for factor in _ROOMIER:
        placed = folded(whole, last, scaled(points, room * factor), stage, form)
        if len(form.all_wires) > _MOST_COMPARED:
            return as_positions(placed)
        trial = RatedLayout.of(form, placed)
        best = trial if best is None or trial.cost < best.cost else best
        if not trial.faults and (
            not trial.crossings or trial.crossings <= RatedLayout.of(last, points).crossings
        ):
            return as_positions(trial.points)
    assert best
    afresh = RatedLayout.of(form, _afresh(form, best.points))
    return as_positions((afresh if afresh.cost < best.cost else best).points)


def extend(derivation: Derivation, positions: Positions) -> Positions:
    """Place what the last step added where its box was, given the positions of the stage before.

    If that is too tight, everything is scaled up together, so that a fitted picture only zooms out. Once that
    would hide something, add a crossing or make the picture too small to read, it is laid out afresh. So is
    whatever would lose its regular shape, such as a molecule or a ladder, and what is too large to check.
    """
    made = derivation.applications[derivation.steps[-1].slot]
    slot, graph = derivation.slots[made.slot], derivation.hypergraph
    first = {
        "n": graph.node_count - len(made.nodes) + len(slot.nodes),
        "e": made.edges.start,
        "b": made.children.start,
    }
    old = as_points({k: p for k, p in positions.items() if int(re.split(r"\D", k)[1]) < first[k[0]]})
    if f"b{slot.id}" not in old or size(derivation) > _MOST_EXTENDED:
        return plan(derivation)
    form = _form(derivation)
    afresh = RatedLayout.of(form, _afresh(form, old))
    glued = _glued(derivation, made, form, old) if len(slot.nodes) == 2 and form.directed else None
    if form.molecule or (len(slot.nodes) > 1 and glued is None):
        return as_positions(afresh.points)
    points = as_points(layout(form, fixed=as_positions(old | (glued or {}))))
    scale = _room_needed(form, points, [key for key in form.sizes if key not in old])
    widest = min(_WIDEST, max(_NARROW, 2 * _extent(afresh.points)))
    for factor in _ROOMIER:
        if scale * factor == 1 or scale * factor * _extent(points) <= widest:
            trial = RatedLayout.of(form, scaled(points, scale * factor))
            if trial.cost <= afresh.cost:
                return as_positions(trial.points)
    return as_positions(afresh.points)


def _form(derivation: Derivation) -> Diagram:
    grammar = derivation.grammar
    boxes = {slot.id: Edge(slot.nonterminal, slot.nodes) for slot in derivation.open_slots}
    return form_diagram(
        derivation.hypergraph, boxes, nonterminal_colours(grammar), looks=grammar_looks(grammar)
    )


def _afresh(form: Diagram, old: Points) -> Points:
    """A new layout, mirrored or, unless it flows, turned to lie as much like the old one as it can."""
    points = as_points(layout(form))
    shared = [key for key in form.sizes if key in old]
    if not shared:
        return points
    before = np.array([old[key] for key in shared])
    turns = [1] if form.directed else np.exp(2j * np.pi * np.arange(6) / 6) if form.molecule else [1, -1]
    mirrored = {key: point.conjugate() for key, point in points.items()}
    options = []
    for option in (scaled(side, complex(turn)) for side in (points, mirrored) for turn in turns):
        moves = before - np.array([option[key] for key in shared])
        shift = complex(moves.mean())
        options.append((round(float(moves.var()), 3), {key: point + shift for key, point in option.items()}))
    options.sort(key=lambda option: option[0])
    cost = RatedLayout.of(form, points).cost
    return next((option for _, option in options if RatedLayout.of(form, option).cost <= cost), points)


def room_for_boxes(whole: Derivation, last: Diagram, points: Points) -> float:
    """The factor, at least 1, that lets each two-node box stand between its nodes."""
    names = {slot.nonterminal for slot in whole.slots}
    boxes = form_diagram(
        Derivation(whole.grammar).hypergraph, {n: Edge(n, ()) for n in names}, dict.fromkeys(names, "")
    )
    factor = _MOLECULE_ROOM if last.molecule else 1.0
    for slot in whole.slots:
        if len(slot.nodes) == 2:
            a, b = (f"n{node}" for node in slot.nodes)
            width, height = boxes.sizes[f"b{slot.nonterminal}"]
            span = points[b] - points[a]
            across = width + 2 * _TENTACLE + (last.sizes[a][0] + last.sizes[b][0]) / 2
            down = height + 2 * _TENTACLE + (last.sizes[a][1] + last.sizes[b][1]) / 2
            factor = max(factor, 1 / max(abs(span.real) / across, abs(span.imag) / down, 1 / _MOST_ROOM))
    return factor


def _glued(derivation: Derivation, made: Application, form: Diagram, old: Points) -> Points | None:
    """The rule's own picture, stretched between the box's two nodes and bowed through the box."""
    grammar, box = derivation.grammar, old[f"b{made.slot}"]
    rule = grammar.rules[made.rule]
    own = as_points(layout(rule_diagram(rule, nonterminal_colours(grammar), grammar.directed)))
    names = {f"n:{name}": f"n{node}" for name, node in zip(rule.nodes, made.nodes, strict=True)}
    children = (f"a{index}" for index, atom in enumerate(rule.atoms) if atom.nonterminal)
    names |= {key: f"b{child}" for key, child in zip(children, made.children, strict=True)}
    first, second, *new = names
    start, end = old[names[first]], old[names[second]]
    bow = box - (start + end) / 2
    wires = [wire for edge in made.edges for wire in form.wires.get(f"e{edge}", ())]
    if not new and len(wires) == 1 and {wires[0].tail, wires[0].head} == {names[first], names[second]}:
        return wires[0].bent([box] if abs(bow) > 1 else [])
    axis = own[second] - own[first]
    places = {names[key]: (own[key] - own[first]) / axis for key in new} if axis and start != end else {}
    if not places or not all(0 < place.real < 1 for place in places.values()):
        return None
    others = (point for key, point in old.items() if key in form.sizes or key[0] == "e")
    clearance = min((abs(point - box) for point in others if point not in (start, end)), default=1e9)
    middle = (max(z.imag for z in places.values()) + min(z.imag for z in places.values())) / 2 * (not wires)
    widest = max(abs(place.imag - middle) for place in places.values())
    lane = min(clearance / 4, abs(end - start) / 5) / widest if widest > 0.02 else 0
    side = 1j * (end - start) / abs(end - start)
    return {
        key: start
        + z.real * (end - start)
        + 4 * z.real * (1 - z.real) * bow
        + (z.imag - middle) * lane * side
        for key, z in places.items()
    }


def _room_needed(diagram: Diagram, points: Points, new: list[str]) -> float:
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


def _extent(points: Points) -> float:
    xs, ys = [point.real for point in points.values()], [point.imag for point in points.values()]
    return max(max(xs) - min(xs), max(ys) - min(ys)) if points else 0
