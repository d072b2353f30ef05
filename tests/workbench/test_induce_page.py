from itertools import islice

import networkx as nx

from core.grammar.classes import classes_of
from core.grammar.notation import grammar_from_text
from tests.classifying.data import chain
from workbench.pages.induce.page import InducePage
from workbench.state.dataset import Dataset
from workbench.tasks.induce import search
from workbench.tasks.induce_review import paint, review

SETTINGS = {"work": 40, "patience": 1, "seed": 1}
PATHS = Dataset.from_graphs("paths", [nx.path_graph(size, nx.DiGraph) for size in (2, 2, 3, 4) * 10])


def test_a_search_whose_worker_was_lost_goes_on_where_it_was():
    steps = list(islice(search(PATHS, None, None, SETTINGS, []), 9))
    later = list(islice(search(PATHS, None, None, SETTINGS, [step["best_length"] for step in steps[:5]]), 4))
    assert [step["text"] for step in later] == [step["text"] for step in steps[5:]]
    assert later[0]["work"] >= steps[4]["work"]
    assert steps[0]["held_out"] == 4
    assert steps[0]["validation"] < 0


def test_a_rule_is_painted_on_the_graphs_that_use_it():
    result = review("<P>(a) -> edge(a, b)\n<P>(a) -> edge(a, b) <P>(b)", PATHS, False)
    assert result.basis.startswith("500 samples against 40 graphs")
    pictures = paint(result.grammar, result.derivations, 1)
    assert [(picture.caption, picture.detail) for picture in pictures] == [
        ("graph 3", "1×"),
        ("graph 4", "2×"),
    ]
    assert all(
        "made by rule 2" in picture.svg and "made by rule 1" not in picture.svg for picture in pictures
    )


def test_the_gallery_draws_one_page_of_500_rules(visitor, pump):
    text = "".join(f"<P>(a) -> e{number}(a, b)\n" for number in range(500))
    page = InducePage(visitor)
    page.review.follow(text, PATHS, running=False)
    pump(lambda: page.review.rules.count == 500)
    page.review.rules.selected = 499
    assert [card["badge"] for card in page.review.rules.shown["cards"]] == [str(n) for n in range(493, 501)]


def test_the_chosen_rule_outlasts_new_weights_but_not_new_rules(visitor, pump):
    page, text = InducePage(visitor), "<P>(a) -> edge(a, b) [{}]\n<P>(a) -> edge(a, b) <P>({}) [0.5]"

    def follow(weight, node):
        page.review.follow(text.format(weight, node), PATHS, running=False)
        pump(lambda: "induce.review" not in visitor.jobs)

    follow(0.5, "b")
    page.review.rules.selected = 1
    follow(0.7, "b")
    assert page.review.rules.selected == 1
    follow(0.7, "a")
    assert page.review.rules.selected == -1


def test_the_page_explains_itself_and_keeps_its_search_when_the_data_change(visitor, pump):
    page = InducePage(visitor)
    page.run.step()
    assert "no graphs to learn from" in str(visitor.messages.all)
    visitor.store.set_data(Dataset.from_graphs("mixed", [nx.path_graph(3), nx.complete_graph(160)]))
    page.run.step()
    pump(lambda: page.run.count == 1)
    assert "Left out 1 graph (number 2): it has a part" in page.review.note.text
    assert not grammar_from_text(page.run.best_text).directed
    visitor.store.set_data(PATHS)
    assert (page.run.count, page.result.changes) == (1, ["data"])


def test_a_search_by_class_has_only_grammars_with_classes_and_names_unused_numbers():
    graphs = [chain(edges, "short" if edges < 3 else "long") for edges in (1, 2, 4, 5) * 3]
    for amount, graph in enumerate(graphs):
        nx.set_edge_attributes(graph, amount, "amount")
    steps = list(
        search(
            Dataset.from_graphs("chains", graphs), None, None, SETTINGS | {"by_class": True, "work": 0}, []
        )
    )
    found = [classes_of(grammar_from_text(step["grammar"])) for step in steps if "grammar" in step]
    assert found == [("short", "long")] * 2
    assert steps[0]["unmodelled"] == ["amount"]
