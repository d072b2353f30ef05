"""Lays the forest's steps on one concrete graph, in each of the symmetric ways that they fit."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from core.grammar.forest.circuit import arrange
from core.grammar.forest.forest import Forest
from core.grammar.forest.refine import Refiner
from core.grammar.forest.skeletons import Joint
from core.grammar.parsing.bags import SHIFT, Memo
from core.grammar.parsing.bounds import mask_of, members
from core.grammar.parsing.budget import OverBudget
from core.grammar.parsing.chart import Chart
from core.grammar.parsing.fans import LISTING
from core.grammar.parsing.host import Nodes
from core.grammar.parsing.matching import BagMatcher
from core.grammar.parsing.opening import Opener
from core.grammar.parsing.pieces import UNDERIVABLE, Piece
from core.grammar.parsing.productions import Production, SplitGrammar
from core.grammar.parsing.shapes import ShapedGrammar
from core.graphs.hypergraph import Hypergraph


class Region(NamedTuple):
    """A forest item, on concrete nodes. Its ``pieces`` are sorted: edge ``i`` is ``~i``, others are masks.

    An item within a fan has the whole fan's nodes and pieces.
    """

    item: int
    external: Nodes
    pieces: tuple[int, ...]


class Placement(NamedTuple):
    """A forest step, with the node for each of its positions and the edge for each of its terminals."""

    step: int
    nodes: Nodes
    edges: tuple[int, ...]
    children: tuple[Region, ...]


class Placer:
    """Parses a graph that is known to parse once more, keeping the tables that name its subgraphs.

    No two rules share a hidden symbol here, so each production belongs to one rule. This parse can cost more
    than the first, and raise ``OverBudget``.
    """

    def __init__(self, parsed: Forest, graph: Hypergraph, budget: int) -> None:
        self.graph = graph
        used = np.unique(parsed.step_rules)
        split = SplitGrammar(parsed.grammar, (), only=used[used < len(parsed.grammar.rules)].tolist())
        self.shaped = ShapedGrammar(split)
        refiner = Refiner(self.shaped)
        for policy in LISTING, LISTING._replace(subset_work=math.inf):
            self.chart = chart = Chart(self.shaped, policy, lazy=False)
            refined = refiner.refine(chart, np.array([chart.add(graph, budget, budget)]), budget)
            if not refined.unfinished:
                break
        else:
            raise OverBudget
        assert chart.host
        self.host = chart.host
        circuit, number, _ = arrange(refined.rows, refined.item_count)
        symbols, roots = np.empty(len(number), dtype=np.int32), number[refined.roots]
        symbols[number] = refined.symbols
        self.forest = Forest(
            parsed.grammar, split, circuit, symbols, roots, roots, {}, {}, parsed.observations
        )
        self.places = {int(number[item]): place for item, place in refined.places.items() if item}
        self._member, self._first_slot = refiner.member, refined.first_slot.tolist()
        self._item_at = number[refined.items]
        self._alike = Memo(self._by_code)
        self._variant = {n: variant for variant, numbers in enumerate(self.shaped.variants) for n in numbers}
        self._steps = Memo(self._steps_by_production)
        self._touching: list[int] = [0] * graph.node_count
        for index, (_, nodes) in enumerate(graph.edges):
            for node in nodes:
                self._touching[node] |= 1 << index
        self._piece_edges = Memo(self._edges_of)

    def root(self) -> Region:
        everything = (1 << self.graph.node_count) - 1
        bare = [~index for index, (_, nodes) in enumerate(self.graph.edges) if not nodes]
        pieces = sorted(bare + self.host.components(everything, everything))
        return Region(int(self.forest.roots[0]), (), tuple(pieces))

    def covered(self, region: Region) -> tuple[int, int]:
        """Masks of the nodes and of the edges that a region derives."""
        nodes = sum(piece for piece in region.pieces if piece > 0)
        return nodes, sum(map(self._piece_edges.__getitem__, region.pieces))

    def _edges_of(self, piece: int) -> int:
        edges = 1 << ~piece if piece < 0 else 0
        for node in members(max(piece, 0)):
            edges |= self._touching[node]
        return edges

    def placements(self, region: Region, *, every: bool) -> Iterator[Placement]:
        """Every placement of each of the item's steps, or just one."""
        if self.in_fan(region.item) or self.is_fan(region.item):
            yield from self._within_fan(region, every)
            return
        placed: set[int] = set()
        for number, steps in self._steps[region.item].items():
            production = self.forest.split.productions[number]
            matcher = self.chart.matcher_of[self._variant[number]]
            for nodes, pieces in self._openings(region, matcher.opener):
                for step, ways in self._fits(production, matcher, steps, nodes, pieces):
                    if every:
                        yield from ways
                    elif step not in placed:
                        placed.add(step)
                        yield next(ways)

    def is_fan(self, item: int) -> bool:
        circuit = self.forest.circuit
        return circuit.steps[circuit.first[item], 0] == len(self.forest.split.productions) + Joint.FAN

    def in_fan(self, item: int) -> bool:
        return self.forest.symbols[item] < 0

    def _by_code(self, fan: tuple[Nodes, tuple[int, ...]]) -> dict[int | None, list[int]]:
        alike = defaultdict(list)
        for piece in fan[1]:
            alike[self._code(piece, fan[0])].append(piece)
        return alike

    def _within_fan(self, region: Region, every: bool) -> Iterator[Placement]:
        """Steps are followed as they are, down to single pieces. A terminal lies on any edge of its kind."""
        item, external, pieces = region
        productions, place = self.forest.split.productions, self.places.get(item)
        nodes = tuple([external[at] for at in place.state[1]]) if place else ()
        alike = self._alike[external, pieces]
        for step in self.forest.circuit.steps_of(item):
            shape, *below = self.forest.circuit.steps[step].tolist()
            if place and shape == len(productions) + Joint.AT:
                shares = [()] if place.code is None else [(piece,) for piece in alike[place.code]]
                for share in shares if every else shares[:1]:
                    yield Placement(step, nodes, (), (Region(below[0], nodes, share),))
                continue
            edges: tuple[int, ...] = ()
            if place and shape < len(productions):
                for label, ends in productions[shape].terminals:
                    code = self.chart.codes.edge(label, tuple([place.state[1][end] for end in ends]))
                    edges += (~alike[code][0],)
            yield Placement(step, nodes, edges, tuple(Region(c, external, pieces) for c in below if c))

    def _steps_by_production(self, item: int) -> dict[int, dict[tuple[int, int], int]]:
        circuit = self.forest.circuit
        found: dict[int, dict[tuple[int, int], int]] = defaultdict(dict)
        for step in circuit.steps_of(item):
            production, left, right = circuit.steps[step].tolist()
            found[production][left, right] = step
        return found

    def _boundary(self, piece: int, nodes: Nodes) -> tuple[Nodes, int]:
        positions = tuple(at for at, node in enumerate(nodes) if self.host.neighbours[node] & piece)
        return tuple(nodes[at] for at in positions), self.chart.codes.placements[positions]

    def _code(self, piece: int, nodes: Nodes) -> int | None:
        if piece < 0:
            label, ends = self.graph.edges[~piece]
            return self.chart.codes.edge(label, tuple(map(nodes.index, ends)))
        boundary, placement = self._boundary(piece, nodes)
        number = self.chart.pieces.classify(self.host, piece, boundary)
        return None if number == UNDERIVABLE else number << SHIFT | placement

    def _openings(self, region: Region, opener: Opener | None) -> Iterator[tuple[Nodes, Sequence[int]]]:
        if opener is None:
            yield region.external, region.pieces
            return
        for piece in (piece for piece in region.pieces if piece > 0):
            boundary, placement = self._boundary(piece, region.external)
            if (clues := opener.clues[placement]) is None:
                continue
            others = [other for other in region.pieces if other != piece]
            for node in members(opener.candidates(Piece(self.host, piece, boundary), clues)):
                _, parts = self.chart.pieces.cut(self.host, piece, boundary, node)
                if all(clues.allowed[placement] for _, _, placement in parts):
                    inner = piece ^ 1 << node
                    edges = members(self._touching[node])
                    freed = [~edge for edge in edges if not mask_of(self.graph.edges[edge].nodes) & inner]
                    yield (*region.external, node), [*others, *freed, *(part for part, _, _ in parts)]

    def _fits(
        self,
        production: Production,
        matcher: BagMatcher,
        steps: dict[tuple[int, int], int],
        nodes: Nodes,
        pieces: Sequence[int],
    ) -> Iterator[tuple[int, Iterator[Placement]]]:
        """The steps that fit once the production's nodes are placed, each with its ways of doing so."""
        alike: dict[int, list[int]] = defaultdict(list)
        for piece in pieces:
            if (code := self._code(piece, nodes)) is None:
                return
            alike[code].append(piece)
        terminals = [self.chart.codes.edge(*terminal) for terminal in production.terminals]
        counts = Counter({code: len(group) for code, group in alike.items()})
        if not Counter(terminals) <= counts:
            return
        counts -= Counter(terminals)
        shared: list[int] = []
        matcher.share(shared, 0, tuple(sorted(counts.elements())))
        for chart_items in zip(shared[1::3], shared[2::3], strict=True):
            items = list(map(self._item, (symbol for symbol, _ in production.children), chart_items))
            left, right, *_ = *items, 0, 0
            if (step := steps.get((left, right))) is not None:
                taken: Counter[int | None] = Counter(self.chart.bags[chart_items[0]])
                first = [
                    (code, taken[moved]) for code in counts if (moved := matcher.routes[0][code]) in taken
                ]
                ways = _choices(alike, [*((code, 1) for code in terminals), *first])
                yield step, (self._place(production, step, nodes, items, pieces, way) for way in ways)

    def _item(self, symbol: int, chart_item: int) -> int:
        if chart_item >= len(self._first_slot):  # The chart never needed it.
            return -1
        return int(self._item_at[self._first_slot[chart_item] + self._member[symbol]]) or -1

    @staticmethod
    def _place(
        production: Production,
        step: int,
        nodes: Nodes,
        items: list[int],
        pieces: Iterable[int],
        chosen: tuple[int, ...],
    ) -> Placement:
        """``chosen`` has the terminals' edges and then the first child's pieces. The second has the rest."""
        count = len(production.terminals)
        shares = chosen[count:], set(pieces).difference(chosen)
        children = (
            Region(item, tuple([nodes[at] for at in positions]), tuple(sorted(share)))
            for item, (_, positions), share in zip(items, production.children, shares, strict=False)
        )
        return Placement(step, nodes, tuple([~piece for piece in chosen[:count]]), tuple(children))


def _choices(alike: dict[int, list[int]], wanted: list[tuple[int, int]]) -> Iterator[tuple[int, ...]]:
    """Each way to take, in turn, so many pieces with each code. Lazy, since there may be very many."""
    stack: list[Iterator[tuple[int, ...]]] = [iter([()])]
    while stack:
        taken = next(stack[-1], None)
        if taken is None:
            stack.pop()
        elif len(stack) > len(wanted):
            yield taken
        else:
            code, count = wanted[len(stack) - 1]
            left = [piece for piece in alike[code] if piece not in taken]
            stack.append(map(taken.__add__, combinations(left, count)))
