"""A nonterminal at one place in one graph, as opposed to a chart item, which is a class of such places."""

from typing import NamedTuple

from core.grammar.parsing.bounds import members
from core.graphs.hypergraph import Edge, Hypergraph


class Occurrence(NamedTuple):
    """A nonterminal on its ``external`` nodes, with the nodes and edges that it derives as bit masks."""

    nonterminal: str
    external: tuple[int, ...]
    node_mask: int
    edge_mask: int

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
