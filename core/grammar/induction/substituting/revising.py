"""Proposes better rules for a grammar that is nearly right.

A rare rule, or a graph that the grammar misses, is often a common rule with something new below it.
``rewriting`` finds what. With a base from ``factoring``, such as ``<N> -> y``, the rule ``x y z`` folds to
``x <N> z``, and peeling that off ``x w w z`` gives ``<N> -> w w``.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

from core.grammar.induction.bodies import Bodies, Names, NumberedAtom, RuleBody, compacted
from core.grammar.induction.substituting.fragments import Fragmenter, as_graph
from core.grammar.induction.substituting.proposals import START, stem
from core.grammar.induction.substituting.rewriting import Rewriter, RulePattern
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Hypergraph

_Rule = tuple[str, RuleBody]

LONGEST_RULE, _LONGEST_PEELED = 20, 40
"""In labels, edges and nonterminals."""
_MOST_EXPANDED, _MOST_PEELS, _MOST_VARIANTS = 12, 150, 6
"""For one right side: the ways to write out its bases, to peel it, and to fold its bases."""
_REMAINDERS, _MOST_NEW, _ROUNDS = 2, 8, 2
"""So many remainders of each rule or graph are proposed, and so many in each of so many rounds."""
_ATOM_NANOSECONDS, _KEY_NANOSECONDS = 1_500, 200_000


class Reviser:
    """Its work is added to the ``fragmenter``'s."""

    def __init__(self, fragmenter: Fragmenter, directed: bool) -> None:
        self._fragmenter, self._directed = fragmenter, directed
        self._pattern = cache(self._new_pattern)
        self._key = cache(self._canonical)

    def rules(self, bodies: Bodies, missed: Sequence[Hypergraph], base: RuleBody | None = None) -> Bodies:
        """The old rules and the proposed ones. ``base`` is the first rule of a new nonterminal."""
        known = subjects = _listed(bodies)
        if base:
            new = Names(bodies).fresh(stem(base.rank)), base
            variants = [(name, self._variants(name, body, [self._pattern(*new)])) for name, body in known]
            known = [new, *((name, body) for name, own in variants for body in own)]
            subjects = [(name, body) for name, own in variants for body in own[:2]]
        graphs = [(START, _as_body(graph)) for graph in missed]
        bases = _bases(known)
        for _ in range(_ROUNDS):
            known = self._distinct([*known, *self._proposed(known, bases, [*subjects, *graphs])])
        found: Bodies = {START: []}
        for name, body in known:
            found.setdefault(name, []).append(body)
        return found

    def generalised(self, bodies: Bodies, most_uses: float) -> Iterator[Bodies]:
        """The rules, with a base folded in one that has no more than so many uses."""
        bases = _bases(_listed(bodies))
        patterns = self._base_patterns(bases)
        for name, options in bodies.items():
            for body in (body for body in options if body.uses <= most_uses):
                for folded in self._variants(name, body, patterns)[1:2]:
                    yield bodies | {name: [folded if own is body else own for own in options]}

    def _base_patterns(self, bases: dict[str, RuleBody]) -> list[RulePattern]:
        found = (self._pattern(name, each) for name, body in bases.items() for each in _expanded(body, bases))
        return [pattern for pattern in found if pattern.name != START and not pattern.loose]

    def _proposed(self, known: list[_Rule], bases: dict[str, RuleBody], subjects: list[_Rule]) -> list[_Rule]:
        smallest, folding = self._base_patterns(bases), list[tuple[int, RulePattern]]()
        peeling = defaultdict[str, list[tuple[int, RulePattern]]](list)
        for name, body in known:
            for each in _expanded(body, bases):
                whole, size = self._pattern(name, each), len(body.atoms)
                if name != START and body != bases.get(name) and whole.size > 1 and not whole.loose:
                    folding.append((size, whole))
                holes = [at for at, atom in enumerate(each.atoms) if atom.nonterminal]
                peeling[name] += ((size, self._pattern(name, each, hole=at)) for at in holes)
        found: list[tuple[int, _Rule]] = []
        for name, body in subjects:
            # Only what is smaller may explain it, so that no two rules explain each other away.
            most = len(body.atoms) - 1
            folded = self._folded(body, [pattern for size, pattern in folding if size <= most])
            tops = {left: [pattern for size, pattern in own if size <= most] for left, own in peeling.items()}
            remainders = self._remainders(name, folded, tops)
            if not any(self._is_derived(*rule, smallest) for rule in remainders):
                found += enumerate(rule for rule in remainders if len(rule[1].atoms) <= LONGEST_RULE)
        votes, examples = Counter[Hashable](), dict[Hashable, _Rule]()
        taken = {(name, self._key(body)) for name, body in known}
        for place, (name, body) in sorted(found, key=lambda ranked: len(ranked[1][1].atoms)):
            if (key := (name, self._key(body))) not in taken and _is_proper(name, body):
                votes[key] += _REMAINDERS - place
                examples.setdefault(key, (name, body))
        chosen = [examples[key] for key, _ in votes.most_common(_MOST_NEW)]
        return [(name, each) for name, body in chosen for each in self._variants(name, body, smallest)]

    def _is_derived(self, name: str, body: RuleBody, smallest: Sequence[RulePattern]) -> bool:
        """Whether it is its own nonterminal, or that one's base."""
        itself = (NumberedAtom(name, tuple(range(body.rank)), True),)
        whole = [pattern for pattern in smallest if (pattern.name, pattern.size) == (name, len(body.atoms))]
        return any(each.atoms == itself for each in (body, *self._folds(body, whole)))

    def _folds(self, body: RuleBody, patterns: Iterable[RulePattern], most: int = 4) -> list[RuleBody]:
        rewriter = Rewriter(body, self._directed)
        found = list(islice((each for pattern in patterns for each in rewriter.folds(pattern)), most))
        self._fragmenter.work += _ATOM_NANOSECONDS * rewriter.work
        return found

    def _folded(self, body: RuleBody, patterns: list[RulePattern]) -> list[RuleBody]:
        """As far as it goes, with the largest patterns first, and with the smallest."""
        patterns, results = sorted(patterns, key=lambda pattern: pattern.size), []
        for order in (patterns[::-1], patterns):
            result = body
            while found := self._folds(result, order, 1):
                result = found[0]
            results.append(result)
        return list(dict.fromkeys(results))

    def _remainders(
        self, name: str, bodies: list[RuleBody], holes: dict[str, list[RulePattern]]
    ) -> list[_Rule]:
        """The smallest of what peeling leaves."""
        queue = sorted((len(body.atoms), name, body) for body in bodies if len(body.atoms) <= _LONGEST_PEELED)
        seen, visited = set(queue), list[tuple[int, str, RuleBody]]()
        while queue and len(visited) < _MOST_PEELS:
            visited.append(entry := heapq.heappop(queue))
            rewriter = Rewriter(entry[2], self._directed)
            for pattern in holes.get(entry[1], ()):
                assert pattern.hole
                for rest in islice(rewriter.peels(pattern), _MOST_PEELS):
                    if (
                        _is_attached(rest)
                        and (new := (len(rest.atoms), pattern.hole.label, rest)) not in seen
                    ):
                        seen.add(new)
                        heapq.heappush(queue, new)
            self._fragmenter.work += _ATOM_NANOSECONDS * rewriter.work
        return self._distinct((name, body) for _, name, body in sorted(visited)[: 2 * _REMAINDERS])[
            :_REMAINDERS
        ]

    def _variants(self, name: str, body: RuleBody, bases: Sequence[RulePattern]) -> list[RuleBody]:
        """A base may lie in it by accident, so it comes with many, few or none of them folded."""
        found, layer = [body], [body]
        while layer:
            folds = [(name, each) for own in layer for each in self._folds(own, bases, _MOST_VARIANTS)]
            layer = [each for _, each in self._distinct(folds)[:_MOST_VARIANTS]]
            found += layer
        return [body, *found[:0:-1][:_MOST_VARIANTS]]

    def _distinct(self, rules: Iterable[_Rule]) -> list[_Rule]:
        found: dict[Hashable, _Rule] = {}
        for name, body in rules:
            if _is_proper(name, body):
                found.setdefault((name, self._key(body)), (name, body))
        return list(found.values())

    def _new_pattern(self, name: str, body: RuleBody, hole: int | None = None) -> RulePattern:
        self._fragmenter.work += _KEY_NANOSECONDS
        return RulePattern(name, body, self._directed, hole)

    def _canonical(self, body: RuleBody) -> Hashable:
        self._fragmenter.work += _KEY_NANOSECONDS
        return canonical_key(as_graph(body, self._directed), range(body.rank))


