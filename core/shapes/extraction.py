"""From files of shapes to graphs. The image and mesh libraries are imported only when they are used."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import networkx as nx

from core.errors import InputError
from core.files import PathLike
from core.formats.collection import Collection
from core.formats.parts import parts_by_path
from core.notices import notice
from core.numbers import plural
from core.parallel import at_most, ordered_map
from core.progress import Progress, silent
from core.shapes.classes import class_rule

CORNERS = 12
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".pgm", ".pbm", ".ppm", ".webp")


@dataclass(frozen=True)
class ExtractionMethod:
    title: str
    endings: tuple[str, ...]


KINDS = {
    "shock": ExtractionMethod("Silhouettes to shock graphs", _IMAGES),
    "skeleton": ExtractionMethod("Meshes to skeleton graphs", (".off", ".obj", ".ply", ".stl")),
    "corners": ExtractionMethod("Photographs to graphs of corners", _IMAGES),
}


def extract_graph(path: PathLike, kind: str, *, corners: int = CORNERS) -> nx.Graph:
    """The graph of one file. ``corners`` is the most nodes that a photograph gets.

    ``graph.graph["places"][i]`` is where node i lies on ``picture_of`` the file, as fractions (x, y) from
    the top left. No model sees it.
    """
    with _working_on(path, kind):
        if kind == "shock":
            from core.shapes.shock import shock_graph

            graph = shock_graph(path)
        elif kind == "skeleton":
            from core.shapes.meshes import skeleton_graph

            graph = skeleton_graph(path)
        else:
            from core.shapes.corners import corner_graph

            graph = corner_graph(path, corners)
    graph.name = Path(path).name
    return graph


def picture_of(path: PathLike, kind: str, *, side: int = 256) -> bytes:
    """A square PNG of an image, or of a mesh seen from its broadest side."""
    with _working_on(path, kind):
        if kind == "skeleton":
            from core.shapes.meshes import mesh_picture

            return mesh_picture(path, side)
        from core.shapes.images import image_picture

        return image_picture(path, side)


@contextmanager
def _working_on(path: PathLike, kind: str) -> Iterator[None]:
    _endings(kind)
    try:
        yield
    except InputError as error:
        raise error.within(path) from None
    except ModuleNotFoundError as error:
        raise InputError(
            f'shapes need {error.name}; in a clone of Graftwork, run: pip install ".[shapes]"'
        ) from None


def _endings(kind: str) -> tuple[str, ...]:
    if kind not in KINDS:
        raise InputError(f"{kind!r} is not a kind of extraction; choose from {', '.join(KINDS)}")
    return KINDS[kind].endings


def shape_files(folder: PathLike, kind: str) -> list[Path]:
    """The files of this kind in a folder and below it, with 2.png before 10.png."""
    return [file for file in _visible_files(Path(folder)) if file.suffix.lower() in _endings(kind)]


def _visible_files(folder: Path) -> list[Path]:
    if not folder.exists():
        raise InputError("there is no such folder", source=str(folder))
    if not folder.is_dir():
        return [folder]
    # The second pattern enters class folders that are links.
    files = [
        file
        for file in {*folder.glob("*"), *folder.glob("*/**/*")}
        if not file.is_dir()
        and not any(p.startswith((".", "__MACOSX")) for p in file.relative_to(folder).parts)
    ]
    return sorted(files, key=lambda file: (re.sub(r"\d+", lambda n: n[0].zfill(20), file.as_posix()), file))


def extract_folder(
    folder: PathLike,
    kind: str,
    *,
    classes: PathLike | None = None,
    corners: int = CORNERS,
    jobs: int = 1,
    progress: Progress = silent,
) -> Collection:
    """A graph for each file, named by its path inside the folder. A bad file is listed in ``problems``."""
    folder, rule = Path(folder), class_rule(classes)
    files = shape_files(folder, kind)
    if not files:
        raise InputError(f"it holds no files that end in {', '.join(_endings(kind))}", source=str(folder))
    names = [file.relative_to(folder if folder.is_dir() else folder.parent) for file in files]
    if classes is not None and not any(map(rule, names)):
        raise InputError(f"{classes} gives a class to none of the files, such as {names[0].as_posix()}")
    collection = Collection()
    results = ordered_map(partial(_graph_or_problem, kind, corners), files, at_most(jobs, len(files)))
    placed = parts_by_path(names)
    for done, (name, (part, rest), result) in enumerate(zip(names, placed, results, strict=True), 1):
        if isinstance(result, InputError):
            collection.problems.append(result)
        else:
            result.name = name.as_posix()
            if part:
                result.graph["part"] = part
            if (found := rule(rest if classes is None else name)) is not None:
                result.graph["class"] = found
            collection.graphs.append(result)
        progress(done, len(files))
    collection.notices += _notices(collection.graphs, sorted({*_visible_files(folder)} - {*files}))
    return collection


def extract_graphs(
    folder: PathLike, kind: str, *, classes: PathLike | None = None, corners: int = CORNERS, jobs: int = 1
) -> list[nx.Graph]:
    """Turn a folder of images or meshes into graphs. A file that gives none raises ``InputError``.

    Parameters
    ----------
    folder : path
    kind : {"shock", "skeleton", "corners"}
        For silhouettes, meshes and photographs, in that order.
    classes : path or str, optional
        A CSV table, or a regular expression on file names. By default, a class is a subfolder's name.
    corners : int
        For "corners": the most nodes in a graph.
    jobs : int
        How many processes, or -1 for all cores.

    Returns
    -------
    list of NetworkX graphs

    Examples
    --------
    >>> import core, pathlib
    >>> from PIL import Image, ImageDraw
    >>> picture = Image.new("L", (80, 40))
    >>> ImageDraw.Draw(picture).rectangle((10, 10, 70, 30), fill=255)
    >>> pathlib.Path("shapes/bar").mkdir(parents=True, exist_ok=True)
    >>> picture.save("shapes/bar/first.png")
    >>> [graph.graph["class"] for graph in core.extract_graphs("shapes", "shock")]
    ['bar']
    """
    collection = extract_folder(folder, kind, classes=classes, corners=corners, jobs=jobs)
    if collection.problems:
        raise collection.problems[0]
    notice(*collection.notices)
    return collection.graphs


def _graph_or_problem(kind: str, corners: int, file: Path) -> nx.Graph | InputError:
    try:
        return extract_graph(file, kind, corners=corners)
    except InputError as error:
        if error.source is None:  # A missing library is not this file's fault.
            raise
        return error


def _notices(graphs: list[nx.Graph], strays: list[Path]) -> Iterator[str]:
    if strays:
        yield f"Passed over {plural(len(strays), 'file')} of other kinds, such as {strays[0].name}."
    classless = [graph.name for graph in graphs if "class" not in graph.graph]
    if 0 < len(classless) < len(graphs):
        yield f"No class was found for {plural(len(classless), 'file')}, such as {classless[0]}."
