"""Picks out the *fans*: bags of so many different pieces that their subsets are better left untried.

The branches of a node are such a bag, and so are the paths of a parallel bundle. The chart parses each piece
of a fan on its own, as a *leaf*. ``core.grammar.forest.skeletons`` then counts the ways to take them all.
That is exact if no piece has to be opened in the company of others.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import NamedTuple

from core.grammar.parsing.bags import Bag, Memo
from core.grammar.parsing.bounds import MANY
from core.grammar.parsing.items import NOTHING
from core.grammar.parsing.moves import Moves
from core.grammar.parsing.opening import Opener
from core.grammar.parsing.productions import Positions
from core.grammar.parsing.routes import Route
from core.grammar.parsing.shapes import Shape, ShapedGrammar

_MOST_USES = 2_000
_SMALL_FAN = 64
SKELETON_COST = 6
"""The units of work in one step of a skeleton."""

Use = tuple[int, Positions]
"""A group, and the fan's positions on which it stands."""


class Policy(NamedTuple):
    """A bag with more than ``subsets`` subsets is a fan, if that is sure to be cheaper.

    If its subsets would cost more than ``venture``, it is one anyway, in the hope that each piece has few
    moves. With ``placed``, the forest notes where a fan's items lie.
    """

    subsets: float
    venture: float
    placed: bool = False


QUICK = Policy(20, 20_000)
LISTING = Policy(256, 20_000, placed=True)
"""For showing subgraphs, since the parts of a fan have no items."""


class Fan(NamedTuple):
    """``allowed`` limits the work on each of its symbols' skeletons, and ``owner`` numbers its graph."""

    group: int
    counts: dict[int, int]
    allowed: float
    owner: int


class _Reach(NamedTuple):
    """What a group's derivations meet before they open a piece.

    These are the uses that take a piece alone, the items of the empty graph, and the openers that would let
    other pieces into the children. ``moves`` is the most that one symbol has.
    """

    leaves: list[Use]
    empties: list[int]
    mixers: list[tuple[Route, Opener]]
    binary: bool
    moves: int


class Fans(dict[int, Fan]):
    """By chart item. ``leaves`` has the item of each (group, positions, code), and ``empties`` by group."""

    def __init__(
        self,
        grammar: ShapedGrammar,
        policy: Policy,
        routes: Memo[Use, Route],
        opener_of: Callable[[Shape], Opener | None],
    ) -> None:
        self.grammar, self.policy = grammar, policy
        self.moves = Moves(grammar)
        self.owner = 0
        self.leaves: dict[tuple[int, Positions, int], int] = {}
        self.empties: dict[int, int] = {}
        self._routes, self._opener_of = routes, opener_of
        self._reach = Memo(self._find_reach)
        self._links = Memo(self._find_links)
        self._mixes = Memo(self._find_mixes)
        self._mixing: dict[int, set[int]] = defaultdict(set)
        self._shares: Memo[int, bool] = Memo(
            lambda group: any(shape.children[1:] for shape in self._unopening(group))
        )

    def _unopening(self, group: int) -> Iterable[Shape]:
        return (shape for shape in self.grammar.shapes_of[group] if not shape.opens)

    def take(self, steps: list[int], item: int, group: int, bag: Bag) -> bool:
        """Whether the item is a fan. If so, it gets steps with no production, which lead to its leaves."""
        if not self._mixing[group].isdisjoint(bag) or self.grammar.groups[group].possible.pieces != MANY:
            return False
        counts, policy = {code: len(list(same)) for code, same in groupby(bag)}, self.policy
        dealt = [count for code, count in counts.items() if code < 0 or self._shares[group]]
        subsets = math.prod(count + 1 for count in dealt)
        if subsets <= policy.subsets or len(counts) < 2 or (reach := self._reach[group]) is None:
            return False
        size, moves = len(bag), reach.moves
        plain = splits(dealt) if reach.binary else subsets * len(dealt) // 2
        most = math.comb(size + moves, moves) * moves + reach.binary * math.comb(size + 2 * moves, size)
        if moves <= 1:  # The orders of equal pieces, and the skeleton. Fans share the small ones.
            most = (size - max(dealt)) * size // 2 + reach.binary * size**2 // 2 if size > _SMALL_FAN else 0
        sure = SKELETON_COST * most < plain
        if not sure and (moves <= 1 or plain <= policy.venture):
            return False
        if reach.mixers and (mixing := {code for code in counts if self._mixes[group, code]}):
            self._mixing[group] |= mixing
            return False
        self[item] = Fan(group, counts, math.inf if sure else plain, self.owner)
        link = self.grammar.link
        for leaf in (*reach.empties, *(leaf for code in counts for leaf in self._links[group, code])):
            steps += link, leaf, NOTHING
        return True

    def _find_mixes(self, key: tuple[int, int]) -> bool:
        reach, code = self._reach[key[0]], key[1]
        assert reach
        moved = ((route[code], opener) for route, opener in reach.mixers if code >= 0)
        return any(inner is not None and opener.open(inner) for inner, opener in moved)

    def _find_links(self, key: tuple[int, int]) -> list[int]:
        reach, code = self._reach[key[0]], key[1]
        assert reach
        found = []
        for use in reach.leaves:
            route = self._routes[use]
            if (inner := route[code]) is not None:
                found.append(self.leaves.setdefault((*use, code), route.child[inner,]))
        return found

    def _find_reach(self, group: int) -> _Reach | None:
        grammar = self.grammar
        own = tuple(range(grammar.split.ranks[grammar.groups[group].symbols[0]]))
        uses, seen = [(group, own)], {(group, own)}
        leaves, mixers, binary = [], [], False
        for use in uses:
            shapes, at = grammar.shapes_of[use[0]], use[1]
            plural = grammar.groups[use[0]].possible.pieces == MANY
            if not plural or any(shape.opens for shape in shapes):
                leaves.append(use)
            for shape in shapes if plural else ():
                if not shape.opens:
                    below = [(child, tuple(at[end] for end in ends)) for child, ends in shape.children]
                    binary |= sum(grammar.groups[child].possible.pieces == MANY for child, _ in below) == 2
                    uses += (child for child in dict.fromkeys(below) if child not in seen)
                    seen.update(below)
                elif shape.possible.pieces == MANY and (opener := self._opener_of(shape)):
                    mixers.append((self._routes[use], opener))
            if len(uses) > _MOST_USES:
                return None
        empties = {use[0]: self._routes[use].child[()] for use in uses if 0 in self._routes[use].sizes}
        self.empties |= empties
        moves = max(
            min(self.moves.limits[merged, (symbol, own)].once.bit_count() for merged in (True, False))
            for symbol in grammar.groups[group].symbols
        )
        return _Reach(leaves, list(empties.values()), mixers, binary, moves)


def splits(counts: Iterable[int]) -> int:
    """The ways to split each subset in two, in a bag with so many pieces of each class."""
    return math.prod((count + 1) * (count + 2) // 2 for count in counts)
