"""Names the isomorphism classes of bulky pieces.

A piece is a connected set of nodes (its interior) with every edge that touches them, and an ordered boundary.
Its class is built from the classes of smaller pieces, by cutting it at nodes that any isomorphism must
preserve. BLISS is the fallback when there are no such nodes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from core.grammar.parsing.bags import SHIFT, Bag, Memo, Numbering
from core.grammar.parsing.bounds import members
from core.grammar.parsing.budget import OverBudget, WorkMeter
from core.grammar.parsing.host import Alphabet, Host, Nodes, SeriesDecomposition
from core.grammar.parsing.pairs import partners
from core.grammar.parsing.splitting import Positions
from core.graphs.canonical import canonical_key

UNDERIVABLE = -1
"""The class of a piece whose treewidth is more than the grammar's."""

_MOST_TIES = 6  # With more equally good nodes to cut at, BLISS names the piece.
_LARGEST_CUT_BOUNDARY = 3  # With a larger boundary too, unless it has just one inner neighbour.
_DEEPEST = 60  # Naming recurses no deeper, and goes on from an explicit stack.
_ALL_KEYED = -1  # In ``_by_outline``: all pieces with this outline have a canonical key.

Part = tuple[int, Nodes, int]
"""A smaller piece's interior, boundary and placement."""
Cut = tuple[list[int], list[Part]]
"""The codes of the edges that pinning a node sets free, and the smaller pieces."""


class _TooDeep(Exception):
    """Carries a piece that must be named first, from an empty stack."""


class _Pinning(NamedTuple):
    """How edges' codes move when a node is pinned after a boundary: its ``own``, and those to each position.

    ``placements`` are by the mask of the boundary positions that a smaller piece touches.
    """

    own: Callable[[int], int]
    pairs: list[Callable[[int], int]]
    placements: Memo[int, int]


class Piece:
    """One member of a class.

    If the class was named by cutting at ``pivot``, then ``opened`` is the bag that this gave. A piece in
    series has ``links``: the numbers of the bags between its cuts, alternating with those at its cuts. Its
    boundary starts at ``chain.cuts[first]``.
    """

    __slots__ = ("boundary", "chain", "first", "host", "interior", "links", "opened", "pivot")
    chain: Chain
    first: int
    opened: Bag

    def __init__(self, host: Host, interior: int, boundary: Nodes) -> None:
        self.host = host
        self.interior = interior
        self.boundary = boundary
        self.pivot = 0
        self.links: tuple[int, ...] = ()

    def canonical_key(self) -> Hashable:
        return canonical_key(self.host.subgraph(self.interior, self.boundary), range(len(self.boundary)))


class Chain:
    """The nodes ``before`` each cut of a series, and those ``through`` it and all that hangs from it."""

    __slots__ = ("before", "cuts", "through")

    def __init__(self, cuts: list[int]) -> None:
        self.cuts = cuts
        self.before = [0]
        self.through = [0]


