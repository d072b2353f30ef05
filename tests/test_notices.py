import warnings

import networkx as nx
import pytest
from PIL import Image

import core
from core.notices import collected, listening, notice


def test_python_gets_a_warning_that_points_at_its_own_line():
    with pytest.warns(core.GraftworkWarning) as caught:
        notice("One.", "Two.")
    assert [(str(w.message), w.filename) for w in caught] == [("One.", __file__), ("Two.", __file__)]


def test_the_innermost_listener_hears_each_notice_once():
    heard = []
    with warnings.catch_warnings(action="error"), listening(heard.append):
        notice("Outer.", "Outer.")
        with collected() as inner:
            notice("Inner.")
        notice("Again.")
    assert (heard, inner) == (["Outer.", "Again."], ["Inner."])


def test_reading_a_folder_warns_of_what_it_passed_over(tmp_path):
    core.write_graphs([nx.path_graph(2)], tmp_path / "a.jsonl")
    (tmp_path / "b.pdf").write_text("other")
    with pytest.warns(core.GraftworkWarning, match="b.pdf"):
        core.read_graphs(tmp_path)


def test_fit_warns_of_graphs_left_out():
    grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
    graphs = [nx.path_graph(2, nx.DiGraph)] * 2 + [nx.cycle_graph(3, nx.DiGraph)]
    with pytest.warns(core.GraftworkWarning, match="out 1 "):
        core.fit(grammar, graphs)


def test_sample_warns_of_scaled_weights():
    grammar = core.grammar_from_text("<S>(a) -> x(a) [2]")
    with pytest.warns(core.GraftworkWarning, match="scaled"):
        core.sample(grammar, 1)


def test_induce_warns_of_graphs_left_out():
    graphs = [nx.complete_graph(160), *[nx.cycle_graph(3)] * 3]
    with pytest.warns(core.GraftworkWarning, match=r"Left out 1 graph \(number 1\)"):
        core.induce(graphs, core.InductionOptions(patience=1, fallback=False, seed=1))


def test_extraction_warns_of_what_it_passed_over(tmp_path):
    image = Image.new("L", (40, 40))
    image.paste(255, (5, 15, 35, 25))
    image.save(tmp_path / "bar.png")
    (tmp_path / "b.pdf").write_text("other")
    with pytest.warns(core.GraftworkWarning, match="b.pdf"):
        core.extract_graphs(tmp_path, "shock")
