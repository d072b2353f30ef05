"""Splits a rule along a tree decomposition, into cuts of one new node and two children at most.

``S(a) -> x(a, m) y(m, n) T(n)`` gives two cuts. The first opens n and holds y and T. The second opens m, and
holds x and the first cut. Labels play no part in this, so rules with one *pattern* are split only once.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from core.grammar.rules import Rule
from core.graphs.canonical import edge_ends

Positions = tuple[int, ...]

_PAIRING_WINDOW = 12  # The best pair is sought among so many of the smallest boxes.


class Pattern(NamedTuple):
    """A rule's nodes are numbered, the external ones first. An atom says whether it is a nonterminal."""

    rank: int
    node_count: int
    atoms: tuple[tuple[bool, Positions], ...]

    @classmethod
    def of(cls, rule: Rule) -> Pattern:
        number = rule.nodes.index
        atoms = tuple([(atom.nonterminal, tuple(map(number, atom.nodes))) for atom in rule.atoms])
        return cls(len(rule.external), len(rule.nodes), atoms)


class Cut(NamedTuple):
    """``nodes`` are the rule's, by position. If it ``opens`` one, that is the last.

    ``terminals`` have their positions and their index in ``Rule.terminals``. ``children`` have their
    positions and a reference: ``i >= 0`` for the rule's cut ``i``, and ``~i`` for ``Rule.children[i]``.
    """

    nodes: Positions
    opens: bool
    terminals: tuple[tuple[Positions, int], ...]
    children: tuple[tuple[Positions, int], ...]


class _Factor(NamedTuple):
    """A terminal, or a ``box``: a nonterminal or a finished cut."""

    written: int
    nodes: Positions
    box: bool
    reference: int


def split(pattern: Pattern, directed: bool) -> list[Cut]:
    """Eliminates the new nodes one at a time, those with few neighbours first. The top cut is last."""
    splitter, factors, seen = _Splitter(directed), [], [0, 0]
    for written, (box, nodes) in enumerate(pattern.atoms):
        factors.append(_Factor(written, nodes, box, ~seen[box] if box else seen[box]))
        seen[box] += 1
    neighbours = [{node} for node in range(pattern.node_count)]
    for factor in factors:
        for node in factor.nodes:
            neighbours[node].update(factor.nodes)
    remaining, opened = _farthest_first(pattern), None
    while remaining:
        node = min(remaining, key=lambda node: len(neighbours[node]))
        remaining.remove(node)
        touching = [factor for factor in factors if node in factor.nodes]
        if not remaining and len(touching) == len(factors):
            opened = node
            break
        factors = [factor for factor in factors if node not in factor.nodes]
        factors.append(hidden := splitter.hide(touching, node))
        for other in hidden.nodes:
            neighbours[other].update(hidden.nodes)
            neighbours[other].remove(node)
    splitter.emit(tuple(range(pattern.rank)), opened, factors)
    return splitter.cuts


def _farthest_first(pattern: Pattern) -> list[int]:
    """The parser finds last what is eliminated first, and it finds a known node's neighbours fastest."""
    near: dict[int, list[int]] = defaultdict(list)
    for box, nodes in pattern.atoms:
        for node in () if box else nodes:
            near[node] += nodes
    found = list(range(pattern.rank or min(1, pattern.node_count)))
    for node in found:
        found += [other for other in dict.fromkeys(near[node]) if other not in found]
    return list(dict.fromkeys((*found, *range(pattern.node_count))))[pattern.rank :][::-1]


class _Splitter:
    def __init__(self, directed: bool) -> None:
        self.directed = directed
        self.cuts: list[Cut] = []

    def hide(self, factors: list[_Factor], opened: int | None) -> _Factor:
        factors = sorted(factors, key=lambda factor: factor.written)
        external = tuple({node: None for factor in factors for node in factor.nodes if node != opened})
        self.emit(external, opened, factors)
        return _Factor(factors[0].written if factors else 0, external, True, len(self.cuts) - 1)

    def _pair_up(self, boxes: list[_Factor]) -> list[_Factor]:
        """Join boxes two at a time, those that span the fewest nodes first, until two are left."""
        while len(boxes) > 2:
            boxes.sort(key=lambda box: len(box.nodes))
            pairs = combinations(boxes[:_PAIRING_WINDOW], 2)
            first, second = min(pairs, key=lambda pair: len({*pair[0].nodes, *pair[1].nodes}))
            boxes = [box for box in boxes if box not in (first, second)]
            boxes.insert(0, self.hide([first, second], None))
        return boxes

    def emit(self, external: Positions, opened: int | None, factors: list[_Factor]) -> None:
        nodes = external if opened is None else (*external, opened)

        def positions(factor: _Factor) -> Positions:
            return tuple(map(nodes.index, factor.nodes))

        boxes = sorted(self._pair_up([factor for factor in factors if factor.box]), key=positions)
        if opened is not None and boxes[1:]:
            first, second = (set(box.nodes) for box in boxes)
            if first <= second or second <= first:
                boxes = [self.hide(boxes, None)]  # What they share gets an item, and so may be a fan.
        terminals = tuple((edge_ends(positions(f), self.directed), f.reference) for f in factors if not f.box)
        children = tuple((positions(box), box.reference) for box in boxes)
        self.cuts.append(Cut(nodes, opened is not None, terminals, children))
