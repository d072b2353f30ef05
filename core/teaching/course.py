"""Opens any teaching file as a lesson. An exercise is a lesson of one step."""

from dataclasses import dataclass
from pathlib import Path

from core.resources import SAMPLE_DATA
from core.teaching.checks import exercise_check
from core.teaching.exercise import Exercise
from core.teaching.exercise_files import (
    TEACHER_FORMAT,
    assignment_from_text,
    exercise_from_text,
    exercise_to_text,
)
from core.teaching.fields import parse_toml
from core.teaching.lesson import Lesson, LessonStep, StepSetup, lesson_from_text


@dataclass(frozen=True)
class Unit:
    """``text`` opens it again. For an exercise it is the students' file, even if the teacher's was opened."""

    lesson: Lesson
    text: str
    exercise: Exercise | None = None


def open_unit(text: str) -> Unit:
    if text.lstrip().startswith("{"):
        exercise = exercise_from_text(text)
    elif parse_toml(text).get("format") == TEACHER_FORMAT:
        exercise = assignment_from_text(text).handout
    else:
        return Unit(lesson_from_text(text), text)
    task, page = " ".join(exercise.task.split()), "derive"
    if exercise.kind == "write":
        checked = f"It is checked here up to {exercise.size} nodes and edges together"
        task, page = f"{task} {checked}, and marked on larger graphs too.", "grammar"
    step = LessonStep(page, task, exercise_check(exercise), setup=StepSetup(exercise.grammar_text))
    return Unit(Lesson(exercise.title, exercise.task, (step,)), exercise_to_text(exercise), exercise)


def bundled_units() -> list[Path]:
    return [*sorted(SAMPLE_DATA.glob("lessons/*.toml")), *sorted(SAMPLE_DATA.glob("exercises/*.toml"))]
