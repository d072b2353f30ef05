"""Places in one concrete graph, and a derivation laid on them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from core.grammar.derivation import Derivation
from core.grammar.forest.trace import Occurrence
from core.grammar.parsing.bounds import mask_of, members
from core.grammar.rules import Grammar
from core.graphs.canonical import canonical_order, edge_ends
from core.graphs.hypergraph import Edge, Hypergraph


class Site(NamedTuple):
    """A nonterminal on its ``external`` nodes, with the nodes and edges that it derives as bit masks."""

    nonterminal: str
    external: tuple[int, ...]
    node_mask: int
    edge_mask: int

    @classmethod
    def of(cls, occurrence: Occurrence) -> Site:
        return cls(occurrence.nonterminal, occurrence.external, occurrence.node_mask, occurrence.edge_mask)

    @property
    def nodes(self) -> list[int]:
        """The nodes that it creates, so not the external ones."""
        return list(members(self.node_mask))

    @property
    def edges(self) -> list[int]:
        """Indices into ``Hypergraph.edges``, which has node labels too."""
        return list(members(self.edge_mask))

    @property
    def size(self) -> int:
        return self.node_mask.bit_count() + self.edge_mask.bit_count()

    def subgraph(self, graph: Hypergraph) -> Hypergraph:
        """What it derives, with the external nodes first."""
        name = {node: place for place, node in enumerate((*self.external, *self.nodes))}
        own = (graph.edges[edge] for edge in self.edges)
        edges = tuple(Edge(label, tuple(name[node] for node in nodes)) for label, nodes in own)
        return Hypergraph(len(name), edges, graph.directed)


class LaidStep(NamedTuple):
    """One step of a derivation: ``rule`` replaces the nonterminal at ``site``, and itself makes ``edges``."""

    rule: int
    parent: int | None
    site: Site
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
        below = [steps[child].site for child in application.children]
        site = Site(
            nonterminal,
            tuple(node_at[node] for node in external),
            mask_of(node_at[node] for node in application.nodes[len(external) :])
            + sum(s.node_mask for s in below),
            mask_of(edges) + sum(s.edge_mask for s in below),
        )
        steps[slot] = LaidStep(application.rule, None if parent is None else place[parent], site, edges)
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
