"""Ties a browser session to a visitor, their autosave and their jobs."""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import panel as pn
from tornado.ioloop import IOLoop

from core.errors import InputError
from workbench.app.frame import Frame
from workbench.app.workspace_menu import WorkspaceMenu
from workbench.jobs.scheduler import Scheduler
from workbench.state.autosave import Autosave, Shelf
from workbench.state.link import unpack_link
from workbench.state.store import Store
from workbench.state.visitor import Visitor

_COOKIE = "graftwork_visitor"
_sessions: WeakKeyDictionary[Any, "Session"] = WeakKeyDictionary()


@dataclass(frozen=True)
class Site:
    """What all sessions of a server share.

    A tab without a work of its own resumes the browser's newest one if ``resume`` is set.
    """

    new_store: Callable[[], Store]
    resume: bool
    autosave_folder: Path
    scheduler: Scheduler


class Session:
    def __init__(self, site: Site, loop: IOLoop) -> None:
        """``loop`` is the server's. Bokeh may make the session in another thread."""
        self._site, self._loop, self._document = site, loop, pn.state.curdoc
        secret = pn.state.cookies.get(_COOKIE, "")
        self._secret = secret if re.fullmatch(r"[0-9a-f]{32}", secret) else secrets.token_hex(16)
        self._shelf = Shelf(site.autosave_folder, self._secret)
        self.frame = Frame(f"{_COOKIE}={self._secret}", self._make_menu)
        self._early: list[Callable[[], None]] | None = []
        pn.state.onload(lambda: loop.add_callback(self._loaded))
        _sessions[self._document] = self
        self._document.on_session_destroyed(self._end)

        trouble = None
        try:
            store, work = self._requested_store()
        except InputError as error:
            store, work, trouble = site.new_store(), None, error
        store.page = _argument("page") or store.page
        if theme := _argument("theme"):
            store.dark = theme == "dark"
        self._seat(store, work)
        if _argument("share"):
            self._autosave.mark("page")  # The address is about to lose the link.
        if trouble:
            self.visitor.notify(f"This is a fresh start, because {trouble.cause}.", "error")

    def _requested_store(self) -> tuple[Store, str | None]:
        if link := _argument("share"):
            return unpack_link(link), None
        self._shelf.flush()
        works = self._shelf.works()
        work = _argument("work") or (works[0] if works and self._site.resume else None)
        return (self._shelf.load(work), work) if work in works else (self._site.new_store(), None)

    def _make_menu(self) -> WorkspaceMenu:
        return WorkspaceMenu(
            self.visitor,
            self._shelf,
            new_store=self._site.new_store,
            switch=self._switch,
            copy_link=self.frame.header.copy_link,
        )

    def _switch(self, store: Store, work: str | None) -> None:
        """The work that leaves the bench stays on the shelf."""
        self._leave()
        self._seat(store, work)
        self._autosave.mark("page")

    def _seat(self, store: Store, work: str | None) -> None:
        self.visitor = visitor = Visitor(store, self._site.scheduler, self._dispatch, self._secret)
        header = self.frame.header
        self._autosave = Autosave(
            store,
            self._shelf,
            work,
            connected=self._connected,
            on_move=lambda moved: visitor.soon(lambda: setattr(header, "work", moved)),
            on_error=lambda error: visitor.soon(lambda: visitor.report(error)),
        )
        header.work = self._autosave.work
        self.frame.seat(visitor)

    def _dispatch(self, callback: Callable[[], None]) -> None:
        self._loop.add_callback(self._schedule, callback)

    async def _schedule(self, callback: Callable[[], None]) -> None:
        """Without the lock, a document loses a callback that is added while Panel holds its events."""

        async def add(document: Any) -> None:
            document.add_next_tick_callback(pn.io.hold()(callback))

        if self._early is not None:
            self._early.append(callback)
        elif self._document in _sessions:
            await self._document.session_context.with_locked_document(add)

    def _loaded(self) -> None:
        """Until the page has loaded, Panel defers its updates, and they could overwrite newer ones."""
        early, self._early = self._early or [], None
        for callback in early:
            self._dispatch(callback)

    def _connected(self) -> bool:
        context = self._document.session_context
        return bool(context and context.session and context.session.connection_count)

    def _end(self, _: Any) -> None:
        _sessions.pop(self._document, None)
        self._leave()

    def _leave(self) -> None:
        self.visitor.close()
        self._autosave.close()


def report_to_visitor(error: Exception) -> None:
    """Panel's handler for errors in callbacks."""
    if (session := _sessions.get(pn.state.curdoc)) is None:
        raise error
    session.visitor.report(error)


def _argument(name: str) -> str:
    return pn.state.session_args.get(name, [b""])[0].decode(errors="replace")
