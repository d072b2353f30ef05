import heapq
import math
from collections import Counter
from dataclasses import fields
from pathlib import Path

import click

from core.cli.collector import rare_collections
from core.cli.console import report
from core.cli.inputs import blaming, is_mixture_file, load_grammar, load_graphs
from core.cli.options import INPUT, json_option, part_option, seed_option, workers_options
from core.cli.parsing import aligned, budget_option, parse_in_shards
from core.cli.structures import load_structures
from core.formats.parts import TEST
from core.grammar.training import graph_title
from core.numbers import format_log_probability, format_number, plural
from core.parallel import Jobs
from core.scores import Score

_WORST_NAMED = 3


@click.command()
@click.argument("model", type=INPUT)
@click.argument("graphs", type=INPUT)
@click.option("--class", "class_name", help="Score with this class alone.")
@part_option(TEST)
@budget_option
@seed_option
@workers_options
@json_option
@rare_collections()
def command(
    model: Path,
    graphs: Path,
    part: str | None,
    class_name: str | None,
    budget: int,
    seed: int | None,
    jobs: Jobs,
    as_json: bool,
) -> None:
    """Give each graph's probability under a grammar or a mixture."""
    if is_mixture_file(model):
        from core.cli.mixtures import score_mixture

        data = load_graphs(graphs, part=part, role=TEST, labels_only=False)
        names = [str(graph.name) for graph in data]
        sizes = [len(graph) + graph.number_of_edges() for graph in data]
        with blaming(graphs):
            scores = score_mixture(model, data, class_name=class_name, seed=seed, jobs=jobs)
    else:
        grammar = load_grammar(model, class_name)
        structures = load_structures(graphs, jobs, part=part, role=TEST)
        names = structures.names
        sizes = [
            graph.node_count + sum(len(nodes) > 1 for _, nodes in graph.edges) for graph in structures.graphs
        ]
        scores = parse_in_shards(grammar, structures.graphs, graphs, budget, jobs).scores()
    total = math.fsum(score.log_probability or 0 for score in scores)
    columns = [field.name for field in fields(Score)]
    rows = [
        {"name": name or None} | {column: getattr(score, column) for column in columns}
        for name, score in zip(names, scores, strict=True)
    ]
    scored = sum(score.log_probability is not None for score in scores)
    report(
        as_json,
        {"graphs": rows, "log_likelihood": total, "graphs_scored": scored},
        "" if as_json else _table(names, sizes, scores, total),
    )


def _table(names: list[str], sizes: list[int], scores: list[Score], total: float) -> str:
    rows = [("graph", "name", "log P", "P", "status")]
    for number, (name, score) in enumerate(zip(names, scores, strict=True), 1):
        value, error = score.log_probability, score.standard_error
        log = "" if value is None else format_number(value, 4) + (f" ± {error:.2g}" if error else "")
        chance = "unknown" if score.status == "too_hard" else format_log_probability(value)
        status = f"{score.status}: {score.reason}" if score.reason else score.status
        if score.at_least is not None and value is None:
            log, chance = (
                f"≥ {format_number(score.at_least, 4)}",
                f"≥ {format_log_probability(score.at_least)}",
            )
        elif score.at_least is not None:
            status += f", at least {format_number(score.at_least, 4)}"
        rows.append((str(number), name, log, chance, status))
    statuses = Counter(score.status for score in scores)
    scored = statuses["exact"] + statuses["estimate"]
    summary = ", ".join(f"{count:,} {status}" for status, count in statuses.items())
    lines = [aligned(rows, right=(0, 2)), "", f"{plural(len(scores), 'graph')}: {summary}."]
    if scored:
        lines.append(f"Log-likelihood of {plural(scored, 'graph')}: {format_number(total)}")
    if scored > 1:
        lines.append(f"Worst fit, in nats for each node and edge: {_worst(names, sizes, scores)}.")
    if statuses["too_hard"]:
        lines.append("A larger --budget may settle the graphs that are too_hard.")
    return "\n".join(lines)


def _worst(names: list[str], sizes: list[int], scores: list[Score]) -> str:
    """The least probable graph is usually just the largest, so the cost is divided by the size."""
    costs = {
        index: math.inf if score.log_probability is None else -score.log_probability / max(size, 1)
        for index, (size, score) in enumerate(zip(sizes, scores, strict=True))
        if score.status != "too_hard"
    }
    return "; ".join(
        f"{graph_title(index, names)}, {'impossible' if cost == math.inf else format_number(cost)}"
        for index, cost in heapq.nlargest(_WORST_NAMED, costs.items(), key=lambda pair: pair[1])
    )
