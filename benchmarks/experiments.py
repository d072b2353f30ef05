"""Reruns the four experiments of Torsello and Rossi, and times classification on Letter HIGH.

    python -m benchmarks.experiments DATA [--only NAME]... [--jobs J] [--plots FOLDER]

DATA holds kimia99.tar.xz, meshes.tar.xz, coil20.tar.xz and iam.tar.xz. docs/evaluation.md has the results.
"""

import tarfile
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import click
import networkx as nx
import numpy as np

from benchmarks.experiment_plots import PLAIN, plot_experiment, title_of
from core.cli.options import jobs_option
from core.evaluation.comparison import evaluate
from core.evaluation.methods import format_seconds, format_share
from core.evaluation.outcomes import MEASURES, Evaluation
from core.formats.collection import read_graphs
from core.shapes.extraction import extract_folder

TITLES = {
    "kimia": "Kimia-99, shock graphs",
    "meshes": "Meshes, skeleton graphs",
    "coil": "COIL-20, graphs of corners",
    "synthetic": "Synthetic graphs",
    "letter": "Letter HIGH",
}
ARCHIVES = {"kimia": "kimia99", "meshes": "meshes", "coil": "coil20", "letter": "iam"}
SPLITS, SIZES, SEED = 10, 4, 0
COIL_STEP = 4
"""Every fourth view, which is one every 20 degrees."""
LEAST_SPEEDUP = 100


def synthetic_graphs(classes: int = 10, per_class: int = 24, seed: int = SEED) -> list[nx.Graph]:
    """Each class is a random graph of 8 nodes with a number on each node and edge, and is seen with noise."""
    rng, graphs = np.random.default_rng(seed), []
    for name in range(1, classes + 1):
        values = rng.normal(size=8)
        edges = {pair: rng.normal() for pair in combinations(range(8), 2) if rng.random() < 0.35}
        for _ in range(per_class):
            graph = nx.Graph(**{"class": f"class {name}"})
            strays = range(8, 7 + rng.geometric(0.6))
            for node in rng.permutation([*np.flatnonzero(rng.random(8) > 0.2), *strays]).tolist():
                graph.add_node(node, value=rng.normal(values[node], 0.5) if node < 8 else rng.normal())
            for pair in combinations(sorted(graph), 2):
                if rng.random() < (0.8 if pair in edges else 0.1):
                    graph.add_edge(
                        *pair, value=rng.normal(edges[pair], 0.5) if pair in edges else rng.normal()
                    )
            graphs.append(graph)
    return graphs


def load(name: str, data: Path, jobs: int) -> tuple[list[nx.Graph], list[nx.Graph]]:
    """The graphs, and the fixed test graphs if the data set has any."""
    if name == "synthetic":
        return synthetic_graphs(), []
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(data / f"{ARCHIVES[name]}.tar.xz") as archive:
        archive.extractall(scratch, filter="data")
        folder = Path(scratch)
        if name == "letter":
            return read_graphs(folder / "Letter/HIGH/train.cxl"), read_graphs(folder / "Letter/HIGH/test.cxl")
        if name == "kimia":
            found = extract_folder(folder, "shock", classes=folder / "kimia99/labels.csv", jobs=jobs)
        elif name == "meshes":
            found = extract_folder(folder, "skeleton", jobs=jobs)
        else:
            for file in list(folder.rglob("*.png")):
                if int(file.stem.partition("__")[2]) % COIL_STEP:
                    file.unlink()
            found = extract_folder(folder, "corners", classes=r"obj\d+", jobs=jobs)
    if found.problems:
        raise found.problems[0]
    return found.graphs, []


def run(graphs: Sequence[nx.Graph], test: Sequence[nx.Graph], jobs: int) -> Evaluation:
    """Every method, and also the mixture with the plain defaults of `learn`."""
    options = {"test": test, "seed": SEED, "jobs": jobs}
    options |= {} if test else {"splits": SPLITS, "sizes": SIZES}
    result = evaluate(graphs, matchers=["rrwm"] if test else None, **options)
    plain = evaluate(graphs, matchers=[], tune_mixture=False, **options).decisions["mixture"]
    return replace(result, decisions={"mixture": (), PLAIN: plain} | result.decisions)


def show(name: str, result: Evaluation) -> None:
    methods, last = {method["name"]: method for method in result.summary()}, result.trials[-1]
    print(f"\n{TITLES[name]}: {len(last.training)} training and {len(last.test)} test graphs\n")
    print(f"| Method | {' | '.join(MEASURES)} | CPU a graph | accuracy at {result.sizes} |")
    for key, method in methods.items():
        shares = " | ".join(
            format_share(method[measure], method[f"{measure}_spread"]) for measure in MEASURES
        )
        curve = " ".join(f"{point['accuracy']:.1%}" for point in method["curve"])
        print(f"| {title_of(key)} | {shares} | {format_seconds(method['seconds_per_graph'])} | {curve} |")
    mixture = methods["mixture"]
    for rule in ("nn-", "np-"):
        rival = max((m for key, m in methods.items() if key.startswith(rule)), key=lambda m: m["accuracy"])
        lead = np.subtract(mixture["accuracies"], rival["accuracies"])
        print(
            f"Mixture against {rival['name']}: {100 * lead.mean():+.1f} points; "
            f"splits won {(lead > 0).sum()}, tied {(lead == 0).sum()}, lost {(lead < 0).sum()}"
        )
    print("The mixture's components in each split:", *(text.split()[0] for text in mixture["settings"]))
    if name == "letter":
        rival = methods["nn-rrwm"]
        speedup = rival["seconds_per_graph"] / mixture["seconds_per_graph"]
        met = speedup >= LEAST_SPEEDUP and mixture["accuracy"] >= rival["accuracy"]
        print(f"{speedup:.0f} times as fast as RRWM nearest neighbour: target {'met' if met else 'MISSED'}")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(list(TITLES)), multiple=True, help="Run just this. Repeatable.")
@click.option("--plots", type=click.Path(file_okay=False, path_type=Path), help="Write PNG plots here.")
@jobs_option
def main(data: Path, only: tuple[str, ...], plots: Path | None, jobs: int) -> None:
    for name in only or TITLES:
        started = time.monotonic()
        graphs, test = load(name, data, jobs)
        result = run(graphs, test, jobs)
        show(name, result)
        nodes = np.mean([len(graph) for graph in graphs])
        print(f"{nodes:.1f} nodes a graph; {time.monotonic() - started:.0f} s", flush=True)
        if plots and not test:
            plots.mkdir(parents=True, exist_ok=True)
            plot_experiment(TITLES[name], result, plots / f"evaluation_{name}.png")


if __name__ == "__main__":
    main()
