import networkx as nx
import pytest

import core
from core.errors import InputError
from core.mixture.model import MixtureModel
from core.notices import collected
from tests.mixture.brute import mixture_of, random_record


def graph_with(node, edge=()):
    graph = nx.Graph([(0, 1, dict(edge))])
    graph.add_nodes_from([(0, node), (1, node)])
    return graph


def model_with(nodes=(), edges=()):
    record = random_record(0, (2,), nodes, edges)
    for item in record["attributes"]:
        item["missing"] = 0.001
    return MixtureModel((mixture_of(record),))


@pytest.mark.parametrize("use", [core.score, core.classify_graphs])
@pytest.mark.parametrize(
    ("node", "cause"),
    [
        ({"X": 1.0, "y": 2.0}, "node attribute 'x', but the nodes have 'X' instead"),
        ({"pos_x": 1.0}, "have 'pos_x' instead"),
        ({" x": 1.0}, "have ' x' instead"),
        ({"height": 1.0}, "which no node has; they have 'height'"),
        ({}, "'x', which no node has"),
        ({"x": "1,5"}, "to hold numbers, but it holds values such as '1,5'"),
    ],
)
def test_data_without_an_attribute_is_refused(use, node, cause):
    with pytest.raises(InputError, match=cause):
        use(model_with(["x"]), [graph_with(node)] * 3)


def test_a_misspelt_edge_label_is_refused():
    with pytest.raises(InputError, match="edge attribute 'label', but the edges have 'Labels' instead"):
        core.score(model_with(edges=["label"]), [graph_with({}, {"Labels": "a"})] * 9)


def test_one_graph_with_another_spelling_is_refused_by_name():
    with pytest.raises(InputError, match=r"graph 2.*'X' instead"):
        core.score(model_with(["x"]), [graph_with({"x": 1.0}), graph_with({"X": 1.0})])


def test_one_graph_without_values_is_scored_and_named():
    with collected() as notices:
        scores = core.score(model_with(["x"]), [graph_with({"x": 1.0}), graph_with({}), nx.Graph()])
    assert [score.status for score in scores] == ["exact"] * 3
    assert len(notices) == 1 and "1 graph, starting with graph 2" in notices[0]


def test_unseen_labels_keep_their_chance():
    with collected():
        scores = core.score(model_with(["label"]), [graph_with({"label": "new"})] * 20)
    assert scores[0].status == "exact"
