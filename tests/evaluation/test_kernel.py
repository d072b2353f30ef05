import networkx as nx
import numpy as np
import pytest

from core.errors import InputError
from core.evaluation.comparison import evaluate
from core.evaluation.kernel import colour_counts
from core.evaluation.splits import make_trials
from core.formats.writers import write_graphs
from core.graphs.hypergraph import Hypergraph
from core.notices import GraftworkWarning
from tests.classifying.data import molecules


def test_the_kernel_counts_pairs_of_nodes_that_networkx_hashes_alike():
    graphs = molecules(6, 0)
    for graph in graphs:
        nx.set_edge_attributes(graph, {edge: "ab"[sum(edge) % 2] for edge in graph.edges}, "label")
    hashes = [
        nx.weisfeiler_lehman_subgraph_hashes(g, "label", "label", 3, include_initial_labels=True).values()
        for g in graphs
    ]
    for depth, counts in enumerate(colour_counts(list(map(Hypergraph.from_networkx, graphs)), 3)):
        pairs = [[sum(a[depth] == b[depth] for a in one for b in two) for two in hashes] for one in hashes]
        assert (counts @ counts.T).toarray().tolist() == pairs


def test_folds_test_each_graph_once_and_keep_the_classes_shares():
    labels = np.array([0] * 23 + [1] * 11 + [2, -1])
    trials = make_trials(labels, labels > 2, splits=5, sizes=2, per_class=None, seed=0, folds=True)
    assert {trial.size for trial in trials} == {10, 19}
    assert sorted(np.concatenate([trial.test for trial in trials[1::2]])) == list(range(34))
    for trial in trials[1::2]:
        assert sorted([*trial.training, *trial.test]) == list(range(35))
        assert abs(np.bincount(labels[trial.test]) - [23 / 5, 11 / 5]).max() < 1


def test_grammars_and_the_kernel_are_cross_validated(command_json, run_command, tmp_path):
    write_graphs(molecules(48, 0), path := tmp_path / "molecules.jsonl")
    options = ["--folds", 2, "--method", "grammar", "--method", "kernel", "--matcher", "none"]
    result = command_json("evaluate", path, *options)
    assert [method["name"] for method in result["methods"]] == ["grammar", "kernel"]
    for method in result["methods"]:
        assert min(method["accuracy"], method["average_precision"]) > 0.75 > result["majority"]
        assert np.sum(method["confusion"]) == 48
    assert "only one of them" in run_command("evaluate", path, *options, "--splits", 2).stderr


def test_guesses_and_graphs_too_wide_to_parse_are_announced():
    graphs = [nx.Graph(nx.path_graph(size), **{"class": size}) for size in (2, 3, 3) * 2]
    test = [nx.Graph(nx.cycle_graph(3), **{"class": 3})]
    with pytest.warns(GraftworkWarning, match="In 1 of 1 test, the grammars had to guess"):
        assert evaluate(graphs, test=test, methods=["grammar"], matchers=[]).summary()[0]["guessed"] == 1
    with pytest.raises(InputError, match="fewer graphs to test on than the 7 folds"):
        evaluate(graphs, folds=7)
    cliques = [nx.Graph(nx.complete_graph(size), **{"class": size}) for size in (5, 6) * 2]
    with pytest.warns(GraftworkWarning, match="Grammars are left out"):
        result = evaluate(cliques, splits=1, matchers=[], tune_mixture=False)
    assert list(result.decisions) == ["mixture", "kernel"]
