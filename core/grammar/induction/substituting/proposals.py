"""Rules to try, for some chosen bases.

A *base* is a fragment that stands for a nonterminal: the smallest thing that it derives. Each fragment that
the data has in a base's place is a right side of that nonterminal, once the bases inside it are replaced by
their nonterminals. A base may also lie there by accident, so every choice of them is proposed.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from functools import cache
from itertools import combinations
from typing import NamedTuple

from core.grammar.induction.bodies import Bodies, NumberedAtom, RuleBody, compacted
from core.grammar.induction.substituting.fragments import (
    Embedding,
    Fragmenter,
    Pieces,
    Substitutes,
    as_graph,
    unordered_key,
)
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Hypergraph

Bases = tuple[Pieces, ...]

START = "Start"
ATOM_NATS, RULE_NATS = 3.0, 3.0
"""What it takes to write one label, edge or nonterminal, and to start a rule."""

_FEWEST_USES = 3
"""What only one graph speaks for needs so many copies of that graph."""
_CANDIDATES = 150
_EXPANSIONS, _RARE, _WHOLE_GRAPHS = 14, 3, 4
"""The most right sides that are proposed: those that pay, those that do not, and the start symbol's."""
_MOST_CHILDREN, _MOST_EMBEDDINGS, _VARIANTS = 4, 12, 16
"""For one right side: the bases that are replaced, those to choose from, and the choices."""


def stem(rank: int) -> str:
    """What the name of a nonterminal of that rank begins with."""
    return {1: "Fan", 2: "Link"}.get(rank, "Part")


class _Expansion(NamedTuple):
    """``other`` in the place of ``base``. ``savings`` is by graph, and all are in nats."""

    gain: float
    base: Pieces
    other: Pieces
    cost: float
    savings: dict[int, float]


