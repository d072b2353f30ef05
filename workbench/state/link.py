"""A small grammar and its view, packed into an address for sharing.

A link is built from a list of what it may hold, and never by leaving things out of a workspace.
"""

import base64
import zlib
from dataclasses import replace

from core.errors import InputError
from core.grammar.training_record import without_record_lines
from workbench.state.items import Origin
from workbench.state.pages import DeriveState, GrammarState, PageState, ParseState, SamplesState
from workbench.state.readings import current_derivation
from workbench.state.store import Store
from workbench.state.workspace import Workspace, sections_of, workspace_from_text

LINK_HOLDS = (
    "A link holds the grammar as it is now, with its name, drawing and label style, and which page is open. "
    "From Derive, Samples and Parse it also holds the derivation, the settings or the graph on show. "
    "It holds no data, models, runs, lessons or earlier versions."
)
# Common proxies refuse request lines over 8 kB, and the session's token repeats the address.
LINK_LENGTH = 4000
_UNPACKED_BYTES = 2**20


def pack_link(store: Store) -> str:
    """The open page's own state and the drawn positions are left out, in that order, if they do not fit."""
    version = store.version.without_past()
    version = replace(version, text=without_record_lines(version.text))
    shown = _shown(store, version.fingerprint)
    for positions, state in (version.positions, shown), (version.positions, None), ({}, None):
        shared = Store()
        shared.edit_grammar(replace(version, positions=positions))
        shared.param.update(page=store.page, style=store.style)
        shared.version_origin, shared.states = Origin("shared"), {state.key: state} if state else {}
        text = Workspace(sections_of(shared)).to_text().encode()
        packed = base64.urlsafe_b64encode(zlib.compress(text[: _UNPACKED_BYTES + 1], 9)).decode().rstrip("=")
        if len(packed) <= LINK_LENGTH and len(text) <= _UNPACKED_BYTES:
            return packed
    raise InputError("this grammar is too large for a link. Download the workspace and share that instead")


def _shown(store: Store, grammar: str) -> PageState | None:
    """``grammar`` is the fingerprint of the link's text."""
    if store.page == GrammarState.key:
        return GrammarState(store.state(GrammarState).place)
    if store.page == SamplesState.key:
        return store.state(SamplesState)
    if store.page == DeriveState.key and (derivation := current_derivation(store, whole=True)):
        steps = tuple((slot, rule) for slot, rule in derivation.steps)
        return DeriveState(steps=steps, position=store.state(DeriveState).position)
    parse = store.state(ParseState)
    if store.page == parse.key and parse.origin in ("example", "sample", "drawn") and not parse.sent_grammar:
        shown = ("graph", "origin", "tab", "listed", "rank", "occurrence", "weights")
        if parse.grammar == store.version.fingerprint and store.grammar:
            return ParseState(grammar=grammar, **{name: getattr(parse, name) for name in shown})
    return None


def unpack_link(packed: str) -> Workspace:
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.urlsafe_b64decode(packed + "=="), _UNPACKED_BYTES).decode()
    except (ValueError, zlib.error):
        raise InputError("the link is damaged") from None
    if not unpacker.eof:
        raise InputError("the link is incomplete, or holds more than a link may")
    return workspace_from_text(text)
