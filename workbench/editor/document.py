"""The current grammar's text and drawing, kept in step."""

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import zip_longest

from core.errors import InputError
from workbench.editor.draft import Draft, Sketch
from workbench.editor.positions import recall, remember
from workbench.state.items import GrammarVersion
from workbench.state.store import Store

EMPTY_GRAMMAR = "<S>() ->\n"
_TYPING_PAUSE_SECONDS = 2


class Document:
    """``text`` is exactly what was typed. While it has an ``error``, ``draft`` is its last readable state.

    ``place`` is the index of the sketch being edited. The store holds the versions, and their history.
    """

    version: GrammarVersion
    draft: Draft
    error: InputError | None
    _typed_at: float

    def __init__(self, store: Store, place: int = 0) -> None:
        self._store, self.place = store, place
        self._read_store()

    @property
    def text(self) -> str:
        return self.version.text

    @property
    def sketch(self) -> Sketch:
        return self.draft.sketches[self.place]

    @property
    def can_undo(self) -> bool:
        return bool(self._store.undo_steps)

    @property
    def can_redo(self) -> bool:
        return bool(self._store.redo_steps)

    @property
    def behind(self) -> bool:
        """Whether something else has changed the grammar."""
        return self.version is not self._store.version

    def follow(self) -> None:
        """Take the store's grammar, and stay on the same rule if that is still in its place."""
        body = self.sketch.body
        self._read_store()
        self.show(self.place if self.sketch.body == body else 0)

    def show(self, place: int) -> None:
        self.place = max(0, min(place, len(self.draft.sketches) - 1))

    def edit(self, draft: Draft, place: int | None = None) -> None:
        """Take a drawn change. The text is rewritten only if more than positions changed."""
        if self.error:
            raise InputError("the text has a mistake. Correct it, or go back to the last readable text")
        if draft != self.draft:
            text = self.text if draft.text == self.draft.text else draft.text
            self._write(replace(self.version, text=text, positions=remember(draft, self.version.positions)))
            self.draft = draft
        self.show(self.place if place is None else place)

    def type_text(self, text: str) -> None:
        """Take typed text. Typing without a pause is undone in one step."""
        if text == self.text:
            return
        before, draft, error = self.version, self.draft, None
        try:
            draft = recall(Draft.from_text(text), before.positions, draft)
            version = GrammarVersion(before.name, text, remember(draft, before.positions))
        except InputError as mistake:
            readable = before.readable_text if self.error else before.text
            version, error = replace(before, text=text, readable_text=readable or EMPTY_GRAMMAR), mistake
        self._write(version, same_step=time.monotonic() - self._typed_at <= _TYPING_PAUSE_SECONDS)
        self.draft, self.error, self._typed_at = draft, error, time.monotonic()
        self.show(self.place)

    def discard_mistake(self) -> None:
        if self.error:
            self._write(
                replace(self.version, text=self.version.readable_text or EMPTY_GRAMMAR, readable_text="")
            )
            self._read_store()

    def undo(self) -> None:
        self._travel(self._store.undo)

    def redo(self) -> None:
        self._travel(self._store.redo)

    def _travel(self, move: Callable[[], None]) -> None:
        """The rule that has changed comes on show."""
        before, place = self.draft.sketches, self.place
        move()
        self._read_store()
        pairs = enumerate(zip_longest(before, self.draft.sketches))
        changed = [at for at, (old, new) in pairs if _looks(old) != _looks(new)]
        self.show(place if place in changed or not changed else changed[0])

    def _write(self, version: GrammarVersion, *, same_step: bool = False) -> None:
        before, self.version, self._typed_at = self.version, version, float("-inf")
        try:
            self._store.edit_grammar(version, same_step=same_step)
        except InputError:
            self.version = before
            raise

    def _read_store(self) -> None:
        version = self.version = self._store.version
        self._typed_at = float("-inf")
        if not (version.text or version.readable_text):
            self._write(replace(version, text=EMPTY_GRAMMAR), same_step=True)
        try:
            draft, self.error = Draft.from_text(self.text), None
        except InputError as error:
            draft, self.error = Draft.from_text(version.readable_text or EMPTY_GRAMMAR), error
        self.draft = recall(draft, version.positions)
        self.show(self.place)


def _looks(sketch: Sketch | None) -> object:
    return sketch and (sketch.body, sketch.rule.weight, sketch.positions)
