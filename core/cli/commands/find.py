from pathlib import Path
from typing import Any

import click

from core.cli.console import progress_bar, report
from core.cli.inputs import blaming, is_mixture_file, load_grammar, load_graphs
from core.cli.options import INPUT, NonNegative, json_option, part_option
from core.cli.parsing import aligned
from core.cli.paths import Written
from core.errors import InputError
from core.files import write_text
from core.finding.api import OVERLAP, TOP, find, known_nonterminal
from core.finding.results import Findings, Instance
from core.formats.parts import ALL
from core.formats.writers import write_graphs
from core.numbers import format_number
from core.outputs import Output

_LIST = Output("the list", (".csv", ".jsonl", ".graphml", ".dot"))
_NODES_SHOWN = 8


@click.command()
@click.argument("grammar", type=INPUT)
@click.argument("network", type=INPUT)
@click.option("--nonterminal", metavar="X", help="Find what X derives, in place of the start symbol.")
@click.option("--top", type=click.IntRange(min=1), default=TOP, show_default=True, help="How many to list.")
@click.option(
    "--overlap",
    type=NonNegative(),
    default=OVERLAP,
    show_default=True,
    help="Drop an instance if more than this share of its edges lie in better ones. 1 drops none.",
)
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    help="The work allowed for the search.  [default: it grows with the network]",
)
@click.option(
    "-o", "--output", type=Written(_LIST.require), help=f"Write the instances to a {_LIST.listed} file."
)
@part_option(ALL)
@json_option
def command(
    grammar: Path,
    network: Path,
    nonterminal: str | None,
    top: int,
    overlap: float,
    budget: int | None,
    output: Path | None,
    part: str | None,
    as_json: bool,
) -> None:
    """List the subgraphs of a large network that a grammar derives."""
    if is_mixture_file(grammar):
        raise InputError(
            "this is a mixture, and only a grammar's instances can be found", source=str(grammar)
        )
    if overlap > 1:
        raise click.BadParameter(f"{overlap} is a share, so it is at most 1.", param_hint="'--overlap'")
    rules = load_grammar(grammar)
    with blaming(grammar):
        start = known_nonterminal(rules, nonterminal)
    graphs = load_graphs(network, part=part)
    with blaming(network), progress_bar("Searching", "%") as progress:
        found = find(
            rules, graphs, nonterminal=start, top=top, overlap=overlap, budget=budget, progress=progress
        )
    if output and output.suffix.lower() == ".csv":
        write_text(output, found.to_csv())
    elif output:
        write_graphs(found.graphs, output)
    fields = {
        name: getattr(found, name) for name in ("complete", "gaps", "more", "matches", "work", "budget")
    }
    report(as_json, {"instances": list(map(_fields, found)), **fields}, _for_people(found, len(graphs) > 1))


def _fields(instance: Instance) -> dict[str, Any]:
    names = "nodes", "edges", "external", "log_probability", "log_ratio", "status", "at_least", "rules"
    return {name: getattr(instance, name) for name in names} | {"graph": instance.graph_index}


def _for_people(found: Findings, several: bool) -> str:
    rows = [("rank", "log ratio", "log P", "edges", "nodes")]
    for rank, instance in enumerate(found, 1):
        value, bound = instance.log_probability, ""
        if value is None:
            value, bound = instance.at_least or 0.0, "≥ "
        nodes = " ".join(map(str, instance.nodes[:_NODES_SHOWN]))
        if (rest := len(instance.nodes) - _NODES_SHOWN) > 0:
            nodes += f" and {rest} more"
        if several:
            nodes += f", in {instance.graph.graph['found_in']}"
        numbers = (bound + format_number(each) for each in (instance.log_ratio, value))
        rows.append((str(rank), *numbers, str(len(instance.edges)), nodes))  # type: ignore[arg-type]
    lines = [aligned(rows, right=(0, 1, 2, 3)), ""] if found else []
    lines.append(found.summary)
    if found:
        lines.append(
            "A log ratio above 0 means that the grammar explains an instance better than chance does."
        )
    if found.exhausted:
        lines.append("A larger --budget searches further.")
    return "\n".join(lines)
