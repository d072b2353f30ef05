import math
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from core.errors import InputError
from core.formats.mixture_file import read_mixture
from core.mixture.correspondences import correspond
from core.samples import example_path
from workbench.mixtures.models import open_example
from workbench.pages.correspondences import PAGE
from workbench.pages.correspondences.page import toggled
from workbench.pages.mixture import PAGE as MIXTURE_PAGE
from workbench.state.dataset import Dataset
from workbench.state.pages import CorrespondencesState, MixtureState
from workbench.tasks.correspondences import bias_paths
from workbench.tasks.mixture_views import find_graph

MODEL = read_mixture(example_path("mixtures/drawings.json"))


@pytest.fixture
def settle(visitor, pump):
    return lambda: pump(lambda: not visitor.jobs.busy)


@pytest.fixture
def page(visitor, settle):
    opened = PAGE(visitor)
    settle()
    return opened


def shown_matrix(page):
    return np.nan_to_num(page.heatmap.matrix.values)


@pytest.mark.parametrize("method", ["exact", "beam", "slides", "best"])
def test_each_method_shows_the_librarys_numbers_under_pins(page, settle, method):
    page.receive(graph=3, graphs="validation", class_name="envelope", method=method)
    settle()
    for cell, forbid in [((0, 1), False), ((1, 0), True)]:
        page._mark(*cell, forbid=forbid)
        settle()
    options = {"method": method, "pinned": [(0, 1)], "forbidden": [(1, 0)], "runs": 16}
    expected = correspond(MODEL.mixture("envelope"), 0, page.store.validation.graph(3), **options)
    assert page.found.score == expected.score
    assert shown_matrix(page) == pytest.approx(expected.matrix)
    assert sum(term.value for term in page.found.terms) == pytest.approx(expected.score.log_probability)
    assert page.remark.text.startswith("Without the pins")
    page._turn(1)
    assert page.state.pinned == page.state.forbidden == ()


@pytest.mark.parametrize("method", ["beam", "slides"])
def test_stepping_conditions_the_matrix_until_it_is_one_correspondence(page, settle, method):
    page.receive(graph=0, class_name="kite", method=method)
    settle()
    while page.player.transport.can_step:
        page.player.step()
        settle()
        assert all(shown_matrix(page)[cell] == pytest.approx(1) for cell, _ in page.found.draw if cell)
    assert set(shown_matrix(page).round(9).ravel()) == {0, 1}
    assert page.narration.text.endswith("The draw ends here.")


def test_pins_that_nothing_obeys_are_explained(page, settle):
    open_example(page.store, "mixtures/bias.json")
    page.store.set_data(Dataset.from_graphs("one", [nx.empty_graph(1)]))
    settle()
    assert page.found.score.log_probability == pytest.approx(math.log(0.44))
    page._mark(2, 0, forbid=False)
    settle()
    assert page.headline.text == "P = 0" and "with these pins" in page.remark.text


def test_a_large_graph_is_sampled_instead_of_listed(page, settle):
    ring = nx.cycle_graph(30)
    for name in "xy":
        nx.set_node_attributes(ring, 0.5, name)
    page.store.set_data(Dataset.from_graphs("ring", [ring]))
    settle()
    assert page.found.method == "beam" and "too many correspondences" in page.remark.text


def test_any_step_of_a_run_can_be_inspected(visitor, settle):
    visitor.store.change(MixtureState, options={"components": 1})
    learning = MIXTURE_PAGE(visitor)
    for _ in range(2):
        learning.run.step()
        settle()
    page, scores = PAGE(visitor), []
    for step in (0, 1, None):
        page.receive(graph=0, step=step)
        settle()
        scores.append(page.found.score)
    assert scores[0] != scores[1] == scores[2]


def test_a_pin_replaces_its_nodes_last_but_many_nodes_can_be_external():
    choices, corner = CorrespondencesState(), (2, 2)
    for cell in [(0, 0), (0, 1), (2, 0), (1, 2)]:
        choices = replace(choices, **toggled(choices, cell, corner, forbid=False))
    assert choices.pinned == ((0, 1), (2, 0), (1, 2))
    assert toggled(choices, (2, 1), corner, forbid=False)["pinned"] == ((2, 0), (1, 2), (2, 1))
    assert toggled(choices, (0, 1), corner, forbid=False)["pinned"] == ((2, 0), (1, 2))


def test_graphs_are_found_by_number_name_file_or_part():
    dataset = Dataset.from_graphs("letters", [nx.Graph(name=name) for name in ("AP1_10", "AP1_1", "Zoë")])
    assert [find_graph(dataset, text) for text in ("3", "ap1_1", "AP1_1.gxl", "oë")] == [2, 1, 1, 2]
    with pytest.raises(InputError, match="a number from 1 to 3"):
        find_graph(dataset, "4")


def test_the_demonstration_shows_the_bias():
    paths = bias_paths((0.8, 0.6))
    assert paths["summed"][-1] + paths["best"][-1] == pytest.approx([0.8, 0.6, 0.92, 0.48], abs=0.01)
