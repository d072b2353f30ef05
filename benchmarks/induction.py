"""Measures ``graftwork induce`` with its defaults. Every held-out figure comes from ``graftwork score``.

python -m benchmarks.induction DATA planted series_parallel rings flowcharts --seeds 10
python -m benchmarks.induction DATA planted random-1 random-2
python -m benchmarks.induction DATA real acyclic_molecules ring_molecules atis amr syntax_trees
python -m benchmarks.induction DATA real moses --fcd PYTHON_WITH_FCD_TORCH
python -m benchmarks.induction DATA network karate dolphins football
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

import networkx as nx

import core
from benchmarks.induction_data import MOLECULES, network, smiles_of, split
from benchmarks.induction_grammars import planted
from benchmarks.yardstick import argument_parser, measure_command

SAMPLES, MOSES_SAMPLES, NETWORK_SAMPLES = 500, 5_000, 100
_NO_CAP = 1e6
"""Seconds. Only the counted work limits these runs, so a busy machine gives the same grammars."""
_FCD = """
import sys, fcd_torch
print(fcd_torch.FCD(n_jobs=1)(*(open(path).read().split() for path in sys.argv[1:])))
"""


@dataclass(frozen=True)
class Scored:
    graphs: list[dict[str, Any]]
    cpu_seconds: float

    @property
    def logs(self) -> list[float | None]:
        return [graph["log_probability"] for graph in self.graphs]

    @property
    def coverage(self) -> float:
        """A graph that is too hard counts if a derivation of it was found."""
        return fmean(graph["log_probability"] is not None or "at_least" in graph for graph in self.graphs)

    def code_length(self, also_covered_by: "Scored | None" = None) -> float:
        pairs = zip(self.logs, (also_covered_by or self).logs, strict=True)
        return -fmean(log for log, other in pairs if log is not None and other is not None)

    def __str__(self) -> str:
        statuses = ", ".join(f"{n} {name}" for name, n in Counter(g["status"] for g in self.graphs).items())
        return f"coverage {self.coverage:.1%} ({statuses}), code length {self.code_length():.2f}"


def scored(grammar: Path, graphs: list[nx.Graph]) -> Scored:
    core.write_graphs(graphs, path := grammar.with_suffix(".test.jsonl"))
    run = measure_command("score", grammar, path)
    results = json.loads(run.output)["graphs"]
    known = [
        {key: value for key, value in g.items() if value is not None or key != "at_least"} for g in results
    ]
    return Scored(known, run.cpu_seconds)


def induced(graphs: list[nx.Graph], seed: int, output: Path, work: float) -> tuple[int, str]:
    """The number of rules, and the run in words."""
    core.write_graphs(graphs, path := output.with_suffix(".train.jsonl"))
    run = measure_command("induce", path, "--seconds", _NO_CAP, "--work", work, "--seed", seed, "-o", output)
    found = json.loads(run.output)
    unused, ending = (
        len(found["left_out"]) + found["unread"],
        "converged" if found["converged"] else "cut short",
    )
    cost = f"{run.cpu_seconds:.0f} s, {run.peak_megabytes:.0f} MB"
    return found["rules"], f"{found['rules']} rules by {found['method']}, {unused} unused, {ending}, {cost}"


def draws(grammar: core.Grammar, count: int, seed: int, nodes: int | None = None) -> list[nx.Graph]:
    return [draw.to_networkx() for draw in islice(core.Sampler(grammar, seed=seed, nodes=nodes), count)]


def recover(name: str, seed: int, output: Path, arguments: argparse.Namespace) -> str:
    """The two code lengths are over the graphs that both grammars score."""
    truth, true_file = planted(name), output.with_suffix(".true.grammar")
    core.write_grammar(truth := truth.rules_alone, true_file)
    graphs = draws(truth, 2 * SAMPLES, seed)
    rules, run = induced(graphs[:SAMPLES], seed, output, arguments.work)
    found, true = (scored(grammar, graphs[SAMPLES:][: arguments.test]) for grammar in (output, true_file))
    excess = found.code_length(true) / true.code_length(found) - 1
    met = found.coverage >= 0.99 and excess <= 0.05 and rules <= 2 * len(truth.rules)
    return f"{run}; {len(truth.rules)} true rules; {found} ({excess:+.1%}); {'met' if met else 'MISSED'}"


def fit_real(name: str, seed: int, output: Path, arguments: argparse.Namespace) -> str:
    training, test = split(name, arguments.data)
    print(f"{name} seed {seed}: {induced(training, seed, output, arguments.work)[1]}", flush=True)
    if name in MOLECULES:
        print(
            f"{name} seed {seed}: {sample_molecules(name, training, test, seed, output, arguments.fcd)}",
            flush=True,
        )
    held_out = scored(output, test[: arguments.test])
    return f"{held_out}, scored in {held_out.cpu_seconds:.0f} s"


def sample_molecules(
    name: str, training: list[nx.Graph], test: list[nx.Graph], seed: int, output: Path, fcd: Path | None
) -> str:
    """No sample is redrawn or filtered. FCD is of the valid ones."""
    bare = name != "moses"
    samples = draws(core.read_grammar(output), 2 * SAMPLES if bare else MOSES_SAMPLES, seed)
    valid = [smiles for graph in samples if (smiles := smiles_of(graph, bare))]
    known = [smiles_of(graph, bare) for graph in training]
    text = (
        f"{len(valid) / len(samples):.1%} valid (the data: {fmean(map(bool, known)):.1%}), "
        f"{len(set(valid) - set(known)) / len(valid):.1%} of those distinct and new, "
        f"{fmean(map(len, samples)):.1f} atoms (the data: {fmean(map(len, training)):.1f})"
    )
    if fcd and not bare:
        files = output.with_suffix(".test.smi"), output.with_suffix(".samples.smi")
        for path, lines in zip(files, ([graph.graph["smiles"] for graph in test], valid), strict=True):
            path.write_text("\n".join(lines))
        distance = subprocess.run(
            [fcd, "-c", _FCD, *files], capture_output=True, text=True, check=True
        ).stdout
        text += f", FCD {float(distance):.2f}"
    return text


def imitate(name: str, seed: int, output: Path, arguments: argparse.Namespace) -> str:
    real = network(name, arguments.data)
    _, run = induced([real], seed, output, arguments.work)
    samples = list(map(nx.Graph, draws(core.read_grammar(output), NETWORK_SAMPLES, seed, len(real))))
    copies = sum(
        nx.could_be_isomorphic(sample, real) and nx.is_isomorphic(sample, real) for sample in samples
    )
    return (
        f"{run}; clustering {fmean(map(nx.average_clustering, samples)):.3f} "
        f"(true {nx.average_clustering(real):.3f}), {fmean(s.number_of_edges() for s in samples):.0f} edges "
        f"(true {real.number_of_edges()}), {copies} of {len(samples)} are copies"
    )


def main() -> None:
    kinds = {"planted": recover, "real": fit_real, "network": imitate}
    parser = argument_parser(__doc__)
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("names", nargs="+", help="grammars to plant, or data sets")
    parser.add_argument("--seeds", type=int, default=1, help="how many seeds, from --first-seed on")
    parser.add_argument("--first-seed", type=int, default=11)
    parser.add_argument("--work", type=float, default=core.InductionOptions.work, help="another work limit")
    parser.add_argument("--test", type=int, help="score only the first so many held-out graphs")
    parser.add_argument("--fcd", type=Path, help="a Python that has fcd_torch, for MOSES")
    parser.add_argument("--keep", type=Path, help="a folder to leave the grammars in")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for name in arguments.names:
            for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds):
                result = kinds[arguments.kind](name, seed, folder / f"{name}-{seed}.grammar", arguments)
                print(f"{name} seed {seed}: {result}", flush=True)


if __name__ == "__main__":
    main()
