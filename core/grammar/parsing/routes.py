"""Carries pieces from a production to one of its children."""

from __future__ import annotations

import sys

from core.grammar.parsing.bags import PLACEMENT, SHIFT, Memo
from core.grammar.parsing.bounds import attaches, mask_of
from core.grammar.parsing.items import Items
from core.grammar.parsing.pieces import Pieces
from core.grammar.parsing.shapes import ShapedGrammar
from core.grammar.parsing.splitting import Positions


class Route(dict[int, int | None]):
    """Maps a code of the parent to the same piece's code in one child, or to None if it cannot go there."""

    def __init__(self, grammar: ShapedGrammar, items: Items, positions: Positions, pieces: Pieces) -> None:
        group = grammar.groups[items.group]
        self.group = items.group
        self.child = items
        self.possible = group.possible
        self.single = group.possible.pieces <= 1
        self.sizes = range(group.certain.pieces, 2 if self.single else sys.maxsize)
        self.pieces = pieces
        self.kinds = grammar.bounds.kinds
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
        needed = self.pieces.boundary_kinds[code >> SHIFT]
        for kinds, position in zip(needed, self.pieces.codes.positions(code), strict=True):
            if kinds & ~self.allowed_kinds[position]:
                return False
        return True
