from collections.abc import Iterator
from pathlib import Path

import click
import networkx as nx

from core.cli.console import progress_bar, report
from core.cli.inputs import blaming, is_mixture_file, load_grammar
from core.cli.options import INPUT, graphs_output_option, json_option, seed_option
from core.errors import InputError
from core.formats.writers import write_graphs
from core.grammar.sampling import SIZE_LIMIT, Sampler
from core.grammar.sized import SizedSampler, sampler_for
from core.notices import notice
from core.numbers import plural
from core.progress import Progress


@click.command()
@click.argument("model", type=INPUT)
@click.option(
    "-n", "count", type=click.IntRange(min=0), default=10, show_default=True, help="How many graphs."
)
@click.option(
    "--nodes", type=click.IntRange(min=0), help="Draw from a grammar given exactly this many nodes."
)
@click.option("--class", "class_name", help="Draw from this class's mixture alone.")
@click.option(
    "--size-limit",
    type=click.IntRange(min=1),
    show_default=f"{SIZE_LIMIT}, or more for a large --nodes",
    help="Redraw a derivation that makes more nodes, terminals and nonterminals than this.",
)
@seed_option
@graphs_output_option()
@json_option
def command(
    model: Path,
    count: int,
    nodes: int | None,
    class_name: str | None,
    size_limit: int | None,
    seed: int | None,
    output: Path,
    as_json: bool,
) -> None:
    """Draw random graphs from a grammar or a mixture."""
    redrawn = 0
    if is_mixture_file(model):
        from core.cli.mixtures import sample_mixture

        if nodes is not None or size_limit is not None:
            option = "--size-limit" if nodes is None else "--nodes"
            raise InputError(f"{option} is for grammars, but this is a mixture", source=str(model))
        write_graphs(sample_mixture(model, count, class_name=class_name, seed=seed), output)
    elif class_name is not None:
        raise InputError("--class picks a mixture, but this is a grammar", source=str(model))
    else:
        redrawn = _sample_grammar(model, count, nodes, size_limit, seed, output)
    report(as_json, {"written": count, "redrawn": redrawn}, f"Wrote {plural(count, 'graph')} to {output}.")


def _sample_grammar(
    model: Path, count: int, nodes: int | None, size_limit: int | None, seed: int | None, output: Path
) -> int:
    """Returns how many draws were redrawn."""
    grammar = load_grammar(model)
    with blaming(model):
        with progress_bar("Counting graphs by size", "sizes") as progress:
            sampler = sampler_for(grammar, nodes=nodes, seed=seed, size_limit=size_limit, progress=progress)
        with progress_bar("Sampling", "graphs") as progress:
            write_graphs(_graphs(sampler, count, progress), output)
    if sampler.redrawn:
        limit = f"the size limit of {sampler.size_limit:,}"
        notice(f"{plural(sampler.redrawn, 'draw')} redrawn for passing {limit}.")
    return sampler.redrawn


def _graphs(sampler: Sampler | SizedSampler, count: int, progress: Progress) -> Iterator[nx.Graph]:
    for number in range(1, count + 1):
        graph = sampler.draw().to_networkx()
        graph.name = f"sample {number}"
        yield graph
        progress(number, count)
