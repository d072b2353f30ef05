import json
import math
import pickle
import random
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from core.errors import DirectionMismatch, InputError
from core.formats.collection import read_graphs
from core.formats.grammar_file import read_grammar
from core.grammar.api import parse_graphs, score
from core.grammar.forest import build, build_forest
from core.grammar.forest.tracing import EdgeOrigins, trace_graph
from core.grammar.notation import grammar_from_text
from core.grammar.parsing import chart, opening, pieces, shapes
from core.grammar.sampling import Sampler
from core.graphs.canonical import log_automorphisms
from core.graphs.hypergraph import Edge, Hypergraph
from tests.grammar.parsing.plain import shuffled

REFERENCE = Path(__file__).parents[2] / "reference"
CASES = sorted(path.parent for path in REFERENCE.glob("*/*/model.grammar"))


def small(name):
    return read_grammar(REFERENCE / "small" / name / "model.grammar")


def expected(case):
    values = json.loads((case / "expected.json").read_text())["log_probability"]
    return [-math.inf if value is None else value for value in values]


def spider(legs):
    graph = nx.Graph()
    for length in range(1, legs + 1):
        nx.add_path(graph, ["body", *((length, joint) for joint in range(length))])
    return graph


def bundle(edges):
    return Hypergraph.from_networkx(nx.MultiDiGraph([(0, 1)] * edges))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_reference_cases(case):
    forest = parse_graphs(read_grammar(case / "model.grammar"), read_graphs(case / "graphs.jsonl"))
    assert forest.log_probabilities() == pytest.approx(expected(case), abs=1e-8)
    assert {score.status for score in forest.scores()} <= {"exact", "impossible"}
    for_em, plain = forest.e_step()(forest.grammar.weights), forest.expect()
    assert [for_em.log_likelihood, *for_em.counts] == pytest.approx([plain.log_likelihood, *plain.counts])


@pytest.mark.parametrize("case", sorted(REFERENCE.glob("small/*/")), ids=lambda case: case.name)
def test_the_ways_of_hard_graphs_and_large_collections_change_nothing(case, monkeypatch):
    monkeypatch.setattr(chart, "_WIDE_BAG_WORK", -math.inf)
    monkeypatch.setattr(build, "_CHART_WORK", 300)
    monkeypatch.setattr(opening, "_FEW_NODES", 0)
    monkeypatch.setattr(opening, "_MANY_NODES", 0)
    monkeypatch.setattr(pieces, "_DEEPEST", 1)
    monkeypatch.setattr(shapes, "_LARGE_GROUP", 1)
    forest = parse_graphs(read_grammar(case / "model.grammar"), read_graphs(case / "graphs.jsonl"))
    assert forest.log_probabilities() == pytest.approx(expected(case), abs=1e-8)


@pytest.mark.parametrize("name", ["two_trees", "shortcuts", "trees", "rings", "cyclic_rules"])
def test_larger_samples_score_alike_under_any_names_and_orders(name):
    grammar, rng = small(name), random.Random(0)
    drawn = [Sampler(grammar, seed=seed, size_limit=90).draw() for seed in range(150)]
    drawn = sorted(drawn, key=lambda derivation: -len(derivation.steps))[:4]
    graphs = [derivation.hypergraph for derivation in drawn]
    first, *others = grammar.rules
    rules = [replace(rule, atoms=rule.atoms[::-1]) for rule in (first, *rng.sample(others, len(others)))]
    values = build_forest(grammar, graphs).log_probabilities()
    again = build_forest(replace(grammar, rules=tuple(rules)), [shuffled(graph, rng) for graph in graphs])
    assert again.log_probabilities() == pytest.approx(values)
    assert all(value >= d.log_probability - 1e-9 for value, d in zip(values, drawn, strict=True))


