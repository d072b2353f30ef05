"""Induce: learn the rules themselves from graphs, a move at a time."""

import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from core.numbers import plural
from workbench.pages.base import MODEL, Page
from workbench.pages.induce.history import Curves, MoveCard
from workbench.pages.induce.review import ReviewCards
from workbench.pages.induce.settings import Settings
from workbench.runs.induction import InductionRun
from workbench.runs.run import CHANGES
from workbench.state.pages import InduceState
from workbench.state.sources import sampling
from workbench.widgets.controls import button, download
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.layout import column, row, toolbar
from workbench.widgets.transport import run_controls

_SAMPLES = 500
_REDRAW_SECONDS = 0.5


class InducePage(Page[InduceState]):
    State, title, group, order = InduceState, "Induce", MODEL, 3
    live = False
    run: InductionRun
    summary = "Learn the rules themselves from graphs. Press Run, or Step through the search."

    def build(self) -> Any:
        self._settings = Settings(self, self.stale_bar.refresh)
        self.run = InductionRun(self.visitor)
        self._drawn_at = 0.0
        self._curves, self._move = Curves(self.run.seek), MoveCard()
        self._open = button(
            "Open in editor", partial(self._use, "grammar"), description="Make this the current grammar"
        )
        self._save = download("Download", lambda: ("induced.grammar", self.run.best_text or ""))
        self._check, self._find, self._classify = (
            button(label, action, variant="text", description=f"Make this the current grammar, and {then}")
            for label, action, then in (
                ("Check", partial(self._use, "check", model="grammar"), "check it"),
                ("Find", partial(self._use, "find"), "look for it in a network"),
                ("Classify", partial(self._use, "debug", model="grammar"), "see how it classifies"),
            )
        )
        self.review = review = ReviewCards(
            self.visitor, (self._classify, self._save), (self._check, self._find)
        )
        data = DataPicker(self.visitor, extras={"New samples of this grammar": self._sample}, width=190)
        controls = toolbar(
            data,
            self._settings.start,
            self._settings.simplicity,
            self._settings.by_class,
            run_controls(self.run, self._status),
            self._settings.drawer,
            self._open,
            styles={"padding-top": "4px"},
        )
        self.run.param.watch(self._refresh, CHANGES)
        self._refresh()
        panels = column(
            row(self._curves.view, self._move.view),
            row(review.real_card, review.samples_card, review.differences_card, grow=1.2),
            grow=2.9,
        )
        return column(controls, self.stale_bar, row(review.rules_card, panels))

    def remedies(self) -> dict[str, Callable[[], None]]:
        return {"Carry on": self.run.run} if self.run.can_carry_on else super().remedies()

    def _sample(self) -> None:
        task, adopt = sampling(self.store, _SAMPLES)
        self.jobs.start("induce.sample", "Sampling", task, on_done=adopt)

    def _use(self, page: str, **request: Any) -> None:
        self.run.pause()
        self.run.adopt()
        self.visitor.open(page, **request)

    def _status(self) -> str:
        if not (step := self.run.current):
            return "getting ready…" if self.run.running else ""
        where = "finished" if step["action"] == "finish" else f"try {max(1, step['attempt'])}"
        where = "counted" if step["action"] == "count" else where
        where = "cut short" if step.get("converged") is False else where
        return f"{where}, work {step['work']:.0f}" if "work" in step else where

    def _refresh(self, *_: Any) -> None:
        run, text = self.run, self.run.best_text
        self._open.disabled = self._check.disabled = self._find.disabled = self._save.disabled = text is None
        self._classify.visible = text is not None and run.by_class
        data = self.store.found(run.origin.inputs["data"].id) if run.origin else None
        self.review.follow(text, data, run.running)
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
    if first.get("unread"):
        notes.append(f"The search had no time or room for {plural(first['unread'], 'graph')}.")
    if names := first.get("unmodelled"):
        notes.append(f"Not modelled: {', '.join(names)}. To add such numbers, name them under Advanced.")
    return " ".join([*notes, "Choose a rule to see its uses."])
