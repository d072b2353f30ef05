"""Numbers the items of the chart."""

from __future__ import annotations

from core.grammar.parsing.bags import Bag

NOTHING = 0
"""The item that stands in for a missing child."""


class Items(dict[Bag, int]):
    """One group's items. Looking up a new bag puts it on the agenda, which all groups share."""

    __slots__ = ("_families", "bags", "group", "groups")

    def __init__(self, group: int, groups: list[int], bags: list[Bag]) -> None:
        self.group, self.groups, self.bags = group, groups, bags
        self._families: dict[tuple[Bag, Bag, int, int], list[int]] = {}

    def __missing__(self, bag: Bag) -> int:
        item = self[bag] = len(self.bags)
        self.bags.append(bag)
        self.groups.append(self.group)
        return item

    def clear(self) -> None:
        super().clear()
        self._families.clear()

    def family(self, fixed: Bag, free: Bag, start: int, stop: int) -> list[int]:
        """The items for ``fixed`` with each part of ``free``, in which equal codes must be adjacent.

        The parts run from nothing to all, and parts as far from either end are each other's complements.
        Only those from ``start`` up to ``stop`` are wanted.
        """
        key = fixed, free, start, stop
        found = self._families.get(key)
        if found is None:
            bags, previous, size = [fixed], None, 0
            for code in free:
                if code != previous:
                    previous, more, size = code, (code,), len(bags)
                bags += [bag + more for bag in bags[-size:]]
            ordered = list(bags[-1]) == sorted(bags[-1])
            wanted = bags[start:stop] if ordered else map(tuple, map(sorted, bags[start:stop]))
            found = list(map(self.__getitem__, wanted))
            if not fixed:  # Other families seldom recur.
                self._families[key] = found
        return found