@pytest.mark.parametrize(
    "graph",
    [nx.cycle_graph(60), nx.grid_2d_graph(3, 6), nx.petersen_graph(), nx.complete_bipartite_graph(2, 40)],
    ids=["ring", "grid", "petersen", "bipartite"],
)
def test_one_large_rule_derives_its_own_right_side_once(graph):
    edges = nx.convert_node_labels_to_integers(graph).edges
    grammar = grammar_from_text("undirected\n<S>() -> " + " ".join(f"edge(n{a}, n{b})" for a, b in edges))
    forest = parse_graphs(grammar, [graph, nx.path_graph(len(graph))])
    assert forest.log_probabilities() == pytest.approx([0, -math.inf])
    assert [list(forest.steps(start)) for start in forest.starts(0)] == [[(0, ())]]


def test_a_rule_with_many_different_branches_is_not_exponential():
    graph = nx.DiGraph((0, leaf, {"label": f"l{leaf}"}) for leaf in range(1, 41))
    grammar = grammar_from_text("<S>() -> " + " ".join(f"l{leaf}(c, n{leaf})" for leaf in range(1, 41)))
    assert score(grammar, [graph], budget=20_000)[0].log_probability == 0


@pytest.mark.parametrize("rank", [4, 6])
def test_chain_rules_that_reach_every_order_of_the_nodes(rank):
    names = [f"n{index}" for index in range(rank)]
    sides = " ".join(f"edge({names[i]}, {names[i + 1]})" for i in range(rank - 1))
    orders = names[1:] + names[:1], names[1::-1] + names[2:]
    rights = [sides, *(f"<S>({', '.join(order)})" for order in orders)]
    grammar = grammar_from_text("\n".join(f"<S>({', '.join(names)}) -> {right}" for right in rights))
    forest = parse_graphs(grammar, [nx.path_graph(rank, nx.DiGraph)])
    assert forest.log_probabilities() == pytest.approx([0], abs=1e-9)
    assert forest.expected_counts() == pytest.approx([1, 1, 1])
    assert forest.log_probabilities([0, 0.5, 0.5]) == [-math.inf]


def test_the_empty_graph_solves_a_quadratic():
    forest = parse_graphs(grammar_from_text("<S>() -> [0.25]\n<S>() -> <S>() <S>() [0.75]"), [nx.Graph()])
    assert np.exp(forest.log_probabilities()) == pytest.approx([1 / 3])
    assert forest.expected_counts() == pytest.approx([1.5, 0.5])
    assert forest.log_probabilities([0, 1]) == [-math.inf]


def test_a_hyperedge_across_a_cut_node():
    grammar = grammar_from_text(
        "<S>(a, b) -> face(a, m, b) [0.75]\n<S>(a, b) -> face(a, m, b) mark(m) [0.25]"
    )
    graph = nx.DiGraph(hyperedges=[{"label": "face", "nodes": [0, 1, 2]}])
    graph.add_nodes_from(range(3))
    assert score(grammar, [graph])[0].log_probability == pytest.approx(math.log(0.75))


def test_rules_of_weight_zero_are_parsed_and_the_forest_can_be_pickled():
    grammar = small("series_parallel").with_weights([0.5, 0.5, 0])
    forest = pickle.loads(pickle.dumps(build_forest(grammar, [bundle(2), bundle(1)])))
    assert [score.status for score in forest.scores()] == ["impossible", "exact"]
    assert "weight is 0" in forest.scores()[0].reason
    assert forest.expected_counts() == pytest.approx([1, 0, 0])
    assert np.exp(forest.log_probabilities([0.6, 0.2, 0.2])) == pytest.approx([0.072, 0.6])
    assert forest.log_probabilities([1e-200, 0, 1])[0] == pytest.approx(-400 * math.log(10))
    with pytest.raises(InputError, match="2 weights for 3 rules"):
        forest.scores([0.5, 0.5])


@pytest.mark.parametrize("budget", [150, 300, 1000])
def test_status_does_not_depend_on_the_other_graphs(budget):
    graphs = [spider(legs) for legs in range(3, 11)]
    together = [found.status for found in score(small("trees"), graphs, budget=budget)]
    assert together == [score(small("trees"), [graph], budget=budget)[0].status for graph in graphs]
    assert set(together) == {"exact", "too_hard"}


