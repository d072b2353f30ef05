"""The quicker grammars that classification tries first.

A counted grammar makes a known ring system with one rule. It can also build any ring system node by node,
through nonterminals of rank 2 and more. Those derivations take nearly all of the parser's time, and for a
graph that does not need them they have almost none of its probability. So the rules are first tried without
nonterminals of rank above 1, then without those above 2, and only then all together.

With rank 1 alone, no cycle can be shared among rules. A rule with three fused rings then fits only the graphs
that have just those, so the other graphs are parsed without it.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import networkx as nx
import numpy as np

from core.classifying.normalising import Normaliser
from core.grammar.forest.arrays import Values
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph

_RANKS = 1, 2
_SMALL_RULES = 50
"""A grammar with at most so many rules for each class is always parsed whole."""
_LEAST_KEPT = 0.3
"""The rules of one rank must have this share of each class's probability. A fallback has 0.25 at most."""
_FUSED_CYCLES = 3

_RingSystems = frozenset[Hashable]


class Narrowed(NamedTuple):
    """A model's rules at these ``indices`` as a ``grammar``. Their ``weights`` may add up to less than 1."""

    grammar: Grammar
    weights: Values
    indices: Sequence[int]
    whole: bool


def attempts(
    model: Grammar, waiting: Mapping[int, Hypergraph], *, exact: bool
) -> Iterator[tuple[Narrowed, list[int]]]:
    """Grammars to try, narrowest first, with the graphs for each. The last is the whole model's rules.

    The caller takes each graph out of ``waiting`` once it is settled.
    """
    sizes = {len(model.rules)}
    for rank in () if exact or len(model.rules) <= _SMALL_RULES * len(_choices(model)) else _RANKS:
        kept = (index for index, rule in enumerate(model.rules) if len(rule.external) <= rank)
        part = _narrowed(model, kept) if waiting else None
        if part and len(part.indices) not in sizes and _keeps_enough(part):
            sizes.add(len(part.indices))
            for own, graphs in _by_ring_systems(model, part, waiting) if rank == 1 else [(part, waiting)]:
                known = own.grammar.terminals  # A label that only other rules name must not become `?`.
                if able := [
                    g for g in graphs if all((e.label, len(e.nodes)) in known for e in waiting[g].edges)
                ]:
                    yield own, able
    if waiting:
        yield Narrowed(model.rules_alone, np.array(model.weights), range(len(model.rules)), True), [*waiting]


def _choices(grammar: Grammar) -> list[int]:
    return list(grammar.alternatives[grammar.start])


def _narrowed(model: Grammar, indices: Iterable[int]) -> Narrowed | None:
    """Those of these rules that can finish a derivation, or None if that loses a class."""
    allowed = {index: model.rules[index] for index in indices}
    kept: list[int] = []
    finishing: set[str] = set()
    while ready := [i for i, rule in allowed.items() if all(c.label in finishing for c in rule.children)]:
        kept += ready
        finishing.update(allowed.pop(index).left for index in ready)
    if not set(_choices(model)) <= set(kept):
        return None
    kept.sort()
    grammar = Grammar(tuple(model.rules[index] for index in kept), model.directed)
    return Narrowed(grammar, np.array(model.weights)[kept], kept, whole=False)


def _keeps_enough(part: Narrowed) -> bool:
    logs = np.log(np.maximum(part.weights, np.finfo(float).tiny))
    found = Normaliser(part.grammar).normalised(logs)
    kept = (found.log_total + found.log_weights - logs)[_choices(part.grammar)] if found else [-math.inf]
    return bool(min(kept) > math.log(_LEAST_KEPT))


def _ring_systems(edges: Iterable[tuple[str, Sequence[Hashable]]]) -> _RingSystems:
    """The size and edge labels of each biconnected part that has several cycles."""
    labels: dict[frozenset[Hashable], set[str]] = defaultdict(set)
    for label, nodes in edges:
        if len(nodes) == len(set(nodes)) == 2:
            labels[frozenset(nodes)].add(label)
    found = set()
    if len(labels) > _FUSED_CYCLES + 2:
        for links in nx.biconnected_component_edges(nx.Graph(list(map(tuple, labels)))):
            if len(links) - (size := len({node for link in links for node in link})) + 1 >= _FUSED_CYCLES:
                found.add((size, *sorted(label for link in links for label in labels[frozenset(link)])))
    return frozenset(found)


def _by_ring_systems(
    model: Grammar, part: Narrowed, graphs: Mapping[int, Hypergraph]
) -> Iterator[tuple[Narrowed, Iterable[int]]]:
    rules = {i: _ring_systems((a.label, a.nodes) for a in model.rules[i].terminals) for i in part.indices}
    made, groups = frozenset[Hashable]().union(*rules.values()), defaultdict(list)
    for g, graph in graphs.items():
        groups[_ring_systems(graph.edges)].append(g)
    for systems, members in groups.items():
        if systems <= made and (own := _narrowed(model, (i for i in rules if rules[i] <= systems))):
            yield own, members
