"""One graph in NetworkX's node-link form."""

from collections.abc import Hashable
from typing import Any

import networkx as nx

from core import limits
from core.errors import InputError


def graph_from_record(record: Any) -> nx.Graph:
    """As ``networkx.node_link_graph``, but mistakes are named and a repeated edge is never dropped."""
    if not isinstance(record, dict) or "nodes" not in record:
        raise InputError('a graph is a JSON object with "nodes" and "edges"')
    if "edges" not in record and "links" not in record and record["nodes"]:
        raise InputError('this graph has no "edges" list; write "edges": [] for a graph without any')
    nodes = _objects(record, "nodes", limits.GRAPH_NODES)
    edges = _objects(record, "edges" if "edges" in record else "links", limits.GRAPH_EDGES)
    directed, multigraph = _flag(record, "directed", False), _flag(record, "multigraph", True)
    attributes = record.get("graph") or {}
    if not isinstance(attributes, dict):
        raise InputError('"graph" must be an object')

    named: dict[Hashable, dict[str, Any]] = {}
    for position, node in enumerate(nodes):
        name = _node_name(node.get("id", position))
        if name in named:
            raise InputError(f"node {name!r} is listed twice")
        named[name] = {key: value for key, value in node.items() if key != "id"}
    ends = [(_end(edge, "source", named), _end(edge, "target", named)) for edge in edges]
    if not multigraph:
        multigraph = len(set(ends if directed else map(frozenset, ends))) < len(ends)

    graph = [[nx.Graph, nx.MultiGraph], [nx.DiGraph, nx.MultiDiGraph]][directed][multigraph]()
    graph.graph.update(attributes)
    graph.add_nodes_from(named.items())
    structural = ("source", "target", "key") if multigraph else ("source", "target")
    for (source, target), edge in zip(ends, edges, strict=True):
        data = {key: value for key, value in edge.items() if key not in structural}
        if multigraph:
            key = _node_name(edge["key"]) if edge.get("key") is not None else None
            key = graph.add_edge(source, target, None if graph.has_edge(source, target, key) else key)
            graph[source][target][key].update(data)
        else:
            graph.add_edges_from([(source, target, data)])
    if "hyperedges" in attributes:
        graph.graph["hyperedges"] = [
            _hyperedge(extra, named) for extra in _objects(attributes, "hyperedges", limits.GRAPH_EDGES)
        ]
    return graph


def graph_to_record(graph: nx.Graph) -> dict[str, Any]:
    return nx.node_link_data(graph, edges="edges")


def _objects(record: dict[str, Any], key: str, limit: int) -> list[dict[str, Any]]:
    items = record.get(key, [])
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InputError(f'"{key}" must be a list of objects')
    if len(items) > limit:
        raise InputError(f"this graph has {len(items):,} {key}, past the limit of {limit:,}")
    return items


def _flag(record: dict[str, Any], key: str, default: bool) -> bool:
    value = record.get(key, default)
    if value not in (True, False):
        raise InputError(f'"{key}" must be true or false, without quotes')
    return bool(value)


def _node_name(value: Any) -> Hashable:
    if isinstance(value, list):
        return tuple(map(_node_name, value))
    if value is None or isinstance(value, dict):
        raise InputError("an id must be a number or a string")
    return value


def _listed(value: Any, named: dict[Hashable, Any], owner: str) -> Hashable:
    name = _node_name(value)
    if name not in named:
        raise InputError(f'{owner} touches node {name!r}, which is not in "nodes"')
    return name


def _end(edge: dict[str, Any], key: str, named: dict[Hashable, Any]) -> Hashable:
    if key not in edge:
        raise InputError(f'an edge has no "{key}"')
    return _listed(edge[key], named, "an edge")


def _hyperedge(extra: dict[str, Any], named: dict[Hashable, Any]) -> dict[str, Any]:
    if not isinstance(extra.get("nodes"), list) or not extra["nodes"]:
        raise InputError('a hyperedge needs a list of one or more "nodes"')
    return {**extra, "nodes": [_listed(node, named, "a hyperedge") for node in extra["nodes"]]}