def _listed(bodies: Bodies) -> list[_Rule]:
    """Without their weights, so that equal rules are equal."""
    return [(name, body._replace(weight=1, uses=0)) for name, options in bodies.items() for body in options]


def _as_body(graph: Hypergraph) -> RuleBody:
    return compacted((), [NumberedAtom(label, nodes, False) for label, nodes in graph.edges])


def _is_proper(name: str, body: RuleBody) -> bool:
    """Rules that only call a nonterminal could go round in a circle."""
    return name == START or len(body.atoms) > 1 or not body.atoms[0].nonterminal


def _is_attached(body: RuleBody) -> bool:
    return bool(body.atoms) and {node for atom in body.atoms for node in atom.nodes} >= set(range(body.rank))


def _bases(rules: list[_Rule]) -> dict[str, RuleBody]:
    """The first rule of each nonterminal's smallest derivation."""
    sizes, found = defaultdict[str, float](lambda: math.inf), {}
    for name, body in rules * len({name for name, _ in rules}):
        size = sum(sizes[atom.label] if atom.nonterminal else 1 for atom in body.atoms)
        if size < sizes[name]:
            sizes[name], found[name] = size, body
    return found


def _expanded(body: RuleBody, bases: dict[str, RuleBody]) -> list[RuleBody]:
    """With each choice of its nonterminals replaced by their bases.

    A base is small enough to lie in a graph by accident, so it is matched only as part of something larger.
    """
    found = [body]
    for at, atom in reversed(list(enumerate(body.atoms))):
        if atom.nonterminal and atom.label in bases:
            inner = _expanded(bases[atom.label], bases)
            found = [*found, *(own.replaced(at, base) for own in found for base in inner)][-_MOST_EXPANDED:]
    return found
