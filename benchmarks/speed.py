"""The table of speed targets, in yardsticks: python -m benchmarks.speed MATERIALS"""

import json
import statistics
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.mixtures import letter_high
from benchmarks.parsing_work import small_grammar
from benchmarks.yardstick import (
    argument_parser,
    compile_sources,
    measure_command,
    measure_python,
    yardstick_seconds,
)

Figures = dict[str, float]


@dataclass(frozen=True)
class Row:
    work: str
    target: str
    measured: str
    met: bool
    disguised: str = ""
    other_graphs: str = ""


class Varied(NamedTuple):
    """The usual work, and single runs of it in disguise, and of other graphs in disguise."""

    usual: Figures
    disguised: list[Figures]
    other_graphs: list[Figures]

    def spans(self, name: str) -> list[str]:
        return [_span(runs, name) + _too_hard(runs) for runs in (self.disguised, self.other_graphs)]


@dataclass(frozen=True)
class Bench:
    """Each section measures its rows as they are asked for."""

    materials: Path
    scratch: Path
    repeats: int

    def _paired(self, measure: Callable[[], Figures], *timed: str) -> Figures:
        """Medians over runs. In each, the ``timed`` figures are divided by a yardstick taken just before."""
        runs = []
        for _ in range(self.repeats):
            yardstick, figures = yardstick_seconds(self.materials), measure()
            runs.append(figures | {name: figures[name] / yardstick for name in timed})
        return {name: statistics.median(run[name] for run in runs) for name in runs[0]}

    def _work(self, name: str, graphs: int = 0, disguise: int = 0) -> Figures:
        run = measure_python("-m", "benchmarks.parsing_work", self.materials, name, graphs, disguise)
        return json.loads(run.output) | {"megabytes": run.peak_megabytes}

    def _varied(self, name: str) -> Varied:
        def run(bench: Bench, graphs: int, disguise: int) -> Figures:
            return bench._paired(partial(self._work, name, graphs, disguise), "parse", "iteration")

        once, seeds = replace(self, repeats=1), range(1, self.repeats + 1)
        disguised = [run(once, 0, seed) for seed in seeds]
        return Varied(run(self, 0, 0), disguised, [run(once, seed, seed) for seed in seeds])

    def _fit(self, graphs: Path) -> Figures:
        options = "--iterations", 50, "--tolerance", 0, "-o", self.scratch / "fitted.grammar"
        run = measure_command("fit", small_grammar(self.materials, "series_parallel"), graphs, *options)
        return {"time": run.cpu_seconds, "megabytes": run.peak_megabytes}

    def series_parallel(self) -> Iterator[Row]:
        runs = self._varied("series_parallel")
        row = _parse_row("Parse 100 series-parallel graphs", 0.25, runs)
        yield replace(row, target="0.25, 200 MB", met=row.met and runs.usual["megabytes"] <= 200)
        for name, work, target in ("parse", "Parse", 0.15), ("iteration", "One EM iteration on", 0.0007):
            met = max(run[name] for run in runs.other_graphs) <= target
            yield Row(f"{work} fresh series-parallel samples", f"{target:g}", runs.spans(name)[1], met)
        each = runs.usual["iteration"]
        yield Row("One EM iteration on them", "0.001", f"{each:.2g}", each <= 0.001, *runs.spans("iteration"))
        graphs = self.materials / "bench" / "series_parallel_100.jsonl"
        whole = self._paired(lambda: self._fit(graphs), "time")["time"]
        yield Row("The whole `fit` command on them, 50 iterations", "3", f"{whole:.2g}", whole <= 3)

    def undirected(self) -> Iterator[Row]:
        yield _parse_row("The same graphs and grammar, undirected", 10, self._varied("undirected"))

    def rank_three(self) -> Iterator[Row]:
        yield _parse_row("Ten 30-node samples of the rank-3 `two_trees`", 2, self._varied("two_trees"))

    def molecules(self) -> Iterator[Row]:
        yield _parse_row("Parse the 851 molecules", 1, self._varied("molecules"))

    def _worst_case(self, group: str, most_megabytes: int) -> Row:
        def score(case: Path) -> Figures:
            run = measure_command("score", case / "model.grammar", case / "graphs.jsonl")
            exact = all(graph["status"] == "exact" for graph in json.loads(run.output)["graphs"])
            return {"time": run.cpu_seconds, "megabytes": run.peak_megabytes, "exact": exact}

        cases = sorted((self.materials / "reference" / group).iterdir())
        runs = [self._paired(partial(score, case), "time") for case in cases]
        time, megabytes = (max(run[name] for run in runs) for name in ("time", "megabytes"))
        met = all(run["exact"] for run in runs) and time <= 3 and megabytes <= most_megabytes
        work = f"The whole `score` command on the worst of {len(cases)} {group} cases"
        return Row(work, f"3, {most_megabytes:,} MB", f"{time:.2g}, {megabytes:.0f} MB", met)

    def large(self) -> Iterator[Row]:
        yield self._worst_case("large", 1000)

    def wide(self) -> Iterator[Row]:
        yield self._worst_case("wide", 500)

    def _plain_row(self, work: str, target: float, name: str) -> Row:
        found = self._paired(partial(self._work, name), "parse")
        measured = f"{found['parse']:.2g}, {found['megabytes']:.0f} MB" + _too_hard([found])
        return Row(work, f"{target:g}", measured, found["parse"] <= target and not found["too_hard"])

    def syntax_trees(self) -> Iterator[Row]:
        yield self._plain_row("The syntax trees of 20 modules of Python's library", 10, "syntax_trees")

    def whole_blocks(self) -> Iterator[Row]:
        yield self._plain_row("200 MOSES molecules under about 5,700 whole-block rules", 3, "whole_blocks")

    def _ratio_row(self, work: str, target: float, larger: str, smaller: str) -> Row:
        ratios = (self._work(larger)["parse"] / self._work(smaller)["parse"] for _ in range(self.repeats))
        ratio = statistics.median(ratios)
        return Row(work, f"{target:g} times", f"{ratio:.1f} times", ratio <= target)

    def ladders(self) -> Iterator[Row]:
        yield self._ratio_row("A ladder of 1,500 rungs, against one of 150", 15, "1500_rungs", "150_rungs")

    def letters(self) -> Iterator[Row]:
        names = "time", "megabytes", "accuracy"
        found = self._paired(lambda: dict(zip(names, letter_high(self.materials), strict=True)), "time")
        measured = f"{found['time']:.2g}, at {found['accuracy']:.1%} accuracy"
        yield Row("`learn` and `classify` on Letter HIGH", "5", measured, found["time"] <= 5)

    def many_rules(self) -> Iterator[Row]:
        yield self._ratio_row(
            "1,000 rules of which 50 can match, against those 50", 2, "1000_rules", "50_rules"
        )

    def many_graphs(self) -> Iterator[Row]:
        grammar, graphs, runs = small_grammar(self.materials, "series_parallel"), self.scratch / "g.jsonl", []
        for count in 100_000, 10_000:
            measure_command("sample", grammar, "-n", count, "--seed", 1, "-o", graphs)
            runs.append(self._fit(graphs))
        time, memory = (runs[0][name] / runs[1][name] for name in ("time", "megabytes"))
        measured = f"{time:.1f} times the time, {memory:.1f} the memory"
        yield Row("`fit` on 100,000 samples, against 10,000", "12 times", measured, max(time, memory) <= 12)


