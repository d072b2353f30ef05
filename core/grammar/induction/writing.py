"""Working grammars as ordinary rules."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import count
from typing import NamedTuple

from core.grammar.induction.model import Model
from core.grammar.induction.shapes import ROOT, Positions
from core.grammar.rules import Atom, Rule


class Piece(NamedTuple):
    """An atom whose nodes are numbers."""

    label: str
    nodes: Positions
    nonterminal: bool


class Body(NamedTuple):
    """A right side. Its nodes are numbered from 0, the external ones first."""

    rank: int
    node_count: int
    pieces: tuple[Piece, ...]
    weight: float
    uses: float

    def replaced(self, place: int, inner: Body) -> Body:
        """With ``inner`` glued in for the nonterminal at that place."""
        node_count = self.node_count + inner.node_count - inner.rank
        glued = [*self.pieces[place].nodes, *range(self.node_count, node_count)]
        middle = (
            Piece(label, tuple(glued[node] for node in nodes), flag) for label, nodes, flag in inner.pieces
        )
        pieces = (*self.pieces[:place], *middle, *self.pieces[place + 1 :])
        return Body(self.rank, node_count, pieces, self.weight * inner.weight, self.uses * inner.weight)

    def as_rule(self, left: str) -> Rule:
        """External nodes are a, b, …, and new ones m, n, …, in order of appearance."""
        attached = dict.fromkeys(node for piece in self.pieces for node in piece.nodes)
        order = dict.fromkeys((*range(self.rank), *attached, *range(self.node_count)))
        names = {node: _node_name(place, self.rank) for place, node in enumerate(order)}
        atoms = tuple(
            Atom(label, tuple(names[node] for node in nodes), flag) for label, nodes, flag in self.pieces
        )
        loose = tuple(name for node, name in names.items() if node >= self.rank and node not in attached)
        return Rule(left, tuple(names[node] for node in range(self.rank)), atoms, loose, self.weight)


Bodies = dict[str, list[Body]]
"""Each nonterminal's right sides. The first nonterminal is the start symbol."""


def _node_name(place: int, rank: int) -> str:
    letters, index = ("abcdefgh", place) if place < rank else ("mnpqrstuvwxyz", place - rank)
    turn, letter = divmod(index, len(letters))
    return letters[letter] + (str(turn + 1) if turn else "")


def nonterminal_names(model: Model, prefix: str = "", taken: Collection[str] = ()) -> list[str]:
    """The first of a kind has the kind's name, and the others add a number."""
    kinds = model.layout.vocabulary.kinds
    owners = {prefix + kind.name for kind in kinds}
    names: dict[str, int] = {}
    supplies = {name: _numbered(name) for name in owners}
    # The start symbol is named last, so that it takes no name from the user's grammar.
    order = sorted(range(len(model.layout.kinds)), key=lambda symbol: symbol == ROOT)
    for symbol in order:
        own = prefix + kinds[model.layout.kinds[symbol]].name
        free = (name for name in supplies[own] if name not in names and name not in taken)
        names[next(name for name in free if name == own or name not in owners)] = symbol
    return sorted(names, key=names.__getitem__)


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}{'_' * name[-1:].isdigit()}{number}" for number in count(2))


def body_of(model: Model, rule: int, names: list[str]) -> Body:
    vocabulary = model.layout.vocabulary
    number, *children, _ = model.layout.table[rule].tolist()
    shape = vocabulary.shapes[number]
    pieces = [Piece(label, nodes, False) for label, nodes in shape.terminals]
    pieces += [
        Piece(names[child], nodes, True) for child, (_, nodes) in zip(children, shape.children, strict=False)
    ]
    rank = vocabulary.kinds[shape.kind].rank
    return Body(rank, shape.node_count, tuple(pieces), float(model.weights[rule]), float(model.counts[rule]))


def bodies_of(model: Model, names: list[str]) -> Bodies:
    bodies: Bodies = {}
    for rule in model.layout.parents.argsort(kind="stable").tolist():
        bodies.setdefault(names[model.layout.parents[rule]], []).append(body_of(model, rule, names))
    return bodies
