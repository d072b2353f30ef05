"""Many pictures, a page at a time."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import param

from core.drawing.palette import text_colour
from workbench.canvas.base import Linked, bundle


@dataclass(frozen=True)
class Card:
    """One picture in a gallery. Everything but ``svg`` is plain text.

    ``badge`` is a short tag, such as a rule's number, on the hex ``colour``. ``detail`` stands at the right
    of the caption. ``note`` goes below it, in the ``tone`` "muted", "good", "warning" or "danger".
    ``link`` is the card's key for linked hover.
    """

    svg: str
    caption: str = ""
    badge: str = ""
    colour: str = ""
    detail: str = ""
    note: str = ""
    tone: str = "muted"
    link: str = ""
    tooltip: str = ""


class Gallery(Linked):
    """Cards to choose from by mouse or keyboard. Only those on the visible page are ever made::

    gallery = Gallery(sizing_mode="stretch_both")
    gallery.show(len(graphs), lambda index: Card(to_svg(draw_graph(graphs[index])), f"graph {index + 1}"))
    gallery.on_click(lambda index: ...)
    """

    arrangement: param.Selector[str] = param.Selector(default="grid", objects=["grid", "column", "strip"])
    page_size = param.Integer(default=24, bounds=(1, 500))
    card_width = param.Integer(default=170, doc="The least width of a card in a grid or strip, in pixels.")
    card_height = param.Integer(default=110, doc="The height of a card's picture. A strip fills its pane.")
    label = param.String(default="Gallery", doc="What a screen reader calls it.")
    selected = param.Integer(default=-1, doc="The chosen card's index, or -1. Setting it turns to its page.")
    page = param.Integer(default=0, doc="The visible page, from 0.")
    shown = param.Dict(default={}, doc="The visible page as the browser gets it. Set by `show`.")

    _script = "canvas/gallery.js"
    _stylesheets: ClassVar = [bundle("shared.css", "gallery.css")]

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self.count = 0
        self._card: Callable[[int], Card] = lambda _: Card("")
        self._click_callbacks: list[Callable[[int], object]] = []
        self.param.watch(self._turn_to_selected, "selected")
        self.param.watch(lambda *_: self.refresh(), ["page", "page_size"])

    def show(self, count: int, card: Callable[[int], Card], *, keep_place: bool = False) -> None:
        """Show ``count`` cards, made on demand from their index.

        It starts on the first page with nothing selected, unless ``keep_place`` is set.
        """
        self.count, self._card = count, card
        if not keep_place or self.selected >= count:
            self.selected = -1
        if keep_place or self.page == 0:
            self.refresh()
        else:
            self.page = 0

    def refresh(self) -> None:
        """Make the visible cards again."""
        page = max(0, min(self.page, (self.count - 1) // self.page_size))
        if page != self.page:
            self.page = page
            return
        first = page * self.page_size
        cards = map(self._card, range(first, min(first + self.page_size, self.count)))
        visible = [asdict(card) | {"ink": text_colour(card.colour)} for card in cards]
        self.shown = {"first": first, "count": self.count, "cards": visible}

    def on_click(self, callback: Callable[[int], object]) -> None:
        """Call back with the index of each card that is clicked, or opened with Enter or Space.

        Arrow keys only move ``selected``, so watch that for previews and use this for actions.
        """
        self._click_callbacks.append(callback)

    def _turn_to_selected(self, _: object) -> None:
        if self.selected >= 0:
            self.page = self.selected // self.page_size

    def handle(self, message: dict[str, Any]) -> None:
        if "index" not in message:
            self.page = max(0, int(message.get("page", self.page)) + int(message.get("turn", 0)))
        elif 0 <= (index := int(message["index"])) < self.count:
            self.selected = index
            for callback in self._click_callbacks if message["open"] else ():
                callback(index)
