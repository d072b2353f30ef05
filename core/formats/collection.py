"""Reads a collection of graphs from whatever file holds it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import networkx as nx

from core.errors import InputError
from core.files import PathLike, read_bytes, read_text
from core.formats.gxl import read_cxl, read_gxl
from core.formats.jsonl import read_jsonl


@dataclass
class Collection:
    """The graphs that could be read, the records that could not, and anything else worth telling."""

    graphs: list[nx.Graph] = field(default_factory=list)
    problems: list[InputError] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def _records(path: Path) -> Iterator[nx.Graph | InputError]:
    suffix = path.suffix.lower()
    if suffix == ".gxl":
        return read_gxl(read_bytes(path))
    if suffix == ".cxl":
        return read_cxl(read_bytes(path), lambda name: read_bytes(path.parent / name))
    return read_jsonl(read_text(path))


def read_collection(path: PathLike) -> Collection:
    collection = Collection()
    for record in _records(Path(path)):
        if isinstance(record, InputError):
            collection.problems.append(record.within(path))
        else:
            collection.graphs.append(record)
    if not collection.graphs:
        raise collection.problems[0] if collection.problems else InputError("it holds no graphs").within(path)
    return collection


def read_graphs(path: PathLike) -> list[nx.Graph]:
    """Read a collection as NetworkX graphs. A record that cannot be read raises ``InputError``."""
    collection = read_collection(path)
    if collection.problems:
        raise collection.problems[0]
    return collection.graphs
