"""The page's parts in the browser. Each shows a view from ``views``, and sends actions back."""

from collections.abc import Callable
from typing import Any, ClassVar

import param
from panel.custom import JSComponent

from workbench.canvas.base import bundle
from workbench.pages.grammar.model.actions import Action


def _script(*names: str) -> str:
    return bundle("shared.js", "editor/controls.js", *names)


class _Part(JSComponent):
    view = param.Dict({})

    _stylesheets: ClassVar = [bundle("shared.css", "picture.css", "editor/editor.css")]

    def __init__(self, act: Callable[[Action], None], **params: Any) -> None:
        super().__init__(margin=0, **params)
        self._act = act
        self.done = 0
        """The serial number of the last action, so that the browser knows which ones a view includes."""

    def _handle_msg(self, action: Action) -> None:
        self.done = action.get("serial", self.done)
        self._act(action)


class RuleEditor(_Part):
    _esm = _script(
        "viewport.js", *(f"editor/{name}.js" for name in ("tools", "inspector", "surface", "editor"))
    )


class NonterminalList(_Part):
    _esm = _script("editor/nonterminals.js")


class GrammarText(_Part):
    text = param.String("")

    _esm = _script("editor/text.js")
