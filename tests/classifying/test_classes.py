"""A grammar with classes in every command."""

import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest

import core
from core.grammar.classes import class_symbol, classes_of
from tests.classifying.data import CHAINS, chain, joint


@pytest.fixture
def files(tmp_path):
    core.write_grammar(CHAINS, tmp_path / "model.grammar")
    graphs = [chain(0, "2"), chain(4, "long"), chain(3, "2"), nx.DiGraph([(0, 1), (0, 2)], **{"class": "2"})]
    core.write_graphs(graphs, tmp_path / "graphs.jsonl")
    return tmp_path / "model.grammar", tmp_path / "graphs.jsonl"


@pytest.mark.parametrize("name", ["A", "1", 1, -2.5, True, "= 3", 'a "b" # <c>|\n', ""])
def test_a_class_keeps_its_name_and_type_through_a_file(name):
    rule = core.Rule("S", (), (core.Atom(class_symbol(name), (), nonterminal=True),))
    (found,) = classes_of(core.grammar_from_text(core.grammar_to_text(core.Grammar((rule,)))))
    assert (found, type(found)) == (name, type(name))


@pytest.mark.parametrize(
    "more",
    [
        "<Class>(a) ->",
        '<Class>(a) -> x(a) <"class c">(a)',
        "<X>(a) -> <Class>(a)",
        '<Class>(a) -> <"class 2">(a)',
    ],
)
def test_a_start_symbol_that_does_more_than_choose_has_no_classes(more):
    assert not classes_of(core.grammar_from_text(core.grammar_to_text(CHAINS) + more))


def test_posteriors_follow_bayes_rule_and_an_impossible_graph_has_no_class(command_json, run_command, files):
    result = command_json("classify", *files)
    *rows, fork = result["graphs"]
    for row, edges in zip(rows, (0, 4, 3), strict=True):
        assert list(row["posteriors"].values()) == pytest.approx(joint(edges) / joint(edges).sum())
    assert [(row["class"], row["status"]) for row in rows] == [(2, "exact"), *[("long", "exact")] * 2]
    assert (fork["class"], fork["status"], fork["posteriors"], result["accuracy"]) == (
        None,
        "impossible",
        {},
        0.5,
    )
    printed = run_command("classify", *files)
    assert "no class (impossible: no derivation" in printed.stdout
    assert "1 graph could not be classified" in printed.stderr
    assert "--samples is for mixtures" in run_command("classify", *files, "--samples", 8).stderr


def test_a_graph_that_is_too_hard_is_classified_only_if_every_class_derives_it():
    text = '<C>(a) -> <"class x">(a)\n<C>(a) -> <"class y">(a)\n'
    text += '<"class x">(a) -> <"class x">(a) <"class x">(a)\n'
    text += '<"class x">(a) -> edge(a, b) <"class x">(b)\n<"class x">(a) -> edge(a, b)\n<"class y">(a) -> '
    tree = nx.bfs_tree(nx.random_labeled_tree(14, seed=1), 0)
    with pytest.warns(core.GraftworkWarning, match="work budget"):
        found = core.classify_graphs(core.grammar_from_text(text + "z(a)"), [tree], budget=5)
    assert (found.predicted, found.statuses) == ((None,), ("too_hard",))
    found = core.classify_graphs(core.grammar_from_text(text + '<"class x">(a)'), [tree], budget=5)
    assert (found.statuses, found.uncertain.tolist()) == (("estimate",), [True])


def test_score_and_sample_weigh_the_classes_by_their_priors_or_take_one(command_json, files, tmp_path):
    def first_scores(*options):
        return [row["log_probability"] for row in command_json("score", *files, *options)["graphs"][:2]]

    assert first_scores() == pytest.approx(np.log([joint(0).sum(), joint(4).sum()]))
    assert first_scores("--class", "2") == pytest.approx(np.log([0.8, 0.2**4 * 0.8]))
    names = Counter(graph.graph["class"] for graph in core.sample(CHAINS, 600, seed=1))
    assert names[2] / 600 == pytest.approx(0.75, abs=0.05)
    long = core.sample(CHAINS, 300, seed=1, class_name="long")
    assert np.mean([len(graph) for graph in long]) == pytest.approx(5, abs=0.6)
    with pytest.raises(core.InputError, match="the classes are long, 2"):
        core.sample(CHAINS, 1, class_name="other")


def test_fitting_keeps_the_classes_and_learns_each_from_its_own_graphs():
    fit = core.fit(CHAINS, [chain(0, "long"), chain(1, "long"), chain(9, 2)])
    assert classes_of(core.grammar_from_text(core.grammar_to_text(fit.grammar))) == ("long", 2)
    assert fit.grammar.weights == pytest.approx([2 / 3, 1 / 3, 1 / 3, 2 / 3, 0.9, 0.1])
    with pytest.raises(core.InputError, match="none of the grammar's"):
        core.fit(CHAINS, [chain(1, "other")])


def test_the_evidence_is_each_rules_uses_times_the_log_ratio_of_its_weights():
    found = core.class_evidence(CHAINS, chain(3), 2, "long")
    assert found.log_odds == pytest.approx(math.log(joint(3)[1] / joint(3)[0]))
    assert (found.prior, found.rest) == pytest.approx((math.log(3), 0))
    growing, stopping = found.rules
    assert (growing.nats, stopping.nats) == pytest.approx((-3 * math.log(4), math.log(4)))
    assert growing.indices == (4, 2)
    assert [(use.nodes, use.edges) for use in growing.uses] == [((1,), (0,)), ((2,), (1,)), ((3,), (2,))]


def test_classes_that_share_no_rules_each_show_their_own_derivation():
    text = '<C>() -> <"class x">()\n<C>() -> <"class y">()\n<"class x">() -> k(a) [0.1]\n<"class x">() ->\n'
    model = core.grammar_from_text(text + '<"class y">() -> <K>(a) [0.4]\n<"class y">() ->\n<K>(a) -> k(a)')
    graph = nx.DiGraph()
    graph.add_node(0, label="k")
    found = core.class_evidence(model, graph)
    assert [rule.weights for rule in found.rules] == [(None, 0.1), (0.4, None), (1, None)]
    assert (found.log_odds, found.rest) == pytest.approx((math.log(4), 0))
