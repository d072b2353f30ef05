import json
from dataclasses import replace

import networkx as nx
import pytest

import core
from core.errors import InputError
from core.formats.grammar_file import read_grammar
from core.grammar.api import fit
from core.grammar.em import EMOptions
from core.grammar.notation import grammar_from_text
from core.samples import example_path
from workbench.pages.learn.page import LearnPage
from workbench.state.dataset import Dataset
from workbench.state.pages import LearnState
from workbench.tasks.learn import step_from_json

SHORTCUTS = read_grammar(example_path("shortcuts.grammar"))


@pytest.fixture
def settle(pump):
    return lambda page: pump(lambda: not (page.jobs.busy or page.run.status in ("preparing", "running")))


@pytest.fixture
def learn(visitor, settle):
    def opened(grammar=SHORTCUTS, data=None, **settings):
        visitor.store.set_grammar(grammar)
        visitor.store.set_data(data)
        visitor.store.change(LearnState, **{"iterations": 6} | settings)
        settle(page := LearnPage(visitor))
        return page

    return opened


def weights(page):
    return list(page.run.current["weights"])


def advice(page):
    return page._advice._advice


def test_one_click_samples_and_runs_the_same_em_as_the_library(visitor, settle):
    visitor.store.set_grammar(SHORTCUTS)
    visitor.store.change(LearnState, iterations=5)
    page = LearnPage(visitor)
    page.stepper.run()
    settle(page)
    store, plan = visitor.store, page.run.plan
    options = EMOptions(start="uniform", iterations=5)
    expected = fit(SHORTCUTS, store.dataset.graphs(), options, validation=store.validation.graphs())
    assert tuple(map(step_from_json, page.run.steps)) == expected.steps
    assert page._transport.status == "iteration 5, stopped at the cap"
    assert plan.truth == list(SHORTCUTS.weights)
    at_truth = fit(SHORTCUTS, store.dataset.graphs(), EMOptions(iterations=0))
    assert plan.true_log_likelihood == pytest.approx(at_truth.log_likelihoods[0])


def test_a_reload_resumes_the_run_where_it_was(learn, settle, reload):
    page = learn(start_from="random")
    for _ in range(2):
        page.stepper.step()
        settle(page)
    again = LearnPage(reload(page.store))
    assert weights(again) == weights(page)
    for each in (page, again):
        each.stepper.run()
        settle(each)
    assert json.dumps(again.run.steps) == json.dumps(page.run.steps)
    assert again.run.count == 7


def test_restarts_end_on_the_best_and_adopt_it(learn, settle):
    page = learn(restarts=3, iterations=2)
    page.stepper.run()
    settle(page)
    best = max((s for s in page.run.steps if s["state"] != "running"), key=lambda s: s["objective"])
    assert page.run.current is best
    assert page._transport.status.startswith(f"best try {best['restart'] + 1} of 4")
    assert page._likelihood.csv().count("training, try") == 12
    page._adopt_weights()
    assert page.store.grammar.weights == best["weights"]
    assert not page.run.stale


def test_an_edit_reuses_the_forest_and_a_frozen_weight_stays(learn, settle):
    page = learn()
    forests = page.run.parsed.parsed
    page.run.set_weight(0, 0.6)
    page.run.toggle_frozen(0)
    settle(page)
    assert weights(page) == pytest.approx([0.6, 0.1, 0.1, 0.1, 0.1])
    assert page.run.parsed.parsed is forests
    page.stepper.run()
    settle(page)
    assert (weights(page)[0], sum(weights(page))) == pytest.approx((0.6, 1))
    assert weights(page)[1] != pytest.approx(0.1)
    with pytest.raises(InputError, match="more than 1"):
        page.run.set_weight(1, 0.5)


def test_weights_that_rule_out_every_graph_lose_nothing(learn, settle):
    page = learn()
    page.stepper.run()
    settle(page)
    page.run.set_weight(0, 0)
    settle(page)
    assert page.run.count == 7
    assert "nothing to fit" in page.visitor.messages.all[-1]["text"]


def test_e_and_m_steps_alternate_forwards_and_back(learn, settle):
    page, seen = learn(halves=True), []
    for move in ("step", "step", "step", "back", "back", "back"):
        getattr(page.stepper, move)()
        settle(page)
        seen.append((page._transport.position, page._transport.status.removeprefix("iteration ")))
    forwards = [(1, "1, E step"), (2, "1, M step"), (3, "2, E step")]
    assert seen == [*forwards, *forwards[1::-1], (0, "0, the start")]
    page.stepper.seek(1)
    settle(page)
    assert page._graphs._figures.counts.sum(axis=0) == pytest.approx(page.run.current["counts"])


def test_a_change_elsewhere_marks_the_run_out_of_date(learn, settle):
    page = learn()
    page.stepper.run()
    settle(page)
    page.hide()
    page.store.set_grammar(page.store.grammar_text + "<S>(a, b) -> spurious(a, b)\n")
    page.show()
    assert page.stale_bar.text.text == "Out of date: this result is not from the current rules."
    assert (page.run.count, page._adopt.disabled) == (7, True)
    old = page.run.key
    page.remedies()["Start again"]()
    settle(page)
    assert (page.run.count, page.stale_bar.view.visible, len(page.store.found(old).steps)) == (1, False, 7)
    assert page.run.plan.truth == [*SHORTCUTS.weights, 0]


