"""Saves each tab's workspace shortly after it changes: the sections that changed, and the new items."""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from core.errors import InputError
from workbench.jobs.clock import call_later
from workbench.state.database import Database, Saved
from workbench.state.library import Library
from workbench.state.store import Store
from workbench.state.workspace import Workspace, section, section_names, section_title

_DELAY_SECONDS = 0.25
_log = logging.getLogger(__name__)

_open: dict[tuple[Path, str], "Autosave"] = {}
_writers = ThreadPoolExecutor(8, "autosave")  # Starting a thread for each save makes a busy server wait.


def flush_open_tabs(library: Library) -> None:
    for autosave in list(_open.values()):
        if autosave.store.library is library:
            autosave.flush()


def load(library: Library, workspace: str) -> tuple[Store, list[str]]:
    """A saved workspace, and the words for what of it was damaged."""
    assert library.database
    sections, damaged = library.database.sections(workspace)
    return Workspace(sections, damaged=list(map(section_title, damaged))).open(library)


class Autosave:
    """A tab that opened ``workspace`` goes on writing there only if no other tab has written to it since,
    and none that is still connected has it open. Otherwise it moves to a copy.

    ``on_trouble`` hears when saving starts to fail, and hears None when it works again.
    """

    def __init__(
        self,
        store: Store,
        workspace: str | None,
        *,
        connected: Callable[[], bool],
        on_move: Callable[[str], None],
        on_trouble: Callable[[str | None], None],
    ) -> None:
        assert store.library.database
        self.store, self._connected = store, connected
        self._database: Database = store.library.database
        self._on_move, self._on_trouble = on_move, on_trouble
        self.workspace = workspace or secrets.token_hex(6)
        self._stamp = self._database.stamp(workspace) if workspace else None
        self._dirty: set[str] = set()
        self._due = self._failing = False
        self._dirty_lock, self._write_lock = threading.Lock(), threading.Lock()
        _open.setdefault(self._place, self)
        store.on_change(self.mark)

    @property
    def _place(self) -> tuple[Path, str]:
        return self._database.path, self.workspace

    def mark(self, name: str) -> None:
        with self._dirty_lock:
            self._dirty.add(name)
            if not self._due:
                self._due = True
                call_later(_DELAY_SECONDS, _writers.submit, self._flush_in_background)

    def _flush_in_background(self) -> None:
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
            except InputError as error:
                _log.warning("Autosave failed: %s", error)
                with self._dirty_lock:
                    self._dirty |= dirty
                if not self._failing:
                    self._on_trouble(f"Autosave failed ({error.cause}). Download the workspace to keep it.")
                self._failing = True
            else:
                if self._failing:
                    self._on_trouble(None)
                self._failing = False

    def close(self) -> None:
        self.flush()
        if _open.get(self._place) is self:
            del _open[self._place]

    def _write(self, dirty: set[str]) -> None:
        self._claim()
        store = self.store
        # Sections come first, so that each item that they name is among the changes.
        sections = {name: section(store, name) for name in (dirty if self._stamp else section_names(store))}
        with store.library.saving() as changes:
            saved = Saved(self.workspace, store.grammar_name, time.time())
            self._stamp = self._database.write(changes, saved, sections)

    def _claim(self) -> None:
        holder = _open.get(self._place, self)
        taken = holder is not self and holder._connected()
        if taken or self._database.stamp(self.workspace) != self._stamp:
            if holder is self:
                _open.pop(self._place, None)
            self.workspace, self._stamp = secrets.token_hex(6), None
            self._on_move(self.workspace)
        _open[self._place] = self
