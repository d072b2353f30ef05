import random
from collections import Counter

import networkx as nx
import pytest

from core.formats.node_link import graph_to_record
from core.graphs.catalogue import catalogue_of
from core.graphs.recipe import Recipe
from core.graphs.selection import split
from core.graphs.summary import summary_of


@pytest.mark.parametrize("seed", range(20))
def test_a_split_is_a_repeatable_partition_that_is_fair_to_each_class(seed):
    generator = random.Random(seed)
    classes, share = generator.choices("ABCD", [20, 10, 5, 1], k=60), generator.uniform(0.05, 0.9)
    kept, held = split(classes, share, seed=seed)
    assert sorted(kept + held) == list(range(60))
    assert {classes[index] for index in kept} == set(classes)
    for name, count in Counter(classes).items():
        assert abs(sum(classes[index] == name for index in held) - share * count) <= 1
    assert split(classes, share, seed=seed) == (kept, held) != split(classes, share, seed=seed + 1)


@pytest.fixture
def records():
    first = nx.MultiDiGraph([(0, 1, {"label": "x", "w": 2}), (0, 1, {"w": -0.5}), (1, 1, {})], name="One")
    second = nx.path_graph(4)
    second.graph["class"] = 7
    return [graph_to_record(first), graph_to_record(second)]


@pytest.mark.parametrize(
    ("conditions", "passing"),
    [
        ({}, [True, True]),
        ({"least_nodes": 4}, [False, True]),
        ({"most_nodes": 2}, [True, False]),
        ({"classes": ["7"]}, [False, True]),
        ({"label": "x", "name": "on"}, [True, False]),
        ({"label": "x", "least_nodes": 3}, [False, False]),
    ],
)
def test_filters(records, conditions, passing):
    assert Recipe(**conditions).passing(catalogue_of(records)) == [at for at in (0, 1) if passing[at]]


def test_summary(records):
    summary = summary_of(catalogue_of(records))
    halves = [catalogue_of(records).subset([at]) for at in (0, 1)]
    assert summary == summary_of(*halves) and summary_of(halves[1]) == summary_of(catalogue_of(records[1:]))
    assert (summary.graphs, summary.directed, summary.with_loops, summary.with_parallel_edges) == (2, 1, 1, 1)
    assert (summary.node_counts, summary.edge_counts) == ({2: 1, 4: 1}, {3: 2})
    assert {name: each.span for name, each in summary.attributes["edge"].items()} == {
        "label": None,
        "w": (-0.5, 2),
    }
    assert summary.values("graph", "class") == {"7": 1}


@pytest.mark.parametrize("option", ["classes", "name", "label"])
def test_a_filter_finds_an_accent_however_it_is_encoded(option):
    texts = ["caf\u00e9", "cafe\u0301", "tea"]
    graphs = [nx.Graph([(0, 1, {"label": text})], name=text, **{"class": text}) for text in texts]
    catalogue = catalogue_of(map(graph_to_record, graphs))
    assert [Recipe(**{option: text}).passing(catalogue) for text in texts] == [[0, 1], [0, 1], [2]]
