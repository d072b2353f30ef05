"""The panel that edits the ``sizes`` and ``number`` lines, and reads them off the data."""

from collections.abc import Callable
from functools import partial
from typing import Any

from core.errors import InputError
from core.grammar.distributions import Number, Sizes
from core.grammar.notation import Declaration, declaration_to_text
from core.grammar.rules import Grammar
from core.numbers import format_amount
from workbench.editor.actions import Action
from workbench.editor.document import Document
from workbench.jobs.latest import LatestJob
from workbench.state.dataset import Dataset
from workbench.state.visitor import Visitor
from workbench.tasks.declaring import numbers_in, sizes_in
from workbench.widgets.controls import button, text_box
from workbench.widgets.layout import Label, column, drawer, toolbar

_MOST_OFFERS = 12
_SIZES_HELP = (
    "Node counts and their shares, as in 5:0.2 6:0.75 any:0.05. “any” is a plain draw. "
    "Left blank, the rules alone decide."
)
_NUMBERS_HELP = (
    "An attribute of every node or edge with a label, as in wire.amount lognormal(10.8, 0.3) or "
    "person.age normal(40, 12). Clear a box to take its line out."
)
_WIDE: dict[str, Any] = {"sizing_mode": "stretch_width"}
_STACKED: dict[str, Any] = _WIDE | {"styles": {"gap": "6px", "flex": "none"}}


class Declarations:
    """``act`` performs an action on the ``document``, and then calls ``show``."""

    def __init__(self, visitor: Visitor, document: Document, act: Callable[[Action], None]) -> None:
        self._store, self._document, self._act = visitor.store, document, act
        self._showing = False
        self._shown: object = None
        self._sizes_note, self._numbers_note = Label(), Label()
        self._job = LatestJob(visitor.jobs, "grammar.declare", "Reading the data", self._failed)
        self._asking = self._sizes_note
        self._sizes = self._box("Shares", self._sizes_note, {"do": "set_sizes"})
        self._numbers: list[tuple[Any, Label]] = []
        self._rows, self._offers = column(**_STACKED), column(**_STACKED)
        self._offered: list[Number] = []
        take = button("Take from the data", partial(self._ask, sizes_in, self._sizes_note, self._take_sizes))
        find = button("Find in the data", partial(self._ask, numbers_in, self._numbers_note, self._offer))
        sizes = toolbar(Label("Sizes", "heading"), take), Label(_SIZES_HELP, "muted"), self._sizes
        numbers = toolbar(Label("Numbers", "heading"), find), Label(_NUMBERS_HELP, "muted"), self._rows
        self.view = drawer(
            "Sizes and numbers",
            column(*sizes, self._sizes_note, **_STACKED),
            column(*numbers, self._numbers_note, self._offers, **_STACKED),
            width=480,
        )

    def show(self) -> None:
        draft = self._document.draft
        if self._shown == (declared := (draft.sizes, draft.numbers)):
            return
        self._shown, self._showing = declared, True
        try:
            self._sizes.value = _typed(draft.sizes)
            self._show_numbers([*draft.numbers, None])
        finally:
            self._showing = False
        self._sizes_note.text = self._numbers_note.text = ""
        self._show_offers()

    def _show_numbers(self, numbers: list[Number | None]) -> None:
        for index in range(len(self._numbers), len(numbers)):
            box = self._box("", self._numbers_note, {"do": "set_number", "index": index})
            self._numbers.append((box, Label("", "muted")))
            self._rows.append(column(*self._numbers[-1], **_WIDE, styles={"gap": "0", "flex": "none"}))
        if len(self._numbers) > len(numbers):
            self._numbers, self._rows.objects = self._numbers[: len(numbers)], self._rows[: len(numbers)]
        for place, ((box, meaning), number) in enumerate(zip(self._numbers, numbers, strict=True), 1):
            box.param.update(label=f"Number {place}" if number else "New number", value=_typed(number))
            meaning.text = _spread(number) if number else ""

    def _box(self, label: str, note: Label, action: Action) -> Any:
        def entered(event: Any) -> None:
            if not self._showing:
                self._try(note, partial(self._act, action | {"text": event.new}))

        box = text_box(label, **_WIDE)
        box.param.watch(entered, "value")
        return box

    def _try(self, note: Label, work: Callable[[], None]) -> None:
        """The panel covers the page, so it shows mistakes itself."""
        note.text = ""
        try:
            work()
        except InputError as error:
            note.param.update(text=error.sentence, tone="error")

    def _ask(self, task: Callable[[Grammar, Dataset], Any], note: Label, then: Callable[[Any], None]) -> None:
        def ask() -> None:
            if (data := self._store.dataset) is None:
                raise InputError("there is no data yet. Bring some on the Data page")
            work, self._asking = partial(task, self._store.require_grammar(), data), note
            note.param.update(text=f"Reading {data.name}…", tone="muted")
            self._job.ask(work, lambda found: self._try(note, partial(then, found)))

        self._asking.text = ""
        self._try(note, ask)

    def _failed(self, error: InputError) -> None:
        self._asking.param.update(text=error.sentence, tone="error")

    def _take_sizes(self, sizes: Sizes) -> None:
        self._shown = None  # The box may hold a mistake.
        self._act({"do": "set_sizes", "text": _typed(sizes)})

    def _offer(self, numbers: list[Number]) -> None:
        self._offered = numbers
        self._show_offers()
        if not len(self._offers):
            text = "No other attribute is a number on every node or edge with its label."
            self._numbers_note.param.update(text=text, tone="muted")

    def _show_offers(self) -> None:
        declared = {number.key for number in self._document.draft.numbers}
        waiting = [number for number in self._offered if number.key not in declared]
        self._offers.objects = [
            button(f"Add {_typed(number)}", partial(self._add, number)) for number in waiting[:_MOST_OFFERS]
        ]

    def _add(self, number: Number) -> None:
        action = {"do": "set_number", "index": len(self._document.draft.numbers), "text": _typed(number)}
        self._try(self._numbers_note, partial(self._act, action))


def _typed(declaration: Declaration | None) -> str:
    return declaration_to_text(declaration).partition(" ")[2] if declaration else ""


def _spread(number: Number) -> str:
    low, middle, high = (format_amount(number.quantile(share)) for share in (0.025, 0.5, 0.975))
    return f"Half are below {middle}, and 95% lie between {low} and {high}."
