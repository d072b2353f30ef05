"""Writes a collection in the format that a file name's ending asks for."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath

import networkx as nx

from core.errors import InputError
from core.files import PathLike, atomic_file
from core.formats.dot_writer import dot_parts
from core.formats.graphml_writer import graphml_parts
from core.formats.jsonl import record_to_line
from core.formats.node_link import graph_to_record
from core.graphs.conversions import Record

Writer = Callable[[Iterable[Record]], Iterator[str]]


def _jsonl_parts(records: Iterable[Record]) -> Iterator[str]:
    return map(record_to_line, records)


_WRITERS: dict[str, Writer] = {
    ".jsonl": _jsonl_parts,
    "": _jsonl_parts,  # Such as /dev/stdout.
    ".graphml": graphml_parts,
    ".dot": dot_parts,
    ".gv": dot_parts,
}


def writer_for(path: PathLike) -> Writer:
    if (writer := _WRITERS.get(PurePath(path).suffix.lower())) is None:
        raise InputError("graphs are written to files that end in .jsonl, .graphml or .dot", source=str(path))
    return writer


def write_records(records: Iterable[Record], path: PathLike) -> None:
    writer = writer_for(path)
    with atomic_file(path) as file:
        file.writelines(writer(records))


def write_graphs(graphs: Iterable[nx.Graph], path: PathLike) -> None:
    """Write ``.jsonl``, ``.graphml`` or ``.dot``, by the ending, or leave the earlier file whole."""
    write_records(map(graph_to_record, graphs), path)
