"""Giving a role to any attribute or column: the graph that an edge belongs to, the class, or a label."""

import re
from collections import defaultdict
from collections.abc import Iterator

from core.errors import InputError
from core.graphs.conversions import Record
from core.notices import notice

NO_ATTRIBUTE = ""
"""In place of an attribute's name: use none."""
NODE_NAMES = "id"
"""In place of a node attribute's name: use the nodes' own names."""
OF_WHOLE_GRAPHS = ("class", "part", "split")
"""Columns that describe the graph, where all its rows agree."""

_STRUCTURE = ("id", "source", "target", "key", "name")


def column_name(header: str) -> str:
    """The attribute that a table's column becomes: in lower case, with underscores for spaces."""
    return re.sub(r"[\s_-]+", "_", header.lower().strip("#%: "))


def labelled(items: list[Record], name: str) -> list[Record]:
    """Move each node's or edge's attribute ``name`` to ``label``, in place of the old label."""
    return items if name == "label" else [_moved(item, name, "label") for item in items]


def classed(record: Record, name: str) -> Record:
    """Move an attribute of the graph, or one on which its edges or nodes agree, to ``class``."""
    if name and name not in record["graph"]:
        record = _hoisted(record, name, insist=True)
    return record if name == "class" else record | {"graph": _moved(record["graph"], name, "class")}


def _moved(attributes: Record, name: str, role: str) -> Record:
    result = dict(attributes)
    result.pop(role, None)
    if name != NO_ATTRIBUTE:
        value = result.get(name) if name in _STRUCTURE else result.pop(name, None)
        if value is not None:
            result[role] = str(value)
    return result


def _hoisted(record: Record, name: str, *, insist: bool) -> Record:
    """The value leaves the edges, where a mixture would read the class off them."""
    for kind in ("edges", "nodes"):
        values = list(dict.fromkeys(str(item[name]) for item in record[kind] if item.get(name) is not None))
        if len(values) == 1:
            items = [_without(item, name) for item in record[kind]]
            return record | {"graph": record["graph"] | {name: values[0]}, kind: items}
        if values and insist:
            raise InputError(
                f"{name!r} cannot be the class, since the {kind} of one graph have both {values[0][:40]!r} "
                f"and {values[1][:40]!r}. If these are several graphs, choose the column that names them",
                place=f"graph {record['graph']['name']}" if "name" in record["graph"] else None,
            )
    return record


def _without(item: Record, name: str) -> Record:
    return item if name in _STRUCTURE[:-1] else {key: value for key, value in item.items() if key != name}


def separated(record: Record, name: str) -> Iterator[Record]:
    """One graph for each value of the edge attribute ``name``, with the nodes that its edges touch."""
    groups: dict[str | None, list[Record]] = defaultdict(list)
    for edge in record["edges"]:
        groups[None if edge.get(name) is None else str(edge[name])].append(edge)
    if groups.keys() <= {None}:
        yield record
        return
    if None in groups:
        edge = groups[None][0]
        raise InputError(
            f"the edge from {edge['source']} to {edge['target']} has no {name!r} to name its graph"
        )
    position = {repr(node["id"]): at for at, node in enumerate(record["nodes"])}
    placed: set[int] = set()
    for value, edges in groups.items():
        touched = {position[repr(edge[end])] for edge in edges for end in ("source", "target")}
        placed |= touched
        about = record["graph"] | {"name": value, name: value}
        if "hyperedges" in about:
            extra = about["hyperedges"]
            about["hyperedges"] = [e for e in extra if all(position[repr(n)] in touched for n in e["nodes"])]
        nodes = [record["nodes"][at] for at in sorted(touched)]
        piece = record | {"graph": about, "nodes": nodes, "edges": [_without(edge, name) for edge in edges]}
        for other in OF_WHOLE_GRAPHS:
            piece = piece if other in about else _hoisted(piece, other, insist=False)
        yield piece
    if len(placed) < len(position):
        notice(f"Nodes without edges are left out, since no edge's {name!r} says which graph they are in.")
