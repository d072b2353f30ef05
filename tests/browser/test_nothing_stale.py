"""A result stands beside the inputs that made it, or is marked."""

import json
import re

import networkx as nx
from playwright.sync_api import expect

from core.mixture.examples import line_drawings
from tests.browser.drawing import grammar_text
from tests.browser.harness import choose, chosen, downloaded, go_to, upload
from tests.browser.steps import cards, enter, mark, press, reload, saved_graphs, shows, type_grammar


def paths(*sizes):
    return [nx.path_graph(size, nx.DiGraph) for size in sizes]


def test_explain_and_why_not_use_the_weights_on_show(visit, tmp_path):
    page = visit("learn")
    upload(page, "Upload", saved_graphs(tmp_path / "paths.jsonl", paths(2, 3)))
    shows(page, "over 2 graphs")
    press(page, "Run")
    shows(page, "converged")
    # Three edge rules and one series rule give the weights 3/4 and 1/4.
    page.get_by_role("cell", name="0.141", exact=True).click()
    press(page, "Explain")
    shows(page, "P(graph) = 0.141")
    expect(mark(page)).to_contain_text("at iteration")
    reload(page)
    shows(page, "P(graph) = 0.141")
    press(page, "Use the current grammar")
    shows(page, "P(graph) = 0.072")
    expect(mark(page)).to_have_count(0)

    go_to(page, "Learn")
    bundle = nx.MultiDiGraph([(0, 1), (0, 1)], name="bundle")
    upload(page, "Upload", saved_graphs(tmp_path / "more.jsonl", [*paths(2, 3), bundle]))
    shows(page, "over 3 graphs")
    enter(page, "Weight of rule 3", "0")
    page.get_by_role("cell", name="bundle").click()
    press(page, "Why not?")
    shows(page, "weight is 0")


def test_evaluate_marks_its_table_when_the_filter_or_the_test_graphs_change(visit, tmp_path):
    page = visit("data")
    upload(page, "Drop files", saved_graphs(tmp_path / "two.jsonl", line_drawings(4)[:8]))
    shows(page, "8 undirected graphs")
    go_to(page, "Evaluate")
    expect(page.get_by_text("Confusion: Mixture")).to_be_visible(timeout=600_000)
    expect(mark(page)).to_have_count(0)
    choose(page, "Test on", "the held-out graphs")
    expect(mark(page)).to_contain_text("not from the current test graphs")
    choose(page, "Test on", "a third")
    expect(mark(page)).to_have_count(0)

    go_to(page, "Data")
    enter(page, "Name contains", "house")
    shows(page, "Graphs (4)")
    go_to(page, "Evaluate")
    expect(mark(page)).to_contain_text("not from the current data")
    reload(page)
    shows(page, "Confusion: Mixture")
    press(page, "Bring back its inputs")
    expect(chosen(page, "Data")).to_have_text("two.jsonl")
    expect(mark(page)).to_have_count(0)


def test_parse_names_the_data_of_its_graph_and_marks_them_when_they_are_replaced(visit, tmp_path):
    page = visit("parse")
    upload(page, "Upload", saved_graphs(tmp_path / "first.jsonl", paths(2, 3)))
    shows(page, "Graph 1 of first.jsonl")
    enter(page, "Graph", "2")
    shows(page, "P(graph) = 0.072")
    go_to(page, "Data")
    upload(page, "Drop files", saved_graphs(tmp_path / "second.jsonl", paths(4)))
    expect(page.locator("[data-chip=data]")).to_contain_text("second.jsonl")
    go_to(page, "Parse")
    shows(page, "Graph 2 of first.jsonl")
    expect(mark(page)).to_contain_text("not from the current data")
    press(page, "Parse a graph of the current data")
    shows(page, "Graph 1 of second.jsonl")
    expect(mark(page)).to_have_count(0)


def test_nothing_uses_the_previous_grammar_while_the_text_has_a_mistake(visit):
    page = visit("samples")
    shows(page, "200 samples of")
    go_to(page, "Grammar")
    shows(page, "A derivation always ends")
    type_grammar(page, "<T>(a) -> x(a")
    shows(page, "so there is nothing to check")
    expect(page.get_by_text("A derivation always ends")).to_have_count(0)
    expect(cards(page, "Samples")).to_have_count(0)
    go_to(page, "Samples")
    shows(page, "has a mistake on line 1")
    expect(page.get_by_role("button", name="Download")).to_be_disabled()

    press(page, "Export")
    choose(page, "What", "All rules")
    press(page, "Save the file")
    expect(error := page.locator(".toast-error")).to_contain_text("has a mistake on line 1")
    press(page, "Done")
    go_to(page, "Grammar")
    expect(error).to_have_count(0)


def test_an_error_goes_when_its_cause_does(visit):
    page = visit("induce")
    press(page, "Run")
    expect(error := page.locator(".toast-error")).to_contain_text("no graphs to learn from")
    choose(page, "Data", "New samples")
    expect(error).to_have_count(0)


def test_a_derivation_follows_its_rules_when_they_move(visit):
    page = visit("derive")
    for step, rule in enumerate((1, 0, 0), 1):
        cards(page, "Rules to apply").nth(rule).click()
        shows(page, f"step {step} of {step}")
    go_to(page, "Grammar")
    before = grammar_text(page).input_value()
    cards(page, "Rules").nth(2).click()
    expect(page.locator(".gw-number")).to_have_text("Rule 3")
    page.get_by_role("button", name=re.compile("Move.*up", re.I)).click()
    expect(grammar_text(page)).not_to_have_value(before)
    go_to(page, "Derive")
    shows(page, "Finished graph: 3 nodes, 2 edges")
    expect(mark(page)).to_have_count(0)

    go_to(page, "Grammar")
    type_grammar(page, "<S>(a, b) -> edge(a, b)\n", 1)
    go_to(page, "Derive")
    shows(page, "Finished graph: 3 nodes, 2 edges")
    expect(mark(page)).to_contain_text("not from the current grammar")


def test_a_label_column_is_moved_and_none_removes_it(visit, tmp_path):
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, {0: {"label": "x", "element": "C"}, 1: {"label": "y", "element": "O"}})
    page = visit("data")
    upload(page, "Drop files", saved_graphs(tmp_path / "one.jsonl", [graph]))
    shows(page, "1 undirected graph")
    for number, (column, node) in enumerate([("element", {"label": "C"}), ("(none)", {"element": "C"})]):
        go_to(page, "Data")
        choose(page, "Node label", column)
        expect(page.locator("[data-chip=data]")).to_contain_text("prepared" + " (2)" * number)
        go_to(page, "Library")
        assert json.loads(downloaded(page, "Download"))["nodes"][0] == {"id": 0} | node


def test_a_typed_name_comes_before_a_number(visit, tmp_path):
    graphs = line_drawings(4)[:3]
    for graph, name in zip(graphs, "312", strict=True):
        graph.name = name
    page = visit("correspondences")
    upload(page, "Upload", saved_graphs(tmp_path / "named.jsonl", graphs))
    shows(page, "3, of class")
    enter(page, "Number or name", "2")
    shows(page, "2, of class")
    enter(page, "Number or name", "#2")
    shows(page, "1, of class")
