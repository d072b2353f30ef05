"""The public HoloViews plots hold the numbers of their results, and can be restyled and combined."""

import holoviews as hv
import networkx as nx
import numpy as np
import pytest

import core
from core.drawing import draw_graph
from workbench import plot_confusion, plot_correspondence, plot_fit, plot_graph, plot_sizes


@pytest.fixture(scope="module")
def grammar():
    return core.read_grammar(core.example_path("series_parallel.grammar"))


@pytest.fixture(scope="module")
def classed():
    return [nx.Graph(nx.path_graph(n), **{"class": name}) for n, name in ((2, "short"), (5, "long"))] * 6


def cells(plot):
    return {(row, column): value for column, row, value in zip(*plot.columns().values(), strict=True)}


def test_a_fit_has_its_likelihoods_and_weights(grammar):
    fit = core.fit(grammar, core.sample(grammar, 40, seed=1), validation=core.sample(grammar, 10, seed=2))
    training, validation = plot_fit(fit)
    assert list(training["log_likelihood"]) == [step.log_likelihood for step in fit.steps]
    assert list(validation["log_likelihood"]) == [step.validation_log_likelihood for step in fit.steps]
    assert [curve["weights"][-1] for curve in plot_fit(fit, "weights")] == pytest.approx(fit.grammar.weights)
    both = (plot_fit(fit) + plot_fit(fit, "weights")).opts({"Curve": {"line_width": 5}})
    assert hv.render(both[0], backend="bokeh").renderers[0].glyph.line_width == 5


def test_mixtures_have_a_curve_for_each_class(classed):
    plot = plot_fit(core.learn_steps(classed), "message_length")
    assert sorted(curve.label for curve in plot) == ["long", "short"]
    assert all(np.isfinite(curve["message_length"]).all() for curve in plot)


def test_a_confusion_has_true_classes_in_its_rows(classed):
    mislabelled = [*classed, nx.Graph(nx.path_graph(5), **{"class": "short"})]
    plot = plot_confusion(core.classify_graphs(core.learn_mixtures(classed), mislabelled))
    assert cells(plot) == {
        ("long", "long"): 6,
        ("long", "short"): 0,
        ("short", "long"): 1,
        ("short", "short"): 6,
    }
    assert hv.render(plot, backend="bokeh").yaxis.axis_label == "true class"


def test_a_correspondence_keeps_nodes_with_like_names_apart(classed):
    graph = nx.path_graph([1, "1", "absent"])
    found = core.correspond(core.learn_mixtures(classed).mixture("long"), 0, graph)
    plot = plot_correspondence(found, graph)
    np.testing.assert_allclose(plot["chance"][:-1], np.ravel(found.matrix)[:-1])
    assert len(hv.render(plot, backend="bokeh").x_range.factors) == 4


def test_sizes_beside_those_that_a_grammar_expects():
    paths = core.grammar_from_text("<S>(a) -> [0.5]\n<S>(a) -> edge(a, b) <S>(b) [0.5]")
    bars, diamonds = plot_sizes([nx.path_graph(n) for n in (1, 1, 1, 1, 1, 2, 3, 3)], expected=paths)
    assert list(bars["graphs"]) == [5, 1, 2]
    assert list(diamonds["graphs"]) == pytest.approx([4, 2, 1])
    assert hv.render(bars * diamonds, backend="bokeh").xaxis.axis_label == "nodes"


def test_shares_of_wide_bars_are_a_density():
    bars = plot_sizes([nx.empty_graph(n) for n in range(1, 400, 3)], share=True)
    assert np.diff(bars.edges) @ bars["share"] == pytest.approx(1)


def test_a_graph_has_the_pages_layout_and_can_be_coloured_by_an_attribute():
    graph = nx.MultiDiGraph([("a", "b"), ("a", "b"), ("b", "b"), ("b", (1, 2))])
    graph.graph["hyperedges"] = [{"label": "face", "nodes": ["a", "b", (1, 2)]}]
    graph.add_node("a", label="want-01", charge=2, vector=[1, 2])
    graph.add_node("b", charge=-1)
    plot = plot_graph(graph)
    drawn = plot.Graph.I
    places = [element.centre for element in draw_graph(graph).elements if element.kind == "node"]
    assert list(drawn.nodes["x"] - 1j * drawn.nodes["y"]) == places
    assert sorted(zip(drawn["start"], drawn["end"], strict=True)) == [(0, 1), (0, 1), (1, 1), (1, 2)]
    assert len({path.tobytes() for path in drawn.edgepaths.split(datatype="array")}) == 4
    assert {"want-01", "face"} <= set(plot.Labels.I["text"])
    figure = hv.render(plot.opts({"Graph": {"node_color": "charge"}}), backend="bokeh")
    (nodes,) = (r.node_renderer for r in figure.renderers if hasattr(r, "node_renderer"))
    np.testing.assert_array_equal(nodes.data_source.data[nodes.glyph.fill_color.field], [2, -1, np.nan])


def test_graphs_side_by_side_keep_their_own_ranges():
    small, large = nx.path_graph(2), nx.path_graph(9)
    layout = hv.render(plot_graph(small) + plot_graph(large), backend="bokeh")
    widths = [figure.x_range.end - figure.x_range.start for figure, *_ in layout.children]
    assert widths == pytest.approx([draw_graph(graph).bounds[2] for graph in (small, large)])


def test_molecules_and_graphs_without_edges_are_drawn():
    molecule = core.read_graphs(core.example_path("molecules.jsonl"))[0]
    for graph in molecule, nx.empty_graph(1), nx.empty_graph(3):
        plot = plot_graph(graph)
        assert (len(plot.Graph.I.nodes), len(plot.Graph.I)) == (len(graph), graph.number_of_edges())
        assert hv.render(plot, backend="bokeh").renderers


@pytest.mark.parametrize("plot", [plot_fit, plot_confusion, plot_correspondence, plot_sizes, plot_graph])
@pytest.mark.parametrize("argument", [None, [], "file.jsonl", nx.Graph()])
def test_another_kind_of_argument_is_bad_input(plot, argument):
    with pytest.raises(core.InputError):
        plot(argument)
