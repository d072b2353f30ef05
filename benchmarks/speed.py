"""How long parsing and fitting take, in CPU seconds. docs/speed.md has the results.

    python -m benchmarks.speed [DATA] [--only NAME]... [--repeats 3] [--seed 0]

Only the case ``whole_blocks`` needs DATA, and is left out without it.
"""

import json
import math
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click
import networkx as nx

import core
from benchmarks import parsing_cases as cases
from benchmarks.yardstick import compile_sources, measure_command, measure_python, rounded, yardstick_seconds
from core.grammar.em import EMOptions
from core.grammar.forest import DEFAULT_BUDGET
from core.grammar.forest.native import expect_work
from core.grammar.forest.shards import ShardedForest
from core.grammar.training import Training

ITERATIONS = 50


def parsing_rows(seed: int, data: Path | None) -> dict[str, tuple[str, Callable[[], cases.Case]]]:
    """Each case's name for ``--only``, its title, and what makes it."""
    rows = {
        "series_parallel": (
            "100 series-parallel graphs of 24 to 106 edges",
            partial(cases.series_parallel, seed),
        ),
        "undirected": ("The same graphs and grammar, undirected", partial(cases.undirected, seed)),
        "molecules": ("The 851 bundled molecules", cases.molecules),
        "syntax_trees": ("The syntax trees of 20 modules of Python's library", cases.syntax_trees),
        "two_trees": ("Ten 2-trees of 30 nodes, under a grammar of rank 3", partial(cases.two_trees, seed)),
        "random_trees": ("Five random trees of 200 nodes", partial(cases.random_trees, seed)),
        "path": ("A path of 600 nodes", partial(cases.trees, nx.path_graph(600))),
        "star": ("A star with 500 leaves", partial(cases.trees, nx.star_graph(500))),
        "series": ("150 edges in series", partial(cases.bundle, [150])),
        "parallel": ("200 edges in parallel", partial(cases.bundle, [1] * 200)),
        "different_paths": ("Paths of 1 to 27 edges in parallel", partial(cases.bundle, range(1, 28))),
        "150_rungs": ("A ladder of 150 rungs", partial(cases.ladder, 150)),
        "1500_rungs": ("A ladder of 1,500 rungs", partial(cases.ladder, 1500)),
        "50_rules": ("The molecules under 50 of their rules", partial(cases.many_rules, 50)),
        "1000_rules": ("The same, with 950 more rules that cannot match", partial(cases.many_rules, 1000)),
    }
    if data:
        rows["whole_blocks"] = "200 MOSES molecules under 5,693 rules", partial(cases.whole_blocks, data)
    return rows


def time_parsing(name: str, seed: str, data: str = "") -> None:
    """Print the CPU seconds of the parse and of one EM iteration, which ``fit`` reports in ``seconds``."""
    grammar, graphs = parsing_rows(int(seed), Path(data) if data else None)[name][1]()
    stream = random.Random(int(seed))
    graphs = [cases.shuffled(graph, stream) for graph in graphs]
    _load_machine_code()
    started = time.process_time()
    forest = ShardedForest(grammar, graphs, DEFAULT_BUDGET, jobs=1)
    training = Training(forest, EMOptions(iterations=ITERATIONS, tolerance=0))
    times = [time.process_time(), *(time.process_time() for _ in training.steps())]
    if any(score.status == "too_hard" for score in training.skipped.values()):
        raise RuntimeError("A graph was too hard, so this is not the time of an exact parse.")
    print(json.dumps([times[0] - started, (times[-1] - times[0]) / (len(times) - 1)]))


def _load_machine_code() -> None:
    expect_work(math.inf)
    grammar, graphs = cases.ladder(2)
    ShardedForest(grammar, graphs, DEFAULT_BUDGET, jobs=1).e_step()(grammar.weights)


def _parse_afresh(*arguments: object) -> tuple[float, ...]:
    program = "import sys, benchmarks.speed; benchmarks.speed.time_parsing(*sys.argv[1:])"
    run = measure_python("-c", program, *arguments)
    return *json.loads(run.output), run.peak_megabytes


def _fit_afresh(grammar: Path, graphs: Path) -> tuple[float, ...]:
    options = "--iterations", ITERATIONS, "--tolerance", 0, "-o", graphs.with_suffix(".grammar")
    run = measure_command("fit", grammar, graphs, *options)
    return run.cpu_seconds, run.peak_megabytes


def fitting_rows(seed: int) -> Iterator[tuple[str, Callable[[], tuple[float, ...]]]]:
    """A row must be measured before the next is asked for, as they share one file."""
    grammar = core.example_path("series_parallel.grammar")
    with tempfile.TemporaryDirectory() as folder:
        graphs, stream = Path(folder, "graphs.jsonl"), random.Random(seed)
        drawn = cases.series_parallel(seed)[1]
        core.write_graphs([cases.shuffled(graph, stream).to_networkx() for graph in drawn], graphs)
        yield "The 100 series-parallel graphs", partial(_fit_afresh, grammar, graphs)
        for count in 10_000, 100_000:
            measure_command("sample", grammar, "-n", count, "--seed", seed, "-o", graphs)
            yield f"{count:,} samples of their grammar", partial(_fit_afresh, grammar, graphs)


def _medians(measure: Callable[[], tuple[float, ...]], repeats: int) -> list[float]:
    return [statistics.median(column) for column in zip(*(measure() for _ in range(repeats)), strict=True)]


@click.command(help=__doc__)
@click.argument("data", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice([*parsing_rows(0, Path()), "fit"]))
@click.option("--repeats", default=3, type=click.IntRange(1), help="Runs for each median.")
@click.option("--seed", default=0, type=click.IntRange(0), help="For the random graphs, and for shuffling.")
def main(data: Path | None, only: tuple[str, ...], repeats: int, seed: int) -> None:
    if "whole_blocks" in only and not data:
        raise click.UsageError("whole_blocks needs DATA: see docs/benchmarks.md.")
    compile_sources()
    yardstick = statistics.median(yardstick_seconds() for _ in range(repeats))
    click.echo(f"A yardstick is {yardstick:.2f} s.\n")

    def show(title: str, seconds: float, *others: str) -> None:
        click.echo(f"| {' | '.join([title, rounded(seconds), rounded(seconds / yardstick), *others])} |")

    click.echo("| Graphs | Parse, s | Yardsticks | An EM iteration, ms | Memory, MB |\n|---|--:|--:|--:|--:|")
    for name, (title, _) in parsing_rows(seed, data).items():
        if name in only or not only:
            parse, iteration, peak = _medians(partial(_parse_afresh, name, seed, data or ""), repeats)
            show(title, parse, rounded(1000 * iteration), f"{peak:.0f}")
    if "fit" in only or not only:
        click.echo("\n| Graphs | `fit`, s | Yardsticks | Memory, MB |\n|---|--:|--:|--:|")
        for title, measure in fitting_rows(seed):
            seconds, peak = _medians(measure, repeats)
            show(title, seconds, f"{peak:.0f}")


if __name__ == "__main__":
    main()
