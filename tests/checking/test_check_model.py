import itertools
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import core
from core.checking.chance import gaps
from core.formats.molecules import molecule_graph

CHAINS = """undirected
<S>() -> C(a) single(a, b) <T>(b)
<T>(a) -> C(a) single(a, b) <T>(b) [0.5]
<T>(a) -> O(a) [0.1]
<T>(a) -> C(a) double(a, b) O(b) [0.1]
<T>(a) -> C(a)
"""
FIVE_BONDS = "<T>(a) -> C(a) double(a, b) O(b) double(a, c) O(c) [0.06]"
NETWORKS = "undirected\n<S>(a, b) -> edge(a, b) [0.6]\n<S>(a, b) -> edge(a, b) <S>(a, m) <S>(m, b) [{}]\n"
NETWORKS += "<S>(a, b) -> <S>(a, m) <S>(m, b)"
WIRES = "number wire.amount lognormal({}, 0.3)\n<S>(a) -> wire(a, b) <S>(b) [0.6]\n<S>(a) -> ?(a)"


def example(name):
    return (core.read_mixture if name.endswith(".json") else core.read_grammar)(core.example_path(name))


def check(model, graphs, **options):
    return core.check_model(model, graphs, **{"count": 150, "scored": 0} | options)


@pytest.mark.parametrize("graphs", [1, 3, 60])
def test_p_values_are_uniform_or_conservative_however_many_statistics_there_are(graphs):
    rng, least = np.random.default_rng(0), []
    for _ in range(100):
        values = sparse.csr_array(rng.poisson(np.geomspace(0.01, 30, 40), (100 + graphs, 40)).astype(float))
        least.append(gaps(values, np.ones(40), 100, rng).p_value.min())
    assert np.mean(np.array(least) <= 0.01) <= 0.04
    assert 0.35 <= np.mean(np.array(least) <= 0.5) <= 0.6


def test_the_ratio_is_the_gap_over_that_between_two_halves():
    rng = np.random.default_rng(0)
    data = rng.normal(22, 3, 400)
    found = gaps(sparse.csr_array(np.append(np.full(100, 19), data)[:, None]), np.ones(1), 100, rng)
    halves = [np.diff(rng.permutation(data).reshape(2, -1).mean(axis=1)) for _ in range(2000)]
    assert found.ratio[0] == pytest.approx((data.mean() - 19) / np.std(halves), rel=0.05)


@pytest.mark.parametrize(
    "name", ["molecules.grammar", "money_laundering.grammar", "flowcharts.grammar", "mixtures/drawings.json"]
)
@pytest.mark.filterwarnings("ignore::core.GraftworkWarning")
def test_a_model_does_not_differ_from_its_own_samples(name):
    model = example(name)
    assert check(model, core.sample(model, 100, seed=1)).differences == ()


def test_samples_are_not_those_of_sample_with_the_same_seed():
    grammar = core.grammar_from_text("sizes 30:1\n" + NETWORKS.format(0.2))
    assert check(grammar, core.sample(grammar, 20, seed=0), seed=0, count=100).new == 1


def test_a_carbon_with_five_bonds_is_named_and_traced_to_its_rule():
    data = core.sample(core.grammar_from_text(CHAINS), 300, seed=1)
    found = check(core.grammar_from_text(CHAINS + FIVE_BONDS), data, count=400)
    [five] = [each for each in found.differences if each.statistic == "a carbon with five bonds"]
    assert str(five) == f"a carbon with five bonds: {five.model:.0%} of samples, none of the data"
    assert five.model == pytest.approx(0.12, abs=0.05)
    assert five.causes[0].rule == 5
    assert "the path O=C=O" in [gap.statistic for gap in five.companions]
    doubles = [[label for *_, label in g.edges(data="label")].count("double") == 2 for g in found.samples]
    assert (sorted(five.samples), five.graphs) == (np.flatnonzero(doubles).tolist(), ())
    assert found.valid == pytest.approx(1 - five.model)
    assert (found.differences[0].statistic, found.differences[0].causes[0].rule) == ("no valid molecule", 5)


def test_what_the_model_never_makes_is_shown_in_the_data():
    grammar = core.grammar_from_text(CHAINS)
    rings = [molecule_graph("C1CCCCC1O", {})] * 30
    found = check(grammar, core.sample(grammar, 100, seed=1) + rings, scored=200)
    [ring] = [each for each in found.differences if each.statistic == "a ring of 6 atoms"]
    assert (ring.samples, ring.graphs, ring.causes) == ((), tuple(range(100, 130)), ())
    assert (found.coverage.covered, found.coverage.scored, found.coverage.held_out) == (100, 130, False)


