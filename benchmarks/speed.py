"""How fast grammars parse and fit, in yardsticks: python -m benchmarks.parsing MATERIALS"""

import json
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.yardstick import argument_parser, measure_command, measure_python, yardstick_seconds


@dataclass(frozen=True)
class Row:
    """``met`` is None where there is no target."""

    work: str
    target: str
    measured: str
    met: bool | None


def _run(materials: Path, *work: object) -> dict[str, float]:
    measurement = measure_python("-m", "benchmarks.parsing_work", materials, *work)
    return json.loads(measurement.output) | {"megabytes": measurement.peak_megabytes}


def _parse_row(work: str, figures: dict[str, float], yardstick: float, target: float | None) -> Row:
    ratio, hard = (figures["parse"] + figures["score"]) / yardstick, figures["too_hard"]
    measured = f"{ratio:.2g}, {figures['megabytes']:.0f} MB" + (f", {hard} too_hard" if hard else "")
    return Row(
        work, f"{target:g}" if target else "", measured, ratio <= target and not hard if target else None
    )


def _series_parallel_rows(materials: Path) -> Iterator[Row]:
    yardstick, figures = yardstick_seconds(materials), _run(materials, "series_parallel")
    row = _parse_row("parse 100 series-parallel graphs", figures, yardstick, 0.25)
    yield Row(row.work, "0.25, 200 MB", row.measured, row.met and figures["megabytes"] <= 200)
    iteration = figures["iteration"] / yardstick
    yield Row("one EM iteration on them", "0.001", f"{iteration:.2g}", iteration <= 0.001)
    grammar = materials / "reference" / "small" / "series_parallel" / "model.grammar"
    graphs = materials / "bench" / "series_parallel_100.jsonl"
    with tempfile.TemporaryDirectory() as folder:
        options = "--iterations", 50, "--tolerance", 0, "-o", Path(folder, "fitted.grammar")
        whole = measure_command("fit", grammar, graphs, *options).cpu_seconds / yardstick
    yield Row("the whole `fit` command on them, 50 iterations", "3", f"{whole:.2g}", whole <= 3)
    yield _parse_row("the same graphs and grammar, undirected", _run(materials, "undirected"), yardstick, 10)


def _other_grammar_rows(materials: Path) -> Iterator[Row]:
    yardstick = yardstick_seconds(materials)
    yield _parse_row("ten 30-node samples of a rank-3 grammar", _run(materials, "two_trees"), yardstick, 30)
    yardstick, figures = yardstick_seconds(materials), _run(materials, "molecules")
    yield _parse_row("parse the 851 molecules", figures, yardstick, 1)
    yield Row("score them again after a weight edit", "", f"{1000 * figures['score']:.1f} ms", None)
    yield _parse_row("100 flowcharts of 30 to 100 nodes", _run(materials, "flowcharts"), yardstick, None)
    cases = sorted((materials / "reference" / "large").iterdir())
    runs = [measure_command("score", case / "model.grammar", case / "graphs.jsonl") for case in cases]
    exact = all(graph["status"] == "exact" for run in runs for graph in json.loads(run.output)["graphs"])
    slowest = max(run.cpu_seconds for run in runs) / yardstick
    largest = max(run.peak_megabytes for run in runs)
    work = f"the `score` command on the worst of {len(cases)} large cases"
    yield Row(work, "3, 1 GB", f"{slowest:.2g}, {largest:.0f} MB", exact and slowest <= 3 and largest <= 1024)


def _scaling_rows(materials: Path) -> Iterator[Row]:
    pairs = [[_run(materials, "many_rules", count)["parse"] for count in (1000, 50)] for _ in range(3)]
    ratio = statistics.median(many / few for many, few in pairs)
    yield Row(
        "1,000 rules of which 50 can match, against those 50", "2 times", f"{ratio:.1f} times", ratio <= 2
    )
    many, few = (_run(materials, "many_graphs", count) for count in (100_000, 10_000))
    time, memory = (many[figure] / few[figure] for figure in ("parse", "megabytes"))
    measured = f"{time:.1f} times the time, {memory:.1f} the memory"
    yield Row("100,000 sampled graphs against 10,000", "12 times", measured, max(time, memory) <= 12)


def _split_symbol_rows(materials: Path) -> Iterator[Row]:
    for data_set, graphs in ("ring_molecules", "500 ring molecules"), ("atis", "586 dependency trees"):
        for work, grammar in (
            ("split_symbols", "120 split nonterminals"),
            ("inlined_symbols", "the same, inlined"),
        ):
            figures = _run(materials, work, data_set)
            yield _parse_row(f"{graphs}, {grammar}", figures, yardstick_seconds(materials), 30)


def rows(materials: Path) -> Iterator[Row]:
    """Measure each row as it is asked for. The yardstick is taken again often, since machines drift."""
    for section in _series_parallel_rows, _other_grammar_rows, _scaling_rows, _split_symbol_rows:
        yield from section(materials)


def main() -> None:
    materials = argument_parser(__doc__).parse_args().materials
    print("| Work | Target | Measured | Met |\n|---|---|---|---|")
    for row in rows(materials):
        verdict = {True: "yes", False: "no", None: ""}[row.met]
        print(f"| {row.work} | {row.target} | {row.measured} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
