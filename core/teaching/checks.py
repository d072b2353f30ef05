"""The kinds of task that a lesson can check."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core.errors import InputError
from core.grammar.derivation import Derivation
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Hypergraph
from core.numbers import format_number, plural
from core.teaching.exercise import Answer, Exercise, Verdict, check_answer, check_derivation, describe
from core.teaching.exercise_files import Assignment, language_up_to, size_field
from core.teaching.fields import Fields
from core.teaching.scheme import marking_scheme

_METHODS = {"exact": "exact", "beam": "guided sampling", "slides": "plain sampling", "best": "best match"}
_FIELDS = {
    "rules": ("rules",),
    "derivation": ("graph",),
    "language": ("solution", "size"),
    "occurrence": ("graph",),
    "weight_moved": (),
    "converged": ("at_least",),
    "method": ("method",),
    "number": ("answer", "tolerance"),
    "choice": ("choices", "answer"),
}


@dataclass(frozen=True)
class Evidence:
    """What a student has done on the pages, and ``reply``, which they typed or chose."""

    grammar_text: str = ""
    derivation: Derivation | None = None
    occurrence: Hypergraph | None = None
    weight_moved: bool = False
    converged_at: float | None = None
    method: str | None = None
    reply: str = ""


@dataclass(frozen=True)
class TaskCheck:
    """``goal`` is what the kind compares with. ``graphs`` are drawn beside the task."""

    kind: str
    goal: Any = None
    graphs: tuple[Hypergraph, ...] = ()
    choices: tuple[str, ...] = ()
    tolerance: float = 0.0


def read_check(table: dict[str, Any], graph: Callable[[str], Hypergraph]) -> TaskCheck:
    kind = Fields(table).one_of("kind", _FIELDS)
    fields = Fields(table, ("kind", *_FIELDS[kind]))
    match kind:
        case "rules":
            return TaskCheck(kind, tuple(number - 1 for number in fields.list_of("rules", int)))
        case "derivation" | "occurrence":
            return TaskCheck(kind, graphs=(graph(fields.get("graph", str)),))
        case "language":
            solution, size = fields.grammar("solution"), size_field(fields, "size")
            if not (graphs := language_up_to(solution, size)):
                raise InputError(f'the solution makes no graph of size {size} or less; raise "size"')
            return TaskCheck(
                kind, Assignment(Exercise("", "", "", "write", "", graphs, size), solution), graphs
            )
        case "converged":
            return TaskCheck(kind, fields.get("at_least", float, -math.inf))
        case "method":
            return TaskCheck(kind, fields.one_of("method", _METHODS))
        case "number":
            answer = fields.get("answer", float)
            return TaskCheck(kind, answer, tolerance=fields.get("tolerance", float, abs(answer) / 100))
        case "choice":
            choices = tuple(fields.list_of("choices", str))
            return TaskCheck(kind, fields.one_of("answer", choices), choices=choices)
    return TaskCheck(kind)


def exercise_check(exercise: Exercise) -> TaskCheck:
    return TaskCheck("exercise", exercise, exercise.graphs)


def answer_from(exercise: Exercise, evidence: Evidence, student: str = "") -> Answer:
    if exercise.kind == "write":
        return Answer(exercise.name, student, evidence.grammar_text)
    return Answer(exercise.name, student, rules=evidence.derivation.rules if evidence.derivation else ())


def judge(check: TaskCheck, evidence: Evidence) -> Verdict:
    derivation = evidence.derivation
    match check.kind:
        case "exercise" if check.goal.kind == "derive" and derivation and not derivation.finished:
            return check_derivation(derivation, check.graphs[0])
        case "language":
            return marking_scheme(check.goal).judge(answer_from(check.goal.handout, evidence))[0]
        case "exercise":
            return check_answer(check.goal, answer_from(check.goal, evidence))
        case "derivation":
            return (
                check_derivation(derivation, check.graphs[0]) if derivation else _verdict(False, "Derive it.")
            )
        case "rules":
            applied = derivation.rules if derivation else ()
            listed = ", ".join(str(rule + 1) for rule in applied)
            return _verdict(
                applied == check.goal, f"So far: {plural(len(applied), 'step')} ({listed or 'none'})."
            )
        case "occurrence":
            chosen = evidence.occurrence
            same = chosen is not None and canonical_key(chosen) == canonical_key(check.graphs[0])
            return _verdict(
                same, f"This part has {describe(chosen)}." if chosen else "No part is chosen yet."
            )
        case "weight_moved":
            return _verdict(evidence.weight_moved, "No weight has been moved yet.")
        case "converged":
            if evidence.converged_at is None:
                return _verdict(False, "EM has not converged yet.")
            reached = f"EM converged at {format_number(evidence.converged_at)}, and there is a better answer."
            return _verdict(evidence.converged_at >= check.goal, reached)
        case "method":
            return _verdict(
                evidence.method == check.goal, f"The page does not show {_METHODS[check.goal]} yet."
            )
        case "number":
            if (typed := read_number(evidence.reply)) is None:
                return _verdict(False, "Type a number, such as 0.25, 1/4 or 25%.")
            return _verdict(
                abs(typed - check.goal) <= check.tolerance, f"It is not {evidence.reply.strip()}."
            )
    return _verdict(evidence.reply == check.goal, "Not that one." if evidence.reply else "Choose an answer.")


def _verdict(right: bool, otherwise: str) -> Verdict:
    return Verdict("correct", "Right.") if right else Verdict("wrong", otherwise)


def read_number(text: str) -> float | None:
    """A number as a student types it: with a decimal comma, as a fraction, or as a percentage."""
    text = text.strip().replace(",", ".").replace("−", "-")
    top, _, bottom = text.removesuffix("%").partition("/")
    try:
        return float(top) / float(bottom or 1) / (100 if text.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        return None
