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
from core.teaching.scheme import marking_scheme


@click.command()
@click.argument("assignment", type=INPUT)
@click.argument("folder", type=FOLDER)
@output_option(TABLE)
@json_option
def command(assignment: Path, folder: Path, output: Path, as_json: bool) -> None:
    """Mark a FOLDER of answers against the teacher's exercise file."""
    with blaming(assignment):
        scheme = marking_scheme(assignment_from_text(read_text(assignment)))
    with progress_bar("Marking", "answers") as progress:
        marks = mark_folder(scheme, folder, progress, skip=output)
    write_text(output, "\ufeff" + marks_csv(marks))  # Without the mark, Excel misreads accented names.
    rows = [
        {
            "file": mark.file,
            "student": mark.student,
            "mark": mark.points,
            "outcome": mark.verdict.outcome,
            "checked_to": mark.checked_to,
        }
        for mark in marks
    ]
    tally = ", ".join(f"{count} {name}" for name, count in Counter(m.verdict.outcome for m in marks).items())
    summary = f"Marked {plural(len(marks), 'file')}: {tally}. Wrote {output}."
    if scheme.size:
        seen = scheme.exercise.size
        summary += f"\nStudents saw graphs up to size {seen}, and marking went up to {scheme.size}."
    report(as_json, {"marks": rows, "marking_size": scheme.size or None}, summary)
