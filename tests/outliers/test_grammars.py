import math
from dataclasses import replace
from itertools import product

import networkx as nx
import numpy as np
import pytest
from scipy.stats import kstest, spearmanr

import core
from core.grammar.api import parse_graphs
from core.grammar.training_record import training_record, with_record, without_record_lines
from core.notices import collected
from core.outliers.grammars.own_counts import RuleCounts, judged_values, only
from core.outliers.grammars.reference import Effort, GrammarReference
from core.outliers.p_values import NullDistribution, simes
from core.progress import silent
from tests.outliers.cases import LAUNDERING, scheme

pytestmark = pytest.mark.filterwarnings("ignore::core.GraftworkWarning")

# Ambiguous, with symmetries, and with finitely many graphs of each size.
TREES = core.grammar_from_text("""
<T>(a) -> x(a, b) [0.5]
<T>(a) -> y(a, b) [0.1]
<T>(a) -> <T>(a) <T>(a) [0.25]
<T>(a) -> x(a, b) <T>(b) [0.15]
""")
TRIPS = "<S>(a) -> road(a, b) <S>(b)\n<S>(a) -> ferry(a, b) <S>(b)\n<S>(a) ->"


def trip(*legs, name=""):
    return nx.DiGraph([(at, at + 1, {"label": leg}) for at, leg in enumerate(legs)], name=name)


def every_tree(nodes):
    found = []
    for parents in product(*map(range, range(1, nodes))):
        for labels in product("xy", repeat=nodes - 1):
            tree = nx.DiGraph((parents[at], at + 1, {"label": labels[at]}) for at in range(nodes - 1))
            if not any(nx.is_isomorphic(tree, other, edge_match=dict.__eq__) for other in found):
                found.append(tree)
    return found


def brute_force(trees):
    chances = np.array([math.exp(score.log_probability or -math.inf) for score in core.score(TREES, trees)])
    return [chances[chances <= own * (1 + 1e-9)].sum() / chances.sum() for own in chances]


def test_p_values_are_the_share_of_graphs_of_that_size_which_are_at_most_as_probable():
    trees = every_tree(4), every_tree(5)
    found = core.find_outliers(TREES, [*trees[0], *trees[1]], samples=2000)
    expected = np.array([*brute_force(trees[0]), *brute_force(trees[1])])
    errors = np.array([own.p_value for own in found]) - expected
    assert (abs(errors) <= 4 * np.sqrt(expected * (1 - expected) / 2000) + 1e-3 * (expected > 0)).all()
    assert sorted(own.rank for own in found) == list(range(1, len(found) + 1))


def test_samples_that_there_is_no_work_to_parse_borrow_the_sum_over_derivations():
    means = [
        GrammarReference(TREES, [9], Effort(400, work=work), 1, lambda name: silent)
        .by_size[9]
        .null.values.mean()
        for work in (10**7, 12_000)
    ]
    assert means[0] != means[1] and means[0] == pytest.approx(means[1], abs=0.4)


def test_with_numbers_the_p_values_are_uniform_and_do_not_follow_the_size():
    graphs = [graph for graph in core.sample(LAUNDERING, 500, seed=2) if len(graph) <= 7]
    p_values = [own.p_value for own in core.find_outliers(LAUNDERING, graphs, samples=500)]
    assert kstest(p_values, "uniform").pvalue > 0.01
    assert abs(spearmanr(p_values, list(map(len, graphs)))[0]) < 0.15


def test_the_combination_is_uniform_even_if_structures_tie():
    rng = np.random.default_rng(0)
    null = NullDistribution(rng.choice(np.log([0.8, 0.15, 0.05]), 1000, p=[0.8, 0.15, 0.05]))
    numbers = [simes(np.log(rng.random(3))) for _ in null.values]
    combined = [
        null.combined_log_p(null.log_p(value), own, value)
        for value, own in zip(null.values, numbers, strict=True)
    ]
    assert kstest(np.exp(combined), "uniform").pvalue > 0.01


def changed(change):
    graph = scheme("odd")
    change(graph)
    return graph


@pytest.mark.parametrize(
    ("graph", "words", "nodes"),
    [
        (scheme("", wires=[50_000, 900_000]), "has amount 900,000", {"B-1", "B-2"}),
        (scheme("", wires=[50_000, -5]), "a lognormal number is above 0", {"B-1", "B-2"}),
        (scheme("", wires=[50_000] * 5), "Rule 7 for <Layer> is used 4 times", {"B-1", "B-2"}),
        (
            changed(lambda g: g.add_edge("A-101", "B-2", label="deed")),
            "The edge “deed” from A-101 to B-2 is unexplained",
            {"A-101", "B-2"},
        ),
        (
            changed(lambda g: g.remove_edge("B-2", "A-101")),
            "“loan” from B-2 to A-101 is missing",
            {"A-101", "B-2"},
        ),
        (changed(lambda g: g.add_node("A-101", label="mule")), "expects “crook”", {"A-101"}),
        (changed(lambda g: g.add_node("M-7", label="mule")), "The node M-7 is unexplained", {"M-7"}),
        (
            changed(lambda g: g.add_edge("A-101", "A-101", label="gift")),
            "No rule makes edges labelled “gift”",
            {"A-101"},
        ),
    ],
)
def test_the_reason_names_the_cause_and_its_place(graph, words, nodes):
    ordinary, odd = core.find_outliers(LAUNDERING, [scheme(""), graph], samples=200)
    assert (ordinary.rank, ordinary.oddities, odd.rank) == (2, (), 1)
    assert words in odd.reason and set(odd.oddities[0].nodes) == nodes
    assert all(set(list(graph.edges)[edge][:2]) <= nodes for edge in odd.oddities[0].edges)


