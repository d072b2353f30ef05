from collections import Counter
from pathlib import Path

import click

from core.cli.console import progress_bar, report
from core.cli.inputs import blaming
from core.cli.options import FOLDER, INPUT, json_option, output_option
from core.files import read_text, write_text
from core.numbers import plural
from core.outputs import TABLE
from core.teaching.exercise_files import assignment_from_text
from core.teaching.marking import mark_folder, marks_csv


@click.command()
@click.argument("assignment", type=INPUT)
@click.argument("folder", type=FOLDER)
@output_option(TABLE)
@json_option
def command(assignment: Path, folder: Path, output: Path, as_json: bool) -> None:
    """Mark a FOLDER of answers against the teacher's exercise file."""
    with blaming(assignment):
        exercise = assignment_from_text(read_text(assignment)).marking
    with progress_bar("Marking", "answers") as progress:
        marks = mark_folder(exercise, folder, progress)
    write_text(output, "\ufeff" + marks_csv(marks))  # Without the mark, Excel misreads accented names.
    rows = [
        {"file": m.file, "student": m.student, "mark": m.points, "outcome": m.verdict.outcome} for m in marks
    ]
    tally = ", ".join(f"{count} {name}" for name, count in Counter(m.verdict.outcome for m in marks).items())
    report(as_json, {"marks": rows}, f"Marked {plural(len(marks), 'file')}: {tally}. Wrote {output}.")
