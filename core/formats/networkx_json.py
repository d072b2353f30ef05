"""``.json`` files in NetworkX's node-link, adjacency or Cytoscape form: one graph, or a list of them."""

from collections.abc import Iterator
from typing import Any

import networkx as nx

from core.errors import InputError
from core.files import parse_json
from core.formats.jsonl import read_jsonl
from core.formats.node_link import graph_from_record
from core.formats.records import Item, assemble, attempt, check_size, library_errors


def read_json(text: str) -> Iterator[Item]:
    try:
        value = parse_json(text)
    except InputError as error:
        if "Extra data" not in error.cause:
            raise
        yield from read_jsonl(text)
        return
    if isinstance(value, dict) and str(value.get("format")).startswith("graftwork-"):
        raise InputError(f"this is a {value['format'].removeprefix('graftwork-')} file, not a file of graphs")
    if isinstance(value, dict) and "nodes" not in value:
        value = value.get("graphs", value)
    for number, record in enumerate(value if isinstance(value, list) else [value], 1):
        yield attempt(_graph, record, place=f"graph {number}")


def _graph(record: Any) -> nx.Graph:
    if not isinstance(record, dict) or not record.keys() & {"adjacency", "elements"}:
        return graph_from_record(record)
    with library_errors("NetworkX JSON"):
        if "adjacency" in record:
            check_size(len(record["nodes"]), sum(map(len, record["adjacency"])) // 2)
            read = nx.adjacency_graph(record)
            nodes, edges = read.nodes(data=True), read.edges(data=True)
            return assemble(nodes, edges, directed=read.is_directed(), about=read.graph)
        parts = {
            part: [item["data"] for item in record["elements"].get(part, ())] for part in ("nodes", "edges")
        }
        for node in parts["nodes"]:  # NetworkX writes the id as text, and its edges name the value.
            node["id"] = node.pop("value") if str(node.get("value")) == node["id"] else node["id"]
        about = {"directed": record.get("directed", False), "graph": dict(record.get("data") or {})}
    return graph_from_record({"multigraph": False} | about | parts)
