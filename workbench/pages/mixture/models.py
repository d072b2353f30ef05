"""The visitor's mixtures: the current one, the bundled ones, and a shelf of those just replaced."""

import json
from functools import partial
from typing import Any

import panel as pn
from param.parameterized import batch_call_watchers

from core.samples import Example, examples
from workbench.state.dataset import Dataset
from workbench.state.store import Store
from workbench.state.visitor import Visitor
from workbench.tasks.mixture_models import read_model
from workbench.widgets.controls import select
from workbench.widgets.layout import toolbar
from workbench.widgets.upload import Upload

Document = dict[str, Any]
"""A mixture file's JSON."""

FIRST_MODEL = "mixtures/drawings.json"
SHELF = "mixture.shelf"
_SHELF_SIZE = 4


def bundled() -> dict[str, Example]:
    return {example.title: example for example in examples("mixture")}


def shelf(store: Store) -> dict[str, Document]:
    """Earlier models by name, oldest first."""
    return store.kept.get(SHELF, {})


def shelve(store: Store, name: str, document: Document) -> None:
    others = [item for item in shelf(store).items() if item[0] != name]
    store.keep(SHELF, dict([*others, (name, document)][-_SHELF_SIZE:]))


def model_named(store: Store, name: str) -> Document:
    return shelf(store).get(name) or json.loads(bundled()[name].path.read_bytes())


def unused_name(store: Store, name: str) -> str:
    taken = {store.mixture_name, *shelf(store), *bundled()}
    return next(n for n in (name, *(f"{name} ({i})" for i in range(2, len(taken) + 2))) if n not in taken)


def adopt(store: Store, name: str, document: Document) -> None:
    """Make a model the current one. The one that it replaces goes on the shelf."""
    if store.mixture and store.mixture_name not in (name, *bundled()):
        shelve(store, store.mixture_name, store.mixture)
    store.param.update(mixture_name=name, mixture=document)


def example_for(dataset: Dataset | None) -> Example | None:
    """The bundled mixture that this data is meant for."""
    files = {example.model for example in examples("graphs") if dataset and example.title == dataset.name}
    return next((example for example in bundled().values() if example.file in files), None)


def example_data(file: str) -> list[Dataset]:
    """A bundled model's training graphs, and then any held-out ones."""
    collections = (example for example in examples("graphs") if example.model == file)
    return [Dataset(e.title, tuple(e.path.read_text("utf-8").splitlines(keepends=True))) for e in collections]


def open_example(store: Store, file: str = FIRST_MODEL, *, with_data: bool = True) -> None:
    name = next(name for name, example in bundled().items() if example.file == file)
    with batch_call_watchers(store):
        adopt(store, name, model_named(store, name))
        if with_data:
            store.set_data(*example_data(file))


class ModelPicker(pn.viewable.Viewer):
    """A menu of the current, earlier and bundled mixtures, and a button that opens a file."""

    def __init__(self, visitor: Visitor) -> None:
        super().__init__()
        self._visitor, self._store = visitor, visitor.store
        self._menu = select("Model", [], width=190)
        self._refresh()
        self._menu.param.watch(self._chosen, "value")
        self._store.param.watch(self._refresh, ["mixture_name", "mixture"], precedence=2)
        opener = Upload("Open model", self._uploaded, accept=".json", description="Open a mixture file")
        self.view = toolbar(self._menu, opener, sizing_mode=None, align="center")

    def __panel__(self) -> Any:
        return self.view

    def _refresh(self, *_: Any) -> None:
        names = [self._store.mixture_name, *reversed(shelf(self._store)), *bundled()]
        self._menu.param.update(options=list(dict.fromkeys(names)), value=names[0])

    def _chosen(self, event: Any) -> None:
        store, name = self._store, event.new
        if name != store.mixture_name and name in bundled():
            data_is_for = example_for(store.dataset)
            open_example(store, bundled()[name].file, with_data=data_is_for not in (None, bundled()[name]))
        elif name != store.mixture_name and name in shelf(store):
            adopt(store, name, shelf(store)[name])

    def _uploaded(self, files: dict[str, bytes]) -> None:
        name, content = next(iter(files.items()))
        self._visitor.jobs.start(
            "mixture.open",
            "Opening the model",
            partial(read_model, name, content),
            on_done=lambda document: adopt(self._store, unused_name(self._store, name), document),
        )
