import copy
import json

import networkx as nx
import pytest

from core import limits
from core.errors import InputError
from core.formats.mixture_file import mixture_from_text, mixture_to_text, read_mixture, write_mixture
from core.mixture.examples import planted_mixture
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.plan import plan_learning
from core.mixture.learning.running import learn_mixtures
from core.mixture.sampling import sample_from_mixture
from core.mixture.scoring import score_with_mixture
from tests.mixture.brute import mixture_of, random_record
from tests.mixture.datasets import flows

RECORD = random_record(0, (2,), ["v", "weight", "label"], ["x", "label"])


def changed(path, value):
    record = holder = copy.deepcopy(RECORD)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return json.dumps(record)


def test_a_learned_model_survives_a_round_trip_exactly(tmp_path):
    graphs = sample_from_mixture(mixture_of(RECORD), 40, seed=0)
    for number, graph in enumerate(graphs):
        graph.graph["class"] = ["<b>Zoë</b>", 7][number % 2]
    model = learn_mixtures(graphs)
    write_mixture(model, tmp_path / "model.json")
    again = read_mixture(tmp_path / "model.json")
    assert again.classes == ("<b>Zoë</b>", 7)
    assert mixture_to_text(again) == mixture_to_text(model)
    assert score_with_mixture(again.mixture(), graphs) == score_with_mixture(model.mixture(), graphs)


@pytest.mark.parametrize("graphs", [flows(), sample_from_mixture(mixture_of(RECORD), 20, seed=0)])
def test_no_model_is_learned_or_written_that_could_not_be_read(graphs, tmp_path, monkeypatch):
    start = learn_mixtures(graphs, LearningOptions(iterations=1, ensemble="none"))
    size = len(mixture_to_text(start))
    monkeypatch.setattr(limits, "FILE_BYTES", size - 1)
    with pytest.raises(InputError, match="fewer --components or --nodes"):
        learn_mixtures(graphs)
    with pytest.raises(InputError, match="would pass the limit"):
        write_mixture(start, tmp_path / "model.json")
    assert not list(tmp_path.iterdir())
    monkeypatch.setattr(limits, "FILE_BYTES", 4 * size)
    plan_learning(graphs)


def test_a_learned_plain_model_lists_every_pair():
    graphs = sample_from_mixture(planted_mixture([5], attributes=False), 30, seed=0)
    record = json.loads(mixture_to_text(learn_mixtures(graphs)))
    assert set(record) == {"format", "version", "components"}
    for component in record["components"]:
        m = len(component["nodes"])
        assert sum(edge["presence"] > 0 for edge in component["edges"]) == m * (m - 1) // 2


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["version"], 3, "version 3; update Graftwork"),
        (["format"], "other", "not a mixture file"),
        (["components"], [], "is empty"),
        (["components", 0, "weight"], 0, "add up to 0"),
        (["components", 0, "nodes"], [{}] * 501, "limit of 500"),
        (
            ["components", 0, "nodes", 1, "presence"],
            "0.5",
            'component 1, node 1: "presence" must be a number',
        ),
        (["components", 0, "edges", 0, "target"], 2, "component 1, edge 1: .* from 0 to 1"),
        (["components", 0, "external", "node"], 1, "never end"),
        (["components", 0, "nodes", 0, "attributes", "v", "mean"], [1], "must have 2 numbers"),
        (["components", 0, "nodes", 0, "attributes", "label", "c"], 0.1, "'c' is not among the labels"),
    ],
)
def test_mistakes_are_placed_and_named(path, value, message):
    with pytest.raises(InputError, match=message):
        mixture_from_text(changed(path, value))


def test_no_wrong_value_anywhere_escapes_as_another_error():
    paths, refused = [[key] for key in RECORD], 0
    graphs = sample_from_mixture(mixture_of(RECORD), 2, seed=0)
    for path in paths:
        value = RECORD
        for key in path:
            value = value[key]
        if isinstance(value, dict | list):
            paths += [[*path, key] for key in (value if isinstance(value, dict) else range(len(value)))]
        for wrong in (None, "x", [], {}, [[]], -1, 0, 10**400, float("nan")):
            try:
                score_with_mixture(mixture_from_text(changed(path, wrong)).mixture(), graphs)
            except InputError:
                refused += 1
    assert refused > 5 * len(paths)


def test_an_accent_is_one_label_however_it_is_encoded():
    graphs = [nx.Graph() for _ in range(2)]
    for graph, label in zip(graphs, ("Zo\u00eb", "Zoe\u0308"), strict=True):
        graph.add_node(0, label=label)
    mixture = mixture_from_text(mixture_to_text(learn_mixtures(graphs))).mixture()
    first, second = score_with_mixture(mixture, graphs)
    assert first == second and len(mixture.schema.attributes[0].labels) == 1
