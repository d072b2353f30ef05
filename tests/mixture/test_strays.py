import networkx as nx
import numpy as np
import pytest

from core.errors import InputError
from core.mixture.classification import classify_graphs
from core.mixture.examples import line_drawings
from core.mixture.learning.attribute_choice import choose_attributes
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.plan import plan_learning
from core.mixture.learning.running import learn_mixtures
from core.notices import collected

QUICK = LearningOptions(components=1, iterations=6)


def single_nodes(values, classes=None):
    graphs = [nx.Graph(**{"class": name}) for name in classes or [None] * len(values)]
    for graph, value in zip(graphs, values, strict=True):
        graph.add_node(0, x=float(value))
    return graphs


@pytest.fixture(scope="module")
def clean():
    return learn_mixtures(line_drawings(12), QUICK)


@pytest.mark.parametrize("values", [[-9999], [1e30], [999, -9999, 1e7], [-9999] * 12])
def test_stray_values_are_named_and_cost_no_accuracy(clean, values):
    graphs, test = line_drawings(12), line_drawings(10, seed=1)
    for graph, value in zip(graphs[::6], values, strict=False):
        graph.nodes[0]["x"] = value
    with collected() as notices:
        model = learn_mixtures(graphs, QUICK)
    assert f"{len(values)} stray value" in notices[0] and f"{values[0]} at node 0 of graph 1 " in notices[0]
    assert graphs[0].nodes[0]["x"] == values[0]
    assert model.schema.nodes.scale == pytest.approx(clean.schema.nodes.scale, rel=0.05)
    assert classify_graphs(model, test).accuracy >= classify_graphs(clean, test).accuracy - 0.02


def test_a_stray_value_does_not_decide_its_own_graph(clean):
    graphs = line_drawings(4, noise=0.1, seed=2)
    for graph in graphs:
        del graph.nodes[0]["x"]
    expected = classify_graphs(clean, graphs).posteriors
    for graph in graphs:
        graph.nodes[0]["x"] = -9999
    with collected() as notices:
        assert classify_graphs(clean, graphs).posteriors == pytest.approx(expected)
    assert "24 stray values" in notices[0]


def test_resuming_and_validating_leave_strays_out_too(clean):
    graphs = line_drawings(12)
    graphs[3].nodes[1]["y"] = 1e6
    resumed = plan_learning(graphs, resume=clean)
    validated = plan_learning(line_drawings(12), validation=graphs)
    for plan, batch in (resumed, resumed.searches[0].batch), (validated, validated.searches[0].validation):
        assert "node 1 of graph 4" in plan.notices[0] and batch.node_features.max() < 30


def test_data_in_other_units_is_refused(clean):
    graphs = line_drawings(2)
    for record in (record for graph in graphs for record in graph.nodes.values()):
        record["x"] = 1000 * (record["x"] + 5)
    with pytest.raises(InputError, match="model's units"):
        classify_graphs(clean, graphs)


def test_long_tails_and_distant_classes_are_kept():
    rng = np.random.default_rng(0)
    far_class = single_nodes([*rng.normal(size=200), *rng.normal(1e4, 1, 3)], "a" * 200 + "b" * 3)
    for graphs in single_nodes(rng.lognormal(0, 1.5, 500)), single_nodes(rng.normal(size=8)), far_class:
        assert not choose_attributes(graphs).notices


@pytest.mark.parametrize(("root", "is_stray"), [(0.006, False), (-9999, True)])
def test_a_plausible_value_that_every_graph_has_is_kept(root, is_stray):
    graphs, rng = [nx.star_graph(4) for _ in range(6)], np.random.default_rng(0)
    for graph in graphs:
        nx.set_node_attributes(graph, dict(enumerate([root, *rng.normal(2, 0.03, 4).tolist()])), "distance")
    assert bool(choose_attributes(graphs).notices) == is_stray


def test_a_timestamp_with_a_small_spread_tells_classes_apart():
    values = 1.7e12 + np.random.default_rng(0).normal([-1] * 30 + [1] * 30, 0.2)
    graphs = single_nodes(values, "a" * 30 + "b" * 30)
    model = learn_mixtures(graphs, QUICK)
    assert model.schema.nodes.scale == pytest.approx([1], abs=0.1)
    assert classify_graphs(model, graphs).accuracy == 1
