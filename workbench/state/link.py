"""A small grammar and its view, packed into an address for sharing."""

import base64
import zlib

from core.errors import InputError
from workbench.state.dataset import Dataset
from workbench.state.store import Store
from workbench.state.workspace import workspace_from_text, workspace_to_text

# Common proxies refuse request lines over 8 kB, and the session's token repeats the address.
LINK_LENGTH = 4000
_UNPACKED_BYTES = 2**20


def pack_link(store: Store) -> str:
    """The open page's own state and the drawn positions are left out, in that order, if they do not fit."""
    sections = store.sections()
    grammar = {name: sections[name] for name in ("grammar_name", "grammar_text", "page")}
    view = {
        name: value
        for name, value in sections.items()
        if name.startswith(f"kept.{store.page}.")
        and not name.endswith(".run")
        and not isinstance(value, Dataset)
    }
    for extra in ({"drawing": store.drawing} | view, {"drawing": store.drawing}, {}):
        text = workspace_to_text(grammar | extra).encode()
        packed = base64.urlsafe_b64encode(zlib.compress(text[: _UNPACKED_BYTES + 1], 9)).decode().rstrip("=")
        if len(packed) <= LINK_LENGTH and len(text) <= _UNPACKED_BYTES:
            return packed
    raise InputError("this grammar is too large for a link. Download the workspace and share that instead")


def unpack_link(packed: str) -> Store:
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.urlsafe_b64decode(packed + "=="), _UNPACKED_BYTES).decode()
    except (ValueError, zlib.error):
        raise InputError("the link is damaged") from None
    if not unpacker.eof:
        raise InputError("the link is incomplete, or holds more than a link may")
    return workspace_from_text(text)
