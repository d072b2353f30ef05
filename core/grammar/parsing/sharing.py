"""Shares the pieces of a bag out among a production's children.

Each way is appended to ``steps`` as three numbers: the variant, and the two children's items.
"""

from __future__ import annotations

import math
from itertools import product

from core.grammar.parsing.bags import PLACEMENT, Bag, Memo
from core.grammar.parsing.budget import WorkMeter
from core.grammar.parsing.items import NOTHING
from core.grammar.parsing.routes import Route
from core.grammar.parsing.viability import Viability


def share_with_none(steps: list[int], variant: int, bag: Bag) -> None:
    if not bag:
        steps += variant, NOTHING, NOTHING


def share_with_one(route: Route, steps: list[int], variant: int, bag: Bag) -> None:
    if len(bag) in route.sizes:
        moved = list(map(route.__getitem__, bag))
        if None not in moved:
            moved.sort()
            steps += variant, route.child[tuple(moved)], NOTHING  # type: ignore[arg-type]


class _Choices(dict[int, tuple[int | None, int | None]]):
    """A piece's code in each child, or None where it cannot go."""

    def __init__(self, left: Route, right: Route) -> None:
        self.left, self.right = left, right
        common = left.inward.keys() & right.inward.keys()
        self.selective = any(left.allowed_kinds[at] != right.allowed_kinds[at] for at in common)

    def __missing__(self, code: int) -> tuple[int | None, int | None]:
        placement = code & PLACEMENT
        left = self.left[code] if code < 0 or self.left.placements[placement] else None
        right = self.right[code] if code < 0 or self.right.placements[placement] else None
        if self.selective and code >= 0 and left is not None and right is not None:
            left, right = left if self.left.suits(code) else None, right if self.right.suits(code) else None
        found = self[code] = left, right
        return found


class Sharer:
    """For two children. Pieces with the same code are interchangeable, so only their numbers are chosen.

    With a ``width`` above 0, it gives only some of the ways if there are more than that.
    """

    def __init__(self, left: Route, right: Route, meter: WorkMeter, viability: Viability) -> None:
        self.width = 0
        self.viability = viability
        self.left = left
        self.right = right
        self.meter = meter
        self.choices = _Choices(left, right)
        self.viable_choices = Memo(self._viable_choices)

    def _viable_choices(self, code: int) -> tuple[int | None, int | None]:
        left, right = self.choices[code]
        return (
            left if left is not None and self.viability[self.left.group, left] else None,
            right if right is not None and self.viability[self.right.group, right] else None,
        )

    def share(self, steps: list[int], variant: int, bag: Bag) -> None:
        """Some pieces can go to only one child. The others are *free*, and have a code for each."""
        lefts: Bag = ()
        rights: Bag = ()
        free_left, free_right = [], []
        choices = self.viable_choices if self.viability.active and len(bag) > 2 else self.choices
        for code in bag:
            left, right = choices[code]
            if left is None:
                if right is None:
                    return
                rights += (right,)
            elif right is None:
                lefts += (left,)
            else:
                free_left.append(left)
                free_right.append(right)
        first, second = self.left, self.right
        if not free_left:
            if len(lefts) in first.sizes and len(rights) in second.sizes:
                steps += (
                    variant,
                    first.child[lefts if len(lefts) < 2 else tuple(sorted(lefts))],
                    second.child[rights if len(rights) < 2 else tuple(sorted(rights))],
                )
        elif first.single:
            for one, other in self._one_at_most(first, second, lefts, rights, free_left, free_right):
                steps += variant, one, other
        elif second.single:
            for one, other in self._one_at_most(second, first, rights, lefts, free_right, free_left):
                steps += variant, other, one
        else:
            steps += self._any_number(variant, lefts, rights, tuple(free_left), tuple(free_right))

    def _one_at_most(
        self, single: Route, other: Route, few: Bag, many: Bag, free_single: list[int], free_other: list[int]
    ) -> list[tuple[int, int]]:
        rest = tuple(sorted([*many, *free_other]))
        size, ones, others = len(rest), single.child, other.child
        ways = [(ones[few], others[rest])] if len(few) in single.sizes and size in other.sizes else []
        if not few and size - 1 in other.sizes:
            if size > 16:
                if 0 < self.width < len(set(free_other)):
                    free_single = free_single[: free_other.index([*dict.fromkeys(free_other)][self.width])]
                self.meter.spend(len(set(free_single)) * size // 16)
            previous = None
            for chosen, code in zip(free_single, free_other, strict=False):
                if code != previous:
                    index = rest.index(code)
                    ways.append((ones[chosen,], others[rest[:index] + rest[index + 1 :]]))
                    previous = code
        return ways

    def _any_number(
        self, variant: int, lefts: Bag, rights: Bag, free_left: Bag, free_right: Bag
    ) -> list[int]:
        kinds = set(free_left)
        count = 1 << len(kinds)
        if len(kinds) < len(free_left):
            count = math.prod([free_left.count(code) + 1 for code in kinds])
        if 0 < self.width < count:
            return self._some(variant, lefts, rights, free_left, free_right)
        self.meter.spend(count * (len(free_left) + len(lefts) + len(rights)) // 32)
        needs_left, needs_right = len(lefts) not in self.left.sizes, len(rights) not in self.right.sizes
        ways = [variant] * (3 * (count - needs_left - needs_right))
        if ways:
            ways[1::3] = self.left.child.family(lefts, free_left, needs_left, count - needs_right)
            ways[-1::-3] = self.right.child.family(rights, free_right, needs_right, count - needs_left)
        return ways

    def _some(self, variant: int, lefts: Bag, rights: Bag, free_left: Bag, free_right: Bag) -> list[int]:
        """One child gets a run of the free pieces from either end, or just one of them."""
        count, ways = len(free_left), dict[tuple[int, int, int], None]()
        ends = {*range(min(count, self.width // 4)), count // 2, count}
        runs = [
            *(range(end) for end in sorted(ends)),
            *(range(at, at + 1) for at in range(min(count, self.width))),
        ]
        self.meter.spend(len(runs) * (2 + (count + len(lefts) + len(rights)) // 8))
        for run, inside in product(runs, (True, False)):
            left = sorted([*lefts, *(code for at, code in enumerate(free_left) if (at in run) == inside)])
            right = sorted([*rights, *(code for at, code in enumerate(free_right) if (at in run) != inside)])
            if len(left) in self.left.sizes and len(right) in self.right.sizes:
                ways[variant, self.left.child[tuple(left)], self.right.child[tuple(right)]] = None
        return [number for way in ways for number in way]