SECTIONS = {name: section for name, section in vars(Bench).items() if name[0] != "_" and callable(section)}


def _parse_row(work: str, target: float, runs: Varied) -> Row:
    usual = runs.usual
    measured = f"{usual['parse']:.2g}, {usual['megabytes']:.0f} MB" + _too_hard([usual])
    met = usual["parse"] <= target and not usual["too_hard"]
    return Row(work, f"{target:g}", measured, met, *runs.spans("parse"))


def _span(runs: list[Figures], name: str) -> str:
    values = [run[name] for run in runs]
    return f"{min(values):.2g} to {max(values):.2g}"


def _too_hard(runs: list[Figures]) -> str:
    count = sum(run["too_hard"] for run in runs)
    return f", {count:g} too_hard" if count else ""


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", action="append", choices=SECTIONS, help="measure only these sections")
    parser.add_argument("--repeats", type=int, default=3, help="runs for each median, and variations")
    arguments = parser.parse_args()
    compile_sources()
    print("| Work | Target | Measured | Met | In disguise | Other graphs |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.materials, Path(folder), arguments.repeats)
        for row in (row for name in arguments.only or SECTIONS for row in SECTIONS[name](bench)):
            cells = (
                row.work,
                row.target,
                row.measured,
                "yes" if row.met else "no",
                row.disguised,
                row.other_graphs,
            )
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
