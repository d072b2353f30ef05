import json
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import pytest

from core.drawing import to_svg
from core.drawing.costs import draw_costs
from core.drawing.mixture import draw_component, draw_matching
from core.drawing.spreading import spread
from core.formats.mixture_file import mixture_from_text
from core.mixture import edits
from core.mixture.correspondences import correspond
from core.mixture.costs import split_log_probability
from core.mixture.examples import planted_mixture
from core.mixture.sampling import sample_from_mixture


def elements(scene, kind):
    return [element for element in scene.elements if element.kind == kind]


def test_spreading_parts_overlapping_nodes_and_leaves_the_rest():
    positions = {"a": (0, 0), "b": (0, 0), "c": (3, 1), "far": (200, 0)}
    moved = spread(positions, dict.fromkeys(positions, (20, 20)), fixed={"a"})
    assert (moved["a"], moved["far"]) == ((0, 0), (200, 0))
    assert all(20 <= abs(complex(*moved[p]) - complex(*moved[q])) < 60 for p, q in combinations("abc", 2))


def test_a_component_stands_at_its_means_and_fades_with_presence():
    mixture = planted_mixture([3])
    for node, (x, y, presence) in enumerate([(0, 0, 1), (1, 0, 0.5), (0, 1, 0.1)]):
        mixture = edits.set_presence(mixture, 0, node, presence)
        for name, value in (("x", x), ("y", y)):
            mixture = edits.set_attribute(mixture, 0, node, name, "mean", value)
    origin, right, above = elements(draw_component(mixture, 0), "node")
    assert above.centre - origin.centre == pytest.approx(-1j * (right.centre - origin.centre))
    assert origin.style.opacity > right.style.opacity > above.style.opacity


@pytest.mark.parametrize("attributes", [True, False])
def test_node_names_stay_text(attributes):
    mixture = planted_mixture([4], attributes=attributes)
    graph = nx.relabel_nodes(sample_from_mixture(mixture, 1, seed=0)[0], {0: "<b>x</b>"})
    _, matched = draw_matching(mixture, 0, graph, correspond(mixture, 0, graph).matrix)
    (painted,) = draw_costs(graph, [(mixture, split_log_probability(mixture, graph))])
    for scene in (matched, painted):
        assert "node <b>x</b>" in "".join(ElementTree.fromstring(to_svg(scene)).itertext())


def test_many_absent_nodes_share_one_mark():
    component = {
        "weight": 1,
        "nodes": [{"presence": 0.9}] * 6,
        "edges": [],
        "external": {"node": 0.1, "edge": 0.1},
    }
    record = {"format": "graftwork-mixture", "version": 1, "components": [component]}
    mixture, graph = mixture_from_text(json.dumps(record)).mixture(), nx.empty_graph(1)
    split = split_log_probability(mixture, graph)
    (scene,) = draw_costs(graph, [(mixture, split)])
    assert len(elements(scene, "node")) == 2
    assert f">6 absent −{-split.absent.sum():.1f}<" in to_svg(scene)
