"""Wall-clock seconds with one process, several, and a local cluster: python -m benchmarks.scale DATA"""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from distributed import LocalCluster

from benchmarks.mixtures import IAM
from benchmarks.parsing_cases import series_parallel, undirected
from benchmarks.yardstick import argument_parser, compile_sources, measure_command
from core.formats.grammar_file import write_grammar
from core.formats.writers import write_graphs
from core.mixture.compilation import warm_up
from core.samples import example_path

Command = tuple[str, tuple[object, ...]]


def grammar_cases(folder: Path) -> Iterator[Command]:
    directed = example_path("series_parallel.grammar")
    grammar, graphs, samples = folder / "u.grammar", folder / "u.jsonl", folder / "samples.jsonl"
    rules, drawn = undirected(seed=0, count=1_000)
    write_grammar(rules, grammar)
    write_graphs([graph.to_networkx() for graph in drawn], graphs)
    fifty = "--iterations", 50, "--tolerance", 0, "-o", folder / "fitted.grammar"
    yield "`score`, 1,000 undirected series-parallel graphs", ("score", grammar, graphs)
    yield "`fit`, the same, 50 iterations", ("fit", grammar, graphs, *fifty)
    measure_command("sample", directed, "-n", 100_000, "--seed", 1, "-o", samples)
    yield "`fit`, 100,000 small samples, 50 iterations", ("fit", directed, samples, *fifty)
    short = folder / "short.jsonl"
    write_graphs([graph.to_networkx() for graph in series_parallel(seed=0)[1]], short)
    yield "`fit`, 100 directed graphs, 50 iterations", ("fit", directed, short, *fifty)


def mixture_cases(data: Path, folder: Path) -> Iterator[Command]:
    warm_up()
    train, test = (data / IAM["GREC"] / name for name in ("train.cxl", "test.cxl"))
    model = folder / "model.json"
    for count in 64, 16:
        yield (
            f"`learn`, GREC, {count} restarts",
            ("learn", train, "--restarts", count, "--seed", 1, "-o", model),
        )
    for count in 1024, 256:
        yield (
            f"`classify`, GREC, {count:,} samples",
            ("classify", model, test, "--samples", count, "--seed", 1),
        )
    letters = data / IAM["Letter HIGH"] / "train.cxl"
    for count, words in (5, "five splits"), (1, "one split"):
        options = "--per-class", 20, "--splits", count, "--seed", 1
        yield f"`evaluate`, 300 Letter HIGH graphs, {words}", ("evaluate", letters, *options)


def without_seconds(output: str) -> object:
    return json.loads(
        output, object_hook=lambda fields: {k: v for k, v in fields.items() if "seconds" not in k}
    )


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--only", choices=("grammars", "mixtures"))
    arguments = parser.parse_args()
    compile_sources()
    count = arguments.workers
    families = {"grammars": grammar_cases, "mixtures": partial(mixture_cases, arguments.data)}
    print(
        f"| Work | One process | `--jobs {count}` | Cluster of {count} | Same result |\n|---|---|---|---|---|"
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(
            n_workers=count, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
    ):
        ways = (), ("--jobs", count), ("--scheduler", cluster.scheduler_address)
        for family in [arguments.only] if arguments.only else families:
            for work, command in families[family](Path(folder)):
                one, *others = (measure_command(*command, *way) for way in ways)
                same = all(without_seconds(run.output) == without_seconds(one.output) for run in others)
                cells = [
                    f"{run.wall_seconds:.1f} s, {one.wall_seconds / run.wall_seconds:.2f}×" for run in others
                ]
                row = work, f"{one.wall_seconds:.1f} s", *cells, "yes" if same else "no"
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
