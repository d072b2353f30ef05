from pathlib import Path

import click

from core.cli.console import report
from core.cli.inputs import blaming
from core.cli.options import INPUT, json_option, output_option
from core.files import read_text, write_text
from core.numbers import plural
from core.outputs import EXERCISE
from core.teaching.exercise_files import assignment_from_text, exercise_to_text


@click.command()
@click.argument("assignment", type=INPUT)
@output_option(EXERCISE)
@json_option
def command(assignment: Path, output: Path, as_json: bool) -> None:
    """Turn a teacher's exercise file into the students' file, which has no solution."""
    with blaming(assignment):
        exercise = assignment_from_text(read_text(assignment)).handout
    write_text(output, exercise_to_text(exercise))
    count = len(exercise.graphs)
    report(as_json, {"graphs": count}, f"Wrote {output}, with {plural(count, 'graph')} and no solution.")
