"""The stages of a large derivation, cut from one drawing of its last.

Drawing a stage afresh takes time in proportion to its size. A reel writes each step's SVG once. A stage is
then the steps so far, joined, and only its new boxes and its last step are drawn, among their neighbours.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from core.drawing.contacts import Rectangles, overlaps, touches
from core.drawing.derivations import made_by, marked, open_box, styled_form
from core.drawing.diagram import Diagram, Link, Points, Positions, as_points, as_positions
from core.drawing.folding import choose_courses, courses_in_part
from core.drawing.growth import room_for_boxes
from core.drawing.palette import nonterminal_colours
from core.drawing.placement.methods import scaled
from core.drawing.placement.settle import settle
from core.drawing.render import describe, draw_diagram
from core.drawing.scene import Element
from core.drawing.svg import framed, to_groups
from core.drawing.wiring import Wiring
from core.grammar.derivation import Derivation, Slot

_MARGIN = 40
_NEAR = 130


class Reel:
    """``positions`` place the last stage of ``whole``. An element's only slot key is that of its own step."""

    def __init__(self, whole: Derivation, positions: Positions) -> None:
        self._whole, self._colours = whole, nonterminal_colours(whole.grammar)
        self._made = list(whole.applications.values())
        self._last = last = styled_form(whole, {slot.id: (f"slot:{slot.id}",) for slot in whole.slots})
        self._points = scaled(as_points(positions), room_for_boxes(whole, last, as_points(positions)))
        self._wiring = Wiring(last, self._points, detours=False)
        self._nodes = {node.id: node for node in last.nodes}
        self._links = {link.id: link for link in last.links}
        self._keys = list(last.sizes)
        self._boxes: dict[int, tuple[Link, Points, str]] = {}
        scene = draw_diagram(last, as_positions(self._points), detours=False)
        left, top, width, height = scene.bounds
        self._bounds = left - _MARGIN, top - _MARGIN, width + 2 * _MARGIN, height + 2 * _MARGIN
        start = [f"n{node}" for node in whole.slots[0].nodes]
        self._own = [start, *(made_by(whole.grammar, made) for made in self._made)]
        self._step_of = {key: count for count, keys in enumerate(self._own) for key in keys}
        by_step: list[list[Element]] = [[] for _ in self._own]
        for element in scene.elements:
            if element.kind != "box":
                by_step[self._first_shown(element)].append(element)
        self._layers = list(map(_layers, by_step))

    def svg(self, count: int) -> str:
        """The stage after this many steps. What the last of them added has its rule's colour."""
        stage = self._whole.after(count)
        layers = [*self._layers[:count], self._marked(count)]
        self._place_boxes(stage.open_slots)
        body = [*(lines for lines, _ in layers), *(box[2] for box in self._boxes.values())]
        edges = sum(key in self._last.wires for keys in self._own[: count + 1] for key in keys)
        description = describe(stage.node_count, edges, len(self._boxes))
        return framed("".join([*body, *(nodes for _, nodes in layers)]), self._bounds, description)

    def _first_shown(self, element: Element) -> int:
        """The id of a ring's circle names all its atoms. A box belongs to no step."""
        return max((self._step_of[key] for key in re.findall(r"[ne]\d+", element.id)), default=-1)

    def _marked(self, count: int) -> tuple[str, str]:
        own = self._own[count]
        if not (count and own):
            return self._layers[count]
        ends = (node for key in own if key in self._links for node in self._links[key].nodes)
        spots = [self._points[key] for key in (*own, *ends) if key in self._last.sizes]
        local = marked(self._part([*self._around(spots), *own]), self._made[count - 1].rule, own)
        elements = draw_diagram(local, self._positions(local), detours=False).elements
        return _layers([element for element in elements if self._first_shown(element) == count])

    def _place_boxes(self, slots: Collection[Slot]) -> None:
        """Boxes that were open in the stage before stay where they are."""
        self._boxes = {slot.id: self._boxes[slot.id] for slot in slots if slot.id in self._boxes}
        for slot in slots:
            if slot.id not in self._boxes:
                self._boxes[slot.id] = self._box(slot)

    def _box(self, slot: Slot) -> tuple[Link, Points, str]:
        link = open_box(slot, (f"slot:{slot.id}",), self._colours)
        courses, spot, hidden = courses_in_part(
            self._whole, self._last, self._points, slot, self._part((), [link])
        )
        spots = [centre for _, centre, _ in courses] or [spot]
        others = [
            (other, at)
            for other, at, _ in self._boxes.values()
            if any(abs(at[other.id] - z) < _NEAR for z in spots)
        ]
        near = [key for key in self._around(spots) if key not in hidden and key[0] != "b"]
        local = self._part(near, [*(other for other, _ in others), link])
        points = as_points(self._positions(local)) | {key: z for _, at in others for key, z in at.items()}
        if courses and link.id not in points:
            choose_courses(local, points, {link.id: courses}, [])
        elif link.id not in points:
            points = settle(local, points | {link.id: spot}, [link.id])
        place = {key: z for key, z in points.items() if key.partition("/")[0] == link.id}
        elements = draw_diagram(local, as_positions(points), detours=not courses).elements
        return link, place, to_groups(element for element in elements if element.id == link.id)

    def _around(self, spots: list[complex]) -> list[str]:
        """The ids of the bodies and links of the last stage that come near these points."""
        wiring, windows = self._wiring, Rectangles.of(spots, [_NEAR * (1 + 1j)] * len(spots))
        bodies = (self._keys[index] for index in overlaps(windows, wiring.frames)[1])
        wires = (wiring.wires[index].id for index in touches(wiring.lines, windows)[0])
        return [*bodies, *(wire.partition("/")[0] for wire in wires)]

    def _part(self, keys: Iterable[str], boxes: Iterable[Link] = ()) -> Diagram:
        """These nodes and links of the last stage, and these boxes, with their nodes and labels."""
        chosen = dict.fromkeys(keys)
        links = {link.id: link for link in (*(self._links[k] for k in chosen if k in self._links), *boxes)}
        nodes = {key for key in chosen if key in self._nodes} | {n for k in links.values() for n in k.nodes}
        order = sorted(nodes, key=lambda key: int(key[1:]))  # It decides which way an undirected wire runs.
        links |= {label.id: label for key in order for label in self._last.labels[key]}
        return replace(
            self._last, nodes=tuple(self._nodes[key] for key in order), links=tuple(links.values())
        )

    def _positions(self, part: Diagram) -> Positions:
        points = {key: self._points[key] for key in part.sizes if key in self._last.sizes}
        for wire in part.all_wires:
            points |= wire.bent(wire.bends(self._points))
        return as_positions(points)


def _layers(elements: Collection[Element]) -> tuple[str, str]:
    """The SVG of what lies behind the boxes, and of what lies before them."""
    front = ("node", "label")
    return to_groups(e for e in elements if e.kind not in front), to_groups(
        e for e in elements if e.kind in front
    )
