"""What is to be drawn, before it has a place: the one input of layout and rendering."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from core.drawing.looks import Look
from core.drawing.scene import PLAIN, Style, shortened, text_width
from core.graphs.hypergraph import PLAIN_EDGE

Positions = Mapping[str, tuple[float, float]]
"""The centre of each node and box, by id. A layout adds the bends of wires under keys of its own."""

Points = dict[str, complex]
"""Positions as ``x + y*1j``."""

LABEL_SIZE = 13
SMALL_SIZE = 11
"""Of edge labels, names and numbers. No text is smaller."""
LABEL_GAP = 6
_LARGEST_RING = 8


class Node(NamedTuple):
    """``external`` is the node's number from 1 among the external nodes, or 0.

    ``name`` is written near the node, and ``hydrogens``, such as "H₂", right beside its label.
    """

    id: str
    external: int = 0
    style: Style = PLAIN
    name: str = ""
    hydrogens: str = ""


class Link(NamedTuple):
    """A nonterminal's box or else, by its number of nodes, a node label, an edge or a hyperedge."""

    id: str
    label: str
    nodes: tuple[str, ...]
    nonterminal: bool = False
    style: Style = PLAIN
    look: Look = Look()

    @property
    def boxed(self) -> bool:
        """Whether it is drawn as a shape with tentacles, and so has a position."""
        return self.nonterminal or len(self.nodes) not in (1, 2)

    @property
    def caption(self) -> str:
        if self.look.text is not None:
            return shortened(self.look.text)
        plain = self.label == PLAIN_EDGE and not self.nonterminal and len(self.nodes) != 1
        return "" if plain else shortened(self.label)


class Wire(NamedTuple):
    """One line: an edge, or a tentacle. A box's first tentacle runs into it and the others out of it.

    ``text`` is the edge's caption, or the tentacle's number. An undirected edge runs from its earlier node.
    """

    id: str
    tail: str
    head: str
    text: str = ""
    tentacle: bool = False

    def bend_key(self, number: int) -> str:
        return f"{self.id}~{number}"

    def bends(self, points: Mapping[str, complex]) -> tuple[complex, ...]:
        found: list[complex] = []
        while (point := points.get(f"{self.id}~{len(found)}")) is not None:
            found.append(point)
        return tuple(found)

    def bent(self, bends: tuple[complex, ...] | list[complex]) -> Points:
        """The points that give it these bends."""
        return {self.bend_key(number): point for number, point in enumerate(bends)}

    @property
    def label_width(self) -> float:
        """The room that its caption takes on it."""
        return 0 if self.tentacle else text_width(self.text, SMALL_SIZE)


