"""The gallery, the chosen graph, and the list of what could not be read."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from core.formats.parts import part_in
from workbench.canvas import Card, Gallery, Picture
from workbench.jobs.scoped import ScopedJobs
from workbench.state.dataset import Dataset
from workbench.tasks.data import NOT_READ, Data
from workbench.tasks.previews import Preview, draw_previews
from workbench.widgets.controls import button, choice, download
from workbench.widgets.layout import Label, card, column, row, toolbar
from workbench.widgets.table import Column, Table

_GRAPHS, _HELD_OUT = "Graphs", "Held out"
_WRAPPED = "td { white-space: normal !important; overflow-wrap: anywhere; } td:first-child { width: 30%; }"
_MOST_CACHED = 120


class Browser:
    """Pictures are drawn in a job, a page at a time, since one large graph can take seconds to lay out."""

    def __init__(self, jobs: ScopedJobs, open_graph: Callable[[str, int], None], *actions: Any) -> None:
        self._jobs = jobs
        self._data = Data(Dataset("", ()))
        self._backgrounds: Mapping[str, str] = {}
        self._parts: dict[str, Dataset] = {}
        self._previews: dict[int, Preview] = {}
        self.part = choice([_GRAPHS], value=_GRAPHS)
        self.gallery = Gallery(
            label="Graphs", page_size=24, card_width=150, card_height=92, sizing_mode="stretch_both", margin=0
        )
        self.notes = Table("Records that were not read, and notices", stylesheets=[_WRAPPED])
        self.picture = Picture(animate=False, sizing_mode="stretch_both", margin=0)
        self._title, self._details = Label(tone="heading"), Label(tone="muted")
        self._match = button(
            "Match",
            lambda: open_graph("correspondences", self.gallery.selected),
            variant="text",
            description="Show how this graph corresponds to the current mixture",
        )
        parse = button(
            "Parse",
            lambda: open_graph("parse", self.gallery.selected),
            variant="text",
            description="Explain this graph's probability under the current grammar",
        )
        details = column(self._details, width=190, styles={"overflow": "hidden auto"})
        chosen = card(self._title, row(self.picture, details), actions=(parse, self._match), grow=3)
        self._graphs = column(column(self.gallery, grow=4), chosen)
        save_notes = download("CSV", lambda: ("not_read.csv", self.notes.csv()), description="Save this list")
        self._report = card("What the reader found", self.notes, actions=(save_notes,), visible=False)
        self.bar = toolbar(
            self.part, Label(), *actions, styles={"flex-wrap": "wrap", "justify-content": "end"}
        )
        self.view = column(self._graphs, self._report)
        self.part.param.watch(lambda _: self._show_part(), "value")
        self.gallery.param.watch(lambda _: self._draw_missing(), "shown")
        self.gallery.param.watch(lambda _: self._show_chosen(), "selected")

    @property
    def dataset(self) -> Dataset:
        """The collection on show."""
        return self._parts.get(self.part.value, self._data.dataset)

    def show(self, data: Data) -> None:
        self._data, self._backgrounds = data, data.dataset.pictures
        notes = [note for part in data.parts for note in part.notes]
        unread = [note.removeprefix(NOT_READ).partition(": ") for note in notes if note.startswith(NOT_READ)]
        rows = [*unread, *(("Notice", "", note) for note in notes if not note.startswith(NOT_READ))]
        self.notes.show(
            [Column("Place", [row[0] for row in rows]), Column("Cause", [row[2] for row in rows])]
        )
        titled = [(_GRAPHS, data.dataset), (_HELD_OUT, data.validation)]
        titled += [(_part_title(part), part) for part in data.others]
        self._parts = {f"{title} ({len(part):,})": part for title, part in titled if part is not None}
        parts = list(self._parts)
        if notes:
            parts.append(f"Not read ({len(unread):,})" if unread else f"Notices ({len(notes)})")
        unchanged = self.part.value == parts[0]
        self.part.param.update(options=parts, value=parts[0])
        if unchanged:
            self._show_part()

    def _show_part(self) -> None:
        self._report.visible = self.part.value not in self._parts
        self._graphs.visible = not self._report.visible
        self._match.disabled = self.dataset is not self._data.dataset
        self._jobs.discard("data.draw")
        self._previews = {}
        self.gallery.show(len(self.dataset), self._card)
        self.gallery.selected = 0
        self._draw_missing()

    def _card(self, index: int) -> Card:
        if (preview := self._previews.get(index)) is None:
            return Card("", "drawing…")
        return Card(preview.thumbnail, preview.title, preview.class_name[:12], tooltip=preview.size)

    def _draw_missing(self) -> None:
        first = self.gallery.page * self.gallery.page_size
        visible = range(first, min(first + self.gallery.page_size, len(self.dataset)))
        lines = {index: self.dataset.lines[index] for index in visible if index not in self._previews}
        if lines:
            wanted = {index: (line, self._background(line)) for index, line in lines.items()}
            self._jobs.start(
                "data.draw", "Drawing graphs", partial(draw_previews, wanted), on_done=self._drawn
            )

    def _background(self, line: str) -> str | None:
        if not self._backgrounds or '"places":' not in line:
            return None
        return self._backgrounds.get(str(json.loads(line)["graph"].get("name")))

    def _drawn(self, previews: dict[int, Preview]) -> None:
        self._previews = dict([*self._previews.items(), *previews.items()][-_MOST_CACHED:])
        self.gallery.refresh()
        self._show_chosen()

    def _show_chosen(self) -> None:
        if preview := self._previews.get(self.gallery.selected):
            self.picture.svg, self._title.text = preview.picture, preview.title
            self._details.text = f"{preview.size}\n{preview.details}"


def _part_title(part: Dataset) -> str:
    return (part_in(part.name.rpartition(", ")[2]) or "other").title()
