"""Choosing the graphs that a page works on."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import panel as pn

from core.numbers import plural
from core.samples import examples
from workbench.jobs.worker import Task
from workbench.state.dataset import Dataset
from workbench.state.visitor import Visitor
from workbench.tasks.data import NOT_READ, Data, read_example, read_files
from workbench.widgets.controls import select
from workbench.widgets.layout import toolbar
from workbench.widgets.upload import Upload

_NONE = "none"


class DataPicker(pn.viewable.Viewer):
    """A menu of the current, bundled and page-made collections, and an upload button.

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
        self._visitor, self._field = visitor, field
        bundled = {e.title: partial(self._read, partial(read_example, e)) for e in examples("graphs")}
        self._actions: dict[str, Callable[[], None]] = {**(extras or {}), **bundled}
        if field == "validation":
            self._actions[_NONE] = partial(self._adopt, None)
        self._menu = select(label, [], width=width)
        self._refresh()
        self._menu.param.watch(self._chosen, "value")
        visitor.store.param.watch(self._refresh, field, precedence=2)
        opener = Upload("Upload", self._uploaded, multiple=True, description="Open files of graphs, or a zip")
        self.view = toolbar(self._menu, opener, sizing_mode=None, align="center")

    def __panel__(self) -> Any:
        return self.view

    @property
    def _current(self) -> str:
        dataset = getattr(self._visitor.store, self._field)
        return _NONE if dataset is None else dataset.name

    def _refresh(self, *_: Any) -> None:
        self._menu.param.update(
            options=list(dict.fromkeys([self._current, *self._actions])), value=self._current
        )

    def _chosen(self, event: Any) -> None:
        if event.new != self._current and event.new in self._actions:
            try:
                self._actions[event.new]()
            finally:
                self._refresh()  # The menu names what is loaded, not what is on its way.

    def _uploaded(self, files: dict[str, bytes]) -> None:
        task = partial(read_files, files)
        self._visitor.jobs.start(f"read.{self._field}", "Opening graphs", task, on_done=self._adopt_upload)

    def _adopt_upload(self, data: Data) -> None:
        if self._field == "dataset":
            self._adopt(data.dataset, data.validation)
        else:
            self._adopt(data.validation or data.dataset)

    def _read(self, task: Task) -> None:
        self._visitor.jobs.start(f"read.{self._field}", "Opening graphs", task, on_done=self._adopt)

    def _adopt(self, dataset: Dataset | None, held_out: Dataset | None = None) -> None:
        if self._field == "dataset":
            self._visitor.store.set_data(dataset, held_out)
        else:
            self._visitor.store.validation = dataset
        if dataset and dataset.notes:
            more = (
                f" (and {plural(len(dataset.notes) - 1, 'more note')} on the Data page)"
                if len(dataset.notes) > 1
                else ""
            )
            text = f"Read {plural(len(dataset), 'graph')}. {dataset.notes[0]}{more}"
            self._visitor.notify(text, "error" if dataset.notes[0].startswith(NOT_READ) else "info")