def test_skipped_graphs_are_listed_with_the_reason(learn, pump):
    graphs = [nx.DiGraph([(0, 1)]), nx.DiGraph([(0, 1, {"label": "odd"})], name="=1+1")]
    page = learn(data=Dataset.from_graphs("two", graphs))
    assert page._note.text == "over 1 of 2 graphs"
    assert page._graphs._name.text == "=1+1"  # The worst fit comes first.
    pump(lambda: page._graphs.has_p_values)
    page._graphs._only.value = "Skipped"
    (_, row) = page._graphs.csv().splitlines()
    assert row == '\'=1+1,2,,0.0,impossible,"no rule makes an edge labelled ""odd"""'


def test_the_worst_fit_is_the_odd_graph_and_not_the_largest(learn, pump, settle):
    paths = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b)\n<S>(a) -> odd(a, b) <S>(b)\n<S>(a) ->")
    graphs = [nx.path_graph(size, nx.DiGraph) for size in (2, 3, 4, 30) * 5]
    graphs.append(nx.DiGraph([(0, 1, {"label": "odd"})], name="small and odd"))
    page = learn(paths, data=Dataset.from_graphs("paths", graphs))
    page.stepper.run()
    settle(page)
    pump(lambda: page._graphs.has_p_values)
    first, second = (row.split(",") for row in page._graphs.csv().splitlines()[1:3])
    assert (first[0], page._graphs._name.text) == ("small and odd", "small and odd")
    assert float(first[3]) < 0.02 and float(second[3]) == pytest.approx(1)
    page.run.adopt()
    assert all(own.in_training for own in core.find_outliers(page.store.grammar, graphs, samples=100))


def test_data_that_do_not_suit_the_grammar_offer_a_way_out(learn, settle):
    page = learn(data=Dataset.from_graphs("paths", [nx.path_graph(3)]))
    mismatch = page._advice._mismatch
    assert (mismatch.view.visible, mismatch.button.label) == (True, "Make the grammar undirected")
    page.store.set_grammar(replace(SHORTCUTS, directed=False))
    settle(page)
    assert (mismatch.view.visible, page.run.count) == (False, 1)
    page.store.set_data(Dataset.from_graphs("clique", [nx.complete_graph(4)]))
    settle(page)
    assert "no graph has a probability" in advice(page).text
    advice(page).action()
    settle(page)
    assert page.run.plan.graphs_used == 200


def test_cancelling_and_an_empty_grammar_leave_the_page_usable(visitor, settle):
    page = LearnPage(visitor)
    visitor.jobs.cancel("learn.prepare")
    assert advice(page).text == "Cancelled. Press Run to try again."
    page.stepper.run()
    settle(page)
    assert page._transport.status == "iteration 2, converged"
    visitor.store.set_grammar("")
    page.stepper.reset()
    assert "no rules" in advice(page).text
    assert page.run.stale


def test_500_rules_are_listed_a_page_at_a_time(learn):
    page = learn(grammar_from_text("\n".join(f"<S>(a) -> label{n}(a)" for n in range(500))))
    page._rules._handle_msg({"turn": 8})
    assert page._rules.listed == list(range(480, 500))
    assert len(page._rules.figures) == 20
    assert page._weights_title.text.startswith("Weights of the listed rules")


def test_the_table_and_the_true_line_follow_sizes_and_numbers(learn, settle):
    rules = "<S>(a) -> wire(a, b) <S>(b) [0.7]\n<S>(a) -> [0.3]\nsizes 3:0.5 any:0.5\n"
    true = grammar_from_text(rules + "number wire.amount normal(5, 2)")
    page = learn(true)
    graphs = page.store.dataset.graphs()
    page.stepper.run()
    settle(page)
    assert sum(page._graphs._figures.log_probabilities) == pytest.approx(page.run.current["log_likelihood"])
    page.store.set_grammar(rules + "number wire.amount normal(0, 1)")
    assert page.run.result.changes == ["sizes or numbers"]
    page.run.start_over()
    settle(page)
    at_truth = fit(true, graphs, EMOptions(iterations=0)).log_likelihood
    assert page.run.plan.true_log_likelihood == pytest.approx(at_truth)


def test_a_weight_that_rules_out_most_graphs_is_turned_down(learn, settle):
    paths = Dataset.from_graphs("paths", [nx.path_graph(n, nx.DiGraph) for n in (1, 2, 3)])
    page = learn(grammar_from_text("<S>(a) -> edge(a, b) <S>(b)\n<S>(a) ->"), paths)
    page.run.set_weight(0, 0)
    settle(page)
    assert weights(page) == [0.5, 0.5]
    assert "more than half" in page.visitor.messages.all[-1]["text"]


def test_the_page_stops_where_fit_does(learn):
    options = learn(iterations=None).run.plan.options
    assert (options.iterations, options.tolerance) == (EMOptions().iterations, EMOptions().tolerance)
