"""Matches one shape against one bag: pin the new node, take out the terminals, share out the rest."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import Any

from core.grammar.parsing.bags import Bag, Codes
from core.grammar.parsing.budget import WorkMeter
from core.grammar.parsing.opening import Opener
from core.grammar.parsing.routes import Route
from core.grammar.parsing.shapes import ProductionShape
from core.grammar.parsing.sharing import Sharer, share_with_none, share_with_one
from core.grammar.parsing.viability import Viability

Share = Callable[[list[int], int, Bag], None]


class BagMatcher:
    """``match`` appends the steps for a bag, which must have from ``fewest`` to ``most`` pieces."""

    def __init__(
        self,
        shape: ProductionShape,
        codes: Codes,
        opener: Opener | None,
        routes: Sequence[Route],
        meter: WorkMeter,
        viability: Viability,
    ) -> None:
        self.shape = shape
        self.opener = opener
        self.routes = routes
        self.share: Share = share_with_none
        self.sharer = Sharer(routes[0], routes[1], meter, viability) if len(routes) == 2 else None
        if self.sharer:
            self.share = self.sharer.share
        elif routes:
            self.share = partial(share_with_one, routes[0])
        self._trie = _variant_trie([self], codes)
        inside = len(shape.terminals) + sum(route.sizes.start for route in routes)
        self.fewest = shape.certain.pieces if shape.opens else inside
        bounded = shape.possible.pieces <= 1
        self.most = shape.possible.pieces if bounded else float("inf") if routes else len(shape.terminals) + 1

    def joined(self, others: Sequence[BagMatcher], codes: Codes, opener: Opener) -> BagMatcher:
        """One matcher for several shapes with terminals on the same nodes. It only ``match``es."""
        joined = copy(self)
        joined.opener, joined._trie = opener, _variant_trie([self, *others], codes)
        joined.fewest = min(matcher.fewest for matcher in (self, *others))
        joined.most = max(matcher.most for matcher in (self, *others))
        return joined

    def match(self, steps: list[int], bag: Bag) -> None:
        for opened in self.opener.open_any(bag) if self.opener else (bag,):
            if type(self._trie) is dict:
                _take_terminal(steps, self._trie, opened)
            else:
                self.share(steps, self._trie[0][1], opened)


def _take_terminal(steps: list[int], trie: Any, bag: Bag) -> None:
    """The recursion is no deeper than a rule is long."""
    previous = 0
    for index, code in enumerate(bag):
        if code >= 0:
            break
        if code != previous and code in trie:
            below, rest = trie[code], bag[:index] + bag[index + 1 :]
            if type(below) is dict:
                _take_terminal(steps, below, rest)
            else:
                for share, variant in below:
                    share(steps, variant, rest)
        previous = code


def _variant_trie(matchers: Sequence[BagMatcher], codes: Codes) -> Any:
    """Nested dictionaries, a level for each terminal, that lead from edge codes to (share, variant) pairs."""
    top: dict[int, Any] = {}
    for matcher in matchers:
        for labels, variant in matcher.shape.variants.items():
            level, key = top, 0
            for label, ends in zip(labels, matcher.shape.terminals, strict=True):
                level, key = level.setdefault(key, {}), codes.edge(label, ends)
            level.setdefault(key, []).append((matcher.share, variant))
    return top[0]
