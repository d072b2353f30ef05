"""What the commands that parse graphs share."""

from collections.abc import Sequence
from pathlib import Path

import click
import networkx as nx

from core.cli.console import progress_bar
from core.cli.inputs import blaming
from core.grammar.api import parse_graphs
from core.grammar.forest import DEFAULT_BUDGET, Forest
from core.grammar.forest.shards import ShardedForest
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph
from core.parallel import Jobs

budget_option = click.option(
    "--budget",
    type=click.IntRange(min=1),
    default=DEFAULT_BUDGET,
    show_default=True,
    help="The work allowed for parsing one graph. A graph that needs more is too_hard.",
)


def parse_with_progress(grammar: Grammar, graphs: Sequence[nx.Graph], source: Path, budget: int) -> Forest:
    with blaming(source), progress_bar("Parsing", "graphs") as progress:
        return parse_graphs(grammar, graphs, budget=budget, progress=progress)


def parse_in_shards(
    grammar: Grammar, graphs: Sequence[Hypergraph], source: Path, budget: int, jobs: Jobs
) -> ShardedForest:
    with blaming(source), progress_bar("Parsing", "graphs") as progress:
        return ShardedForest(grammar, graphs, budget, jobs, progress)


def aligned(rows: Sequence[Sequence[str]], right: Sequence[int]) -> str:
    """A plain table, with the columns in ``right`` aligned to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if column in right else str.ljust for column in range(len(widths))]
    lines = (
        "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True))
        for row in rows
    )
    return "\n".join(line.rstrip() for line in lines)
