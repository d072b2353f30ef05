"""Reading graphs, and converting them."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from core.formats.collection import Collection, Source, stream_graphs
from core.formats.node_link import graph_to_record
from core.formats.parts import ALL, roles_among
from core.formats.preparation import selected
from core.graphs.conversions import Record
from core.graphs.label_hints import LOOKED_AT, label_hints
from core.graphs.recipe import Recipe
from core.samples import Example
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset

NOT_READ = "Not read: "
"""Starts each of a data set's notes that is about an unreadable record. The place and the cause follow."""


class Data(NamedTuple):
    """The graphs to learn from, those held out, and any further parts."""

    dataset: Dataset
    validation: Dataset | None = None
    others: tuple[Dataset, ...] = ()

    @property
    def parts(self) -> list[Dataset]:
        return [self.dataset, *([self.validation] if self.validation else []), *self.others]

    def fingerprinted(self) -> "Data":
        """Work out the fingerprints now, in a worker, to spare the server."""
        for part in self.parts:
            part.fingerprint  # noqa: B018
        return self


def read_example(example: Example) -> Dataset:
    return _read(example.title, example.path)


def read_path(path: Path) -> Data:
    return in_roles(parts_of(_read(path.name, path)))


def read_parts(files: Mapping[str, bytes]) -> dict[str, Dataset]:
    """Each part by its name, the training part first, or the whole collection under ``ALL``."""
    return parts_of(_read(upload_name(files), files))


def parts_of(whole: Dataset) -> dict[str, Dataset]:
    members = selected(whole.catalogue, Recipe())
    if len(members) == 1:
        return {ALL: whole}
    return {
        name: whole.part(f"{whole.name}, {name}", indices).described(notes=whole.notes)
        for name, indices in members.items()
    }


def read_files(files: Mapping[str, bytes]) -> Data:
    return in_roles(read_parts(files)).fingerprinted()


def in_roles(parts: Mapping[str, Dataset]) -> Data:
    """A set that comes in parts keeps them apart, so that nobody learns from its test graphs unawares."""
    if ALL in parts:
        return Data(parts[ALL])
    used, held = roles_among(parts)
    rest = [name for name in parts if name not in (used, held)]
    told = f"It came in parts: the {used} part as the data, and the {held} part held out."
    told += "".join(f" The {name} part is kept apart." for name in rest)
    validation, *others = (parts[name].described(notes=()) for name in (held, *rest))
    return Data(parts[used].described(notes=(*parts[used].notes, told)), validation, tuple(others))


def upload_name(files: Mapping[str, bytes]) -> str:
    """The one file's or folder's name, or else the first and how many more."""
    first, *others = dict.fromkeys(next(iter(PurePosixPath(name).parts), "upload") for name in files)
    return f"{first} and {len(others):,} more" if others else first


def _read(name: str, source: Source) -> Dataset:
    report = Collection()
    dataset = Dataset.from_records(
        name, map(graph_to_record, stream_graphs(source, report, stage("reading")))
    )
    report.notices += label_hints(Dataset(name, dataset.lines[:LOOKED_AT]).graphs())
    return dataset.described(notes=notes_of(report))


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
