"""Reading and writing whole files, with errors that users can act on."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from core import limits
from core.errors import InputError

PathLike = str | os.PathLike[str]


def read_bytes(path: PathLike, limit: int = limits.FILE_BYTES) -> bytes:
    too_large = InputError(f"the file is larger than the limit of {limit // 2**20} MB", source=str(path))
    try:
        if Path(path).stat().st_size > limit:
            raise too_large
        with Path(path).open("rb") as file:
            content = file.read(-1 if Path(path).is_file() else limit + 1)  # A pipe has no size to check.
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", source=str(path)) from None
    if len(content) > limit:
        raise too_large
    return content


def decode(content: bytes, source: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError("this is not UTF-8 text; save it as UTF-8", source=source, line=line) from None


def read_text(path: PathLike, limit: int = limits.FILE_BYTES) -> str:
    return decode(read_bytes(path, limit), str(path))


def parse_json(text: str, first_line: int = 1) -> Any:
    """Parse JSON that starts on ``first_line`` of its file."""
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"this is not valid JSON ({error.msg})",
            line=first_line + error.lineno - 1,
            column=error.colno,
            text=text.split("\n")[error.lineno - 1].rstrip("\r"),
        ) from None
    except RecursionError:
        raise _too_deep(first_line) from None
    except ValueError:
        raise InputError("a number here has too many digits", line=first_line) from None
    if text.count("[") + text.count("{") > limits.NESTING and _nested_too_deeply(value):
        raise _too_deep(first_line)
    return value


def _too_deep(line: int) -> InputError:
    return InputError(f"values are nested deeper than the limit of {limits.NESTING} levels", line=line)


def _nested_too_deeply(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) in (dict, list)
        ]
        if not level:
            return False
    return True


def is_stream(path: PathLike) -> bool:
    """Whether this is a device, a pipe or standard output, and not a file to be replaced."""
    given = Path(path)
    named = given.as_posix().startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/"))
    return named or (given.exists() and not given.is_file())


@contextmanager
def atomic_file(path: PathLike) -> Iterator[IO[str]]:
    """Open a file whose content replaces ``path`` only when the block ends without an error."""
    given = Path(path)
    target = given.resolve()
    draft = target.parent / f".{target.name[:100]}.{os.urandom(4).hex()}.tmp"
    try:
        if is_stream(given):  # It must not be replaced, and may lead to a log that must not be emptied.
            with given.open("a", encoding="utf-8", newline="") as file:
                yield file
            return
        try:
            with draft.open("w", encoding="utf-8", newline="") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror}", source=str(path)) from None


def write_text(path: PathLike, text: str) -> None:
    with atomic_file(path) as file:
        file.write(text)
