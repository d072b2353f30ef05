"""Reads GML with NetworkX, after smoothing out what other programs write and it does not take."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import networkx as nx

from core import limits
from core.errors import InputError
from core.formats.records import (
    Item,
    assemble,
    attempt,
    check_size,
    drop_labels_that_are_ids,
    library_errors,
    lines_of,
    one_direction,
)

_TOKEN = re.compile(r'"[^"]*"|#.*|[\[\]\n"]|[^\s\[\]"]+')
_BARE_EXPONENT = re.compile(r"([+-]?\d+)([eE][+-]?\d+)")
_NOT_FINITE = {"nan": "NAN", "inf": "INF", "-inf": "-INF"}
_STATED = "stated_direction"


def read_gml(text: str) -> Iterator[Item]:
    for number, (line, source) in enumerate(_graph_texts("\n".join(lines_of(text))), 1):
        yield attempt(_graph, source, line, place=f"graph {number}")


def _graph_texts(text: str) -> Iterator[tuple[int, str]]:
    """Each graph's first line and its text, declared a directed multigraph to keep edges as written."""
    depth, line, first_line, previous = 0, 1, 0, ""
    kept: list[str] = []
    seen: Counter[str] = Counter()
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token.startswith("#"):
            continue
        depth += (token == "[") - (token == "]")
        _check_token(token, depth, line)
        if token == "[" and depth == 1 and previous == "graph":
            first_line, kept, seen = line, ["graph [ multigraph 1 directed 1"], Counter()
        elif first_line:
            kept.append(_STATED if (token, depth) == ("directed", 1) else _smoothed(token, previous))
            if token == "[" and depth == 2:
                seen[previous] += 1
                check_size(seen["node"], seen["edge"])
            if depth == 0:
                yield first_line, " ".join(kept)
                first_line = 0
        line += token.count("\n")
        previous = previous if token == "\n" else token
    if depth:
        raise InputError("the file ends before every [ has its ]", line=line)


def _check_token(token: str, depth: int, line: int) -> None:
    if token == '"':
        raise InputError("a quote here or above is never closed", line=line)
    if depth < 0:
        raise InputError("this ] closes nothing", line=line)
    if depth > limits.NESTING:
        raise InputError(f"lists are nested deeper than the limit of {limits.NESTING} levels", line=line)


def _smoothed(token: str, previous: str) -> str:
    if token.startswith('"'):
        return token.replace("\n", "&#10;") + "\n" * token.count("\n")
    if previous in ("id", "source", "target") and not re.fullmatch(r"[+-]?\d+|[\[\]\n]", token):
        return f'"{token}"'  # Gephi writes any id without quotes.
    if exponent := _BARE_EXPONENT.fullmatch(token):  # NetworkX reads 1e-5 as 1, and a key e of value -5.
        return f"{exponent[1]}.0{exponent[2]}"
    return _NOT_FINITE.get(token.lower(), token)


def _graph(source: str, first_line: int) -> nx.Graph:
    try:
        with library_errors("GML"):
            read = nx.parse_gml(source.split("\n"), label=None)
    except InputError as error:
        if at := re.search(r" at \((\d+), \d+\)", error.cause):
            raise InputError(error.cause.replace(at[0], ""), line=first_line + int(at[1]) - 1) from None
        raise
    directed, edges = _says_yes(read.graph.pop(_STATED, 0)), list(read.edges(data=True))
    directions = {_says_yes(data.pop("directed", directed)) for *_, data in edges}
    graph = assemble(
        ((node, _with_drawing(data)) for node, data in read.nodes(data=True)),
        ((source, target, _with_drawing(data)) for source, target, data in edges),
        directed=one_direction(directions, directed),
        about={"name": read.graph.get("label")} | read.graph,
    )
    drop_labels_that_are_ids(graph)
    return graph


def _says_yes(value: Any) -> bool:
    if str(value).lower() not in ("0", "1", "true", "false"):
        raise InputError(f"directed is 0 or 1, and not {str(value)[:40]}")
    return str(value).lower() in ("1", "true")


def _with_drawing(data: dict[str, Any]) -> dict[str, Any]:
    """The position, and a label that yEd gives only as drawn."""
    graphics, captions = data.get("graphics"), data.get("LabelGraphics")
    if isinstance(graphics, dict):
        data = {axis: graphics.get(axis) for axis in "xy"} | data
    texts = (
        each.get("text")
        for each in (captions if isinstance(captions, list) else [captions])
        if type(each) is dict
    )
    return data | {"label": next(filter(None, texts), None)} if data.get("label", "") == "" else data
