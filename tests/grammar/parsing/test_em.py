import json
import math
from itertools import pairwise
from pathlib import Path

import networkx as nx
import pytest

from core.errors import InputError
from core.formats.collection import read_graphs
from core.formats.grammar_file import read_grammar
from core.grammar.api import fit, fit_steps, score
from core.grammar.em import EMOptions
from core.grammar.notation import grammar_from_text
from core.samples import example_path

SMALL = Path(__file__).parents[2] / "reference" / "small"
COIN = grammar_from_text(
    "<S>() -> heads(a) [0.2]\n<S>() -> tails(a) [0.3]\n<S>() -> rim(a) <R>(a) [0.5]\n"
    "<R>(a) -> [0.9]\n<R>(a) -> worn(a) [0.1]"
)


def load(name):
    return read_grammar(SMALL / name / "model.grammar"), read_graphs(SMALL / name / "graphs.jsonl")


def tosses(*labels):
    graphs = [nx.DiGraph() for _ in labels]
    for graph, label in zip(graphs, labels, strict=True):
        graph.add_node(0, label=label)
    return graphs


@pytest.mark.parametrize("case", sorted(SMALL.iterdir()), ids=lambda case: case.name)
def test_one_step_matches_the_reference(case):
    weights = json.loads((case / "expected.json").read_text())["weights_after_one_step"]
    result = fit(*load(case.name), EMOptions(iterations=1), skip_unusable=True)
    assert result.grammar.weights == pytest.approx(weights)


def test_the_molecules():
    grammar, graphs = (
        read_grammar(example_path("molecules.grammar")),
        read_graphs(example_path("molecules.jsonl")),
    )
    result = fit(grammar, graphs, EMOptions(iterations=3))
    assert result.log_likelihoods == pytest.approx([-40051.91, -22713.36, -22618.93, -22591.26], abs=0.005)
    assert [step.state for step in result.steps] == ["running"] * 3 + ["capped"]


@pytest.mark.parametrize("name", ["shortcuts", "cyclic_rules"])
@pytest.mark.parametrize("settings", [{}, {"prior": 2.0}, {"frozen": [1], "start": "random", "seed": 3}])
def test_the_objective_never_falls_and_matches_the_final_weights(name, settings):
    grammar, graphs = load(name)
    result = fit(grammar, graphs, EMOptions(iterations=15, **settings))
    assert all(after.objective >= before.objective - 1e-9 for before, after in pairwise(result.steps))
    total = sum(found.log_probability or 0 for found in score(result.grammar, graphs))
    assert result.best.log_likelihood == pytest.approx(total)


def test_convergence_and_the_cap():
    data = tosses("heads", "heads", "heads", "tails")
    assert [step.state for step in fit_steps(COIN, data)] == ["running", "running", "converged"]
    capped = fit(COIN, data, EMOptions(iterations=7, tolerance=0))
    assert (len(capped.steps), capped.converged) == (8, False)


@pytest.mark.parametrize(
    ("settings", "weights"),
    [
        ({}, [0.75, 0.25, 0]),
        ({"prior": 1}, [4 / 7, 2 / 7, 1 / 7]),
        ({"frozen": [2]}, [0.375, 0.125, 0.5]),
        ({"frozen": [0, 1, 2]}, [0.2, 0.3, 0.5]),
        ({"start": "uniform", "restarts": 3, "seed": 0}, [0.75, 0.25, 0]),
    ],
)
def test_closed_forms_and_an_unused_nonterminal_keeps_its_weights(settings, weights):
    result = fit(COIN, tosses("heads", "heads", "heads", "tails", "lost"), EMOptions(**settings))
    assert result.grammar.weights == pytest.approx([*weights, 0.9, 0.1])
    assert list(result.skipped) == [4]


def test_restarts_are_seeded_and_the_best_is_kept():
    options = EMOptions(iterations=2, restarts=4, seed=5)
    result = fit(*load("shortcuts"), options)
    assert result.steps == fit(*load("shortcuts"), options).steps
    assert len({step.weights for step in result.steps if step.iteration == 0}) == 5
    assert result.best.log_likelihood == max(step.log_likelihood for step in result.steps)


def test_validation_graphs_that_become_impossible_are_counted():
    steps = list(fit_steps(COIN, tosses("heads"), validation=tosses("heads", "tails")))
    assert (steps[0].validation_lost, steps[-1].validation_lost) == (0, 1)
    assert steps[-1].validation_log_likelihood == -math.inf


def test_bad_settings_and_useless_data_are_refused():
    with pytest.raises(InputError, match="nothing to fit to"):
        fit(COIN, tosses("lost"))
    with pytest.raises(InputError, match="cannot freeze rule 6"):
        fit(COIN, tosses("heads"), EMOptions(frozen=[5]))
    with pytest.raises(InputError, match="prior must be"):
        EMOptions(prior=float("nan"))
    with pytest.raises(InputError, match="list of graphs"):
        score(COIN, nx.path_graph(2))