class Pieces:
    """The classes met so far, in any graph. ``narrow`` says that the grammar has treewidth 2 or less."""

    def __init__(self, alphabet: Alphabet, *, narrow: bool) -> None:
        self.alphabet = alphabet
        self.codes = codes = alphabet.codes
        self.narrow = narrow
        self.listed: list[Piece] = []
        self.bags: Numbering[Bag] = Numbering()
        self.meter = WorkMeter()
        self.one_end = codes.placements[0,]
        self.both_ends = codes.placements[0, 1]
        self.reordered: Memo[tuple[int, Positions], int] = Memo(self._reorder)
        self.boundary_kinds = Memo(self._boundary_kinds)
        self.partners = Memo(self._partners)
        self.openings: dict[tuple[int, int], Bag] = {}  # By (class, node). Only recent ones are kept.
        self._around_cut = [
            (codes.moves[at].__getitem__, codes.placements[at]) for at in ((0, 2), (2,), (2, 1))
        ]
        self._pinnings = Memo(self._pinning)
        self._by_links: dict[tuple[int, ...], int] = {}
        self._by_key: dict[Hashable, int] = {}
        self._by_outline: dict[Hashable, int] = {}

    def clear(self) -> None:
        for table in (
            self.listed,
            self.bags,
            self.bags.listed,
            self.reordered,
            self.openings,
            self._by_links,
            self._by_key,
            self._by_outline,
        ):
            table.clear()

    def classify(self, host: Host, interior: int, boundary: Nodes) -> int:
        found = host.classes.get((interior, boundary))
        if found is not None:
            return found
        stack = [(interior, boundary)]
        while True:
            try:
                found = host.classes[stack[-1]] = self._name(host, *stack[-1], 0)
            except _TooDeep as first:
                stack.append(first.args)
                continue
            stack.pop()
            if not stack:
                return found

    def unnamed(self, host: Host, interior: int, boundary: Nodes) -> int:
        """A class of its own, for a piece that is never compared with another."""
        self.listed.append(Piece(host, interior, boundary))
        return len(self.listed) - 1

    def cut(self, host: Host, interior: int, boundary: Nodes, node: int) -> Cut:
        """Pin ``node``, as the position after the boundary."""
        own, moves, placements = self._pinnings[len(boundary)]
        neighbours, pairs = host.neighbours, host.pairs[node]
        interior ^= 1 << node
        edges = list(map(own, host.own[node]))
        for other in boundary:
            if other in pairs:
                edges += map(moves[boundary.index(other)], pairs[other])
        if host.wide:
            for mask, (label, nodes) in host.wide.get(node, ()):
                if not mask & interior:
                    edges.append(self.codes.edge(label, tuple(map((*boundary, node).index, nodes))))
        parts = []
        if interior:
            for part in host.components(interior, neighbours[node] & interior):
                attached: Nodes = ()
                touched, bit = 0, 1
                for other in boundary:
                    if neighbours[other] & part:
                        attached += (other,)
                        touched |= bit
                    bit <<= 1
                parts.append((part, (*attached, node), placements[touched]))
        return edges, parts

    def _pinning(self, rank: int) -> _Pinning:
        moves, placements = self.codes.moves, self.codes.placements
        return _Pinning(
            moves[rank,].__getitem__,
            [moves[rank, position].__getitem__ for position in range(rank)],
            Memo(lambda touched: placements[(*members(touched), rank)]),
        )

    def open_cut(self, piece: Piece, index: int) -> Bag:
        """The bag from pinning a cut of a piece in series. Its boundary starts at cut 0."""
        links, (before, at, after) = piece.links, self._around_cut
        codes = self._stretch(piece, links[: 2 * index - 1], 0, before)
        codes += self._stretch(piece, links[2 * index :], index, after)
        if hanging := self.bags.listed[links[2 * index - 1]]:
            codes += map(at[0], hanging)
        codes.sort()
        return tuple(codes)

    def _stretch(
        self, piece: Piece, links: tuple[int, ...], start: int, side: tuple[Callable[[int], int], int]
    ) -> list[int]:
        """The codes of some ``links``, from cut ``start`` on. ``side`` moves a code, or places a class."""
        if len(links) == 1:
            return list(map(side[0], self.bags.listed[links[0]]))
        number = self._by_links.get(links)
        if number is None:
            self.meter.spend(len(links) // 6)
            number = self._add_series(piece.host, links, piece.chain, piece.first + start)
        return [number << SHIFT | side[1]]

    def _add_series(self, host: Host, links: tuple[int, ...], chain: Chain, first: int) -> int:
        last = first + (len(links) + 1) // 2
        piece = Piece(host, chain.before[last] ^ chain.through[first], (chain.cuts[first], chain.cuts[last]))
        piece.links, piece.chain, piece.first = links, chain, first
        number = self._by_links[links] = len(self.listed)
        self.listed.append(piece)
        return number

    def _boundary_kinds(self, number: int) -> list[int]:
        piece = self.listed[number]
        found = []
        for node in piece.boundary:
            kinds, pairs = 0, piece.host.pairs[node]
            for other in members(piece.host.neighbours[node] & piece.interior):
                for code in pairs.get(other, ()):
                    kinds |= self.alphabet.first_kind[code]
            found.append(kinds)
        return found

    def _partners(self, number: int) -> int:
        piece = self.listed[number]
        return partners(piece.host, piece.interior, *piece.boundary)

    def _reorder(self, request: tuple[int, Positions]) -> int:
        piece = self.listed[request[0]]
        return self.classify(piece.host, piece.interior, tuple([piece.boundary[i] for i in request[1]]))

    def _name(self, host: Host, interior: int, boundary: Nodes, depth: int) -> int:
        if depth > _DEEPEST:
            raise _TooDeep(interior, boundary)
        if self.meter.spent > self.meter.limit:
            raise OverBudget
        if len(boundary) == 2:
            if host.classes.get((interior, boundary[::-1])) == UNDERIVABLE:
                return UNDERIVABLE
            self.meter.spent += 1 + interior.bit_count() // 8
            series = host.series(interior, *boundary)
            if series and not (host.wide and host.has_edge_on(series.cuts)):
                return self._name_series(host, series, depth)
            if self.narrow and not series:  # With an edge across its boundary, the piece has K4 as a minor.
                return UNDERIVABLE
        best: Bag | None = None
        for node in _pivots(host, interior, boundary):
            bag, parts = self.cut(host, interior, boundary, node)
            self.meter.spent += len(parts)
            for part, attached, placement in parts:
                number = host.classes.get((part, attached))
                if number is None:
                    number = host.classes[part, attached] = self._name(host, part, attached, depth + 1)
                if number == UNDERIVABLE:
                    return UNDERIVABLE
                bag.append(number << SHIFT | placement)
            bag.sort()
            if best is None or tuple(bag) < best:
                best, pivot = tuple(bag), node
        if best is None:
            return self._name_whole(Piece(host, interior, boundary))
        number = self._by_key.setdefault((len(boundary), best), len(self.listed))
        if number == len(self.listed):
            self.listed.append(piece := Piece(host, interior, boundary))
            piece.pivot, piece.opened = 1 << pivot, best
        return number

    def _name_whole(self, piece: Piece) -> int:
        """BLISS is asked only when two pieces look the same from each boundary node."""
        host, new = piece.host, len(self.listed)
        self.meter.spend(30 + 2 * len(host.graph.edges))
        outline = piece.interior.bit_count(), *(host.view(piece.interior, node) for node in piece.boundary)
        number = self._by_outline.setdefault(outline, new)
        if number != new:
            if number != _ALL_KEYED:
                self._by_key[self.listed[number].canonical_key()] = number
                self._by_outline[outline] = _ALL_KEYED
            number = self._by_key.setdefault(piece.canonical_key(), new)
        if number == new:
            self.listed.append(piece)
        return number

    def _name_series(self, host: Host, series: SeriesDecomposition, depth: int) -> int:
        cuts, neighbours, bags = series.cuts, host.neighbours, self.bags
        chain = Chain(cuts)
        links: list[int] = []
        passed = 0
        for index, stretch in enumerate(series.stretches):
            start, end = cuts[index], cuts[index + 1]
            between, hanging = [*host.pairs[start].get(end, ())], [*host.own[start]]
            spanned = 0
            for part in host.components(stretch, neighbours[start] & stretch) if stretch else ():
                spans = neighbours[end] & part
                wanted = part, (start, end) if spans else (start,)
                number = host.classes.get(wanted)
                if number is None:
                    number = host.classes[wanted] = self._name(host, *wanted, depth + 1)
                if number == UNDERIVABLE:
                    return UNDERIVABLE
                if spans:
                    between.append(number << SHIFT | self.both_ends)
                    spanned |= part
                else:
                    hanging.append(number << SHIFT | self.one_end)
            if index:
                passed |= 1 << start | stretch ^ spanned
                chain.through.append(passed)
                hanging.sort()
                links.append(bags[tuple(hanging)])
            passed |= spanned
            chain.before.append(passed)
            between.sort()
            links.append(bags[tuple(between)])
        number = self._by_links.get(key := tuple(links))
        return self._add_series(host, key, chain, 0) if number is None else number


def _pivots(host: Host, interior: int, boundary: Nodes) -> list[int]:
    """A few inner nodes that isomorphisms map onto each other, or none if cutting would not pay."""
    neighbours = host.neighbours
    near = 0 if boundary else interior
    for node in boundary:
        near |= neighbours[node] & interior
    if not near & (near - 1):
        return [near.bit_length() - 1]
    if len(boundary) > _LARGEST_CUT_BOUNDARY:
        return []
    alike = defaultdict(list)
    for node in members(near):
        apart = [not neighbours[node] >> other & 1 for other in boundary]
        alike[sum(apart), *apart, neighbours[node].bit_count(), host.kinds[node]].append(node)
    ties = alike[min(alike, key=lambda colour: (colour[0], len(alike[colour]), colour))]
    return ties if len(ties) <= (_MOST_TIES if len(boundary) < 2 else 1) else []
