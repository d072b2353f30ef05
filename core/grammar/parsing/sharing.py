"""Shares the pieces of a bag out between a production's children."""

from __future__ import annotations

from itertools import groupby

from core.grammar.parsing.bags import PLACEMENT, SHIFT, Bag, Memo
from core.grammar.parsing.bounds import attaches, mask_of
from core.grammar.parsing.budget import Meter
from core.grammar.parsing.pieces import Pieces
from core.grammar.parsing.productions import Positions, Terminal
from core.grammar.parsing.shapes import Group

Kinds = dict[Terminal, tuple[int, ...]]


class Route(dict[int, int | None]):
    """Maps a code of the parent to the same piece's code in one child, or to None if it cannot go there."""

    def __init__(self, group: Group, positions: Positions, pieces: Pieces, kinds: Kinds) -> None:
        self.possible = group.possible
        self.least = int(group.certain.nonempty)
        self.single = group.possible.pieces <= 1
        self.pieces = pieces
        self.kinds = kinds
        self.inward = {position: index for index, position in enumerate(positions)}
        self.allowed_kinds = dict(zip(positions, group.possible.kinds, strict=True))
        self.placements = Memo(self._place)

    def __missing__(self, code: int) -> int | None:
        if code < 0:
            moved = self._edge(code)
        elif (place := self.placements[code & PLACEMENT]) is None:
            moved = None
        elif place[1] is None:
            moved = code & ~PLACEMENT | place[0]
        else:
            moved = self.pieces.reordered[code >> SHIFT, place[1]] << SHIFT | place[0]
        self[code] = moved
        return moved

    def _edge(self, code: int) -> int | None:
        label, ends = self.pieces.codes.edges.listed[~code]
        for position, kind in zip(ends, self.kinds[label, len(ends)], strict=True):
            if not kind & self.allowed_kinds.get(position, 0):
                return None
        inner = tuple(self.inward[position] for position in ends)
        return self.pieces.codes.edge(label, inner) if attaches(self.possible.edges, mask_of(inner)) else None

    def _place(self, placement: int) -> tuple[int, Positions | None] | None:
        """The child's placement, and the new order of the piece's boundary if that changes."""
        placements = self.pieces.codes.placements
        inner = [self.inward.get(position, -1) for position in placements.listed[placement]]
        if -1 in inner or not attaches(self.possible.bulky, mask_of(inner)):
            return None
        ascending = sorted(inner)
        return placements[tuple(ascending)], None if inner == ascending else tuple(
            map(inner.index, ascending)
        )

    def suits(self, code: int) -> bool:
        """Whether the child can make the edges with which a bulky piece touches its boundary."""
        piece, codes = self.pieces.listed[code >> SHIFT], self.pieces.codes
        for node, position in zip(piece.boundary, codes.positions(code), strict=True):
            for other, edges in piece.host.pairs[node].items():
                if piece.interior >> other & 1:
                    for label, ends in (codes.edges.listed[~edge] for edge in edges):
                        if not self.kinds[label, len(ends)][ends.index(0)] & self.allowed_kinds[position]:
                            return False
        return True

    def take(self, bag: Bag) -> Bag | None:
        """The whole bag, for an only child."""
        if len(bag) < self.least or (self.single and len(bag) > 1):
            return None
        moved = [self[code] for code in bag]
        return None if None in moved else tuple(sorted(moved))  # type: ignore[arg-type, type-var]


class Sharer:
    """Pieces with the same code are interchangeable, so only their number in each child is chosen."""

    def __init__(self, left: Route, right: Route, meter: Meter) -> None:
        self.left = left
        self.right = right
        self.meter = meter
        common = left.inward.keys() & right.inward.keys()
        self.selective = any(left.allowed_kinds[at] != right.allowed_kinds[at] for at in common)
        self.choices = Memo(self._choices)

    def _choices(self, code: int) -> tuple[int | None, int | None]:
        left, right = self.left[code], self.right[code]
        if self.selective and code >= 0 and left is not None and right is not None:
            return left if self.left.suits(code) else None, right if self.right.suits(code) else None
        return left, right

    def share(self, bag: Bag) -> list[tuple[Bag, Bag]]:
        lefts, rights, free = [], [], []
        for left, right in map(self.choices.__getitem__, bag):
            if left is None:
                if right is None:
                    return []
                rights.append(right)
            elif right is None:
                lefts.append(left)
            else:
                free.append((left, right))
        if not free:
            ways = [(lefts, rights)]
        elif self.left.single:
            ways = self._one_at_most(lefts, rights, free)
        elif self.right.single:
            swapped = self._one_at_most(rights, lefts, [(right, left) for left, right in free])
            ways = [(left, right) for right, left in swapped]
        else:
            ways = self._any_number(lefts, rights, free)
        fewest_left, most_left = self.left.least, 1 if self.left.single else len(bag)
        fewest_right, most_right = self.right.least, 1 if self.right.single else len(bag)
        return [
            (tuple(sorted(left)), tuple(sorted(right)))
            for left, right in ways
            if fewest_left <= len(left) <= most_left and fewest_right <= len(right) <= most_right
        ]

    def _one_at_most(
        self, few: list[int], many: list[int], free: list[tuple[int, int]]
    ) -> list[tuple[list[int], list[int]]]:
        others = [other for _, other in free] + many
        ways = [(few, others)]
        if not few:
            if len(others) > 16:
                self.meter.spend(len(set(free)) * len(others) // 16)
            previous = None
            for index, (code, _) in enumerate(free):
                if code != previous:
                    ways.append(([code], others[:index] + others[index + 1 :]))
                    previous = code
        return ways

    def _any_number(
        self, lefts: list[int], rights: list[int], free: list[tuple[int, int]]
    ) -> list[tuple[list[int], list[int]]]:
        runs = [(pair, len(list(run))) for pair, run in groupby(free)]
        count = 1
        for _, copies in runs:
            count *= copies + 1
        self.meter.spend(count * (len(free) + len(lefts) + len(rights)) // 8)
        ways = [(lefts, rights)]
        for (left, right), copies in runs:
            shares = [([left] * taken, [right] * (copies - taken)) for taken in range(copies + 1)]
            ways = [(first + more, second + rest) for first, second in ways for more, rest in shares]
        return ways
