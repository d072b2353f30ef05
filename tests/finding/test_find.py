import csv
import json
import math
import random

import networkx as nx
import pytest

import core
from benchmarks.finding import GRAMMAR, Noise, planted_network, recovered

FILES = core.example_path("money_laundering.grammar"), core.example_path("laundering/network.csv")
TRIANGLE = "<S>() -> edge(a, b) edge(b, c) edge(c, a)"
RINGS = "<R>() -> edge(a, b) <P>(b, a)\n<P>(a, b) -> edge(a, b)\n<P>(a, b) -> edge(a, m) <P>(m, b)\n"

pytestmark = pytest.mark.filterwarnings("ignore:Edges are read as directed")


def find(text, network, **options):
    return core.find(core.grammar_from_text(text), network, **options)


def with_triangles(network, *triangles, **data):
    for triangle in triangles:
        nx.add_cycle(network, triangle, **data)
    return network


def test_planted_schemes_are_listed_whole_with_the_probability_that_score_gives():
    network, schemes = planted_network(Noise(hubs=True), seed=1, nodes=500, edges=1000, schemes=8)
    found = core.find(GRAMMAR, network, top=10)
    assert recovered(found, schemes) == (8, 8)
    assert len(found[0].edges) > len(found[7].edges)
    scores = core.score(GRAMMAR, [instance.graph for instance in found])
    assert [each.log_probability for each in found] == pytest.approx([s.log_probability for s in scores])


def test_the_log_ratio_is_the_probability_over_the_count_that_chance_gives():
    """A random graph of mean degree d has d³/3 directed triangles, and the grammar makes one for certain."""
    found = find(TRIANGLE, nx.gnm_random_graph(400, 1600, seed=1, directed=True), top=None, overlap=1)
    mean = sum(each.log_ratio for each in found) / len(found)
    assert mean == pytest.approx(-math.log(4**3 / 3), abs=0.1)


def test_an_instance_through_a_hub_ranks_below_one_among_quiet_nodes():
    network = with_triangles(nx.path_graph(200, nx.DiGraph), "hij", "xyz")
    network.add_edges_from(("h", node) for node in range(100))
    assert [set(each.nodes) for each in find(TRIANGLE, network)] == [set("xyz"), set("hij")]


def test_numbers_count_by_how_unusual_they_are_in_the_network():
    text, network = TRIANGLE + "\nnumber edge.amount normal(10, 1)", nx.path_graph(100, nx.DiGraph)
    with_triangles(with_triangles(network, "abc", amount=10), "xyz", amount=11.5)
    for usual, best in (10, "xyz"), (50, "abc"):
        nx.set_edge_attributes(network, {(node, node + 1): usual for node in range(99)}, "amount")
        assert set(find(text, network)[0].nodes) == set(best)


def test_repeated_payments_are_no_evidence_where_they_are_usual():
    text, network = "<S>() -> edge(a, b) edge(a, b)", nx.path_graph(200, nx.MultiDiGraph)
    network.add_edge(0, 1)
    rare = find(text, network)[0].log_ratio
    network.add_edges_from((node, node + 1) for node in range(1, 100))
    assert find(text, network)[0].log_ratio < rare - 3


def test_overlap_decides_what_is_a_duplicate():
    network = with_triangles(nx.empty_graph(0, nx.DiGraph), "abc", "abd", "cxy")
    assert [len(find(TRIANGLE, network, overlap=share)) for share in (0, 0.25, 0.4, 1)] == [2, 2, 3, 3]
    assert find(TRIANGLE, network, top=1).more and not find(TRIANGLE, network, top=2).more


def test_a_search_that_is_cut_short_says_so_keeps_its_budget_and_repeats():
    network, reports = nx.complete_graph(12, nx.DiGraph), []
    found = find(RINGS, network, top=3, budget=30_000, progress=lambda done, _: reports.append(done))
    assert found and not found.complete and found.exhausted and "may be incomplete" in found.summary
    assert 30_000 <= found.work < 31_000 and reports == sorted(reports) and len(set(reports)) > 3
    assert find(RINGS, network, top=3, budget=30_000) == found


def test_a_scheme_with_too_many_subsets_to_list_is_still_found_whole():
    grammar = GRAMMAR.rules_alone
    scheme = core.Derivation.from_rules(grammar, [0, *[2] * 12, 1, *[6, 5, 4, 4] * 6, 4, 7]).to_networkx()
    network = nx.disjoint_union(scheme, nx.empty_graph(500, nx.MultiDiGraph))
    found = core.find(grammar, network, top=1, budget=40_000)
    assert found.exhausted and len(found[0].edges) == scheme.number_of_edges()


