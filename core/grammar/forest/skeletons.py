"""Writes the steps of a fan, whose number is polynomial in its pieces.

Take n different branches, and a nonterminal with one move (``core.grammar.parsing.moves``). Then

    β(fan) = β(skeleton with n places) · n! · Π β(the move takes branch i)

With several moves, this is summed over the *tallies* of how often each is made. Pieces are *dealt* to the
moves one class at a time, and j equal pieces join c earlier ones in C(c + j, j) orders. Those numbers are
items too, built like Pascal's triangle. So each derivation of the fan is exactly one derivation of these
steps, and whatever ranks, counts or weighs a forest needs no special case. ``resolve`` leads back.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from itertools import pairwise, product
from typing import Any, NamedTuple

from core.grammar.parsing.bags import Bag, Codes, Memo
from core.grammar.parsing.bounds import members
from core.grammar.parsing.budget import OverBudget, WorkMeter
from core.grammar.parsing.fans import SKELETON_COST, Fan, Fans, Use
from core.grammar.parsing.items import NOTHING
from core.grammar.parsing.moves import Branch, Move, Naming, Role, State, Way
from core.grammar.parsing.productions import Production


class Joint(IntEnum):
    """The shapes of weight 1 that follow the productions. Move m has TAKE + 2m and GIVE + 2m."""

    FAN = 0  # A skeleton, and the deal with the same tally.
    THEN = 1  # An earlier deal, and a GIVE.
    BOTH = 2  # One piece or chunk, and the further ones.
    OLD = 3  # In an order, the last piece is an earlier one.
    NEW = 4  # The last piece is a new one.
    AT = 5  # An item of the chart, in the place that is noted.
    TAKE = 6  # A place in the skeleton, and what goes on after the move.
    GIVE = 7  # An order, and the pieces that join a move.


class Place(NamedTuple):
    """The state that an item within a fan stands for, and the code of its piece, if it has just one."""

    state: State
    code: int | None = None


Tally = tuple[tuple[int, int], ...]
"""Moves, ascending, each with its count above 0."""


class Skeletons:
    """Writes ``rows`` of (parent, shape, left, right), in which a new item is a negative number.

    ``slot`` finds a symbol in a chart item, or gives 0 if it fails there. ``want`` makes it an item.
    Some rows lead nowhere, and must be sifted out.
    """

    def __init__(
        self, fans: Fans, codes: Codes, slot: Callable[[int, int], int], want: Callable[[int], int]
    ) -> None:
        self.rows: list[int] = []
        self.count = 0
        self.places: dict[int, Place] = {}
        self._fans, self._moves, self._grammar = fans, fans.moves, fans.grammar
        self._codes, self._slot, self._want = codes, slot, want
        self._base = len(fans.grammar.split.productions)
        self._meter = WorkMeter()
        self._pending: list[tuple[int, Naming, State, Tally]] = []
        self._skeletons: dict[tuple[Naming, State, Tally], int | None] = {}
        self._options = Memo(self._find_options)
        self._holes: Memo[int, int] = Memo(lambda move: self._step(Joint.TAKE + 2 * move))
        self._taken = Memo(self._take)
        self._copies: dict[tuple[int, int], list[int]] = defaultdict(list)
        self._side_gifts, self._runs = Memo(self._give_side), Memo(self._find_runs)
        self._gifts = Memo(self._give)
        self._orders: list[list[int]] = [[]]

    def write(self, item: int, symbol: int, fan: Fan, meter: WorkMeter) -> None:
        """The steps by which a symbol derives a fan. ``OverBudget`` spoils no other fan."""
        state = symbol, tuple(range(self._grammar.split.ranks[symbol]))
        self._meter = WorkMeter(int(min(fan.allowed, meter.limit - meter.spent)))
        try:
            naming, options = self._fewest_moves(state, fan)
            deals = list(self._deals(naming, state, fan.counts, options))
            for side in fan.sides:
                gifts = self._side_gifts[side]
                self._meter.spend(SKELETON_COST * len(deals) * len(gifts))
                deals = [
                    (tuple(sorted((*tally, made))), self._step(Joint.THEN, deal, gift))
                    for tally, deal in deals
                    for made, gift in gifts
                ]
            for tally, deal in deals:
                if skeleton := self._skeleton(naming, state, tally):
                    self.rows += item, self._base + Joint.FAN, skeleton, deal
            while self._pending:
                self._grow(*self._pending.pop())
        except OverBudget:
            self._pending.clear()
            self._skeletons.clear()
            raise
        finally:
            meter.spent += self._meter.spent

    def _new(self) -> int:
        self.count += 1
        return -self.count

    def _step(self, joint: int, left: int = NOTHING, right: int = NOTHING) -> int:
        self.rows += (item := self._new()), self._base + joint, left, right
        return item

    def _chart_slot(self, state: State, code: int | None) -> int:
        """Where a symbol derives one piece, or with no code the empty graph."""
        group, fans = self._grammar.group_of[state[0]], self._fans
        item = fans.empties.get(group) if code is None else fans.leaves.get((group, state[1], code))
        return self._slot(item, state[0]) if item else 0

    def _chart_item(self, state: State, code: int | None) -> int | None:
        if not (slot := self._chart_slot(state, code)):
            return None
        if not self._fans.policy.placed:
            return self._want(slot)
        self.places[item := self._step(Joint.AT, self._want(slot))] = Place(state, code)
        return item

    def _fits(self, way: Way, code: int) -> bool:
        if way.edges and self._codes.edge(*way.edges[0]) != code:
            return False
        return all(
            role is Role.REST or self._chart_slot(state, code if role is Role.PIECE else None)
            for role, state in way.children
        )

    def _find_options(self, key: tuple[Naming, State, int]) -> dict[int, list[Way]]:
        """The moves that can take a piece, each with the ways that do so if it is merged."""
        naming, root, code = key
        found: dict[int, list[Way]] = {}
        for move in members(self._moves.limits[naming, root].once):
            edge, state, rests = self._moves.numbers.listed[move]
            if rests is not None:
                if ways := [way for way in self._moves.ways[move] if self._fits(way, code)]:
                    found[move] = ways
            elif self._chart_slot(state, code) if state else edge and self._codes.edge(*edge) == code:
                found[move] = []
        return found

    def _fewest_moves(self, state: State, fan: Fan) -> tuple[Naming, dict[int, list[int]]]:
        found = []
        for naming in [Naming.SIDES] if fan.sides else [Naming.MERGED, Naming.APART]:
            options = {code: list(self._options[naming, state, code]) for code in fan.counts}
            found.append((len(set().union(*options.values())), naming, options))
            if found[0][0] <= 1:
                break
        return min(found, key=lambda entry: entry[:2])[1:]

    def _give_side(self, side: tuple[Use, Bag]) -> list[tuple[tuple[int, int], int]]:
        """For each number of moves that can take a whole side: the move with that count, and the item."""
        group, positions = side[0]
        move = self._moves.numbers[Move(state=(self._grammar.groups[group].symbols[0], positions))]
        runs = self._runs[side].items()
        return [((move, count), self._step(Joint.GIVE + 2 * move, NOTHING, run)) for count, run in runs]

    def _find_runs(self, side: tuple[Use, Bag]) -> dict[int, int]:
        """By their number: the item of the ways to cut a side into chunks, in order."""
        use, bag = side
        symbol, runs = self._grammar.groups[use[0]].symbols[0], {}
        for part, rest in self._fans.halves[bag]:
            if not (chunk := self._want(self._slot(self._fans.chunks[use, part], symbol))):
                continue
            if not rest:
                runs[1] = chunk
                continue
            self._meter.spend(len(bag))
            for count, later in self._runs[use, rest].items():
                if count + 1 not in runs:
                    runs[count + 1] = self._new()
                self.rows += runs[count + 1], self._base + Joint.BOTH, chunk, later
        return runs

    def _take(self, key: tuple[int, int]) -> int:
        """The item of a move with one piece. The children that go on after it are left out."""
        move, code = key
        _, state, rests = self._moves.numbers.listed[move]
        assert state
        if rests is None:
            return self._chart_item(state, code) or NOTHING
        self.places[item := self._new()] = Place(state)
        for way in self._moves.ways[move]:
            if self._fits(way, code):
                children = (
                    None if role is Role.REST else self._chart_item(at, code if role is Role.PIECE else None)
                    for role, at in way.children
                )
                left, right, *_ = *children, None, None
                self.rows += item, way.production, left or NOTHING, right or NOTHING
        return item

    def _give(self, key: tuple[int, int, int, int]) -> int:
        move, code, earlier, added = key
        if not added or self._moves.numbers.listed[move].edge:  # A terminal is its own derivation.
            return NOTHING
        copies, one = self._copies[move, code], self._taken[move, code]
        while len(copies) < added:
            copies.append(self._step(Joint.BOTH, one, copies[-1]) if copies else one)
        return self._step(Joint.GIVE + 2 * move, self._order(earlier, added), copies[added - 1])

    def _order(self, earlier: int, added: int) -> int:
        """The item with C(earlier + added, added) derivations."""
        orders = self._orders
        orders += ([NOTHING] for _ in range(len(orders), added + 1))
        orders[0] += [NOTHING] * (earlier + 1 - len(orders[0]))
        for above, row in pairwise(orders[: added + 1]):
            self._meter.spend(max(0, earlier + 1 - len(row)) * 2)
            while len(row) <= earlier:
                row.append(self._step(Joint.NEW, above[len(row)]))
                self.rows += row[-1], self._base + Joint.OLD, row[-2], NOTHING
        return orders[added][earlier]

    def _deals(
        self, naming: Naming, state: State, counts: dict[int, int], options: dict[int, list[int]]
    ) -> Iterator[tuple[Tally, int]]:
        """Each tally that the pieces allow, with the item of all the ways to deal them so."""
        if not all(options.values()):
            return
        moves = sorted(set().union(*options.values()))
        column, twice = {move: at for at, move in enumerate(moves)}, self._moves.limits[naming, state].twice
        deals, then = {((0,) * len(moves), 0): NOTHING}, self._base + Joint.THEN
        for code in sorted(counts, key=lambda code: (len(options[code]), -counts[code])):
            for move in options[code]:
                at, before, deals = column[move], deals, {}
                for (made, dealt), deal in before.items():
                    left, last = counts[code] - dealt, move == options[code][-1]
                    most = left if twice >> move & 1 else min(left, 1 - made[at])
                    self._meter.spend(SKELETON_COST * (1 if last else most + 1) + len(moves) // 8)
                    for added in range(left if last else 0, most + 1):
                        key = (*made[:at], made[at] + added, *made[at + 1 :]), 0 if last else dealt + added
                        if key not in deals:
                            deals[key] = self._new()
                        self.rows += deals[key], then, deal, self._gifts[move, code, made[at], added]
        for (made, _), deal in deals.items():
            yield tuple(pair for pair in zip(moves, made, strict=True) if pair[1]), deal

    def _skeleton(self, naming: Naming, state: State, tally: Tally) -> int | None:
        """The item of the skeletons that make just these moves, or None if there plainly are none."""
        key = naming, state, tally
        if key in self._skeletons:
            return self._skeletons[key]
        once, twice = self._moves.limits[naming, state]
        alone, item = self._moves.alone(state), None
        if not tally:
            item = self._chart_item(state, None)
        elif alone is not None and len(tally) == 1 == tally[0][1]:
            item = self._holes[alone] if tally[0][0] == alone else None
        elif all((once if count == 1 else twice) >> move & 1 for move, count in tally):
            self.places[item := self._new()] = Place(state)
            self._pending.append((item, naming, state, tally))
        self._skeletons[key] = item
        return item

    def _grow(self, item: int, naming: Naming, state: State, tally: Tally) -> None:
        branches, counts = self._moves.branches[naming, state], dict(tally)
        self._meter.spend(len(branches) // 4 + len(tally))
        for branch in branches:
            if all(branch.moves.count(move) <= counts.get(move, 0) for move in branch.moves):
                rest = ((move, count - branch.moves.count(move)) for move, count in tally)
                for parts in self._parts(naming, branch.rests, tuple(pair for pair in rest if pair[1])):
                    self._join(item, branch, [self._skeleton(naming, *part) for part in parts])

    def _parts(
        self, naming: Naming, states: Sequence[State], tally: Tally
    ) -> Iterator[Sequence[tuple[State, Tally]]]:
        """Each way to share a tally among no states, one or two."""
        if len(states) < 2:
            self._meter.spend(SKELETON_COST)
            if states or not tally:
                yield [(state, tally) for state in states]
            return

        def most(state: State, move: int, count: int) -> int:
            once, twice = self._moves.limits[naming, state]
            return count if twice >> move & 1 else once >> move & 1

        first, second = states
        spans = [range(n - most(second, move, n), most(first, move, n) + 1) for move, n in tally]
        work = SKELETON_COST
        for span in spans:
            work *= len(span)
        self._meter.spend(work)
        for shares in product(*spans):
            pairs = list(zip(tally, shares, strict=True))
            yield (
                (first, tuple([(move, share) for (move, _), share in pairs if share])),
                (second, tuple([(move, count - share) for (move, count), share in pairs if share < count])),
            )

    def _join(self, item: int, branch: Branch, rests: list[int | None]) -> None:
        if branch.way is None:
            shape, children = self._base + Joint.TAKE + 2 * branch.moves[0], rests
        else:
            shape, children = branch.way.production, []
            for role, state in branch.way.children:
                if role is Role.PIECE:
                    children.append(self._holes[self._moves.numbers[Move(state=state)]])
                else:
                    children.append(rests.pop(0) if role is Role.REST else self._chart_item(state, None))
        if None not in children:
            self.rows += item, shape, *(*children, NOTHING, NOTHING)[:2]  # type: ignore[arg-type]


Tree = list[Any]
"""A derivation: a shape, and two children, each a tree or None."""


def resolve(tree: Tree, productions: Sequence[Production]) -> Tree:
    """Turn a derivation of a fan into one of productions alone. Its subtrees must have had their turn."""
    base = len(productions)
    if tree[0] == base + Joint.AT:
        return tree[1]
    if tree[0] != base + Joint.FAN:
        return tree
    _, skeleton, deal = tree
    gifts = []
    while deal:
        _, deal, gift = deal
        gifts += [gift] if gift else []
    queues: dict[int, list[Tree]] = defaultdict(list)
    for shape, order, copies in reversed(gifts):
        old, new, last = queues[shape - Joint.GIVE + Joint.TAKE], [], []
        while copies[0] == base + Joint.BOTH:
            _, one, copies = copies
            new.append(one)
        new.append(copies)
        while order:
            last.append((old if order[0] == base + Joint.OLD else new).pop())
            order = order[1]
        old += *new, *reversed(last)
    pending = [skeleton]
    while pending:
        node = pending.pop()
        below = [child for child in node[1:] if child]
        pending += below
        if node[0] >= base:
            node[:] = queues[node[0]].pop()
            for at in range(1, 1 + len(productions[node[0]].children)):
                node[at] = node[at] or below.pop(0)
    return skeleton
