"""Reads GraphML. NetworkX decodes the data; hyperedges, nested graphs and defaults are added here."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

import networkx as nx
from networkx.readwrite.graphml import GraphMLReader

from core.errors import InputError
from core.formats.records import Item, assemble, attempt, library_errors
from core.formats.xml_tree import one_direction, parse_xml, put_in_namespace, required

_NS = f"{{{GraphMLReader.NS_GRAPHML}}}"


def read_graphml(content: bytes) -> Iterator[Item]:
    root = parse_xml(content)
    put_in_namespace(root, GraphMLReader.NS_GRAPHML, {"y": GraphMLReader.NS_Y})
    elements = root.findall(f"{_NS}graph")
    if not elements:
        raise InputError("this is not GraphML: it has no <graph> element")
    keys = _Keys(root)
    for number, element in enumerate(elements, 1):
        if element.find(f".//{_NS}graph") is not None:
            yield "Nested graphs are flattened: their nodes and edges join the outer graph."
        if element.find(f".//{_NS}port") is not None:
            yield "Ports are left out: an edge joins the nodes that own them."
        yield attempt(_graph, element, keys, place=f"graph {number}")


class _Keys:
    """The declared attributes."""

    def __init__(self, root: Element) -> None:
        self._reader = GraphMLReader()
        for key in root.iter(f"{_NS}key"):
            key.attrib.setdefault("attr.name", required(key, "id"))
            if key.get("attr.type") not in self._reader.python_type:
                key.set("attr.type", "string")
        for element in (*root.iter(f"{_NS}data"), *root.iter(f"{_NS}default")):
            element.text = (element.text or "").strip() or None
        for key in root.findall(f"{_NS}key"):
            key[:] = [child for child in key if child.text]
        with library_errors("GraphML"):
            self._keys, self._defaults = self._reader.find_graphml_keys(root)

    def data(self, element: Element) -> dict[str, Any]:
        owners = (None, "all", element.tag.removeprefix(_NS))
        defaults = {
            self._keys[key]["name"]: value
            for key, value in self._defaults.items()
            if self._keys[key]["for"] in owners
        }
        with library_errors("GraphML"):
            data = defaults | self._reader.decode_data_elements(self._keys, element)
            if element.find(f"{_NS}data//{{{GraphMLReader.NS_Y}}}Geometry") is not None and "x" in data:
                data["x"], data["y"] = float(data["x"]), -float(data["y"])  # yEd's y runs downwards.
        return data


def _graph(element: Element, keys: _Keys) -> nx.Graph:
    if element.find(f".//{_NS}locator") is not None:
        raise InputError("a <locator> points to another file, and such links are not followed")
    directions = {
        edge.get("directed", str(_is_directed(graph))).strip().lower() in ("true", "1")
        for graph in element.iter(f"{_NS}graph")
        for edge in graph.findall(f"{_NS}edge")
    }
    about = keys.data(element)
    if element.get("id", "G") != "G":  # Many writers call every graph G.
        about.setdefault("name", element.get("id"))
    about["hyperedges"] = [
        keys.data(edge) | {"nodes": [required(end, "node") for end in edge.findall(f"{_NS}endpoint")]}
        for edge in element.iter(f"{_NS}hyperedge")
    ] or None
    return assemble(
        ((required(node, "id"), keys.data(node)) for node in element.iter(f"{_NS}node")),
        (
            (required(edge, "source"), required(edge, "target"), keys.data(edge))
            for edge in element.iter(f"{_NS}edge")
        ),
        directed=one_direction(directions, _is_directed(element)),
        about=about,
    )


def _is_directed(graph: Element) -> bool:
    default = graph.get("edgedefault", "undirected").strip().lower()
    if default not in ("directed", "undirected"):
        raise InputError(f'"{default[:40]}" is not an edgedefault; write "directed" or "undirected"')
    return default == "directed"
