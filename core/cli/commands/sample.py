from collections.abc import Iterator
from pathlib import Path

import click
import networkx as nx

from core.cli.console import notice, progress_bar, report
from core.cli.inputs import blaming, load_grammar
from core.cli.options import INPUT, json_option, output_option, seed_option
from core.formats.jsonl import write_jsonl
from core.grammar.sampling import SIZE_LIMIT, Sampler
from core.numbers import plural
from core.progress import Progress


@click.command()
@click.argument("model", type=INPUT)
@click.option(
    "-n", "count", type=click.IntRange(min=0), default=10, show_default=True, help="How many graphs."
)
@click.option(
    "--size-limit",
    type=click.IntRange(min=1),
    default=SIZE_LIMIT,
    show_default=True,
    help="Redraw a derivation that makes more nodes, terminals and nonterminals than this.",
)
@seed_option
@output_option("The .jsonl file to write.")
@json_option
def command(model: Path, count: int, size_limit: int, seed: int | None, output: Path, as_json: bool) -> None:
    """Draw random graphs from a model."""
    sampler = Sampler(load_grammar(model), seed=seed, size_limit=size_limit)
    with blaming(model), progress_bar("Sampling", "graphs") as progress:
        write_jsonl(_graphs(sampler, count, progress), output)
    if sampler.redrawn:
        notice(f"{plural(sampler.redrawn, 'draw')} redrawn for passing the size limit of {size_limit:,}.")
    fields = {"written": count, "redrawn": sampler.redrawn}
    report(as_json, fields, f"Wrote {plural(count, 'graph')} to {output}.")


def _graphs(sampler: Sampler, count: int, progress: Progress) -> Iterator[nx.Graph]:
    for number in range(1, count + 1):
        graph = sampler.draw().to_networkx()
        graph.name = f"sample {number}"
        yield graph
        progress(number, count)
