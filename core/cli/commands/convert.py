from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import click

from core.cli.console import notice, progress_bar, report
from core.cli.inputs import blaming, refuse_unreadable
from core.cli.options import INPUT, graphs_output_option, json_option
from core.formats.collection import Collection, stream_graphs
from core.formats.node_link import graph_to_record
from core.formats.records import RejectedMolecule
from core.formats.writers import write_records
from core.graphs import conversions
from core.graphs.conversions import Record
from core.graphs.summary import Summary
from core.numbers import plural
from core.progress import Progress


@click.command()
@click.argument("graphs", type=INPUT)
@click.option("--undirected", is_flag=True, help="Forget directions. Opposite edges become parallel.")
@click.option("--simple", is_flag=True, help="Drop loops, and keep one of each set of parallel edges.")
@click.option("--node-label", metavar="NAME", help='The node attribute to use as the label, or "" for none.')
@click.option("--edge-label", metavar="NAME", help='The edge attribute to use as the label, or "" for none.')
@click.option(
    "--class", "graph_class", metavar="NAME", help='The graph attribute to use as the class, or "".'
)
@click.option(
    "--skip-unreadable/--strict",
    "skip",
    default=None,
    help="List unreadable records and go on, or stop. By default only rejected molecules are skipped.",
)
@graphs_output_option(updates="graphs")
@json_option
def command(
    graphs: Path,
    undirected: bool,
    simple: bool,
    skip: bool | None,
    output: Path,
    as_json: bool,
    **chosen: str | None,
) -> None:
    """Convert graphs to another format.

    GRAPHS is a file, a folder or a zip: JSONL, GraphML, GML, GEXF, GXL, CXL, a TU data set, NetworkX JSON,
    a CSV edge list, PENMAN, CoNLL-U, SMILES or sentences.
    """
    run = _Conversion(
        undirected, simple, {role: name for role, name in chosen.items() if name is not None}, skip
    )
    with blaming(graphs), progress_bar("Converting", "records") as progress:
        write_records(run.records(graphs, progress), output)
    problems, written = run.read.problems, run.counts["written"]
    for message in (*run.read.notices, *run.notices()):
        notice(message)
    for problem in problems:
        click.echo(f"Left out: {problem}", err=True)
    skipped = [{"place": problem.location, "cause": problem.cause} for problem in problems]
    left_out = f" {plural(len(problems), 'record')} could not be read." if problems else ""
    summary = f"Wrote {plural(written, 'graph')} to {output}.{left_out}"
    report(as_json, {"written": written, "skipped": skipped}, summary)


@dataclass
class _Conversion:
    undirected: bool
    simple: bool
    chosen: dict[str, str]
    skip: bool | None
    read: Collection = field(default_factory=Collection)
    counts: Counter[str] = field(default_factory=Counter)

    def records(self, path: Path, progress: Progress) -> Iterator[Record]:
        """An error at the end still comes before the output replaces any earlier file."""
        summary = Summary()
        for record in map(graph_to_record, stream_graphs(path, self.read, progress)):
            if self.chosen:
                summary.add(record)
            yield self._converted(conversions.relabelled(record, **self.chosen))
        if not self.skip:
            tolerated = RejectedMolecule if self.skip is None else ()
            refuse_unreadable([error for error in self.read.problems if not isinstance(error, tolerated)])
        for role, name in self.chosen.items():
            summary.require(role.partition("_")[0], name)

    def _converted(self, record: Record) -> Record:
        result = conversions.undirected(record) if self.undirected else record
        if self.simple:
            result = conversions.simple(result)
        elif result is not record and result["multigraph"]:
            self.counts["parallel"] += not conversions.has_parallel_edges(record)
        self.counts.update(written=1, dropped=len(record["edges"]) - len(result["edges"]))
        return result

    def notices(self) -> Iterator[str]:
        if count := self.counts["dropped"]:
            yield f"Dropped {plural(count, 'loop or parallel edge', 'loops and parallel edges')}."
        if count := self.counts["parallel"]:
            yield f"Opposite edges became parallel in {plural(count, 'graph')}; --simple merges them."
