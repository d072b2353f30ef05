"""Ties a browser tab to a visitor, their library and their jobs."""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import panel as pn
from tornado.ioloop import IOLoop

from core.drawing.looks import LabelStyle, set_default_style, style_text
from core.errors import InputError
from core.numbers import plural
from workbench.app.frame import Frame
from workbench.app.owners import Libraries
from workbench.app.workspace_menu import WorkspaceActions, WorkspaceMenu
from workbench.jobs.scheduler import Scheduler
from workbench.state.autosave import Autosave, flush_open_tabs, load
from workbench.state.database import Saved
from workbench.state.link import unpack_link
from workbench.state.store import Store
from workbench.state.visitor import Visitor
from workbench.state.workspace import Workspace, sections_of

_COOKIE = "graftwork_visitor"
_sessions: WeakKeyDictionary[Any, "Session"] = WeakKeyDictionary()


@dataclass(frozen=True)
class Shared:
    """What all sessions of a server share.

    A tab without a workspace of its own gets its owner's newest if ``resume`` is set, or else the ``first``.
    """

    first: Workspace
    resume: bool
    libraries: Libraries
    scheduler: Scheduler


class Session:
    def __init__(self, shared: Shared, loop: IOLoop) -> None:
        """``loop`` is the server's. Bokeh may make the session in another thread."""
        self._shared, self._loop, self._document = shared, loop, pn.state.curdoc
        secret = pn.state.cookies.get(_COOKIE, "")
        self._browser = secret if re.fullmatch(r"[0-9a-f]{32}", secret) else secrets.token_hex(16)
        self._user = (pn.state.user or "") if shared.libraries.passwords != "none" else ""
        self._owner = shared.libraries.owner(self._browser, self._user)
        self._library = shared.libraries.library(self._owner)
        self.frame = Frame(f"{_COOKIE}={self._browser}", self._make_menu, self._restyle)
        self.style_text = style_text("auto")
        self._early: list[Callable[[], None]] | None = []
        pn.state.onload(lambda: loop.add_callback(self._loaded))
        _sessions[self._document] = self
        self._document.on_session_destroyed(self._end)

        troubles: list[str] = []
        try:
            troubles += self._read_library()
            (store, damaged), workspace = self._requested()
        except InputError as error:
            (store, damaged), workspace = shared.first.open(self._library), None
            troubles.append(f"This is a fresh start, because {error.cause}.")
        store.page = _argument("page") or store.page
        if theme := _argument("theme"):
            store.dark = theme == "dark"
        self._open_store(store, workspace, damaged)
        if _argument("share"):
            self._autosave.mark("view")  # The address is about to lose the link.
        for trouble in troubles:
            self.visitor.messages.post(trouble, "error")

    def _read_library(self) -> list[str]:
        """Returns a sentence for each thing that could not be read."""
        library, troubles = self._library, []
        assert library.database
        if aside := library.database.set_aside_if_damaged():
            troubles.append(f"Your library’s file is damaged, and has been set aside as {aside.name}.")
        flush_open_tabs(library)
        if count := library.read_entries():
            troubles.append(f"{plural(count, 'damaged item')} of your library cannot be listed.")
        if self._shared.libraries.passwords == "none":
            troubles += _left_out(self._shared.libraries.claim(self._browser, library))
        return troubles

    def _saved(self) -> list[Saved]:
        assert self._library.database
        flush_open_tabs(self._library)
        return self._library.database.workspaces()

    def _requested(self) -> tuple[tuple[Store, list[str]], str | None]:
        if link := _argument("share"):
            return self._opened(unpack_link(link)), None
        known = [saved.id for saved in self._saved()]
        wanted = _argument("work")
        if wanted not in known:
            wanted = known[0] if known and self._shared.resume else ""
        return (
            (load(self._library, wanted), wanted)
            if wanted
            else (self._shared.first.open(self._library), None)
        )

    def _opened(self, workspace: Workspace) -> tuple[Store, list[str]]:
        self._library.require_room(workspace.size_beyond(self._library))
        return workspace.open(self._library)

    def _make_menu(self) -> WorkspaceMenu:
        libraries = self._shared.libraries
        actions = WorkspaceActions(
            saved=self._saved,
            open_saved=lambda key: self._switch(*load(self._library, key), key),
            open_file=lambda workspace: self._switch(*self._opened(workspace)),
            start_afresh=lambda: self._switch(*self._shared.first.open(self._library)),
            copy_link=self.frame.header.copy_link,
            can_claim=partial(libraries.has_unclaimed_work, self._browser),
            claim=self._claim,
            sign_out=self._sign_out,
        )
        return WorkspaceMenu(self.visitor, actions, self._user)

    def _claim(self) -> None:
        known = {saved.id for saved in self._saved()}
        damaged = self._shared.libraries.claim(self._browser, self._library)
        if newest := next((saved.id for saved in self._saved() if saved.id not in known), None):
            self._switch(load(self._library, newest)[0], damaged, newest)

    def _sign_out(self) -> None:
        """In each of this browser's tabs, so that none is left open for the next person."""
        for session in list(_sessions.values()):
            if session._browser == self._browser:
                session._leave()
                session._dispatch(session.frame.sign_out)

    def _restyle(self, style: LabelStyle) -> None:
        """The pages are made again, so that each redraws its pictures."""
        if self.visitor.runner.busy:
            raise InputError("the pages redraw in a new style, so wait for the work in progress, or stop it")
        self.visitor.store.style = style
        opened = Workspace(sections_of(self.visitor.store)).open(self._library)
        self._switch(*opened, self._autosave.workspace)

    def _switch(self, store: Store, damaged: list[str], workspace: str | None = None) -> None:
        self._leave()
        self._open_store(store, workspace, damaged)
        self._autosave.mark("view")

    def _open_store(self, store: Store, workspace: str | None, damaged: list[str]) -> None:
        self.visitor = visitor = Visitor(store, self._shared.scheduler, self._dispatch, self._owner)
        self.style_text = style_text(store.style)
        header, warnings = self.frame.header, list[int]()

        def warn(trouble: str | None) -> None:
            visitor.messages.dismiss(*warnings)
            warnings[:] = [visitor.messages.post(trouble, "error")] if trouble else []

        self._autosave = Autosave(
            store,
            workspace,
            connected=self._connected,
            on_move=lambda moved: visitor.soon(lambda: setattr(header, "work", moved)),
            on_trouble=lambda trouble: visitor.soon(partial(warn, trouble)),
        )
        header.work = self._autosave.workspace
        self.frame.show(visitor)
        for sentence in _left_out(damaged):
            visitor.messages.post(sentence, "error")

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


def _visitors_style() -> str:
    """For the pictures that pages draw themselves. Jobs are given their style."""
    session = _sessions.get(document) if (document := pn.state.curdoc) else None
    return session.style_text if session else style_text("auto")


set_default_style(_visitors_style)


def _argument(name: str) -> str:
    return pn.state.session_args.get(name, [b""])[0].decode(errors="replace")


def _left_out(damaged: list[str]) -> list[str]:
    return [f"Some saved work is damaged: {', '.join(damaged)}. The rest is here."] if damaged else []
