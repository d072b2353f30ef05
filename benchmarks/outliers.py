"""How well ``outliers`` finds odd graphs, and how its p-values fall on ordinary ones.

    python -m benchmarks.outliers planted [--seeds 3] [--models true,fitted,induced,mixture]
    python -m benchmarks.outliers clean [--models true,fitted,induced,mixture]
    python -m benchmarks.outliers molecules DATA [--sets BZR,COX2] [--models grammar,mixture,nodes]

docs/outliers.md has the protocols and the results.
"""

import random
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import click
import networkx as nx
import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import core

ORDINARY, FIRST = 400, 20
LABELS = "bank", "shell", "mule", "shop", "house"
TEST_SHARE = 0.2
MODELS = "true,fitted,induced,mixture"

Model = core.Grammar | core.MixtureModel
Change = Callable[[nx.MultiDiGraph, random.Random], None]


def add_wire(graph: nx.MultiDiGraph, stream: random.Random) -> None:
    graph.add_edge(*stream.sample(list(graph), 2), label="wire", amount=stream.lognormvariate(10.8, 0.3))


def drop_edge(graph: nx.MultiDiGraph, stream: random.Random) -> None:
    graph.remove_edge(*stream.choice(list(graph.edges)))


def reverse_edge(graph: nx.MultiDiGraph, stream: random.Random) -> None:
    source, target, key, record = stream.choice(list(graph.edges(keys=True, data=True)))
    graph.remove_edge(source, target, key)
    graph.add_edge(target, source, **record)


def relabel_node(graph: nx.MultiDiGraph, stream: random.Random) -> None:
    graph.nodes[stream.choice(list(graph))]["label"] = stream.choice(LABELS)


def planted_data(grammar: core.Grammar, seed: int) -> tuple[list[nx.Graph], list[int]]:
    """The graphs, shuffled, and where the ten odd ones are.

    A change counts if ``grammar`` cannot make the result.
    """
    stream = random.Random(seed)
    graphs = core.sample(grammar, ORDINARY + 10, seed=seed)
    changes: list[Change] = [add_wire, drop_edge, reverse_edge, relabel_node] * 2
    for index, change in enumerate(changes):
        original = graphs[index]
        while core.score(grammar, [graphs[index]])[0].status != "impossible":
            graphs[index] = original.copy()
            change(graphs[index], stream)
    for graph, how_many in (graphs[8], 1), (graphs[9], None):
        amounts = [record for *_, record in graph.edges(data=True) if "amount" in record]
        for record in stream.sample(amounts, how_many or len(amounts)):
            record["amount"] *= 20
    order = stream.sample(range(len(graphs)), len(graphs))
    return [graphs[index] for index in order], [order.index(index) for index in range(10)]


def learned(name: str, grammar: core.Grammar, graphs: Sequence[nx.Graph], seed: int) -> Model:
    if name == "fitted":
        return through_file(core.fit(grammar, graphs).grammar)
    if name == "induced":
        return through_file(core.induce(graphs, core.InductionOptions(numbers=["amount"], seed=seed)).grammar)
    if name == "mixture":
        return through_file(core.learn_mixtures(graphs, core.LearningOptions(seed=seed)))
    return grammar


def through_file(model: Model) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(model, core.Grammar):
            core.write_grammar(model, path := Path(folder, "model.grammar"))
            return core.read_grammar(path)
        core.write_mixture(model, path := Path(folder, "model.json"))
        return core.read_mixture(path)


def calibration(found: Sequence[core.Judgement], graphs: Sequence[nx.Graph]) -> str:
    p = np.array([own.p_value for own in found], float)
    shares = ", ".join(f"{(p <= level).mean():.1%} at {level}" for level in (0.01, 0.05, 0.25, 0.5))
    return f"{shares}; rank correlation with size {spearmanr(p, list(map(len, graphs)))[0]:+.2f}"


@click.group()
def main() -> None:
    warnings.simplefilter("ignore", core.GraftworkWarning)


@main.command()
@click.option("--seeds", default=3)
@click.option("--models", default=MODELS)
def planted(seeds: int, models: str) -> None:
    grammar = core.read_grammar(core.example_path("money_laundering.grammar"))
    for name in models.split(","):
        for seed in range(1, seeds + 1):
            graphs, odd = planted_data(grammar, seed)
            model, started = learned(name, grammar, graphs, seed), time.process_time()
            found = core.find_outliers(model, graphs, seed=seed)
            seconds, ranks = time.process_time() - started, [found[index].rank for index in odd]
            found_ten = sum(rank <= FIRST for rank in ranks)
            click.echo(f"{name}, seed {seed}: {found_ten} of 10, at {ranks}, in {seconds:.1f} s")


@main.command()
@click.option("--models", default=MODELS)
@click.option("--seed", default=1)
def clean(models: str, seed: int) -> None:
    grammar = core.read_grammar(core.example_path("money_laundering.grammar"))
    graphs, fresh = (core.sample(grammar, ORDINARY, seed=1000 * turn + seed) for turn in (1, 2))
    for name in models.split(","):
        found = core.find_outliers(learned(name, grammar, graphs, seed), graphs + fresh, seed=seed)
        click.echo(f"{name}, training graphs: {calibration(found[:ORDINARY], graphs)}")
        click.echo(f"{name}, fresh graphs: {calibration(found[ORDINARY:], fresh)}")


@main.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--sets", default="BZR,COX2")
@click.option("--models", default="grammar,mixture,nodes")
@click.option("--seed", default=1)
def molecules(data: Path, sets: str, models: str, seed: int) -> None:
    for name in sets.split(","):
        graphs = core.read_graphs(data / "tu" / name)
        random.Random(seed).shuffle(graphs)
        [(usual, _), (rare, _)] = Counter(graph.graph["class"] for graph in graphs).most_common()
        normal, odd = ([g for g in graphs if g.graph["class"] == own] for own in (usual, rare))
        held = round(TEST_SHARE * len(normal))
        training, test = normal[held:], normal[:held] + odd
        is_odd = [index >= held for index in range(len(test))]
        for graph in graphs:
            del graph.graph["class"]
        click.echo(f"{name}: learned from {len(training)}, tested on {held} and {len(odd)} odd")
        for kind in models.split(","):
            if kind == "nodes":
                click.echo(f"  fewer nodes: AUC {roc_auc_score(is_odd, [-len(graph) for graph in test]):.2f}")
                continue
            model: Model
            began = time.process_time()
            if kind == "grammar":
                model = core.induce(training, core.InductionOptions(work=0, seed=seed)).grammar
            else:
                model = core.learn_mixtures(training, core.LearningOptions(seed=seed))
            started = time.process_time()
            found = core.find_outliers(model, test, seed=seed)
            seconds, statuses = time.process_time() - started, Counter(own.status for own in found)
            alarms = np.mean([own.p_value is not None and own.p_value <= 0.05 for own in found[:held]])
            click.echo(
                f"  {kind}: AUC {roc_auc_score(is_odd, [-own.rank for own in found]):.2f}, "
                f"{alarms:.0%} of the ordinary at 0.05, {dict(statuses)}, "
                f"{started - began:.0f} s to learn and {seconds:.0f} s to judge"
            )


if __name__ == "__main__":
    main()
