"""Writes GraphML. NetworkX's writer cannot write hyperedges, and refuses attributes that are lists."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from core.errors import InputError
from core.graphs.conversions import Record, node_names

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TYPES = {bool: "boolean", int: "long", float: "double"}
_STRUCTURE = {
    "graph": ("hyperedges",),
    "node": ("id",),
    "edge": ("source", "target", "key"),
    "hyperedge": ("nodes",),
}


class _Keys:
    """One key for each attribute, of a type that holds all its values."""

    def __init__(self) -> None:
        self._ids: dict[tuple[str, str], str] = {}
        self._types: dict[tuple[str, str], set[str]] = {}

    def data(self, owner: str, item: Record) -> str:
        elements = []
        for name, value in item.items():
            if name not in _STRUCTURE[owner] and value is not None:
                value = value.tolist() if hasattr(value, "tolist") else value  # NumPy's numbers and arrays.
                key = self._ids.setdefault((owner, name), f"d{len(self._ids)}")
                self._types.setdefault((owner, name), set()).add(_TYPES.get(type(value), "string"))
                text = value if isinstance(value, str) else json.dumps(value, default=str)
                elements.append(f'<data key="{key}">{escape(_checked(text), {chr(13): "&#13;"})}</data>')
        return "".join(elements)

    def declarations(self) -> Iterator[str]:
        for (owner, name), key in self._ids.items():
            types = self._types[owner, name]
            kind = min(types) if len(types) == 1 or types == {"long", "double"} else "string"
            yield f'  <key id="{key}" for="{owner}" attr.name={_quoted(name)} attr.type="{kind}"/>\n'


def graphml_parts(records: Iterable[Record]) -> Iterator[str]:
    keys = _Keys()
    graphs = ["".join(_graph(record, keys)) for record in records]
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    yield from keys.declarations()
    yield from graphs
    yield "</graphml>\n"


def _graph(record: Record, keys: _Keys) -> Iterator[str]:
    name = {node: _quoted(text) for node, text in node_names(record).items()}
    yield f'  <graph edgedefault="{"directed" if record["directed"] else "undirected"}">'
    yield keys.data("graph", record["graph"]) + "\n"
    for node in record["nodes"]:
        yield f"    <node id={name[repr(node['id'])]}>{keys.data('node', node)}</node>\n"
    for edge in record["edges"]:
        ends = f"source={name[repr(edge['source'])]} target={name[repr(edge['target'])]}"
        yield f"    <edge {ends}>{keys.data('edge', edge)}</edge>\n"
    for edge in record["graph"].get("hyperedges", ()):
        ends = "".join(f"<endpoint node={name[repr(node)]}/>" for node in edge["nodes"])
        yield f"    <hyperedge>{keys.data('hyperedge', edge)}{ends}</hyperedge>\n"
    yield "  </graph>\n"


def _checked(text: str) -> str:
    if found := _NOT_XML.search(text):
        raise InputError(
            f"XML cannot hold the character U+{ord(found[0]):04X} in {text[:40]!r}; write .jsonl"
        )
    return text


def _quoted(value: Any) -> str:
    return quoteattr(_checked(str(value)))
