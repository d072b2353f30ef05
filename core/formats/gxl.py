"""GXL graphs, and the CXL lists in which the IAM database names them and their classes."""

from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any
from xml.etree.ElementTree import Element

import networkx as nx

from core.errors import InputError
from core.formats.records import Item, assemble, one_direction
from core.formats.xml_tree import parse_xml, required

_LISTS = {"seq", "tup", "set", "bag"}


def read_gxl(content: bytes) -> Iterator[nx.Graph | InputError]:
    """Yield each graph of a GXL file, or the reason why it cannot be read."""
    try:
        root = parse_xml(content)
    except InputError as error:
        yield error
        return
    elements = [root] if root.tag == "graph" else root.findall("graph")
    if not elements:
        yield InputError("this is not GXL: it has no <graph> element")
    for number, element in enumerate(elements, 1):
        try:
            yield _graph(element)
        except InputError as error:
            error.place = f"graph {number}"
            yield error


def read_cxl(content: bytes, read_listed: Callable[[str], bytes]) -> Iterator[Item]:
    """Yield the graphs that a CXL list names. ``read_listed`` reads a path relative to the list.

    IAM's fingerprints are undirected, but are stored as directed with each edge written both ways. A list in
    which every graph is like that is read as undirected.
    """
    records = list(_listed_graphs(content, read_listed))
    graphs = [record for record in records if not isinstance(record, InputError)]
    both_ways = all(map(_has_each_edge_both_ways, graphs)) and any(graph.edges for graph in graphs)
    if both_ways:
        yield "Every edge is written both ways, so the graphs are read as undirected, with one copy of each."
    for record in records:
        yield _one_way(record) if both_ways and not isinstance(record, InputError) else record


def _has_each_edge_both_ways(graph: nx.Graph) -> bool:
    simple = graph.is_directed() and not graph.is_multigraph()
    return simple and all(graph.has_edge(target, source) for source, target in graph.edges)


def _one_way(graph: nx.Graph) -> nx.Graph:
    """Keep the copy of each edge with the larger numbers, a choice that does not depend on node names."""

    def numbers(edge: tuple[str, str, dict[str, Any]]) -> list[float]:
        return [value for value in edge[2].values() if isinstance(value, int | float)]

    undirected = nx.create_empty_copy(graph).to_undirected()
    undirected.add_edges_from(sorted(graph.edges(data=True), key=numbers))
    return undirected


def _listed_graphs(content: bytes, read_listed: Callable[[str], bytes]) -> Iterator[nx.Graph | InputError]:
    try:
        entries = [element for element in parse_xml(content).iter() if "file" in element.attrib]
    except InputError as error:
        yield error
        return
    for number, entry in enumerate(entries, 1):
        name = PurePosixPath(entry.attrib["file"].strip().replace("\\", "/"))
        try:
            if name.is_absolute() or ".." in name.parts or ":" in str(name):
                raise InputError("a listed file must lie in the list's folder, or below it")
            records = list(read_gxl(read_listed(str(name))))
        except InputError as error:
            records = [InputError(error.cause)]
        for record in records:
            if isinstance(record, InputError):
                record.place = f"entry {number} ({name})"
            else:
                record.graph["name"] = name.stem
                if class_name := entry.get("class", "").strip():
                    record.graph["class"] = class_name
            yield record


def _graph(element: Element) -> nx.Graph:
    mode = element.get("edgemode", "directed").strip().lower()
    if mode not in ("directed", "undirected", "defaultdirected", "defaultundirected"):
        raise InputError(f'"{mode}" is not an edgemode; write "directed" or "undirected"')
    if element.find("*/graph") is not None:
        raise InputError("graphs nested in nodes or edges are not supported")
    by_default = "false" if mode.endswith("undirected") else "true"
    edges = element.findall("edge")
    directions = {edge.get("isdirected", by_default).strip().lower() == "true" for edge in edges}
    attributes = ({"name": element.get("id")} if "id" in element.attrib else {}) | _attributes(element)
    if relations := element.findall("rel"):
        attributes["hyperedges"] = [
            _attributes(rel) | {"nodes": [required(end, "target") for end in rel.findall("relend")]}
            for rel in relations
        ]
    return assemble(
        ((required(node, "id"), _attributes(node)) for node in element.findall("node")),
        ((required(edge, "from"), required(edge, "to"), _attributes(edge)) for edge in edges),
        directed=one_direction(directions, by_default == "true"),
        about=attributes,
    )


def _attributes(element: Element) -> dict[str, Any]:
    attributes = {}
    for attr in element.findall("attr"):
        name = required(attr, "name")
        for value in attr:
            if value.tag.lower() in _LISTS:
                leaves = (item for item in value.iter() if item.tag.lower() not in _LISTS)
                attributes[name] = [_value(item, name) for item in leaves]
            elif value.tag not in ("attr", "type"):
                attributes[name] = _value(value, name)
    return attributes


def _value(element: Element, name: str) -> Any:
    """IAM also writes <Integer> and <String>, pads its strings, and has protein sequences in <int>."""
    tag, text = element.tag.lower(), (element.text or "").strip()
    if tag in ("bool", "boolean"):
        return text.lower() in ("true", "1")
    if tag not in ("int", "integer", "long", "float", "double"):
        return element.get("xlink:href", text)
    try:
        return int(text) if tag not in ("float", "double") and text.lstrip("+-").isdigit() else float(text)
    except ValueError:
        if not text or text.isalpha():
            return text
        raise InputError(f"{text[:40]!r} in the attribute {name!r} is not a number") from None
