"""Items as files, and a library read from a file."""

import re
from itertools import count
from os import PathLike
from pathlib import Path

from core.errors import InputError
from core.files import read_text
from core.notices import notice
from workbench.state.database import Database
from workbench.state.items import Item
from workbench.state.library import Library
from workbench.state.pages import STATES
from workbench.state.store import Store
from workbench.state.workspace import SUFFIX, workspace_from_text, workspace_of
from workbench.tasks.mixture_models import file_text

ENDINGS = {"grammar": ".grammar", "graphs": ".jsonl", "mixture": ".json", "run": SUFFIX}


def filename(item: Item) -> str:
    """Safe on any system, and in a command."""
    ending = ENDINGS[item.kind]
    return (re.sub(r"\W+", "_", item.name.removesuffix(ending)).strip("_")[:60] or item.kind) + ending


def file_of(library: Library, item: Item) -> str:
    """The file's text. A run's is a workspace that opens on it, with its inputs."""
    value = library.value(item.id)
    if item.kind == "mixture":
        return file_text(value.parts)
    if item.kind != "run":
        return str(value.text)
    store, origin = Store(library), item.origin
    store.use(item.id)
    if grammar := "grammar" in origin.inputs and store.found(origin.inputs["grammar"].id):
        store.set_grammar(grammar)
    data, validation = (
        role in origin.inputs and store.found(origin.inputs[role].id) for role in ("data", "validation")
    )
    store.set_data(data or None, validation or None)
    store.change(STATES[origin.action], run=item.id, position=max(0, len(value.steps) - 1))
    store.page = origin.action
    return workspace_of(store).to_text()


def save_all(library: Library, folder: Path) -> dict[str, str]:
    """Returns each item's file by its id. No file is replaced."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {}
    for item in sorted(library.entries(), key=lambda item: -item.time):
        stem, ending = filename(item).rsplit(".", 1)
        paths = (folder / f"{stem}{f'_{number}' * (number > 1)}.{ending}" for number in count(1))
        try:
            text, path = file_of(library, item), next(path for path in paths if not path.exists())
        except InputError as error:
            notice(error.sentence)
        else:
            path.write_text(text, encoding="utf-8")
            files[item.id] = str(path)
    return files


def read_library(path: str | PathLike[str]) -> Library:
    """Read the items of a workspace file, or of a ``.sqlite`` file in the autosave folder.

    Parameters
    ----------
    path : path
        The file is left as it is.

    Returns
    -------
    Library
        ``entries()`` lists the items, each with its ``id``, ``name``, ``kind``, ``time`` and ``origin``.
        ``value(id)`` gives the content, with its ``.grammar``, ``.graphs()`` or ``.steps``.

    Examples
    --------
    >>> import workbench
    >>> workbench.Workbench().save("lecture.graftwork")
    >>> [item.name for item in workbench.read_library("lecture.graftwork").of_kind("grammar")]
    ['series_parallel']
    """
    path = Path(path)
    if path.suffix.lower() == ".sqlite" and path.is_file():
        library = Library(Database(path))
        damaged = ["an item"] * library.read_entries()
    else:
        store, damaged = workspace_from_text(read_text(path)).open()
        library = store.library
        if store.version.text:
            store.source(store.version)
    if damaged:
        notice(f"{path.name} is damaged in part: {', '.join(damaged)}.")
    return library
