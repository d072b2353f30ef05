"""Lessons and exercises, each worked on the real pages."""

from functools import partial
from typing import Any

import panel_material_ui as pmui

from core import limits
from core.errors import InputError
from core.files import decode
from core.numbers import plural
from core.teaching.checks import answer_from, judge
from core.teaching.course import Unit, open_unit
from core.teaching.exercise_files import answer_to_text
from core.teaching.lesson import Setup
from workbench.canvas import Card, Gallery
from workbench.pages import page_classes
from workbench.pages.base import Page
from workbench.pages.lessons.bench import Bench
from workbench.pages.lessons.coach import Coach
from workbench.state.store import Store
from workbench.tasks.lessons import Offer, bench_values, bundled_offers
from workbench.widgets.controls import button, download
from workbench.widgets.layout import Label, card, column, drawer
from workbench.widgets.upload import Upload


class LessonsPage(Page):
    key, title, order = "lessons", "Lessons", 41
    summary = "Short lessons and exercises. They have a bench of their own, so your work stays as it is."

    def build(self) -> Any:
        self._unit: Unit | None = None
        self._bench: Bench | None = None
        self._offers: list[Offer] = []
        self._gallery = Gallery(
            card_width=380,
            card_height=140,
            label="Lessons and exercises",
            sizing_mode="stretch_both",
            margin=0,
        )
        self._gallery.on_click(lambda index: self._begin(self._offers[index].unit))
        opener = Upload(
            "Open a lesson or exercise",
            self._open_file,
            accept=".toml,.exercise",
            max_bytes=limits.MODEL_FILE_BYTES,
        )
        self._menu = card("Choose a lesson or an exercise", self._gallery, actions=(opener,))
        self._body = column(self._menu)
        self._return = button("Back to the task", self._back_to_task, visible=False)
        self._hand_in = self._hand_in_drawer()
        leave = button("Leave", self._leave, variant="text")
        self._coach = Coach(self._check, self._advance, self._return, self._hand_in, leave)
        self.jobs.start("lessons.list", "Listing the lessons", partial(bundled_offers), on_done=self._list)
        if text := self.recall("file"):
            self.jobs.start("lessons.open", "Opening", partial(open_unit, text), on_done=self._resume)
        return self._body

    def _hand_in_drawer(self) -> Any:
        self._student = self.remembered(
            "student", pmui.TextInput(label="Your name", size="small", margin=0, width=260)
        )
        return drawer(
            "Hand in",
            self._student,
            download("Download the answer", self._answer_file, variant="contained"),
            Label("Give that file to your teacher. It holds your name and what is on the page now.", "muted"),
        )

    def _list(self, offers: list[Offer]) -> None:
        self._offers = offers
        self._gallery.show(len(offers), self._card)

    def _card(self, index: int) -> Card:
        (unit, picture), done = self._offers[index], self.recall("done", [])
        kind = "exercise" if unit.exercise else f"lesson, {plural(len(unit.lesson.steps), 'step')}"
        title = unit.lesson.title
        return Card(
            picture,
            title,
            str(index + 1),
            detail="✓ done" if title in done else kind,
            note=unit.lesson.summary,
        )

    def _open_file(self, files: dict[str, bytes]) -> None:
        name, content = next(iter(files.items()))
        task = partial(open_unit, decode(content, name))

        def refuse(error: InputError) -> None:
            self.visitor.report(error.within(name))

        self.jobs.start("lessons.open", "Opening", task, on_done=self._begin, on_error=refuse)

    def _begin(self, unit: Unit) -> None:
        self._unit = unit
        self.keep("file", unit.text)
        self._go_to(0)

    def _resume(self, unit: Unit) -> None:
        if store := Bench.kept_store(self):
            self._unit = unit
            self._seat(store)
            self._pose(self.recall("step", 0))

    def _go_to(self, number: int) -> None:
        assert self._unit
        lesson, step = self._unit.lesson, self._unit.lesson.steps[number]
        if step.setup is None and self._bench:
            self._bench.store.page = step.page
            self._pose(number)
            return
        setup = step.setup or Setup()
        if self._unit.exercise and (draft := self.recall("drafts", {}).get(self._unit.exercise.name)):
            setup = Setup(draft)

        def ready(prepared: tuple[dict[str, Any], dict[str, Any] | None]) -> None:
            values, graph = prepared
            store = Store(page=step.page, **values)
            if graph:
                store.kept |= {"parse.graph": graph, "parse.origin": "sent"}
            self._seat(store)
            self._pose(number)

        self.jobs.start(
            "lessons.open", "Setting up", partial(bench_values, setup, lesson.title), on_done=ready
        )

    def _seat(self, store: Store) -> None:
        if self._bench:
            self._bench.close()
        self._bench = Bench(self, store, self._offer_return)
        self._body.objects = [self._coach.view, self._bench.stage.view]

    def _pose(self, number: int) -> None:
        assert self._unit
        lesson, exercise = self._unit.lesson, self._unit.exercise
        self.keep("step", number)
        self._step = lesson.steps[number]
        title = lesson.title if exercise else f"{lesson.title}: step {number + 1} of {len(lesson.steps)}"
        self._coach.pose(
            title,
            self._step,
            None if exercise else "Next step" if number + 1 < len(lesson.steps) else "Finish lesson",
        )
        self._hand_in.visible = exercise is not None
        self._offer_return()

    def _offer_return(self) -> None:
        assert self._bench
        label = f"Back to {page_classes()[self._step.page].title}"
        self._return.param.update(visible=self._bench.store.page != self._step.page, label=label)

    def _back_to_task(self) -> None:
        assert self._bench
        self._bench.store.page = self._step.page

    def _check(self) -> None:
        assert self._bench
        task = partial(judge, self._step.check, self._bench.evidence(self._coach.reply))
        self.jobs.start("lessons.check", "Checking", task, on_done=self._coach.respond)

    def _advance(self) -> None:
        assert self._unit
        lesson, number = self._unit.lesson, self.recall("step") + 1
        self.jobs.discard("lessons.check")
        if number < len(lesson.steps):
            self._go_to(number)
            return
        self.keep("done", sorted({*self.recall("done", []), lesson.title}))
        self.visitor.notify(f"You have finished “{lesson.title}”.")
        self._leave()

    def _leave(self) -> None:
        """A grammar that is being written for an exercise is kept for the next try."""
        exercise = self._unit and self._unit.exercise
        if self._bench and exercise and exercise.kind == "write":
            self.keep("drafts", self.recall("drafts", {}) | {exercise.name: self._bench.store.grammar_text})
        if self._bench:
            self._bench.close()
        self._unit = self._bench = None
        self.jobs.discard("lessons.open")
        self.keep("file", None)
        self._gallery.show(len(self._offers), self._card)
        self._body.objects = [self._menu]

    def _answer_file(self) -> tuple[str, str]:
        assert self._unit and self._unit.exercise and self._bench
        if not (student := (self._student.value_input or self._student.value).strip()):
            raise InputError("type your name first")
        answer = answer_from(self._unit.exercise, self._bench.evidence(""), student)
        return f"{answer.exercise} {student}.answer", answer_to_text(answer)
