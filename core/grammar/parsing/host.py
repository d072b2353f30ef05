"""One concrete graph, with sets of nodes as bit masks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property
from itertools import accumulate
from operator import or_
from typing import NamedTuple

from core.grammar.parsing.bags import Codes, Memo
from core.grammar.parsing.bounds import mask_of, members
from core.grammar.parsing.productions import Terminal
from core.graphs.hypergraph import Edge, Hypergraph

Nodes = tuple[int, ...]

_LARGE = 128  # In a piece with so many nodes off its path, ``series`` checks where it can stop early.


class Alphabet:
    """The codes and kinds of the grammar's terminals. A terminal that it lacks raises ``KeyError``."""

    def __init__(self, codes: Codes, kinds: dict[Terminal, tuple[int, ...]]) -> None:
        self.codes = codes
        self.kinds = kinds
        self.unary: Memo[str, tuple[int, ...]] = Memo(
            lambda label: (codes.edge(label, (0,)), *kinds[label, 1])
        )
        self.binary: Memo[str, tuple[int, ...]] = Memo(
            lambda label: (codes.edge(label, (0, 1)), codes.edge(label, (1, 0)), *kinds[label, 2])
        )
        self.first_kind = Memo(self._first_kind)

    def _first_kind(self, code: int) -> int:
        """The kind of an edge's end at position 0."""
        label, ends = self.codes.edges.listed[~code]
        return self.kinds[label, len(ends)][ends.index(0)]


class SeriesDecomposition(NamedTuple):
    """The nodes that every path between two nodes passes through, in order and with those two at the ends.

    ``stretches[i]`` holds the other nodes that lie between ``cuts[i]`` and the next cut, or hang from it.
    """

    cuts: list[int]
    stretches: list[int]


