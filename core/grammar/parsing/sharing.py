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
