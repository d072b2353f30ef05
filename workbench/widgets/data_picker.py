"""Choosing the graphs that a page works on."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice
from typing import Any

import panel as pn

from core.numbers import plural
from core.samples import Example, examples
from workbench.jobs.worker import Task
from workbench.state.items import OPENED, Origin
from workbench.state.sources import adopt_data, bundled_origin, change_recipe, preparation
from workbench.state.visitor import Visitor
from workbench.tasks.data import NOT_READ, Data, read_example, read_files
from workbench.widgets.controls import select
from workbench.widgets.layout import toolbar
from workbench.widgets.upload import Upload

_NONE = "none"
_MOST_LISTED = 30
"""The Library page has the older ones."""


class DataPicker(pn.viewable.Viewer):
    """A menu of the library's collections and the bundled ones, and an upload button.

    It sets ``store.dataset`` or ``store.validation``. ``extras`` adds entries with an action of their own,
    such as drawing samples.
    """

    def __init__(
        self,
        visitor: Visitor,
        field: str = "dataset",
        *,
        label: str = "Data",
        extras: Mapping[str, Callable[[], None]] | None = None,
        width: int = 210,
    ) -> None:
        super().__init__()
        self._visitor, self._store, self._field, self._extras = visitor, visitor.store, field, extras or {}
        self._actions: dict[str, Callable[[], None]] = {}
        self._menu = select(label, [], width=width)
        self._refresh()
        self._menu.param.watch(self._chosen, "value")
        self._store.param.watch(self._refresh, [field, "library_changed"], precedence=2)
        opener = Upload("Upload", self._uploaded, multiple=True, description="Open files of graphs, or a zip")
        self.view = toolbar(self._menu, opener, sizing_mode=None, align="center")

    def __panel__(self) -> Any:
        return self.view

    def _refresh(self, *_: Any) -> None:
        library = self._store.library
        ids, item = library.by_name("graphs"), library.item(getattr(self._store, self._field))
        self._current = next((name for name, key in ids.items() if item and key == item.id), _NONE)
        bundled = {example.title: partial(self._read, example) for example in examples("graphs")}
        own = {name: partial(self._open, key) for name, key in ids.items()}
        none = {_NONE: self._clear} if self._field == "validation" else {}
        self._actions = {**self._extras, **none, **dict(islice(own.items(), _MOST_LISTED))}
        self._actions |= {title: own.get(title, read) for title, read in bundled.items()}
        options = list(dict.fromkeys([self._current, *self._actions]))
        if (options, self._current) != (self._menu.options, self._menu.value):
            self._menu.param.update(options=options, value=self._current)

    def _chosen(self, event: Any) -> None:
        if event.new != self._current and event.new in self._actions:
            try:
                self._actions[event.new]()
            finally:
                self._refresh()  # The menu names what is loaded, not what is on its way.

    def _open(self, key: str) -> None:
        if self._field == "dataset":
            self._store.open_data(key)
        else:
            self._store.set_validation(self._store.library.value(key))

    def _clear(self) -> None:
        """Graphs that were held out go back among the data."""
        clear = partial(self._store.set_validation, None)
        if self._store.dataset and preparation(self._store)[1].held_out:
            change_recipe(self._visitor, clear, held_out=0)
        else:
            clear()

    def _uploaded(self, files: dict[str, bytes]) -> None:
        self._start(partial(read_files, files), self._adopt)

    def _read(self, example: Example) -> None:
        self._start(
            partial(read_example, example), lambda read: self._adopt(Data(read), bundled_origin(example))
        )

    def _start(self, task: Task, on_done: Callable[[Any], None]) -> None:
        self._visitor.jobs.start(f"read.{self._field}", "Opening graphs", task, on_done=on_done)

    def _adopt(self, data: Data, origin: Origin = OPENED) -> None:
        if self._field == "dataset":
            adopt_data(self._store, data, origin)
        else:
            for part in data.parts:
                self._store.add(part, origin)
            self._store.set_validation(data.validation or data.dataset, origin)
        if notes := data.dataset.notes:
            more = f" (and {plural(len(notes) - 1, 'more note')} on the Data page)" * (len(notes) > 1)
            text = f"Read {plural(len(data.dataset), 'graph')}. {notes[0]}{more}"
            self._visitor.notify(text, "error" if notes[0].startswith(NOT_READ) else "info")
