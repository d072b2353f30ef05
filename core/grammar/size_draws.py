"""Random derivations that make a given number of nodes, by the recursive method.

Each choice is weighted by its chance of ending at that size, so no draw is rejected for its node count. Under
``<T> -> [0.6]`` and ``<T> -> c <T> <T> [0.4]``, let t(n) be the chance of n nodes (``node_counts``). A draw
of 3 nodes takes the second rule, which makes one. Its first child then gets k of the other two in proportion
to t(k) · t(2 − k), which is 2 : 1 : 2 for k = 0, 1 and 2 (Flajolet, Zimmermann and Van Cutsem, 1994).
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np

from core.grammar.node_counts import NodeCounts
from core.grammar.resolvent import Vector

_REMEMBERED = 20_000  # The pairs of a symbol and a size whose bounds are cached.


def cumulative(logs: Vector) -> list[float]:
    """Bounds for ``bisect``: a uniform number falls between two with a chance in proportion to exp(log)."""
    sums = np.exp(logs - logs.max()).cumsum()
    return (sums / sums[-1]).tolist()


class SizeDraws:
    """Draws from ``counts`` with the uniform numbers of ``random``."""

    def __init__(self, counts: NodeCounts, random: Callable[[], float]) -> None:
        self.counts, self._random = counts, random
        symbols = counts.symbols
        self._options = list(zip(*(part.tolist() for part in symbols.options), strict=True))
        self._first_option = symbols.options.lefts.searchsorted(np.arange(symbols.nothing + 1)).tolist()
        self._pairs = dict(
            enumerate(zip(symbols.firsts.tolist(), symbols.rests.tolist(), strict=True), symbols.pairs.start)
        )
        self._bounds = lru_cache(maxsize=_REMEMBERED)(self._cumulative_chances)
        self._suffixes = lru_cache(maxsize=1)(self._suffix_chances)

    def log_chances(self, nonterminals: Sequence[str]) -> Vector:
        """By the number of new nodes that these make together."""
        return self._suffixes(tuple(nonterminals))[0]

    def rules(self, nonterminals: Sequence[str], nodes: int) -> Iterator[int]:
        """The rule indices, in pre-order, of derivations from these that make ``nodes`` new nodes in all."""
        symbols, suffixes = self.counts.symbols, self._suffixes(tuple(nonterminals))
        for place, name in enumerate(nonterminals, 1):
            own = nodes
            if place < len(nonterminals):
                logs = self._row(name)[: nodes + 1] + suffixes[place][nodes::-1]
                own = bisect(cumulative(logs), self._random())
            nodes -= own
            pending = [(symbols.names[name], own)]
            while pending:
                symbol, size = pending.pop()
                choice = bisect(self._bounds(symbol, size), self._random())
                if pair := self._pairs.get(symbol):
                    pending += (pair[1], size - choice), (pair[0], choice)
                    continue
                rule, _, added, body = self._options[self._first_option[symbol] + choice]
                yield rule
                if body != symbols.nothing:
                    pending.append((body, size - added))

    def _row(self, name: str) -> Vector:
        table, symbol = self.counts.table, self.counts.symbols.names.get(name)
        return np.full(table.shape[1], -np.inf) if symbol is None else table[symbol]

    def _suffix_chances(self, nonterminals: tuple[str, ...]) -> list[Vector]:
        return list(accumulate(map(self._row, reversed(nonterminals)), _log_convolution))[::-1]

    def _cumulative_chances(self, symbol: int, nodes: int) -> list[float]:
        """Over a nonterminal's rules, or over how many of the nodes go to the first of a pair."""
        table, options = self.counts.table, self.counts.symbols.options
        if pair := self._pairs.get(symbol):
            return cumulative(table[pair[0], : nodes + 1] + table[pair[1], nodes::-1])
        own = slice(self._first_option[symbol], self._first_option[symbol + 1])
        left = nodes - options.new_nodes[own]
        bodies = np.where(left >= 0, table[options.bodies[own], left.clip(0)], -np.inf)
        return cumulative(self.counts.log_weights[own] + bodies)


def _log_convolution(first: Vector, second: Vector) -> Vector:
    result = np.full(len(first), -np.inf)
    for size in np.flatnonzero(first > -np.inf):
        result[size:] = np.logaddexp(result[size:], first[size] + second[: len(first) - size])
    return result
