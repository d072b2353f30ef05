"""Matches one shape against one bag: pin the new node, take out the terminals, share out the rest."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from core.grammar.parsing.bags import Bag, Codes
from core.grammar.parsing.budget import Meter
from core.grammar.parsing.opening import Opener
from core.grammar.parsing.routes import Route
from core.grammar.parsing.shapes import Shape
from core.grammar.parsing.sharing import Sharer
from core.grammar.parsing.viability import Viability

NOTHING = 0
"""The item that stands in for a missing child."""

Items = Mapping[Bag, int]


class Matcher:
    """Appends each match to ``steps`` as three numbers: the variant, and the two children's items."""

    def __init__(
        self,
        shape: Shape,
        codes: Codes,
        opener: Opener | None,
        children: Sequence[tuple[Route, Items]],
        meter: Meter,
        viability: Viability,
    ) -> None:
        self.opener = opener
        self.routes = [route for route, _ in children]
        self.items = [items for _, items in children]
        self.sharer = Sharer(self.routes[0], self.routes[1], meter, viability) if len(children) == 2 else None
        self.terminal_count = len(shape.terminals)
        self.variants = _variant_trie(shape, codes)
        self.fewest = (
            1 if shape.opens else self.terminal_count + sum(route.sizes.start for route in self.routes)
        )
        bounded = shape.possible.pieces <= 1
        self.most = (
            shape.possible.pieces if bounded else float("inf") if children else len(shape.terminals) + 1
        )

    def match(self, bag: Bag, steps: list[int]) -> None:
        sharer, items = self.sharer, self.items
        for opened in self.opener.open_any(bag) if self.opener else (bag,):
            ways = self._without_terminals(opened) if self.terminal_count else ((self.variants, opened),)
            for variant, rest in ways:
                if sharer:
                    for left, right in sharer.share(rest):
                        steps += variant, items[0][left], items[1][right]
                else:
                    for only in self.share(rest):
                        steps += variant, items[0][only[0]] if only else NOTHING, NOTHING

    def share(self, bag: Bag) -> Sequence[tuple[Bag, ...]]:
        """Each way to give all of these pieces to the children."""
        if self.sharer:
            return self.sharer.share(bag)
        if self.routes:
            child = self.routes[0].take(bag)
            return () if child is None else ((child,),)
        return () if bag else ((),)

    def _without_terminals(self, bag: Bag) -> list[tuple[Any, Bag]]:
        states = [(self.variants, bag)]
        for _ in range(self.terminal_count):
            following = []
            for trie, rest in states:
                previous = 0
                for index, code in enumerate(rest):
                    if code >= 0:
                        break
                    if code != previous and code in trie:
                        following.append((trie[code], rest[:index] + rest[index + 1 :]))
                    previous = code
            states = following
        return states


def _variant_trie(shape: Shape, codes: Codes) -> Any:
    """Nested dictionaries, a level for each terminal, that lead from edge codes to a variant."""
    top: dict[int, Any] = {}
    for labels, variant in shape.variants.items():
        level, key = top, 0
        for label, ends in zip(labels, shape.terminals, strict=True):
            level, key = level.setdefault(key, {}), codes.edge(label, ends)
        level[key] = variant
    return top[0]
