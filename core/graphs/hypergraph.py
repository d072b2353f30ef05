"""A graph as grammars see it: labels, structure, and attributes that a grammar may declare as numbers."""

from __future__ import annotations

import unicodedata
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from core.errors import InputError

if TYPE_CHECKING:
    import networkx as nx

PLAIN_EDGE = "edge"
"""The label of an edge that has none."""


def composed(label: object) -> str:
    """A label as text in Unicode's normal form C, so that é equals e followed by a combining accent."""
    return unicodedata.normalize("NFC", str(label))


class Edge(NamedTuple):
    """A node label (one node), an edge (two) or a hyperedge (more)."""

    label: str
    nodes: tuple[int, ...]


class Attribute(NamedTuple):
    """A named value on ``Hypergraph.edges[edge]``. A node's attributes lie on its labels."""

    edge: int
    name: str
    value: float | str


@dataclass(frozen=True, slots=True)
class Hypergraph:
    """Nodes ``0 .. node_count - 1`` and a list of edges, in which loops and repeats count.

    When ``directed`` is false, edges with two nodes are unordered. All others are always ordered.
    ``node_ids`` and ``name`` are as in the graph's file, for messages.
    """

    node_count: int
    edges: tuple[Edge, ...]
    directed: bool
    attributes: tuple[Attribute, ...] = field(default=(), repr=False)
    node_ids: tuple[Hashable, ...] = field(default=(), compare=False, repr=False)
    name: str = field(default="", compare=False, repr=False)

    @classmethod
    def from_networkx(cls, graph: nx.Graph) -> Hypergraph:
        """Nodes keep their order. Edges come as node labels, then ``graph.edges``, then hyperedges."""
        index = {node: position for position, node in enumerate(graph)}
        edges: list[Edge] = []
        attributes: list[Attribute] = []

        def add(nodes: tuple[int, ...], data: Mapping[Any, Any]) -> None:
            label = data.get("label")
            if len(data) > ("label" in data):
                attributes.extend(
                    Attribute(
                        len(edges), composed(name), value if type(value) in (int, float) else str(value)
                    )
                    for name, value in data.items()
                    if value is not None and name not in ("label", "nodes")
                )
            edges.append(Edge(PLAIN_EDGE if label is None else composed(label), nodes))

        for node, data in graph.nodes(data=True):
            if data.get("label") is not None:
                add((index[node],), data)
        for source, target, data in graph.edges(data=True):
            add((index[source], index[target]), data)
        try:
            for extra in graph.graph.get("hyperedges", ()):
                nodes = tuple(index[node] for node in extra["nodes"])
                inherited = graph.nodes[extra["nodes"][0]] if len(nodes) == 1 else {}
                add(nodes, {**inherited, "label": None, **extra})
        except (KeyError, TypeError, AttributeError):
            raise InputError('each hyperedge needs a "label" and a list of the graph\'s "nodes"') from None
        ids = () if all(node == position for node, position in index.items()) else tuple(index)
        return cls(len(index), tuple(edges), graph.is_directed(), tuple(attributes), ids, str(graph.name))

    def to_networkx(self) -> nx.MultiGraph:
        """Hyperedges, and any second label of a node, go in ``graph.graph["hyperedges"]``."""
        import networkx as nx

        graph = nx.MultiDiGraph() if self.directed else nx.MultiGraph()
        graph.add_nodes_from(range(self.node_count))
        data: dict[int, dict[str, Any]] = {}
        for at, name, value in self.attributes:
            data.setdefault(at, {})[name] = value
        for at, (label, nodes) in enumerate(self.edges):
            own = {"label": label, **data.get(at, {})}
            if len(nodes) == 2:
                key = graph.add_edge(*nodes)
                graph.edges[*nodes, key].update(data.get(at, {}) if label == PLAIN_EDGE else own)
            elif len(nodes) == 1 and "label" not in graph.nodes[nodes[0]]:
                graph.nodes[nodes[0]].update(own)
            else:
                graph.graph.setdefault("hyperedges", []).append(own | {"nodes": list(nodes)})
        return graph

    def describe_edge(self, edge: int) -> str:
        """For messages, as in: the edge “wire” from a to b."""
        label, nodes = self.edges[edge]
        ids = [str(self.node_ids[node] if self.node_ids else node) for node in nodes]
        if len(nodes) == 1:
            return f"the node {ids[0]} labelled “{label}”"
        if len(nodes) != 2:
            return f"the hyperedge “{label}” on {', '.join(ids)}"
        ends = f"from {ids[0]} to {ids[1]}" if self.directed else f"between {ids[0]} and {ids[1]}"
        return f"the edge {ends}" if label == PLAIN_EDGE else f"the edge “{label}” {ends}"
