import json

import networkx as nx

from core.grammar.sampling import Sampler
from workbench.app.export_menu import ExportMenu
from workbench.pages.derive.page import DerivePage
from workbench.state.dataset import Dataset
from workbench.widgets.style_editor import StyleEditor


def opened(visitor):
    applied = []
    editor = StyleEditor(visitor, applied.append)
    editor.open()
    return editor


def test_it_lists_the_labels_of_the_grammar_and_the_data(visitor):
    visitor.store.set_grammar("<S>() -> bank(a) cash(a, b)")
    visitor.store.set_data(Dataset.from_graphs("paths", [nx.DiGraph([(0, 1, {"label": "<b>"})])]))
    assert list(opened(visitor).label.options) == ["node bank", "edge <b>", "edge cash"]
    visitor.store.set_grammar("")
    visitor.store.set_data(None)
    assert list(opened(visitor).label.options) == ["edge edge"]


def test_each_label_keeps_its_own_look_and_only_what_differs_is_stored(visitor):
    visitor.store.set_grammar("<S>() -> bank(a) cash(a, b)")
    editor = opened(visitor)
    editor.settings["shape"].value = "square"
    editor.label.value = ("edges", "cash")
    editor.settings["lines"].value = 2
    editor.unwritten.value = True
    assert editor.style == {
        "base": "auto",
        "nodes": {"bank": {"shape": "square"}},
        "edges": {"cash": {"lines": 2, "text": ""}},
    }
    assert editor.preview.svg.count("<path") == 2 and ">cash<" not in editor.preview.svg
    editor._clear()
    editor.label.value = ("nodes", "bank")
    assert editor.settings["shape"].value == "square"
    editor.like.value = "N"
    assert editor.style["nodes"] == {"bank": "N"}
    editor._clear()
    assert editor.style == visitor.store.style == "auto"


def test_a_file_keeps_its_own_colours_and_a_bad_one_changes_nothing(visitor):
    editor, style = opened(visitor), {"edges": {"edge": {"colour": "#123456"}}}
    editor._open_file({"mine.json": json.dumps(style).encode("utf-8-sig")})
    editor.settings["dashed"].value = True
    wanted = {"edge": {"colour": "#123456", "dashed": True}}
    assert editor.style["edges"] == wanted
    editor._open_file({"bad.json": b'{"edges": {"edge": {"lines": 7}}}'})
    assert editor.style["edges"] == wanted
    assert "bad.json" in editor._note.text and "1, 2 or 3" in editor._note.text


def test_an_export_has_the_style_and_an_unfinished_graphs_boxes(visitor, pump):
    visitor.store.style = {"edges": {"edge": {"colour": "#123456"}}}
    page, saved = DerivePage(visitor), []
    for rule in (1, 0):
        page.player.apply(rule)
    menu = ExportMenu(visitor, lambda _, text: saved.append(text))
    menu._subject.value = "derived graph"
    menu._export()
    pump(lambda: saved)
    assert saved[0].count('class="gw-box"') == 1 and "#123456" in saved[0]


def test_a_replay_keeps_its_samples_numbers(visitor, reload):
    visitor.store.set_grammar("number wire.amount normal(500, 100)\n<S>(a, b) -> wire(a, b)")
    sample, page = Sampler(visitor.store.grammar, seed=3).draw(), DerivePage(visitor)
    item = visitor.store.source(visitor.store.version).id
    visitor.open("derive", rules=sample.rules, seed=sample.seed, grammar=item)
    page.player.finish()
    assert page.player.stage.hypergraph == sample.hypergraph
    assert DerivePage(reload(visitor.store)).player.stage.hypergraph == sample.hypergraph
