"""Edge lists, with several graphs a file and an optional node table."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import networkx as nx

from core.errors import InputError
from core.formats.plain_edges import Heading, PlainEdges, heading_of, read_plain_edges, starts_with_dictionary
from core.formats.records import Item, assemble, attempt, check_size, is_symmetric
from core.formats.sheet import Sheet, find_header, read_sheet
from core.formats.smiles import SMILES_COLUMNS, read_molecule_table
from core.formats.sources import File
from core.graphs.roles import OF_WHOLE_GRAPHS, column_name
from core.progress import Progress

_ENDS = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("source", "destination"),
    ("source_id", "target_id"),
    ("source_node", "target_node"),
    ("from_id", "to_id"),
    ("node1", "node2"),
    ("node_1", "node_2"),
    ("u", "v"),
)
_GRAPH = ("graph", "graph_id", "graphid", "graph_name")
_NODE = ("id", "node", "node_id", "nodeid", "name")
_DIRECTIONS = {
    **dict.fromkeys(("directed", "true", "yes", "1"), True),
    **dict.fromkeys(("undirected", "false", "no", "0"), False),
}
_ALWAYS_EDGES = (".edges", ".edgelist", ".ncol")

Edge = tuple[str, str, dict[str, Any]]


def _ends_among(names: list[str]) -> list[int]:
    return next(([names.index(name) for name in pair] for pair in _ENDS if set(pair) <= set(names)), [])


def _names_ends(names: list[str]) -> bool:
    return bool(_ends_among(names))


def _is_header(names: list[str]) -> bool:
    return _names_ends(names) or any(name in names for name in SMILES_COLUMNS)


def is_edge_list(text: str) -> bool:
    """Whether the start of a file shows it to be one, or a table of SMILES."""
    if find_header(text, _is_header):
        return True
    try:
        return read_plain_edges(text, _is_bare_header, sure=False) is not None
    except InputError:  # Reading it will name the mistake.
        return True


def _is_bare_header(names: list[str]) -> bool:
    """A sentence may well hold the words from and to."""
    return _ends_among(names) == [0, 1] or {"source", "target"} <= set(names)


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
    edges: list[Edge] = field(default_factory=list)
    about: dict[str, Any] = field(default_factory=dict)
    fault: InputError | None = None

    def fail(self, cause: str, line: int, source: str | None = None) -> None:
        self.fault = self.fault or InputError(cause, line=line, source=source)

    def agree(self, name: str, value: Any, line: int, source: str | None = None) -> None:
        if value is not None and self.about.setdefault(name, value) != value:
            self.fail(f"the rows of one graph disagree in the column {name!r}", line, source)

    def graph(self, name: str, directed: bool) -> nx.Graph:
        if self.fault:
            raise self.fault
        check_size(len(self.nodes), len(self.edges))
        directed = self.about.pop("directed", directed)
        return assemble(self.nodes.items(), self.edges, directed=directed, about={"name": name} | self.about)


def read_edge_list(file: File, progress: Progress, column: str = "") -> Iterator[Item]:
    """``column`` says which graph each row belongs to, if its name is not a usual one."""
    text, table = file.text(), node_table_beside(file)
    heading, edges = heading_of(text), _edges_of(text, sure=file.ending in _ALWAYS_EDGES)
    has_ends = _names_ends(edges.sheet.names)
    if edges.sheet.find(SMILES_COLUMNS) is not None and not (has_ends and (table or column)):
        if has_ends:
            yield "Each row is read as a molecule. If the rows are edges, rename the column of SMILES."
        yield from read_molecule_table(edges.sheet, progress)
        return
    lists = _Lists(edges, heading, table, column_name(column))
    yield from lists.notices
    for name, draft in lists.drafts.items():
        yield attempt(
            draft.graph, name, heading.directed is not False, place=f"graph {name}" if name else None
        )


def _edges_of(text: str, sure: bool) -> PlainEdges:
    sheet = None if starts_with_dictionary(text) else read_sheet(text, _is_header)
    if sheet and not _has_nodes_for_names(sheet):
        return PlainEdges(sheet, [{} for _ in sheet.rows], [])
    if plain := read_plain_edges(text, _is_bare_header, sure=sure):
        return plain
    raise InputError(
        "no header names the columns source and target (or from and to), nor a column smiles. "
        "A node table is read with its edge list: name them NAME_nodes.csv and NAME_edges.csv"
    )


def _has_nodes_for_names(sheet: Sheet) -> bool:
    """What looked like a header is only an edge between nodes named u and v."""
    return sheet.names[:2] == ["u", "v"] and any({"u", "v"} & set(row.cells[:2]) for row in sheet.rows)


class _Lists:
    """Sorts the rows of an edge list and its node table into graphs."""

    def __init__(self, edges: PlainEdges, heading: Heading, table: File | None, chosen: str) -> None:
        self.drafts: dict[str, _Draft] = defaultdict(_Draft)
        self._shared = _Draft()
        self.notices = list(edges.notices)
        self._sheet, self._heading, self._table = edges.sheet, heading, table
        self._ends = _ends_among(self._sheet.names)
        self._node_name = _node_namer(
            {row.cells[end] for row in self._sheet.rows for end in self._ends}, self.notices
        )
        found = self._sheet.find([chosen] if chosen else _GRAPH)
        self._column = "" if found is None else self._sheet.names[found]
        if table:
            try:
                self._add_nodes(table)
            except InputError as error:
                raise error.within(table.source) from None
        self._add_edges(edges.extras)
        for name, draft in self.drafts.items():
            if self._column and (chosen or self._column not in _GRAPH):
                draft.about[self._column] = name
            if heading.directed is False and heading.simple and is_symmetric(draft.edges):
                draft.edges = [edge for edge in draft.edges if edge[0] <= edge[1]]
                self.notices.append(
                    "Every edge of this undirected graph is listed both ways, and is read once."
                )

    def _add_nodes(self, table: File) -> None:
        sheet = read_sheet(table.text(), lambda names: any(name in names for name in _NODE))
        if sheet is None:
            raise InputError("a node table needs a column named id")
        node = sheet.find(_NODE) or 0
        if not self._column and len({row.cells[node] for row in sheet.rows}) < len(sheet.rows):
            self._take_shared_column(sheet)
        graph = sheet.find([self._column] if self._column not in ("", *_GRAPH) else [self._column, *_GRAPH])
        if graph is not None and not self._column:
            raise InputError("the node table has a column graph, so the edge list needs one too")
        drafts = self.drafts
        if self._column and graph is None:
            drafts = {"": self._shared}
            self.notices.append(
                "All graphs share the node table, and each has the nodes that its edges touch."
            )
        rows = sheet.attributes([graph, node], self.notices)
        whole = _of_whole_graphs(sheet, graph, rows) if drafts is self.drafts else []
        for (line, cells), data in zip(sheet.rows, rows, strict=True):
            draft, name = drafts["" if graph is None else cells[graph]], self._node_name(cells[node])
            if not name or name in draft.nodes:
                draft.fail(
                    f"node {name!r} is listed twice" if name else "this node has no id", line, table.source
                )
            for each in whole:
                draft.agree(each, data.pop(each, None), line, table.source)
            draft.nodes[name] = data
        if self._shared.fault:
            raise self._shared.fault

    def _take_shared_column(self, nodes: Sheet) -> None:
        """Where ids repeat, a column that both tables have tells the graphs apart."""
        shared = set(nodes.names) & set(self._sheet.names) - {
            *_NODE,
            "label",
            "type",
            "weight",
            *OF_WHOLE_GRAPHS,
        }
        if len(shared) == 1:
            self._column = shared.pop()
            self.notices.append(f"The column {self._column!r}, which both tables have, names the graphs.")

    def _add_edges(self, extras: list[dict[str, Any]]) -> None:
        sheet, ends = self._sheet, self._ends
        graph, direction = sheet.find([self._column]), _direction_column(sheet)
        if direction is None and self._heading.directed is None:
            self.notices.append(
                "Edges are read as directed. To say otherwise, add a column named directed that holds false, "
                "or make the graphs undirected (convert --undirected)."
            )
        row_id = sheet.find(["id"]) if direction is not None and sheet.names[direction] == "type" else None
        rows = sheet.attributes([graph, direction, row_id, *ends], self.notices)
        whole = _of_whole_graphs(sheet, graph, rows)
        if "class" in sheet.names and "class" not in whole:
            self.notices.append(
                "The rows have several classes, but are read as one graph. If a column names the graphs, "
                "choose it on the Data page, or convert with --graph."
            )
        for (line, cells), data, extra in zip(sheet.rows, rows, extras, strict=True):
            draft = self.drafts["" if graph is None else cells[graph]]
            if graph is not None and not cells[graph]:
                draft.fail("this row does not say which graph it belongs to", line)
            if direction is not None and (said := cells[direction].lower()):
                if said not in _DIRECTIONS:
                    draft.fail(f"the column directed holds {said[:40]!r}; write true or false", line)
                draft.agree("directed", _DIRECTIONS.get(said), line)
            for each in whole:
                draft.agree(each, data.pop(each, None), line)
            source, target = (self._node_name(cells[end]) for end in ends)
            self._add_edge(draft, source, target, data | extra, line)

    def _add_edge(self, draft: _Draft, source: str, target: str, data: dict[str, Any], line: int) -> None:
        if self._heading.bipartite:  # Each side is numbered from 1.
            source, target = f"left {source}", f"right {target}"
        for node, role in ((source, "source"), (target, "target")):
            if not node:
                draft.fail(f"this edge has no {role}", line)
            elif self._table and node not in draft.nodes and node not in self._shared.nodes:
                draft.fail(f"node {node!r} is not in the node table {self._table.path.name}", line)
            draft.nodes.setdefault(node, self._shared.nodes.get(node, {}))
        draft.edges.append((source, target, data))


def _node_namer(names: set[str], notices: list[str]) -> Callable[[str], str]:
    """One spelling for each node: pandas writes 2 as 2.0, and macOS an accent apart from its letter."""
    if all(re.fullmatch(r"\d*(?:\.0)?", name) for name in names):
        return lambda name: name.removesuffix(".0")
    composed, alike = partial(unicodedata.normalize, "NFC"), dict[str, str]()
    for name in sorted(set(map(composed, names))):
        if (
            other := alike.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)
        ) != name:
            notices.append(
                f"Names that are spelled differently, such as {other!r} and {name!r}, are different nodes."
            )
            break
    return composed


def _of_whole_graphs(sheet: Sheet, graph: int | None, rows: list[dict[str, Any]]) -> list[str]:
    """The columns that describe graphs, not rows. Where a column names the graphs, the class always does."""
    owners = ["" if graph is None else row.cells[graph] for row in sheet.rows]

    def agrees(name: str) -> bool:
        pairs = {(owner, data[name]) for owner, data in zip(owners, rows, strict=True) if name in data}
        return len(pairs) == len(dict(pairs))

    names = (name for name in OF_WHOLE_GRAPHS if name in sheet.names)
    return [name for name in names if (name == "class" and graph is not None) or agrees(name)]


def _direction_column(sheet: Sheet) -> int | None:
    """Gephi writes Directed or Undirected in a column named Type, and numbers its rows in one named Id."""
    kind = sheet.find(["type"])
    if kind is not None:
        said = {row.cells[kind].lower() for row in sheet.rows} - {""}
        if said and said <= {"directed", "undirected"}:
            return kind
    return sheet.find(["directed"])