@dataclass(frozen=True)
class Diagram:
    """Nodes and links, whose ids all differ. A ``molecule`` is laid out with chemists' angles."""

    nodes: tuple[Node, ...]
    links: tuple[Link, ...]
    directed: bool = True
    molecule: bool = False

    @cached_property
    def labels(self) -> dict[str, list[Link]]:
        """The labels of each node."""
        found: dict[str, list[Link]] = {node.id: [] for node in self.nodes}
        for link in self.links:
            if len(link.nodes) == 1 and not link.nonterminal:
                found[link.nodes[0]].append(link)
        return found

    @cached_property
    def shapes(self) -> dict[str, str]:
        """The shape of each body. A body is anything that has a position: a node or a box."""
        shapes = {}
        for node in self.nodes:
            labels = self.labels[node.id]
            shape = labels[0].look.shape if labels else "round"
            shapes[node.id] = "round" if shape == "bare" and node.external else shape
        for link in self._boxes:
            shapes[link.id] = "square" if link.nonterminal else "round"
        return shapes

    @cached_property
    def sizes(self) -> dict[str, tuple[float, float]]:
        """The width and height of each body."""
        sizes = {}
        for node in self.nodes:
            captions = [caption for label in self.labels[node.id] if (caption := label.caption)]
            text = sum(text_width(caption, LABEL_SIZE) + LABEL_GAP for caption in captions)
            if self.shapes[node.id] == "bare":
                sizes[node.id] = (max(16, text), 16.0) if captions else (0.0, 0.0)
            else:
                height = (26 if captions else 22 if node.external else 16) * node.style.size
                sizes[node.id] = (max(height, text + 6 if captions else 0), height)
        for link in self._boxes:
            height = (26 if link.nonterminal else 20 if link.caption else 10) * link.style.size
            text = text_width(link.caption, LABEL_SIZE + 1 if link.nonterminal else SMALL_SIZE)
            sizes[link.id] = (max(height, text + 14 if text else 0), height)
        return sizes

    @cached_property
    def _boxes(self) -> list[Link]:
        return [link for link in self.links if link.boxed]

    @cached_property
    def wires(self) -> dict[str, list[Wire]]:
        """The lines of each link that has any, by the link's id.

        Edges are sorted, so that a picture does not depend on the order in which a file lists them.
        """
        place = {node.id: index for index, node in enumerate(self.nodes)}
        edges = []
        for link in self.links:
            if len(link.nodes) == 2 and not link.nonterminal:
                tail, head = link.nodes
                if not self.directed and place[tail] > place[head]:
                    tail, head = head, tail
                edges.append((place[tail], place[head], link.label, Wire(link.id, tail, head, link.caption)))
        edges.sort(key=lambda edge: edge[:3])
        wires = {edge[3].id: [edge[3]] for edge in edges}
        for link in self._boxes:
            wires[link.id] = [
                Wire(
                    f"{link.id}/{index}",
                    *((link.id, node) if index else (node, link.id)),
                    str(index + 1) if len(link.nodes) > 1 else "",
                    tentacle=True,
                )
                for index, node in enumerate(link.nodes)
            ]
        return wires

    @cached_property
    def all_wires(self) -> list[Wire]:
        return [wire for wires in self.wires.values() for wire in wires]

    @cached_property
    def neighbours(self) -> dict[str, list[str]]:
        """The other bodies that each is wired to, once each."""
        found: dict[str, dict[str, None]] = {key: {} for key in self.sizes}
        for wire in self.all_wires:
            if wire.tail != wire.head:
                found[wire.tail][wire.head] = found[wire.head][wire.tail] = None
        return {key: list(others) for key, others in found.items()}

    def distances(self, *starts: str) -> dict[str, int]:
        """The number of wires from the nearest start to all that can be reached, nearest first."""
        distance = dict.fromkeys(starts, 0)
        queue = list(starts)
        for key in queue:
            for other in self.neighbours[key]:
                if other not in distance:
                    distance[other] = distance[key] + 1
                    queue.append(other)
        return distance

    def ring_through(self, first: str, second: str, largest: int = _LARGEST_RING) -> list[str]:
        """The bodies of a smallest ring in which these two are neighbours, in order, if it is not large."""
        paths = [[first]]
        seen = {first}
        for path in paths:
            for other in self.neighbours[path[-1]]:
                if other == second and len(path) > 1:
                    return [*path, second]
                if other not in seen and other != second and len(path) < largest - 1:
                    seen.add(other)
                    paths.append([*path, other])
        return []

    def pieces(self) -> list[Diagram]:
        """The connected parts."""
        home: dict[str, int] = {}
        parts: list[tuple[list[Node], list[Link]]] = []
        for key in self.sizes:
            if key not in home:
                home |= dict.fromkeys(self.distances(key), len(parts))
                parts.append(([], []))
        if len(parts) == 1:
            return [self]
        for node in self.nodes:
            parts[home[node.id]][0].append(node)
        for link in self.links:
            parts[home[link.nodes[0] if link.nodes else link.id]][1].append(link)
        return [replace(self, nodes=tuple(nodes), links=tuple(links)) for nodes, links in parts]


def as_points(positions: Positions) -> Points:
    return {key: complex(*point) for key, point in positions.items()}


def as_positions(points: Mapping[str, complex]) -> dict[str, tuple[float, float]]:
    return {key: (point.real, point.imag) for key, point in points.items()}
