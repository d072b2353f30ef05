"""EM for grammars with ``sizes`` and ``number`` lines, and what ``fit`` refuses and reports."""

import csv
import math
from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import core
from core import EMOptions, InputError, grammar_from_text
from core.grammar.distributions import Sizes
from core.grammar.node_counts import NodeCounts
from tests.grammar.parsing.plain import random_grammar
from tests.grammar.test_declarations import AMOUNTS, STARS, star, wires

pytestmark = pytest.mark.filterwarnings("ignore::core.GraftworkWarning")

BUSHES = """
<T>(r) -> [0.5]
<T>(r) -> edge(r, c) <T>(c) [0.2]
<T>(r) -> edge(r, c) edge(r, d) <T>(c) <T>(d) [0.3]
"""


def total(grammar, graphs):
    return sum(score.log_probability or 0 for score in core.score(grammar, graphs))


def assert_honest(grammar, graphs, options):
    fit = core.fit(grammar, graphs, options, validation=graphs[:4])
    for step in fit.steps:
        written = step.fitted(grammar)
        assert step.log_likelihood == pytest.approx(total(written, graphs), rel=1e-10, abs=1e-9)
        assert step.validation_log_likelihood == pytest.approx(total(written, graphs[:4]), abs=1e-9)
    for before, after in zip(fit.steps, fit.steps[1:], strict=False):
        assert not after.iteration or after.objective >= before.objective - 1e-9
    return fit


