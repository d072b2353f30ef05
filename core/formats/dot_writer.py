"""Writes Graphviz's DOT, for drawing: structure and labels."""

import re
from collections.abc import Iterable, Iterator

from core.graphs.conversions import Record

# Graphviz expands \N and its like, and HTML entities, even inside quotes.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff]")


def dot_parts(records: Iterable[Record]) -> Iterator[str]:
    for number, record in enumerate(records, 1):
        yield from _graph(record, number)


def _graph(record: Record, number: int) -> Iterator[str]:
    """Other attributes are left out, since Graphviz would obey those named image, URL or color."""
    kind, arrow = ("digraph", "->") if record["directed"] else ("graph", "--")
    name = {repr(node["id"]): f"n{position}" for position, node in enumerate(record["nodes"])}
    yield f"{kind} {_quoted(record['graph'].get('name', f'graph {number}'))} {{\n"
    if "class" in record["graph"]:
        yield f"  comment={_quoted('class ' + str(record['graph']['class']))};\n"
    for node in record["nodes"]:
        yield f"  {name[repr(node['id'])]} [label={_label(node)}];\n"
    for edge in record["edges"]:
        label = "" if edge.get("label") is None else f" [label={_label(edge)}]"
        yield f"  {name[repr(edge['source'])]} {arrow} {name[repr(edge['target'])]}{label};\n"
    for position, edge in enumerate(record["graph"].get("hyperedges", ())):
        yield f"  h{position} [shape=box, label={_label(edge)}];\n"
        for order, node in enumerate(edge["nodes"], 1):
            yield f"  h{position} {arrow} {name[repr(node)]} [label={order}, dir=none];\n"
    yield "}\n"


def _label(item: Record) -> str:
    return _quoted("" if item.get("label") is None else item["label"])


def _quoted(value: object) -> str:
    return '"' + _UNPRINTABLE.sub("\ufffd", str(value)).translate(_ESCAPES) + '"'
