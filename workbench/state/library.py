"""All that one person has made or brought. Only that person renames or deletes an item."""

import secrets
import threading
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

import msgspec

from core.errors import InputError
from workbench.state.database import Change, Database
from workbench.state.dataset import Dataset
from workbench.state.items import (
    GrammarVersion,
    Item,
    Kind,
    Origin,
    RunLog,
    Value,
    compact,
    digest,
    kind_of,
    size_of,
    summary_of,
    value_from,
)

V = TypeVar("V", bound=Value)
_ROOM_FOR_GRAMMARS = 1.1
"""Grammars are small, so a library that data have filled still takes edits."""


class Library:
    """Contents are read from the ``database`` when they are wanted. ``quota`` is in bytes.

    A person's tabs share one library, and threads save it.
    """

    def __init__(self, database: Database | None = None, quota: int | None = None) -> None:
        self.database, self.quota = database, quota
        self.items: dict[str, Item] = {}
        self._unsaved: dict[str, Change] = {}
        self._values: WeakValueDictionary[str, Any] = WeakValueDictionary()
        self._ids: WeakKeyDictionary[Any, str] = WeakKeyDictionary()
        self._extended: deque[RunLog] = deque(maxlen=4)  # So that each step does not read its run again.
        self._lock, self._saving = threading.RLock(), threading.Lock()

    def read_entries(self) -> int:
        """Catch up with the database, which another server may write too. Returns the damaged count."""
        with self._saving:
            saved, damaged = self.database.items() if self.database else ([], 0)
            with self._lock:
                self.items = {item.id: item for item in saved if item.id not in self._unsaved} | {
                    key: change[0] for key, change in self._unsaved.items() if change
                }
        return damaged

    def of_kind(self, kind: Kind) -> list[Item]:
        """Newest first."""
        return sorted((item for item in self.entries() if item.kind == kind), key=lambda item: -item.time)

    def by_name(self, kind: Kind) -> dict[str, str]:
        """The ids for a menu, newest first. Items that share a name are numbered."""
        seen: Counter[str] = Counter()
        ids = {}
        for item in reversed(self.of_kind(kind)):
            seen[item.name] += 1
            ids[item.name + f" #{seen[item.name]}" * (seen[item.name] > 1)] = item.id
        return dict(reversed(ids.items()))

    def entries(self) -> list[Item]:
        with self._lock:
            return list(self.items.values())

    def item(self, value: Value | None) -> Item | None:
        return None if value is None else self.items.get(self._ids.get(value, ""))

    def value(self, key: str) -> Any:
        if (item := self.items.get(key)) is None:
            raise InputError("that is no longer in the library")
        if (value := self._values.get(key)) is None:
            assert self.database
            try:
                value = value_from(item.kind, self.database.content(key), item.name)
            except InputError as error:
                raise InputError(f"“{item.name}” cannot be opened: {error.cause}") from None
            self._values[key], self._ids[value] = value, key
        return value

    def add(self, value: V, origin: Origin, *, held_out: str = "") -> V:
        """Returns the library's own copy. What is there already is not added again."""
        if item := self.item(value):
            return self.value(item.id)
        kind, key, given = kind_of(value), _identity(value, origin), value
        if key in self.items:
            try:
                own, self._ids[given] = self.value(key), key
                return own
            except InputError:
                key = secrets.token_hex(12)
        size = size_of(value)
        self.require_room(size, kind)
        if kind != "grammar" and (name := self._unused_name(kind, value.name)) != value.name:
            value = _renamed(value, name)
        summary = summary_of(value)
        self.put(
            Item(key, kind, value.name, time.time(), origin, value.fingerprint, summary, size, held_out),
            value,
        )
        self._ids[given] = key
        return value

    def extend(self, key: str, log: RunLog) -> bool:
        """Record a run's further steps, if there are any."""
        if (item := self.items.get(key)) is None:
            return False
        known = self.value(key)
        self._extended.append(known)
        if (len(log.steps), log.finished) <= (len(known.steps), known.finished):
            return False
        size = item.size + size_of(RunLog("", log.steps[len(known.steps) :]))
        self._extended.append(log := replace(log, name=item.name))
        self.put(replace(item, summary=summary_of(log), size=size), log)
        return True

    def put(self, item: Item, value: Value) -> None:
        with self._lock:
            self.items[item.id], self._unsaved[item.id] = item, (item, value)
            self._values[item.id], self._ids[value] = value, item.id

    def rename(self, key: str, name: str) -> Any:
        """Returns the content under its new name."""
        if not (name := " ".join(name.split())):
            raise InputError("a name cannot be empty")
        value, item = self.value(key), self.items[key]
        if item.kind != "grammar" and name != item.name and self._unused_name(item.kind, name) != name:
            raise InputError(f"the library already has “{name}”; choose another name")
        self.put(replace(item, name=name), value := _renamed(value, name))
        return value

    def delete(self, key: str) -> None:
        with self._lock:
            if self.items.pop(key, None):
                self._unsaved[key] = None
                self._values.pop(key, None)

    @property
    def size(self) -> int:
        return sum(item.size for item in self.entries())

    def require_room(self, size: int, kind: Kind = "graphs") -> None:
        if self.quota and self.size + size > self.quota * (_ROOM_FOR_GRAMMARS if kind == "grammar" else 1):
            raise InputError(
                f"this does not fit in your library, which holds {self.quota / 2**20:g} MB on this server. "
                "On the Library page, download and delete what you do not need"
            )

    @contextmanager
    def saving(self) -> Iterator[dict[str, Change]]:
        """The changes to write. They count as written if the block ends without an error."""
        with self._saving:
            with self._lock:
                changes = dict(self._unsaved)
            yield changes
            with self._lock:
                for key, change in changes.items():
                    if self._unsaved.get(key) is change:
                        del self._unsaved[key]

    def _unused_name(self, kind: Kind, name: str) -> str:
        taken = {item.name for item in self.entries() if item.kind == kind}
        return name if name not in taken else next(n for i in count(2) if (n := f"{name} ({i})") not in taken)


def _renamed(value: Any, name: str) -> Any:
    return value.described(name=name) if isinstance(value, Dataset) else replace(value, name=name)


def _identity(value: Value, origin: Origin) -> str:
    """Doing the same thing twice gives one item. Each run is its own."""
    if isinstance(value, RunLog):
        return secrets.token_hex(12)
    if isinstance(value, GrammarVersion):
        fitted_by = origin.inputs["run"].id if "run" in origin.inputs else ""
        how: Any = value.positions, value.readable_text, fitted_by
    else:
        how = msgspec.to_builtins(origin, enc_hook=float)
    return digest(compact([kind_of(value), value.name, value.fingerprint, how]))
