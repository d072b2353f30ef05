"""Finds where a nonterminal is missing: two rules that are the same but for one fragment.

``<S>(a, b) -> x(a, m) y(m, b)`` and ``<S>(a, b) -> x(a, m) z(m, b) z(b, m)`` differ only between m and b.
So ``y`` may be the base of a nonterminal there. This is what ``fragments`` does for graphs, done for rules.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cache
from itertools import combinations, permutations, product
from typing import NamedTuple

from core.grammar.induction.bodies import Bodies, NumberedAtom, RuleBody, compacted
from core.grammar.induction.substituting.fragments import (
    Fragmenter,
    as_graph,
    pieces_of,
    subgraph,
    unordered_key,
)
from core.grammar.induction.substituting.revising import LONGEST_RULE
from core.graphs.hypergraph import Edge

_RANKS = 1, 2
_PIECE_NANOSECONDS = 25_000


class _Cut(NamedTuple):
    """The pieces of a rule that hang from a ``boundary``: how many of each class, and their atoms."""

    boundary: tuple[int, ...]
    classes: Counter[int]
    atoms: dict[int, list[list[NumberedAtom]]]


class Factoriser:
    """Its work is added to the ``fragmenter``'s."""

    def __init__(self, fragmenter: Fragmenter, directed: bool) -> None:
        self._fragmenter, self._directed = fragmenter, directed
        self._cuts, self._key = cache(self._by_context), cache(self._unordered)

    def bases(self, bodies: Bodies) -> list[RuleBody]:
        """First come those that would save longer rules from repeating the most atoms."""
        saved, examples = Counter[Hashable](), dict[Hashable, RuleBody]()
        for options in bodies.values():
            short = [body._replace(weight=1, uses=0) for body in options if len(body.atoms) <= LONGEST_RULE]
            short.sort(key=lambda body: len(body.atoms))
            for place, longer in enumerate(short):
                most = Counter[Hashable]()
                for shorter in short[:place]:
                    for base in self._differences(shorter, longer):
                        examples.setdefault(key := self._key(base), base)
                        most[key] = max(most[key], len(shorter.atoms) - len(base.atoms))
                saved += most
        return [examples[key] for key, _ in saved.most_common()]

    def _differences(self, one: RuleBody, other: RuleBody) -> Iterator[RuleBody]:
        """What only the first has. If that does not reach the whole boundary, a shared piece joins it."""
        theirs = self._cuts(other)
        for context, cuts in self._cuts(one).items():
            for ours, rival in product(cuts, theirs.get(context, ())):
                self._fragmenter.work += _PIECE_NANOSECONDS
                own = ours.classes - rival.classes
                if base := _base(ours, own):
                    yield base
                else:
                    wider = (_base(ours, own + Counter([more])) for more in ours.classes & rival.classes)
                    yield from filter(None, wider)

    def _by_context(self, body: RuleBody) -> dict[Hashable, list[_Cut]]:
        """The context is the pieces that hold the external nodes, which are marked to tell them apart."""
        graph = as_graph(body, self._directed)
        graph = replace(graph, edges=(*graph.edges, *(Edge(str(node), (node,)) for node in range(body.rank))))
        found = defaultdict[Hashable, list[_Cut]](list)
        for nodes in (nodes for rank in _RANKS for nodes in combinations(range(body.node_count), rank)):
            free, held = pieces_of(graph, nodes, body.rank)
            for boundary in permutations(nodes) if free else ():
                self._fragmenter.work += _PIECE_NANOSECONDS * (2 + len(free) + len(held))
                classes = [
                    self._fragmenter.class_of(subgraph(graph, boundary, piece), len(nodes))
                    for piece in (*free, *held)
                ]
                cut = _Cut(boundary, Counter(classes[: len(free)]), {})
                for number, piece in zip(classes, free, strict=False):
                    cut.atoms.setdefault(number, []).append([body.atoms[at] for at in piece])
                found[len(nodes), *sorted(classes[len(free) :])].append(cut)
        return dict(found)

    def _unordered(self, base: RuleBody) -> Hashable:
        self._fragmenter.work += 10 * _PIECE_NANOSECONDS
        return unordered_key(as_graph(base, self._directed), base.rank)


def _base(cut: _Cut, classes: Counter[int]) -> RuleBody | None:
    """None unless these pieces touch all the boundary, and are more than one nonterminal."""
    atoms = [
        atom for number, count in classes.items() for piece in cut.atoms[number][:count] for atom in piece
    ]
    touched = {node for atom in atoms for node in atom.nodes}
    if touched.issuperset(cut.boundary) and (len(atoms) > 1 or not atoms[0].nonterminal):
        return compacted(cut.boundary, atoms)
    return None
