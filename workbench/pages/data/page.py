"""Keeps the source, its recipe and the store in step."""

import json
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

from param.parameterized import batch_call_watchers

from core.errors import InputError
from core.graphs.catalogue import Catalogue
from core.graphs.recipe import Changes, Recipe
from core.graphs.summary import Summary
from core.numbers import plural
from core.samples import Example, examples
from workbench.jobs.worker import Task
from workbench.pages.base import DATA, Page
from workbench.pages.data.browser import Browser
from workbench.pages.data.extractor import Extractor
from workbench.pages.data.form import RecipeForm
from workbench.pages.data.overview import Overview
from workbench.state.dataset import Dataset
from workbench.state.items import OPENED, Origin
from workbench.state.pages import DataState
from workbench.state.sources import adopt_data, adopt_prepared, bundled_origin, is_plain, preparation
from workbench.tasks.data import NOT_READ, Data, read_example
from workbench.tasks.dropped import Shapes, open_dropped
from workbench.tasks.preparing import change, prepare, summarise, survey
from workbench.widgets.layout import Label, column, row
from workbench.widgets.menu import action_menu
from workbench.widgets.saver import Saver
from workbench.widgets.upload import Upload

_DESTINATIONS = {
    "Learn: fit the grammar's weights": "learn",
    "Induce: find a grammar": "induce",
    "Parse: explain a probability": "parse",
    "Find: search it for the grammar's instances": "find",
    "Mixture: learn a mixture": "mixture",
    "Correspondences: match to the mixture": "correspondences",
    "Debug: check the mixture": "debug",
    "Evaluate: compare classifiers": "evaluate",
}
_EXAMPLE = examples("graphs")[0]
_EXAMPLE_ORIGIN = bundled_origin(_EXAMPLE)
_READABLE = (
    "JSONL, GraphML, GML, GEXF, GXL and CXL, TU data sets, NetworkX and Cytoscape JSON, edge lists, "
    "PENMAN, CoNLL-U, SMILES, sentences, images and meshes"
)


