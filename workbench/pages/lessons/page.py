"""Lessons and exercises, each worked on the real pages."""

from dataclasses import replace
from functools import partial
from typing import Any

from core import limits
from core.errors import InputError
from core.files import decode
from core.numbers import plural
from core.teaching.checks import answer_from, judge
from core.teaching.course import Unit, open_unit
from core.teaching.exercise_files import answer_to_text
from core.teaching.lesson import StepSetup
from workbench.canvas import Card, Gallery
from workbench.pages import page_classes
from workbench.pages.base import MORE, Page
from workbench.pages.lessons.coach import Coach
from workbench.pages.lessons.sandbox import Sandbox, store_for
from workbench.state.items import digest
from workbench.state.pages import LessonsState, Progress
from workbench.state.store import Store
from workbench.state.workspace import Workspace, sections_of
from workbench.tasks.lessons import LessonOffer, Start, bundled_offers, start_of
from workbench.widgets.controls import button, download, text_box
from workbench.widgets.layout import Label, card, column, drawer
from workbench.widgets.upload import Upload


class LessonsPage(Page[LessonsState]):
    State, title, group, order = LessonsState, "Lessons", MORE, 2
    summary = "Short lessons and exercises. They have a sandbox of their own, so your work stays as it is."

    def build(self) -> Any:
        self._unit: Unit | None = None
        self._sandbox: Sandbox | None = None
        self._offers: list[LessonOffer] = []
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
        again = button("Start again", self._start_again, variant="text")
        self._coach = Coach(self._check, self._advance, self._return, self._hand_in, again, leave)
        self.jobs.start("lessons.list", "Listing the lessons", partial(bundled_offers), on_done=self._list)
        if progress := self.state.progress.get(self.state.open):
            self.jobs.start("lessons.open", "Opening", partial(open_unit, progress.file), on_done=self._begin)
        return self._body

    def _hand_in_drawer(self) -> Any:
        self._student = self.bound("student", text_box("Your name", width=260))
        return drawer(
            "Hand in",
            self._student,
            download("Download the answer", self._answer_file, variant="contained"),
            Label("Give that file to your teacher. It holds your name and what is on the page now.", "muted"),
        )

    def _list(self, offers: list[LessonOffer]) -> None:
        self._offers = offers
        self._gallery.show(len(offers), self._card)

    def _card(self, index: int) -> Card:
        (unit, picture), done = self._offers[index], self.state.done
        kind = "exercise" if unit.exercise else f"lesson, {plural(len(unit.lesson.steps), 'step')}"
        title = unit.lesson.title
        if progress := self.state.progress.get(digest(unit.text)):
            kind = "begun" if unit.exercise else f"at step {progress.step + 1} of {len(unit.lesson.steps)}"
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

    @property
    def _progress(self) -> Progress:
        return self.state.progress[self.state.open]

    def _keep(self, **changes: Any) -> None:
        assert self._unit
        state = self.state
        progress = replace(state.progress.get(state.open, Progress(self._unit.text)), **changes)
        self.change(progress=state.progress | {state.open: progress})

    def _begin(self, unit: Unit) -> None:
        """Where it was left, if it has been begun."""
        self._close_sandbox()
        self._unit = unit
        self.change(open=digest(unit.text))
        if (progress := self.state.progress.get(self.state.open)) is None:
            self._go_to(0, self.state.drafts.get(unit.exercise.name) if unit.exercise else None)
            return
        store, damaged = Workspace(progress.bench).open(host=self.store)
        if damaged:
            self.visitor.notify(f"This was damaged in part: {', '.join(damaged)}. The rest is here.", "error")
        self._seat(store)
        self._pose(progress.step)

    def _start_again(self) -> None:
        self._close_sandbox()
        self._go_to(0)

    def _go_to(self, number: int, draft: str | None = None) -> None:
        assert self._unit
        lesson, step = self._unit.lesson, self._unit.lesson.steps[number]
        if step.setup is None and self._sandbox:
            self._sandbox.store.page = step.page
            self._pose(number)
            return

        def ready(start: Start) -> None:
            self._seat(store_for(self.store, lesson.title, start, step.page))
            self._pose(number)

        setup = StepSetup(draft) if draft else step.setup or StepSetup()
        self.jobs.start("lessons.open", "Setting up", partial(start_of, setup), on_done=ready)

    def _seat(self, store: Store) -> None:
        self._close_sandbox()
        self._sandbox = Sandbox(self.visitor, store, lambda sections: self._keep(bench=sections))
        store.param.watch(lambda _: self._offer_return(), "page", precedence=5)
        self._keep(bench=sections_of(store))
        self._body.objects = [self._coach.view, self._sandbox.stage.view]

    def _close_sandbox(self) -> None:
        if self._sandbox:
            self._sandbox.close()
            if self._sandbox.store.grammar_text:
                self._sandbox.store.source(self._sandbox.store.version)
        self._sandbox = None

    def _pose(self, number: int) -> None:
        assert self._unit
        lesson, exercise = self._unit.lesson, self._unit.exercise
        self._keep(step=number)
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
        assert self._sandbox
        label = f"Back to {page_classes()[self._step.page].title}"
        self._return.param.update(visible=self._sandbox.store.page != self._step.page, label=label)

    def _back_to_task(self) -> None:
        assert self._sandbox
        self._sandbox.store.page = self._step.page

    def _check(self) -> None:
        assert self._sandbox
        task = partial(judge, self._step.check, self._sandbox.evidence(self._coach.reply))
        self.jobs.start("lessons.check", "Checking", task, on_done=self._coach.respond)

    def _advance(self) -> None:
        assert self._unit
        lesson, number = self._unit.lesson, self._progress.step + 1
        self.jobs.discard("lessons.check")
        if number < len(lesson.steps):
            self._go_to(number)
            return
        others = {key: progress for key, progress in self.state.progress.items() if key != self.state.open}
        self.change(done=tuple(sorted({*self.state.done, lesson.title})), progress=others)
        self.visitor.notify(f"You have finished “{lesson.title}”.")
        self._leave()

    def _leave(self) -> None:
        self._close_sandbox()
        self._unit = None
        self.jobs.discard("lessons.open")
        self.change(open="")
        self._gallery.show(len(self._offers), self._card)
        self._body.objects = [self._menu]

    def _answer_file(self) -> tuple[str, str]:
        assert self._unit and self._unit.exercise and self._sandbox
        if not (student := self.state.student.strip()):
            raise InputError("type your name first")
        answer = answer_from(self._unit.exercise, self._sandbox.evidence(""), student)
        return f"{answer.exercise} {student}.answer", answer_to_text(answer)
