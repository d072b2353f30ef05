"""Matches one shape against one bag: pin the new node, take out the terminals, share out the rest."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from core.grammar.parsing.bags import Bag, Codes
from core.grammar.parsing.budget import Meter
from core.grammar.parsing.opening import Opener
from core.grammar.parsing.routes import Route
from core.grammar.parsing.shapes import Shape
from core.grammar.parsing.sharing import Sharer, share_with_none, share_with_one
from core.grammar.parsing.viability import Viability


class Matcher:
    """``match`` appends the steps for a bag, which must have from ``fewest`` to ``most`` pieces."""

    def __init__(
        self,
        shape: Shape,
        codes: Codes,
        opener: Opener | None,
        routes: Sequence[Route],
        meter: Meter,
        viability: Viability,
    ) -> None:
        self.opener = opener
        self.routes = routes
        self.share: Callable[[list[int], int, Bag], None] = share_with_none
        self.sharer = Sharer(routes[0], routes[1], meter, viability) if len(routes) == 2 else None
        if self.sharer:
            self.share = self.sharer.share
        elif routes:
            self.share = partial(share_with_one, routes[0])
        self.variants = _variant_trie(shape, codes)
        inside = len(shape.terminals) + sum(route.sizes.start for route in routes)
        self.fewest = shape.certain.pieces if shape.opens else inside
        bounded = shape.possible.pieces <= 1
        self.most = shape.possible.pieces if bounded else float("inf") if routes else len(shape.terminals) + 1
        self._has_terminals = bool(shape.terminals)

    def match(self, steps: list[int], bag: Bag) -> None:
        place = self._take_terminal if self._has_terminals else self.share
        if self.opener:
            for opened in self.opener.open_any(bag):
                place(steps, self.variants, opened)
        else:
            place(steps, self.variants, bag)

    def _take_terminal(self, steps: list[int], trie: Any, bag: Bag) -> None:
        """The recursion is no deeper than a rule is long."""
        previous = 0
        for index, code in enumerate(bag):
            if code >= 0:
                break
            if code != previous and code in trie:
                below, rest = trie[code], bag[:index] + bag[index + 1 :]
                if type(below) is dict:
                    self._take_terminal(steps, below, rest)
                else:
                    self.share(steps, below, rest)
            previous = code


def _variant_trie(shape: Shape, codes: Codes) -> Any:
    """Nested dictionaries, a level for each terminal, that lead from edge codes to a variant."""
    top: dict[int, Any] = {}
    for labels, variant in shape.variants.items():
        level, key = top, 0
        for label, ends in zip(labels, shape.terminals, strict=True):
            level, key = level.setdefault(key, {}), codes.edge(label, ends)
        level[key] = variant
    return top[0]
