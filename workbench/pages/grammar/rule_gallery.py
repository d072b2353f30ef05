"""The list of rules, with a search box once it has more than one page."""

from collections.abc import Callable, Sequence
from typing import Any

from core.grammar.analysis import Problem
from workbench.canvas import Gallery
from workbench.editor.document import Document
from workbench.editor.views import rule_card
from workbench.widgets.controls import text_box
from workbench.widgets.layout import column

_PAGE_SIZE = 12


class RuleGallery:
    """``choose`` gets the place of the sketch that is picked."""

    def __init__(self, document: Document, choose: Callable[[int], None]) -> None:
        self._document, self._choose = document, choose
        self._problems: Sequence[Problem] = ()
        self._places: Sequence[int] = ()
        self.search = text_box(
            "Find a number or label", live=True, sizing_mode="stretch_width", margin=(6, 2, 0, 2)
        )
        self.gallery = Gallery(
            arrangement="column",
            page_size=_PAGE_SIZE,
            card_height=58,
            label="Rules",
            empty_text="No rule matches.",
            sizing_mode="stretch_both",
            margin=0,
        )
        self.view = column(self.gallery, styles={"gap": "4px"})
        self.search.param.watch(lambda _: self.show(self._problems), "value")
        self.gallery.param.watch(self._selected, "selected")

    def show(self, problems: Sequence[Problem]) -> None:
        draft, place = self._document.draft, self._document.place
        searchable = len(draft.sketches) > _PAGE_SIZE
        if searchable != (len(self.view) > 1):
            self.view.objects = [self.search, self.gallery] if searchable else [self.gallery]
        self._problems = problems
        self._places = places = self._matching(self.search.value.strip() if searchable else "")
        self.gallery.show(len(places), lambda at: rule_card(draft, places[at], problems), keep_place=True)
        self.gallery.selected = places.index(place) if place in places else -1

    def _matching(self, wanted: str) -> list[int]:
        """The rule with this number comes first, and then those whose text holds it."""
        draft = self._document.draft
        numbered = [
            p for p, index in enumerate(draft.indices) if index is not None and str(index + 1) == wanted
        ]
        holding = (place for place, sketch in enumerate(draft.sketches) if wanted in sketch.body)
        return list(dict.fromkeys([*numbered, *holding]))

    def _selected(self, event: Any) -> None:
        if event.new >= 0 and self._places[event.new] != self._document.place:
            self._choose(self._places[event.new])
