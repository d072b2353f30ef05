"""One person's items and workspaces in an SQLite file, where a damaged row spoils no other."""

import json
import secrets
import sqlite3
import threading
import time
import weakref
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from core.errors import InputError
from workbench.state.items import Item, Value, compact, content_of

VERSION = 2
"""Of workspace files, links and this database. Version 1 had a folder of JSON files in its place."""

_TABLES = f"""
    create table if not exists items (id text primary key, header text not null, content blob not null);
    create table if not exists workspaces (id text primary key, title text, time real, stamp text);
    create table if not exists sections (workspace text, name text, value text,
        primary key (workspace, name));
    pragma user_version = {VERSION};
"""

Change = tuple[Item, Value] | None
"""An item with its content, or None to delete it."""


class Saved(NamedTuple):
    id: str
    title: str
    time: float


class Database:
    """The file is made by the first write. Any thread may call."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None

    def set_aside_if_damaged(self) -> Path | None:
        """A file that SQLite cannot read at all gets another name, which is returned."""
        try:
            self._rows("select count(*) from workspaces")
        except InputError as error:
            if type(error.__cause__) is not sqlite3.DatabaseError:
                raise
            self._connection = None
            return self.path.rename(self.path.with_suffix(f".damaged-{secrets.token_hex(3)}"))
        return None

    def items(self) -> tuple[list[Item], int]:
        """The readable entries, oldest first, and how many others there are."""
        rows, items = self._rows("select cast(header as blob) from items"), []
        for (header,) in rows:
            with suppress(ValueError):
                items.append(msgspec.convert(json.loads(header), Item))
        return sorted(items, key=lambda item: item.time), len(rows) - len(items)

    def content(self, item: str) -> Any:
        try:
            [(packed,)] = self._rows("select content from items where id = ?", item)
            return json.loads(zlib.decompress(packed))
        except (TypeError, ValueError, zlib.error):
            raise InputError("it is damaged") from None

    def workspaces(self) -> list[Saved]:
        """Newest first."""
        return [Saved(*row) for row in self._rows("select id, title, time from workspaces order by 3 desc")]

    def stamp(self, workspace: str) -> str | None:
        """Differs after each write of the workspace."""
        return next(
            (row[0] for row in self._rows("select stamp from workspaces where id = ?", workspace)), None
        )

    def sections(self, workspace: str) -> tuple[dict[str, Any], list[str]]:
        """The readable sections, and the names of the others."""
        sections, damaged = {}, []
        query = "select name, cast(value as blob) from sections where workspace = ?"
        for name, text in self._rows(query, workspace):
            try:
                sections[name] = json.loads(text)
            except (TypeError, ValueError):
                damaged.append(name)
        return sections, damaged

    def write(
        self,
        changes: Mapping[str, Change],
        workspace: Saved | None = None,
        sections: Mapping[str, Any] | None = None,
    ) -> str:
        """All or nothing. Returns the workspace's new stamp."""
        statements = [_statement(item, change) for item, change in changes.items()]
        stamp = f"{time.time()}-{secrets.token_hex(4)}"
        if workspace:
            statements.append(("replace into workspaces values (?, ?, ?, ?)", (*workspace, stamp)))
            statements += [
                ("replace into sections values (?, ?, ?)", (workspace.id, name, compact(value)))
                for name, value in (sections or {}).items()
            ]
        with self._connected() as connection, connection:
            for statement in statements:
                connection.execute(*statement)
        return stamp

    def _rows(self, query: str, *values: str) -> list[Any]:
        if self._connection is None and not self.path.exists():
            return []
        with self._connected() as connection:
            return connection.execute(query, values).fetchall()

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                self._connection = self._connection or self._connect()
                yield self._connection
        except (sqlite3.Error, OSError) as error:
            raise InputError(getattr(error, "strerror", None) or str(error)) from error

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        self.path.touch(0o600)
        connection = sqlite3.connect(self.path, check_same_thread=False)
        weakref.finalize(self, connection.close)
        [(version,)] = connection.execute("pragma user_version")
        if version > VERSION:
            raise InputError("the saved work is from a newer Graftwork. Upgrade Graftwork to open it")
        if version < VERSION:
            connection.executescript(f"pragma auto_vacuum = full; begin; {_TABLES} commit;")
        return connection


def _statement(item: str, change: Change) -> tuple[str, tuple[Any, ...]]:
    if change is None:
        return "delete from items where id = ?", (item,)
    header, value = compact(msgspec.to_builtins(change[0], enc_hook=float)), change[1]
    content = zlib.compress(compact(content_of(value)).encode(), 1)
    return "replace into items values (?, ?, ?)", (item, header, content)
