"""What the three pages about mixtures share: a model and data to start on, and a warning if they clash."""

from functools import partial
from typing import Any

from core.errors import InputError
from workbench.pages.base import Page
from workbench.pages.mixture.latest import Latest
from workbench.pages.mixture.models import FIRST_MODEL, bundled, example_data, example_for, open_example
from workbench.state.dataset import Dataset
from workbench.tasks.mixture_models import Parts, parts_of
from workbench.tasks.mixture_views import unsuitability
from workbench.widgets.controls import button
from workbench.widgets.layout import column, toolbar
from workbench.widgets.mismatch import Mismatch

TRAINING, VALIDATION = "training", "validation"


class MixtureBasePage(Page):
    shows_mixture = True

    def arrange(self) -> tuple[Any, Any]:
        """Make the widgets, and return the toolbar and what goes under it."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Show the store's model and data."""
        raise NotImplementedError

    def build(self) -> Any:
        self._split: tuple[Any, Parts] = (None, ())
        self._fill_store()
        self._data = self.store.dataset
        self._checked: tuple[Any, ...] = ()
        self._check = Latest(
            self.visitor, f"{self.key}.check", "Checking the graphs", self._warn, self._refuse
        )
        self.mismatch = Mismatch(self.visitor)
        self.mismatch.view.styles = self.mismatch.view.styles | {"flex": "1 1 0"}
        self._learn = button("Learn from these graphs", lambda: self.visitor.open("mixture", learn=True))
        example = button("Open the line drawings", lambda: open_example(self.store))
        self._banner = toolbar(self.mismatch.view, self._learn, example, visible=False)
        controls, body = self.arrange()
        controls.styles = controls.styles | {"min-height": "38px"}  # Room for the menus' labels.
        self.follow(self._store_changed, "dataset", "validation", "mixture")
        self._store_changed()
        return column(controls, self._banner, body)

    @property
    def parts(self) -> Parts:
        """The current model, ready for a worker."""
        if self._split[0] is not self.store.mixture:
            self._split = self.store.mixture, parts_of(self.store.mixture)
        return self._split[1]

    def graphs(self, which: str) -> Dataset:
        """The training or validation graphs. Without validation graphs, it is the former."""
        return (which == VALIDATION and self.store.validation) or self.store.dataset

    def _fill_store(self) -> None:
        store = self.store
        example = example_for(store.dataset)
        if not store.mixture:
            open_example(store, example.file if example else FIRST_MODEL, with_data=not store.dataset)
        elif not store.dataset:
            example = bundled().get(store.mixture_name)
            store.set_data(*example_data(example.file if example else FIRST_MODEL))

    def _store_changed(self) -> None:
        store = self.store
        new_data, self._data = self._data is not store.dataset, store.dataset
        example = example_for(store.dataset)
        if new_data and example and store.mixture_name in bundled().keys() - {example.title}:
            open_example(store, example.file, with_data=False)
        self._fill_store()
        if self._checked != (store.dataset, store.validation, store.mixture_name):
            self._checked = store.dataset, store.validation, store.mixture_name
            self._check.request(partial(unsuitability, self.parts, store.dataset, store.validation))
        self.refresh()

    def _warn(self, reason: str) -> None:
        self.mismatch.show(InputError(f"The model “{self.store.mixture_name}” is for other data: {reason}."))
        self._learn.visible, self._banner.visible = True, bool(reason)

    def _refuse(self, error: InputError) -> None:
        self.mismatch.show(error)
        self._learn.visible, self._banner.visible = False, True
