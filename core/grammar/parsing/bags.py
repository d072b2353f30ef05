"""Subgraphs as tuples of integers.

With its external nodes pinned, a subgraph falls into pieces. A *code* stands for one piece's isomorphism
class and the positions that it attaches to: an edge has a negative code, and a bulky piece has
``class << SHIFT | placement``. A *bag* is a sorted tuple of codes. When every placement in them is
ascending, two bags are equal exactly when their subgraphs are isomorphic.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TypeVar

from core.grammar.parsing.splitting import Positions
from core.graphs.canonical import edge_ends

Bag = tuple[int, ...]
SHIFT = 24  # The bits of a code that number its placement.
PLACEMENT = (1 << SHIFT) - 1

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")


class Memo(dict[_Key, _Value]):
    """A dictionary that computes what it lacks. A hit costs far less than a call."""

    __slots__ = ("compute",)

    def __init__(self, compute: Callable[[_Key], _Value]) -> None:
        self.compute = compute

    def __missing__(self, key: _Key) -> _Value:
        value = self[key] = self.compute(key)
        return value


class Numbering(dict[_Key, int]):
    """Numbers keys from 0 as they are first looked up. ``listed`` leads back."""

    __slots__ = ("listed",)

    def __init__(self) -> None:
        self.listed: list[_Key] = []

    def __missing__(self, key: _Key) -> int:
        number = self[key] = len(self.listed)
        self.listed.append(key)
        return number


class Codes:
    """``moves[positions][code]`` is the code with each position ``i`` changed to ``positions[i]``."""

    def __init__(self, directed: bool) -> None:
        self.directed = directed
        self.edges: Numbering[tuple[str, Positions]] = Numbering()
        self.placements: Numbering[Positions] = Numbering()
        self.moves: Memo[Positions, Memo[int, int]] = Memo(self._mover)

    def edge(self, label: str, ends: Positions) -> int:
        return ~self.edges[label, edge_ends(ends, self.directed)]

    def positions(self, code: int) -> Positions:
        return self.edges.listed[~code][1] if code < 0 else self.placements.listed[code & PLACEMENT]

    def _mover(self, target: Positions) -> Memo[int, int]:
        placements = self.placements
        moved: Memo[int, int] = Memo(
            lambda old: placements[tuple([target[position] for position in placements.listed[old]])]
        )

        def move(code: int) -> int:
            if code >= 0:
                return code & ~PLACEMENT | moved[code & PLACEMENT]
            label, ends = self.edges.listed[~code]
            return self.edge(label, tuple([target[position] for position in ends]))

        return Memo(move)
