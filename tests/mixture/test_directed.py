"""Directed graphs, loops and parallel edges, against a listing of everything that a model can draw."""

import json
import math
from collections import Counter, defaultdict
from itertools import permutations, product

import networkx as nx
import numpy as np
import pytest
from scipy.stats import chisquare, norm

from core.errors import DirectionMismatch, InputError
from core.formats.mixture_file import mixture_from_text, mixture_to_text
from core.mixture.correspondences import correspond
from core.mixture.costs import split_log_probability
from core.mixture.data.batch import encode
from core.mixture.learning.counts import count, fit_edge_chances
from core.mixture.learning.running import learn_mixtures
from core.mixture.matching.factors import factors_of
from core.mixture.matching.samplers import enumerate_all, normalised
from core.mixture.model import MixtureModel
from core.mixture.sampling import sample_from_mixture
from core.mixture.scoring import score_with_mixture
from tests.mixture.brute import mixture_of

FORMS = [(True, False), (False, True), (True, True)]
LABEL = {"on": "edge", "name": "label", "kind": "categorical", "labels": ["a", "b"]}


def places(n, directed, multigraph):
    pairs = product(range(n), repeat=2)
    return [(i, j) for i, j in pairs if i < j or (i > j and directed) or (i == j and multigraph)]


def record_of(directed, multigraph, m=2, external=0.3, labelled=False, seed=0):
    rng = np.random.default_rng(seed)

    def extras(key):
        a = rng.uniform(0.2, 0.8)
        labels = {key: {"label": {"a": a, "b": 1 - a}}} if labelled else {}
        return labels | ({"repeat": rng.uniform(0.1, 0.3)} if multigraph else {})

    edges = [
        {"source": i, "target": j, "presence": rng.uniform(0.1, 0.9)} | extras("attributes")
        for i, j in places(m, directed, multigraph)
    ]
    outside = {"node": external, "edge": 0.3} | ({"loop": 0.2} if multigraph else {})
    component = {"nodes": [{"presence": rng.uniform(0.4, 0.9)} for _ in range(m)], "edges": edges}
    return {
        "format": "graftwork-mixture",
        "version": 2,
        "directed": directed,
        "multigraph": multigraph,
        "attributes": [LABEL] if labelled else [],
        "components": [component | {"external": outside | extras("edge_attributes")}],
    }


def canonical(n, edges, directed):
    """The least way to write these (source, target, label) triples, over all numberings."""
    ends = tuple if directed else sorted
    written = (sorted((*ends((p[a], p[b])), label) for a, b, label in edges) for p in permutations(range(n)))
    return n, tuple(min(written))


def graph_of(key, directed):
    graph = nx.empty_graph(key[0], nx.MultiDiGraph if directed else nx.MultiGraph)
    graph.add_edges_from((a, b, {"label": label} if label else {}) for a, b, label in key[1])
    return graph


def slot_outcomes(slot, most):
    """Each sequence of at most ``most`` labels that a slot can draw, with its chance."""
    repeat = slot.get("repeat", 0)
    labels = slot.get("attributes", {"label": {"": 1}})["label"]
    yield (), 1 - slot["presence"]
    for copies in range(1, most + 1):
        for drawn in product(labels, repeat=copies):
            chance = slot["presence"] * (1 - repeat) * repeat ** (copies - 1)
            yield drawn, chance * math.prod(labels[label] for label in drawn)


