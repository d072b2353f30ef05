"""What each symbol can derive, roughly: enough to refuse most subgraphs without parsing them.

A *kind* is one end of one terminal, as a bit. A *piece* is a part of a subgraph that holds together without
the external nodes: one edge among them, or a *bulky* piece, which has nodes of its own.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from operator import and_, or_
from typing import NamedTuple, TypeVar

from core.grammar.parsing.productions import Positions, Production, SplitGrammar, Terminal

ANYWHERE = frozenset({-1})
"""Stands for a family of attachments that is too large to list."""
_LARGEST_FAMILY = 256
MANY = 2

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


class Bounds:
    """``certain`` and ``possible`` by symbol, and the ``kinds`` of each terminal's ends."""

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
        _settle(grammar.productions, self.certain, self._certain, Certain.either)
        _settle(grammar.productions, self.possible, self._possible, Possible.either)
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

    def certain_inside(self, production: Production) -> Certain:
        """The same facts for a right side, with its new node as one more position."""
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

    def possible_inside(self, production: Production) -> Possible:
        """As ``certain_inside``. All that touches the new node counts as one piece."""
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
        if any(symbol not in facts for symbol, _ in production.children):
            continue
        old, new = facts.get(production.parent), derive(production)
        facts[production.parent] = new = new if old is None else either(old, new)
        if new != old:
            for user in users[production.parent]:
                if user not in queued:
                    queued.add(user)
                    queue.append(user)
