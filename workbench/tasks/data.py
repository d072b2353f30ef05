"""Reading graphs."""

import tempfile
from pathlib import Path, PureWindowsPath

from core.errors import InputError
from core.formats.collection import Collection, read_collection
from core.samples import Example
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset


def read_example(example: Example) -> Dataset:
    return as_dataset(example.title, read_collection(example.path))


def read_upload(filename: str, content: bytes) -> Dataset:
    stage("reading")
    name = PureWindowsPath(filename).name or "upload"  # Drops folders written with either kind of slash.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content)
        try:
            collection = read_collection(path)
        except InputError as error:
            raise _without_folder(error, folder) from None
    for problem in collection.problems:
        _without_folder(problem, folder)
    return as_dataset(name, collection)


def as_dataset(name: str, collection: Collection) -> Dataset:
    problems = (f"Not read: {problem.location}: {problem.cause}" for problem in collection.problems)
    return Dataset.from_graphs(name, collection.graphs, notes=[*problems, *collection.notices])


def _without_folder(error: InputError, folder: str) -> InputError:
    error.source = (error.source or "").removeprefix(folder).lstrip("/\\")
    return error
