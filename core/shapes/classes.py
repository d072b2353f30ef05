"""Where a file's class comes from: its subfolder, a table, or a pattern in its name."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path, PurePath, PurePosixPath

from core.errors import InputError
from core.files import PathLike, read_text
from core.formats.parts import class_folder

ClassRule = Callable[[PurePath], str | None]
"""From a file's path inside its folder to its class."""

_FILE_COLUMNS = ("file", "filename", "filepath", "path", "image", "mesh", "shape", "name", "id")
_CLASS_COLUMNS = ("classname", "class", "label", "category", "classid")


def class_rule(classes: PathLike | None = None) -> ClassRule:
    """``classes`` is a table of files and classes, a regular expression, or None for subfolders."""
    if classes is None:
        return class_folder
    if isinstance(classes, str) and not classes.lower().endswith((".csv", ".tsv", ".txt")):
        return _pattern_rule(classes)
    try:
        return _table_rule(read_text(classes))
    except InputError as error:
        raise error.within(classes) from None


def _pattern_rule(text: str) -> ClassRule:
    try:
        pattern = re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"{text!r} is neither a .csv file nor a regular expression ({error})") from None

    def rule(file: PurePath) -> str | None:
        found = pattern.search(file.name) or pattern.search(file.as_posix())
        return (found[min(1, pattern.groups)] or None) if found else None

    return rule


def _table_rule(text: str) -> ClassRule:
    classes: dict[str, str] = {}
    for line, file, name in _entries(text):
        key = PurePosixPath(_folded(file.replace("\\", "/"))).as_posix()
        if classes.setdefault(key, name) != name:
            raise InputError(f"{file} is given two classes, {classes[key]!r} and {name!r}", line=line)
    # A table may also give longer paths than the folder does, if their endings leave no doubt.
    endings: dict[str, set[str]] = {}
    for key, name in classes.items():
        for ending in _endings(Path(key))[1:]:
            endings.setdefault(ending, set()).add(name)

    def rule(file: PurePath) -> str | None:
        keys = [*_endings(file), *_endings(file.with_suffix(""))]
        listed = next((classes[key] for key in keys if key in classes), None)
        longer = endings.get(keys[0], set())
        return listed or (min(longer) if len(longer) == 1 else None)

    return rule


def _endings(file: PurePath) -> list[str]:
    return [_folded("/".join(file.parts[start:])) for start in range(len(file.parts))]


def _folded(name: str) -> str:
    """macOS stores an accent apart from its letter, and tables do not."""
    return unicodedata.normalize("NFC", name).casefold()


def _entries(text: str) -> list[tuple[int, str, str]]:
    """(line, file, class), from the columns that a header names, or else from the only two."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=max(",;\t|", key=text.count))
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(f"this is not a CSV table ({error})", line=reader.line_num) from None
    rows = [(line, row) for line, row in rows if sum(map(bool, row)) > 1]
    for position, (_, row) in enumerate(rows[:10]):
        titles = [re.sub(r"[\W_]", "", cell.lower()) for cell in row]
        columns = [
            [titles.index(t) for t in known if t in titles] for known in (_FILE_COLUMNS, _CLASS_COLUMNS)
        ]
        if all(columns):
            file, name = columns[0][0], columns[1][0]
            rows = rows[position + 1 :]
            break
    else:
        file, name = 0, 1
        if not rows or any(any(row[2:]) for _, row in rows):
            raise InputError('a table of classes needs two columns, or columns headed "file" and "class"')
    return [(line, row[file], row[name]) for line, row in rows if len(row) > max(file, name) and row[name]]
