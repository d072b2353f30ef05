import csv
import io

import networkx as nx
import pytest

from core.grammar.derivation import Derivation
from core.grammar.sampling import Sampler
from workbench.pages.derive.page import DerivePage
from workbench.pages.samples.page import SamplesPage
from workbench.state.dataset import Dataset
from workbench.state.pages import SamplesState
from workbench.tasks.sketches import thumbnails


def test_steps_are_kept_and_a_different_choice_replaces_the_rest(visitor):
    page = DerivePage(visitor)
    player = page.player
    player.apply(1)
    player.choose(2)
    player.apply(0)
    player.apply(0)
    player.seek(1)
    player.apply(0)
    assert (page.state.steps, page.state.position) == (((0, 1), (2, 0), (1, 0)), 2)
    assert DerivePage(visitor).player.stage == player.stage
    player.apply(2)
    assert (page.state.steps, page.state.position) == (((0, 1), (2, 0), (1, 2)), 3)


def test_a_grammar_edit_keeps_the_steps_that_still_fit(visitor):
    page, store = DerivePage(visitor), visitor.store
    for rule in (1, 0, 2):
        page.player.apply(rule)
    store.set_grammar(store.grammar.with_weights([0.5, 0.25, 0.25]))
    assert (page._probability.text, page._product.text) == ("0.0312", "= 0.25² × 0.5")
    store.set_grammar("\n".join(store.grammar_text.splitlines()[:-1]))
    assert (page.state.steps, page.result.changes) == (((0, 1), (1, 0), (2, 2)), ["grammar"])
    page.remedies()["Use the current grammar"]()
    assert (page.state.steps, page.result.changes) == (((0, 1), (1, 0)), [])
    store.set_grammar("")
    page._reset()
    assert (page._graph.svg, page._transport.can_run) == ("", False)


def test_a_large_replay_is_drawn_in_a_worker(visitor, pump):
    page = DerivePage(visitor)
    rules = Sampler(visitor.store.grammar, nodes=80, seed=0).draw_rules()
    visitor.open("derive", rules=rules, grammar=visitor.store.source(visitor.store.version).id)
    assert (page.player.position, page.player.playing) == (0, True)
    page.player.finish()
    pump(lambda: not visitor.jobs.busy)
    assert page.player.stage.rules == tuple(rules)
    assert page._graph.svg.count('class="gw-node"') == 80


def test_a_finished_derivation_counts_its_rules_and_can_be_explained(visitor):
    page = DerivePage(visitor)
    for rule in (1, 0, 0):
        page.player.apply(rule)
    shown = [(card["badge"], card["caption"]) for card in page._rules.shown["cards"]]
    assert shown == [("1", "used 2 times"), ("2", "used once")]
    page._open_parse()
    graph = visitor.take_request("parse")["graph"]
    assert [(edge["source"], edge["target"]) for edge in graph["edges"]] == [(0, 2), (2, 1)]


def test_a_derivation_that_cannot_finish_says_so(visitor, pump):
    visitor.store.set_grammar("<S>(a) -> x(a, b) <S>(b)")
    DerivePage(visitor).player.run()
    pump(lambda: visitor.messages.all)
    assert "can never finish" in visitor.messages.all[0]["text"]


def frequencies(page, pump):
    pump(lambda: not page.jobs.busy)
    return list(csv.DictReader(io.StringIO(page._frequencies())))


def test_distinct_graphs_stand_beside_their_exact_probabilities(visitor, pump):
    page = SamplesPage(visitor)
    rows = frequencies(page, pump)
    assert sum(int(row["times"]) for row in rows) == 200
    assert [float(row["exact"]) for row in rows[:3]] == pytest.approx([0.6, 0.072, 0.072])
    assert sum(b.observed for b in page.batch.by_nodes) == 200
    two_nodes = (1 - (1 - 4 * 0.2 * 0.6) ** 0.5) / (2 * 0.2)
    assert page.batch.by_nodes[0].expected == pytest.approx(200 * two_nodes)
    page._open(7)
    replayed = Derivation.from_rules(visitor.store.grammar, visitor.take_request("derive")["rules"])
    assert sorted(replayed.to_networkx().edges) == sorted(page.batch.graphs.graph(7).edges)


def test_an_exact_size_conditions_the_probabilities(visitor, pump):
    visitor.store.set_grammar("undirected\n<T>(r) -> [0.55]\n<T>(r) -> edge(r, c) <T>(c) <T>(r)")
    visitor.store.change(SamplesState, sized=True, nodes=4)
    page = SamplesPage(visitor)
    # Of the five plane trees with four nodes, three are paths and two are stars.
    assert [float(row["exact"]) for row in frequencies(page, pump)] == pytest.approx([3 / 5, 2 / 5])
    assert page.batch.graphs.generator is None
    page._nodes.value = 0
    pump(lambda: page.batch is None)
    assert page._all.gallery.empty_text == "This grammar makes no graph with exactly 0 nodes. Try 1."


def test_only_a_large_thumbnail_loses_its_arrowheads():
    paths = Dataset.from_graphs("paths", [nx.path_graph(nodes, nx.DiGraph) for nodes in (5, 150)])
    shapes = [(svg.count("<rect"), svg.count("<path"), svg.count("<polygon")) for svg in thumbnails(paths)]
    assert shapes == [(5, 4, 4), (150, 149, 0)]
