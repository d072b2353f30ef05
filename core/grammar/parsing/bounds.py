"""What each symbol can derive, roughly: enough to refuse most subgraphs without parsing them.

A *kind* is one end of one terminal, as a bit. A *piece* is a part of a subgraph that holds together without
the external nodes: one edge among them, or a *bulky* piece, which has nodes of its own.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from operator import and_, or_
from typing import Generic, NamedTuple, TypeVar

from core.grammar.parsing.productions import Production, SplitGrammar, Terminal
from core.grammar.parsing.splitting import Positions

ANYWHERE = frozenset({-1})
"""Stands for a family of attachments that is too large to list."""
_LARGEST_FAMILY = 256  # A family of more masks becomes ANYWHERE.
MANY = 2  # As a number of pieces: two or more.
_MOST_NEIGHBOURS = 7  # A higher bound on a node's degree counts as no bound.

_Fact = TypeVar("_Fact")


class Certain(NamedTuple):
    """True of every derived graph. There are at least so many ``pieces``: 0, 1 or MANY.

    The rest is by position: the ``kinds`` there, and masks of the positions that a piece ``links`` it to,
    that are ``adjacent`` to it, and that are ``bound`` to it, which means adjacent or linked by two pieces.
    """

    pieces: int
    kinds: tuple[int, ...]
    links: tuple[int, ...]
    adjacent: tuple[int, ...]
    bound: tuple[int, ...]

    def either(self, other: Certain) -> Certain:
        masks = (tuple(map(and_, own, others)) for own, others in zip(self[1:], other[1:], strict=True))
        return Certain(min(self.pieces, other.pieces), *masks)


class Possible(NamedTuple):
    """True of some derived graph: kinds by position, where pieces attach, and 0, 1 or MANY pieces."""

    kinds: tuple[int, ...]
    edges: frozenset[int]
    bulky: frozenset[int]
    pieces: int

    def either(self, other: Possible) -> Possible:
        return Possible(
            tuple(map(or_, self.kinds, other.kinds)),
            _family(self.edges | other.edges),
            _family(self.bulky | other.bulky),
            max(self.pieces, other.pieces),
        )


def mask_of(positions: Iterable[int]) -> int:
    mask = 0
    for position in positions:
        mask |= 1 << position
    return mask


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def attaches(family: frozenset[int], mask: int) -> bool:
    return mask in family or family == ANYWHERE


def _family(masks: Iterable[int]) -> frozenset[int]:
    family = frozenset(masks)
    return ANYWHERE if -1 in family or len(family) > _LARGEST_FAMILY else family


def _moved(mask: int, positions: Positions) -> int:
    return mask if mask <= 0 else mask_of(positions[position] for position in members(mask))


class _Shared(Generic[_Fact]):
    """Works out one fact for all productions that look alike, and whose children have the same facts."""

    def __init__(
        self,
        derive: Callable[[Production], _Fact],
        facts: Mapping[int, Hashable],
        more: Mapping[int, Hashable] | None = None,
    ) -> None:
        self._derive, self._facts, self._more = derive, facts, more
        self._known: dict[Hashable, _Fact] = {}

    def __call__(self, production: Production) -> _Fact:
        key: tuple[Hashable, ...] = production[2:5]
        for symbol, positions in production.children:
            key += self._facts[symbol], self._more and self._more[symbol], positions
        if (fact := self._known.get(key)) is None:
            fact = self._known[key] = self._derive(production)
        return fact


class Bounds:
    """``certain`` and ``possible`` by symbol, and the ``kinds`` of each terminal's ends.

    ``certain_inside`` and ``possible_inside`` give the same facts for a production's right side.
    """

    def __init__(self, grammar: SplitGrammar) -> None:
        self.kinds: dict[Terminal, tuple[int, ...]] = {}
        used = 0
        for terminal in sorted(
            {(label, len(ends)) for p in grammar.productions for label, ends in p.terminals}
        ):
            arity = terminal[1]
            ordered = grammar.directed or arity != 2
            self.kinds[terminal] = tuple(1 << used + end * ordered for end in range(arity))
            used += arity
        self.certain: dict[int, Certain] = {}
        self.possible: dict[int, Possible] = {}
        self.certain_inside = _Shared(self._certain_inside, self.certain)
        self.possible_inside = _Shared(self._possible_inside, self.possible)
        _settle(grammar.productions, self.certain, _Shared(self._certain, self.certain), Certain.either)
        possible = _Shared(self._possible, self.possible, self.certain)
        _settle(grammar.productions, self.possible, possible, Possible.either)
        self._productions = grammar.productions
        self.dangling = self._dangling(grammar.productions)

    def _dangling(self, productions: Sequence[Production]) -> set[int]:
        """The symbols from which some derivation reaches a bulky piece with other than two ends."""
        users = defaultdict(list)
        for production in productions:
            for symbol, _ in production.children:
                users[symbol].append(production.parent)
        found = [s for s, facts in self.possible.items() if any(m.bit_count() != 2 for m in facts.bulky)]
        for symbol in found:
            found += users.pop(symbol, ())
        return set(found)

    def most_neighbours(self, productions: Iterable[Production]) -> int | None:
        """Of the new node of any of these, or None if it can have many."""
        most = max(_neighbours(production, self._degrees)[-1] for production in productions)
        return most if most <= _MOST_NEIGHBOURS else None

    @cached_property
    def _degrees(self) -> dict[int, tuple[int, ...]]:
        """Only large graphs need these."""
        degrees: dict[int, tuple[int, ...]] = {}
        _settle(
            self._productions,
            degrees,
            lambda production: _neighbours(production, degrees)[: production.rank],
            lambda old, new: tuple(map(max, old, new)),
        )
        return degrees

    def _certain_inside(self, production: Production) -> Certain:
        """The new node is one more position."""
        kinds = self._terminal_kinds(production)
        adjacent = [0] * len(kinds)
        for _, ends in production.terminals:
            for position in ends:
                adjacent[position] |= mask_of(ends) ^ 1 << position
        links, bound = adjacent.copy(), adjacent.copy()
        pieces = production.opens + sum(production.rank not in ends for _, ends in production.terminals)
        for symbol, positions in production.children:
            child = self.certain[symbol]
            pieces += 0 if production.rank in positions else child.pieces
            for inner, position in enumerate(positions):
                linked = _moved(child.links[inner], positions)
                kinds[position] |= child.kinds[inner]
                adjacent[position] |= _moved(child.adjacent[inner], positions)
                bound[position] |= _moved(child.bound[inner], positions) | links[position] & linked
                links[position] |= linked
        return Certain(min(pieces, MANY), *map(tuple, (kinds, links, adjacent, bound)))

    def _possible_inside(self, production: Production) -> Possible:
        """As ``_certain_inside``. All that touches the new node counts as one piece."""
        kinds = self._terminal_kinds(production)
        edges = {mask_of(ends) for _, ends in production.terminals}
        bulky: set[int] = set()
        pieces = production.opens + sum(production.rank not in ends for _, ends in production.terminals)
        for symbol, positions in production.children:
            child = self.possible[symbol]
            for position, child_kinds in zip(positions, child.kinds, strict=True):
                kinds[position] |= child_kinds
            child_edges = {_moved(mask, positions) for mask in child.edges}
            child_bulky = {_moved(mask, positions) for mask in child.bulky}
            if any(mask < 0 or not mask >> production.rank for mask in child_edges | child_bulky):
                pieces += child.pieces
            edges |= child_edges
            bulky |= child_bulky
        return Possible(tuple(kinds), _family(edges), _family(bulky), min(pieces, MANY))

    def _terminal_kinds(self, production: Production) -> list[int]:
        kinds = [0] * (production.rank + production.opens)
        for label, ends in production.terminals:
            for position, kind in zip(ends, self.kinds[label, len(ends)], strict=True):
                kinds[position] |= kind
        return kinds

    def _certain(self, production: Production) -> Certain:
        inside, rank = self.certain_inside(production), production.rank
        if not production.opens:
            return inside
        external, joined = (1 << rank) - 1, inside.links[rank]
        links = tuple(
            (mask | joined if mask >> rank else mask) & external & ~(1 << position)
            for position, mask in enumerate(inside.links[:rank])
        )
        adjacent = tuple(mask & external for mask in inside.adjacent[:rank])
        # Two pieces that link the same nodes become one, if both touch the new node.
        return Certain(inside.pieces, inside.kinds[:rank], links, adjacent, adjacent)

    def _possible(self, production: Production) -> Possible:
        inside, rank = self.possible_inside(production), production.rank
        if not production.opens:
            return inside
        if ANYWHERE in (inside.edges, inside.bulky):
            return Possible(inside.kinds[:rank], ANYWHERE, ANYWHERE, inside.pieces)
        external = (1 << rank) - 1
        joined = frozenset({self.certain_inside(production).links[rank] & external})
        for mask in inside.edges | inside.bulky:
            if mask > external:
                joined = _family(joined | {other | mask & external for other in joined})
        edges = frozenset(mask for mask in inside.edges if mask <= external)
        bulky = _family(joined | {mask for mask in inside.bulky if mask <= external})
        return Possible(inside.kinds[:rank], edges, bulky, inside.pieces)

    def certain_of_all(self, symbols: Iterable[int]) -> Certain:
        return reduce(Certain.either, {self.certain[symbol] for symbol in symbols})

    def possible_of_any(self, symbols: Iterable[int]) -> Possible:
        return reduce(Possible.either, {self.possible[symbol] for symbol in symbols})


def _neighbours(production: Production, degrees: dict[int, tuple[int, ...]]) -> tuple[int, ...]:
    """The most that each position can have. Counting stops just past ``_MOST_NEIGHBOURS``."""
    counts = [0] * (production.rank + production.opens)
    for _, ends in production.terminals:
        for position in ends:
            counts[position] += len(ends) - 1
    for symbol, positions in production.children:
        for position, count in zip(positions, degrees[symbol], strict=True):
            counts[position] += count
    return tuple(min(count, _MOST_NEIGHBOURS + 1) for count in counts)


def _settle(
    productions: Sequence[Production],
    facts: dict[int, _Fact],
    derive: Callable[[Production], _Fact],
    either: Callable[[_Fact, _Fact], _Fact],
) -> None:
    """Widen each symbol's fact until it covers all of its productions."""
    users = defaultdict(list)
    for index, production in enumerate(productions):
        for symbol, _ in production.children:
            users[symbol].append(index)
    queue = deque(range(len(productions)))
    queued = set(queue)
    while queue:
        queued.remove(index := queue.popleft())
        production = productions[index]
        for symbol, _ in production.children:
            if symbol not in facts:
                break
        else:
            old, new = facts.get(production.parent), derive(production)
            if new != old and (old is None or (new := either(old, new)) != old):
                facts[production.parent] = new
                fresh = [user for user in users[production.parent] if user not in queued]
                queued.update(fresh)
                queue += dict.fromkeys(fresh)
