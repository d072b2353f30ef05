import json
import math

import pytest

from core.formats.node_link import graph_to_record
from core.grammar.derivation import Derivation
from core.grammar.forest.occurrences import Occurrence
from core.grammar.notation import grammar_from_text
from core.graphs.canonical import canonical_key
from core.samples import examples
from tests.grammar.explain.cases import BRIDGE, bundle, graph_of, path, reference_grammar, uneven_star
from workbench.pages.parse import page as page_module
from workbench.pages.parse import recurring as recurring_module
from workbench.pages.parse.page import ParsePage
from workbench.state.dataset import Dataset
from workbench.state.workspace import sections_of
from workbench.tasks.parse.opening import open_example, open_graph
from workbench.tasks.parse.screen import Choices, describe


def record(graph):
    return graph_to_record(graph.to_networkx())


@pytest.fixture
def settle(visitor, pump):
    def wait():
        pump(lambda: not visitor.jobs.busy)
        assert visitor.messages.all == []

    return wait


@pytest.fixture
def page(visitor, settle):
    visitor.store.set_grammar(reference_grammar("series_parallel"))
    made = ParsePage(visitor)
    settle()
    return made


@pytest.fixture
def send(visitor, page, settle):
    def open_it(graph):
        visitor.open("parse", graph=record(graph))
        settle()

    return open_it


def test_a_moved_weight_changes_every_number_without_a_new_parse(visitor, page, send, settle):
    send(path(3))
    assert page.cards.result.text == "P(graph) = 0.0173, from 2 derivations"
    page.choose_occurrence(Occurrence("S", (0, 2), 0b10, 0b11))
    settle()
    packed = page._opened.packed
    for weight in 0.9, 1.0, 0.5:
        page.move_weight(0, weight)
    settle()
    sheet = page.cards.formula.sheet
    assert page._opened.packed is packed
    assert page.cards.screen.score.log_probability == pytest.approx(math.log(2 * 0.25**2 * 0.5**3))
    assert (sheet["inside"]["value"], sheet["outside"]["value"], sheet["posterior"]) == (
        "0.0625",
        "0.125",
        "0.5",
    )
    kept = json.loads(json.dumps(sections_of(visitor.store)["page.parse"], allow_nan=False))
    assert kept["weights"] == [0.5, 0.25, 0.25]
    assert kept["occurrence"] == {"nonterminal": "S", "external": [0, 2], "nodes": [1], "edges": [0, 1]}

    reloaded = ParsePage(visitor)
    settle()
    assert reloaded.cards.formula.sheet == sheet


def test_a_weight_of_zero_and_back(page, send, settle):
    send(path(2))
    page.move_weight(1, 0)
    settle()
    assert "weight is 0" in page.cards.reasons.text.text
    page.move_weight(1, 0.2)
    settle()
    assert page.cards.result.text == "P(graph) = 0.072, from 1 derivation"


def test_replay_sends_the_chosen_derivation(visitor, page, send, settle):
    send(bundle(3))
    page.cards.derivations.table._handle_msg({"pick": 1})
    settle()
    page.cards.replay.clicks += 1
    rules = visitor.take_request("derive")["rules"]
    assert tuple(rules) == page.cards.screen.derivations[1].rules
    assert canonical_key(Derivation.from_rules(visitor.store.grammar, rules).hypergraph) == canonical_key(
        bundle(3)
    )


def test_an_example_stays_only_while_the_grammar_derives_it(visitor, page, settle):
    first = page.state.graph
    page.move_weight(0, 0.7)
    page.cards.adopt.clicks += 1
    settle()
    assert visitor.store.grammar.weights == pytest.approx([0.7, 0.15, 0.15])
    assert (page.state.graph, page.state.weights) == (first, None)
    visitor.store.set_grammar(reference_grammar("trees"))
    settle()
    assert not page.state.graph["directed"]
    assert page.cards.screen.derivations


def test_a_recurring_structure_opens_in_a_graph_of_the_data(visitor, page, settle):
    graphs = BRIDGE, bundle(2), path(3)
    visitor.store.set_data(Dataset.from_graphs("three", (graph.to_networkx() for graph in graphs)))
    settle()
    assert "no rule joins the pieces" in page.cards.reasons.text.text
    page.cards.tabs.value = "recurring"
    settle()
    assert [card["note"] for card in page.recurring.gallery.shown["cards"]] == ["expected once"]
    page.recurring.least.value, page.recurring.order.value = 0, "probability"
    settle()
    cards = page.recurring.gallery.shown["cards"]
    assert (cards[0]["caption"], cards[0]["note"]) == ("β = 0.6", "expected 5 times")
    assert "the 2 that parse" in page.recurring.summary.text
    page.recurring.gallery._handle_msg({"index": 3, "open": True})
    settle()
    assert (page.state.data_index, page.state.tab, page.state.occurrence.edges) == (2, "inside", (0, 1, 2))


