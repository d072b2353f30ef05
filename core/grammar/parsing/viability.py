"""Judges pieces one at a time, before their subsets are tried.

A piece is *viable* for a group if the group could derive it given any other pieces that it needs. That takes
polynomial time to decide, and one piece that is not viable rules out every bag that holds it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core.grammar.parsing.bags import Bag
from core.grammar.parsing.budget import WorkMeter
from core.grammar.parsing.opening import Opener
from core.grammar.parsing.routes import Route


class Outlets(NamedTuple):
    """Where one shape can put a piece: into one of its ``terminals``, into a child, or open it."""

    terminals: frozenset[int]
    routes: Sequence[Route]
    opener: Opener | None


Claim = tuple[int, int]
"""(group, code): the piece is viable. (~shape, code): the shape can place it without opening it."""


class Viability(dict[Claim, bool]):
    """Claims are Horn clauses over other claims, and are settled when first looked up.

    This about doubles the cost of an easy graph, so the chart makes it ``active`` only for a hard one.
    """

    def __init__(self, meter: WorkMeter) -> None:
        self.active = False
        self._meter = meter
        self._viable: dict[int, set[int]] = defaultdict(set)
        self._outlets: list[Outlets] = []
        self._shapes: dict[int, list[int]] = defaultdict(list)

    def add_shape(self, group: int, outlets: Outlets) -> None:
        self._shapes[group].append(len(self._outlets))
        self._outlets.append(outlets)

    def of_all(self, group: int, bag: Bag) -> bool:
        known = self._viable[group]
        if not known.issuperset(bag):
            if not all(self[group, code] for code in set(bag)):
                return False
            known.update(bag)
        return True

    def _reasons(self, claim: Claim) -> Iterator[set[Claim]]:
        """Each set of claims that would together prove this one."""
        owner, code = claim
        if owner < 0:
            terminals, routes, _ = self._outlets[~owner]
            if code in terminals:
                yield set()
            yield from ({(route.group, moved)} for route in routes if (moved := route[code]) is not None)
            return
        for shape in self._shapes[owner]:
            yield {(~shape, code)}
            if code >= 0 and (opener := self._outlets[shape].opener):
                yield from ({(~shape, part) for part in opened} for opened in opener.open(code))

    def __missing__(self, wanted: Claim) -> bool:
        found = {wanted: False}
        agenda, proved = [wanted], []
        waiting = defaultdict(list)
        for claim in agenda:
            for reason in self._reasons(claim):
                self._meter.spend(1)
                if not all(self.get(other, True) for other in reason):
                    continue
                unsettled = {other for other in reason if other not in self}
                if not unsettled:
                    proved.append(claim)
                    break
                for other in unsettled:
                    waiting[other].append((claim, unsettled))
                    if other not in found:
                        found[other] = False
                        agenda.append(other)
        for claim in proved:
            found[claim] = True
            for user, unsettled in waiting.pop(claim, ()):
                unsettled.remove(claim)
                if not unsettled:
                    proved.append(user)
        self.update(found)
        return found[wanted]
