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
)

_TOKEN = re.compile(r'"[^"]*"|#.*|[\[\]\n"]|[^\s\[\]"]+')
_BARE_EXPONENT = re.compile(r"([+-]?\d+)([eE][+-]?\d+)")
_NOT_FINITE = {"nan": "NAN", "inf": "INF", "-inf": "-INF"}


def read_gml(text: str) -> Iterator[Item]:
    for number, (line, source) in enumerate(_graph_texts("\n".join(lines_of(text))), 1):
        yield attempt(_graph, source, line, place=f"graph {number}")


def _graph_texts(text: str) -> Iterator[tuple[int, str]]:
    """Each graph's first line and its text, declared a multigraph so that parallel edges are kept."""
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
            first_line, kept, seen = line, ["graph [ multigraph 1"], Counter()
        elif first_line:
            kept.append(_smoothed(token))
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


def _smoothed(token: str) -> str:
    if token.startswith('"'):
        return token.replace("\n", "&#10;") + "\n" * token.count("\n")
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
    graph = assemble(
        ((node, _with_position(data)) for node, data in read.nodes(data=True)),
        read.edges(data=True),
        directed=read.is_directed(),
        about={"name": read.graph.get("label")} | read.graph,
    )
    drop_labels_that_are_ids(graph)
    return graph


def _with_position(data: dict[str, Any]) -> dict[str, Any]:
    graphics = data.get("graphics")
    return {axis: graphics.get(axis) for axis in "xy"} | data if isinstance(graphics, dict) else data
