"""The bar under the page: what the page is for, running jobs with Cancel, and messages."""

from typing import Any, ClassVar

import param

from workbench.component import BrowserComponent
from workbench.resources import asset
from workbench.state.visitor import Visitor


class StatusBar(BrowserComponent):
    hint = param.String("")
    activity = param.List(allow_refs=True)
    messages = param.List(allow_refs=True)

    _script = "shell/status.js"
    _stylesheets: ClassVar[list[str]] = [asset("widgets/base.css", "shell/status.css")]

    def __init__(self, visitor: Visitor, hint: str = "", *, every_page: bool = False) -> None:
        """It shows only the open page's errors, unless it stands where ``every_page`` may be in sight."""

        def shown(messages: list[dict[str, Any]], page: str) -> list[dict[str, Any]]:
            return [message for message in messages if every_page or message["page"] in ("", page)]

        super().__init__(
            hint=hint,
            activity=visitor.runner.param.activity,
            messages=param.bind(shown, visitor.messages.param.all, visitor.store.param.page),
            sizing_mode="stretch_width",
            height=26,
            margin=0,
        )
        self._visitor = visitor

    def handle(self, message: dict[str, Any]) -> None:
        if "cancel" in message:
            self._visitor.runner.cancel(message["cancel"])
        else:
            self._visitor.messages.dismiss(message["dismiss"])
