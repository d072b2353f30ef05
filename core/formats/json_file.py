"""``.json`` files as NetworkX, Cytoscape and Gephi write them: one graph, or a list of them."""

from collections.abc import Iterator
from typing import Any

import networkx as nx

from core.errors import InputError
from core.files import parse_json
from core.formats.cytoscape import cytoscape_graph, is_cytoscape, is_element
from core.formats.foreign_grammars import refuse_fggs
from core.formats.jsonl import read_jsonl
from core.formats.node_link import graph_from_record
from core.formats.records import Item, assemble, attempt, check_size, library_errors, one_direction


def read_json(text: str) -> Iterator[Item]:
    try:
        value = parse_json(text)
    except InputError as error:
        if "Extra data" not in error.cause:
            raise
        yield from read_jsonl(text)
        return
    refuse_fggs(value)
    if isinstance(value, dict) and str(value.get("format")).startswith("graftwork-"):
        raise InputError(f"this is a {value['format'].removeprefix('graftwork-')} file, not a file of graphs")
    if isinstance(value, dict) and "nodes" not in value:
        value = value.get("graphs", value)
    if isinstance(value, list) and value and is_element(value[0]):
        value = {"elements": value}
    for number, record in enumerate(value if isinstance(value, list) else [value], 1):
        yield attempt(_graph, record, place=f"graph {number}")


def _graph(record: Any) -> nx.Graph:
    if not isinstance(record, dict):
        return graph_from_record(record)
    if is_cytoscape(record):
        with library_errors("Cytoscape JSON"):
            return cytoscape_graph(record)
    if "adjacency" in record:
        with library_errors("NetworkX JSON"):
            return _adjacency_graph(record)
    nodes = record.get("nodes")
    if (
        isinstance(nodes, list)
        and nodes
        and all(isinstance(n, dict) and "key" in n and "id" not in n for n in nodes)
    ):
        with library_errors("Graphology JSON"):
            return _graphology_graph(record)
    return graph_from_record(record)


def _adjacency_graph(record: dict[str, Any]) -> nx.Graph:
    check_size(len(record["nodes"]), sum(map(len, record["adjacency"])) // 2)
    read = nx.adjacency_graph(record)
    return assemble(
        read.nodes(data=True), read.edges(data=True), directed=read.is_directed(), about=read.graph
    )


def _graphology_graph(record: dict[str, Any]) -> nx.Graph:
    """The form of Gephi's JSON export."""
    edges, directed = record.get("edges", ()), record.get("options", {}).get("type") != "undirected"
    return assemble(
        ((str(node["key"]), node.get("attributes", {})) for node in record["nodes"]),
        ((str(edge["source"]), str(edge["target"]), edge.get("attributes", {})) for edge in edges),
        directed=one_direction({directed and not edge.get("undirected") for edge in edges}, directed),
        about=record.get("attributes", {}),
    )