def every_draw(record, most_nodes, most_copies):
    """The chance of each graph up to isomorphism, by following the steps of a draw."""
    (component,) = record["components"]
    nodes, outside, directed = component["nodes"], component["external"], record["directed"]
    listed = {(edge["source"], edge["target"]): edge for edge in component["edges"]}
    rest = {"repeat": outside.get("repeat", 0)}
    rest |= {"attributes": outside["edge_attributes"]} if record["attributes"] else {}
    chances = defaultdict(float)
    for kept, k in product(product([0, 1], repeat=len(nodes)), range(most_nodes + 1)):
        sources = [i for i, keep in enumerate(kept) if keep] + [None] * k
        if len(sources) > most_nodes:
            continue
        chance = (1 - outside["node"]) * outside["node"] ** k
        chance *= math.prod(abs(1 - keep - node["presence"]) for keep, node in zip(kept, nodes, strict=True))
        pairs = places(len(sources), directed, record["multigraph"])
        slots = [
            listed.get((sources[a], sources[b])) or rest | {"presence": outside["loop" if a == b else "edge"]}
            for a, b in pairs
        ]
        for outcome in product(*(slot_outcomes(slot, most_copies) for slot in slots)):
            edges = [(*at, label) for at, (drawn, _) in zip(pairs, outcome, strict=True) for label in drawn]
            chances[canonical(len(sources), edges, directed)] += chance * math.prod(p for _, p in outcome)
    return chances


def scored(record, keys):
    scores = score_with_mixture(mixture_of(record), [graph_of(key, record["directed"]) for key in keys])
    assert {score.status for score in scores} == {"exact"}
    return np.exp([score.log_probability for score in scores])


@pytest.mark.parametrize(
    ("directed", "multigraph", "labelled", "most_nodes", "most_copies"),
    [
        (True, False, False, 3, 1),
        (True, False, True, 3, 1),
        (False, True, False, 3, 2),
        (False, True, True, 2, 2),
        (True, True, False, 2, 3),
        (True, True, True, 2, 1),
    ],
)
def test_scores_are_the_chances_of_draws(directed, multigraph, labelled, most_nodes, most_copies):
    record = record_of(directed, multigraph, labelled=labelled)
    chances = every_draw(record, most_nodes, most_copies)
    assert scored(record, chances) == pytest.approx(list(chances.values()), rel=1e-9)


@pytest.mark.parametrize(("directed", "multigraph", "m", "most"), [(1, 0, 3, 1), (0, 1, 2, 9), (1, 1, 2, 6)])
def test_chances_add_up_to_one(directed, multigraph, m, most):
    record = record_of(bool(directed), bool(multigraph), m, external=0)
    for edge in record["components"][0]["edges"] * multigraph:
        edge["repeat"] /= 8  # So that longer runs of parallel edges add less than the tolerance.
    assert scored(record, every_draw(record, m, most)).sum() == pytest.approx(1, abs=1e-8)


@pytest.mark.parametrize(("directed", "multigraph"), FORMS)
def test_samples_follow_the_scores(directed, multigraph):
    record = record_of(directed, multigraph, external=0.15)
    graphs = [g for g in sample_from_mixture(mixture_of(record), 2000, seed=1) if len(g) <= 2]
    drawn = Counter(canonical(len(g), [(a, b, "") for a, b in g.edges()], directed) for g in graphs)
    common = {key: 2000 * p for key, p in every_draw(record, 2, 1 + multigraph).items() if p > 0.005}
    seen, expected = [drawn[key] for key in common], list(common.values())
    assert chisquare([*seen, 2000 - sum(seen)], [*expected, 2000 - sum(expected)]).pvalue > 0.001


def test_parallel_edges_with_numbers_can_be_drawn_in_either_order():
    record = record_of(True, True, m=1, external=0)
    record["attributes"] = [{"on": "edge", "name": "x", "kind": "gaussian"}]
    (component,) = record["components"]
    component["external"]["edge_attributes"] = {"x": {"mean": 0, "deviation": 1}}
    (score,) = score_with_mixture(mixture_of(record), [nx.MultiDiGraph([(0, 0, {"x": x}) for x in (0.5, 2)])])
    (node,), (loop,) = component["nodes"], component["edges"]
    chance = node["presence"] * loop["presence"] * loop["repeat"] * (1 - loop["repeat"])
    assert score.log_probability == pytest.approx(math.log(2 * chance * norm.pdf(0.5) * norm.pdf(2)))