@pytest.mark.parametrize("seed", range(24))
def test_the_likelihood_is_that_of_score_and_never_falls(seed):
    grammar = random_grammar(seed, cyclic=seed % 2 == 0)
    possible = np.flatnonzero(NodeCounts(grammar, 5).log_probabilities > -np.inf).tolist()[-2:]
    if not possible:
        grammar, possible = grammar_from_text(BUSHES), [4, 5]
    grammar = replace(grammar, sizes=Sizes(dict.fromkeys(possible, 1), seed % 3).scaled)
    sampler = core.Sampler(grammar, seed=seed, size_limit=20)
    graphs = [sampler.draw().to_networkx() for _ in range(8)]
    extras = [{}, {"prior": 0.5}, {"frozen": [0]}, {"start": "random", "seed": seed}][seed // 6]
    assert_honest(grammar, graphs, EMOptions(iterations=3, tolerance=0, **extras))


def test_weights_reach_the_maximum_given_the_sizes():
    grammar = grammar_from_text(BUSHES + "sizes 5:0.9 8:0.1")
    graphs = core.sample(replace(grammar, sizes=Sizes({5: 0.3, 8: 0.7})), 60, seed=1)
    fit = core.fit(grammar.with_weights([0.1, 0.8, 0.1]), graphs)
    assert fit.converged
    assert fit.grammar.sizes.listed == pytest.approx(
        {n: k / 60 for n, k in Counter(map(len, graphs)).items()}
    )
    # Given the size, one number decides all: how forks weigh against chains.
    best = minimize_scalar(
        lambda chain: -total(fit.grammar.with_weights([1 - chain, 2 * chain, 1 - chain]), graphs),
        bounds=(0.01, 0.9),
    )
    assert fit.best.log_likelihood == pytest.approx(-best.fun, abs=1e-5)
    counted = np.array(fit.best.counts)
    assert NodeCounts(fit.grammar, 8).expected_counts(Counter(map(len, graphs))) == pytest.approx(
        counted, rel=1e-4
    )
    assert total(fit.grammar.with_weights(counted), graphs) < fit.best.log_likelihood - 0.01


def test_the_true_weights_and_shares_are_found_again():
    truth = grammar_from_text(BUSHES.replace("0.5", "0.6").replace("0.3", "0.2") + "sizes 7:0.6 any:0.4")
    graphs = core.sample(truth, 1500, seed=2)
    fit = core.fit(replace(truth, sizes=Sizes({7: 0.1}, 0.9)), graphs, EMOptions(start="uniform"))
    assert fit.grammar.weights == pytest.approx(truth.weights, abs=0.03)
    assert fit.grammar.sizes.any == pytest.approx(0.4, abs=0.04)
    assert fit.best.log_likelihood > total(truth, graphs)


def test_numbers_take_the_mean_and_deviation_of_the_graphs_in_use():
    graphs = [wires(1, 10), wires(100), wires(7, -1)]
    fit = assert_honest(grammar_from_text(AMOUNTS), graphs, EMOptions())
    [number] = fit.grammar.numbers
    assert (number.mean, number.deviation) == pytest.approx((math.log(10), np.log([1, 10, 100]).std()))
    assert (list(fit.skipped), fit.grammar.weights) == ([2], pytest.approx((2 / 3, 1 / 3)))


def test_equal_numbers_keep_the_deviation():
    [number] = assert_honest(grammar_from_text(AMOUNTS), [wires(9, 9)], EMOptions()).grammar.numbers
    assert (number.mean, number.deviation) == (math.log(9), 0.5)


def test_the_weight_of_unknown_labels_is_fitted():
    assert core.fit(grammar_from_text(STARS), [star("A", "x", "y", "z")]).grammar.weights[4] == pytest.approx(
        0.75
    )


def test_the_command_writes_and_traces_the_lines(tmp_path, command_json):
    (source := tmp_path / "g.grammar").write_text(AMOUNTS + "sizes 2:0.5 3:0.5  # nodes\n")
    core.write_graphs([wires(1, 10), wires(100)], data := tmp_path / "d.jsonl")
    result = command_json("fit", source, data, "-o", source, "--trace", tmp_path / "t.csv")
    assert (result["sizes"], result["numbers"][0]["mean"]) == (
        {"2": 1, "3": 0, "any": 0},
        pytest.approx(math.log(10)),
    )
    assert "sizes 2:1.0 3:0.0  # nodes" in source.read_text()
    rows = command_json("score", source, data)["graphs"]
    assert sum(row["log_probability"] for row in rows) == pytest.approx(result["log_likelihood"][-1])
    first = next(csv.DictReader((tmp_path / "t.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert (first["share_2"], first["mean_wire.amount"]) == ("0.5", "3.0")


def test_a_fit_to_under_half_of_the_graphs_is_refused(tmp_path, run_command, command_json):
    grammar, graphs = (
        grammar_from_text(BUSHES),
        [nx.path_graph(3, nx.DiGraph), *[nx.cycle_graph(3, nx.DiGraph)] * 2],
    )
    for function in (core.fit, core.fit_steps):
        with pytest.raises(InputError, match=r"2 of the 3 graphs.*graph 2.*skip_unusable=True"):
            function(grammar, graphs)
    assert list(core.fit(grammar, graphs, skip_unusable=True).skipped) == [1, 2]
    assert list(core.fit(grammar, graphs[:2]).skipped) == [1]
    core.write_grammar(grammar, tmp_path / "g.grammar")
    core.write_graphs(graphs, tmp_path / "d.jsonl")
    arguments = "fit", tmp_path / "g.grammar", tmp_path / "d.jsonl", "-o", tmp_path / "out.grammar"
    refused = run_command(*arguments)
    assert (refused.exit_code, "--skip-unusable" in refused.stderr) == (2, True)
    assert not (tmp_path / "out.grammar").exists()
    assert command_json(*arguments, "--skip-unusable")["skipped"] == [1, 2]


def test_a_validation_graph_that_becomes_impossible_sinks_the_figure(tmp_path, command_json):
    grammar, paths = grammar_from_text(BUSHES), [nx.path_graph(n, nx.DiGraph) for n in (3, 4)]
    held_out = [*paths, nx.DiGraph([(0, 1), (0, 2)])]
    for text, lost in ((BUSHES, 1), (BUSHES + "sizes 3:0.5 4:0.5", 2)):
        best = core.fit(grammar_from_text(text), paths[:1], validation=held_out).best
        assert (best.validation_log_likelihood, best.validation_lost) == (-math.inf, lost)
    core.write_grammar(grammar, source := tmp_path / "g.grammar")
    core.write_graphs(paths, data := tmp_path / "d.jsonl")
    core.write_graphs(held_out, validation := tmp_path / "v.jsonl")
    result = command_json("fit", source, data, "--validate", validation, "-o", source)
    assert result["validation_log_likelihood"][:2] == [pytest.approx(total(grammar, held_out)), None]


def test_fit_passes_on_its_notices():
    grammar = grammar_from_text(BUSHES.replace("0.5", "5"))
    graphs = [nx.path_graph(3, nx.DiGraph), nx.cycle_graph(3, nx.DiGraph)]
    with pytest.warns(core.GraftworkWarning) as caught:
        core.fit(grammar, graphs, EMOptions(iterations=1), validation=graphs)
    starts = ["<T>: the weights add up", "Left out 1 graph", "Left out 1 validation", "EM had not converged"]
    assert all(str(each.message).startswith(start) for each, start in zip(caught, starts, strict=True))
