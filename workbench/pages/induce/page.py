"""Induce: learn the rules themselves from graphs, a move at a time."""

import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from core.errors import InputError
from core.grammar.notation import grammar_to_text
from core.numbers import plural
from workbench.jobs.worker import Task
from workbench.pages.base import Page
from workbench.pages.induce.history import Curves, MoveCard
from workbench.pages.induce.review import ReviewCards
from workbench.pages.induce.settings import Settings
from workbench.state.run import Run
from workbench.tasks.induce import search
from workbench.tasks.samples import Request, draw_data
from workbench.widgets.controls import button, download
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.layout import column, row, toolbar
from workbench.widgets.transport import run_controls

_SAMPLES = 500
_REDRAW_SECONDS = 0.5


class InducePage(Page):
    key, title, order = "induce", "Induce", 16
    summary = "Learn the rules themselves from graphs. Press Run, or Step through the search."

    def build(self) -> Any:
        self._settings = Settings(self, self._start_over)
        self.run = Run(self.visitor, self.key, "Inducing", self._launch, paced=False)
        self._drawn_at = 0.0
        self._curves, self._move = Curves(self.run.seek), MoveCard()
        self._open = button(
            "Open in editor", self._open_in_editor, description="Make this the current grammar"
        )
        self._save = download("Download", lambda: ("induced.grammar", self.best_text or ""))
        self.review = review = ReviewCards(self.visitor, actions=(self._save,))
        data = DataPicker(self.visitor, extras={"New samples of this grammar": self._sample}, width=190)
        controls = toolbar(
            data,
            self._settings.start,
            self._settings.simplicity,
            run_controls(self.run, self._status),
            self._settings.drawer,
            self._open,
            styles={"padding-top": "4px"},
        )
        self.run.param.watch(self._refresh, ["count", "position", "running", "finished", "restarted"])
        self.follow(self._take_store, "dataset", "validation")
        self._take_store()
        panels = column(
            row(self._curves.view, self._move.view),
            row(review.real_card, review.samples_card, column(*review.share_cards, grow=0.9), grow=1.2),
            grow=2.9,
        )
        return column(controls, row(review.rules_card, panels))

    @property
    def best_text(self) -> str | None:
        """The best grammar up to the step on show."""
        earlier = reversed(self.run.steps[: self.run.position + 1])
        return next((step["grammar"] for step in earlier if "grammar" in step), None)

    def _fingerprints(self) -> list[str | None]:
        return [
            None if data is None else data.fingerprint for data in (self.store.dataset, self.store.validation)
        ]

    def _launch(self, steps: Sequence[Any]) -> Task:
        store = self.store
        if not store.dataset:
            raise InputError(
                "there are no graphs to learn from yet. Choose some under Data, or upload your own"
            )
        if not steps:
            if self._settings.refines and store.grammar is None:
                raise InputError("there is no grammar to start from. Write one, or start from nothing")
            start = grammar_to_text(store.grammar) if self._settings.refines else None
            self.run.about = {
                "data": self._fingerprints(),
                "start": start,
                "settings": self._settings.values(),
            }
        about, done = self.run.about, [step["seconds"] for step in steps]
        return partial(search, store.dataset, store.validation, about["start"], about["settings"], done)

    def _take_store(self) -> None:
        if self.run.about and self.run.about["data"] != self._fingerprints():
            self._start_over()
        self._refresh()

    def _start_over(self) -> None:
        self.run.reset()

    def _sample(self) -> None:
        if self.store.grammar is None:
            raise InputError("there are no rules to sample from yet")
        seed = self.recall("draws", 0) + 1
        self.keep("draws", seed)
        task = partial(draw_data, Request(self.store.grammar, self.store.grammar_name, _SAMPLES, seed))
        self.jobs.start("induce.sample", "Sampling", task, on_done=lambda data: self.store.set_data(*data))

    def _open_in_editor(self) -> None:
        self.run.pause()
        self.store.param.update(grammar_text=self.best_text, grammar_name="induced")
        self.visitor.open("grammar")

    def _status(self) -> str:
        if not (step := self.run.current):
            return "getting ready…" if self.run.running else ""
        where = "finished" if step["action"] == "finish" else f"try {max(1, step['attempt'])}"
        return f"{where}, {step['seconds']:.0f} s"

    def _refresh(self, *_: Any) -> None:
        run, text = self.run, self.best_text
        self._open.disabled = self._save.disabled = text is None
        self.review.follow(text, self.store.dataset, run.running)
        if run.running and time.monotonic() - self._drawn_at < _REDRAW_SECONDS:
            return
        self._curves.show(run.steps, run.position)
        self._move.show(run.current, bool(run.steps) and run.steps[0]["directed"])
        self.review.note.text = _about_the_data(run.steps[0]) if run.steps else ""
        self._drawn_at = time.monotonic()


def _about_the_data(first: dict[str, Any]) -> str:
    reasons = Counter(reason for _, reason in first["left_out"])
    example = {reason: index + 1 for index, reason in reversed(first["left_out"])}
    notes = [
        f"Left out {plural(count, 'graph')} (number {example[reason]}{', …' * (count > 1)}): {reason}."
        for reason, count in reasons.items()
    ]
    if first["held_out"]:
        notes.append(f"{plural(first['held_out'], 'graph')} held out for validation.")
    if first["unread"]:
        notes.append(f"The search had no time or room for {plural(first['unread'], 'graph')}.")
    return " ".join([*notes, "Choose a rule to see its uses."])
