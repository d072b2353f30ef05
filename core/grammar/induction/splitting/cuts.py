"""The ways to cut each term in two, which are the steps of a forest.

The chain x y z has one cut for a ``Peeler``, x | y z, and two for a ``Halver``, which adds x y | z. So only
the second can tell ``<S> -> <S> <S>`` from ``<S> -> edge <S>``.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import Any

from core.grammar.induction.splitting.shapes import NOTHING, ROOT, Shape, SymbolKind, Vocabulary
from core.grammar.induction.splitting.terms import Terms

Cut = tuple[int, int, int]
"""A shape, and its left and right terms."""

GRAPH, NODE, LABEL, FAN, ARM, LINK, FANS = range(2, 9)
_KINDS = (
    SymbolKind("Graph", 0),
    SymbolKind("Node", 1),
    SymbolKind("Label", 1),
    SymbolKind("Fan", 1),
    SymbolKind("Arm", 2),
    SymbolKind("Link", 2),
    SymbolKind("Fans", 1),
)
_KIND_OF = {"root": ROOT, "graph": GRAPH, "node": NODE, "label": LABEL, "fan": FAN, "arm": ARM, "fans": FANS}
_MOST_HALVES = 200


def standard_vocabulary() -> Vocabulary:
    return Vocabulary(*_KINDS)


class Peeler:
    """Takes off one piece at a time: a branch, the first link of a chain, or one link of a bundle."""

    def __init__(self, terms: Terms, vocabulary: Vocabulary) -> None:
        self.terms, self.vocabulary = terms, vocabulary
        self._top = self._shape(ROOT, 0, (GRAPH, ()))
        self._last_component = self._shape(GRAPH, 1, (NODE, (0,)))
        self._component = self._shape(GRAPH, 1, (NODE, (0,)), (GRAPH, ()))
        self._labelled = self._shape(NODE, 1, (LABEL, (0,)), (FAN, (0,)))
        self._no_branch = self._shape(FAN, 1)
        self._branch = self._shape(FAN, 2, (ARM, (0, 1)), (FAN, (0,)))
        self._ending = self._shape(ARM, 2, (LINK, (0, 1)), (NODE, (1,)))
        self._series = self._shape(LINK, 3, (ARM, (0, 2)), (LINK, (2, 1)))
        self._parallel = self._shape(LINK, 2, (LINK, (0, 1)), (LINK, (0, 1)))

    def _shape(self, kind: int, node_count: int, *children: tuple[int, tuple[int, ...]]) -> int:
        return self.vocabulary.number(Shape(kind, node_count, (), children))

    def kind(self, term: int) -> int:
        parts = self.terms.parts[term]
        return (
            self.vocabulary.shapes[parts[1][0]].kind if parts[0] == "rungs" else _KIND_OF.get(parts[0], LINK)
        )

    def cuts(self, term: int) -> list[Cut]:
        parts = self.terms.parts[term]
        return getattr(self, f"_cut_{parts[0]}")(parts[1:])

    def _cut_root(self, parts: tuple[int]) -> list[Cut]:
        return [(self._top, parts[0], NOTHING)]

    def _cut_graph(self, components: tuple[int, ...]) -> list[Cut]:
        if not components:
            return [(self._shape(GRAPH, 0), NOTHING, NOTHING)]
        cuts = []
        for component, others in _each_and_others(components):
            rest = self.terms.make("graph", *others) if others else NOTHING
            shape = self._component if others else self._last_component
            cuts += [(shape, node, rest) for node in self.terms.parts[component][1:]]
        return cuts

    def _cut_node(self, parts: tuple[int, int]) -> list[Cut]:
        return [(self._labelled, *parts)]

    def _cut_label(self, labels: tuple[str, ...]) -> list[Cut]:
        shape = Shape(LABEL, 1, tuple((label, (0,)) for label in labels))
        return [(self.vocabulary.number(shape), NOTHING, NOTHING)]

    def _cut_edge(self, parts: tuple[str, bool]) -> list[Cut]:
        label, backwards = parts
        shape = Shape(LINK, 2, ((label, (1, 0) if backwards else (0, 1)),))
        return [(self.vocabulary.number(shape), NOTHING, NOTHING)]

    def _cut_fan(self, branches: tuple[int, ...]) -> list[Cut]:
        if not branches:
            return [(self._no_branch, NOTHING, NOTHING)]
        cuts = []
        for branch, others in _each_and_others(branches):
            rest, parts = self.terms.make("fan", *others), self.terms.parts[branch]
            if parts[0] == "loop":
                shape = Shape(FAN, 1, ((parts[1], (0, 0)),), ((FAN, (0,)),))
                cuts.append((self.vocabulary.number(shape), rest, NOTHING))
            else:
                cuts += [(self._branch, arm, rest) for arm in self._arms(branch)]
        return cuts

    def _arms(self, branch: int) -> tuple[int, ...]:
        return self.terms.parts[branch][1:]

    def _cut_arm(self, parts: tuple[int, int]) -> list[Cut]:
        return [(self._ending, *parts)]

    def _cut_chain(self, members: tuple[int, ...]) -> list[Cut]:
        return [(self._series, *pieces) for pieces in self._broken(members)]

    def _cut_bundle(self, members: tuple[int, ...]) -> list[Cut]:
        return [(self._parallel, *pieces) for pieces in self._halves(members)]

    def _cut_frame(self, parts: tuple[Any, ...]) -> list[Cut]:
        skeleton, *fillings = parts
        node_count = 2 + len(fillings[0]) - len(skeleton)
        children = (*((LINK, pair) for pair in skeleton), *((NODE, (node,)) for node in range(2, node_count)))
        ladder = tuple(self.vocabulary.ladder(Shape(LINK, node_count, (), children), "Frame"))
        return [cut for filling in fillings for cut in self._cut_rungs((ladder, filling))]

    def _cut_rungs(self, parts: tuple[tuple[int, ...], tuple[int, ...]]) -> list[Cut]:
        ladder, filling = parts
        rest = self.terms.make("rungs", ladder[1:], filling[1:]) if len(ladder) > 1 else filling[1]
        return [(ladder[0], filling[0], rest)]

    def _broken(self, chain: tuple[int, ...]) -> list[tuple[int, int]]:
        """An arm and the link that follows it."""
        return [(self.terms.make("arm", *chain[:2]), self.terms.join("chain", chain[2:]))]

    def _halves(self, bundle: tuple[int, ...]) -> list[tuple[int, int]]:
        return [(link, self.terms.join("bundle", others)) for link, others in _each_and_others(bundle)]


class Halver(Peeler):
    """Also lets an arm end anywhere, and cuts chains and bundles in every way.

    Its forests are many times larger, and hold the derivations of rules such as ``S -> S S``.
    """

    def __init__(self, terms: Terms, vocabulary: Vocabulary) -> None:
        super().__init__(terms, vocabulary)
        self._arms_in_series = self._shape(ARM, 3, (ARM, (0, 2)), (ARM, (2, 1)))
        self._arm_in_parallel = self._shape(ARM, 2, (LINK, (0, 1)), (ARM, (0, 1)))
        self._two_fans = self._shape(FANS, 1, (FAN, (0,)), (FAN, (0,)))
        self._with_two_fans = {
            self._labelled: self._shape(NODE, 1, (LABEL, (0,)), (FANS, (0,))),
            self._branch: self._shape(FAN, 2, (ARM, (0, 1)), (FANS, (0,))),
        }
        self._turned = {
            self._ending: (self._shape(ARM, 2, (LINK, (1, 0)), (NODE, (1,))), 0),
            self._arm_in_parallel: (self._shape(ARM, 2, (LINK, (1, 0)), (ARM, (0, 1))), 0),
            self._series: (self._shape(LINK, 3, (ARM, (0, 2)), (LINK, (1, 2))), 1),
            self._parallel: (self._shape(LINK, 2, (LINK, (0, 1)), (LINK, (1, 0))), 1),
        }
        self.extras = (
            (self._two_fans, *self._with_two_fans.values()),
            tuple(shape for shape, _ in self._turned.values()),
        )
        self._skeletons = {skeleton for used in terms.framed.values() for skeleton in used}
        self._all_arms: dict[int, tuple[int, ...]] = {}

    def kind(self, term: int) -> int:
        parts = self.terms.parts[term]
        return parts[1] if parts[0] == "any" else super().kind(term)

    def cuts(self, term: int) -> list[Cut]:
        cuts = super().cuts(term)
        if self.terms.parts[term][0] == "any":
            return cuts
        for shape, left, right in list(cuts):
            if shape in self._with_two_fans:
                cuts.append((self._with_two_fans[shape], left, self.terms.make("fans", right)))
            elif shape in self._turned:
                turned, side = self._turned[shape]
                mirror = self.terms.mirror
                cuts.append((turned, left, mirror(right)) if side else (turned, mirror(left), right))
        return cuts

    def _cut_fans(self, parts: tuple[int]) -> list[Cut]:
        branches = self.terms.parts[parts[0]][1:]
        shares = [self.terms.make("fan", *part) for part in _parts(branches) or dict.fromkeys([(), branches])]
        return [(self._two_fans, *pair) for pair in zip(shares, reversed(shares), strict=True)]

    def _arms(self, branch: int) -> tuple[int, ...]:
        if branch not in self._all_arms:
            terms, arms = self.terms, self.terms.block_arms(branch, self._skeletons)
            found = set(arms)
            for arm in arms:
                _, link, node = terms.parts[arm]
                _, label, fan = terms.parts[node]
                for onward, others in _each_and_others(terms.parts[fan][1:]):
                    if terms.parts[onward][0] == "branch":
                        middle = terms.node(label, others)
                        for _, beyond, end in (terms.parts[far] for far in self._arms(onward)):
                            found.add(terms.make("arm", terms.in_series(link, middle, beyond), end))
            self._all_arms[branch] = tuple(sorted(found))
        return self._all_arms[branch]

    def _cut_arm(self, parts: tuple[int, int]) -> list[Cut]:
        link, node = parts
        tag, members = self.terms.parts[link][0], self.terms.parts[link][1:]
        cuts = [(self._ending, link, node)]
        if tag in ("chain", "bundle"):
            shape = self._arms_in_series if tag == "chain" else self._arm_in_parallel
            pieces = self._broken(members) if tag == "chain" else self._halves(members)
            cuts += [(shape, first, self.terms.make("arm", rest, node)) for first, rest in pieces]
        return cuts

    def _broken(self, chain: tuple[int, ...]) -> list[tuple[int, int]]:
        make, join = self.terms.make, self.terms.join
        return [
            (make("arm", join("chain", chain[:place]), chain[place]), join("chain", chain[place + 1 :]))
            for place in range(1, len(chain), 2)
        ]

    def _halves(self, bundle: tuple[int, ...]) -> list[tuple[int, int]]:
        if not (parts := _parts(bundle)):
            return super()._halves(bundle)
        halves = [self.terms.join("bundle", part) for part in parts[1:-1]]
        return list(zip(halves, reversed(halves), strict=True))

    def any_graph(self, edges: int) -> int:
        """A term for all graphs with that many edges. Its inside value is the chance of that size."""
        return self.terms.make("any", ROOT, edges)

    def _cut_any(self, parts: tuple[int, int]) -> list[Cut]:
        kind, edges = parts
        cuts = []
        for number, shape in enumerate(self.vocabulary.shapes):
            if shape.kind == kind:
                left = edges - sum(len(nodes) == 2 for _, nodes in shape.terminals)
                kinds = [child for child, _ in shape.children]
                for sizes in _shares(left, kinds):
                    children = [self.terms.make("any", *child) for child in zip(kinds, sizes, strict=True)]
                    first, second, *_ = *children, NOTHING, NOTHING
                    cuts.append((number, first, second))
        return cuts


def _parts(members: tuple[int, ...]) -> list[tuple[int, ...]]:
    """Every part of a sorted tuple, the complement of each as far from the other end. None if too many."""
    copies = Counter(members)
    if math.prod(count + 1 for count in copies.values()) > _MOST_HALVES:
        return []
    choices = ([(member,) * taken for taken in range(count + 1)] for member, count in copies.items())
    return [sum(choice, ()) for choice in product(*choices)]


def _shares(edges: int, kinds: list[int]) -> Iterator[tuple[int, ...]]:
    """The ways to share edges among children. Lone nodes beside other components are not counted."""
    if len(kinds) < 2:
        if edges == 0 or (kinds and edges > 0):
            yield (edges,) * len(kinds)
        return
    least = [int(kind in (ARM, LINK) or GRAPH in kinds) for kind in kinds]
    most = 0 if kinds[0] == LABEL else edges - least[1]
    yield from ((first, edges - first) for first in range(least[0], most + 1))


def _each_and_others(members: tuple[int, ...]) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Each different member of a sorted tuple, with what is left without it."""
    for place, member in enumerate(members):
        if not place or member != members[place - 1]:
            yield member, members[:place] + members[place + 1 :]
