"""What the status bar has to tell one visitor."""

from itertools import count
from typing import Literal

import param

Tone = Literal["info", "error"]
_SHOWN = 3


class Messages(param.Parameterized):
    """Information fades by itself. An error belongs to its page, and shows nowhere else.

    It goes when the person leaves that page or acts again, since the cause has then gone or comes again.
    One with no page is about the whole workbench, and stays until it is dismissed or withdrawn.
    """

    all = param.List(item_type=dict, doc="Each has an id, a kind, a text and a page.")

    def __init__(self) -> None:
        super().__init__()
        self._ids = count(1)

    def post(self, text: str, kind: Tone, page: str = "") -> int:
        message = {"id": next(self._ids), "kind": kind, "text": text, "page": page * (kind == "error")}
        self.all = [*(other for other in self.all if other["text"] != text), message][-_SHOWN:]
        return self.all[-1]["id"]

    def dismiss(self, *ids: int) -> None:
        if any(message["id"] in ids for message in self.all):
            self.all = [message for message in self.all if message["id"] not in ids]

    def errors_of(self, page: str) -> list[int]:
        return [message["id"] for message in self.all if message["page"] == page]