def test_coverage_is_of_the_held_out_graphs():
    grammar = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b) [0.5]\n<S>(a) ->")
    held_out = [nx.path_graph(3, nx.DiGraph), nx.cycle_graph(3, nx.DiGraph)]
    coverage = check(grammar, core.sample(grammar, 10, seed=1), held_out=held_out, scored=10).coverage
    assert coverage.nats == pytest.approx(np.log(8))
    assert str(coverage) == "50% of 2 held-out graphs, at 2.1 nats each"


def test_one_network_is_compared_with_samples_of_its_size():
    clustered, sparse_model = (core.grammar_from_text(NETWORKS.format(weight)) for weight in (0.39, 0.02))
    network = core.sample(clustered, 1, nodes=40, seed=1)
    own, other = check(clustered, network), check(sparse_model, network)
    assert (own.differences, own.nodes, own.measures["nodes"]) == ((), 40, (40, 40))
    assert "clustering" in [each.statistic for each in other.differences]
    assert other.measures["clustering"][1] == pytest.approx(nx.average_clustering(nx.Graph(network[0])))


def test_a_network_of_a_size_that_the_grammar_cannot_make_gets_a_notice():
    with pytest.warns(core.GraftworkWarning, match="cannot be sampled at 9 nodes"):
        found = check(core.grammar_from_text("<S>() -> edge(a, b)"), [nx.path_graph(9, nx.DiGraph)])
    assert found.nodes is None
    assert "nodes: 2 on average in samples, 9 in the data" in found.largest(10)


def test_numbers_are_compared_and_unknown_labels_are_one():
    grammar = core.grammar_from_text(WIRES.format(10))
    data = core.sample(grammar, 150, seed=1)
    for number, graph in enumerate(data):
        graph.nodes[len(graph) - 1]["label"] = f"name {number}"
    assert check(grammar, data).differences == ()
    found = check(core.grammar_from_text(WIRES.format(11)), data)
    assert {each.aspect for each in found.differences} == {"numbers"}
    assert found.differences[0].statistic.startswith("an edge “wire” with amount above")


def test_a_difference_of_a_mixture_is_traced_to_its_nodes():
    model = example("mixtures/drawings.json")
    mixture = model.mixtures[1]
    component = mixture.components[0]
    moved, node = component.nodes.copy(), int(component.presence.argmax())
    moved.mean[node, 0] += 50
    wrong = model.with_mixture(mixture.with_components([replace(component, nodes=moved)]))
    first = check(wrong, core.sample(model, 300, seed=1), count=400).differences[0]
    assert first.statistic.startswith("a node with x above")
    assert first.causes[0].node == (1, 0, node)
    assert first.causes[0].name.endswith(f"in class {mixture.class_name}")


def test_a_mixture_is_not_blamed_for_attributes_that_it_does_not_describe():
    model = example("mixtures/bias.json")
    data = core.sample(model, 100, seed=1)
    for graph, colour in zip(data, itertools.cycle("ab")):
        nx.set_edge_attributes(graph, colour, "label")
    assert check(model, data).differences == ()


def test_empty_graphs_are_data_too():
    grammar = core.grammar_from_text("<S>() ->")
    assert check(grammar, [nx.Graph(), nx.DiGraph()]).differences == ()


@pytest.mark.parametrize(
    ("graphs", "options", "cause"),
    [
        ([], {}, "no graphs"),
        ([nx.path_graph(2, nx.DiGraph)], {"count": 20}, "at least 100 samples"),
        ([nx.path_graph(2)], {}, "undirected but the grammar is directed"),
    ],
)
def test_bad_input_is_refused(graphs, options, cause):
    with pytest.raises(core.InputError, match=cause):
        check(example("series_parallel.grammar"), graphs, **options)


def test_blame_that_is_spread_over_many_rules_is_summed_by_nonterminal():
    loops = "\n".join(f"<Knot>(a) -> loop(a, a) kind{number}(a)" for number in range(20))
    grammar = core.grammar_from_text(f"<S>() -> edge(a, b) <Knot>(b)\n{loops}")
    data = core.sample(grammar, 200, seed=1)
    for graph in data:
        graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    check = core.check_model(grammar, data, count=200, scored=0)
    first, second = next(each for each in check.differences if "loop" in each.statistic).causes[:2]
    assert (first.name, first.nonterminal, first.share, first.rule) == ("<Knot>", "Knot", 1, second.rule)
    assert second.nonterminal is None and second.share < 0.15