@pytest.mark.parametrize(("directed", "multigraph"), FORMS)
def test_samplers_and_the_split_agree_with_the_listing(directed, multigraph):
    mixture = mixture_of(record_of(directed, multigraph, m=4, labelled=True))
    graph = next(g for g in sample_from_mixture(mixture, 50, seed=0) if len(g) == 4)
    exact = correspond(mixture, 0, graph)
    for method, tolerance in [("beam", 0.02), ("slides", 0.3)]:
        found = correspond(mixture, 0, graph, method=method, samples=500)
        assert found.score.log_probability == pytest.approx(exact.score.log_probability, abs=tolerance)
        assert found.matrix == pytest.approx(exact.matrix, abs=tolerance)
    externals = [math.lgamma(k + 1) for k in (exact.matches == 4).sum(1)]
    remainder = split_log_probability(mixture, graph).other["choice of correspondence"]
    assert remainder == pytest.approx(exact.shares @ (externals - np.log(exact.shares)))


@pytest.mark.parametrize(("directed", "multigraph"), FORMS)
def test_expected_counts_give_back_the_chances_of_edges(directed, multigraph):
    mixture = mixture_of(record_of(directed, multigraph))
    (truth,) = mixture.components
    batch = encode([g for g in sample_from_mixture(mixture, 2500, seed=0) if len(g) < 9], mixture.schema)
    tables, rng = factors_of(truth, mixture.schema).tables(batch), np.random.default_rng(0)
    listings = (enumerate_all(batch, tables, g) for g in range(len(batch)))
    drawn = [rng.choice(item.matches, p=normalised(item.log_weights[0])) for item in listings]
    counts = count(batch, np.concatenate(drawn)[None], np.ones((len(batch), 1)), 2)
    presence, repeat, loop = fit_edge_chances(counts, batch.edge_rates)
    assert presence == pytest.approx(truth.edge_presence, abs=0.05)
    assert loop == pytest.approx(truth.external_loop, abs=0.05)
    assert repeat is truth.edge_repeat is None or repeat == pytest.approx(truth.edge_repeat, abs=0.08)


@pytest.mark.parametrize(("directed", "multigraph"), FORMS)
def test_the_file_keeps_the_model(directed, multigraph):
    mixture = mixture_of(record_of(directed, multigraph, m=3, labelled=True))
    text, graphs = mixture_to_text(MixtureModel((mixture,))), sample_from_mixture(mixture, 5, seed=0)
    again = mixture_from_text(text)
    assert json.loads(text)["version"] == 2 and mixture_to_text(again) == text
    assert score_with_mixture(again.mixture(), graphs) == score_with_mixture(mixture, graphs)


def test_the_wrong_form_is_refused():
    with pytest.raises(DirectionMismatch, match="undirected, but the model is directed"):
        score_with_mixture(mixture_of(record_of(True, False)), [nx.path_graph(2)])
    endless = record_of(False, True)
    endless["components"][0]["edges"][0]["repeat"] = 1
    with pytest.raises(InputError, match="below 1"):
        mixture_of(endless)


@pytest.mark.parametrize(("directed", "multigraph"), [(False, False), *FORMS])
def test_isomorphic_graphs_are_encoded_alike(directed, multigraph):
    mixture, rng = mixture_of(record_of(directed, multigraph, m=6, labelled=True)), np.random.default_rng(0)
    for graph in sample_from_mixture(mixture, 20, seed=0):
        copy, edges = type(graph)(), list(graph.edges(data=True))
        copy.add_nodes_from(rng.permutation(len(graph)).tolist())
        copy.add_edges_from(edges[e] for e in rng.permutation(len(edges)))
        first, second = (encode([g], mixture.schema).arrays for g in (graph, copy))
        assert all(map(np.array_equal, first, second))


@pytest.mark.parametrize(("directed", "multigraph"), FORMS)
def test_learning_describes_the_data_as_well_as_the_truth(directed, multigraph):
    truth = mixture_of(record_of(directed, multigraph, m=3, external=0.05, labelled=True))
    graphs = sample_from_mixture(truth, 200, seed=0)
    learned = learn_mixtures(graphs).mixture()
    assert (learned.schema.directed, learned.schema.multigraph) == (directed, multigraph)
    own, true = ([s.log_probability for s in score_with_mixture(m, graphs)] for m in (learned, truth))
    assert np.mean(own) > np.mean(true) - 0.3
