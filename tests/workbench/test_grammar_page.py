"""The Grammar page against the store, without a browser."""

import math

import networkx as nx
import pytest

from workbench.pages.grammar import PAGE
from workbench.state.dataset import Dataset


@pytest.fixture
def page(visitor):
    return PAGE(visitor)


def test_changes_from_other_pages_are_undone_one_by_one(page):
    store = page.store
    page.act({"do": "move", "key": "n:a", "at": [50, 60]})
    page.hide()
    store.set_grammar(store.grammar.with_weights([0.8, 0.1, 0.1]))
    store.set_grammar(store.grammar.with_weights([0.7, 0.2, 0.1]))
    page.show()
    assert page.editor.view["rule"]["weight"] == "0.7"
    assert page.document.sketch.positions["n:a"] == (50, 60)
    for weights in (0.8, 0.1, 0.1), (0.6, 0.2, 0.2):
        page.act({"do": "undo"})
        assert store.grammar.weights == weights


def test_undo_brings_back_a_replaced_grammar_with_its_name(page):
    text = page.store.grammar_text
    page.open_example("trees.grammar")
    assert page.store.grammar_name == "trees"
    page.act({"do": "undo"})
    assert (page.store.grammar_name, page.store.grammar_text) == ("series_parallel", text)


def test_a_file_saved_on_windows_opens_like_a_clean_one(page):
    page.open_file({"Mine.GRAMMAR": "\ufeff# Zoë\r\n<S>(a) -> C(a)\r\n".encode()})
    assert (page.store.grammar_name, page.document.sketch.body) == ("Mine", "<S>(a) -> C(a)")


def test_a_grammar_file_with_a_mistake_opens_for_correction(page):
    page.open_file({"mine.grammar": b"<S>(a) -> C(a"})
    assert page.text.text == "<S>(a) -> C(a"
    assert page.text.view["error"]["excerpt"] == "<S>(a) -> C(a\n             ^"


@pytest.mark.parametrize(
    ("name", "content"), [("graphs.jsonl", b'{"nodes": []}'), ("a.grammar", b"\xff\xfe"), ("a.grammar", b"")]
)
def test_any_other_file_is_refused_by_name(page, pump, name, content):
    text = page.store.grammar_text
    with page.visitor.guard():
        page.open_file({name: content})
    pump(lambda: page.visitor.messages.all)
    assert name in page.visitor.messages.all[0]["text"]
    assert page.store.grammar_text == text


def test_a_string_grammar_is_imported(page, pump):
    page.open_file({"toy.pcfg": b"S -> 'a' S [0.25] | 'b' [0.75]"})
    pump(lambda: page.store.grammar_name == "toy")
    assert page.store.grammar.weights == (0.25, 0.75)


def test_the_likelihood_of_the_data_follows_weights_and_rules(page, pump):
    line = page.health.likelihood.label
    graphs = [nx.path_graph(2, nx.DiGraph), nx.path_graph(3, nx.DiGraph), nx.cycle_graph(3, nx.DiGraph)]
    page.store.set_data(Dataset.from_graphs("mine", graphs))
    pump(lambda: "likelihood" in line.text)
    total = -math.log(0.6**3 * 0.2)
    assert line.text == f"mine: log-likelihood −{total:.2f} over the 2 that have a probability."
    page.store.set_grammar(page.store.grammar.with_weights([0.6, 0.4, 0]))
    pump(lambda: line.text.endswith(f"up {math.log(2):.2f}."))
    page.act({"do": "label", "key": "a0", "label": "x"})
    pump(lambda: line.text == "mine: the grammar gives none of them a probability.")
    page.act({"do": "set_directed", "directed": False})
    pump(lambda: "only one of the grammar and the graphs is directed" in line.text)
    page.store.set_data(None)
    assert line.text == ""


@pytest.mark.parametrize(
    ("text", "verdict", "has_samples"),
    [
        ("<S>() -> <S>() <S>() [0.75]\n<S>() -> a", "ends only with probability 0.333", True),
        ("<S>() -> <S>() a", "No derivation ends", False),
        ("<S>() -> <S>() <S>() a [0.999999]\n<S>() ->", "ends only with probability 1 × 10⁻⁶", True),
        ("# unfinished: <S>() -> <S>(a)", "No rule is finished", False),
    ],
)
def test_health_and_samples_cope_with_runaway_grammars(page, pump, text, verdict, has_samples):
    page.load(text, "runaway")
    pump(lambda: verdict in page.health.verdict.text)
    assert (page.health.strip.count > 0) == has_samples
    assert has_samples or page.health.strip.empty_text


def test_problems_show_beside_their_rule_with_a_cure(page, pump):
    page.load("<S>() -> a\n<S>() -> <T>(a)\n<U>() ->", "flawed")
    pump(lambda: page.health.problems)
    assert [card["note"] for card in page.rules.gallery.shown["cards"]] == [
        "",
        "<T> has no rules",
        "never used",
    ]
    page.rules.gallery.selected = 1
    page.act(page.editor.view["problems"][0]["cure"]["action"])
    assert page.document.sketch.body == "<T>(a) ->"


def test_a_large_grammar_is_paged_and_checked_in_a_worker(page, pump):
    page.load("".join(f"<S>(a) -> L{number}(a) x(a, b)\n" for number in range(500)), "large")
    pump(lambda: "grammar.health" in page.jobs)
    pump(lambda: page.health.size.text == "Expected size: 2.0 nodes, 1.0 edges.")
    page.act({"do": "show", "place": 499})
    assert [card["badge"] for card in page.rules.gallery.shown["cards"]] == [str(n) for n in range(493, 501)]
    page.rules.search.value = "377"
    assert [card["badge"] for card in page.rules.gallery.shown["cards"]] == ["377", "378"]
    page.rules.gallery.selected = 1
    assert page.document.sketch.body.startswith("<S>(a) -> L377(a)")


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("<S>() -> a b\nsizes 2:0.5 3:0.5", "The sizes line cannot be followed"),
        ("<S>() -> a [1]\n<S>() -> <L>() [1e-20]\n<L>() -> <L>()", "for ever with probability 1 × 10⁻²⁰"),
    ],
)
def test_health_names_faults_that_the_chance_of_ending_would_hide(page, pump, text, verdict):
    page.store.set_grammar(text)
    pump(lambda: verdict in page.health.verdict.text)


def test_a_quoted_question_mark_stays_quoted_in_the_editor(page):
    page.store.set_grammar('<S>(a) -> ?(a) "?"(a, b)')
    items = page.editor.view["items"]
    assert (items["n:a"]["labels"][0]["label"], items["a1"]["label"]) == ("?", '"?"')
