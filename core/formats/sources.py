"""The files of a folder, a zip or an upload. None of them can lead to a file outside it."""

from __future__ import annotations

import io
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import Any

from core import limits
from core.errors import InputError
from core.files import PathLike, decode, read_bytes

MOST_FILES = 200_000
"""In one folder, zip or upload."""


_TOP = PurePosixPath()


class PastLimit(InputError):
    """The whole input is refused, not only one record of it."""


class Allowance:
    """The bytes that one input may still give, however they are packed and however often read."""

    def __init__(self) -> None:
        self.left = limits.UNPACKED_BYTES

    def require(self, size: int = 0) -> None:
        """Once it has refused, it always does."""
        if size > self.left:
            self.left = -1
            raise PastLimit(
                f"unpacked, this is larger than the limit of {limits.UNPACKED_BYTES // 2**20:,} MB"
            )

    def spend(self, content: bytes) -> bytes:
        self.require(len(content))
        self.left -= len(content)
        return content


@dataclass(frozen=True, eq=False)
class Folder:
    """Functions that read files, by their path in the folder. ``prefix`` goes before a path in messages."""

    prefix: str
    loaders: Callable[[], Mapping[str, Callable[[], bytes]]]
    allowance: Allowance
    packed: bool = False
    inside: PurePosixPath = _TOP

    @cached_property
    def _files(self) -> dict[str, File]:
        loaders = self.loaders()
        return {
            name: File(self, PurePosixPath(name), loaders[name]) for name in sorted(loaders, key=_natural)
        }

    @cached_property
    def _by_lower_case(self) -> dict[str, File]:
        return {name.lower(): file for name, file in self._files.items()}

    def files(self) -> list[File]:
        """In natural order, with g2 before g10, and without the hidden files that systems add."""
        return [file for file in self._files.values() if not any(map(_is_hidden, file.path.parts))]

    def find(self, path: PurePosixPath) -> File | None:
        return self._files.get(str(path)) or self._by_lower_case.get(str(path).lower())


@dataclass(frozen=True, eq=False)
class File:
    folder: Folder
    path: PurePosixPath
    load: Callable[[], bytes]

    @property
    def source(self) -> str:
        """What messages call it."""
        return f"{self.folder.prefix}{self.path}"

    @property
    def full_path(self) -> PurePosixPath:
        """Its path in the whole input, where a zip counts as a folder."""
        return self.folder.inside / self.path

    @property
    def ending(self) -> str:
        return self.path.suffix.lower()

    def content(self) -> bytes:
        try:
            self.folder.allowance.require()
            return self.folder.allowance.spend(self.load())
        except InputError as error:
            raise error.within(self.source) from None

    def text(self) -> str:
        text = decode(self.content(), self.source)
        if "\0" in text:
            raise InputError("this is not UTF-8 text; save it as UTF-8", source=self.source)
        return text

    def beside(self, name: str) -> File | None:
        """Another file of the same folder, zip or upload, by its path from this one, in any case."""
        return self.folder.find(self.path.parent / name)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def _natural(name: str) -> list[Any]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


def _check_count(count: int) -> None:
    if count > MOST_FILES:
        raise PastLimit(f"it holds more files than the limit of {MOST_FILES:,}")


def _walk(root: Path) -> dict[str, Callable[[], bytes]]:
    loaders: dict[str, Callable[[], bytes]] = {}

    def unreadable(error: OSError) -> None:
        raise InputError(f"cannot read it: {error.strerror}", source=error.filename)

    for parent, folders, names in os.walk(root, onerror=unreadable):
        folders[:] = [name for name in folders if not _is_hidden(name)]
        linked = [name for name in folders if Path(parent, name).is_symlink()]  # Listed, to be reported.
        for path in (Path(parent, name) for name in (*names, *linked)):
            loaders[path.relative_to(root).as_posix()] = partial(_read_inside, root, path)
        _check_count(len(loaders))
    return loaders


def _read_inside(root: Path, path: Path) -> bytes:
    # Resolving a path costs more than reading a small file, and most files need none.
    may_leave = path.parent != root or path.is_symlink()
    if may_leave and not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root)):
        raise InputError("this is a link to something outside the folder, and such links are not followed")
    if not path.is_file():
        raise InputError("this is not an ordinary file")
    return read_bytes(path)


