"""The page's parts in the browser. Each shows a view from ``views``, and sends actions back."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import param

from core.errors import InputError
from core.grammar.analysis import Problem
from core.grammar.rules import Grammar
from workbench.canvas.base import bundle
from workbench.component import BrowserComponent
from workbench.editor import drawing
from workbench.editor.actions import Action
from workbench.editor.document import Document
from workbench.editor.draft import Sketch
from workbench.editor.views import editor_view


class _Part(BrowserComponent):
    view = param.Dict({})

    _stylesheets: ClassVar = [bundle("shared.css", "picture.css", "editor/editor.css")]

    def __init__(self, act: Callable[[Action], None], **params: Any) -> None:
        super().__init__(margin=0, **params)
        self._act = act
        self.done = 0
        """The serial number of the last action, so that the browser knows which ones a view includes."""

    def handle(self, action: Action) -> None:
        self.done = action.get("serial", self.done)
        self._act(action)


class RuleEditor(_Part):
    """The canvas and its tools. ``act`` should ``perform`` the action on the document, then call ``show``.

    With ``graph_for``, it draws a plain graph and offers that grammar's labels. The graph is the right side
    of the document's one rule.
    """

    _script = "canvas/editor/editor.js"

    def __init__(
        self,
        document: Document,
        act: Callable[[Action], None],
        *,
        graph_for: Grammar | None = None,
        **params: Any,
    ) -> None:
        super().__init__(act, **params)
        self._document, self.graph_for = document, graph_for
        self._problems: Sequence[Problem] = ()
        self._drawings_shown = 0
        self.show()

    def show(
        self, problems: Sequence[Problem] = (), *, made: str | None = None, afresh: bool = False
    ) -> None:
        """Show the current rule and select ``made``. ``afresh`` is for another drawing than before."""
        self._problems = problems
        self._drawings_shown += afresh
        self._send(drawing.placed(self._document.sketch), made=made)

    def _send(self, sketch: Sketch, *, made: str | None = None, refusal: str = "") -> None:
        state = {"done": self.done, "shown": self._drawings_shown, "made": made, "refusal": refusal}
        self.view = editor_view(self._document, sketch, self._problems, self.graph_for) | state

    def handle(self, action: Action) -> None:
        if action["do"] == "preview":
            self.done = action["serial"]
            self._send(drawing.move(drawing.placed(self._document.sketch), action["key"], action["at"]))
            return
        try:
            super().handle(action)
        except InputError as error:
            self._send(drawing.placed(self._document.sketch), refusal=error.sentence)


class NonterminalList(_Part):
    _script = "canvas/editor/nonterminals.js"


class GrammarText(_Part):
    text = param.String("")

    _script = "canvas/editor/text.js"
