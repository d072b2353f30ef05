"""The bar that turns dropped images or meshes into graphs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from core.errors import InputError
from core.numbers import plural
from core.shapes.extraction import KINDS
from workbench.jobs.scoped import ScopedJobs
from workbench.state.dataset import Dataset
from workbench.state.items import Origin
from workbench.tasks.dropped import Shapes, extract
from workbench.widgets.controls import button, select, text_box
from workbench.widgets.layout import Label, card, toolbar
from workbench.widgets.upload import Upload

_SUBFOLDERS, _PATTERN = "Subfolders", "A pattern in the name"


class Extractor:
    """The files wait in a temporary folder, which goes when the bar is closed or its visitor leaves."""

    def __init__(self, jobs: ScopedJobs, on_done: Callable[[Dataset, Origin], None]) -> None:
        self._jobs, self._on_done = jobs, on_done
        self._waiting: tuple[Shapes, TemporaryDirectory[str]] | None = None
        self._title = Label(tone="heading")
        self.kind = select("Extraction", [], width=270)
        self.classes = select("Classes from", [], width=200)
        self.pattern = text_box(
            label="Pattern",
            value=r"^([^_]+)_",
            help="A regular expression on the file name. The part in brackets is the class.",
            margin=(8, 0, 0, 0),
            sizing_mode="stretch_width",
            visible=False,
        )
        self.classes.param.watch(
            lambda event: self.pattern.param.update(visible=event.new == _PATTERN), "value"
        )
        table = Upload(
            "Class table", self._take_table, accept=".csv,.tsv", description="A CSV of files and classes"
        )
        self.view = card(
            self._title,
            toolbar(
                self.kind,
                self.classes,
                button("Extract", self._start, primary=True),
                styles={"padding-top": "8px", "flex-wrap": "wrap"},
            ),
            self.pattern,
            actions=(table, button("Close", self.close, variant="text")),
            sizing_mode="stretch_width",
            styles={"flex": "none"},
            visible=False,
        )

    def open(self, shapes: Shapes, folder: TemporaryDirectory[str]) -> None:
        self.close()
        self._waiting = shapes, folder
        best = max(shapes.counts, key=shapes.counts.__getitem__)
        noun = ("mesh", "meshes") if best == "skeleton" else ("image",)
        self._title.text = f"{plural(shapes.counts[best], *noun)}: {shapes.name}"
        kinds = {KINDS[kind].title: kind for kind, count in shapes.counts.items() if count}
        self.kind.param.update(options=kinds, value=best)
        rules = {_SUBFOLDERS: _SUBFOLDERS, _PATTERN: _PATTERN} | shapes.tables
        self.classes.param.update(options=rules, value=next(iter(shapes.tables.values()), _SUBFOLDERS))
        self.view.visible = True

    def close(self) -> None:
        self._jobs.discard("data.extract")
        if self._waiting:
            self._waiting[1].cleanup()
        self._waiting, self.view.visible = None, False

    def _take_table(self, files: dict[str, bytes]) -> None:
        if self._waiting:
            name, content = next(iter(files.items()))
            saved = f".classes.{uuid4().hex[:4]}.csv"  # Hidden, so that extraction passes over it.
            Path(self._waiting[0].folder, saved).write_bytes(content)
            self.classes.param.update(options=self.classes.options | {name: saved}, value=saved)

    def _start(self) -> None:
        if not self._waiting:
            return
        rule = self.classes.value
        if rule == _PATTERN and not self.pattern.value:
            raise InputError("type a pattern, such as ^([^_]+)_ for all before the first underscore")
        classes = {_SUBFOLDERS: {}, _PATTERN: {"pattern": self.pattern.value}}.get(rule, {"table": rule})
        task = partial(extract, self._waiting[0], self.kind.value, **classes)
        origin = Origin("extracted", options={"kind": self.kind.value, "files": self._waiting[0].name})

        def extracted(found: tuple[Dataset, dict[str, str]]) -> None:
            self._on_done(found[0].described(pictures=found[1]), origin)

        self._jobs.start("data.extract", "Extracting graphs", task, on_done=extracted)
