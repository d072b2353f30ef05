"""Cytoscape's JSON, as the desktop program, Cytoscape.js and NetworkX write it."""

from typing import Any

import networkx as nx

from core.errors import InputError
from core.formats.records import assemble, one_direction

_BOOKKEEPING = ("SUID", "selected")


def is_element(value: Any) -> bool:
    """Whether it is a node or an edge, which keeps its id among its data."""
    return (
        isinstance(value, dict)
        and isinstance(value.get("data"), dict)
        and not value.keys() & {"elements", "nodes", "id"}
    )


def is_cytoscape(record: dict[str, Any]) -> bool:
    nodes = record.get("nodes")
    return "elements" in record or (isinstance(nodes, list) and bool(nodes) and is_element(nodes[0]))


def cytoscape_graph(record: dict[str, Any]) -> nx.Graph:
    """Edges run from source to target, unless the file says that they are undirected."""
    nodes, edges = _grouped(record.get("elements", record))
    by_networkx = "multigraph" in record
    named = [_node(node, position, by_networkx) for position, node in enumerate(nodes)]
    spelled = {str(name): name for name, _ in named}  # Cytoscape.js reads every id as text.
    directed, directions, joined = record.get("directed", True), set(), []
    if directed not in (True, False):
        raise InputError('"directed" must be true or false, without quotes')
    for edge in edges:
        data = _own(edge["data"])
        if not {"source", "target"} <= data.keys():
            raise InputError('an edge needs a "source" and a "target"')
        ends = [data.pop("source"), data.pop("target")]
        data.pop("key" if by_networkx else "id", None)
        is_stated = not by_networkx and isinstance(data.get("directed"), bool)
        directions.add(data.pop("directed") if is_stated else bool(directed))
        source, target = ends if by_networkx else (spelled.get(str(end), end) for end in ends)
        joined.append((source, target, data))
    about = _own(dict(record.get("data") or {}))
    return assemble(named, joined, directed=one_direction(directions, directed), about=about)


def _grouped(elements: Any) -> tuple[list[Any], list[Any]]:
    if isinstance(elements, dict):
        return list(elements.get("nodes", ())), list(elements.get("edges", ()))
    nodes, edges = list[Any](), list[Any]()
    for element in elements:
        has_ends = {"source", "target"} <= element["data"].keys()
        (edges if element.get("group", "edges" if has_ends else "nodes") == "edges" else nodes).append(
            element
        )
    return nodes, edges


def _node(node: dict[str, Any], position: int, by_networkx: bool) -> tuple[Any, dict[str, Any]]:
    data = _own(node["data"])
    name = data.pop("id", f"node {position + 1}")
    if by_networkx and "value" in data:  # Its edges name the value.
        name = data.pop("value")
    if by_networkx and data.get("name") == str(name):
        del data["name"]
    if place := node.get("position"):
        data = {"x": float(place["x"]), "y": -float(place["y"])} | data  # Cytoscape's y runs downwards.
    return name, data


def _own(data: dict[str, Any]) -> dict[str, Any]:
    """Without the desktop program's bookkeeping, which a mixture would take for measurements."""
    if "SUID" not in data:
        return dict(data)
    copies = {f"shared_{name}" for name, value in data.items() if data.get(f"shared_{name}") == value}
    return {
        name: value
        for name, value in data.items()
        if name not in (*_BOOKKEEPING, *copies) and not name.startswith("__")
    }
