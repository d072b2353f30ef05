from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from core.cli.console import progress_bar, report
from core.cli.inputs import blaming, refuse_unreadable
from core.cli.options import INPUT, graphs_output_option, json_option, part_option
from core.errors import InputError
from core.formats.collection import Collection, chosen_graphs, stream_graphs
from core.formats.node_link import graph_to_record
from core.formats.parts import ALL, part_of
from core.formats.preparation import prepared
from core.formats.records import RejectedMolecule
from core.formats.writers import write_records
from core.graphs.conversions import Record
from core.graphs.recipe import Recipe
from core.notices import notice
from core.numbers import plural
from core.progress import Progress

_COUNT = click.IntRange(min=0)


@click.command()
@click.argument("graphs", type=INPUT)
@part_option(ALL)
@click.option("--graph", metavar="COLUMN", help="The column that says which graph an edge belongs to.")
@click.option("--class", "graph_class", metavar="NAME", help='The column or attribute of the class, or "".')
@click.option(
    "--node-label",
    metavar="NAME",
    help='The node attribute to use as the label: id for the names, "" for none.',
)
@click.option("--edge-label", metavar="NAME", help='The edge attribute to use as the label, or "" for none.')
@click.option("--undirected", is_flag=True, help="Forget directions. Opposite edges become parallel.")
@click.option("--simple", is_flag=True, help="Drop loops, and keep one of each set of parallel edges.")
@click.option("--least-nodes", type=_COUNT, help="Keep graphs with at least this many nodes.")
@click.option("--most-nodes", type=_COUNT, help="Keep graphs with at most this many nodes.")
@click.option("--only-class", "classes", metavar="CLASS", multiple=True, help="Keep this class. Repeatable.")
@click.option("--has-label", "label", metavar="LABEL", help="Keep graphs that have this label.")
@click.option("--name-contains", "name", metavar="TEXT", help="Keep graphs whose name holds this text.")
@click.option(
    "--hold-out",
    "held_out",
    metavar="PERCENT",
    type=click.FloatRange(0, 100, max_open=True),
    help="Put this much of each class's training graphs in the validation part.",
)
@click.option("--seed", type=_COUNT, help="Choose other graphs to hold out.  [default: 0]")
@click.option(
    "--skip-unreadable/--strict",
    "skip",
    default=None,
    help="List bad records and go on, or stop. By default only SMILES that RDKit rejects are skipped.",
)
@graphs_output_option(updates="graphs")
@json_option
def command(
    graphs: Path, part: str | None, skip: bool | None, output: Path, as_json: bool, **chosen: Any
) -> None:
    """Convert graphs to another format, and prepare them for learning.

    GRAPHS is a file, a folder or a zip: JSONL, GraphML, GML, GEXF, GXL, CXL, a TU data set, NetworkX or
    Cytoscape JSON, an edge list, PENMAN, CoNLL-U, SMILES or sentences.
    """
    recipe, read = (
        Recipe(**{name: value for name, value in chosen.items() if value is not None}),
        Collection(),
    )
    with blaming(graphs), progress_bar("Converting", "records") as progress:
        records = prepared(_records(graphs, part, recipe.graph, skip, read, progress), recipe)
        try:
            written = write_records(records, output, skip_invalid=bool(skip))
        except RejectedMolecule as error:
            error.cause += ". --skip-unreadable lists such graphs, and writes the others" * bool(error.place)
            raise
    problems = [*read.problems, *(problem.within(graphs) for problem in written.invalid)]
    for problem in problems:
        click.echo(f"Left out: {problem}", err=True)
    skipped = [{"place": problem.location, "cause": problem.cause} for problem in problems]
    summary = f"Wrote {plural(written.count, 'graph')} to {output}."
    if read.problems:
        summary += f" {plural(len(read.problems), 'record')} could not be read."
    if written.invalid:
        summary += f" Left out {plural(len(written.invalid), 'invalid molecule')}."
    report(as_json, {"written": written.count, "invalid": len(written.invalid), "skipped": skipped}, summary)


def _records(
    path: Path, part: str | None, column: str, skip: bool | None, read: Collection, progress: Progress
) -> Iterator[Record]:
    """An error at the end still comes before the output replaces any earlier file."""
    records = map(graph_to_record, stream_graphs(path, read, progress, part=part, column=column))
    if part is None:
        yield from records
    else:
        found = list(records)
        parts = [part_of(record["graph"]) for record in found]
        yield from (found[index] for index in chosen_graphs(path, read, parts, part, ALL))
    if not skip:
        tolerated: tuple[type[InputError], ...] = (RejectedMolecule,) if skip is None else ()
        refuse_unreadable([error for error in read.problems if not isinstance(error, tolerated)])
    notice(*read.notices)