class Proposer:
    def __init__(self, fragmenter: Fragmenter, substitutes: Substitutes) -> None:
        self._fragmenter, self._substitutes = fragmenter, substitutes
        self._embeddings, self._written = cache(self._find_embeddings), cache(self._write)
        self._expansions, self._explaining = cache(self._ranked_expansions), cache(self._by_graph)
        small = sorted(substitutes.explained, key=lambda base: -self.promise((base,)))
        distinct: dict[Hashable, Pieces] = {}
        for base in small[: 4 * _CANDIDATES]:
            distinct.setdefault(unordered_key(substitutes.graph(base), base[0]), base)
        self.candidates = list(distinct.values())[:_CANDIDATES]

    def _ranked_expansions(self, base: Pieces) -> list[_Expansion]:
        """A graph need not be spelled out if an expansion explains it, but its frequency must fit.

        A true expansion is as likely in each place of its base. So a base that also lies by accident where
        nothing ever replaces it predicts the frequencies badly.
        """
        known, found = self._substitutes, []
        for other, graphs in known.explained[base].items():
            uses = sum(known.copies[index] for index in graphs)
            if len(graphs) > 1 or uses >= _FEWEST_USES:
                rate = uses / known.places[base]
                savings = {
                    index: ATOM_NATS * len(known.graphs[index].edges)
                    - known.copies[index] * math.log(known.copies[index] / (rate * commoner))
                    for index, commoner in graphs.items()
                }
                cost = ATOM_NATS * max(1, known.size(other) - known.size(base)) + RULE_NATS
                found.append(_Expansion(sum(savings.values()) - cost, base, other, cost, savings))
        self._fragmenter.work += 5_000 * len(known.explained[base])
        return sorted(found, key=lambda expansion: -expansion.gain)[: 3 * _EXPANSIONS]

    def _cover(self, bases: Bases) -> tuple[list[_Expansion], dict[int, float], float]:
        """Expansions that each save more than they cost, what is saved on each graph, and the gain in all."""
        chosen, saved, total = list[_Expansion](), dict[int, float](), 0.0
        ranked = sorted((each for base in bases for each in self._expansions(base)), key=lambda e: -e.gain)
        self._fragmenter.work += 5_000 * len(ranked)
        for expansion in ranked:
            better = {at: nats for at, nats in expansion.savings.items() if nats > saved.get(at, 0)}
            gain = sum(nats - saved.get(at, 0) for at, nats in better.items()) - expansion.cost
            if gain > 0 and len(chosen) < _EXPANSIONS:
                chosen.append(expansion)
                saved |= better
                total += gain
        return chosen, saved, total

    def promise(self, bases: Bases) -> float:
        """A quick guess at how much shorter the bases make the data. Of equals, the larger wins."""
        return self._cover(bases)[2] + 0.01 * sum(map(self._substitutes.size, bases))

    def rules(self, bases: Bases) -> Bodies:
        names = {base: f"{stem(base[0])}{self.candidates.index(base) + 1}" for base in bases}
        chosen, explained, _ = self._cover(bases)
        known = self._substitutes
        rare = [
            found
            for at in range(len(known.graphs))
            if at not in explained and (found := self._rare(bases, at))
        ]
        graphs = [known.graphs[0]] + [
            graph
            for index, graph in enumerate(known.graphs)
            if index and index not in explained and known.copies[index] >= _FEWEST_USES
        ]
        bodies = {
            START: [body for graph in graphs[:_WHOLE_GRAPHS] for body in self._variants(graph, 0, names)]
        }
        for base, other in [
            *((base, base) for base in bases),
            *((each.base, each.other) for each in chosen),
            *rare[:_RARE],
        ]:
            bodies.setdefault(names[base], []).extend(
                self._variants(self._substitutes.graph(other), base[0], names)
            )
        return {name: list(dict.fromkeys(options)) for name, options in bodies.items()}

    def _rare(self, bases: Bases, graph: int) -> tuple[Pieces, Pieces] | None:
        """The smallest expansion that explains a graph, however little else speaks for it."""
        options = [(base, other) for base in bases for other in self._explaining(base).get(graph, ())]
        return min(options, key=lambda pair: self._substitutes.size(pair[1]), default=None)

    def _by_graph(self, base: Pieces) -> dict[int, list[Pieces]]:
        found: dict[int, list[Pieces]] = {}
        for other, graphs in self._substitutes.explained[base].items():
            for graph in graphs:
                found.setdefault(graph, []).append(other)
        return found

    def _find_embeddings(self, graph: Hypergraph, fixed: int, rank: int) -> list[Embedding]:
        wanted = set(self.candidates)
        return [
            found for found in self._fragmenter.embeddings(graph, rank, fixed) if found.fragment in wanted
        ]

    def _variants(self, graph: Hypergraph, rank: int, names: dict[Pieces, str]) -> list[RuleBody]:
        """The ways to replace bases in it, those that replace most first."""
        embeddings = [
            found
            for size in sorted({base[0] for base in names})
            for found in self._embeddings(graph, rank, size)
            if found.fragment in names and (not rank or len(found.edges) < len(graph.edges))
        ]
        embeddings = sorted(embeddings, key=lambda found: -len(found.edges))[:_MOST_EMBEDDINGS]
        return self._written(graph, rank, tuple((names[found.fragment], found) for found in embeddings))

    def _write(
        self, graph: Hypergraph, rank: int, named: tuple[tuple[str, Embedding], ...]
    ) -> list[RuleBody]:
        names, embeddings = {found.fragment: name for name, found in named}, [found for _, found in named]
        choices = []
        for count in range(_MOST_CHILDREN + 1):
            for chosen in combinations(embeddings, count):
                taken = frozenset[int]().union(*(found.edges for found in chosen))
                if len(taken) == sum(len(found.edges) for found in chosen):
                    choices.append((chosen, taken))
        choices.sort(key=lambda choice: -len(choice[1]))
        distinct: dict[Hashable, RuleBody] = {}
        for chosen, taken in choices:
            atoms = [NumberedAtom(*edge, False) for at, edge in enumerate(graph.edges) if at not in taken]
            atoms += [NumberedAtom(names[found.fragment], found.boundary, True) for found in chosen]
            body = compacted(range(rank), atoms)
            self._fragmenter.work += 400_000
            distinct.setdefault(canonical_key(as_graph(body, graph.directed), range(rank)), body)
            if len(distinct) == _VARIANTS:
                break
        return list(distinct.values())