class _Surroundings(Folder):
    """The folder of a file that was named alone. It may be huge, so it is searched and never walked."""

    def find(self, path: PurePosixPath) -> File | None:
        if path.is_absolute() or ".." in path.parts:
            return None
        root = Path(self.prefix)
        if not os.path.lexists(root / path):
            if (listed := self._listing.get(str(path).lower())) is None:
                return None
            path = PurePosixPath(listed)
        return File(self, path, partial(_read_inside, root, root / path))

    @cached_property
    def _listing(self) -> dict[str, str]:
        return {entry.name.lower(): entry.name for entry in Path(self.prefix).glob("*")}


def open_path(path: PathLike) -> Folder | File:
    given = Path(path)
    if os.path.isdir(given):  # noqa: PTH112 (Path.is_dir raises on a name that is too long.)
        return Folder(f"{given}{os.sep}", partial(_walk, given), Allowance())
    around = _Surroundings(str(given).removesuffix(given.name), dict, Allowance())
    content = read_bytes(given)  # Once only, since it may be a pipe.
    return File(around, PurePosixPath(given.name), lambda: content)


def open_upload(files: Mapping[str, bytes]) -> Folder | File:
    """Files that are held in memory, by name. Nothing on the disk is within their reach."""
    _check_count(len(files))
    loaders = {_tidy(name): partial(bytes, content) for name, content in files.items()}
    folder = Folder("", lambda: loaders, Allowance())
    return folder.files()[0] if len(folder.files()) == 1 else folder


def _tidy(name: str) -> str:
    """A name is only ever a key, but it should not look like a way out either."""
    return "/".join(part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")) or "unnamed"


def _open_zip(file: File) -> Folder:
    import zipfile

    damage = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)

    def unpack(entry: zipfile.ZipInfo) -> bytes:
        if entry.flag_bits & 1:
            raise InputError("it is locked with a password; unpack the zip first")
        # zipfile cannot bound what the other methods unpack to.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("it is packed by a method other than deflate; unpack the zip first")
        _check_file_size(entry.file_size)
        try:
            with archive.open(entry) as member:
                return member.read(entry.file_size + 1)
        except damage as error:
            raise InputError(f"this part of the zip is damaged ({error})") from None

    if file.folder.packed:
        raise InputError("a zip inside a zip is not opened; unpack the outer one first")
    content = file.content()
    _check_count(content.count(b"PK\x01\x02"))  # Each entry's mark, counted before any takes memory.
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except damage:
        raise InputError("this is not a zip file, or it is damaged") from None
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
    file.folder.allowance.require(sum(entry.file_size for entry in entries))
    loaders = {_tidy(entry.filename): partial(unpack, entry) for entry in entries}
    if len(loaders) < len(entries):
        raise InputError("two files in this zip have the same name")
    return Folder(
        f"{file.source}/",
        lambda: loaders,
        file.folder.allowance,
        packed=True,
        inside=file.path.with_suffix(""),
    )


def _check_file_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"unpacked, the file is larger than the limit of {limits.FILE_BYTES // 2**20} MB")


def _gunzip(file: File) -> bytes:
    import gzip

    try:
        with gzip.open(io.BytesIO(file.content())) as stream:
            size = 0
            while chunk := stream.read(2**20):  # Measured first, so that a refusal takes no memory.
                size += len(chunk)
                file.folder.allowance.require(size)
                _check_file_size(size)
            stream.seek(0)
            return stream.read()
    except (OSError, EOFError, zlib.error):
        raise InputError("this is not a gzip file, or it is damaged") from None


def unpacked(files: Iterable[File]) -> Iterator[File | InputError]:
    """The files, with each zip replaced by what it holds and each ``.gz`` by its content."""
    for file in files:
        if file.ending == ".gz":
            yield File(file.folder, file.path.with_suffix(""), partial(_gunzip, file))
        elif file.ending != ".zip":
            yield file
        else:
            try:
                yield from unpacked(_open_zip(file).files())
            except PastLimit as error:
                raise error.within(file.source) from None
            except InputError as error:
                yield error.within(file.source)
