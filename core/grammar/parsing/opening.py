"""Finds the nodes of a piece that can be a production's new node."""

from __future__ import annotations

from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from core.grammar.parsing.bags import PLACEMENT, SHIFT, Bag, Memo
from core.grammar.parsing.bounds import attaches, mask_of, members
from core.grammar.parsing.budget import WorkMeter
from core.grammar.parsing.pieces import UNDERIVABLE, Part, Piece, Pieces
from core.grammar.parsing.shapes import ProductionShape

_FEW_NODES, _MANY_NODES = 8, 32  # Past so many candidates, the cheap and then the dear filters are used.
_MOST_OPENINGS = 50_000  # Past this, the remembered openings are dropped.


class _Clues(NamedTuple):
    """Where the new node lies in a piece with one placement. Numbers index the piece's boundary.

    It is ``next_to`` some boundary nodes, ``bound`` to some, the ``only`` inner neighbour of some, and it may
    have to ``separate`` pairs of them. ``allowed`` tells which placements the smaller pieces may have.
    """

    next_to: tuple[int, ...]
    bound: tuple[int, ...]
    only: tuple[int, ...]
    separate: tuple[tuple[int, int], ...]
    allowed: Memo[int, bool]
    move: Memo[int, int] | None


class Opener:
    """Opens pieces for one shape. With ``lazy``, it skips naming a piece that can have no twin."""

    def __init__(self, shape: ProductionShape, pieces: Pieces, meter: WorkMeter, *, lazy: bool) -> None:
        self.shape = shape
        self.pieces = pieces
        self.meter = meter
        self.lazy = lazy
        self.needs = shape.certain.kinds[-1], shape.possible.kinds[-1]
        self.clues = Memo(self._clues)
        self.remembered = Memo(self._open_and_cost)

    def open_any(self, bag: Bag) -> list[Bag]:
        """Each different bag that pinning one more node can give."""
        if len(bag) == 1:
            return self.open(bag[0]) if bag[0] >= 0 else []
        found = []
        for index, code in enumerate(bag):
            if code >= 0 and (not index or code != bag[index - 1]):
                before = self.meter.spent
                openings, cost = self.remembered[code]
                self.meter.spend(cost - (self.meter.spent - before) + len(openings) * len(bag) // 8)
                rest = bag[:index] + bag[index + 1 :]
                found += [tuple(sorted(rest + opened)) for opened in openings]
        return found

    def _open_and_cost(self, code: int) -> tuple[list[Bag], int]:
        """The cost is charged at every use, so that it does not depend on what was parsed before."""
        before = self.meter.spent
        return self.open(code), self.meter.spent - before

    def candidates(self, piece: Piece, clues: _Clues) -> int:
        host, interior = piece.host, piece.interior
        nodes = interior
        for index in clues.only:
            near = host.neighbours[piece.boundary[index]] & interior
            nodes &= 0 if near & (near - 1) else near
        for index in clues.next_to:
            nodes &= host.neighbours[piece.boundary[index]]
        for index in clues.bound:
            near = host.neighbours[piece.boundary[index]] & interior
            if not near & (near - 1):  # Two pieces would need two neighbours.
                nodes &= near
        return nodes and nodes & host.suited(self.needs)

    def open(self, code: int) -> list[Bag]:
        clues = self.clues[code & PLACEMENT]
        if clues is None:
            return []
        piece = self.pieces.listed[number := code >> SHIFT]
        nodes = self.candidates(piece, clues)
        if not nodes:
            return []
        if nodes == piece.pivot:
            found = [piece.opened]
        else:
            found = []
            if len(self.pieces.openings) > _MOST_OPENINGS:
                self.pieces.openings.clear()
            if piece.links:
                nodes = self._open_cuts(number, nodes, clues, found)
            only_cuts = clues.separate and len(piece.boundary) == 2 and (piece.links or not piece.host.wide)
            if nodes and not only_cuts:
                found += self._open_nodes(number, nodes, clues)
        if clues.move is None:
            return found
        return [tuple(sorted(map(clues.move.__getitem__, bag))) for bag in found]

    def _open_cuts(self, number: int, nodes: int, clues: _Clues, found: list[Bag]) -> int:
        """Open a piece in series at its cuts, with no look at the graph. Returns the other nodes."""
        piece, openings = self.pieces.listed[number], self.pieces.openings
        count = len(piece.links) // 2
        for index, node in enumerate(piece.chain.cuts[piece.first + 1 : piece.first + count + 1], 1):
            if nodes >> node & 1:
                nodes ^= 1 << node
                if clues.bound and ((index > 1 and 0 in clues.bound) or (index < count and 1 in clues.bound)):
                    continue
                bag = openings.get((number, node))
                if bag is None:
                    bag = openings[number, node] = self.pieces.open_cut(piece, index)
                found.append(bag)
        self.meter.spend(len(found) * (1 + count // 32))
        return nodes

    @cached_property
    def _most_neighbours(self) -> int | None:
        return self.shape.most_neighbours()

    def _promising(self, number: int, nodes: int, clues: _Clues) -> int:
        """Drop nodes by tests that pay when there are many to try."""
        piece = self.pieces.listed[number]
        host = piece.host
        if nodes.bit_count() > _MANY_NODES and self._most_neighbours is not None:
            nodes &= host.with_few_neighbours(self._most_neighbours)
        for one, other in clues.separate:
            self.meter.spend(2 + piece.interior.bit_count() // 8)
            series = host.series(piece.interior, piece.boundary[one], piece.boundary[other])
            nodes &= mask_of(series.cuts) if series else 0
            if not nodes:
                return 0
        if not self.shape.dangles:  # A dead end with no pinned node in it would have to dangle.
            for end in host.dead_ends:
                if end & piece.interior == end:
                    nodes &= end
        if nodes and self.pieces.narrow and len(piece.boundary) == 1 and not host.is_tree:
            nodes &= self.pieces.partners[number]
        return host.without_twins(nodes) if nodes.bit_count() > _MANY_NODES else nodes

    def _open_nodes(self, number: int, nodes: int, clues: _Clues) -> dict[Bag, None]:
        pieces = self.pieces
        piece = pieces.listed[number]
        host, size = piece.host, piece.interior.bit_count()
        if nodes.bit_count() > _FEW_NODES:
            nodes = self._promising(number, nodes, clues)
        count = nodes.bit_count()
        self.meter.spend(count * (2 + size // 8))
        alone = self.lazy and count == 1 and size == host.graph.node_count
        found: dict[Bag, None] = {}
        for node in members(nodes):
            if (number, node) in pieces.openings:
                found[pieces.openings[number, node]] = None
                continue
            codes, parts = pieces.cut(host, piece.interior, piece.boundary, node)
            if not _as_expected(piece, node, parts, clues):
                continue
            name = pieces.unnamed if alone and len(parts) == 1 else pieces.classify
            for part, attached, placement in parts:
                named = name(host, part, attached)
                if named == UNDERIVABLE:
                    break
                codes.append(named << SHIFT | placement)
            else:
                codes.sort()
                found[bag := tuple(codes)] = None
                if piece.boundary:  # Only a whole graph has no boundary, and its parts may be unnamed.
                    pieces.openings[number, node] = bag
        return found

    def _clues(self, placement: int) -> _Clues | None:
        shape, codes = self.shape, self.pieces.codes
        positions, new = codes.placements.listed[placement], shape.rank
        target = (*positions, new)
        if shape.certain.links[new] & ~mask_of(target):
            return None
        bulky = shape.possible.bulky

        def apart(*ends: int) -> bool:
            together = mask_of((*ends, new))
            return all(mask & together != together for mask in bulky)

        def allowed(inner: int) -> bool:
            return attaches(bulky, mask_of(target[index] for index in codes.placements.listed[inner]))

        def among(mask: int) -> tuple[int, ...]:
            return tuple(index for index, position in enumerate(positions) if mask >> position & 1)

        adjacent = shape.certain.adjacent[new]
        return _Clues(
            among(adjacent),
            among(shape.certain.bound[new] & ~adjacent),
            tuple(index for index, position in enumerate(positions) if apart(position)),
            tuple(
                (i, j) for (i, one), (j, other) in combinations(enumerate(positions), 2) if apart(one, other)
            ),
            Memo(allowed),
            None if len(positions) == new else codes.moves[target],
        )


def _as_expected(piece: Piece, node: int, parts: list[Part], clues: _Clues) -> bool:
    """Whether the parts that a node leaves are worth naming."""
    for _, _, placement in parts:
        if not clues.allowed[placement]:
            return False
    for index in clues.bound:
        other = piece.boundary[index]
        if not piece.host.neighbours[node] >> other & 1 and sum(other in ends for _, ends, _ in parts) < 2:
            return False
    return True
