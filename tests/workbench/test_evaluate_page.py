import json

import pytest

from core.mixture.examples import line_drawings
from core.samples import examples
from workbench.pages.evaluate import PAGE
from workbench.pages.evaluate.page import EXAMPLE
from workbench.pages.evaluate.report import EvaluationReport
from workbench.state.dataset import Dataset
from workbench.state.pages import EvaluateState
from workbench.tasks.data import read_example
from workbench.tasks.evaluation import evaluation_steps

OPTIONS = {"splits": 2, "sizes": 2, "per_class": 4, "matchers": ["bipartite"], "tune_mixture": False}


def evaluate_data(data, test, options):
    [step] = evaluation_steps(data, test, options)
    return step["report"], Dataset("", tuple(step["lines"]))


@pytest.fixture(scope="module")
def result():
    return evaluate_data(
        read_example(next(example for example in examples() if example.file == EXAMPLE)), None, OPTIONS
    )


@pytest.mark.parametrize("method", ["mixture", "nn-bipartite", "np-bipartite"])
def test_every_cell_leads_to_graphs_of_its_classes(result, method):
    report = EvaluationReport(json.loads(json.dumps(result[0], allow_nan=False)), result[1], method)

    def classes(listing):
        return [report.graphs.graph(graph).graph["class"] for graph, *_ in listing.entries]

    assert report.description == "Line drawings (training): 24 of 240 graphs, 2 splits"
    confusion, distances = report.confusion(), report.distances()
    assert confusion.values.trace() / 12 == pytest.approx(report.outcome["figures"]["accuracy"])
    for row, actual in enumerate(confusion.rows.labels):
        for column, count in enumerate(confusion.values[row]):
            assert set(classes(report.confused(row, column))) == ({actual} if count else set())
        for column, other in enumerate(distances.columns.labels):
            assert classes(report.compared(row, column))[:2] == [distances.rows.labels[row], other]
    opinions = report.opinions(report.level["tests"][0][0])
    for name, (_, note, _) in list(zip(classes(opinions), opinions.entries, strict=True))[1:]:
        assert f" {name}, by" in note


def test_a_result_outlives_its_inputs_and_is_marked(visitor, pump, reload):
    visitor.store.change(EvaluateState, splits=1, sizes=1, per_class=3, matcher="bipartite")
    page = PAGE(visitor)
    pump(lambda: page.run.status == "finished")
    assert page.result.mark == ""
    visitor.store.set_data(Dataset.from_graphs("other", line_drawings(2)))
    page.test_on.value = "the held-out graphs"
    for shown in page, PAGE(reload(visitor.store)):
        assert shown.status.text.startswith("Line drawings")
        assert shown.result.changes == ["data", "test graphs"]
    page.evaluate()
    assert "no held-out graphs" in page.mismatch.message.text
    page.run.bring_back()
    assert (page.result.mark, page.test_on.value, len(visitor.store.dataset)) == (
        "",
        "a third of each class",
        240,
    )


def test_held_out_graphs_are_numbered_after_the_training_graphs():
    training, test = (Dataset.from_graphs("d", line_drawings(3, seed=seed)[:6]) for seed in (0, 1))
    report = EvaluationReport(*evaluate_data(training, test, OPTIONS))
    assert [report.graphs.lines[g] for g in report.level["tests"][0]] == list(test.lines)


def test_the_button_stops_a_run_and_the_page_then_says_what_to_do(visitor):
    page = PAGE(visitor)
    assert (page.start.label, page.status.text) == ("Stop", "Evaluating Line drawings (training)…")
    page.start.param.trigger("clicks")
    assert (page.start.label, visitor.runner.activity) == ("Evaluate", [])
    assert page.status.text.startswith("Choose graphs with classes")
    assert page.state.per_class == 6
    visitor.store.set_data(Dataset.from_graphs("other", line_drawings(2)))
    assert page.state.per_class == 12
