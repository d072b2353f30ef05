"""A gallery of graphs whose pictures are drawn in a worker, a page at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from workbench.canvas import Card, Gallery
from workbench.jobs.latest import LatestJob
from workbench.state.dataset import Dataset
from workbench.state.visitor import Visitor
from workbench.tasks.sketches import thumbnails

Draw = Callable[[Dataset], list[str]]
"""A task that gives a picture for each graph."""


class GraphGallery:
    def __init__(self, visitor: Visitor, label: str, on_open: Callable[[int], None], **params: Any) -> None:
        """``on_open`` gets the clicked graph's index in the collection."""
        self.gallery = Gallery(label=label, sizing_mode="stretch_both", margin=0, **params)
        self.gallery.on_click(lambda place: on_open(self._indices[place]))
        self._job = LatestJob(visitor.jobs, f"gallery.{label}", "Drawing pictures")
        self._graphs = Dataset("", ())
        self._indices: Sequence[int] = ()
        self._pictures: dict[int, str] = {}
        self._words: Callable[[int], Card] = lambda _: Card("")
        self.gallery.param.watch(self._draw_page, "page")

    def show(
        self, graphs: Dataset, indices: Sequence[int], words: Callable[[int], Card], draw: Draw = thumbnails
    ) -> None:
        """``words`` makes the card, without its picture, for a place among the ``indices``."""
        self._job.drop()
        self._draw = draw
        self._graphs, self._indices, self._words, self._pictures = graphs, indices, words, {}
        self.gallery.show(len(indices), self._card)
        self._draw_page()

    def clear(self, text: str) -> None:
        self.gallery.empty_text = text
        self.show(self._graphs, (), self._words)

    def _card(self, place: int) -> Card:
        return replace(self._words(place), svg=self._pictures.get(self._indices[place], ""))

    def _draw_page(self, *_: Any) -> None:
        first = self.gallery.page * self.gallery.page_size
        if visible := self._indices[first : first + self.gallery.page_size]:
            self._job.ask(partial(self._draw, self._graphs.subset("", visible)), partial(self._hang, visible))

    def _hang(self, indices: Sequence[int], pictures: list[str]) -> None:
        self._pictures = dict(zip(indices, pictures, strict=True))
        self.gallery.refresh()
