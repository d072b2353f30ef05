"""The tabs, and the names of the current model and data."""

import secrets
from collections.abc import Callable
from typing import Any, ClassVar

import param

from workbench.component import BrowserComponent
from workbench.pages import page_classes
from workbench.resources import asset
from workbench.state.store import Store


class Header(BrowserComponent):
    tabs = param.List()
    page = param.String()
    model_name = param.String()
    data_name = param.String()
    work = param.String(doc="The autosaved workspace, for the address.")
    session = param.String()
    cookie = param.String(doc="Lets this browser find its library again.")

    _script = "shell/header.js"
    _stylesheets: ClassVar[list[str]] = [asset("widgets/base.css", "shell/header.css")]

    def __init__(self, cookie: str, on_menu: Callable[[str], None], on_copied: Callable[[], None]) -> None:
        tabs = [
            {"key": key, "title": page.title, "summary": page.summary, "group": page.group}
            for key, page in page_classes().items()
        ]
        super().__init__(
            tabs=tabs, cookie=cookie, session=secrets.token_hex(4), sizing_mode="stretch_width", margin=0
        )
        self._on_menu, self._on_copied = on_menu, on_copied

    def copy_link(self, packed: str) -> None:
        self._send_msg({"share": packed})

    def save_file(self, filename: str, text: str) -> None:
        self._send_msg({"filename": filename, "text": text})

    def sign_out(self) -> None:
        self.param.update(model_name="", data_name="")
        self._send_msg({"sign_out": True})

    def follow(self, store: Store) -> None:
        self._store = store
        fields = ["page", "version", "mixture", "dataset"]
        store.param.watch(self._refresh, fields, precedence=3)
        store.on_change(lambda section: self._refresh() if section == "page.check" else None)
        self._refresh()

    def _refresh(self, *_: Any) -> None:
        store = self._store
        mixture_name = store.mixture.name if store.mixture else "none yet"
        about_mixture = page_classes()[store.page].is_about_mixture(store)
        self.param.update(
            page=store.page,
            model_name=mixture_name if about_mixture else store.grammar_name,
            data_name=store.dataset.name if store.dataset else "none yet",
        )

    def handle(self, message: dict[str, str]) -> None:
        if "menu" in message:
            self._on_menu(message["menu"])
        elif "copied" in message:
            self._on_copied()
        elif message["page"] in page_classes():
            self._store.page = message["page"]