class DataPage(Page[DataState]):
    """``source`` is the data as it came, and ``data`` is what the recipe made of it for the other pages."""

    State, title, group, order = DataState, "Data", DATA, 1
    summary = "Bring your own graphs, images or meshes. What you prepare here is the data on every page."

    def build(self) -> Any:
        self.source: Data | None = None
        self.data: Data | None = None
        self.recipe = Recipe()
        self._source_summary: Summary | None = None
        self._changed: dict[Changes, Data] = {}  # So that a new filter does not open every graph again.
        self._in_store: tuple[Dataset | None, Dataset | None] = (None, None)
        self.form, self.overview = RecipeForm(self.apply), Overview(self.visitor)
        self.extractor = Extractor(self.jobs, lambda made, origin: self._adopt(Data(made), origin))
        self.message = Label(tone="error", visible=False)
        saver = Saver(self.jobs)
        self.browser: Browser = Browser(
            self.jobs,
            self._open_graph,
            saver,
            action_menu("Examples", {each.title: each for each in examples("graphs")}, self.open_example),
            saver.menu(lambda: self.browser.dataset),
            action_menu("Send to", _DESTINATIONS, self.send, variant="contained"),
        )
        zone = Upload(
            "Drop files, a folder or a zip, or click to choose",
            self.open_files,
            description=_READABLE,
            multiple=True,
            drop_zone=True,
            height=72,
            sizing_mode="stretch_width",
            styles={"flex": "none"},
        )
        self._take_store()
        self.follow(self._follow_store, "dataset", "validation")
        middle = column(self.browser.bar, self.message, self.extractor.view, self.browser.view)
        return row(column(zone, self.form.view, width=300), middle, self.overview.view)

    def open_files(self, files: dict[str, bytes]) -> None:
        folder = TemporaryDirectory(prefix="graftwork-", ignore_cleanup_errors=True)

        def opened(result: Data | Shapes) -> None:
            if isinstance(result, Shapes):
                self._say("")
                self.extractor.open(result, folder)
            else:
                folder.cleanup()
                self.extractor.close()
                self._adopt(result)

        def failed(error: InputError) -> None:
            folder.cleanup()
            self._say(str(error))

        task = partial(open_dropped, files, folder.name)
        self.jobs.start(
            "data.open", "Opening files", task, on_done=opened, on_error=failed, on_cancel=folder.cleanup
        )

    def open_example(self, example: Example) -> None:
        self.extractor.close()
        task = partial(read_example, example)
        self.jobs.start(
            "data.open",
            "Opening graphs",
            task,
            on_done=lambda read: self._adopt(Data(read), bundled_origin(example)),
        )

    def apply(self, recipe: Recipe) -> None:
        self.jobs.discard("data.prepare")
        if self.source and self._source_summary and is_plain(recipe):
            self._prepared(recipe, (self.source, self._source_summary))
        elif self.source and recipe.changes in self._changed:
            task = partial(prepare, self._changed[recipe.changes], recipe.selection)
            self._start_preparing(task, partial(self._prepared, recipe))
        elif source := self.source:

            def changed(data: Data) -> None:
                self._changed = {Changes(): source, recipe.changes: data}
                self.apply(recipe)

            self._start_preparing(partial(change, source, recipe.changes), changed)

    def _start_preparing(self, task: Task, on_done: Callable[[Any], None]) -> None:
        self.jobs.start(
            "data.prepare",
            "Preparing graphs",
            task,
            on_done=on_done,
            on_error=lambda error: self._say(error.sentence),
            on_cancel=lambda: self.form.offer(self._source_summary or Summary(), self.recipe),
        )

    def send(self, page: str, **request: Any) -> None:
        if self.source and not self.store.dataset:
            self._adopt(self.source, _EXAMPLE_ORIGIN)
        self.visitor.open(page, **request)

    def _open_graph(self, page: str, index: int) -> None:
        if 0 <= index < len(self.browser.dataset):
            self.send(page, graph=json.loads(self.browser.dataset.lines[index]) if page == "parse" else index)

    def _follow_store(self) -> None:
        if self._in_store != (self.store.dataset, self.store.validation):
            self._take_store()

    def _take_store(self) -> None:
        self._in_store = (self.store.dataset, self.store.validation)
        if self.store.dataset:
            source, recipe = preparation(self.store)
            self._start_from(
                source, None if is_plain(recipe) else Data(self.store.dataset, self.store.validation), recipe
            )
        else:  # Only on show: it becomes the data once it is prepared or sent.
            task = partial(read_example, _EXAMPLE)
            self.jobs.start("data.open", "Opening an example", task, on_done=self._show_example)

    def _show_example(self, dataset: Dataset) -> None:
        if not self.store.dataset:
            self._start_from(Data(dataset))
            self._say(f"An example: {dataset.name}. Drop your own files at the left.", "muted")

    def _adopt(self, data: Data, origin: Origin = OPENED) -> None:
        try:
            self._publish(partial(adopt_data, self.store, data, origin))
        except InputError as error:
            self._say(error.sentence)
            return
        self._start_from(self._as_stored(data))
        notes = data.dataset.notes
        if unread := sum(note.startswith(NOT_READ) for note in notes):
            self._say(
                f"{plural(unread, 'record')} could not be read. “Not read” lists the places and causes."
            )
        elif notes:
            self._say("\n".join(notes[:2]), "muted")

    def _start_from(self, source: Data, data: Data | None = None, recipe: Recipe | None = None) -> None:
        self.jobs.discard("data.prepare")
        self.jobs.discard("data.count")
        self.source, self._source_summary = source, None
        self._changed = {Changes(): source}
        self._show(recipe or Recipe(), data or source, None)
        self.form.wait()
        self.jobs.start(
            "data.survey",
            "Summing up the data",
            partial(survey, source),
            on_done=partial(self._surveyed, source),
        )
        if data:
            self.jobs.start("data.count", "Summing up", partial(summarise, data), on_done=self.overview.show)

    def _surveyed(self, source: Data, found: tuple[Summary, list[Catalogue]]) -> None:
        summary, catalogues = found
        for part, catalogue in zip(source.parts, catalogues, strict=True):
            part.catalogued(catalogue)
        self._source_summary = summary
        self.form.offer(summary, self.recipe)
        if self.data is self.source:
            self.overview.show(summary)

    def _prepared(self, recipe: Recipe, result: tuple[Data, Summary]) -> None:
        if self._in_store == (self.store.dataset, self.store.validation):  # No other page has moved on.
            self.jobs.discard("data.count")
            self._adopt_prepared(recipe, *result)

    def _adopt_prepared(self, recipe: Recipe, data: Data, summary: Summary) -> None:
        store, source = self.store, self.source
        assert source
        if not store.dataset:
            store.add(source.dataset, _EXAMPLE_ORIGIN)
        if data is source:
            self._publish(partial(adopt_data, store, source))
        else:
            self._publish(partial(adopt_prepared, store, source, recipe, data))
        self._show(recipe, source if data is source else self._as_stored(data), summary)

    def _show(self, recipe: Recipe, data: Data, summary: Summary | None) -> None:
        self.recipe, self.data = recipe, data
        self._say("")
        self.browser.show(data)
        self.overview.show(summary)

    def _publish(self, change: Callable[[], None]) -> None:
        """Change the store's data, without taking that for another page's doing."""
        with batch_call_watchers(self.store):
            change()
            self._in_store = self.store.dataset, self.store.validation

    def _as_stored(self, data: Data) -> Data:
        """The library may have had these graphs already, or have given them another name."""
        return data._replace(dataset=self.store.dataset or data.dataset, validation=self.store.validation)

    def _say(self, text: str, tone: str = "error") -> None:
        self.message.param.update(text=text, tone=tone)
        self.message.pane.visible = bool(text)
