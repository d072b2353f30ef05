"""Picks out the *fans*: bags of so many different pieces that their subsets are better left untried.

The branches of a node are such a bag, and so are the paths of a parallel bundle. The chart parses each piece
of a fan on its own, as a *leaf*. ``core.grammar.forest.skeletons`` then counts the ways to take them all.
That is exact if no piece has to be opened in the company of others.

If some have to, the bag may still fall into *sides*, such as the pieces on each edge of a triangle, that
never meet in one such opening. Then each side's subsets are parsed, but not their combinations.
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
from core.grammar.parsing.moves import Moves, Naming
from core.grammar.parsing.opening import Opener
from core.grammar.parsing.routes import Route
from core.grammar.parsing.shapes import ProductionShape, ShapedGrammar
from core.grammar.parsing.splitting import Positions

_MOST_USES = 2_000  # A group that leads to more uses has no fans.
_SMALL_FAN = 64  # Up to so many pieces, a fan with one move counts as free.
_LARGEST_SIDE, _MOST_SIDE_SUBSETS = 40, 4_096  # A side with more pieces or subsets is not parsed apart.
SKELETON_COST = 6
"""The units of work in one step of a skeleton."""

Use = tuple[int, Positions]
"""A group, and the fan's positions on which it stands."""


class Policy(NamedTuple):
    """A bag with more than ``subsets`` subsets is a fan, if that is sure to be cheaper.

    If its subsets would cost more than ``subset_work``, it is one anyway, since each piece may have few
    moves. With ``placed``, the forest notes where a fan's items lie.
    """

    subsets: float
    subset_work: float
    placed: bool = False


QUICK = Policy(20, 20_000)
LISTING = Policy(256, 20_000, placed=True)
"""For showing subgraphs, since the parts of a fan have no items."""


class Fan(NamedTuple):
    """``allowed`` limits the work on each of its symbols' skeletons, and ``owner`` numbers its graph.

    ``counts`` has the pieces by code, but for those on ``sides``.
    """

    group: int
    counts: dict[int, int]
    allowed: float
    owner: int
    sides: tuple[tuple[Use, Bag], ...] = ()


class _Reach(NamedTuple):
    """What a group's derivations meet before they open a piece.

    These are the uses that take a piece alone, the items of the empty graph, and the openers that would let
    other pieces into the children. ``moves`` is the most that one symbol has. With sides, the uses that
    have such openers are not entered, and are ``takers`` of sides.
    """

    leaves: list[Use]
    empties: list[int]
    mixers: list[tuple[Route, Opener]]
    binary: bool
    moves: int
    takers: list[Use]


