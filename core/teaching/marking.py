"""Marks a folder of answers."""

from dataclasses import dataclass
from pathlib import Path

from core import limits
from core.errors import InputError
from core.files import read_text
from core.grammar.notation import atom_to_text
from core.grammar.rules import Atom
from core.graphs.hypergraph import Hypergraph
from core.progress import Progress, silent
from core.tables import csv_text
from core.teaching.exercise import Answer, Exercise, Verdict, check_answer
from core.teaching.exercise_files import answer_from_text

_POINTS = {"correct": 1, "wrong": 0}


@dataclass(frozen=True)
class Mark:
    file: str
    student: str
    verdict: Verdict

    @property
    def points(self) -> int | None:
        """None where the teacher must look."""
        return _POINTS.get(self.verdict.outcome)


def mark_folder(exercise: Exercise, folder: Path, progress: Progress = silent) -> list[Mark]:
    """One mark for every file, in subfolders too, except hidden files and those that macOS adds."""
    if not folder.is_dir():
        raise InputError("this is not a folder", source=str(folder))
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = [name for name in names if not any(part.startswith((".", "__MACOSX")) for part in name.parts)]
    if not names:
        raise InputError("there are no files to mark", source=str(folder))
    marks: list[Mark] = []
    for name in names:
        progress(len(marks), len(names))
        marks.append(Mark(name.as_posix(), *_mark_file(exercise, folder / name)))
    return marks


def _mark_file(exercise: Exercise, path: Path) -> tuple[str, Verdict]:
    try:
        text = read_text(path, limits.MODEL_FILE_BYTES)
        is_bare_grammar = exercise.kind == "write" and path.suffix.lower() == ".grammar"
        answer = Answer(exercise.name, path.stem, text) if is_bare_grammar else answer_from_text(text)
    except InputError as error:
        return "", Verdict("unreadable", f"This is not an answer file: {error.cause}.")
    if answer.exercise != exercise.name:
        return answer.student, Verdict("unreadable", f"This answers another exercise, “{answer.exercise}”.")
    return answer.student, check_answer(exercise, answer)


def marks_csv(marks: list[Mark]) -> str:
    rows = (
        [m.student, m.points, m.verdict.outcome, m.verdict.feedback, _graph_text(m.verdict.graph), m.file]
        for m in marks
    )
    return csv_text(["student", "mark", "outcome", "feedback", "counterexample", "file"], rows)


def _graph_text(graph: Hypergraph | None) -> str:
    """The graph as a rule's right side."""
    if graph is None:
        return ""
    attached = {node for edge in graph.edges for node in edge.nodes}
    atoms = [atom_to_text(Atom(label, tuple(f"n{node}" for node in nodes))) for label, nodes in graph.edges]
    return " ".join([*atoms, *(f"n{node}" for node in range(graph.node_count) if node not in attached)])
