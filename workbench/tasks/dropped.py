"""What was dropped on the Data page: graphs to read, or images and meshes to extract graphs from."""

import base64
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from core.errors import InputError
from core.formats.kinds import ENDINGS
from core.formats.sources import File, open_upload, unpacked
from core.shapes.extraction import KINDS, extract_folder, picture_of
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset
from workbench.tasks.data import NOT_READ, notes_of, read_files, upload_name

_PICTURE_SIDE = 192
_SHAPES = {ending for kind in KINDS.values() for ending in kind.endings}
_GRAPHS = {ending for kind, endings in ENDINGS.items() if kind != "csv" for ending in endings}


class Shapes(NamedTuple):
    """Files that wait in ``folder``: how many suit each kind of extraction, and any tables among them."""

    name: str
    folder: str
    counts: dict[str, int]
    tables: list[str]
    notes: list[str]


def open_dropped(files: Mapping[str, bytes], folder: str) -> Dataset | Shapes:
    """If the files are mostly images or meshes, put them in the empty ``folder``. Otherwise read them."""
    stage("unpacking")
    opened = open_upload(files)
    entries = list(unpacked([opened] if isinstance(opened, File) else opened.files()))
    found = [entry for entry in entries if isinstance(entry, File)]
    if sum(file.ending in _SHAPES for file in found) <= sum(file.ending in _GRAPHS for file in found):
        return read_files(files)
    problems = [entry for entry in entries if isinstance(entry, InputError)]
    for file in found:
        try:
            _save(file, Path(folder))
        except InputError as error:
            problems.append(error)
    counts = {name: sum(file.ending in kind.endings for file in found) for name, kind in KINDS.items()}
    tables = sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*.[cCtT][sS][vV]"))
    notes = [f"{NOT_READ}{problem.location}: {problem.cause}" for problem in problems]
    return Shapes(upload_name(files), folder, counts, tables, notes)


def _save(file: File, folder: Path) -> None:
    parts = (part.replace(":", "_") for part in file.path.parts)  # On Windows, C: would leave the folder.
    # Several zips are often one class each.
    archive = Path(file.folder.prefix).stem if file.folder.packed and len(file.path.parts) == 1 else ""
    path = folder.joinpath(archive.strip(".").replace(":", "_"), *parts)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as saved:
            saved.write(file.content())
    except (OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(
            f"it cannot be unpacked ({getattr(error, 'strerror', error)})", source=file.source
        ) from None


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
    pattern = re.escape(str(folder)) + r"[/\\]?"
    error.source, error.cause = (
        re.sub(pattern, "", error.source or "") or None,
        re.sub(pattern, "", error.cause),
    )
    return error
