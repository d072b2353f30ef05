"""What is to be drawn, before it has a place: the one input of layout and rendering."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from core.drawing.scene import PLAIN, Style, shortened, text_width
from core.graphs.hypergraph import PLAIN_EDGE

Positions = Mapping[str, tuple[float, float]]
"""The centre of each node and box, by id. A layout adds the bends of long edges under keys of its own."""

LABEL_SIZE = 13
EDGE_LABEL_SIZE = 11
LABEL_GAP = 6


class Node(NamedTuple):
    """``external`` is the node's number from 1 among the external nodes, or 0."""

    id: str
    external: int = 0
    style: Style = PLAIN


class Link(NamedTuple):
    """A nonterminal's box or else, by its number of nodes, a node label, an edge or a hyperedge."""

    id: str
    label: str
    nodes: tuple[str, ...]
    nonterminal: bool = False
    style: Style = PLAIN

    @property
    def boxed(self) -> bool:
        """Whether it is drawn as a shape with tentacles, and so has a position."""
        return self.nonterminal or len(self.nodes) not in (1, 2)

    @property
    def caption(self) -> str:
        plain = self.label == PLAIN_EDGE and not self.nonterminal and len(self.nodes) != 1
        return "" if plain else shortened(self.label)


class Wire(NamedTuple):
    """One line: an edge, or a tentacle. A box's first tentacle runs into it and the others out of it."""

    id: str
    tail: str
    head: str

    def bend_key(self, number: int) -> str:
        return f"{self.id}~{number}"


@dataclass(frozen=True)
class Diagram:
    """Nodes and links, whose ids all differ."""

    nodes: tuple[Node, ...]
    links: tuple[Link, ...]
    directed: bool = True

    @cached_property
    def labels(self) -> dict[str, list[Link]]:
        """The labels of each node."""
        found: dict[str, list[Link]] = {node.id: [] for node in self.nodes}
        for link in self.links:
            if len(link.nodes) == 1 and not link.nonterminal:
                found[link.nodes[0]].append(link)
        return found

    @cached_property
    def sizes(self) -> dict[str, tuple[float, float]]:
        """The width and height of everything that has a position."""
        sizes = {}
        for node in self.nodes:
            labels = self.labels[node.id]
            height = (26 if labels else 22 if node.external else 16) * node.style.size
            text = sum(text_width(label.caption, LABEL_SIZE) + LABEL_GAP for label in labels)
            sizes[node.id] = (max(height, text + 6 if labels else 0), height)
        for link in self.links:
            if link.boxed:
                height = (28 if link.nonterminal else 20 if link.caption else 10) * link.style.size
                text = text_width(link.caption, LABEL_SIZE + 1 if link.nonterminal else EDGE_LABEL_SIZE)
                sizes[link.id] = (max(height, text + 14 if text else 0), height)
        return sizes

    @cached_property
    def wires(self) -> dict[str, list[Wire]]:
        """The lines of each link that has any, by the link's id."""
        wires = {}
        for link in self.links:
            if link.boxed:
                wires[link.id] = [
                    Wire(f"{link.id}/{place}", *((link.id, node) if place else (node, link.id)))
                    for place, node in enumerate(link.nodes)
                ]
            elif len(link.nodes) == 2:
                wires[link.id] = [Wire(link.id, *link.nodes)]
        return wires
