import json

import networkx as nx
import pytest

from core.errors import InputError
from core.formats.mixture_file import mixture_to_text
from core.mixture.examples import line_drawings, planted_mixture
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.plan import plan_learning
from core.mixture.learning.running import run_plan
from core.mixture.model import MixtureModel
from tests.mixture.datasets import flows
from workbench.pages.mixture import PAGE
from workbench.state.dataset import Dataset
from workbench.state.pages import MixtureState
from workbench.tasks.mixture_learning import Edit, parts_at
from workbench.tasks.mixture_models import document_of, model_of, read_model
from workbench.widgets.controls import select
from workbench.widgets.menu import Menu

TRAINING, HELD_OUT = (line_drawings(16, seed=seed)[:32] for seed in (0, 1))
ITERATIONS = 12


@pytest.fixture
def settle(pump):
    return lambda page: pump(lambda: not (page.jobs.busy or page.run.running))


@pytest.fixture
def page(visitor, settle):
    visitor.store.set_data(Dataset.from_graphs("mine", TRAINING), Dataset.from_graphs("held out", HELD_OUT))
    visitor.store.change(MixtureState, options={"iterations": ITERATIONS})
    settle(opened := PAGE(visitor))
    return opened


def take_steps(page, settle, count):
    for _ in range(count):
        page.run.step()
        settle(page)


def shown(page):
    return model_of(parts_at(page.run.steps, page.run.position))


def test_it_opens_on_a_model_with_samples_beside_real_graphs(visitor, settle):
    settle(page := PAGE(visitor))
    assert (page.classes.count, page.samples.count, page.real.count) == (6, 4, 40)
    page.classes.selected = 4
    settle(page)
    assert page.model.mixture.class_name == "arrow" and page.picture.svg.count("· weight") == 2
    assert page.attributes.summary.text == "Learns structure, node.x, node.y"


def test_a_run_learns_what_the_library_does_and_plots_it(page, settle):
    page.run.run()
    settle(page)
    expected = run_plan(plan_learning(TRAINING, LearningOptions(iterations=ITERATIONS), validation=HELD_OUT))
    assert document_of(page.store.mixture.parts) == json.loads(mixture_to_text(expected.model))
    training, validation = page.curves.likelihood._curves
    trace = expected.traces[0]
    assert training.ys[: len(trace)] == pytest.approx([step.log_likelihood / 16 for step in trace])
    assert validation.ys[0] == pytest.approx(trace[0].validation_log_likelihood / 16)
    assert (
        page.curves.message._marks.data["name"]
        == [step.move.description for step in trace if step.move]
        != []
    )

    page.run.seek(0)
    settle(page)
    assert tuple(page.model.mixture.component_sizes) == trace[0].component_sizes
    assert document_of(page.store.mixture.parts) == json.loads(mixture_to_text(shown(page)))


def test_a_paused_run_goes_on_after_a_reload(page, settle, reload):
    take_steps(page, settle, 2)
    returned = reload(page.store)
    settle(again := PAGE(returned))
    for each in (page, again):
        take_steps(each, settle, 1)
    assert again.run.count == 3 and again.store.mixture.parts == page.store.mixture.parts


def test_learning_resumes_from_edits(page, settle):
    take_steps(page, settle, 3)
    before = shown(page).mixtures[0].components[0]
    page.editor.choose("0,1")
    page.editor._remove()
    settle(page)
    page.editor.choose("0,0")
    page.editor._value.value = "0.01"
    page.editor._set()
    settle(page)
    edited = shown(page).mixtures[0].components[0]
    assert edited.node_ids == (0, *before.node_ids[2:]) and edited.presence[0] == 0.01
    assert page.run.describe() == "step 4: set presence of node 1 of component 1 to 0.01"
    take_steps(page, settle, 1)
    resumed = shown(page).mixtures[0].components[0]
    assert resumed.node_ids == edited.node_ids and resumed.presence[0] > 0.01
    first, second = (item for item in page.store.library.entries() if item.origin.action == "edited")
    assert second.origin.inputs["mixture"].id == first.id
    original = page.store.found(first.origin.inputs["mixture"].id)
    assert model_of(original.parts).mixtures[0].components[0].node_ids == before.node_ids


def test_bad_edits_name_their_cause(page):
    page.editor.choose("0,0")
    page.editor._value.value = "half"
    with pytest.raises(InputError, match="“half” is not a number"):
        page.editor._set()
    with pytest.raises(InputError, match="from 0 to 1"):
        Edit(0, (0,), ("presence",), (2.0,)).apply(planted_mixture())


def test_an_attribute_can_be_left_out_and_an_impossible_model_is_taken_back(page, settle):
    page._override({"node.y": "ignore"})
    settle(page)
    page._override({"node.y": "ignore", "node.x": "rectified"})
    settle(page)
    assert page.attributes.summary.text == "Learns structure, node.x; leaves out 1"
    take_steps(page, settle, 1)
    assert [(item.name, item.kind) for item in shown(page).schema.attributes] == [("x", "gaussian")]


def test_new_data_mark_the_run_and_keep_its_model(page, settle):
    take_steps(page, settle, 1)
    model = page.store.mixture
    page.store.set_data(Dataset.from_graphs("plain", [nx.path_graph(3)]))
    settle(page)
    assert page.run.steps and page.run.stale and page.store.mixture is model
    assert "needs the node attribute 'x', which no node has" in page.mismatch.message.text


def test_model_files_are_checked_on_opening():
    text = mixture_to_text(MixtureModel((planted_mixture(),)))
    assert document_of(read_model("mine.json", text.encode())) == json.loads(text)
    with pytest.raises(InputError, match=r"mine\.json: this is not a mixture file"):
        read_model("mine.json", b"{}")


def test_a_menu_shows_the_new_text_of_an_unchanged_value():
    heard = []
    menu = Menu(select("Node", []), heard.append)
    assert menu.offer({"1": 0, "2": 1}, 1) == menu.offer({"1": 0, "3": 1}, 1) == 1
    assert menu.widget.value == "3" and heard == []
    menu.widget.value = "1"
    assert heard == [0]


def test_loops_and_parallel_edges_can_be_edited(visitor, settle):
    visitor.store.set_data(Dataset.from_graphs("flows", flows(["loop"])))
    settle(page := PAGE(visitor))
    take_steps(page, settle, 1)
    for key, name in ("0,0,0", "repeat"), (f"0,{page.model.mixture.components[0].size}", "loop"):
        page.editor.choose(key)
        page.editor._parameter.widget.value = name
        page.editor._value.value = "0.4"
        page.editor._set()
        settle(page)
    edited = shown(page).mixtures[0].components[0]
    assert edited.edge_repeat[0, 0] == edited.external_loop == 0.4
