"""The types of a command's files. As click reads each, it is checked against the others, before any work."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from core.errors import InputError

_STDOUT = ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


class _File(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        path = Path(str(super().convert(value, param, ctx)))
        if param and ctx:
            given = ctx.meta.setdefault(__name__, [])
            for other, other_path in given:
                if other is not param:
                    _refuse_clash(param, path, other, other_path)
                    _refuse_clash(other, other_path, param, path)
            given.append((param, path))
        return path


class Input(_File):
    """A file or folder to read. If it ``holds_graphs``, the graph files in it or beside it are inputs too."""

    def __init__(self, *, holds_graphs: bool = True) -> None:
        super().__init__()
        self.holds_graphs = holds_graphs


class Written(_File):
    """A file to write. ``check`` refuses an ending, and ``updates`` names the input that it may replace."""

    def __init__(self, check: Callable[[Path], object], updates: str | None = None) -> None:
        super().__init__(dir_okay=False, writable=True, readable=False)
        self.check, self.updates = check, updates

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        if value in ("", "-"):
            self.fail("name a file, or /dev/stdout.", param, ctx)
        path = super().convert(value, param, ctx)
        self.check(path)
        if path.exists() and not path.is_file():  # A device or a pipe.
            return path
        folder = Path(os.path.realpath(path)).parent
        if not folder.is_dir():
            self.fail(f"cannot write {path}: the folder {path.parent} does not exist.", param, ctx)
        if not os.access(folder, os.W_OK | os.X_OK):
            self.fail(f"cannot write {path}: the folder {folder} is not writable.", param, ctx)
        return path


def writes_to_standard_output() -> bool:
    """Whether a file that the running command writes is standard output."""
    context = click.get_current_context(silent=True)
    given = context.meta.get(__name__, []) if context else []
    return any(isinstance(param.type, Written) and path.as_posix() in _STDOUT for param, path in given)


def _refuse_clash(writer: click.Parameter, written: Path, other: click.Parameter, path: Path) -> None:
    if not isinstance(writer.type, Written):
        return
    if _same_file(written, path):
        if isinstance(other.type, Written):
            cause = f"{_name(writer)} and {_name(other)} would replace each other; give each its own file"
            raise InputError(cause, source=str(written))
        if other.name != writer.type.updates:
            cause = f"{_name(writer)} would replace the input {_name(other)}; write to another file"
            raise InputError(cause, source=str(written))
    elif isinstance(other.type, Input) and other.type.holds_graphs and _read_with(written, path):
        cause = f"{_name(writer)} would replace a file that is read as part of {path}; write elsewhere"
        raise InputError(cause, source=str(written))


def _name(parameter: click.Parameter) -> str:
    return parameter.opts[0] if isinstance(parameter, click.Option) else parameter.human_readable_name


def _same_file(one: Path, other: Path) -> bool:
    """Links and spellings do not matter. A device, such as /dev/null, is never replaced."""
    try:
        return one.samefile(other) and one.is_file()
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def _read_with(file: Path, source: Path) -> bool:
    """Whether it is a graph file in the folder ``source``, or the table of nodes of that edge list."""
    if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises on a name that is too long.)
        return False
    if os.path.isdir(source):  # noqa: PTH112
        from core.formats.kinds import ENDINGS

        inside = any(path.is_relative_to(source.resolve()) for path in (file.resolve(), file.absolute()))
        return inside and any(file.suffix.lower() in endings for endings in ENDINGS.values())
    if file.suffix != source.suffix or file.suffix.lower() != ".csv" or not source.is_file():
        return False
    from core.formats.edge_list import node_table_beside
    from core.formats.sources import File, open_path

    edges = open_path(source)
    nodes = isinstance(edges, File) and node_table_beside(edges)
    return isinstance(nodes, File) and _same_file(file, source.with_name(nodes.path.name))
