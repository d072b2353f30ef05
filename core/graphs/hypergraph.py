"""A graph as grammars see it: labels and structure only."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from core.errors import InputError

if TYPE_CHECKING:
    import networkx as nx

PLAIN_EDGE = "edge"
"""The label of an edge that has none."""


class Edge(NamedTuple):
    """A node label (one node), an edge (two) or a hyperedge (more)."""

    label: str
    nodes: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Hypergraph:
    """Nodes ``0 .. node_count - 1`` and a list of edges, in which loops and repeats count.

    When ``directed`` is false, edges with two nodes are unordered. All others are always ordered.
    """

    node_count: int
    edges: tuple[Edge, ...]
    directed: bool

    @classmethod
    def from_networkx(cls, graph: nx.Graph) -> Hypergraph:
        """Nodes keep their order. Edges come as node labels, then ``graph.edges``, then hyperedges."""
        index = {node: position for position, node in enumerate(graph)}
        edges = [
            Edge(str(label), (index[node],)) for node, label in graph.nodes(data="label") if label is not None
        ]
        edges += [
            Edge(PLAIN_EDGE if label is None else str(label), (index[source], index[target]))
            for source, target, label in graph.edges(data="label")
        ]
        try:
            edges += [
                Edge(str(extra.get("label", PLAIN_EDGE)), tuple(index[node] for node in extra["nodes"]))
                for extra in graph.graph.get("hyperedges", ())
            ]
        except (KeyError, TypeError, AttributeError):
            raise InputError('each hyperedge needs a "label" and a list of the graph\'s "nodes"') from None
        return cls(len(index), tuple(edges), graph.is_directed())

    def to_networkx(self) -> nx.MultiGraph:
        """Hyperedges, and any second label of a node, go in ``graph.graph["hyperedges"]``."""
        import networkx as nx

        graph = nx.MultiDiGraph() if self.directed else nx.MultiGraph()
        graph.add_nodes_from(range(self.node_count))
        for label, nodes in self.edges:
            if len(nodes) == 2:
                graph.add_edge(*nodes, **({} if label == PLAIN_EDGE else {"label": label}))
            elif len(nodes) == 1 and "label" not in graph.nodes[nodes[0]]:
                graph.nodes[nodes[0]]["label"] = label
            else:
                graph.graph.setdefault("hyperedges", []).append({"label": label, "nodes": list(nodes)})
        return graph
