"""The moves by which a nonterminal takes the pieces of a fan, one piece at a time.

Under ``K(r) -> | a(r, c) K(r) | b(r, c) K(r)``, both rules take one branch and go on as K. They are one
*move*, whatever the branch. A derivation of a fan is then a *skeleton*, which says only which moves are made
where, and a piece for each place in it.

Moves can be told apart in two ways, and a fan uses the one that gives fewer. *Merged* moves are named by what
goes on after them, as above. The others are named by the symbol or the terminal that takes the piece.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, IntEnum
from itertools import product
from typing import NamedTuple

from core.grammar.parsing.bags import Memo, Numbering
from core.grammar.parsing.bounds import MANY
from core.grammar.parsing.shapes import ShapedGrammar
from core.grammar.parsing.splitting import Positions
from core.graphs.canonical import edge_ends

State = tuple[int, Positions]
"""A symbol, and the fan's positions on which it stands."""
Edge = tuple[str, Positions]


class Naming(IntEnum):
    """With ``SIDES``, a symbol that opens a piece among others takes any number of them in one move."""

    MERGED, APART, SIDES = range(3)


class Role(Enum):
    """What a child derives: one piece, nothing, or any part of the rest."""

    PIECE, EMPTY, REST = range(3)


class Way(NamedTuple):
    """A production that opens no node, with a role for each child."""

    production: int
    edges: tuple[Edge, ...]
    children: tuple[tuple[Role, State], ...]

    def having(self, role: Role) -> tuple[State, ...]:
        return tuple(state for own, state in self.children if own is role)


class Move(NamedTuple):
    """A piece is taken by a terminal ``edge``, by ``state`` alone, or by its ways that go on as ``rests``."""

    edge: Edge | None = None
    state: State | None = None
    rests: tuple[State, ...] | None = None


class Branch(NamedTuple):
    """A step of a skeleton, which makes the ``moves``. With no ``way``, it is one merged move."""

    moves: tuple[int, ...]
    rests: tuple[State, ...]
    way: Way | None = None


class Limits(NamedTuple):
    """Masks of the moves that a skeleton can make at least ``once``, and at least ``twice``."""

    once: int
    twice: int


class Moves:
    """``numbers`` names the moves, and ``ways`` has those of each merged one. Keys are (naming, state)."""

    def __init__(self, grammar: ShapedGrammar) -> None:
        self.grammar = grammar
        self.numbers: Numbering[Move] = Numbering()
        self.ways: dict[int, list[Way]] = defaultdict(list)
        self.branches: Memo[tuple[Naming, State], list[Branch]] = Memo(self._branches)
        self.limits: Memo[tuple[Naming, State], Limits] = Memo(self._limits)

    def alone(self, state: State) -> int | None:
        """A symbol that can open a piece is left to the chart when it has only one. That is a move."""
        return self.numbers[Move(state=state)] if state[0] in self.grammar.opening else None

    def _ways(self, naming: Naming, state: State) -> Iterator[Way]:
        split, bounds, (symbol, at) = self.grammar.split, self.grammar.bounds, state
        for number in self.grammar.unopening.get(symbol, ()):
            production = split.productions[number]
            edges = tuple(
                (label, edge_ends([at[end] for end in ends], split.directed))
                for label, ends in production.terminals
            )
            choices = []
            for child, positions in production.children:
                most, fewest = bounds.possible[child].pieces, bounds.certain[child].pieces
                if naming is Naming.SIDES and self.grammar.group_of[child] in self.grammar.mixing:
                    most = 1
                roles = [Role.REST] if most == MANY else [Role.PIECE] * most + [Role.EMPTY] * (not fewest)
                choices.append([(role, (child, tuple(at[end] for end in positions))) for role in roles])
            yield from (Way(number, edges, children) for children in product(*choices))

    def _branches(self, key: tuple[Naming, State]) -> list[Branch]:
        naming, state = key
        found: dict[Branch, None] = {}
        for way in self._ways(naming, state):
            rests = way.having(Role.REST)
            taken = [*map(Move, way.edges), *(Move(state=leaf) for leaf in way.having(Role.PIECE))]
            if not rests and len(taken) < (1 if self.alone(state) is None else 2):
                continue
            if naming is Naming.MERGED and len(taken) == 1:
                self.ways[move := self.numbers[Move(state=state, rests=rests)]].append(way)
                found[Branch((move,), rests)] = None
            else:
                found[Branch(tuple(map(self.numbers.__getitem__, taken)), rests, way)] = None
        return list(found)

    def _limits(self, key: tuple[Naming, State]) -> Limits:
        """Settles all the states that this one leads to."""
        naming, limits = key[0], self.limits
        states, limits[key] = [key[1]], Limits(0, 0)
        for state in states:
            for rest in (rest for branch in self.branches[naming, state] for rest in branch.rests):
                if (naming, rest) not in limits:
                    limits[naming, rest] = Limits(0, 0)
                    states.append(rest)
        changed = True
        while changed:
            changed = False
            for state in reversed(states):
                alone = self.alone(state)
                once, twice = 0 if alone is None else 1 << alone, 0
                for moves, rests, _ in self.branches[naming, state]:
                    made = 0
                    for part, again in (*((1 << m, 0) for m in moves), *(limits[naming, r] for r in rests)):
                        made, twice = made | part, twice | again | made & part
                    once |= made
                changed |= limits[naming, state] != (once, twice)
                limits[naming, state] = Limits(once, twice)
        return limits[key]
