"""What was dropped on the Data page: graphs to read, or images and meshes to extract graphs from."""

import base64
import re
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from core.errors import InputError
from core.formats.collection import Collection
from core.formats.kinds import ENDINGS
from core.formats.sources import File, open_upload, unpacked
from core.shapes.extraction import KINDS, extract_folder, picture_of
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset
from workbench.tasks.data import Data, notes_of, read_files, upload_name

TABLES = ".tables"
"""Tables wait in this hidden folder, so that extraction does not report them as strays."""

_PICTURE_SIDE = 192
_SHAPES = {ending for kind in KINDS.values() for ending in kind.endings}
_GRAPHS = {ending for kind, endings in ENDINGS.items() if kind != "csv" for ending in endings}


class Shapes(NamedTuple):
    """Files that wait in ``folder``: how many suit each kind of extraction, and any tables among them."""

    name: str
    folder: str
    counts: dict[str, int]
    tables: dict[str, str]
    notes: tuple[str, ...]


def open_dropped(files: Mapping[str, bytes], folder: str) -> Data | Shapes:
    """If the files are mostly images or meshes, put them in the empty ``folder``. Otherwise read them."""
    stage("unpacking")
    opened = open_upload(files)
    entries = list(unpacked([opened] if isinstance(opened, File) else opened.files()))
    found = [entry for entry in entries if isinstance(entry, File)]
    if sum(file.ending in _SHAPES for file in found) <= sum(file.ending in _GRAPHS for file in found):
        return read_files(files)
    problems = [entry for entry in entries if isinstance(entry, InputError)]
    tables = {}
    for file, path in zip(found, _paths(found), strict=True):
        if file.ending in (".csv", ".tsv"):
            path = PurePosixPath(TABLES, path)
            tables[str(file.path)] = str(path)
        try:
            _save(file, Path(folder, path))
        except InputError as error:
            problems.append(error)
    counts = {name: sum(file.ending in kind.endings for file in found) for name, kind in KINDS.items()}
    return Shapes(upload_name(files), folder, counts, tables, notes_of(Collection(problems=problems)))


def _paths(files: list[File]) -> list[PurePosixPath]:
    """Each zip counts as a folder. The folders that hold every file are left out, being no class."""
    # On Windows, a colon could name another drive.
    paths = [PurePosixPath(file.source.replace(":", "_")) for file in files]
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [PurePosixPath(*(part.removesuffix(".zip") for part in path.parts[shared:])) for path in paths]


def _save(file: File, path: Path) -> None:
    content = file.content()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as saved:
            saved.write(content)
    except (OSError, ValueError):
        raise InputError("it cannot be unpacked under this name", source=file.source) from None


def extract(
    shapes: Shapes, kind: str, *, table: str = "", pattern: str = ""
) -> tuple[Dataset, dict[str, str]]:
    """The graphs, and each one's picture in base 64 by its name. Classes come from subfolders by default."""
    folder = Path(shapes.folder)
    # A pattern that ended like a file name would be taken for a path on the server.
    rule = folder / table if table else re.sub(r"(\.\w+)$", r"\1(?:)", pattern) or None
    try:
        collection = extract_folder(folder, kind, classes=rule, progress=stage("extracting"))
        if not collection.graphs:
            raise collection.problems[0]
        pictures, progress = {}, stage("drawing")
        for graph in collection.graphs:
            picture = picture_of(folder / graph.name, kind, side=_PICTURE_SIDE)
            pictures[graph.name] = base64.b64encode(picture).decode()
            progress(len(pictures), len(collection.graphs))
    except InputError as error:
        raise _without_folder(error, folder) from None
    collection.problems = [_without_folder(problem, folder) for problem in collection.problems]
    notes = (*shapes.notes, *notes_of(collection))
    return Dataset.from_graphs(f"{shapes.name}, {kind}", collection.graphs, notes=notes), pictures


def _without_folder(error: InputError, folder: Path) -> InputError:
    pattern = re.escape(str(folder)) + rf"[/\\]?(?:{re.escape(TABLES)}[/\\])?"
    error.source, error.cause = (
        re.sub(pattern, "", error.source or "") or None,
        re.sub(pattern, "", error.cause),
    )
    return error
