"""Groups the productions that cut a graph in the same way, so that each cut is made once for all of them.

Symbols that would be tried on the same subgraphs form a *group*. The chart is built for groups, and
``core.grammar.forest.refine`` then works out which members really derive each subgraph.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import reduce

from core.grammar.parsing.bounds import Bounds, Certain, Possible
from core.grammar.parsing.productions import Positions, Production, SplitGrammar


@dataclass(frozen=True)
class Group:
    symbols: tuple[int, ...]
    certain: Certain
    possible: Possible


@dataclass(frozen=True)
class Shape:
    """Productions that differ only in labels and in members of groups.

    ``variants`` numbers each tuple of terminal labels. ``certain`` and ``possible`` describe the right side.
    """

    parent: int
    rank: int
    opens: bool
    terminals: tuple[Positions, ...]
    children: tuple[tuple[int, Positions], ...]
    variants: dict[tuple[str, ...], int]
    certain: Certain
    possible: Possible


class ShapedGrammar:
    """``variants[v]`` lists the productions with one shape and one tuple of labels."""

    def __init__(self, split: SplitGrammar) -> None:
        self.split = split
        self.bounds = bounds = Bounds(split)
        self.groups = [
            Group(symbols, bounds.certain_of_all(symbols), bounds.possible_of_any(symbols))
            for symbols in _group_symbols(split, bounds)
        ]
        self.group_of = {symbol: index for index, group in enumerate(self.groups) for symbol in group.symbols}
        self.variants: list[list[int]] = []
        alike = defaultdict(list)
        for number, production in enumerate(split.productions):
            children = tuple(self.group_of[symbol] for symbol, _ in production.children)
            alike[self.group_of[production.parent], _outline(production), children].append(number)
        self.shapes = [self._shape(numbers) for numbers in alike.values()]
        self.width = max((shape.rank + shape.opens for shape in self.shapes), default=0)

    def _shape(self, numbers: list[int]) -> Shape:
        productions = [self.split.productions[number] for number in numbers]
        variants: dict[tuple[str, ...], int] = {}
        for number, production in zip(numbers, productions, strict=True):
            labels = tuple(label for label, _ in production.terminals)
            if labels not in variants:
                variants[labels] = len(self.variants)
                self.variants.append([])
            self.variants[variants[labels]].append(number)
        first = productions[0]
        return Shape(
            self.group_of[first.parent],
            first.rank,
            first.opens,
            tuple(ends for _, ends in first.terminals),
            tuple((self.group_of[symbol], positions) for symbol, positions in first.children),
            variants,
            reduce(Certain.either, set(map(self.bounds.certain_inside, productions))),
            reduce(Possible.either, set(map(self.bounds.possible_inside, productions))),
        )


def _outline(production: Production) -> Hashable:
    terminals = tuple(ends for _, ends in production.terminals)
    return production.opens, terminals, tuple(positions for _, positions in production.children)


def _group_symbols(split: SplitGrammar, bounds: Bounds) -> list[tuple[int, ...]]:
    """Congruence closure: where a group has two productions with one outline, their children are merged.

    Children that take pieces in different places, or in different numbers, stay apart and keep their bounds.
    """
    group = {symbol: [symbol] for symbol in bounds.possible}
    uses: dict[int, dict[Hashable, list[int]]] = {symbol: {} for symbol in group}
    merges: list[tuple[int, int]] = []

    def record(leader: int, outline: Hashable, children: list[int]) -> None:
        merges.extend(zip(uses[leader].setdefault(outline, children), children, strict=True))

    for production in split.productions:
        children = [symbol for symbol, _ in production.children]
        habits = tuple((bounds.possible[child].bulky, bounds.possible[child].pieces) for child in children)
        record(production.parent, (_outline(production), habits), children)
    while merges:
        smaller, larger = sorted((group[symbol] for symbol in merges.pop()), key=len)
        if smaller is not larger:
            larger += smaller
            group.update(dict.fromkeys(smaller, larger))
            for outline, children in uses.pop(smaller[0]).items():
                record(larger[0], outline, children)
    return [tuple(group[leader]) for leader in uses]