def test_of_parallel_edges_the_one_with_the_odd_amount_is_the_place():
    graph = scheme("", wires=[50_000, 900_000, 40_000])
    [edge] = core.find_outliers(LAUNDERING, [graph], samples=100)[0].oddities[0].edges
    assert list(graph.edges(data="amount"))[edge][2] == 900_000


def test_impossible_graphs_are_ranked_by_how_much_is_unexplained():
    graphs = [trip("road", "tram"), trip("tram", "tram", "tram"), trip("ferry")]
    found = core.find_outliers(core.grammar_from_text(TRIPS), graphs, samples=100)
    assert [(own.rank, own.p_value == 0) for own in found] == [(2, True), (1, True), (3, False)]


def test_graphs_that_are_too_hard_or_of_a_rare_size_are_not_passed_in_silence():
    with collected() as notices:
        hard, wild = core.find_outliers(LAUNDERING, [scheme(""), scheme("", [5e6])], budget=1)
        [large] = core.find_outliers(core.grammar_from_text(TRIPS), [trip(*["road"] * 30)], samples=100)
    assert (hard.status, hard.p_value, hard.rank) == ("too_hard", None, 2) and "not tested" in hard.reason
    assert wild.p_value == pytest.approx(2 * wild.numbers_p_value) and "5,000,000" in wild.reason
    assert large.size_p_value == pytest.approx((2 / 3) ** 30, rel=1e-6) and "hardly ever" in large.reason
    assert "too hard" in notices[0] and "hardly ever" in notices[1]


def test_taking_a_graph_out_is_fitting_without_it():
    graphs = [trip("road", "ferry", "ferry"), trip("ferry", "road"), trip("road"), trip("road", "road")]
    grammar = core.grammar_from_text(TRIPS)
    fitted = core.grammar_from_text(core.grammar_to_text(core.fit(grammar, graphs).grammar))
    counts = RuleCounts(fitted, np.array(fitted.weights), np.array(training_record(fitted).rule_counts))
    found = counts.without(only(parse_graphs(fitted, graphs), 0))
    assert found.weights == pytest.approx(core.fit(grammar, graphs[1:]).grammar.weights)

    values = np.array([3.0, 4, 5, 6, 90, 100])
    line = core.Number("wire", "amount", "lognormal", 0, 1)
    without, _ = judged_values(line.fitted(values), len(values), values[4:], own=True)
    assert vars(without) == pytest.approx(vars(line.fitted(values[:4])))


def test_a_training_graph_is_recognised_and_its_fresh_twin_is_not():
    graphs = [*(trip("road", "road") for _ in range(9)), trip("ferry", "road")]
    fitted = core.fit(core.grammar_from_text(TRIPS), graphs).grammar
    own = core.find_outliers(fitted, graphs)[-1]
    twin, _ = core.find_outliers(fitted, [trip("ferry", "road"), trip("road")])
    assert (own.in_training, twin.in_training) == (True, False)
    assert own.p_value < 0.7 * twin.p_value and twin.p_value == pytest.approx(1 - 0.95**2, abs=0.03)
    assert core.find_outliers(fitted, graphs)[0].p_value == 1  # It still ties with its equals.
    assert not core.find_outliers(with_record(fitted, None), graphs)[-1].in_training


def test_an_induced_grammar_does_not_flatter_the_graph_that_gave_it_a_rule():
    def ring(labels, name):
        graph = nx.cycle_graph(len(labels))
        nx.set_node_attributes(graph, dict(enumerate(labels)), "label")
        graph.name = name
        return graph

    graphs = [
        ring(labels, str(at)) for at, labels in enumerate(["CCCN", "CNCN", "CCCC"] * 12 + ["CCNCC"] * 2)
    ]
    graphs.append(ring("NNCNC", "odd"))
    grammar = core.induce(graphs, core.InductionOptions(work=0, seed=1)).grammar
    own, flattered = (
        core.find_outliers(model, graphs, samples=200)[-1] for model in (grammar, with_record(grammar, None))
    )
    assert own.in_training and own.rank == 1 and own.p_value < flattered.p_value / 2


def test_a_record_outlives_edits_and_damage():
    fitted = core.fit(core.grammar_from_text(TRIPS), [trip("road", "ferry", name="one")]).grammar
    edited = core.grammar_from_text(core.grammar_to_text(fitted) + "<S>(a) -> tram(a, b)\n")
    assert training_record(edited).rule_counts == [1, 1, 1, 0]
    refitted = core.grammar_to_text(core.fit(edited, [trip("tram")]).grammar)
    assert refitted.count("# Training graphs") == 1 and "#" not in without_record_lines(refitted)
    damaged = replace(fitted, lines_below=tuple(line[:-3] + ":x 1e999" for line in fitted.lines_below))
    assert core.find_outliers(damaged, [trip("road", "ferry", name="one")], samples=100)[0].p_value > 0
