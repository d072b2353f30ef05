"""Reads a collection as grammars see it, without holding all its NetworkX graphs at once."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import networkx as nx

from core.cli.console import notice, progress_bar
from core.cli.inputs import blaming, refuse_unreadable
from core.errors import InputError
from core.files import read_bytes
from core.formats.collection import Collection, Source, chosen_graphs, stream_graphs
from core.formats.parts import ALL, part_of
from core.graphs.hypergraph import Hypergraph
from core.graphs.label_hints import LOOKED_AT, label_hints
from core.parallel import Jobs, at_most, ordered_map
from core.progress import Progress, silent

_CHUNK_BYTES = 500_000
_LONG_FILE_BYTES = 4_000_000
"""A shorter file is read before other processes would have started."""


@dataclass
class LoadedHypergraphs:
    graphs: list[Hypergraph] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    classes: list[object] = field(default_factory=list)
    parts: list[str | None] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    report: Collection = field(default_factory=Collection)


def load_structures(path: Path, jobs: Jobs, *, part: str | None = None, role: str = ALL) -> LoadedHypergraphs:
    """``part`` is the part that the user named. Without it, the part that suits ``role`` is read."""
    with blaming(path), progress_bar("Reading", "records") as progress:
        found = None
        if (
            jobs != 1
            and path.suffix == ".jsonl"
            and path.is_file()
            and path.stat().st_size > _LONG_FILE_BYTES
        ):
            with suppress(InputError):  # Reading it whole will name the right lines.
                found = _read_in_chunks(path, jobs, progress)
        found = found or _read(path, progress, part, role)
    refuse_unreadable(found.report.problems)
    kept = chosen_graphs(path, found.report, found.parts, part, role)
    found.graphs, found.names = [found.graphs[at] for at in kept], [found.names[at] for at in kept]
    found.classes, found.parts = [found.classes[at] for at in kept], [found.parts[at] for at in kept]
    for message in dict.fromkeys(found.report.notices + found.hints):
        notice(message)
    return found


def _read(
    source: Source, progress: Progress = silent, part: str | None = None, role: str = ALL
) -> LoadedHypergraphs:
    """Equal edges or graphs become one object, which saves memory, and time between processes."""
    found = LoadedHypergraphs()
    known: dict[Any, Any] = {}
    first: list[nx.Graph] = []
    for graph in stream_graphs(source, found.report, progress, part=part, role=role):
        if len(first) < LOOKED_AT:
            first.append(graph)
        read = Hypergraph.from_networkx(graph)
        if (kept := known.get(read)) is None:
            edges = tuple(map(known.setdefault, read.edges, read.edges))
            kept = replace(read, edges=edges)
            known[kept] = kept
        found.graphs.append(kept)
        found.names.append(str(graph.name))
        found.classes.append(graph.graph.get("class"))
        found.parts.append(part_of(graph.graph))
    found.hints += label_hints(first)
    return found


def _read_in_chunks(path: Path, jobs: Jobs, progress: Progress) -> LoadedHypergraphs:
    chunks = [{path.name: chunk} for chunk in _whole_lines(read_bytes(path))]
    found = LoadedHypergraphs()
    for done, part in enumerate(ordered_map(_read, chunks, at_most(jobs, len(chunks))), 1):
        refuse_unreadable(part.report.problems)
        if done == 1:
            found.hints = part.hints
        found.graphs += part.graphs
        found.names += part.names
        found.classes += part.classes
        found.parts += part.parts
        found.report.notices += part.report.notices
        progress(len(found.graphs), len(found.graphs) * len(chunks) // done)
    return found


def _whole_lines(content: bytes) -> Iterator[bytes]:
    file = io.BytesIO(content)
    while chunk := file.read(_CHUNK_BYTES):
        yield chunk + file.readline()
