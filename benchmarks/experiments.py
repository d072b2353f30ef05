"""Reruns the four experiments of Torsello and Rossi, and times classification on Letter HIGH.

    python -m benchmarks.experiments DATA [--only NAME]... [--sizes N] [--no-baselines] [--cache FOLDER]

DATA holds the folders kimia99, meshes, coil20 and Letter. docs/evaluation.md has the layout and results.
"""

import shutil
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import click
import networkx as nx
import numpy as np

from benchmarks.experiment_plots import PRUNED, plot_experiment, title_of
from core.cli.options import jobs_option
from core.evaluation.comparison import evaluate
from core.evaluation.methods import format_seconds, format_share
from core.evaluation.outcomes import MEASURES, Evaluation
from core.formats.collection import read_graphs
from core.formats.writers import write_graphs
from core.shapes.extraction import extract_folder

TITLES = {
    "kimia": "Kimia-99, shock graphs",
    "meshes": "Meshes, skeleton graphs",
    "coil": "COIL-20, graphs of corners",
    "synthetic": "Synthetic graphs",
    "letter": "Letter HIGH",
}
SPLITS, SEED = 10, 0
COIL_STEP = 4
"""Every fourth view, which is one every 20 degrees."""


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


def load(name: str, data: Path, cache: Path | None, jobs: int) -> tuple[list[nx.Graph], list[nx.Graph]]:
    """The graphs, and the fixed test graphs if the data set has any."""
    if name == "synthetic":
        return synthetic_graphs(), []
    if name == "letter":
        return read_graphs(data / "Letter/HIGH/train.cxl"), read_graphs(data / "Letter/HIGH/test.cxl")
    if cache and (cache / f"{name}.jsonl").exists():
        return read_graphs(cache / f"{name}.jsonl"), []
    found = extract(name, data, jobs)
    if found.problems:
        raise found.problems[0]
    if cache:
        cache.mkdir(parents=True, exist_ok=True)
        write_graphs(found.graphs, cache / f"{name}.jsonl")
    return found.graphs, []


def extract(name: str, data: Path, jobs: int):
    if name == "kimia":
        return extract_folder(data / "kimia99", "shock", classes=data / "kimia99/labels.csv", jobs=jobs)
    if name == "meshes":
        return extract_folder(data / "meshes", "skeleton", jobs=jobs)
    with tempfile.TemporaryDirectory() as views:
        for file in (data / "coil20").glob("*.png"):
            if int(file.stem.partition("__")[2]) % COIL_STEP == 0:
                shutil.copy(file, views)
        return extract_folder(Path(views), "corners", classes=r"obj\d+", jobs=jobs)


def run(
    graphs: Sequence[nx.Graph], test: Sequence[nx.Graph], sizes: int, baselines: bool, jobs: int
) -> Evaluation:
    """Every method, and also the pruned mixture."""
    options = {"methods": ["mixture"], "test": test, "seed": SEED, "jobs": jobs} | (
        {} if test else {"splits": SPLITS, "sizes": sizes}
    )
    result = evaluate(graphs, matchers=(["rrwm"] if test else None) if baselines else [], **options)
    pruned = evaluate(graphs, matchers=[], tune_mixture=False, **options).decisions["mixture"]
    return replace(result, decisions={"mixture": (), PRUNED: pruned} | result.decisions)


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
    print("The mixture in each split:", "; ".join(mixture["settings"]))
    for rule in ("nn-", "np-") if "nn-rrwm" in methods else ():
        rival = max((m for key, m in methods.items() if key.startswith(rule)), key=lambda m: m["accuracy"])
        lead = np.subtract(mixture["accuracies"], rival["accuracies"])
        print(
            f"Mixture against {rival['name']}: {100 * lead.mean():+.1f} points; "
            f"splits won {(lead > 0).sum()}, tied {(lead == 0).sum()}, lost {(lead < 0).sum()}"
        )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(list(TITLES)), multiple=True, help="Run just this. Repeatable.")
@click.option("--plots", type=click.Path(file_okay=False, path_type=Path), help="Write PNG plots here.")
@click.option("--sizes", default=1, help="Training sizes to try, each half the last.")
@click.option("--baselines/--no-baselines", default=True, help="Run nearest neighbour and prototype too.")
@click.option("--cache", type=click.Path(file_okay=False, path_type=Path), help="Keep extracted graphs here.")
@jobs_option
def main(
    data: Path,
    only: tuple[str, ...],
    plots: Path | None,
    sizes: int,
    baselines: bool,
    cache: Path | None,
    jobs: int,
) -> None:
    for name in only or TITLES:
        started = time.process_time()
        graphs, test = load(name, data, cache, jobs)
        result = run(graphs, test, sizes, baselines, jobs)
        show(name, result)
        nodes = np.mean([len(graph) for graph in graphs])
        print(
            f"{nodes:.1f} nodes a graph; {time.process_time() - started:.0f} CPU seconds in this process",
            flush=True,
        )
        if plots and baselines and not test:
            plots.mkdir(parents=True, exist_ok=True)
            plot_experiment(TITLES[name], result, plots / f"evaluation_{name}.png")


if __name__ == "__main__":
    main()
