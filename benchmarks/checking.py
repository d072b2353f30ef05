"""How often a check raises a false alarm, and how long it takes.

    python -m benchmarks.checking alarms [--runs 50]
    python -m benchmarks.checking speed MODEL GRAPHS

``alarms`` checks bundled models against their own samples. docs/checking.md has the results.
"""

import time
import warnings
from itertools import pairwise
from pathlib import Path

import click

import core
from benchmarks.yardstick import with_ratio, yardstick_seconds
from core.progress import Progress, silent

CASES = (
    ("molecules.grammar", 100, None),
    ("money_laundering.grammar", 10, None),
    ("mixtures/drawings.json", 50, None),
    ("series_parallel.grammar", 1, 20),
)
"""A model, how many graphs serve as data, and their number of nodes."""


def read_model(path: Path) -> core.Grammar | core.MixtureModel:
    return core.read_mixture(path) if path.suffix == ".json" else core.read_grammar(path)


@click.group()
def main() -> None:
    warnings.simplefilter("ignore", core.GraftworkWarning)


@main.command()
@click.option("--runs", default=50)
def alarms(runs: int) -> None:
    for name, graphs, nodes in CASES:
        model, raised = read_model(core.example_path(name)), 0
        for seed in range(runs):
            data = core.sample(model, graphs, nodes=nodes, seed=seed)
            raised += bool(core.check_model(model, data, count=100, scored=0, seed=seed).differences)
        click.echo(f"{name}, {graphs} as data: {raised} of {runs} checks show a difference")


@main.command()
@click.argument("model", type=Path)
@click.argument("graphs", type=Path)
def speed(model: Path, graphs: Path) -> None:
    opened, data, yardstick = read_model(model), core.read_graphs(graphs), yardstick_seconds()
    marks = [("starting", time.process_time())]

    def stage(name: str) -> Progress:
        marks.append((name, time.process_time()))
        return silent

    check = core.check_model(opened, data, stage=stage)
    stage("end")
    click.echo("\n".join([check.basis, *check.largest(), f"a yardstick is {yardstick:.2f} s"]))
    for (name, start), (_, end) in pairwise(marks):
        click.echo(f"{name}: {with_ratio(end - start, yardstick)}")


if __name__ == "__main__":
    main()
