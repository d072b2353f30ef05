"""Measures ``graftwork induce`` with its defaults. Every held-out figure comes from ``graftwork score``.

python -m benchmarks.induction MATERIALS planted series_parallel rings flowcharts --seeds 10
python -m benchmarks.induction MATERIALS planted random-1 random-2 --seeds 1
python -m benchmarks.induction MATERIALS real acyclic_molecules ring_molecules atis
"""

import json
import tarfile
import tempfile
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import fmean

import core
from benchmarks.induction_grammars import planted
from benchmarks.yardstick import argument_parser, measure_command, yardstick_seconds

SAMPLES = 500
SECONDS = {"planted": 40, "real": 120}


@dataclass(frozen=True)
class Scored:
    logs: list[float | None]
    too_hard: int
    cpu_seconds: float

    @property
    def coverage(self) -> float:
        return fmean(log is not None for log in self.logs)

    def code_length(self, also_covered_by: "Scored | None" = None) -> float:
        others = (also_covered_by or self).logs
        return -fmean(log for log, other in zip(self.logs, others, strict=True) if None not in (log, other))


def scored(grammar: Path, graphs: Path) -> Scored:
    run = measure_command("score", grammar, graphs)
    results = json.loads(run.output)["graphs"]
    too_hard = sum(result["status"] == "too_hard" for result in results)
    return Scored([result["log_probability"] for result in results], too_hard, run.cpu_seconds)


def induced(graphs: Path, seconds: float, seed: int, output: Path) -> tuple[int, float]:
    """The number of rules, and the wall time."""
    run = measure_command("induce", graphs, "--seconds", seconds, "--seed", seed, "-o", output)
    return json.loads(run.output)["rules"], run.wall_seconds


def recover(name: str, seed: int, seconds: float, folder: Path) -> bool:
    """Whether a planted grammar is recovered. The two code lengths are over the graphs that both score."""
    truth, true_file, found_file = planted(name), folder / "true.grammar", folder / f"{name}-{seed}.grammar"
    core.write_grammar(truth, true_file)
    draws = (derivation.to_networkx() for derivation in core.Sampler(truth, seed=seed))
    training, test = folder / "train.jsonl", folder / "test.jsonl"
    for path in (training, test):
        core.write_graphs(list(islice(draws, SAMPLES)), path)
    rules, wall = induced(training, seconds, seed, found_file)
    found, true = scored(found_file, test), scored(true_file, test)
    excess = found.code_length(true) / true.code_length(found) - 1
    passed = (
        found.coverage >= 0.99 and excess <= 0.05 and rules <= 2 * len(truth.rules) and not found.too_hard
    )
    print(
        f"{name} seed {seed}: {rules} rules for {len(truth.rules)}, coverage {found.coverage:.1%}, "
        f"code length {found.code_length(true):.3f} ({excess:+.1%}), {found.too_hard} too hard "
        f"({true.too_hard} for the true grammar), {wall:.1f} s, {'met' if passed else 'MISSED'}",
        flush=True,
    )
    return passed


def fit_real(name: str, seed: int, seconds: float, folder: Path, materials: Path) -> None:
    with tarfile.open(materials / "data" / "induction.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    split, grammar = folder / "induction" / name, folder / f"{name}-{seed}.grammar"
    rules, wall = induced(split / "train.jsonl", seconds, seed, grammar)
    test, yardstick = scored(grammar, split / "test.jsonl"), yardstick_seconds(materials)
    print(
        f"{name} seed {seed}: {rules} rules, coverage {test.coverage:.1%}, "
        f"code length {test.code_length():.2f}, {test.too_hard} too hard, {wall:.1f} s; "
        f"scored in {test.cpu_seconds:.1f} s, {test.cpu_seconds / yardstick:.1f} yardsticks",
        flush=True,
    )


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("kind", choices=SECONDS)
    parser.add_argument("names", nargs="+", help="grammars to plant, or data sets")
    parser.add_argument("--seeds", type=int, default=1, help="how many seeds, from --first-seed on")
    parser.add_argument("--first-seed", type=int, default=11)
    parser.add_argument("--seconds", type=float, help="instead of 40 for planted grammars and 120 for data")
    parser.add_argument("--keep", type=Path, help="a folder to leave the grammars in")
    arguments = parser.parse_args()
    seconds = arguments.seconds or SECONDS[arguments.kind]
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for name in arguments.names:
            if arguments.kind == "planted":
                met = sum(recover(name, seed, seconds, folder) for seed in seeds)
                print(f"{name}: met in {met} of {len(seeds)} seeds", flush=True)
            else:
                for seed in seeds:
                    fit_real(name, seed, seconds, folder, arguments.materials)


if __name__ == "__main__":
    main()
