"""Reading graphs, and converting them."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from core.formats.collection import Collection, Source, stream_graphs
from core.formats.jsonl import graph_to_line, record_to_line
from core.formats.parts import ALL, TEST, VALIDATION, divided, part_of
from core.graphs.conversions import Record
from core.graphs.label_hints import LOOKED_AT, label_hints
from core.samples import Example
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset

NOT_READ = "Not read: "
"""Starts each of a data set's notes that is about an unreadable record. The place and the cause follow."""


class Data(NamedTuple):
    """The store's two collections."""

    dataset: Dataset
    validation: Dataset | None = None


def read_example(example: Example) -> Dataset:
    return _read(example.title, example.path)[0]


def read_parts(files: Mapping[str, bytes]) -> dict[str, Dataset]:
    """Each part by its name, the training part first, or the whole collection under ``ALL``."""
    whole, parts = _read(upload_name(files), files)
    return {
        name: replace(whole.subset(f"{whole.name}, {name}", indices), notes=whole.notes)
        for name, indices in divided(parts).items()
    } or {ALL: whole}


def read_files(files: Mapping[str, bytes]) -> Data:
    """A set that comes in parts keeps them apart, so that nobody learns from its test graphs unawares."""
    parts = read_parts(files)
    if ALL in parts:
        return Data(parts[ALL])
    held = TEST if TEST in parts else VALIDATION
    used, *unused = (name for name in parts if name != held)
    told = f"The {used} part is the data, and the {held} part is held out."
    told += "".join(f" The {name} part is not used." for name in unused)
    return Data(replace(parts[used], notes=(*parts[used].notes, told)), replace(parts[held], notes=()))


def upload_name(files: Mapping[str, bytes]) -> str:
    """The one file's or folder's name, or else the first and how many more."""
    first, *others = dict.fromkeys(next(iter(PurePosixPath(name).parts), "upload") for name in files)
    return f"{first} and {len(others):,} more" if others else first


def _read(name: str, source: Source) -> tuple[Dataset, list[str | None]]:
    """The graphs, and each one's part."""
    report, lines, parts = Collection(), [], []
    for graph in stream_graphs(source, report, stage("reading")):
        lines.append(graph_to_line(graph))
        parts.append(part_of(graph.graph))
    report.notices += label_hints(Dataset(name, tuple(lines[:LOOKED_AT])).graphs())
    return Dataset(name, tuple(lines), notes=notes_of(report)), parts


def notes_of(report: Collection) -> tuple[str, ...]:
    return (
        *(f"{NOT_READ}{problem.location}: {problem.cause}" for problem in report.problems),
        *report.notices,
    )


def records_of(dataset: Dataset, work: str) -> Iterator[Record]:
    """Each graph in node-link form, with progress shown under the name ``work``."""
    progress = stage(work)
    for done, line in enumerate(dataset.lines, 1):
        yield json.loads(line)
        progress(done, len(dataset))


def convert(change: Callable[[Record], Record], *datasets: Dataset | None) -> list[Dataset | None]:
    """The changed graphs no longer follow the grammar that they may have been drawn from."""

    def converted(dataset: Dataset) -> Dataset:
        lines = tuple(record_to_line(change(record)) for record in records_of(dataset, "converting"))
        return replace(dataset, lines=lines, generator=None)

    return [None if dataset is None else converted(dataset) for dataset in datasets]
