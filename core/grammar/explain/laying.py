"""A derivation laid on a graph: which nodes and edges each of its steps makes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from core.grammar.derivation import Derivation
from core.grammar.forest.occurrences import Occurrence
from core.grammar.parsing.bounds import mask_of
from core.grammar.rules import Grammar
from core.graphs.canonical import canonical_order, edge_ends
from core.graphs.hypergraph import Hypergraph


class LaidStep(NamedTuple):
    """One step of a derivation: ``rule`` expands ``occurrence``, and itself makes ``edges``."""

    rule: int
    parent: int | None
    occurrence: Occurrence
    edges: tuple[int, ...]


def lay_derivation(grammar: Grammar, rules: Sequence[int], graph: Hypergraph) -> list[LaidStep]:
    """A derivation of ``graph`` in pre-order, in one of the symmetric ways that it fits."""
    derivation = Derivation.from_rules(grammar, rules)
    node_at, edge_at = _isomorphism(derivation.hypergraph, graph)
    slots, applications = derivation.slots, derivation.applications
    place = {slot: at for at, slot in enumerate(applications)}
    steps: dict[int, LaidStep] = {}
    for slot, application in reversed(applications.items()):
        _, nonterminal, external, parent = slots[slot]
        edges = tuple(edge_at[edge] for edge in application.edges)
        below = [steps[child].occurrence for child in application.children]
        occurrence = Occurrence(
            nonterminal,
            tuple(node_at[node] for node in external),
            mask_of(node_at[node] for node in application.nodes[len(external) :])
            + sum(s.node_mask for s in below),
            mask_of(edges) + sum(s.edge_mask for s in below),
        )
        steps[slot] = LaidStep(application.rule, None if parent is None else place[parent], occurrence, edges)
    return [steps[slot] for slot in applications]


def _isomorphism(source: Hypergraph, target: Hypergraph) -> tuple[dict[int, int], list[int]]:
    """Where each node and edge of ``source`` goes."""
    node_at = dict(zip(canonical_order(source), canonical_order(target), strict=True))
    unused = defaultdict(list)
    for index, (label, nodes) in reversed(list(enumerate(target.edges))):
        unused[label, edge_ends(nodes, target.directed)].append(index)
    moved = (
        (label, edge_ends(map(node_at.__getitem__, nodes), target.directed)) for label, nodes in source.edges
    )
    return node_at, [unused[edge].pop() for edge in moved]
