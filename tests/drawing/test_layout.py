import random
from itertools import combinations

import networkx as nx
import pytest

from core.drawing import (
    draw_diagram,
    draw_graph,
    draw_rule,
    form_diagram,
    graph_diagram,
    layout,
    nonterminal_colours,
)
from core.drawing.routing import point_on, simplified
from core.formats.grammar_file import read_grammar
from core.grammar.notation import grammar_from_text
from core.grammar.sampling import Sampler
from core.graphs.hypergraph import Edge, Hypergraph
from core.samples import example_path, examples


def samples(file, count):
    sampler = Sampler(read_grammar(example_path(file)), seed=3, size_limit=150)
    return [sampler.draw() for _ in range(count)]


def centres(scene, kind="node"):
    return [element.centre for element in scene.elements if element.kind == kind]


def least_distance(points):
    return min((abs(a - b) for a, b in combinations(points, 2)), default=100)


@pytest.mark.parametrize("file", [example.file for example in examples("grammar")])
def test_samples_are_drawn_the_same_each_time_with_their_nodes_apart(file):
    for derivation in samples(file, 25):
        scene = draw_graph(derivation.hypergraph)
        assert scene == draw_graph(derivation.hypergraph)
        assert len(centres(scene)) == derivation.hypergraph.node_count
        assert least_distance(centres(scene)) > 20


def test_every_edge_of_a_series_parallel_graph_runs_left_to_right():
    for derivation in samples("series_parallel.grammar", 60):
        graph = derivation.hypergraph
        positions = layout(graph_diagram(graph))
        assert all(positions[f"n{a}"][0] < positions[f"n{b}"][0] for _, (a, b) in graph.edges)


def test_a_rooted_tree_grows_downwards_without_crossings():
    tree = nx.bfs_tree(nx.random_labeled_tree(40, seed=2), 0)
    at = dict(zip(tree, centres(draw_graph(tree)), strict=True))
    assert all(at[parent].imag < at[child].imag for parent, child in tree.edges)
    for (a, b), (c, d) in combinations(tree.edges, 2):
        if at[a].imag == at[c].imag:
            assert (at[a] - at[c]).real * (at[b] - at[d]).real >= 0


def test_a_ring_is_round():
    points = centres(draw_graph(nx.cycle_graph(9)))
    radii = [abs(point - sum(points) / 9) for point in points]
    assert max(radii) < 1.05 * min(radii)


def test_old_nodes_stay_put_through_a_derivation():
    derivation = max(samples("flowcharts.grammar", 20), key=lambda found: len(found.steps))
    colours, positions = nonterminal_colours(derivation.grammar), {}
    for stage in derivation.replay():
        boxes = {slot.id: Edge(slot.nonterminal, slot.nodes) for slot in stage.open_slots}
        diagram = form_diagram(stage.hypergraph, boxes, colours)
        before, positions = positions, layout(diagram, fixed=positions)
        assert all(positions[key] == before[key] for key in diagram.sizes if key in before)
        scene = draw_diagram(diagram, positions)
        assert least_distance(centres(scene) + centres(scene, "box")) > 16


def test_parallel_edges_and_loops_are_kept_apart():
    edges = [(0, 1), (0, 1), (1, 0), (0, 1), (1, 1), (1, 1), (1, 1)]
    scene = draw_graph(Hypergraph(2, tuple(Edge("edge", pair) for pair in edges), directed=True))
    assert least_distance(centres(scene, "edge")) > 10


def test_an_edge_bends_around_a_node_in_its_way():
    graph = Hypergraph(3, (Edge("edge", (0, 2)),), directed=False)
    edge = draw_graph(graph, positions={"n0": (0, 0), "n1": (60, 0), "n2": (120, 0)}).elements[0]
    assert min(abs(point_on(edge.shapes[0].points, step / 20)[0] - 60) for step in range(21)) > 10


def test_own_coordinates_keep_their_shape_with_y_upwards():
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, {0: {"x": 0, "y": 0}, 1: {"x": 0.1, "y": 0}, 2: {"x": 0.1, "y": 0.2}})
    a, b, c = centres(draw_graph(graph))
    assert (c - b) / (b - a) == pytest.approx(-2j)


@pytest.mark.parametrize("x", [0, "left", None, float("nan"), float("inf"), 10**400])
def test_useless_coordinates_give_way_to_a_layout(x):
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, {node: {"x": x, "y": 0} for node in graph})
    assert least_distance(centres(draw_graph(graph))) > 20


def test_any_hypergraph_can_be_drawn():
    rng = random.Random(0)
    for _ in range(300):
        nodes = range(rng.randint(1, 9))
        ends = (rng.choices(nodes, k=rng.choice([0, 1, 2, 2, 2, 3])) for _ in range(rng.randint(0, 12)))
        graph = Hypergraph(len(nodes), tuple(Edge("x", tuple(e)) for e in ends), rng.random() < 0.6)
        scene = draw_graph(graph, external=rng.sample(nodes, rng.randint(0, min(3, len(nodes)))))
        assert len(scene.elements) == len(nodes) + len(graph.edges)
        assert least_distance(centres(scene)) > 15
        assert 0 < scene.bounds[2] < 5000


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_a_deep_graph_needs_no_recursion(kind):
    assert len(set(centres(draw_graph(nx.path_graph(3000, kind))))) == 3000


def test_a_huge_or_empty_graph_is_described_in_words():
    assert "too large to draw: 20,000 nodes" in draw_graph(nx.empty_graph(20_000)).description
    assert draw_graph(nx.Graph()).description == "empty graph"


def test_a_rule_that_branches_still_runs_left_to_right():
    grammar = grammar_from_text("<S>() -> <X>(a) <X>(b) <X>(c) edge(a, b) edge(b, c)\n<X>(a) ->")
    a, b, c = centres(draw_rule(grammar, 0))
    assert a.real < b.real < c.real
    assert abs((c - a).imag) < (c - a).real


def test_a_long_edge_keeps_only_the_bends_where_it_turns():
    course = [complex(20 * step, max(0, 20 * (step - 30))) for step in range(61)]
    assert simplified(course) == [0, 600, 1200 + 600j]
