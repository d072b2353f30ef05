"""Right sides whose nodes are numbers. Every learner hands in its rules in this form."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from core.grammar.rules import UNKNOWN, Atom, Grammar, Rule

Positions = tuple[int, ...]

_LONGEST_NAME = 30


class NumberedAtom(NamedTuple):
    """An atom whose nodes are numbers."""

    label: str
    nodes: Positions
    nonterminal: bool


class RuleBody(NamedTuple):
    """A right side. Its nodes are numbered from 0, the external ones first.

    ``uses`` counts it in the training graphs. A ``fallback`` rule is there only for new graphs.
    """

    rank: int
    node_count: int
    atoms: tuple[NumberedAtom, ...]
    weight: float
    uses: float
    fallback: bool = False

    def replaced(self, place: int, inner: RuleBody) -> RuleBody:
        """With ``inner`` glued in for the nonterminal at that place."""
        node_count = self.node_count + inner.node_count - inner.rank
        glued = [*self.atoms[place].nodes, *range(self.node_count, node_count)]
        middle = (
            NumberedAtom(label, tuple(glued[node] for node in nodes), flag)
            for label, nodes, flag in inner.atoms
        )
        atoms = (*self.atoms[:place], *middle, *self.atoms[place + 1 :])
        weight, uses = self.weight * inner.weight, self.uses * inner.weight
        return RuleBody(self.rank, node_count, atoms, weight, uses, self.fallback or inner.fallback)

    def as_rule(self, left: str) -> Rule:
        """External nodes are a, b, …, and new ones m, n, …, in order of appearance."""
        attached = dict.fromkeys(node for atom in self.atoms for node in atom.nodes)
        order = dict.fromkeys((*range(self.rank), *attached, *range(self.node_count)))
        names = {node: _node_name(place, self.rank) for place, node in enumerate(order)}
        atoms = tuple(
            Atom(label, tuple(names[node] for node in nodes), flag, not flag and label == UNKNOWN)
            for label, nodes, flag in self.atoms
        )
        loose = tuple(name for node, name in names.items() if node >= self.rank and node not in attached)
        return Rule(left, tuple(names[node] for node in range(self.rank)), atoms, loose, self.weight)


Bodies = dict[str, list[RuleBody]]
"""Each nonterminal's right sides. The first nonterminal is the start symbol."""


def compacted(external: Iterable[int], atoms: Iterable[NumberedAtom]) -> RuleBody:
    """A right side of weight 1, with the atoms' nodes numbered afresh."""
    number = {node: at for at, node in enumerate(external)}
    rank = len(number)
    renumbered = tuple(
        NumberedAtom(label, tuple(number.setdefault(node, len(number)) for node in nodes), nonterminal)
        for label, nodes, nonterminal in atoms
    )
    return RuleBody(rank, len(number), renumbered, 1, 0)


def as_grammar(bodies: Bodies, directed: bool) -> Grammar:
    """The rules as they stand, with no comments."""
    rules = (body.as_rule(name) for name, options in bodies.items() for body in options)
    return Grammar(tuple(rules), directed)


def _node_name(place: int, rank: int) -> str:
    letters, index = ("abcdefgh", place) if place < rank else ("mnpqrstuvwxyz", place - rank)
    turn, letter = divmod(index, len(letters))
    return letters[letter] + (str(turn + 1) if turn else "")


class Names:
    """Hands out names that the notation takes unquoted, each once: ``Ring``, ``Ring_2``, …"""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken, self._last = set(taken), Counter[str]()

    def fresh(self, stem: str) -> str:
        stem = re.sub(r"\W+", "_", stem.replace(UNKNOWN, "unknown"))[:_LONGEST_NAME].strip("_") or "Node"
        name = stem
        while name in self._taken:
            self._last[stem] += 1
            name = f"{stem}_{self._last[stem] + 1}"
        self._taken.add(name)
        return name