class Fans(dict[int, Fan]):
    """By chart item. ``leaves`` has the item of each (group, positions, code), and ``empties`` by group.

    ``chunks`` has the item of each use with part of a side, and ``halves`` each way to split such a part.
    """

    def __init__(
        self,
        grammar: ShapedGrammar,
        policy: Policy,
        routes: Memo[Use, Route],
        opener_of: Callable[[ProductionShape], Opener | None],
    ) -> None:
        self.grammar, self.policy = grammar, policy
        self.moves = Moves(grammar)
        self.owner = 0
        self.leaves: dict[tuple[int, Positions, int], int] = {}
        self.empties: dict[int, int] = {}
        self.chunks: Memo[tuple[Use, Bag], int] = Memo(self._chunk)
        self.halves = Memo(_halves)
        self._taker = Memo(self._find_taker)
        self._routes, self._opener_of = routes, opener_of
        self._reach = Memo(self._find_reach)
        self._links = Memo(self._find_links)
        self._mixes = Memo(self._find_mixes)
        self._mixing: dict[int, set[int]] = defaultdict(set)
        self._shares: Memo[int, bool] = Memo(
            lambda group: any(shape.children[1:] for shape in self._unopening(group))
        )

    def _unopening(self, group: int) -> Iterable[ProductionShape]:
        return (shape for shape in self.grammar.shapes_of[group] if not shape.opens)

    def take(self, steps: list[int], item: int, group: int, bag: Bag) -> bool:
        """Whether the item is a fan. If so, it gets steps with no production, which lead to its leaves."""
        if self.grammar.groups[group].possible.pieces != MANY:
            return False
        if not self._mixing[group].isdisjoint(bag):
            return self._take_sides(steps, item, group, bag)
        counts, policy = {code: len(list(same)) for code, same in groupby(bag)}, self.policy
        dealt = [count for code, count in counts.items() if code < 0 or self._shares[group]]
        subsets = math.prod(count + 1 for count in dealt)
        if subsets <= policy.subsets or len(counts) < 2 or (reach := self._reach[group, False]) is None:
            return False
        size, moves = len(bag), reach.moves
        plain = splits(dealt) if reach.binary else subsets * len(dealt) // 2
        most = math.comb(size + moves, moves) * moves + reach.binary * math.comb(size + 2 * moves, size)
        if moves <= 1:  # The orders of equal pieces, and the skeleton. Fans share the small ones.
            most = (size - max(dealt)) * size // 2 + reach.binary * size**2 // 2 if size > _SMALL_FAN else 0
        sure = SKELETON_COST * most < plain
        if reach.mixers and (mixing := {code for code in counts if self._mixes[group, code]}):
            self._mixing[group] |= mixing
            return self._take_sides(steps, item, group, bag)
        if not sure and (moves <= 1 or plain <= policy.subset_work):
            return False
        self._keep(steps, item, Fan(group, counts, math.inf if sure else plain, self.owner), reach)
        return True

    def _keep(self, steps: list[int], item: int, fan: Fan, reach: _Reach) -> None:
        self[item] = fan
        leaves = [leaf for code in fan.counts for leaf in self._links[fan.group, bool(fan.sides), code]]
        leaves += (self.chunks[use, part] for use, side in fan.sides for part, _ in self.halves[side])
        for leaf in (*reach.empties, *leaves):
            steps += self.grammar.link, leaf, NOTHING

    def _take_sides(self, steps: list[int], item: int, group: int, bag: Bag) -> bool:
        """Sides are not sure to be cheaper, and are not placed."""
        policy = self.policy
        if policy.placed or policy.subset_work == math.inf or group in self.grammar.mixing:
            return False
        if not self._shares[group] or (reach := self._reach[group, True]) is None:
            return False
        sides: dict[Use, Bag] = defaultdict(tuple)
        subsets: dict[Use, int] = defaultdict(lambda: 1)
        counts = {}
        for code, same in groupby(bag):
            copies, takers = tuple(same), self._taker[group, code]
            if takers is None:
                return False
            if takers:
                sides[takers[0]] += copies
                subsets[takers[0]] *= len(copies) + 1
            else:
                counts[code] = len(copies)
        if len(sides) < 2 or math.prod(subsets.values()) <= policy.subsets:
            return False
        if max(subsets.values()) > _MOST_SIDE_SUBSETS or max(map(len, sides.values())) > _LARGEST_SIDE:
            return False
        self._keep(steps, item, Fan(group, counts, math.inf, self.owner, tuple(sides.items())), reach)
        return True

    def _find_taker(self, key: tuple[int, int]) -> list[Use] | None:
        """The one taker of a piece's side, or none if it lies on no side. None if it has a choice."""
        group, code = key
        reach = self._reach[group, True]
        assert reach
        takers = [use for use in reach.takers if self._routes[use][code] is not None]
        symbols = sum(len(self.grammar.groups[taker].symbols) for taker, _ in takers)
        return None if takers and (symbols > 1 or code < 0 or self._links[group, True, code]) else takers

    def _chunk(self, key: tuple[Use, Bag]) -> int:
        route = self._routes[key[0]]
        return route.child[tuple(sorted(route[code] or 0 for code in key[1]))]

    def _find_mixes(self, key: tuple[int, int]) -> bool:
        reach, code = self._reach[key[0], False], key[1]
        assert reach
        moved = ((route[code], opener) for route, opener in reach.mixers if code >= 0)
        return any(inner is not None and opener.open(inner) for inner, opener in moved)

    def _find_links(self, key: tuple[int, bool, int]) -> list[int]:
        reach, code = self._reach[key[:2]], key[2]
        assert reach
        found = []
        for use in reach.leaves:
            route = self._routes[use]
            if (inner := route[code]) is not None:
                found.append(self.leaves.setdefault((*use, code), route.child[inner,]))
        return found

    def _find_reach(self, key: tuple[int, bool]) -> _Reach | None:
        grammar, (group, sides) = self.grammar, key
        own = tuple(range(grammar.split.ranks[grammar.groups[group].symbols[0]]))
        uses, seen = [(group, own)], {(group, own)}
        leaves, mixers, takers, binary = [], [], [], False
        for use in uses:
            if sides and use[0] in grammar.mixing:
                takers.append(use)
                continue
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
        namings = [Naming.SIDES] if sides else [Naming.MERGED, Naming.APART]
        moves = max(
            min(self.moves.limits[naming, (symbol, own)].once.bit_count() for naming in namings)
            for symbol in grammar.groups[group].symbols
        )
        return _Reach(leaves, list(empties.values()), mixers, binary, moves, takers)


def _halves(bag: Bag) -> list[tuple[Bag, Bag]]:
    """Each different part of a bag but the empty one, with what it leaves."""
    found: list[tuple[Bag, Bag]] = [((), ())]
    for _, same in groupby(bag):
        run = tuple(same)
        found = [(part + run[:n], rest + run[n:]) for n in range(len(run) + 1) for part, rest in found]
    return found[1:]


def splits(counts: Iterable[int]) -> int:
    """The ways to split each subset in two, in a bag with so many pieces of each class."""
    return math.prod((count + 1) * (count + 2) // 2 for count in counts)
