from pathlib import Path

import click

from core.cli.console import progress_bar, report
from core.cli.inputs import blaming, is_mixture_file, load_grammar
from core.cli.options import INPUT, graphs_output_option, json_option, seed_option
from core.errors import InputError
from core.formats.writers import write_graphs
from core.grammar.draws import draws
from core.grammar.sampling import SIZE_LIMIT, Sampler
from core.notices import notice
from core.numbers import plural


@click.command()
@click.argument("model", type=INPUT)
@click.option(
    "-n", "count", type=click.IntRange(min=0), default=10, show_default=True, help="How many graphs."
)
@click.option(
    "--nodes", type=click.IntRange(min=0), help="Draw from a grammar given exactly this many nodes."
)
@click.option("--class", "class_name", help="Draw from this class alone.")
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
        graphs = sample_mixture(model, count, class_name=class_name, seed=seed)
        written = write_graphs(graphs, output, skip_invalid=True)
    else:
        grammar = load_grammar(model, class_name)
        with blaming(model):
            with progress_bar("Counting graphs by size", "sizes") as progress:
                sampler = Sampler(grammar, nodes=nodes, seed=seed, size_limit=size_limit, progress=progress)
            with progress_bar("Sampling", "graphs") as progress:
                written = write_graphs(draws(sampler, count, progress), output, skip_invalid=True)
        redrawn = sampler.redrawn
    if invalid := written.invalid:
        notice(
            f"Left out {len(invalid):,} of {plural(count, 'sample')}, as no valid molecule. "
            f"The first is {invalid[0].place}: {invalid[0].cause}"
        )
    fields = {"written": written.count, "invalid": len(invalid), "redrawn": redrawn}
    report(as_json, fields, f"Wrote {plural(written.count, 'graph')} to {output}.")