def test_too_hard_can_be_tried_again(visitor, page, send, settle, monkeypatch):
    visitor.store.set_grammar(reference_grammar("trees"))
    monkeypatch.setattr(page_module, "DEFAULT_BUDGET", 300)
    send(uneven_star(9))
    assert "1-separability is 9" in page.cards.reasons.text.text
    assert page.cards.result.text.startswith("P(graph) is at least")
    bound = page.cards.screen.score.at_least
    for _ in range(5):
        if page.cards.screen.log_total is None:
            page.cards.reasons.actions[0].clicks += 1
            settle()
    assert page.cards.screen.score.log_probability >= bound - 1e-9


def test_sizes_are_kept_apart_from_the_derivations_total(visitor, page, send, settle):
    rules = "<S>(a) -> [0.5]\n<S>(a) -> edge(a, b) <S>(b)\n"
    visitor.store.set_grammar(grammar_from_text(rules + "sizes 3:1"))
    send(path(2))
    assert page.cards.result.text == "P(graph) = 1, from 1 derivation"
    assert page.cards.legend.text.startswith("That is 0.125 from the rules × 8 for its size.")
    send(path(1))
    assert page.cards.result.text == "P(graph) = 0"
    assert "`sizes` line gives no share" in page.cards.legend.text


def test_recurring_structures_can_be_given_a_larger_budget(visitor, page, settle, monkeypatch):
    monkeypatch.setattr(recurring_module, "_FIRST_BUDGET", 100)
    visitor.store.set_data(Dataset.from_graphs("paths", [path(n).to_networkx() for n in (2, 12)]))
    page.cards.tabs.value = "recurring"
    settle()
    assert "Left out 1 graph too hard for the budget." in page.recurring.summary.text
    page.recurring.harder.clicks += 1
    settle()
    assert "Left out" not in page.recurring.summary.text
    assert not page.recurring.harder.visible


def test_a_directed_graph_under_an_undirected_grammar(visitor, page, send, settle):
    visitor.store.set_grammar(reference_grammar("trees"))
    send(path(2))
    page.cards.reasons.actions[0].clicks += 1
    settle()
    assert page.cards.result.text.endswith("from 2 derivations")


@pytest.mark.parametrize(
    ("text", "words"), [("", "Grammar page"), ("<S>() -> <X>()", "<X> is used but has no")]
)
def test_a_grammar_that_cannot_parse(visitor, page, settle, text, words):
    visitor.store.set_grammar(text)
    settle()
    assert words in page.cards.reasons.text.text


def screens(opened, text):
    for tab in "derivations", "inside", "origins":
        yield describe(
            opened.packed, Choices(grammar_from_text(text).weights, tab, 3, 2, None, opened.suggested, True)
        )


@pytest.mark.parametrize("example", examples("grammar"), ids=lambda example: example.file)
def test_every_bundled_grammar_opens_on_a_graph_that_it_explains(example):
    text = example.path.read_text(encoding="utf-8")
    _, opened = open_example(text, None, 10**6)
    listed, inside, origins = screens(opened, text)
    assert "data-click" in listed.tree
    assert inside.formula["posterior"] != "0"
    assert origins.origins.chances.sum(axis=1) == pytest.approx(1)


def test_the_empty_graph_and_markup_in_labels():
    text = '<S>() ->\n<S>() -> "<b>x</b>"(a) <S>()'
    for graph in {"directed": True, "nodes": [], "edges": []}, record(graph_of(("<b>x</b>", 0))):
        _, opened = open_graph(text, graph, 10**6)
        for screen in screens(opened, text):
            assert screen.count == "1 derivation"
            assert "<b>" not in screen.svg + screen.tree


def test_a_drawing_has_the_direction_and_the_labels_of_the_grammar(visitor, page, settle):
    visitor.store.set_grammar("undirected\n<S>() -> C(a) O(b) double(a, b) [0.25]\n<S>() -> C(a)")
    settle()
    page.toggle_drawing()
    editor = page.sketchpad.editor
    assert editor.view["suggestions"] == {"node": ["C", "O"], "edge": ["double"]}
    assert (editor.view["directed"], editor.view["can_undo"]) == (False, False)
    page.sketchpad.clear()
    for action in (
        {"do": "add_node"},
        {"do": "add_edge", "nodes": ["a"]},
        {"do": "label", "key": "n:a", "label": "O"},
        {"do": "label", "key": "n:b", "label": "C"},
        {"do": "label", "key": "a0", "label": "double"},
    ):
        editor._handle_msg(action)
    settle()
    assert page.cards.result.text == "P(graph) = 0.25, from 1 derivation"
