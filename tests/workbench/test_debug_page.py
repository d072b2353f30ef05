import csv
import json

import numpy as np
import pytest

from core.formats.mixture_file import mixture_to_text, read_mixture
from core.mixture import edits
from core.mixture.classification import classify_graphs
from core.mixture.examples import planted_mixture
from core.mixture.model import MixtureModel
from core.mixture.sampling import sample_from_mixture
from core.mixture.scoring import score_with_mixture
from core.samples import example_path
from workbench.mixtures.models import open_example
from workbench.pages.debug import PAGE
from workbench.pages.debug.page import COMPARE, RESPONSIBILITIES
from workbench.state.dataset import Dataset
from workbench.state.items import OPENED, MixtureFile
from workbench.tasks.mixture_models import parts_of

MODEL = read_mixture(example_path("mixtures/drawings.json"))


@pytest.fixture
def settle(visitor, pump):
    return lambda: pump(lambda: not visitor.jobs.busy)


@pytest.fixture
def page(visitor, settle):
    opened = PAGE(visitor)
    settle()
    return opened


def test_every_cell_of_the_confusion_matrix_lists_its_graphs_worst_first(page):
    expected = classify_graphs(MODEL, page.store.validation.graphs())
    assert page.heatmap.matrix.values.tolist() == expected.confusion.counts.tolist()
    assert len(page.list.graphs) == round(120 * (1 - expected.accuracy)) > 0
    for row, column in np.argwhere(expected.confusion.counts).tolist():
        page._pick_cell(row, column)
        assert sorted(page.list.graphs) == list(expected.confusion.members[row][column])
        assert (np.diff(expected.misfit[page.list.graphs]) <= 0).all()
    rows = list(csv.DictReader(page._list_csv(page.list.graphs).splitlines()))
    assert {(row["class"], row["predicted"]) for row in rows} == {("flag", "flag")}


def test_a_mistake_is_split_under_the_true_and_the_predicted_class(page):
    graph = page.store.validation.graph(page.list.graphs[0])
    true, predicted = page.explanation.accounts
    assert true.title == f"{graph.graph['class']} (true)" and predicted.title.endswith("(predicted)")
    for account in (true, predicted):
        (score,) = score_with_mixture(MODEL.mixture(account.class_name), [graph])
        assert account.total == pytest.approx(score.log_probability) == sum(account.subtotals.values())
    assert page.explanation.verdict.text.startswith(f"“{predicted.title}” fits better")


def test_a_responsibility_cell_opens_its_graph_under_its_component(page, settle):
    page._choose("view", RESPONSIBILITIES)
    matrix = page.heatmap.matrix
    assert matrix.values.shape == (2, 20) and matrix.values.sum(0) == pytest.approx(1)
    page._pick_cell(1, 0)
    settle()
    assert page.explanation.heading.text.startswith(matrix.columns.labels[0])
    assert page.explanation.accounts[0].title == f"component {matrix.rows.labels[1]}"


def test_two_models_are_compared_graph_by_graph(page, settle):
    damaged = MODEL.with_mixture(edits.delete_node(MODEL.mixture("kite"), 0, 0))
    page.store.add(MixtureFile("damaged", parts_of(json.loads(mixture_to_text(damaged)))), OPENED)
    page._choose("view", COMPARE)
    settle()
    gains = page.comparison.result.change.gains
    errors = page.verdicts.found.errors[np.arange(len(gains)), page.verdicts.found.actual_columns]
    changed = {page.verdicts.found.actual[g] for g in np.flatnonzero(abs(gains) > 3 * errors)}
    assert changed == {"kite"} and gains.sum() > 0
    assert page.list.graphs[0] == abs(gains).argmax()
    assert [account.title for account in page.explanation.accounts] == [
        "kite, current model",
        "kite, other model",
    ]
    assert len(page.comparison.csv().splitlines()) == 121


def test_a_model_without_classes_shows_responsibilities(page, settle):
    open_example(page.store, "mixtures/planted.json")
    settle()
    assert page.score.text == "150 graphs" and page.heatmap.matrix.values.shape == (3, 150)
    assert len(page.explanation.accounts) == 2


def test_of_many_components_only_those_in_use_are_rows(page, settle):
    mixture = planted_mixture([5] * 20)
    graphs = sample_from_mixture(mixture, 4, seed=0)
    page.store.set_data(Dataset.from_graphs("few", graphs))
    page.store.set_mixture(MixtureFile("many", (mixture_to_text(MixtureModel((mixture,))),)))
    page._choose("graphs", "training")
    settle()
    labels, owner = page.heatmap.matrix.rows.labels, str(graphs[page._members[-1]].graph["component"] + 1)
    assert len(labels) <= 6
    page._pick_cell(labels.index(owner), 3)
    settle()
    assert page.explanation.accounts[0].title == f"component {owner}"
