"""Shares the pieces of a bag out between a production's two children."""

from __future__ import annotations

from itertools import groupby

from core.grammar.parsing.bags import Bag, Memo
from core.grammar.parsing.budget import Meter
from core.grammar.parsing.routes import Route
from core.grammar.parsing.viability import Viability


class Sharer:
    """Pieces with the same code are interchangeable, so only their number in each child is chosen."""

    def __init__(self, left: Route, right: Route, meter: Meter, viability: Viability) -> None:
        self.viability = viability
        self.left = left
        self.right = right
        self.meter = meter
        common = left.inward.keys() & right.inward.keys()
        self.selective = any(left.allowed_kinds[at] != right.allowed_kinds[at] for at in common)
        self.choices = Memo(self._choices)
        self.viable_choices = Memo(self._viable_choices)

    def _choices(self, code: int) -> tuple[int | None, int | None]:
        left, right = self.left[code], self.right[code]
        if self.selective and code >= 0 and left is not None and right is not None:
            return left if self.left.suits(code) else None, right if self.right.suits(code) else None
        return left, right

    def _viable_choices(self, code: int) -> tuple[int | None, int | None]:
        left, right = self.choices[code]
        return (
            left if left is not None and self.viability[self.left.group, left] else None,
            right if right is not None and self.viability[self.right.group, right] else None,
        )

    def share(self, bag: Bag) -> list[tuple[Bag, Bag]]:
        lefts, rights, free = [], [], []
        choices = self.viable_choices if self.viability.active and len(bag) > 2 else self.choices
        for left, right in map(choices.__getitem__, bag):
            if left is None:
                if right is None:
                    return []
                rights.append(right)
            elif right is None:
                lefts.append(left)
            else:
                free.append((left, right))
        lefts.sort()
        rights.sort()
        if not free:
            fits = len(lefts) in self.left.sizes and len(rights) in self.right.sizes
            return [(tuple(lefts), tuple(rights))] if fits else []
        if self.left.single:
            return self._one_at_most(self.left, self.right, lefts, rights, free)
        if self.right.single:
            swapped = self._one_at_most(self.right, self.left, rights, lefts, [pair[::-1] for pair in free])
            return [way[::-1] for way in swapped]
        return self._any_number(lefts, rights, free)

    def _one_at_most(
        self, single: Route, other: Route, few: list[int], many: list[int], free: list[tuple[int, int]]
    ) -> list[tuple[Bag, Bag]]:
        for _, code in free:
            many.append(code)
        many.sort()
        rest = tuple(many)
        ways = [(tuple(few), rest)] if len(few) in single.sizes and len(rest) in other.sizes else []
        if not few and len(rest) - 1 in other.sizes:
            if len(rest) > 16:
                self.meter.spend(len(set(free)) * len(rest) // 16)
            previous = None
            for chosen, code in free:
                if code != previous:
                    index = rest.index(code)
                    ways.append(((chosen,), rest[:index] + rest[index + 1 :]))
                    previous = code
        return ways

    def _any_number(
        self, lefts: list[int], rights: list[int], free: list[tuple[int, int]]
    ) -> list[tuple[Bag, Bag]]:
        runs = [(pair, len(list(run))) for pair, run in groupby(free)]
        count = 1
        for _, copies in runs:
            count *= copies + 1
        self.meter.spend(count * (len(free) + len(lefts) + len(rights)) // 8)
        ways = [(tuple(lefts), tuple(rights))]
        for (left, right), copies in runs:
            shares = [((left,) * taken, (right,) * (copies - taken)) for taken in range(copies + 1)]
            ways = [(first + more, second + rest) for first, second in ways for more, rest in shares]
        if len(ways[-1][1]) not in self.right.sizes:
            del ways[-1]
        if len(ways[0][0]) not in self.left.sizes:
            del ways[0]
        if _in_order(lefts + [pair[0] for pair, _ in runs]) and _in_order(
            rights + [pair[1] for pair, _ in runs]
        ):
            return ways
        return [(tuple(sorted(first)), tuple(sorted(second))) for first, second in ways]


def _in_order(codes: list[int]) -> bool:
    return codes == sorted(codes)
