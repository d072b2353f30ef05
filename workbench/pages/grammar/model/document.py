"""The text and the drawing, kept in step, with their history."""

import json
import time
from collections import deque
from typing import Any, NamedTuple

from core.errors import InputError
from workbench.pages.grammar.model.draft import Draft, Sketch
from workbench.pages.grammar.model.positions import Memory, recall, remember

EMPTY_GRAMMAR = "<S>() ->\n"

_UNDO_STEPS = 200
_SAVED_STEPS = 20
_SAVED_CHARACTERS = 100_000
_TYPING_PAUSE_SECONDS = 2


class _Snapshot(NamedTuple):
    text: str
    readable_text: str
    memory: Memory
    place: int
    name: str


class Document:
    """``text`` is exactly what was typed. While it has an ``error``, ``draft`` is its last readable state.

    ``saved`` is an earlier result of ``to_json``. ``place`` is the index of the sketch being edited.
    """

    text: str
    name: str
    draft: Draft
    place: int
    error: InputError | None
    _memory: Memory
    _typed_at: float

    def __init__(self, text: str, saved: dict[str, Any] | None = None, name: str = "untitled") -> None:
        saved = saved or {}
        self._past = deque((_Snapshot(*step) for step in saved.get("undo", ())), _UNDO_STEPS)
        self._future: list[_Snapshot] = []
        readable = saved.get("readable_text", EMPTY_GRAMMAR)
        self._restore(_Snapshot(text, readable, saved.get("positions", {}), saved.get("place", 0), name))

    @property
    def sketch(self) -> Sketch:
        return self.draft.sketches[self.place]

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def show(self, place: int) -> None:
        self.place = max(0, min(place, len(self.draft.sketches) - 1))

    def edit(self, draft: Draft, place: int | None = None) -> None:
        """Take a drawn change. The text is rewritten only if more than positions changed."""
        if self.error:
            raise InputError("the text has a mistake. Correct it, or go back to the last readable text")
        if draft != self.draft:
            text = self.text if draft.text == self.draft.text else draft.text
            self._checkpoint()
            self.text = self._readable_text = text
            self.draft, self._memory = draft, remember(draft, self._memory)
        self.show(self.place if place is None else place)

    def type_text(self, text: str) -> None:
        """Take typed text. Typing without a pause is undone in one step."""
        if text != self.text:
            if time.monotonic() - self._typed_at > _TYPING_PAUSE_SECONDS:
                self._checkpoint()
            self._read(text, before=self.draft)
            self._typed_at = time.monotonic()

    def replace_text(self, text: str, name: str) -> None:
        """Take a text from a file or from another page."""
        if text != self.text:
            self._checkpoint()
            body = self.sketch.body
            self._read(text)
            self.show(self.place if self.sketch.body == body else 0)
        self.name = name

    def discard_mistake(self) -> None:
        self.replace_text(self._readable_text, self.name)

    def undo(self) -> None:
        if self._past:
            self._future.append(self._snapshot())
            self._restore(self._past.pop())

    def redo(self) -> None:
        if self._future:
            self._past.append(self._snapshot())
            self._restore(self._future.pop())

    def forget_history(self) -> None:
        self._past.clear()
        self._future.clear()

    def to_json(self) -> dict[str, Any]:
        """All but the text: positions, the place, and as many of the latest undo steps as are small."""
        steps, room = [], _SAVED_CHARACTERS
        for step in list(self._past)[: -_SAVED_STEPS - 1 : -1]:
            room -= len(step.text) + len(step.readable_text)
            if room < 0 or (room := room - len(json.dumps(step.memory))) < 0:
                break
            steps.append(list(step))
        saved = {"positions": self._memory, "place": self.place, "undo": steps[::-1]}
        return saved | ({"readable_text": self._readable_text} if self.error else {})

    def _snapshot(self) -> _Snapshot:
        return _Snapshot(self.text, self._readable_text, self._memory, self.place, self.name)

    def _checkpoint(self) -> None:
        self._past.append(self._snapshot())
        self._future.clear()
        self._typed_at = float("-inf")

    def _restore(self, snapshot: _Snapshot) -> None:
        _, self._readable_text, self._memory, self.place, self.name = snapshot
        self._typed_at = float("-inf")
        self._read(snapshot.text)
        if self.error:
            self.draft = recall(Draft.from_text(self._readable_text), self._memory)
            self.show(self.place)

    def _read(self, text: str, before: Draft | None = None) -> None:
        self.text = text
        self.error = None
        try:
            self.draft = recall(Draft.from_text(text), self._memory, before)
        except InputError as error:
            self.error = error
            return
        self._readable_text, self._memory = text, remember(self.draft, self._memory)
        self.show(self.place)
