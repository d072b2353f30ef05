import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import click

from core.cli.console import progress_bar, report
from core.cli.inputs import load_grammar, load_graphs
from core.cli.options import INPUT, json_option, part_option
from core.cli.parsing import aligned, budget_option, parse_with_progress
from core.formats.parts import TEST
from core.grammar.explain.counts import format_derivation_count
from core.grammar.explain.ranking import Ranking
from core.grammar.explain.why_not import why_not
from core.graphs.hypergraph import Hypergraph
from core.numbers import format_log_probability, format_number
from core.scores import Score


@click.command()
@click.argument("grammar", type=INPUT)
@click.argument("graphs", type=INPUT)
@click.option(
    "-k",
    type=click.IntRange(min=0, max=10**9),
    default=5,
    show_default=True,
    help="How many derivations to list for each graph.",
)
@click.option("--why", is_flag=True, help="Look into the graphs that are impossible or too_hard.")
@part_option(TEST)
@budget_option
@json_option
def command(
    grammar: Path, graphs: Path, k: int, why: bool, part: str | None, budget: int, as_json: bool
) -> None:
    """Count each graph's derivations, and list the most probable."""
    rules, data = load_grammar(grammar), load_graphs(graphs, part=part, role=TEST)
    forest = parse_with_progress(rules, data, graphs, budget)
    ranking, totals = Ranking(forest), forest.log_probabilities().tolist()
    rows = []
    with progress_bar("Ranking", "graphs") as progress:
        for index, (graph, score) in enumerate(zip(data, forest.scores(), strict=True)):
            rows.append({"name": str(graph.name) or None, **_row(ranking, index, score, totals[index], k)})
            if why and score.log_probability is None:
                rows[-1]["why"] = why_not(forest, index, Hypergraph.from_networkx(graph)).sentences
            progress(index + 1, len(data))
    with _any_number_of_digits():
        report(as_json, {"graphs": rows}, "" if as_json else _for_people(rows, why))


def _row(ranking: Ranking, index: int, score: Score, total: float, k: int) -> dict[str, Any]:
    count = ranking.count(index)
    return {
        "status": score.status,
        "reason": score.reason,
        "log_probability": score.log_probability,
        "at_least": score.at_least,
        "rules_log_probability": total if total > -math.inf else None,
        "derivation_count": None if count == math.inf or score.status == "too_hard" else count,
        "derivations": [found._asdict() for found in islice(ranking.derivations(index), k)],
    }


@contextmanager
def _any_number_of_digits() -> Iterator[None]:
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(limit)


def _for_people(rows: list[dict[str, Any]], why: bool) -> str:
    blocks = [_block(number, row) for number, row in enumerate(rows, 1)]
    if any(row["derivations"] for row in rows):
        blocks.append("Rules are numbered from 1, and listed in pre-order.")
    if not why and any(row["reason"] for row in rows):
        blocks.append("Add --why to look into the graphs that have no probability.")
    return "\n\n".join(blocks) or "There are no graphs."


def _block(number: int, row: dict[str, Any]) -> str:
    title = f"Graph {number}" + (f" ({row['name']})" if row["name"] else "")
    total, own = row["log_probability"], row["rules_log_probability"]
    if total is None:
        lines = [f"{title} is {row['status']}: {row['reason']}.", *row.get("why", ())]
        if (bound := row["at_least"]) is None:
            return "\n  ".join(lines)
        lines.append(f"P is at least {_both(bound)}. These are the best derivations that were found.")
    else:
        lines = [
            f"{title}: P = {_both(total)}, {format_derivation_count(row['derivation_count'] or math.inf)}"
        ]
        if total != own:
            lines.append(f"The derivations add up to {_both(own)}, before sizes and numbers.")
    table = [("", "rank", "P", "share", "rules")]
    for rank, found in enumerate(row["derivations"], 1):
        value = found["log_probability"]
        share = "unknown" if total is None else format_log_probability(value - own)
        rules = " ".join(str(rule + 1) for rule in found["rules"])
        table.append(("", str(rank), format_log_probability(value), share, rules))
    heading = "\n  ".join(lines)
    return f"{heading}\n{aligned(table, right=(1,))}" if table[1:] else heading


def _both(log_probability: float) -> str:
    return f"{format_log_probability(log_probability)}, log P = {format_number(log_probability, 4)}"
