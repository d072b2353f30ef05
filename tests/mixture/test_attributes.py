import networkx as nx
import numpy as np
import pytest

from core.errors import InputError
from core.mixture.learning.attribute_choice import choose_attributes


@pytest.fixture(scope="module")
def graphs():
    rng, made = np.random.default_rng(0), []
    for number in range(20):
        graph = nx.path_graph(6)
        graph.graph["class"] = "AB"[number % 2]
        for node, record in graph.nodes(data=True):
            element = int(rng.integers(3))
            record.update(label="CNO"[element], code=element + 6, x=node, weight=rng.exponential())
            record.update(colour=rng.random(3).tolist(), length=int(rng.integers(50)), ring=bool(node % 2))
            record.update(position=node + 1, serial=f"atom-{number}-{node}", group=f"g{number % 2}", notes={})
        for *_, record in graph.edges(data=True):
            record.update(angle=f"{rng.normal():.2f}", order=float(rng.choice([1, 1.5])), weight=rng.random())
        made.append(graph)
    return made


def test_models_are_chosen_from_the_values(graphs):
    choice = choose_attributes(graphs)
    assert {note.key: note.kind for note in choice.notes if note.kind != "ignore"} == {
        **dict.fromkeys(["node.label", "node.ring", "edge.order"], "categorical"),
        **dict.fromkeys(["node.x", "node.colour", "node.length", "edge.angle", "edge.weight"], "gaussian"),
        "node.weight": "rectified",
    }
    assert {note.key: note.description for note in choice.notes}["node.colour"] == "Gaussian vector of 3"


def test_what_is_left_out_has_a_notice(graphs):
    assert [notice.removeprefix("The node attribute ") for notice in choose_attributes(graphs).notices] == [
        "'code' is left out: it repeats 'label'.",
        "'position' is left out: it looks like an identifier.",
        "'serial' is left out: it looks like an identifier.",
        "'group' is left out: it gives the class away.",
        "'notes' is left out: its values are neither labels nor numbers.",
    ]


def test_overrides_win(graphs):
    overrides = {"weight": "ignore", "node.group": "categorical", "length": "rectified"}
    kinds = {note.key: note.kind for note in choose_attributes(graphs, overrides=overrides).notes}
    assert [kinds[key] for key in ("node.weight", "edge.weight", "node.group", "node.length")] == [
        *("ignore", "ignore", "categorical", "rectified")
    ]


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"size": "gaussian"}, "no attribute 'size'; they have node.label"),
        ({"x": "normal"}, "choose from gaussian"),
        ({"label": "gaussian"}, "needs numbers"),
        ({"colour": "rectified"}, "needs single numbers"),
        ({"angle": "rectified"}, "of nodes"),
    ],
)
def test_bad_overrides_are_explained(graphs, overrides, cause):
    with pytest.raises(InputError, match=cause):
        choose_attributes(graphs, overrides=overrides)
