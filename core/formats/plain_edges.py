"""Edge lists that are no spreadsheet: an edge a line, as NetworkX, igraph, SNAP and KONECT write them."""

import ast
import re
from collections.abc import Callable
from itertools import takewhile
from typing import Any, NamedTuple

from core.errors import InputError
from core.formats.records import lines_of
from core.formats.sheet import Row, Sheet, split_cells
from core.graphs.roles import column_name

_WORD = re.compile(r'"([^"]*+)"(?!\S)|(\((?:[^()]|\([^()]*+\))*+\)(?!\S)|\S+)')
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*+(?:[eE][-+]?\d++)?|#?n/?a|nan|-?inf", re.IGNORECASE)
_DICTIONARY = re.compile(r"[\s,;|](?=\{\s*+(?:['\"}]|-?\d))")
_KONECT = re.compile(r"%\s*+(sym|asym|bip)\b\s*+(\w*+)")
_SNAP = re.compile(r"[#%]\s*+(un)?directed(?:\s++(?:\w++\s++)?(?:\w*graph|network)\b|\s*+$)", re.IGNORECASE)
_LONGEST_DICTIONARY = 100_000


class Heading(NamedTuple):
    """What the comments at the top say. In a ``simple`` graph, an edge listed both ways is one edge."""

    directed: bool | None = None
    simple: bool = False
    bipartite: bool = False
    konect: bool = False


class PlainEdges(NamedTuple):
    """``extras`` has the attributes that NetworkX writes after each edge."""

    sheet: Sheet
    extras: list[dict[str, Any]]
    notices: list[str]


def _comments(text: str) -> list[str]:
    lines = filter(None, map(str.strip, lines_of(text[:100_000])))
    return list(takewhile(lambda line: line[0] in "#%", lines))


def heading_of(text: str) -> Heading:
    for comment in _comments(text):
        if re.match(r"%+\s*MatrixMarket", comment):
            raise InputError("this is a Matrix Market file; remove its header and its line of sizes")
        if found := _KONECT.match(comment):
            return Heading(found[1] == "asym", found[2] == "unweighted", found[1] == "bip", konect=True)
        if found := _SNAP.match(comment):
            return Heading(not found[1], simple="multi" not in found[0].lower())
    return Heading()


def starts_with_dictionary(text: str) -> bool:
    """Whether the first edge has NetworkX's attributes after it. Such a list has no header."""
    return any(dictionary for *_, dictionary in _edge_lines(text[:100_000])[0][:1])


def read_plain_edges(text: str, is_header: Callable[[list[str]], bool], *, sure: bool) -> PlainEdges | None:
    """The list as a sheet. Unless its ending makes it ``sure`` to be one, its lines must show that it is."""
    lines, notices = _edge_lines(text)
    if not lines:
        return None
    separator = _separator([edge for _, edge, _ in lines])
    rows = [Row(number, _cells(edge, separator)) for number, edge, _ in lines]
    dictionaries = [dictionary for *_, dictionary in lines]
    header = None if any(dictionaries) else _header(rows, is_header)
    if header:
        rows, dictionaries = rows[1:], dictionaries[1:]
    numbered = all(_is_numbered(cells) for _, cells in rows)
    if header and is_header(header):
        names = header
    elif header and not sure and len({re.sub(r"\d|_[ab]$", "", name) for name in header[:2]}) > 1:
        return None  # Any table of numbers, unless its columns are a pair, such as id_1 and id_2.
    elif sure or all(dictionaries) or heading_of(text) != Heading() or _is_evident(rows, separator, numbered):
        _check_widths(rows, dictionaries, header)
        names = ["source", "target", *(header or _commented_names(text, rows) or _own_names(text, rows))[2:]]
        if not (header or numbered or any(dictionaries)):
            notices.append(
                "No header names source and target, so every line is read as an edge, the first too."
            )
    else:
        return None
    for line, cells in rows:
        if len(cells) > len(names):
            raise InputError(
                f"this line has more than {len(names)} values; put a name with spaces in quotes", line=line
            )
        cells += [""] * (len(names) - len(cells))
    extras = [_attributes(each, row.line) for each, row in zip(dictionaries, rows, strict=True)]
    return PlainEdges(Sheet(names, rows, separator), extras, notices)


def _edge_lines(text: str) -> tuple[list[tuple[int, str, str]], list[str]]:
    """Each edge's line number, its text and its dictionary. A # within a name starts no comment."""
    lines, notices = list[tuple[int, str, str]](), list[str]()
    for number, line in enumerate(map(str.strip, lines_of(text)), 1):
        found = _DICTIONARY.search(line) if line.endswith("}") else None
        if line.startswith(("#", "%")) and not (found and re.match(r"#[^\W\d]", line)):
            if lines and not notices and re.match(r"#\w", line):
                notices.append(f"Lines that start with #, such as line {number}, are comments.")
        elif found:
            lines.append((number, line[: found.start()].rstrip(" \t,;|"), line[found.end() :]))
        elif line.strip(",;"):
            lines.append((number, re.split(r"\s#\s", line, maxsplit=1)[0].rstrip(), ""))
    return lines, notices


def _is_numbered(cells: list[str]) -> bool:
    return len(cells) > 1 and all(cell.removesuffix(".0").isdigit() for cell in cells[:2])


