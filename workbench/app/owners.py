"""Whose library a browser gets."""

import hashlib
import os
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from weakref import WeakValueDictionary

import platformdirs

from workbench.state.database import Database
from workbench.state.library import Library
from workbench.state.migration import import_folder, old_workspaces

Passwords = Literal["none", "shared", "personal"]
_CLAIMED = "claimed"


def default_folder() -> Path:
    return platformdirs.user_data_path("graftwork") / "autosave"


def passwords_of(option: str | None) -> Passwords:
    """As Panel reads the option: the name of a file, or else the password itself."""
    return "none" if not option else "personal" if os.path.isfile(option) else "shared"  # noqa: PTH113


@dataclass
class Libraries:
    """One SQLite file for each owner in ``folder``. ``quota`` is in bytes.

    Without passwords the owner is the browser. With personal ones it is the account. With a shared one
    anybody can give any name, so it is the browser and the name together.
    """

    folder: Path
    passwords: Passwords = "none"
    quota: int | None = None
    _open: WeakValueDictionary[str, Library] = field(default_factory=WeakValueDictionary)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def owner(self, browser: str, user: str) -> str:
        name = " ".join(user.casefold().split())
        return _hashed(
            {"none": browser, "shared": f"{browser}\n{name}", "personal": f"\n{user}"}[self.passwords]
        )

    def library(self, owner: str) -> Library:
        """The same one for all of an owner's tabs."""
        with self._lock:
            database = Database(self.folder / f"{owner}.sqlite")
            return self._open.setdefault(owner, Library(database, self.quota))

    def has_unclaimed_work(self, browser: str) -> bool:
        """Release 0.1 kept a folder for each browser, and did not record who was signed in."""
        folder = self.folder / _hashed(browser)
        return bool(old_workspaces(folder)) and not (folder / _CLAIMED).exists()

    def claim(self, browser: str, library: Library) -> list[str]:
        """Copy that folder into a library, once. Returns what was damaged."""
        with self._lock:
            if not self.has_unclaimed_work(browser):
                return []
            damaged = import_folder(folder := self.folder / _hashed(browser), library)
            (folder / _CLAIMED).touch()
            return damaged


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
