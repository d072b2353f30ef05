"""TU Dortmund data sets: NAME_A.txt, NAME_graph_indicator.txt and their optional companions."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import networkx as nx

from core.errors import InputError
from core.formats.records import Item, assemble, attempt, check_size, is_symmetric, lines_of
from core.formats.sources import File

PARTS = (
    "A",
    "graph_indicator",
    "graph_labels",
    "graph_attributes",
    "node_labels",
    "node_attributes",
    "edge_labels",
    "edge_attributes",
)
Attributes = dict[str, Any]


def set_name(file_name: str) -> str | None:
    """The NAME of the set that a file belongs to, if it is named like a part of one."""
    for part in PARTS:
        if file_name.lower().endswith(f"_{part.lower()}.txt"):
            return file_name[: -len(f"_{part}.txt")]
    return None


def parts_beside(file: File) -> dict[str, File]:
    found = {part: file.beside(f"{set_name(file.path.name)}_{part}.txt") for part in PARTS}
    return {part: other for part, other in found.items() if other}


def read_tu(file: File) -> Iterator[Item]:
    """Read the whole set, given any of its files."""
    name, parts = set_name(file.path.name), parts_beside(file)
    for part in PARTS[:2]:
        if part not in parts:
            raise InputError(f"a TU data set needs {name}_{part}.txt in the same folder")
    owners = [row[0] for row in _rows(parts["graph_indicator"], int, width=1)]
    pairs = _rows(parts["A"], int, width=2)
    _check(owners, pairs, parts)
    notices: list[str] = []
    node_data = _attributes(parts, "node", len(owners), "label", notices)
    edge_data = _attributes(parts, "edge", len(pairs), "label", notices)
    graph_data = _attributes(parts, "graph", max(owners, default=0), "class", notices)
    yield from notices
    if directed := not is_symmetric((a, b, data) for (a, b), data in zip(pairs, edge_data, strict=True)):
        yield "Not every edge is listed in both directions with the same values, so the graphs are directed."
    nodes, edges = defaultdict(list), defaultdict(list)
    for node, (owner, data) in enumerate(zip(owners, node_data, strict=True), 1):
        nodes[owner].append((node, data))
    for (source, target), data in zip(pairs, edge_data, strict=True):
        if directed or source <= target:
            edges[owners[source - 1]].append((source, target, data))
    for number, data in enumerate(graph_data, 1):
        about = {"name": f"{name} {number}"} | data
        yield attempt(_graph, nodes[number], edges[number], directed, about, place=f"graph {number}")


def _graph(nodes: list[Any], edges: list[Any], directed: bool, about: Attributes) -> nx.Graph:
    check_size(len(nodes), len(edges))
    return assemble(nodes, edges, directed=directed, about=about)


def _rows(file: File, kind: Callable[[str], Any], width: int | None = None) -> list[tuple[Any, ...]]:
    rows = []
    for number, line in enumerate(lines_of(file.text()), 1):
        if cells := line.replace(",", " ").split():
            width = len(cells) if kind is str else width or len(cells)
            try:
                rows.append(tuple(map(kind, cells)))
            except ValueError:
                cause = f"expected {'whole ' * (kind is int)}numbers, but found {line[:40]!r}"
                raise InputError(cause, source=file.source, line=number) from None
            if len(cells) != width:
                cause = f"expected {width} value{'s' * (width > 1)} on this line, but found {len(cells)}"
                raise InputError(cause, source=file.source, line=number)
    return rows


def _check(owners: list[int], pairs: list[tuple[Any, ...]], parts: dict[str, File]) -> None:
    for number, owner in enumerate(owners, 1):
        if not 1 <= owner <= len(owners):
            cause = f"{owner} is not a graph's number; graphs are numbered 1, 2, 3 and so on"
            raise InputError(cause, source=parts["graph_indicator"].source, place=f"node {number}")
    for number, (source, target) in enumerate(pairs, 1):
        if not (1 <= source <= len(owners) and 1 <= target <= len(owners)):
            cause = f"it joins {source} and {target}, but the nodes are numbered from 1 to {len(owners)}"
        elif owners[source - 1] != owners[target - 1]:
            cause = f"it joins nodes of two graphs, {owners[source - 1]} and {owners[target - 1]}"
        else:
            continue
        raise InputError(cause, source=parts["A"].source, place=f"edge {number}")


def _attributes(
    parts: dict[str, File], owner: str, count: int, label: str, notices: list[str]
) -> list[Attributes]:
    """Columns are named ``label``, ``label_2``, … and ``attribute_1``, ``attribute_2``, …"""
    result: list[Attributes] = [{} for _ in range(count)]
    for part, kind, stem in ((f"{owner}_labels", str, label), (f"{owner}_attributes", float, "attribute")):
        if part in parts and (rows := _rows(parts[part], kind)):
            if len(rows) != count:
                cause = f"it has {len(rows):,} lines, but needs one for each of the {count:,} {owner}s"
                raise InputError(cause, source=parts[part].source)
            if len(set(map(len, rows))) > 1:  # Temporal sets list a label's changes along its line.
                rows = [(",".join(row),) for row in rows]
                notices.append(
                    f"The lines of {owner} labels differ in length, so each whole line is one {label}."
                )
            names = [f"{stem}_{column}" for column in range(1, len(rows[0]) + 1)]
            names[0] = label if kind is str else names[0]
            for data, row in zip(result, rows, strict=True):
                data.update(zip(names, row, strict=True))
    return result
