"""Groups the productions that cut a graph in the same way, so that each cut is made once for all of them.

Symbols that would be tried on the same subgraphs form a *group*. The chart is built for groups, and
``core.grammar.forest.refine`` then works out which members really derive each subgraph.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

from core.grammar.parsing.bags import Numbering
from core.grammar.parsing.bounds import MANY, Bounds, Certain, Possible
from core.grammar.parsing.productions import Production, SplitGrammar
from core.grammar.parsing.splitting import Positions

_LARGE_GROUP = 16  # From so many symbols on, a group takes in others whose cuts it makes anyway.


@dataclass(frozen=True)
class Group:
    symbols: tuple[int, ...]
    certain: Certain
    possible: Possible


@dataclass(frozen=True)
class ProductionShape:
    """Productions that differ only in labels and in members of groups.

    ``variants`` numbers each tuple of terminal labels. ``certain`` and ``possible`` describe the right side.
    It ``dangles`` unless every bulky piece in it, and in all that it derives, has exactly two ends.
    """

    parent: int
    rank: int
    opens: bool
    terminals: tuple[Positions, ...]
    children: tuple[tuple[int, Positions], ...]
    variants: dict[tuple[str, ...], int]
    certain: Certain
    possible: Possible
    dangles: bool
    most_neighbours: Callable[[], int | None]


def loosest(shapes: Sequence[ProductionShape]) -> ProductionShape:
    """The first of some shapes that open a node, with bounds that hold for them all."""
    return replace(
        shapes[0],
        certain=reduce(Certain.either, (shape.certain for shape in shapes)),
        possible=reduce(Possible.either, (shape.possible for shape in shapes)),
        dangles=any(shape.dangles for shape in shapes),
        most_neighbours=lambda: None,
    )


class ShapedGrammar:
    """``variants[v]`` lists the productions with one shape and one tuple of labels. ``link`` has none.

    ``opening`` has the symbols with a production that opens a node, and ``unopening`` each one's others.
    ``mixing`` has the groups that can open a piece and hand other pieces to the same children.
    """

    def __init__(self, split: SplitGrammar) -> None:
        self.split = split
        self.bounds = bounds = Bounds(split)
        kinds: Numbering[Hashable] = Numbering()
        outlines = [kinds[_outline(production)] for production in split.productions]
        self.groups = [
            Group(symbols, bounds.certain_of_all(symbols), bounds.possible_of_any(symbols))
            for symbols in _Grouping(split, bounds, outlines).groups()
        ]
        self.group_of = {symbol: index for index, group in enumerate(self.groups) for symbol in group.symbols}
        self.member = {symbol: at for group in self.groups for at, symbol in enumerate(group.symbols)}
        self.variants: list[list[int]] = []
        alike = defaultdict(list)
        for number, production in enumerate(split.productions):
            children = [self.group_of[symbol] for symbol, _ in production.children]
            alike[self.group_of[production.parent], outlines[number], *children].append(number)
        self.shapes = [self._shape(numbers) for numbers in alike.values()]
        self.link = len(self.variants)
        self.variants.append([])
        self.shapes_of: list[list[ProductionShape]] = [[] for _ in self.groups]
        for shape in self.shapes:
            self.shapes_of[shape.parent].append(shape)
        self.mixing = {s.parent for s in self.shapes if s.opens and s.possible.pieces == MANY}
        self.opening = {production.parent for production in split.productions if production.opens}
        self.unopening: dict[int, list[int]] = defaultdict(list)
        for number, production in enumerate(split.productions):
            if not production.opens:
                self.unopening[production.parent].append(number)
        self.width = max((shape.rank + shape.opens for shape in self.shapes), default=0)

    def _shape(self, numbers: list[int]) -> ProductionShape:
        productions = [self.split.productions[number] for number in numbers]
        variants: dict[tuple[str, ...], int] = {}
        for number, production in zip(numbers, productions, strict=True):
            labels = tuple([label for label, _ in production.terminals])
            if labels not in variants:
                variants[labels] = len(self.variants)
                self.variants.append([])
            self.variants[variants[labels]].append(number)
        first = productions[0]
        children = {symbol for production in productions for symbol, _ in production.children}
        return ProductionShape(
            self.group_of[first.parent],
            first.rank,
            first.opens,
            tuple(ends for _, ends in first.terminals),
            tuple((self.group_of[symbol], positions) for symbol, positions in first.children),
            variants,
            reduce(Certain.either, set(map(self.bounds.certain_inside, productions))),
            reduce(Possible.either, set(map(self.bounds.possible_inside, productions))),
            not children.isdisjoint(self.bounds.dangling),
            partial(self.bounds.most_neighbours, productions),
        )


def _outline(production: Production) -> Hashable:
    terminals = tuple([ends for _, ends in production.terminals])
    return production.opens, terminals, tuple([positions for _, positions in production.children])


class _Grouping:
    """Congruence closure: where a group has two productions with one outline, their children are merged.

    Children that differ in the nodes they join or the pieces they take stay apart, and keep their bounds.
    """

    def __init__(self, split: SplitGrammar, bounds: Bounds, outlines: list[int]) -> None:
        kinds: Numbering[Hashable] = Numbering()
        self._attachments = {
            symbol: kinds[certain.adjacent, certain.bound, possible.bulky, possible.pieces]
            for symbol, possible in bounds.possible.items()
            for certain in [bounds.certain[symbol]]
        }
        self._group = {symbol: [symbol] for symbol in bounds.possible}
        self._uses: dict[int, dict[Hashable, list[int]]] = {symbol: {} for symbol in self._group}
        self._merges: list[tuple[int, int]] = []
        for production, outline in zip(split.productions, outlines, strict=True):
            children = [symbol for symbol, _ in production.children]
            self._record(production.parent, (outline, *map(self._attachments.get, children)), children)
        self._close()
        self._join_large_groups()
        self._close()

    def groups(self) -> list[tuple[int, ...]]:
        return [tuple(self._group[leader]) for leader in self._uses]

    def _record(self, leader: int, outline: Hashable, children: list[int]) -> None:
        self._merges += zip(self._uses[leader].setdefault(outline, children), children, strict=True)

    def _close(self) -> None:
        while self._merges:
            smaller, larger = sorted(map(self._group.__getitem__, self._merges.pop()), key=len)
            if smaller is not larger:
                larger += smaller
                self._group.update(dict.fromkeys(smaller, larger))
                for outline, children in self._uses.pop(smaller[0]).items():
                    self._record(larger[0], outline, children)

    def _join_large_groups(self) -> None:
        """A large group is tried nearly everywhere, so one whose cuts it makes anyway is free to join it."""
        large = [leader for leader in self._uses if len(self._group[leader]) >= _LARGE_GROUP]
        for leader, uses in self._uses.items():
            for host in large:
                if (
                    self._attachments[host] == self._attachments[leader]
                    and uses.keys() <= self._uses[host].keys()
                ):
                    self._merges.append((host, leader))
