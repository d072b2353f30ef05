"""Reads GraphML, with hyperedges, nested graphs, and the labels and positions of yEd's drawings."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import networkx as nx

from core.errors import InputError
from core.formats.records import Item, assemble, attempt, one_direction
from core.formats.xml_tree import FLATTENED, parse_xml, required, typed, without_prefixes

_OWNERS = ("graph", "node", "edge", "hyperedge")
_LABELS = ("label", "edge label", "labelv", "labele")
"""Gephi and TinkerPop have names of their own for the label."""


def read_graphml(content: bytes) -> Iterator[Item]:
    root = without_prefixes(parse_xml(content))
    elements = root.findall("graph")
    if not elements:
        raise InputError("this is not GraphML: it has no <graph> element")
    shared = root.findall("key")
    keys = _DeclaredKeys(shared)
    for number, element in enumerate(elements, 1):
        if element.find(".//graph") is not None:
            yield FLATTENED
        if element.find(".//port") is not None:
            yield "Ports are left out: an edge joins the nodes that own them."
        if own := element.findall(".//key"):
            keys = _DeclaredKeys(shared + own)
        yield attempt(_graph, element, keys, place=f"graph {number}")


class _Key(NamedTuple):
    name: str
    kind: str


class _DeclaredKeys:
    """The declared attributes. Gephi may give a node's key and an edge's the same id."""

    def __init__(self, elements: list[Element]) -> None:
        self._by_id: dict[str, _Key] = {}
        self._by_owner: dict[tuple[str, str], _Key] = {}
        self._defaults: dict[str, dict[str, Any]] = defaultdict(dict)
        labelled = {
            key.get("for", "all") for key in elements if key.get("attr.name", key.get("id")) == "label"
        }
        for element in elements:
            key_id, owner = required(element, "id"), element.get("for", "all")
            name = element.get("attr.name", key_id)
            if name.lower() in _LABELS and not labelled & {owner, "all"}:
                name = "label"
            key = self._by_id[key_id] = _Key(name, element.get("attr.type", ""))
            default = typed(element.findtext("default", ""), key.kind, name)
            for each in _OWNERS if owner == "all" else [owner]:
                self._by_owner[each, key_id] = key
                if default is not None:
                    self._defaults[each][name] = default

    def data(self, element: Element) -> dict[str, Any]:
        """What is declared counts for more than what is drawn, and that for more than a default."""
        drawn: dict[str, Any] = {}
        given = {}
        for data in element.iterfind("data"):
            key_id = required(data, "key")
            name, kind = self._by_owner.get((element.tag, key_id)) or self._by_id.get(key_id) or (key_id, "")
            if len(data):
                drawn |= _drawn(data)
            else:
                given[name] = typed(data.text or "", kind, name)
        if given.get("label") is not None and drawn.get("label", given["label"]) != given["label"]:
            drawn["name"] = drawn["label"]
        given = {name: value for name, value in given.items() if value is not None or name not in drawn}
        return self._defaults[element.tag] | drawn | given


def _drawn(data: Element) -> dict[str, Any]:
    """yEd's drawing of a node or an edge, in any style. A group has one drawing open and one closed."""
    drawing = data
    if (choices := data.find("*/Realizers")) is not None and len(choices):
        drawing = choices[-1 if choices.get("active") == "1" else 0]
    texts = (_text(label) for label in drawing.iter() if label.tag in ("NodeLabel", "EdgeLabel", "Label"))
    found: dict[str, Any] = {
        "label" if number == 1 else f"label_{number}": text
        for number, text in enumerate(filter(None, texts), 1)
    }
    for box in (*drawing.iter("Geometry"), *drawing.findall("RectD"))[:1]:
        x, y = (typed(box.get(axis, box.get(axis.upper(), "0")), "double", axis) for axis in "xy")
        found |= {"x": x, "y": y and -y}  # yEd's y runs downwards.
    for path, name in (("GenericNode", "configuration"), ("*/Shape", "type")):
        if (style := data.find(path)) is not None:
            found["shape_type"] = style.get(name)
    return found


def _text(label: Element) -> str:
    """yEd Live keeps the text in an attribute or an element of its own."""
    direct = "".join(filter(None, (label.text, *(child.tail for child in label))))
    return (label.get("Text") or label.findtext("Label.Text") or direct).strip()


def _graph(element: Element, keys: _DeclaredKeys) -> nx.Graph:
    if element.find(".//locator") is not None:
        raise InputError("a <locator> points to another file, and such links are not followed")
    directions = {
        _edge_is_directed(edge, graph) for graph in element.iter("graph") for edge in graph.findall("edge")
    }
    about = keys.data(element)
    if element.get("id", "G") != "G":  # Many writers call every graph G.
        about.setdefault("name", element.get("id"))
    about["hyperedges"] = [
        {name: value for name, value in keys.data(edge).items() if value is not None}
        | {"nodes": [required(end, "node") for end in edge.findall("endpoint")]}
        for edge in element.iter("hyperedge")
    ] or None
    return assemble(
        ((required(node, "id"), keys.data(node)) for node in element.iter("node")),
        (
            (required(edge, "source"), required(edge, "target"), keys.data(edge))
            for edge in element.iter("edge")
        ),
        directed=one_direction(directions, _is_directed(element)),
        about=about,
    )


def _edge_is_directed(edge: Element, graph: Element) -> bool:
    if "directed" in edge.attrib:
        return edge.attrib["directed"].strip().lower() in ("true", "1")
    said = edge.get("type")  # Gephi's way.
    return said == "directed" if said in ("directed", "undirected") else _is_directed(graph)


def _is_directed(graph: Element) -> bool:
    default = graph.get("edgedefault", "undirected").strip().lower()
    if default not in ("directed", "undirected"):
        raise InputError(f'"{default[:40]}" is not an edgedefault; write "directed" or "undirected"')
    return default == "directed"
