"""A button that takes files, by dialog or by drop."""

import base64
from collections.abc import Callable
from typing import Any, ClassVar

import param

from core import limits
from core.errors import InputError
from workbench.component import BrowserComponent
from workbench.resources import asset


class Upload(BrowserComponent):
    """``receive`` gets the files' content by name. The files of a dropped folder are named by their paths."""

    label = param.String()
    description = param.String("")
    accept = param.String("", doc="Endings for the dialog to offer, such as '.grammar,.txt'.")
    multiple = param.Boolean(False)
    drop_zone = param.Boolean(False, doc="Look like a place to drop files.")
    max_bytes = param.Integer(limits.UPLOAD_BYTES)

    _script = "widgets/upload.js"
    _stylesheets: ClassVar[list[str]] = [asset("widgets/base.css", "widgets/upload.css")]

    def __init__(self, label: str, receive: Callable[[dict[str, bytes]], None], **params: Any) -> None:
        super().__init__(label=label, **{"margin": 0, "align": ("start", "center")} | params)
        self._receive = receive

    def handle(self, message: dict[str, Any]) -> None:
        if "too_large" in message:
            raise InputError(f"this is larger than the upload limit of {self.max_bytes // 2**20} MB")
        if "unreadable" in message:
            raise InputError(f"the browser could not read this: {message['unreadable']}")
        self._receive({name: base64.b64decode(content) for name, content in message["files"]})