def _separator(edges: list[str]) -> str:
    """Tabs let names hold spaces. A comma in a weight, or in a tuple, separates nothing."""
    spaced = [_cells(edge, " ") for edge in edges[:1000]]
    numbered = all(map(_is_numbered, spaced))
    if not numbered and all("\t" in edge for edge in edges[:1000]):
        return "\t"
    if all(len(cells) > 1 and all(map(_NUMBER.fullmatch, cells[2:])) for cells in spaced):
        ends = (end for cells in spaced for end in cells[:2])
        if not any(re.search("[,;|]", end) for end in ends if not end.startswith("(")):
            return " "
    return next((sign for sign in ";,|" if all(sign in edge for edge in edges[:1000])), " ")


def _cells(edge: str, separator: str) -> list[str]:
    if separator != " ":
        return split_cells(edge.rstrip(separator + " "), separator)
    return (
        [quoted or bare for quoted, bare in _WORD.findall(edge)]
        if '"' in edge or "(" in edge
        else edge.split()
    )


def _header(rows: list[Row], is_header: Callable[[list[str]], bool]) -> list[str] | None:
    """The first line is a header if it names the ends, or if it has words above columns of numbers."""
    first, rest = rows[0].cells, [row.cells for row in rows[1:]]
    if len(first) < 2 or _recurs(rows) or any(map(_NUMBER.fullmatch, first)):
        return None
    names = list(map(column_name, first))

    def is_numeric(column: int) -> bool:
        return bool(rest) and all(len(cells) > column and _NUMBER.fullmatch(cells[column]) for cells in rest)

    above_numbers = (is_numeric(0) and is_numeric(1)) or any(map(is_numeric, range(2, len(first))))
    return names if len(set(names)) == len(names) and (is_header(names) or above_numbers) else None


def _recurs(rows: list[Row]) -> bool:
    """Whether a name on the first line is a node further down."""
    first = rows[0].cells
    return any(cell in first[:2] for _, cells in rows[1:] if cells != first for cell in cells[:2])


def _is_evident(rows: list[Row], separator: str, numbered: bool) -> bool:
    """Every line has two nodes and perhaps numbers. Names must recur, as a header's do not."""
    if not rows or not all(
        2 <= len(cells) <= 4 and all(map(_NUMBER.fullmatch, cells[2:])) for _, cells in rows
    ):
        return False
    sources, targets = ({row.cells[end] for row in rows} for end in (0, 1))
    unlike_sentences = separator != " " or bool(sources & targets) or len(rows[0].cells) > 2
    return numbered or (_recurs(rows) and unlike_sentences)


def _check_widths(rows: list[Row], dictionaries: list[str], header: list[str] | None) -> None:
    even = len({len(row.cells) for row in rows}) == 1
    for (line, cells), dictionary in zip(rows, dictionaries, strict=True):
        more = cells[2:]
        if len(cells) < 2:
            raise InputError("an edge needs two nodes, but this line has one", line=line)
        if more and (dictionary or not (even or header or all(map(_NUMBER.fullmatch, filter(None, more))))):
            cause = "this line has more than two names. If names hold spaces, put tabs between them"
            raise InputError(cause, line=line)


def _commented_names(text: str, rows: list[Row]) -> list[str] | None:
    """SNAP names its columns in the last comment."""
    names = [column_name(word) for comment in _comments(text)[-1:] for word in comment.lstrip("#% ").split()]
    fits = len(set(names[2:])) + 2 == len(names) == max(len(row.cells) for row in rows)
    return (
        names
        if fits and re.match("(from|source|src|node).* (to|target|dst|node)", " ".join(names[:2]))
        else None
    )


def _own_names(text: str, rows: list[Row]) -> list[str]:
    names = [f"column_{number + 1}" for number in range(max(len(row.cells) for row in rows))]
    if all(_NUMBER.fullmatch(cell) for row in rows for cell in row.cells[2:3] if cell):
        known = ["weight", "time"] if heading_of(text).konect else ["weight"]
        names[2 : 2 + len(known)] = known
    return names


def _attributes(dictionary: str, line: int) -> dict[str, Any]:
    if dictionary in ("", "{}"):
        return {}
    try:
        if len(dictionary) <= _LONGEST_DICTIONARY:
            return dict(_literal(ast.parse(dictionary, mode="eval").body))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        pass
    raise InputError("the attributes in { } must be plain numbers, text and lists", line=line)


def _literal(node: ast.expr | None) -> Any:
    """Python's notation for plain values, with NumPy's wrappers taken off. Nothing is run."""
    match node:
        case ast.Constant(str() | int() | float() | None as value):
            return value
        case ast.Name("nan" | "inf") | ast.UnaryOp(operand=ast.Name("inf")):
            return None
        case ast.UnaryOp(ast.USub(), operand):
            return -_literal(operand)
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return list(map(_literal, items))
        case ast.Dict(keys, values):
            return {str(_literal(key)): _literal(value) for key, value in zip(keys, values, strict=True)}
        case ast.Call(ast.Attribute(ast.Name("np")) | ast.Name("array"), [wrapped]):
            return _literal(wrapped)
        case ast.Attribute(ast.Name("np"), "True_" | "False_" as name):
            return name == "True_"
    raise ValueError
