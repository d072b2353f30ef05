"""Reads GEXF 1.0 to 1.3, Gephi's format."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from core.errors import InputError
from core.formats.records import Item, assemble, drop_labels_that_are_ids, one_direction
from core.formats.xml_tree import FLATTENED, parse_xml, required, typed, without_prefixes

_DIRECTIONS = ("directed", "undirected", "mutual")
_BUILT_IN = ("label", "weight")


class _Declared(NamedTuple):
    name: str
    kind: str
    default: str | None


def read_gexf(content: bytes) -> Iterator[Item]:
    root = without_prefixes(parse_xml(content))
    element = root.find("graph")
    if element is None:
        raise InputError("this is not GEXF: it has no <graph> element")
    if element.get("mode") == "dynamic":
        yield "Times are left out: every node and edge is read, with the last value of each attribute."
    if element.find(".//node//node") is not None:
        yield FLATTENED
    by_gephi = root.findtext("meta/creator", "").startswith("Gephi")
    of_nodes, of_edges = (_Attributes(element, owner, by_gephi) for owner in ("node", "edge"))
    directed, edges = _edges(element, of_edges)
    name = element.get("name") or root.findtext("meta/title", "").strip()
    graph = assemble(_nodes(element, of_nodes), edges, directed=directed, about={"name": name})
    if not of_nodes.declares_label:
        drop_labels_that_are_ids(graph)
    yield graph


class _Attributes:
    """The attributes that are declared for nodes, or for edges."""

    def __init__(self, graph: Element, owner: str, by_gephi: bool) -> None:
        self.by_gephi = by_gephi
        self._declared: dict[str, _Declared] = {}
        for attribute in graph.iterfind(f"attributes[@class='{owner}']/attribute"):
            key = required(attribute, "id")
            name = attribute.get("title", key).strip()
            name = name.lower() if name.lower() in _BUILT_IN else name
            self._declared[key] = _Declared(name, attribute.get("type", ""), attribute.findtext("default"))
        self.declares_label = any(each.name == "label" for each in self._declared.values())

    def of(self, element: Element) -> dict[str, Any]:
        """A declared label is the label. The caption that every node has is then its name."""
        texts = {key: each.default for key, each in self._declared.items() if each.default is not None}
        for value in (*element.iterfind("attvalues/attvalue"), *element.iterfind("attvalue")):
            texts[value.get("for", value.get("id", "")).strip()] = value.get("value", "")  # 1.0 says id.
        data = {}
        for key, text in texts.items():
            name, kind, _ = self._declared.get(key) or (key, "double" if key == "weight" else "", None)
            if name != "networkx_key" and not (self.by_gephi and text == "null"):
                data[name] = typed(text, kind, name)
        caption = element.get("label")
        if not self.declares_label or (element.tag == "edge" and data.get("label") is None):
            data["label"] = caption
        elif caption not in (element.get("id"), data.get("label")):
            data.setdefault("name", caption)
        return data


def _nodes(graph: Element, attributes: _Attributes) -> Iterator[tuple[str, dict[str, Any]]]:
    inside = {child: node.get("id") for node in graph.iter("node") for child in node.iterfind("nodes/node")}
    origin_is_implied = attributes.by_gephi and graph.find(".//node/position") is not None
    for node in graph.iter("node"):
        data: dict[str, Any] = {"x": 0.0, "y": 0.0} if origin_is_implied else {}
        if (position := node.find("position")) is not None:
            data = {axis: typed(position.get(axis, ""), "double", axis) for axis in "xy"}
        data["pid"] = node.get("pid", inside.get(node))
        data["parents"] = [required(parent, "for") for parent in node.iterfind("parents/parent")] or None
        yield required(node, "id"), data | attributes.of(node)


def _edges(graph: Element, attributes: _Attributes) -> tuple[bool, list[tuple[str, str, dict[str, Any]]]]:
    """A mutual edge is two opposite edges in a directed graph, and one edge otherwise."""
    default = graph.get("defaultedgetype", "undirected").strip().lower()
    edges, directions = [], []
    for edge in graph.iter("edge"):
        data = {"kind": edge.get("kind"), "weight": typed(edge.get("weight", ""), "double", "weight")}
        direction = edge.get("type", default).strip().lower()
        if direction not in _DIRECTIONS:  # NetworkX writes any attribute named type here.
            data["type"], direction = edge.get("type"), default
        data |= {name: value for name, value in attributes.of(edge).items() if value is not None}
        edges.append((required(edge, "source"), required(edge, "target"), data))
        directions.append(direction)
    if any(data["weight"] is not None for *_, data in edges):
        for *_, data in edges:  # Writers leave out the default weight.
            data["weight"] = 1.0 if data["weight"] is None else data["weight"]
    directed = one_direction(
        {each == "directed" for each in directions if each != "mutual"}, default == "directed"
    )
    mutual = (edge for edge, each in zip(edges, directions, strict=True) if directed and each == "mutual")
    return directed, edges + [(target, source, data) for source, target, data in mutual if source != target]