def test_unknown_labels_are_named():
    [found] = score(small("series_parallel"), [nx.DiGraph([(0, 1, {"label": "wire"})])])
    assert found.reason == 'no rule makes an edge labelled "wire"'


def test_direction_must_agree_unless_there_are_no_edges():
    with pytest.raises(DirectionMismatch, match="convert --undirected"):
        score(small("trees"), [nx.path_graph(2, nx.DiGraph)])
    with pytest.raises(DirectionMismatch, match=r"graph 2: .*Add a line that says `undirected`"):
        score(small("series_parallel"), [nx.empty_graph(2), nx.path_graph(2)])
    assert score(small("trees"), [nx.empty_graph(1, nx.DiGraph)])[0].log_probability == math.log(0.6)


def test_a_trace_past_its_limit_says_so_and_gives_only_exact_numbers():
    grammar, graph = small("trees"), Hypergraph.from_networkx(spider(4))
    whole, cut = trace_graph(grammar, graph), trace_graph(grammar, graph, limit=60)
    assert whole.complete
    assert not cut.complete
    truth = dict(zip(whole.occurrences, whole.weigh([0.3, 0.7]).posteriors, strict=True))
    pairs = zip(cut.occurrences, cut.weigh([0.3, 0.7]).posteriors, strict=True)
    known = {occurrence: posterior for occurrence, posterior in pairs if not math.isnan(posterior)}
    assert 0 < len(known) < len(cut.occurrences)
    assert known == pytest.approx({occurrence: truth[occurrence] for occurrence in known})


def test_edge_origins_survive_great_symmetry():
    grammar, graph = small("series_parallel"), bundle(25)
    assert log_automorphisms(graph) > 50
    assert not trace_graph(grammar, graph, limit=2000).complete
    assert EdgeOrigins(grammar, graph).weigh() == pytest.approx(np.outer([1, 0, 0], np.ones(25)))


def test_an_impossible_graph_has_an_empty_trace():
    trace = trace_graph(small("series_parallel"), bundle(0))
    assert trace.occurrences == ()
    assert trace.weigh().log_probability == -math.inf


def test_the_hidden_root_may_join_a_large_group():
    rules = [f"<S>() -> <T{number}>()" for number in range(20)]
    for number in range(20):
        rules += [f"<T{number}>() -> <T{(number + 1) % 20}>() [0.5]", f"<T{number}>() -> l{number}(a) [0.5]"]
    graphs = [Hypergraph(1, (Edge(f"l{number}", (0,)),), True) for number in range(20)]
    forest = build_forest(grammar_from_text("\n".join(rules)), graphs)
    assert np.exp(forest.log_probabilities()) == pytest.approx([1 / 20] * 20)


@pytest.mark.parametrize("in_data", ["Zo\u00eb", "Zoe\u0308"])
@pytest.mark.parametrize("in_grammar", ["Zo\u00eb", "Zoe\u0308"])
def test_accents_match_however_they_are_encoded(in_grammar, in_data):
    text = "<S>() -> <@>(a)\n<Zo\u00eb>(a) -> @(a) [0.25]\n<@>(a) -> ?(a)\nnumber @.@ normal(0, 1)"
    graph = nx.DiGraph()
    graph.add_node(0, **{"label": in_data, in_data: 0})
    [found] = score(grammar_from_text(text.replace("@", in_grammar)), [graph])
    assert found.log_probability == pytest.approx(np.log(0.25 / np.sqrt(2 * np.pi)))


def test_a_long_ladder_is_entered_only_at_its_ends():
    grammar = grammar_from_text(
        "undirected\n<S>() -> edge(a, b) <L>(a, b)\n<L>(a, b) -> [0.5]\n"
        "<L>(a, b) -> edge(a, c) edge(b, d) edge(c, d) <L>(c, d)"
    )
    graph = shuffled(Hypergraph.from_networkx(nx.ladder_graph(300)), random.Random(0))
    [found] = build_forest(grammar, [graph], budget=150_000).scores()
    assert found.log_probability == pytest.approx(300 * math.log(0.5))
