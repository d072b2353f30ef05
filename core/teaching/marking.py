"""Marks a folder of answers."""

from dataclasses import dataclass
from pathlib import Path

from core import limits
from core.errors import InputError
from core.files import read_text
from core.grammar.notation import atom_to_text
from core.grammar.rules import Atom
from core.graphs.hypergraph import Hypergraph
from core.notices import notice
from core.numbers import plural
from core.progress import Progress, silent
from core.tables import csv_text
from core.teaching.exercise import Answer, Verdict
from core.teaching.exercise_files import answer_from_text
from core.teaching.scheme import Scheme

_POINTS = {"correct": 1, "wrong": 0}


@dataclass(frozen=True)
class Mark:
    file: str
    student: str
    verdict: Verdict
    checked_to: int | None = None
    """The size up to which a written grammar was found right, if it has no known mistake."""

    @property
    def points(self) -> int | None:
        """None where the teacher must look."""
        return _POINTS.get(self.verdict.outcome)


def mark_folder(
    scheme: Scheme, folder: Path, progress: Progress = silent, *, skip: Path | None = None
) -> list[Mark]:
    """One mark for every file, in subfolders too, except ``skip``, hidden files and macOS's own."""
    if not folder.is_dir():
        raise InputError("this is not a folder", source=str(folder))
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = [name for name in names if not any(part.startswith((".", "__MACOSX")) for part in name.parts)]
    names = [name for name in names if not (skip and (folder / name).resolve() == skip.resolve())]
    if not names:
        raise InputError("there are no files to mark", source=str(folder))
    marks: list[Mark] = []
    for name in names:
        progress(len(marks), len(names))
        marks.append(Mark(name.as_posix(), *_mark_file(scheme, folder / name)))
    if short := sum(mark.checked_to is not None and mark.checked_to < scheme.size for mark in marks):
        notice(
            f"The check of {plural(short, 'answer')} was cut short before size {scheme.size}, "
            "as there are too many graphs to list. The column checked_to says where."
        )
    return marks


def _mark_file(scheme: Scheme, path: Path) -> tuple[str, Verdict, int | None]:
    exercise = scheme.exercise
    try:
        text = read_text(path, limits.MODEL_FILE_BYTES)
        is_bare_grammar = exercise.kind == "write" and path.suffix.lower() == ".grammar"
        answer = Answer(exercise.name, path.stem, text) if is_bare_grammar else answer_from_text(text)
    except InputError as error:
        return "", Verdict("unreadable", f"This is not an answer file: {error.cause}."), None
    if answer.exercise != exercise.name:
        verdict = Verdict("unreadable", f"This answers another exercise, “{answer.exercise}”.")
        return answer.student, verdict, None
    return answer.student, *scheme.judge(answer)


def marks_csv(marks: list[Mark]) -> str:
    rows = (
        [
            *(m.student, m.points, m.verdict.outcome, m.verdict.feedback),
            *(_graph_text(m.verdict.graph), m.file, m.checked_to),
        ]
        for m in marks
    )
    return csv_text(["student", "mark", "outcome", "feedback", "counterexample", "file", "checked_to"], rows)


def _graph_text(graph: Hypergraph | None) -> str:
    """The graph as a rule's right side."""
    if graph is None:
        return ""
    attached = {node for edge in graph.edges for node in edge.nodes}
    atoms = [atom_to_text(Atom(label, tuple(f"n{node}" for node in nodes))) for label, nodes in graph.edges]
    return " ".join([*atoms, *(f"n{node}" for node in range(graph.node_count) if node not in attached)])
