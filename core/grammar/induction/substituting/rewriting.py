"""Rewrites a right side with the help of other rules, from below and from above.

Take the rules ``<S>(a, b) -> x(a, b)`` and ``<S>(a, b) -> y(a, m) <S>(m, b)``, and the path y z y x, which
they cannot derive. *Folding* replaces what a rule derives by its left side, and leaves ``y z <S>``.
*Peeling* takes a rule off the top, and leaves what one of its nonterminals would have to derive: ``z <S>``.
That is the rule that is missing.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

from core.grammar.induction.bodies import NumberedAtom, RuleBody, compacted
from core.graphs.canonical import edge_ends

_Places = dict[int, int]
"""Where each node of a rule lies."""


class RulePattern:
    """A right side of ``name``, ready to be matched. One nonterminal may be left open, as the ``hole``.

    ``atoms`` has each different atom with its copies, next to an earlier one if it can be. ``degrees`` has
    the nodes that nothing else may touch.
    """

    def __init__(self, name: str, body: RuleBody, directed: bool, hole: int | None = None) -> None:
        self.name, self.rank, self.size = name, body.rank, len(body.atoms)
        self.hole = None if hole is None else body.atoms[hole]
        others = [atom for at, atom in enumerate(body.atoms) if at != hole]
        self.labels = Counter((atom.label, atom.nonterminal) for atom in others)
        shared = self.hole.nodes if self.hole else range(body.rank)
        degrees = Counter(node for atom in others for node in atom.nodes)
        self.degrees = {node: degrees[node] for node in range(body.node_count) if node not in shared}
        left, reached = _counted(others, directed), set(range(body.rank if self.hole else 0))
        self.atoms: list[tuple[NumberedAtom, int]] = []
        while left:
            atom = max(left, key=lambda atom: len(reached.intersection(atom.nodes)))
            self.atoms.append((atom, left.pop(atom)))
            reached.update(atom.nodes)
        self.loose = [node for node in range(body.node_count) if node not in reached]


class Rewriter:
    """Matches patterns in one right side. ``work`` counts the atoms that have been looked at."""

    def __init__(self, body: RuleBody, directed: bool) -> None:
        self._body, self._directed, self.work = body, directed, 4 * len(body.atoms)
        self._atoms = _counted(body.atoms, directed)
        self._labels = Counter((atom.label, atom.nonterminal) for atom in body.atoms)
        self._degrees = Counter(node for atom in body.atoms for node in atom.nodes)
        self._index = defaultdict[tuple[str, bool, int | None], list[tuple[Sequence[int], int]]](list)
        for (label, nodes, nonterminal), copies in self._atoms.items():
            reversible = not directed and not nonterminal and len(set(nodes)) == len(nodes) == 2
            for node in (None, *set(nodes)):
                self._index[label, nonterminal, node] += [(nodes, copies), (nodes[::-1], copies)][
                    : 1 + reversible
                ]

    def folds(self, pattern: RulePattern) -> Iterator[RuleBody]:
        """With the pattern's left side in the place of one match."""
        for places in self._matches(pattern, {}):
            if all(places[node] >= self._body.rank for node in pattern.degrees):
                call = NumberedAtom(pattern.name, tuple(places[node] for node in range(pattern.rank)), True)
                yield compacted(range(self._body.rank), [*self._without(pattern, places), call])

    def peels(self, pattern: RulePattern) -> Iterator[RuleBody]:
        """What is left for the hole, if the pattern is the first rule of a derivation of it all."""
        assert pattern.hole
        for places in self._matches(pattern, {node: node for node in range(pattern.rank)}):
            closed = (node for node in range(pattern.rank) if node in pattern.degrees)
            if all(self._degrees[node] == pattern.degrees[node] for node in closed):
                yield compacted([places[node] for node in pattern.hole.nodes], self._without(pattern, places))

    def _without(self, pattern: RulePattern, places: Mapping[int, int]) -> list[NumberedAtom]:
        left = self._atoms.copy()
        for (label, nodes, nonterminal), copies in pattern.atoms:
            ends = edge_ends(map(places.__getitem__, nodes), self._directed or nonterminal)
            left[NumberedAtom(label, ends, nonterminal)] -= copies
        self.work += 2 * len(left)
        return list(left.elements())

    def _matches(self, pattern: RulePattern, places: _Places) -> Iterator[_Places]:
        self.work += 2
        if all(self._labels[label] >= copies for label, copies in pattern.labels.items()):
            for found in self._extended(pattern, places, 0):
                free = [node for node in range(self._body.node_count) if node not in found.values()]
                for chosen in permutations(free, len(pattern.loose)):
                    self.work += 2
                    yield found | dict(zip(pattern.loose, chosen, strict=True))

    def _extended(self, pattern: RulePattern, places: _Places, done: int) -> Iterator[_Places]:
        if done == len(pattern.atoms):
            yield places
            return
        (label, nodes, nonterminal), needed = pattern.atoms[done]
        near = next((places[node] for node in nodes if node in places), None)
        for ends, copies in self._index.get((label, nonterminal, near), ()):
            self.work += 1
            if copies >= needed and len(ends) == len(nodes):
                more = dict(places)
                for node, end in zip(nodes, ends, strict=True):
                    if node not in more and end not in more.values():
                        degree = self._degrees[end]
                        if pattern.degrees.get(node, degree) == degree:
                            more[node] = end
                    if more.get(node) != end:
                        break
                else:
                    yield from self._extended(pattern, more, done + 1)


def _counted(atoms: Sequence[NumberedAtom], directed: bool) -> Counter[NumberedAtom]:
    return Counter(
        NumberedAtom(label, edge_ends(nodes, directed or nonterminal), nonterminal)
        for label, nodes, nonterminal in atoms
    )
