import math

import pytest
from scipy.stats import norm

from core.errors import InputError
from core.formats.mixture_file import mixture_to_text
from core.mixture import edits
from core.mixture.model import MixtureModel
from tests.mixture.brute import mixture_of, random_record

MIXTURE = mixture_of(random_record(0, (3, 2, 2), ["weight", "label"], ["v"]))


def test_edits_leave_the_original_alone():
    before = mixture_to_text(MixtureModel((MIXTURE,)))
    edits.set_presence(MIXTURE, 0, 1, 0.3)
    edits.set_attribute(MIXTURE, 0, 1, "label", "a", 0.9)
    edits.set_attribute(MIXTURE, 0, (0, 1), "v", "mean", [1, 2])
    assert mixture_to_text(MixtureModel((MIXTURE,))) == before


def test_a_rectified_mean_and_its_presence_move_together():
    node = edits.set_presence(MIXTURE, 0, 1, 0.3).component_graph(0).nodes[1]
    assert node["presence"] == pytest.approx(0.3)
    assert norm(*node["parameters"]["weight"].values()).sf(0) == pytest.approx(0.3)
    assert edits.set_attribute(MIXTURE, 0, 1, "weight", "mean", 0).components[0].presence[1] == 0.5


def test_pairs_stay_symmetric_and_external_pairs_stay_equal():
    mixture = edits.set_presence(edits.set_presence(MIXTURE, 0, (2, 0), 0.77), 0, (1, 3), 0.11)
    component = edits.set_attribute(mixture, 0, (2, 0), "v", "mean", [1, 2]).components[0]
    assert component.edge_presence[0, 2] == component.edge_presence[2, 0] == 0.77
    assert {*component.edge_presence[3], *component.edge_presence[:, 3]} == {0.11}
    assert component.edges.mean[0, 2].tolist() == component.edges.mean[2, 0].tolist() == [1, 2]


def test_shares_still_add_up():
    old = [component.weight for component in MIXTURE.components]
    new = [component.weight for component in edits.set_weight(MIXTURE, 0, 0.5).components]
    assert (new[0], sum(new), new[1] / new[2]) == pytest.approx((0.5, 1, old[1] / old[2]))
    assert sum(
        component.weight for component in edits.delete_component(MIXTURE, 1).components
    ) == pytest.approx(1)
    node = edits.set_attribute(MIXTURE, 0, 0, "label", "b", 0.9).component_graph(0).nodes[0]
    assert (node["label"], sum(node["parameters"]["label"].values())) == ("b", pytest.approx(1))


def test_deleting_a_node_keeps_the_others():
    component = edits.delete_node(MIXTURE, 0, 1).components[0]
    assert component.node_ids == (0, 2)
    assert component.edge_presence[0, 1] == MIXTURE.components[0].edge_presence[0, 2]


@pytest.mark.parametrize(
    ("edit", "arguments", "cause"),
    [
        (edits.set_presence, (0, 1.5), "from 0 to 1"),
        (edits.set_presence, (0, math.nan), "from 0 to 1"),
        (edits.set_presence, (3, 1), "never end"),
        (edits.set_presence, ((1, 1), 0.5), "no such pair"),
        (edits.set_attribute, (0, "weight", "deviation", 0), "deviation must be"),
        (edits.set_attribute, (0, "label", "z", 0.5), "no parameter 'z'"),
        (edits.delete_node, (3,), "no such node"),
    ],
)
def test_bad_edits_are_refused(edit, arguments, cause):
    with pytest.raises(InputError, match=cause):
        edit(MIXTURE, 0, *arguments)
