"""Keeps each tab's store on disk, a file for each section, so that a small edit writes little."""

import hashlib
import json
import logging
import secrets
import shutil
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from urllib.parse import quote, unquote

from core.errors import InputError
from core.files import read_text, write_text
from workbench.state.store import Store
from workbench.state.workspace import VERSION, encode_section, store_from_sections

KEPT_WORKS = 30
_DELAY_SECONDS = 0.25
_VERSION_FILE = "version"
_log = logging.getLogger(__name__)

_open: dict[Path, "Autosave"] = {}
_writers = ThreadPoolExecutor(32, "autosave")  # Starting a thread for each save makes a busy server wait.


class Shelf:
    """One browser's saved works. Only the holder of its secret can name the folder."""

    def __init__(self, root: Path, secret: str) -> None:
        self.folder = root / hashlib.sha256(secret.encode()).hexdigest()[:32]

    def works(self) -> list[str]:
        """The names of the complete works, newest first."""
        marks = sorted(self.folder.glob(f"*/{_VERSION_FILE}"), key=lambda mark: -mark.stat().st_mtime_ns)
        return [mark.parent.name for mark in marks]

    def flush(self) -> None:
        """Write what this browser's open tabs have not written yet."""
        for folder, autosave in list(_open.items()):
            if folder.parent == self.folder:
                autosave.flush()

    def load(self, work: str) -> Store:
        folder = self.folder / work
        try:
            sections = {unquote(file.stem): json.loads(read_text(file)) for file in folder.glob("*.json")}
            version = int(read_text(folder / _VERSION_FILE))
        except ValueError as error:
            raise InputError(f"the saved work is damaged ({getattr(error, 'cause', error)})") from None
        return store_from_sections(version, sections)

    def describe(self, work: str) -> str:
        """Its grammar's name and when it was last changed."""
        changed = datetime.fromtimestamp((self.folder / work / _VERSION_FILE).stat().st_mtime)
        try:
            name = json.loads(read_text(self.folder / work / "grammar_name.json"))["value"]
        except (ValueError, KeyError):
            name = "damaged"
        return f"{name}, {changed:%d %b %H:%M}"

    def drop_oldest(self) -> None:
        for work in self.works()[KEPT_WORKS:]:
            if self.folder / work not in _open:
                shutil.rmtree(self.folder / work, ignore_errors=True)


class Autosave:
    """Saves a store shortly after each change.

    A tab that opened ``work`` goes on writing there only if no other tab has written to it since, and none
    that is still connected has it open. Otherwise it moves to a new work, so tabs never overwrite each other.
    """

    def __init__(
        self,
        store: Store,
        shelf: Shelf,
        work: str | None,
        *,
        connected: Callable[[], bool],
        on_move: Callable[[str], None],
        on_error: Callable[[InputError], None],
    ) -> None:
        self._store, self._shelf, self._connected = store, shelf, connected
        self._on_move, self._on_error = on_move, on_error
        self.work = work or secrets.token_hex(6)
        self._stamp = self._read_stamp()
        self._dirty: set[str] = set()
        self._due = False
        self._failing = False
        self._dirty_lock, self._write_lock = threading.Lock(), threading.Lock()
        _open.setdefault(self._folder, self)
        store.on_change(self.mark)

    @property
    def _folder(self) -> Path:
        return self._shelf.folder / self.work

    def _read_stamp(self) -> tuple[int, int] | None:
        mark = self._folder / _VERSION_FILE
        return (mark.stat().st_ino, mark.stat().st_mtime_ns) if mark.exists() else None

    def mark(self, section: str) -> None:
        with self._dirty_lock:
            self._dirty.add(section)
            if not self._due:
                self._due = True
                _writers.submit(self._flush_soon)

    def _flush_soon(self) -> None:
        time.sleep(_DELAY_SECONDS)
        try:
            self.flush()
        except Exception:
            _log.exception("Autosave failed")

    def flush(self) -> None:
        with self._write_lock:
            with self._dirty_lock:
                dirty, self._dirty, self._due = self._dirty, set(), False
            if not dirty:
                return
            try:
                self._write(dirty)
                self._failing = False
            except (InputError, OSError) as error:
                _log.warning("Autosave failed: %s", error)
                with self._dirty_lock:
                    self._dirty |= dirty
                if not self._failing:
                    cause = error.cause if isinstance(error, InputError) else error.strerror
                    self._on_error(
                        InputError(f"Autosave failed ({cause}). Download the workspace to keep it.")
                    )
                self._failing = True

    def close(self) -> None:
        self.flush()
        if _open.get(self._folder) is self:
            del _open[self._folder]

    def _write(self, dirty: set[str]) -> None:
        self._claim()
        sections = self._store.sections()
        fresh = self._stamp is None
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        for name in sections if fresh else dirty:
            file = self._folder / f"{quote(name, safe='')}.json"
            if name in sections:
                write_text(file, json.dumps(encode_section(sections[name]), separators=(",", ":")))
            else:
                file.unlink(missing_ok=True)
        write_text(self._folder / _VERSION_FILE, str(VERSION))
        self._stamp = self._read_stamp()
        if fresh:
            self._shelf.drop_oldest()

    def _claim(self) -> None:
        holder = _open.get(self._folder, self)
        if (holder is not self and holder._connected()) or self._read_stamp() != self._stamp:
            if holder is self:
                _open.pop(self._folder, None)
            self.work, self._stamp = secrets.token_hex(6), None
            self._on_move(self.work)
        _open[self._folder] = self