def test_a_fallback_takes_no_work_from_the_other_rules_and_does_not_pad_the_list():
    fallback = (
        "<R>() -> <T>(a) [0.3]\n<T>(a) ->\n<T>(a) -> edge(a, b) <T>(b) <T>(a)\n<T>(a) -> edge(b, a) <T>(b)\n"
    )
    network = nx.DiGraph(nx.random_labeled_tree(200, seed=1).edges)
    nx.add_cycle(network, range(300, 325))
    found = find(RINGS + fallback.replace("\n", " # fallback\n"), network, budget=60_000)
    assert [len(each.nodes) for each in found] == [25] and "fallback" in found.summary


def test_in_several_graphs_an_instance_lies_within_one():
    graphs = [nx.DiGraph(["ab"]), nx.DiGraph(["ab", "cd"], name="second")]
    [instance] = find("<S>() -> edge(a, b) edge(c, d)", graphs)
    assert (instance.graph_index, instance.nodes) == (1, tuple("abcd"))
    assert not find(TRIANGLE + "\n<S>() -> edge(a, b) edge(b, a)", graphs)


def test_numbers_that_are_missing_or_no_numbers():
    text, network = TRIANGLE + "\nnumber edge.amount normal(10, 1)", with_triangles(nx.DiGraph(), "abc")
    with pytest.warns(core.GraftworkWarning, match="`number` line is not used"):
        assert find(text, network)[0].log_probability == 0
    with pytest.warns(core.GraftworkWarning, match=r"3 items .* the edge from a to b"):
        found = find(text, with_triangles(network, "xyz", amount="10"))
    assert [each.nodes for each in found] == [tuple("xyz")] and not found.complete
    with pytest.raises(core.InputError, match="from a to b has amount “1,200”"):
        find(text, with_triangles(network, "abc", amount="1,200"))


def test_bad_input_and_nothing_to_find():
    with pytest.raises(core.InputError, match="no nonterminal “Q”"):
        find(RINGS, nx.DiGraph(), nonterminal="Q")
    with pytest.raises(core.InputError, match="undirected"):
        find(RINGS, nx.path_graph(3))
    with pytest.raises(core.InputError, match="read_graphs"):
        find(RINGS, "network.csv")
    for network in nx.DiGraph(), [], with_triangles(nx.DiGraph(), "abc", label="wire"):
        with pytest.warns(core.GraftworkWarning, match="labels that the network lacks: “edge”"):
            assert find(RINGS, network).summary == "No instance was found. The search was complete."


def test_the_order_of_a_file_does_not_change_a_complete_list():
    [network] = core.read_graphs(FILES[1])
    edges, shuffled = list(network.edges(data=True)), nx.MultiDiGraph()
    random.Random(1).shuffle(edges)
    shuffled.add_edges_from(edges)
    shuffled.add_nodes_from(network.nodes(data=True))
    one, other = (core.find(GRAMMAR, graph) for graph in (network, shuffled))
    assert [set(each.nodes) for each in one] == [set(each.nodes) for each in other]
    assert [each.log_ratio for each in one] == pytest.approx([each.log_ratio for each in other])


def test_the_command_gives_the_files_ids_and_saves_lists_that_can_be_read(
    command_json, run_command, tmp_path
):
    instances = command_json("find", *FILES, "-o", tmp_path / "list.jsonl")["instances"]
    assert len(instances) == 6 and "65-784" in instances[0]["nodes"]
    scored = command_json("score", FILES[0], tmp_path / "list.jsonl")["graphs"]
    assert [s["log_probability"] for s in scored] == pytest.approx([i["log_probability"] for i in instances])

    arguments = "--nonterminal", "<Spend>", "--top", 2, "-o", tmp_path / "list.csv"
    parts = command_json("find", *FILES, *arguments)["instances"]
    rows = list(csv.DictReader((tmp_path / "list.csv").read_text().splitlines()))
    assert [row["source"] for row in rows] == [edge["source"] for part in parts for edge in part["edges"]]
    assert [len(part["external"]) for part in parts] == [2, 2]
    assert len(core.read_graphs(tmp_path / "list.csv")) == 2

    (tmp_path / "model.json").write_text(json.dumps({}))
    for wrong in (
        (tmp_path / "model.json", FILES[1]),
        (*FILES, "--overlap", 2),
        (*FILES, "--nonterminal", "Q"),
    ):
        assert run_command("find", *wrong).exit_code == 2
