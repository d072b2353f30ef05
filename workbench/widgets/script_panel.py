"""Copy as Python, and Copy as command."""

from functools import partial
from typing import Any, ClassVar

import param

from core.errors import InputError
from workbench.component import BrowserComponent
from workbench.library.files import filename
from workbench.library.scripts import Script, script_for
from workbench.resources import asset
from workbench.state.items import Item
from workbench.state.visitor import Visitor
from workbench.tasks.export import zipped
from workbench.widgets.controls import button
from workbench.widgets.layout import Label, column, toolbar
from workbench.widgets.saver import Saver


class CopyButton(BrowserComponent):
    """Holds its text, since browsers open the clipboard only during a click."""

    label = param.String()
    text = param.String()

    _script = "widgets/copy.js"
    _stylesheets: ClassVar[list[str]] = [asset("widgets/base.css")]


class ScriptPanel:
    def __init__(self, visitor: Visitor) -> None:
        self._library = visitor.store.library
        self.script: Script | None = None
        self._name, self._saver = "", Saver(visitor.jobs)
        placed: dict[str, Any] = {"margin": 0, "align": ("start", "center")}
        self._python = CopyButton(label="Copy as Python", **placed)
        self._command = CopyButton(label="Copy as command", **placed)
        files = button(
            "Its files", self._save, saves=True, description="A zip of the script and the files that it reads"
        )
        self._buttons = toolbar(self._python, self._command, files, self._saver, styles={"flex-wrap": "wrap"})
        self._note = Label("", "muted")
        self.view = column(
            self._buttons, self._note, sizing_mode="stretch_width", styles={"flex": "none", "gap": "2px"}
        )

    def show(self, item: Item | None) -> None:
        """It is hidden unless the item is a run or prepared data."""
        self.script, self._note.text = None, ""
        try:
            self.script = script_for(self._library, item) if item else None
        except InputError as error:
            self._note.text = f"It cannot be repeated: {error.cause}."
        if item and self.script:
            self._name = filename(item).rpartition(".")[0]
            self._python.text, self._command.text = self.script.python, self.script.command
            self._note.text = (
                f"Both repeat “{item.name}”, in a folder with its files: {', '.join(self.script.files)}."
            )
        self._buttons.visible, self.view.visible = self.script is not None, bool(self._note.text)

    def _save(self) -> None:
        if script := self.script:
            files = {name: make() for name, make in script.files.items()}
            files |= {"repeat.py": script.python, "repeat.sh": script.command + "\n"}
            self._saver.save_made(f"{self._name}.zip", partial(zipped, files))
