"""Reading graphs, and converting them."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from core.formats.collection import Collection, Source, stream_graphs
from core.formats.jsonl import graph_to_line, record_to_line
from core.graphs.conversions import Record
from core.graphs.label_hints import LOOKED_AT, label_hints
from core.samples import Example
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset

NOT_READ = "Not read: "
"""Starts each of a data set's notes that is about an unreadable record. The place and the cause follow."""


def read_example(example: Example) -> Dataset:
    return _read(example.title, example.path)


def read_files(files: Mapping[str, bytes]) -> Dataset:
    return _read(upload_name(files), files)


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
