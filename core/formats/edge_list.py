"""CSV edge lists, with several graphs a file and an optional node table; and tables of SMILES."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import networkx as nx

from core.errors import InputError
from core.formats.records import Item, assemble, attempt, check_size, lines_of
from core.formats.sheet import Sheet, find_header, read_sheet
from core.formats.smiles import read_molecules
from core.formats.sources import File
from core.graphs.roles import column_name

_ENDS = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("source_id", "target_id"),
    ("node1", "node2"),
    ("node_1", "node_2"),
    ("u", "v"),
)
_GRAPH = ("graph", "graph_id", "graphid", "graph_name")
_NODE = ("id", "node", "node_id", "nodeid", "name")
_SMILES = ("smiles", "canonical_smiles")
_DIRECTIONS = {
    **dict.fromkeys(("directed", "true", "yes", "1"), True),
    **dict.fromkeys(("undirected", "false", "no", "0"), False),
}
_NUMBERED_EDGE = re.compile(r"\d+(?:[ \t]*[,;][ \t]*|[ \t]+)\d+(?:[,; \t]+[-+.\deE]+)?")


def _is_header(names: list[str]) -> bool:
    return any(a in names and b in names for a, b in _ENDS) or any(name in names for name in _SMILES)


def _bare_edges(text: str) -> list[str] | None:
    """The lines of a list with no header, which holds two node numbers and perhaps a weight on each."""
    lines = ["" if line.startswith(("#", "%")) else line.strip() for line in lines_of(text)]
    return lines if any(lines) and all(_NUMBERED_EDGE.fullmatch(line) for line in lines if line) else None


def is_edge_list(text: str) -> bool:
    return bool(find_header(text, _is_header) or _bare_edges(text))


def node_table_beside(file: File) -> File | None:
    """nodes.csv goes with edges.csv, and NAME_nodes.csv with NAME_edges.csv or NAME.csv."""
    stem = file.path.stem
    swapped = [re.sub("edge_?list|edges|links|edge", word, stem, flags=re.I) for word in ("nodes", "node")]
    names = (name for name in (*swapped, *(f"{stem}{joint}nodes" for joint in "_-. ")) if name != stem)
    return next(filter(None, (file.beside(name + file.path.suffix) for name in names)), None)


@dataclass
class _Draft:
    """One graph, as its rows come in."""

    nodes: dict[str, dict[str, Any]] = field(default_factory=dict)
    edges: list[tuple[str, str, dict[str, Any]]] = field(default_factory=list)
    about: dict[str, Any] = field(default_factory=dict)
    fault: InputError | None = None

    def fail(self, cause: str, line: int, source: str | None = None) -> None:
        self.fault = self.fault or InputError(cause, line=line, source=source)

    def agree(self, name: str, value: Any, line: int, source: str | None = None) -> None:
        if value is not None and self.about.setdefault(name, value) != value:
            self.fail(f"the rows of one graph disagree in the column {name!r}", line, source)

    def graph(self, name: str) -> nx.Graph:
        if self.fault:
            raise self.fault
        check_size(len(self.nodes), len(self.edges))
        directed = self.about.pop("directed", True)
        return assemble(self.nodes.items(), self.edges, directed=directed, about={"name": name} | self.about)


def read_edge_list(file: File, column: str = "") -> Iterator[Item]:
    """``column`` says which graph each row belongs to, if its name is not a usual one."""
    text, notices = file.text(), list[str]()
    sheet = read_sheet(text, _is_header) or _headless(text)
    ends = next(
        ([sheet.names.index(n) for n in pair] for pair in _ENDS if set(pair) <= set(sheet.names)), None
    )
    if ends is None:
        yield from _molecules(sheet)
        return
    drafts: dict[str, _Draft] = defaultdict(_Draft)
    chosen = column_name(column)
    aliases = (chosen,) if column else _GRAPH
    if table := node_table_beside(file):
        try:
            _add_nodes(table, drafts, aliases, sheet.find(aliases) is not None, notices)
        except InputError as error:
            raise error.within(table.source) from None
    _add_edges(sheet, ends, sheet.find(aliases), drafts, notices, table)
    yield from notices
    for name, draft in drafts.items():
        draft.about |= {chosen: name} if chosen in sheet.names else {}
        yield attempt(draft.graph, name, place=f"graph {name}" if name else None)


def _headless(text: str) -> Sheet:
    if lines := _bare_edges(text):
        table = "\n".join(re.sub(r"[,; \t]+", ",", line) for line in ("source target weight", *lines))
        if sheet := read_sheet(table, _is_header):
            return sheet
    raise InputError(
        "no header names the columns source and target (or from and to), nor a column smiles. "
        "A node table is read with its edge list: name them NAME_nodes.csv and NAME_edges.csv"
    )


def _molecules(sheet: Sheet) -> Iterator[Item]:
    column, notices = sheet.find(_SMILES) or 0, list[str]()
    rows = zip(sheet.rows, sheet.attributes([column], notices), strict=True)
    yield from notices
    yield from read_molecules((row.line, row.cells[column], about) for row, about in rows)


def _add_nodes(
    table: File, drafts: dict[str, _Draft], aliases: tuple[str, ...], several: bool, notices: list[str]
) -> None:
    sheet = read_sheet(table.text(), lambda names: any(name in names for name in _NODE))
    if sheet is None:
        raise InputError("a node table needs a column named id")
    graph, node = sheet.find(aliases), sheet.find(_NODE) or 0
    if several != (graph is not None):
        raise InputError("the node table and the edge list must both have a column graph, or neither")
    rows = sheet.attributes([graph, node], notices)
    of_nodes = not several and len({data.get("class") for data in rows}) > 1
    for (line, cells), data in zip(sheet.rows, rows, strict=True):
        draft, name = drafts["" if graph is None else cells[graph]], cells[node]
        if not name or name in draft.nodes:
            draft.fail(
                f"node {name!r} is listed twice" if name else "this node has no id", line, table.source
            )
        if not of_nodes:
            draft.agree("class", data.pop("class", None), line, table.source)
        draft.nodes[name] = data


def _direction_column(sheet: Sheet) -> int | None:
    """Gephi writes Directed or Undirected in a column named Type."""
    kind = sheet.find(["type"])
    if kind is not None and all(row.cells[kind].lower() in ("directed", "undirected") for row in sheet.rows):
        return kind
    return sheet.find(["directed"])


def _add_edges(
    sheet: Sheet,
    ends: list[int],
    graph: int | None,
    drafts: dict[str, _Draft],
    notices: list[str],
    table: File | None,
) -> None:
    direction = _direction_column(sheet)
    if direction is None:
        notices.append("Edges are read as directed. A column named directed, holding false, says otherwise.")
    rows = sheet.attributes([graph, direction, *ends], notices)
    for (line, cells), data in zip(sheet.rows, rows, strict=True):
        draft = drafts["" if graph is None else cells[graph]]
        source, target = (cells[end] for end in ends)
        if graph is not None and not cells[graph]:
            draft.fail("this row does not say which graph it belongs to", line)
        for node, role in ((source, "source"), (target, "target")):
            if not node:
                draft.fail(f"this edge has no {role}", line)
            elif table and node not in draft.nodes:
                draft.fail(f"node {node!r} is not in the node table {table.path.name}", line)
            draft.nodes.setdefault(node, {})
        if direction is not None and (said := cells[direction].lower()):
            if said not in _DIRECTIONS:
                draft.fail(f"the column directed holds {said[:40]!r}; write true or false", line)
            draft.agree("directed", _DIRECTIONS.get(said), line)
        draft.agree("class", data.pop("class", None), line)
        draft.edges.append((source, target, data))
