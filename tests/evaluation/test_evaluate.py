import networkx as nx
import numpy as np
import pytest

from core.errors import InputError
from core.evaluation import comparison
from core.evaluation.comparison import evaluate
from core.formats.writers import write_graphs
from core.mixture.classification import classify_graphs
from core.mixture.examples import line_drawings
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.running import learn_mixtures
from core.notices import GraftworkWarning
from tests.mixture.datasets import flows, rings

QUICK = {"splits": 1, "matchers": ["bipartite"], "tune_mixture": False}
PRUNED = "--no-tune-mixture"


@pytest.fixture
def drawings():
    return line_drawings(6, noise=0.1)[:18]


@pytest.fixture
def path(tmp_path, drawings):
    write_graphs(drawings, tmp_path / "drawings.jsonl")
    return tmp_path / "drawings.jsonl"


def without_times(value):
    if isinstance(value, dict):
        return {key: without_times(item) for key, item in value.items() if "seconds" not in key}
    return list(map(without_times, value)) if isinstance(value, list) else value


def test_every_method_tells_clean_drawings_apart(command_json, path):
    result = command_json("evaluate", path, "--splits", 1, "--sizes", 3, PRUNED)
    names = [f"{rule}-{matcher}" for matcher in ("rrwm", "ipfp", "bipartite") for rule in ("nn", "np")]
    assert [method["name"] for method in result["methods"]] == ["mixture", *names]
    assert (result["training"], result["test"], result["attributes"]) == (12, 6, ["node.x", "node.y"])
    for method in result["methods"]:
        assert min(method["accuracy"], method["average_precision"]) > 0.8
        assert method["seconds"] > 0
        assert [point["size"] for point in method["curve"]] == [1, 2, 4]
        assert np.trace(method["confusion"]) / 6 == pytest.approx(method["accuracy"])


def test_results_do_not_depend_on_the_number_of_jobs(command_json, path):
    options = ["--splits", 2, "--matcher", "bipartite", "--seed", 3, "--per-class", 3, PRUNED]
    alone, shared = (command_json("evaluate", path, *options, "--jobs", jobs) for jobs in (1, 2))
    assert without_times(alone) == without_times(shared)


def test_the_table_for_people(run_command, path):
    options = ["--test", path, "--matcher", "bipartite", "--sizes", 2, "--attribute", "y=ignore", PRUNED]
    text = run_command("evaluate", path, *options).stdout
    assert text.startswith("1 split of 18 training and 18 test graphs in 3 classes. Attributes: node.x.")
    assert text.count("Nearest prototype, bipartite") == 2


def test_the_test_graphs_and_their_classes_have_no_say_in_training(drawings):
    test = line_drawings(3, seed=1)[:9]
    relabelled = [graph.copy() for graph in test]
    for graph in relabelled:
        graph.graph["class"] = "house"
    extra = relabelled[0].copy()
    nx.set_node_attributes(extra, 1000.0, "x")
    first, second = (evaluate(drawings, test=graphs, **QUICK) for graphs in (test, [*relabelled, extra]))
    for name, (decision,) in first.decisions.items():
        assert second.decisions[name][0].setting == decision.setting
        assert second.decisions[name][0].costs[:9] == pytest.approx(decision.costs, abs=1e-5)


def test_classes_that_only_names_and_places_give_away_are_not_found(drawings):
    graphs = [drawings[0].copy() for _ in range(12)]
    for number, graph in enumerate(graphs):
        graph.graph.update(
            {"class": number % 2, "name": f"{number % 2}.png", "places": [[number % 2] * 2] * 5}
        )
        nx.set_node_attributes(graph, f"kind {number % 2}", "tag")
    result = evaluate(graphs, **QUICK)
    assert [method["accuracy"] for method in result.summary()[1:]] == [0.5, 0.5]
    assert result.attributes == ("node.x", "node.y")


def test_odd_graphs_and_classes_are_handled(drawings):
    lone = nx.Graph(**{"class": "only one"})
    with pytest.warns(GraftworkWarning, match="Left out 1 graph"):
        result = evaluate([*drawings, lone, nx.path_graph(3)], **QUICK)
    assert result.classes[-1] == "only one"
    assert result.notices == ("Left out 1 graph without a class.",)
    assert all(method["accuracy"] > 0.8 for method in result.summary())


def test_a_missing_matcher_is_named_with_its_install_command(drawings, monkeypatch):
    monkeypatch.setattr(comparison, "find_spec", lambda _: None)
    options = {"splits": 1, "per_class": 3, "methods": []}
    result = evaluate(drawings, **options)
    assert list(result.decisions) == ["nn-bipartite", "np-bipartite"]
    assert 'pip install ".[matchers]"' in result.notices[0]
    with pytest.raises(InputError, match="RRWM matcher needs pygmtools"):
        evaluate(drawings, matchers=["rrwm"])
    assert "np-bipartite" in evaluate(drawings, matchers=["ipfp", "bipartite"], **options).decisions


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda graphs: graphs[:6], "two classes or more"),
        (lambda graphs: graphs[::6], "nothing to test on"),
        (lambda graphs: [*graphs, nx.DiGraph(graphs[0])], "convert --undirected"),
        (lambda graphs: graphs * 150, "--per-class"),
    ],
)
def test_unusable_data_is_bad_input(run_command, path, drawings, change, cause):
    write_graphs(change(drawings), path)
    result = run_command("evaluate", path)
    assert result.exit_code == 2
    assert "drawings.jsonl" in result.stderr
    assert cause in result.stderr


def test_the_mixture_is_the_very_model_that_learning_gives():
    graphs, test = rings()[::-1], rings(seed=1)
    result = evaluate(graphs, test=test, methods=["mixture"], matchers=[], seed=2)
    (decision,) = result.decisions["mixture"]
    expected = classify_graphs(learn_mixtures(graphs, LearningOptions(seed=2)), test, seed=2).log_posteriors
    assert decision.setting.endswith("ensemble")
    assert -decision.costs == pytest.approx(expected[result.trials[0].test - len(graphs)])


@pytest.mark.parametrize("kinds", [("out", "in"), ("out", "loop"), ("out", "parallel")])
def test_every_method_sees_direction_loops_and_parallel_edges(kinds):
    methods = ["mixture", "grammar", "kernel"]
    result = evaluate(flows(kinds), splits=1, methods=methods, tune_mixture=False)
    assert {method["accuracy"] for method in result.summary()} == {1}


def test_only_a_test_graph_may_have_a_loop(drawings):
    test = line_drawings(1, noise=0.1)[:3]
    test[0].add_edge(0, 0)
    assert evaluate(drawings, test=test, **QUICK).summary()[0]["accuracy"] == 1
