"""``.jsonl`` collections: one node-link graph a line."""

import json
from collections.abc import Iterator
from typing import Any

import networkx as nx

from core.errors import InputError
from core.files import parse_json
from core.formats.node_link import graph_from_record, graph_to_record
from core.progress import Progress, silent


def read_jsonl(text: str, progress: Progress = silent) -> Iterator[nx.Graph | InputError]:
    """Yield each line's graph, or the reason why it cannot be read."""
    lines = text.split("\n" if "\n" in text else "\r")
    for number, line in enumerate(lines, 1):
        progress(number, len(lines))
        if line.strip():
            try:
                yield graph_from_record(parse_json(line, number))
            except InputError as error:
                error.line = number
                yield error


def graph_to_line(graph: nx.Graph) -> str:
    return record_to_line(graph_to_record(graph))


def record_to_line(record: dict[str, Any]) -> str:
    return json.dumps(record, separators=(",", ":"), default=_plain) + "\n"


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
