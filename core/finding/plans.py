"""The order in which a rule's atoms are matched, as a database plans a join.

Take ``<S>(a, b) -> <S>(a, m) shell(m) <S>(m, b)``. If b is known and a is not, the plan is: ``<S>(m, b)``,
which finds m; then ``shell(m)``, which is only a look-up; and last ``<S>(a, m)``. Each atom starts from
nodes that are known, so the search never leaves the neighbourhood that it is in, unless the rule does.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sized
from dataclasses import dataclass
from typing import NamedTuple

from core.finding.background import Terminal, terminal_of
from core.grammar.rules import Atom, Grammar, Rule

Positions = tuple[int, ...]

ANY_NODE: Terminal = ("", (-1,))
"""Matches each node, for a new node that no atom touches."""

ROOT = -1
"""The number of the hidden rule that makes the external nodes of the nonterminal that is searched for."""

_SIZE_ROUNDS = 6
"""Nonterminals are compared by their expected size down to this depth, which is finite for any weights."""


class Lookup(NamedTuple):
    """How an atom is matched. ``known`` are the positions among its distinct nodes that have a node.

    A nonterminal is derived from its ``anchors`` alone, and the other known nodes select among the results.
    ``ends_at`` and ``anchors_at`` say where those nodes stand in ``Dot.bound``.
    """

    atom: int
    symbol: str | Terminal
    known: Positions
    anchors: Positions
    ends_at: Positions
    anchors_at: Positions
    unknown: tuple[str, ...]


@dataclass(eq=False, slots=True)
class Dot:
    """A place in a rule, like Earley's dot: the ``bound`` names have nodes, and the atoms ``left`` do not.

    If ``lookup`` is None, the rule is finished, and ``external`` gives its external nodes' places in
    ``bound``. One that nothing has touched has None there, and is left to the parent.
    """

    index: int
    rule: Rule
    bound: tuple[str, ...]
    left: tuple[int, ...]
    lookup: Lookup | None
    external: tuple[int | None, ...]
    following: dict[Positions, Dot]


class Planner:
    """Plans the rules that have a weight, are not ``left_out``, and need only the network's ``edges``."""

    def __init__(
        self, grammar: Grammar, start: str, edges: Mapping[Terminal, Sized], left_out: Container[int]
    ) -> None:
        self._edges, self._weights = edges, grammar.weights
        self._rules = {
            index: rule
            for index, rule in enumerate(grammar.rules)
            if grammar.weights[index]
            and index not in left_out
            and all(terminal_of(a.label, a.nodes) in edges for a in rule.terminals)
        }
        self._groups = _connected_groups(self._rules.values(), grammar.ranks)
        self._sizes = dict.fromkeys(grammar.ranks, 0.0)
        for _ in range(_SIZE_ROUNDS):
            below, self._sizes = self._sizes, dict.fromkeys(grammar.ranks, 0.0)
            for index, rule in self._rules.items():
                size = len(rule.terminals) + sum(below[child.label] for child in rule.children)
                self._sizes[rule.left] += grammar.weights[index] * size
        self._alternatives = grammar.alternatives
        self._rules[ROOT] = Rule("", (), (Atom(start, tuple(map(str, range(grammar.ranks[start]))), True),))

    def beginnings(self, nonterminal: str, anchors: Positions) -> list[tuple[float, Dot]]:
        """The log weight and the first dot of each of a nonterminal's rules."""
        return [
            (math.log(self._weights[index]), self.beginning(index, anchors))
            for index in self._alternatives[nonterminal]
            if index in self._rules
        ]

    def beginning(self, index: int, anchors: Positions = ()) -> Dot:
        rule = self._rules[index]
        return self._dot(index, tuple(rule.external[at] for at in anchors), tuple(range(len(rule.atoms))))

    def following(self, dot: Dot, touched: Positions) -> Dot:
        """The dot after the next atom, whose match gave nodes to these of its unknown ones."""
        assert dot.lookup
        bound = (*dot.bound, *(dot.lookup.unknown[at] for at in touched))
        left = tuple(atom for atom in dot.left if atom != dot.lookup.atom)
        dot.following[touched] = found = self._dot(dot.index, bound, left)
        return found

    def _dot(self, index: int, bound: tuple[str, ...], left: tuple[int, ...]) -> Dot:
        rule, place = self._rules[index], {name: at for at, name in enumerate(bound)}
        lookup = None
        if left:
            chosen = min(left, key=lambda atom: self._urgency(rule.atoms[atom], place))
            lookup = self._lookup(chosen, rule.atoms[chosen], place)
        elif loose := [name for name in rule.new_nodes if name not in place]:
            lookup = Lookup(-1, ANY_NODE, (), (), (), (), (loose[0],))
        return Dot(index, rule, bound, left, lookup, tuple(map(place.get, rule.external)), {})

    def _urgency(self, atom: Atom, place: Mapping[str, int]) -> tuple[int, float]:
        """Look-ups first, then whatever grows from known nodes, and last what may lie anywhere."""
        known = [name in place for name in atom.nodes]
        if not atom.nonterminal:
            count = len(self._edges[terminal_of(atom.label, atom.nodes)])
            return (0 if all(known) else 1 if any(known) else 5), count
        groups, size = self._groups[atom.label], self._sizes[atom.label]
        if not any(known):
            return 6, size
        if {group for group, has in zip(groups, known, strict=True) if has} != set(groups):
            return 4, size
        hangs_from_one = len(known) == 1 and size > 1  # It closes no cycle, so it seldom fails.
        return (3 if hangs_from_one else 2), size

    def _lookup(self, number: int, atom: Atom, place: Mapping[str, int]) -> Lookup:
        names = list(dict.fromkeys(atom.nodes))
        known = tuple(at for at, name in enumerate(names) if name in place)
        anchors: Positions = ()
        if atom.nonterminal:
            anchors = tuple(sorted({self._groups[atom.label][at]: at for at in reversed(known)}.values()))
        return Lookup(
            number,
            atom.label if atom.nonterminal else terminal_of(atom.label, atom.nodes),
            known,
            anchors,
            tuple(place[names[at]] for at in known),
            tuple(place[names[at]] for at in anchors),
            tuple(name for name in names if name not in place),
        )


def _connected_groups(rules: Iterable[Rule], ranks: Mapping[str, int]) -> dict[str, Positions]:
    """For each nonterminal, a number for each node. Those with one number are connected in all it derives.

    This is a greatest fixed point: all start as connected, and each rule that parts two of them splits them.
    """
    groups = {name: (0,) * rank for name, rank in ranks.items()}
    pending = [rule for rule in rules if len(rule.external) > 1]
    users = defaultdict(list)
    for rule in pending:
        for name in {child.label for child in rule.children}:
            users[name].append(rule)
    while pending:
        rule = pending.pop()
        component = {name: {name} for name in rule.nodes}
        for atom in rule.atoms:
            own = groups[atom.label] if atom.nonterminal else (0,) * len(atom.nodes)
            for name, group in zip(atom.nodes, own, strict=True):
                joined = component[name] | component[atom.nodes[group]]
                component.update(dict.fromkeys(joined, joined))
        keys = [(group, min(component[n])) for group, n in zip(groups[rule.left], rule.external, strict=True)]
        if (split := tuple(map(keys.index, keys))) != groups[rule.left]:
            groups[rule.left] = split
            pending += users[rule.left]
    return groups
