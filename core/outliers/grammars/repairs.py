"""The small changes that might turn an odd graph into an ordinary one. The one that does names the cause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, permutations
from typing import NamedTuple

from core.grammar.rules import UNKNOWN
from core.graphs.hypergraph import PLAIN_EDGE, Edge, Hypergraph

_MOST_LABELS = 10
"""Of each arity, the commonest so many are tried."""
_MOST_REPAIRS = 600


class Repair(NamedTuple):
    """The changed ``graph``, what was wrong in words, and where: ``edges`` index the original's."""

    graph: Hypergraph
    fault: str
    nodes: tuple[int, ...]
    edges: tuple[int, ...]


def usual_labels(graphs: Sequence[Hypergraph], known: Collection[tuple[str, int]]) -> dict[int, list[str]]:
    """By arity: the ``known`` labels, first those that are commonest in these graphs."""
    uses = Counter((label, len(nodes)) for graph in graphs for label, nodes in graph.edges)
    labels: dict[int, list[str]] = {}
    for label, arity in sorted(known, key=lambda terminal: (-uses[terminal], terminal)):
        if label != UNKNOWN and len(own := labels.setdefault(arity, [])) < _MOST_LABELS:
            own.append(label)
    return labels


def repairs(graph: Hypergraph, labels: dict[int, list[str]], suspects: Collection[int]) -> list[Repair]:
    """Those that keep the nodes, likeliest first. The edges in ``suspects`` are tried before the others."""
    order = sorted(range(len(graph.edges)), key=lambda edge: edge not in suspects)
    return list(islice(_repairs(graph, labels, order), _MOST_REPAIRS))


def _repairs(graph: Hypergraph, labels: dict[int, list[str]], order: Sequence[int]) -> Iterator[Repair]:
    def changed(at: int, fault: str, *instead: Edge) -> Repair:
        edges = (*graph.edges[:at], *instead, *graph.edges[at + 1 :])
        text = f"{graph.describe_edge(at)} {fault}"
        return Repair(replace(graph, edges=edges), text, graph.edges[at].nodes, (at,))

    def added(edge: Edge, fault: str) -> Repair:
        return Repair(replace(graph, edges=(*graph.edges, edge)), fault, edge.nodes, ())

    for at in order:
        yield changed(at, "is unexplained" if graph.edges[at].nodes[1:] else "should have no label")
    for at in order:
        label, nodes = graph.edges[at]
        if graph.directed and len(set(nodes)) == 2 == len(nodes):
            yield changed(at, "points the wrong way", Edge(label, nodes[::-1]))
    for at in order:
        label, nodes = graph.edges[at]
        for other in labels.get(len(nodes), ()):
            if other != label:
                expected = "no label" if other == PLAIN_EDGE else f"“{other}”"
                yield changed(at, f"stands where the grammar expects {expected}", Edge(other, nodes))
    labelled = {nodes[0] for _, nodes in graph.edges if len(nodes) == 1}
    for node in sorted(set(range(graph.node_count)) - labelled):
        for label in labels.get(1, ()):
            yield added(Edge(label, (node,)), f"the node {name_of(graph, node)} lacks the label “{label}”")
    for pair in (permutations if graph.directed else combinations)(range(graph.node_count), 2):
        for label in labels.get(2, ()):
            thing = replace(graph, edges=(Edge(label, pair),)).describe_edge(0).replace("the", "an", 1)
            yield added(Edge(label, pair), f"{thing} is missing")


def without_nodes(graph: Hypergraph) -> list[Repair]:
    """The graph without each node in turn, and without the edges at it."""
    found = []
    for gone in range(min(graph.node_count, _MOST_REPAIRS)):
        own = tuple(at for at, edge in enumerate(graph.edges) if gone in edge.nodes)
        edges = tuple(
            Edge(label, tuple(node - (node > gone) for node in nodes))
            for label, nodes in graph.edges
            if gone not in nodes
        )
        smaller = Hypergraph(graph.node_count - 1, edges, graph.directed)
        found.append(Repair(smaller, f"the node {name_of(graph, gone)} is unexplained", (gone,), own))
    return found


def name_of(graph: Hypergraph, node: int) -> object:
    return graph.node_ids[node] if graph.node_ids else node
