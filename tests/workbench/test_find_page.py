import networkx as nx

import core
from workbench.pages.find import PAGE
from workbench.state.dataset import Dataset
from workbench.tasks.finding import draw_instance, search

RING = "<S>() -> edge(a, b) edge(b, a)"


def test_the_example_shows_at_once_replaces_nothing_and_keeps_its_choice(visitor, pump, reload):
    page, grammar = PAGE(visitor), visitor.store.grammar_text
    pump(lambda: "65-784" in page.replay.picture.svg)
    assert (visitor.store.grammar_text, visitor.store.dataset) == (grammar, None)
    page.table.handle({"pick": 3})
    again = PAGE(reload(visitor.store))
    pump(lambda: "95-631" in again.replay.picture.svg)
    assert again.table.selected == 3 and not again.result.mark


def test_a_list_is_marked_when_its_inputs_change_and_outlasts_a_cancelled_search(visitor, pump):
    store = visitor.store
    store.set_grammar(RING)
    store.set_data(Dataset.from_graphs("pair", [nx.DiGraph(["ab", "ba"])]))
    page = PAGE(visitor)
    pump(lambda: page.report)
    store.set_data(Dataset.from_graphs("pairs", [nx.DiGraph(["ab", "ba", "xy", "yx"])]))
    assert "current network" in page.result.mark
    page.find()
    visitor.jobs.cancel("find.search")
    pump(lambda: "find.search" not in visitor.jobs)
    assert len(page.report.findings) == 1 and page.result.mark
    page.find()
    pump(lambda: not page.result.mark)
    assert len(page.report.findings) == 2


def test_names_stay_text_and_a_hub_is_drawn_with_a_few_of_its_edges(monkeypatch):
    monkeypatch.setattr("workbench.tasks.finding.stage", lambda _: lambda done, total: None)
    network = nx.DiGraph([("<b>", "x"), ("x", "<b>"), *(("x", f"n{number}") for number in range(100))])
    network.graph["hyperedges"] = [{"label": "face", "nodes": ["<b>", "x", "n1"]}]
    grammar = core.grammar_from_text(RING)
    report = search(grammar, Dataset.from_graphs("hub", [network]))
    [around] = report.neighbourhoods
    assert (around.total, len(around.edges)) == (101, 3)
    picture = draw_instance(grammar, report.findings[0], around, True, 1, None).graph
    assert "&lt;b&gt;" in picture and "<b>" not in picture and "face" in picture
