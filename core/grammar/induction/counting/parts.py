"""Takes a block apart, one node at a time, along a tree decomposition.

A *part* is a connected set of nodes with all their edges. Its *boundary* is the other nodes that those edges
reach. Taking one node out of it leaves that node's edges to the boundary, and some smaller parts. Seen from
node 0, the square 0 1 2 3 is one part with the boundary (0). Taking out 1 leaves the edge 0–1 and the part
{2, 3}, with the boundary (1, 0), and so on round the square.

Parts in series are peeled from one end, so a block of treewidth 2 has no boundary of more than two nodes.
Elsewhere the order is that of least fill-in (Aguiñaga, Chiang and Weninger, 2019).
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, compress

from core.grammar.parsing.bounds import mask_of, members
from core.graphs.hypergraph import Edge

MOST_BOUNDARY = 150
_MOST_FOR_FILL = 200
"""In a larger part, the node with the fewest neighbours is eliminated first, which is quicker to find."""


class TooWide(Exception):
    """A part's boundary is more than one rule can hold."""


@dataclass(eq=False, slots=True)
class Part:
    """``node`` is taken out first, and ``edges`` join it to the ``boundary``.

    ``pattern`` tells which pairs of the boundary have an edge. With a boundary of two nodes, ``length`` is
    that of the shortest path between them through the part.
    """

    boundary: tuple[int, ...]
    pattern: tuple[bool, ...]
    length: int = 0
    node: int = -1
    edges: list[Edge] = field(default_factory=list)
    children: list[Part] = field(default_factory=list)


def walk(parts: Sequence[Part]) -> list[Part]:
    """These parts and all below them, each before its children."""
    found = list(parts)
    for part in found:
        found += part.children
    return found


def varied(part: Part, draw: random.Random) -> Part:
    """The part, with two twins of each wide child's boundary exchanged.

    Twins have the same neighbours within the boundary. So the graph changes, but keeps all its triangles.
    """
    children = []
    for child in part.children:
        order, pairs = list(child.boundary), list(combinations(range(len(child.boundary)), 2))
        near = [0] * len(order)
        for one, other in compress(pairs, child.pattern):
            near[one], near[other] = near[one] | 1 << other, near[other] | 1 << one
        twins = [
            (one, other) for one, other in pairs if near[one] & ~(1 << other) == near[other] & ~(1 << one)
        ]
        if twins and len(order) > 2:
            one, other = draw.choice(twins)
            order[one], order[other] = order[other], order[one]
        children.append(replace(child, boundary=tuple(order)))
    return replace(part, children=children)


def take_apart(size: int, edges: Sequence[Edge], entry: int, ties: random.Random) -> list[Part]:
    """The parts that hang from ``entry``. ``ties`` chooses among equally good nodes. Raises ``TooWide``."""
    near, at = [0] * size, [list[Edge]() for _ in range(size)]
    for edge in edges:
        for end in set(edge.nodes):
            near[end] |= mask_of(edge.nodes) & ~(1 << end)
            at[end].append(edge)
    joined = {frozenset(edge.nodes) for edge in edges if len(edge.nodes) == 2}
    top: list[Part] = []
    pending: list[tuple[Part, int, list[int]]] = []

    def split(inside: int, around: Sequence[int], order: list[int], into: list[Part]) -> None:
        for piece in _components(near, inside):
            boundary = tuple(node for node in around if near[node] & piece)
            if len(boundary) > MOST_BOUNDARY:
                raise TooWide
            into.append(Part(boundary, tuple(frozenset(p) in joined for p in combinations(boundary, 2))))
            pending.append((into[-1], piece, order))

    split((1 << size) - 1 & ~(1 << entry), [entry], [], top)
    while pending:
        part, inside, order = pending.pop()
        boundary = part.boundary
        node: int | None = None
        if len(boundary) == 1:
            node = min(members(near[boundary[0]] & inside), key=lambda other: -near[other].bit_count())
        elif len(boundary) == 2:
            node, part.length = _first_cut(near, inside, *boundary)
            order = [] if node is not None else _elimination_order(near, inside, boundary, ties)
        if node is None:
            order = [other for other in order if inside >> other & 1]
            order = order or _elimination_order(near, inside, boundary, ties)
            node = order[-1]
        part.node, inside = node, inside & ~(1 << node)
        part.edges = [edge for edge in at[node] if all(end == node or end in boundary for end in edge.nodes)]
        around = (*boundary, node) if len(boundary) > 2 else (*boundary[:-1], node, boundary[-1])
        split(inside, around, order, part.children)
    return top


def _layers(near: list[int], inside: int, start: int) -> Iterator[int]:
    """The nodes of ``inside`` by their distance from those of ``start``."""
    while start:
        yield start
        inside &= ~start
        reached = 0
        for node in members(start):
            reached |= near[node]
        start = reached & inside


def _components(near: list[int], inside: int) -> Iterator[int]:
    while inside:
        piece = sum(_layers(near, inside, inside & -inside))
        inside &= ~piece
        yield piece


def _first_cut(near: list[int], inside: int, source: int, target: int) -> tuple[int | None, int]:
    """The first node on every path through the part, if there is one, and the shortest path's length."""
    layers = []
    for layer in _layers(near, inside, near[source] & inside):
        layers.append(layer)
        if layer & near[target]:
            break
    if layers[0].bit_count() == 1:
        return layers[0].bit_length() - 1, len(layers) + 1
    path = [target]
    for layer in reversed(layers):
        path.append((layer & near[path[-1]]).bit_length() - 1)
    for node in path[:0:-1]:
        rest = inside & ~(1 << node)
        if not any(layer & near[target] for layer in _layers(near, rest, near[source] & rest)):
            return node, len(path)
    return None, len(path)


def _elimination_order(
    near: list[int], inside: int, boundary: tuple[int, ...], ties: random.Random
) -> list[int]:
    """Eliminating a node joins its neighbours. The next is the one that adds the fewest edges."""
    fixed = mask_of(boundary)
    linked = {node: near[node] & (inside | fixed) for node in members(inside)}
    linked |= {node: near[node] & inside | fixed & ~(1 << node) for node in boundary}
    left, order = list(members(inside)), []
    ties.shuffle(left)

    def fill(node: int) -> int:
        return sum((linked[node] & ~linked[other]).bit_count() - 1 for other in members(linked[node]))

    while left:
        node = min(left, key=fill if len(left) <= _MOST_FOR_FILL else lambda node: linked[node].bit_count())
        if linked[node].bit_count() > MOST_BOUNDARY:
            raise TooWide
        left.remove(node)
        order.append(node)
        for other in members(linked[node]):
            linked[other] = (linked[other] | linked[node]) & ~(1 << other | 1 << node)
    return order
