"""Choosing a mixture: from the library, the bundled ones or a file."""

import json
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

import panel as pn
from param.parameterized import batch_call_watchers

from core.samples import Example, examples
from workbench.state.items import MixtureFile
from workbench.state.sources import add_example, bundled_origin, example_of
from workbench.state.store import Store
from workbench.state.visitor import Visitor
from workbench.tasks.mixture_models import parts_of, read_model
from workbench.widgets.controls import select
from workbench.widgets.layout import toolbar
from workbench.widgets.upload import Upload

FIRST_MODEL = "mixtures/drawings.json"
_MOST_LISTED = 30
"""The Library page has the older ones."""


def bundled() -> dict[str, Example]:
    return {example.title: example for example in examples("mixture")}


def bundled_model(example: Example) -> MixtureFile:
    return MixtureFile(example.title, parts_of(json.loads(example.path.read_bytes())))


def own_models(store: Store) -> dict[str, str]:
    """The ids of the newest mixtures in the library, by name."""
    return dict(islice(store.library.by_name("mixture").items(), _MOST_LISTED))


def model_for_data(store: Store) -> Example | None:
    """The bundled mixture that the current data are meant for."""
    data = example_of(store, store.dataset)
    return next((example for example in bundled().values() if data and example.file == data.model), None)


def open_example_data(store: Store, file: str) -> None:
    """A bundled model's training graphs, and any held-out ones."""
    training, *held_out = (add_example(store, each) for each in examples("graphs") if each.model == file)
    store.set_data(training, next(iter(held_out), None))


def open_example(store: Store, file: str = FIRST_MODEL, *, with_data: bool = True) -> None:
    example = next(example for example in bundled().values() if example.file == file)
    with batch_call_watchers(store):
        store.set_mixture(bundled_model(example), bundled_origin(example))
        if with_data:
            open_example_data(store, file)


def upload_model(visitor: Visitor, then: Callable[[MixtureFile], None], files: dict[str, bytes]) -> None:
    name, content = next(iter(files.items()))
    task = partial(read_model, name, content)
    visitor.jobs.start(
        "mixture.open", "Opening the model", task, on_done=lambda p: then(MixtureFile(name, p))
    )


class ModelPicker(pn.viewable.Viewer):
    """A menu of the library's mixtures and the bundled ones, and a button that opens a file."""

    def __init__(self, visitor: Visitor) -> None:
        super().__init__()
        self._store = store = visitor.store
        self._menu = select("Model", [], width=190)
        self._refresh()
        self._menu.param.watch(self._chosen, "value")
        store.param.watch(self._refresh, ["mixture", "library_changed"], precedence=2)
        receive = partial(upload_model, visitor, store.set_mixture)
        opener = Upload("Open model", receive, accept=".json", description="Open a mixture file")
        self.view = toolbar(self._menu, opener, sizing_mode=None, align="center")

    def __panel__(self) -> Any:
        return self.view

    def _refresh(self, *_: Any) -> None:
        store = self._store
        self._own, item = own_models(store), store.library.item(store.mixture)
        unlisted = store.mixture.name if store.mixture else "none"
        self._current = next((name for name, key in self._own.items() if item and key == item.id), unlisted)
        options = list(dict.fromkeys([self._current, *self._own, *bundled()]))
        if (options, self._current) != (self._menu.options, self._menu.value):
            self._menu.param.update(options=options, value=self._current)

    def _chosen(self, event: Any) -> None:
        store, name = self._store, event.new
        if name == self._current:
            return
        model = store.found(self._own.get(name))
        if example := example_of(store, model) if model else bundled().get(name):
            open_example(store, example.file, with_data=model_for_data(store) not in (None, example))
        elif model:
            store.set_mixture(model)
