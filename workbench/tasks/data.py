"""Reading graphs, and converting them."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from core.formats.collection import PARTS_JOINED, Collection, Source, stream_graphs
from core.formats.jsonl import graph_to_line, record_to_line
from core.formats.parts import TEST, TRAINING, VALIDATION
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
    return _read(example.title, example.path)


def read_files(files: Mapping[str, bytes]) -> Data:
    """A set that comes in parts keeps them apart, so that nobody learns from its test graphs unawares."""
    whole = _read(upload_name(files), files)
    if PARTS_JOINED not in whole.notes:
        return Data(whole)
    parts = defaultdict(list)
    for line, record in zip(whole.lines, records_of(whole, "sorting"), strict=True):
        parts[record["graph"]["part"]].append(line)
    held = TEST if TEST in parts else VALIDATION
    if TRAINING not in parts or held not in parts:
        return Data(whole)
    told = f"The training part is the data, and the {held} part is held out."
    told += f" The {VALIDATION} part is not used." * (len(parts) > 2)
    notes = tuple(told if note == PARTS_JOINED else note for note in whole.notes)
    return Data(
        Dataset(f"{whole.name}, {TRAINING}", tuple(parts[TRAINING]), notes=notes),
        Dataset(f"{whole.name}, {held}", tuple(parts[held])),
    )


def upload_name(files: Mapping[str, bytes]) -> str:
    """The one file's or folder's name, or else the first and how many more."""
    first, *others = dict.fromkeys(next(iter(PurePosixPath(name).parts), "upload") for name in files)
    return f"{first} and {len(others):,} more" if others else first


def _read(name: str, source: Source) -> Dataset:
    report = Collection()
    lines = tuple(map(graph_to_line, stream_graphs(source, report, stage("reading"))))
    report.notices += label_hints(Dataset(name, lines[:LOOKED_AT]).graphs())
    return Dataset(name, lines, notes=notes_of(report))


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
