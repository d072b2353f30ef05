import json
import math
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy.stats import kstest

import core
from core.formats.mixture_file import mixture_from_text, mixture_to_text
from core.mixture.data.batch import encode
from core.mixture.learning.counts import count
from core.mixture.learning.m_step import background_of, fit_component
from core.outliers.mixtures.matching import match, place
from core.outliers.mixtures.own_counts import without

pytestmark = pytest.mark.filterwarnings("ignore::core.GraftworkWarning")


def model_of(*components, **fields):
    return mixture_from_text(
        json.dumps({"format": "graftwork-mixture", "version": 2, "components": components, **fields})
    )


def edges(*triples):
    return [{"source": i, "target": j, "presence": chance} for i, j, chance in triples]


PLAIN = model_of(
    {
        "nodes": [{"presence": 0.9}, {"presence": 0.6}, {"presence": 0.8}, {"presence": 0.3}],
        "edges": edges((0, 1, 0.9), (1, 2, 0.8), (0, 2, 0.1), (2, 3, 0.7)),
        "external": {"node": 0.2, "edge": 0.1},
    },
    {"weight": 0.2, "nodes": [{"presence": 1}], "external": {"node": 0.7, "edge": 0.6}},
)
PATH = model_of(
    {
        "nodes": [{"presence": 0.97, "attributes": {"x": {"mean": x, "deviation": 0.1}}} for x in range(4)],
        "edges": edges((0, 1, 0.99), (1, 2, 0.8), (2, 3, 0.7), (0, 2, 0.002), (1, 3, 0.3)),
        "external": {"node": 0, "edge": 0, "node_attributes": {"x": {"mean": 0, "deviation": 3}}},
    },
    attributes=[{"on": "node", "name": "x", "kind": "gaussian"}],
)


def path(*pairs, places=(0, 1, 2, 3), name=""):
    graph = nx.Graph(name=name)
    graph.add_nodes_from((node, {"x": x}) for node, x in zip("abcde", places, strict=False))
    graph.add_edges_from(pairs)
    return graph


def test_p_values_are_the_share_of_graphs_of_that_size_which_are_at_most_as_probable():
    graphs = [graph for graph in nx.graph_atlas_g()[:19] if len(graph) == 4]
    chances = np.array([math.exp(score.log_probability) for score in core.score(PLAIN, graphs)])
    expected = np.array([chances[chances <= own].sum() for own in chances]) / chances.sum()
    errors = np.array([own.p_value for own in core.find_outliers(PLAIN, graphs)]) - expected
    assert len(graphs) == 11 and (abs(errors) < 4 * np.sqrt(expected * (1 - expected) / 1000) + 0.002).all()


def test_with_numbers_the_p_values_are_uniform():
    graphs = [graph for graph in core.sample(PATH, 250, seed=1) if len(graph) == 4]
    assert kstest([own.p_value for own in core.find_outliers(PATH, graphs)], "uniform").pvalue > 0.01


def test_the_reason_names_the_cause_and_its_place():
    cases = {
        "The edge between a and c is unexplained": (path("ab", "bc", "cd", "ac"), "ac"),
        "An edge between a and b is missing": (path("bc", "cd"), "ab"),
        "The node d has x 3.9, where 95% lie between 2.8 and 3.2": (
            path("ab", "bc", places=(0, 1, 2, 3.9)),
            "d",
        ),
        "No model node explains the node e. The model never": (path("ab", places=(0, 1, 2, 3, 8)), "e"),
    }
    *found, ordinary = core.find_outliers(
        PATH, [*(graph for graph, _ in cases.values()), path("ab", "bc", "cd", places=(0.1, 1, 2, 3))]
    )
    for own, (words, (_, nodes)) in zip(found, cases.items(), strict=True):
        assert words in own.reason and set(own.oddities[0].nodes) == set(nodes)
    assert (found[-1].p_value, found[-1].rank, ordinary.rank, ordinary.oddities) == (0, 1, 5, ())


def test_taking_a_graph_out_comes_close_to_an_m_step_without_it():
    graphs = [path("ab", "ad", "cd", places=(0.3, 1, 2, 3)), *core.sample(PATH, 15, seed=2)]
    batch, true = encode(graphs, PATH.schema), PATH.mixtures[0].components[0]
    best = match([true], batch, 0).best
    for g, graph in enumerate(graphs[:1]):  # The true model has no edge between a and d.
        best[0, batch.nodes_of(g)] = batch.order[: len(graph)]
    with_it, refitted = (
        fit_component(count(batch, best, shares[:, None], 4), background_of(batch), 0, (0, 1, 2, 3))
        for shares in (np.ones(16), np.append(0.0, np.ones(15)))
    )
    found = without(place(with_it, best[0], batch, 0), 1, PATH.schema)
    assert found.presence == pytest.approx(refitted.presence)
    for pair in combinations(range(4), 2):
        assert found.edge_presence[pair] == pytest.approx(refitted.edge_presence[pair], rel=0.35)
    assert found.edge_presence[0, 3] < with_it.edge_presence[0, 3] / 2
    assert found.nodes.mean[:4] == pytest.approx(refitted.nodes.mean[:4], abs=0.003)
    assert found.nodes.deviation[:4] == pytest.approx(refitted.nodes.deviation[:4], rel=0.15)


def test_a_component_for_one_graph_does_not_hide_it_even_through_a_file():
    odd = path("ac", "ad", "bd", places=(-3, 6, 7, 9), name="odd")
    graphs = [*(graph for graph in core.sample(PATH, 14, seed=3) if len(graph) == 4), odd]
    learned = core.learn_mixtures(graphs, core.LearningOptions(ensemble="fine", seed=1))
    model = mixture_from_text(mixture_to_text(learned))
    twin = nx.Graph(odd, name="fresh")
    *others, own, fresh = core.find_outliers(model, [*graphs, twin], samples=100)
    assert all(each.in_training for each in (*others, own)) and not fresh.in_training
    assert own.rank == 1 and own.p_value < 0.01 < fresh.p_value


def test_a_mixture_of_one_graph_has_nothing_to_judge_it_by():
    graph = path("ab", name="alone")
    [found] = core.find_outliers(core.learn_mixtures([graph]), [graph], samples=100)
    assert found.p_value is None and "nothing is left of the model" in found.reason
