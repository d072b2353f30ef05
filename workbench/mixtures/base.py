"""What the three pages about mixtures share: a model and data to start on, and a warning if they clash."""

from functools import partial
from typing import Any, Final

from core.errors import InputError
from workbench.jobs.latest import LatestJob
from workbench.mixtures.models import FIRST_MODEL, model_for_data, open_example, open_example_data
from workbench.pages.base import Page
from workbench.state.dataset import Dataset
from workbench.state.pages import S
from workbench.state.sources import example_of
from workbench.tasks.mixture_models import Parts
from workbench.tasks.mixture_views import unsuitability
from workbench.widgets.controls import button
from workbench.widgets.layout import column, toolbar
from workbench.widgets.mismatch import Mismatch

TRAINING: Final = "training"
VALIDATION: Final = "validation"
_NO_DATA = Dataset("no data", ())


class MixtureBasePage(Page[S]):
    """While such a page is about a mixture, there is a current model and there are current data."""

    shows_mixture = True

    def arrange(self) -> tuple[Any, Any]:
        """Make the widgets, and return the toolbar and what goes under it."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Show the store's model and data."""
        raise NotImplementedError

    def build(self) -> Any:
        self._fill_store()
        self._data = self.store.dataset
        self._checked: tuple[Any, ...] = ()
        self._check = LatestJob(self.jobs, f"{self.key}.check", "Checking the graphs", self._refuse)
        self.mismatch = Mismatch(self.visitor)
        self.mismatch.view.styles = self.mismatch.view.styles | {"flex": "1 1 0"}
        self._learn = button("Learn from these graphs", lambda: self.visitor.open("mixture", learn=True))
        example = button("Open the line drawings", lambda: open_example(self.store))
        self._banner = toolbar(self.mismatch.view, self._learn, example, visible=False)
        controls, body = self.arrange()
        controls.styles = controls.styles | {"min-height": "38px"}  # Room for the menus' labels.
        self.follow(self._take_store, "dataset", "validation", "mixture")
        self._take_store()
        return column(controls, self.stale_bar, self._banner, body)

    @property
    def parts(self) -> Parts:
        """The current model, ready for a worker."""
        return self.store.mixture.parts if self.store.mixture else ()

    def graphs(self, which: str | None = TRAINING) -> Dataset:
        """The training or validation graphs. Without validation graphs, it is the former."""
        return (self.store.validation if which == VALIDATION else None) or self.store.dataset or _NO_DATA

    def _fill_store(self) -> None:
        store = self.store
        if not self.is_about_mixture(store):
            return
        if not store.mixture:
            example = model_for_data(store)
            open_example(store, example.file if example else FIRST_MODEL, with_data=not store.dataset)
        elif not store.dataset:
            example = example_of(store, store.mixture)
            open_example_data(store, example.file if example else FIRST_MODEL)

    def _take_store(self) -> None:
        store = self.store
        if not self.is_about_mixture(store):
            self._check.drop()
            self._checked, self._banner.visible = (), False
            self.refresh()
            return
        new_data, self._data = self._data is not store.dataset, store.dataset
        wanted = model_for_data(store)
        if new_data and wanted and example_of(store, store.mixture) not in (None, wanted):
            open_example(store, wanted.file, with_data=False)
        self._fill_store()
        model = store.mixture_origin.inputs.get("run") or store.mixture
        if self._checked != (checked := (store.dataset, store.validation, model)):
            self._checked = checked
            self._check.ask(partial(unsuitability, self.parts, self.graphs(), store.validation), self._warn)
        self.refresh()

    def _warn(self, reason: str) -> None:
        name = self.store.mixture.name if self.store.mixture else ""
        self.mismatch.show(InputError(f"The model “{name}” is for other data: {reason}."))
        self._learn.visible, self._banner.visible = True, bool(reason)

    def _refuse(self, error: InputError) -> None:
        self.mismatch.show(error)
        self._learn.visible, self._banner.visible = False, True
