from collections import Counter
from pathlib import Path

import click

from core.cli.console import notice, progress_bar, report
from core.cli.options import FOLDER, graphs_output_option, jobs_option, json_option
from core.errors import InputError
from core.formats.writers import write_graphs
from core.numbers import plural
from core.shapes.extraction import CORNERS, KINDS, extract_folder


@click.command()
@click.argument("kind", type=click.Choice(list(KINDS)))
@click.argument("folder", type=FOLDER)
@click.option(
    "--classes",
    metavar="CSV|REGEX",
    help="A table of files and classes, or a pattern whose first group finds the class in a file's name. "
    "Without it, the class is the subfolder's name.",
)
@click.option(
    "--corners",
    type=click.IntRange(1, 200),
    default=CORNERS,
    show_default=True,
    help="The most corners to keep of a photograph.",
)
@jobs_option
@graphs_output_option()
@json_option
def command(
    kind: str, folder: Path, classes: str | None, corners: int, jobs: int, output: Path, as_json: bool
) -> None:
    """Turn silhouettes (shock), meshes (skeleton) or photographs (corners) into graphs."""
    with progress_bar("Extracting", "files") as progress:
        found = extract_folder(folder, kind, classes=classes, corners=corners, jobs=jobs, progress=progress)
    for message in (*found.notices, *(f"Left out {problem}" for problem in found.problems)):
        notice(message)
    if not found.graphs:
        raise InputError("none of its files gave a graph", source=str(folder))
    write_graphs(found.graphs, output)
    counts = Counter(graph.graph["class"] for graph in found.graphs if "class" in graph.graph)
    if not counts:
        notice("The graphs have no classes. Put each class in a subfolder, or use --classes.")
    fields = {
        "written": len(found.graphs),
        "classes": counts,
        "problems": [{"file": problem.source, "cause": problem.cause} for problem in found.problems],
    }
    among = f" in {plural(len(counts), 'class', 'classes')}" if counts else ""
    report(as_json, fields, f"Wrote {plural(len(found.graphs), 'graph')}{among} to {output}.")
