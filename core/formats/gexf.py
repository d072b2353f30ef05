"""Reads GEXF, Gephi's format, with NetworkX."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from networkx.readwrite.gexf import GEXFReader

from core.errors import InputError
from core.formats.records import Item, assemble, drop_labels_that_are_ids, library_errors
from core.formats.xml_tree import one_direction, parse_xml, put_in_namespace, required


def read_gexf(content: bytes) -> Iterator[Item]:
    reader = GEXFReader()
    root = parse_xml(content)
    put_in_namespace(root, reader.NS_GEXF, {"viz": reader.NS_VIZ, "ns0": reader.NS_VIZ})
    element = root.find("{*}graph")
    if element is None:
        raise InputError("this is not GEXF: it has no <graph> element")
    if element.get("mode") == "dynamic":
        yield "Times are left out: every node and edge is read, with the last value of each attribute."
    _make_static(element, reader.python_type)
    _check_nodes(element)
    directed = _settle_direction(element)
    with library_errors("GEXF"):
        read = reader.make_graph(element)
    if len(read) < len(element.findall(".//{*}node")) or read.size() < len(element.findall(".//{*}edge")):
        raise InputError("every node must stand in one <nodes> element, and every edge in one <edges>")
    node_default, edge_default = read.graph.get("node_default", {}), read.graph.get("edge_default", {})
    graph = assemble(
        ((node, node_default | _with_position(data)) for node, data in read.nodes(data=True)),
        ((source, target, edge_default | data) for source, target, data in read.edges(data=True)),
        directed=directed,
        about={"name": read.graph.get("name")},
    )
    drop_labels_that_are_ids(graph)
    yield graph


def _make_static(graph: Element, known_types: dict[str, Any]) -> None:
    for element in list(graph.iter()):
        for name in ("mode", "start", "end"):
            element.attrib.pop(name, None)
        for spells in element.findall("{*}spells"):
            element.remove(spells)
    for attribute in graph.iterfind("{*}attributes/{*}attribute"):
        attribute.attrib.setdefault("title", required(attribute, "id"))
        if attribute.get("type") not in known_types:
            attribute.set("type", "string")
    for value in graph.iterfind(".//{*}attvalue"):
        value.attrib.setdefault("for", value.get("id", ""))  # GEXF 1.0 and 1.1 say id.


def _check_nodes(graph: Element) -> None:
    """NetworkX would merge nodes of one id, and invent those that only an edge names."""
    assemble(
        ((required(node, "id"), {}) for node in graph.iterfind(".//{*}node")),
        ((required(edge, "source"), required(edge, "target"), {}) for edge in graph.iterfind(".//{*}edge")),
        directed=True,
        about={},
    )


def _settle_direction(graph: Element) -> bool:
    """A mutual edge is two opposite edges in a directed graph, and one edge otherwise."""
    default = graph.get("defaultedgetype", "undirected").lower()
    edges = graph.findall(".//{*}edge")
    kinds = [edge.attrib.pop("type", default).lower() for edge in edges]
    directed = one_direction(
        {kind == "directed" for kind in kinds if kind != "mutual"}, default == "directed"
    )
    graph.set("defaultedgetype", "directed" if directed else "undirected")
    for edge, kind in zip(edges, kinds, strict=True):
        edge.attrib.pop("id", None)  # Parallel edges of one id would overwrite each other.
        if kind == "mutual" and directed:
            edge.set("type", kind)
    return directed


def _with_position(data: dict[str, Any]) -> dict[str, Any]:
    position = data.pop("viz", {}).get("position", {})
    return {axis: position[axis] for axis in "xy" if axis in position} | data