class Host:
    """Edges are filed by their nodes: ``own[u]`` has u alone, ``pairs[u][v]`` both, ``wide[u]`` more.

    The first two hold codes, with u at position 0 and v at 1. ``classes`` remembers the class of each
    (interior, boundary) that has been named.
    """

    def __init__(self, graph: Hypergraph, alphabet: Alphabet) -> None:
        count = graph.node_count
        self.graph = graph
        self.neighbours = neighbours = [0] * count
        self.kinds = kinds = [0] * count
        self.own: list[tuple[int, ...]] = [()] * count
        self.pairs: list[dict[int, list[int]]] = [{} for _ in range(count)]
        self.wide: dict[int, list[tuple[int, Edge]]] = {}
        self.bare: list[int] = []
        self.classes: dict[tuple[int, Nodes], int] = {}
        self._few: dict[int, int] = {}
        self._suited: dict[tuple[int, int], int] = {}
        pairs, binary, unary = self.pairs, alphabet.binary, alphabet.unary
        for label, nodes in graph.edges:
            if len(nodes) == 1:
                code, kind = unary[label]
                self.own[nodes[0]] += (code,)
                kinds[nodes[0]] |= kind
            elif len(nodes) == 2 and nodes[0] != nodes[1]:
                source, target = nodes
                forward, backward, source_kind, target_kind = binary[label]
                if target in pairs[source]:
                    pairs[source][target].append(forward)
                    pairs[target][source].append(backward)
                else:
                    pairs[source][target] = [forward]
                    pairs[target][source] = [backward]
                    neighbours[source] |= 1 << target
                    neighbours[target] |= 1 << source
                kinds[source] |= source_kind
                kinds[target] |= target_kind
            else:
                self._add_unusual(Edge(label, nodes), alphabet)

    def _add_unusual(self, edge: Edge, alphabet: Alphabet) -> None:
        """A loop, a hyperedge, or a terminal with no nodes."""
        label, nodes = edge
        mask, distinct = mask_of(nodes), set(nodes)
        for node, kind in zip(nodes, alphabet.kinds[label, len(nodes)], strict=True):
            self.kinds[node] |= kind
        if not nodes:
            self.bare.append(alphabet.codes.edge(label, ()))
        for node in distinct:
            self.neighbours[node] |= mask ^ 1 << node
            if len(distinct) > 2:
                self.wide.setdefault(node, []).append((mask, edge))
                continue
            code = alphabet.codes.edge(label, tuple(int(other != node) for other in nodes))
            if len(distinct) == 1:
                self.own[node] += (code,)
            else:
                self.pairs[node].setdefault(sum(distinct) - node, []).append(code)

    def has_edge_on(self, nodes: list[int]) -> bool:
        """Whether some hyperedge has exactly these three or more nodes."""
        wanted = mask_of(nodes)
        return any(mask == wanted for mask, _ in self.wide.get(nodes[0], ()))

    def without_twins(self, nodes: int) -> int:
        """Keep one of any nodes that have the same edges to the same neighbours."""
        for twins in self._twins:
            present = nodes & twins
            nodes ^= present & (present - 1)
        return nodes

    def view(self, interior: int, node: int) -> int:
        """A digest of the inner nodes at each distance from a boundary node. Isomorphisms preserve it."""
        neighbours, colours = self.neighbours, self._colours
        totals, layer = [], neighbours[node] & interior
        while layer:
            interior ^= layer
            total = reached = 0
            while layer:
                node = layer.bit_length() - 1
                layer ^= 1 << node
                total += colours[node]
                reached |= neighbours[node]
            totals.append(total)
            layer = reached & interior
        return hash(tuple(totals))

    @cached_property
    def _colours(self) -> list[int]:
        return list(map(hash, zip(map(int.bit_count, self.neighbours), self.kinds, strict=True)))

    @cached_property
    def _twins(self) -> list[int]:
        alike: dict[Hashable, int] = defaultdict(int)
        for node, pairs in enumerate(self.pairs):
            if node not in self.wide:
                edges = frozenset((other, *sorted(codes)) for other, codes in pairs.items())
                alike[edges, *sorted(self.own[node])] |= 1 << node
        return [twins for twins in alike.values() if twins & (twins - 1)]

    @cached_property
    def dead_ends(self) -> list[int]:
        """The smallest sets of nodes that one other node cuts off from the rest."""
        everything = (1 << len(self.neighbours)) - 1
        cut_nodes, cut_off = 0, []
        for whole in self.components(everything, everything):
            for node in members(whole):
                parts = self.components(whole ^ 1 << node, self.neighbours[node])
                if len(parts) > 1:
                    cut_nodes |= 1 << node
                    cut_off += parts
        return [part for part in cut_off if not part & cut_nodes]

    @cached_property
    def is_tree(self) -> bool:
        """Only a guess, if the graph is disconnected."""
        return sum(map(int.bit_count, self.neighbours)) < 2 * len(self.neighbours)

    def too_dense(self, width: int) -> bool:
        """Whether it has more adjacent pairs than productions of ``width`` nodes could make."""
        return sum(map(int.bit_count, self.neighbours)) > 2 * max(width - 1, 0) * len(self.neighbours)

    def suited(self, needs: tuple[int, int]) -> int:
        """The nodes that have every kind of ``needs[0]`` and none outside ``needs[1]``."""
        nodes = self._suited.get(needs)
        if nodes is None:
            required, allowed = needs
            fixed = required | ~allowed
            nodes = mask_of([node for node, kinds in enumerate(self.kinds) if kinds & fixed == required])
            self._suited[needs] = nodes
        return nodes

    def with_few_neighbours(self, most: int) -> int:
        if most not in self._few:
            self._few[most] = mask_of(
                at for at, near in enumerate(self.neighbours) if near.bit_count() <= most
            )
        return self._few[most]

    def components(self, region: int, seeds: int) -> list[int]:
        """The connected parts of ``region``, each of which must hold a seed. The last needs no search."""
        found = []
        neighbours = self.neighbours
        while seeds & (seeds - 1):
            frontier = seeds & -seeds
            unseen = region ^ frontier
            while frontier and seeds & unseen:
                node = frontier.bit_length() - 1
                new = neighbours[node] & unseen
                unseen ^= new
                frontier ^= new | 1 << node
            seeds &= unseen
            if not seeds:
                break
            found.append(region ^ unseen)
            region = unseen
        if region:
            found.append(region)
        return found

    def series(self, interior: int, source: int, target: int) -> SeriesDecomposition | None:
        """Sweep along one path through a connected ``interior``, and see which nodes nothing bypasses."""
        neighbours = self.neighbours
        path = self._path(interior, source, target)
        ahead = mask_of(path) | 1 << target
        unseen = interior & ~ahead
        cuts, stretches = [source], []
        reached = neighbours[source] & interior
        stretch = 0
        onward = [-1] * len(path)
        if interior.bit_count() > _LARGE + 4 * len(path):
            onward = list(
                accumulate(map(neighbours.__getitem__, path[::-1]), or_, initial=neighbours[target])
            )[:0:-1]
        for node, later in zip(path, onward, strict=True):
            frontier = reached & unseen
            while frontier:
                unseen ^= frontier
                stretch |= frontier
                while frontier:
                    other = frontier.bit_length() - 1
                    reached |= neighbours[other]
                    frontier ^= 1 << other
                if not later & unseen:  # No later node leads to what is left, so it needs no search.
                    stretch, unseen = stretch | unseen, 0
                frontier = reached & unseen
            if reached >> target & 1:
                break
            ahead ^= 1 << node
            if reached & ahead:
                stretch |= 1 << node
            else:
                cuts.append(node)
                stretches.append(stretch)
                stretch = 0
            reached |= neighbours[node]
        if not stretches:
            return None
        return SeriesDecomposition([*cuts, target], [*stretches, stretch | unseen | ahead & interior])

    def _path(self, interior: int, source: int, target: int) -> list[int]:
        """The inner nodes of a shortest path through ``interior``."""
        neighbours = self.neighbours
        goal, layer = neighbours[source], neighbours[target] & interior
        layers = [layer]
        while not layer & goal:
            interior ^= layer
            reached = 0
            while layer:
                node = layer.bit_length() - 1
                reached |= neighbours[node]
                layer ^= 1 << node
            layer = reached & interior
            layers.append(layer)
        path = []
        for layer in reversed(layers):
            source = (neighbours[source] & layer).bit_length() - 1
            path.append(source)
        return path

    def subgraph(self, interior: int, boundary: Nodes) -> Hypergraph:
        """The edges that touch ``interior``, with the boundary as the first nodes."""
        inner = set(members(interior))
        name = {node: position for position, node in enumerate((*boundary, *inner))}
        edges = (
            Edge(label, tuple([name[node] for node in nodes]))
            for label, nodes in self.graph.edges
            if not inner.isdisjoint(nodes)
        )
        return Hypergraph(len(name), tuple(edges), self.graph.directed)
