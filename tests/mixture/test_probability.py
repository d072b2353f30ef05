import json
import math
from itertools import combinations, product
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import chisquare, norm

from core.errors import DirectionMismatch, MultigraphMismatch
from core.formats.collection import read_graphs
from core.formats.mixture_file import read_mixture
from core.mixture.sampling import sample_from_mixture
from core.mixture.scoring import score_with_mixture
from tests.mixture.brute import mixture_of, probability, random_record

REFERENCE = Path(__file__).parents[1] / "reference" / "mixture"
ATLAS = nx.graph_atlas_g()[:53]  # Every graph of up to 5 nodes.


def chances(mixture, graphs):
    scores = score_with_mixture(mixture, graphs)
    return np.exp([-np.inf if s.log_probability is None else s.log_probability for s in scores])


def lone_nodes(*records):
    graph = nx.Graph()
    graph.add_nodes_from(enumerate(records))
    return graph


def chance_of_at_most(mixture, nodes):
    total = 0
    for component in mixture.components:
        sizes = (1 - component.presence[-1]) * component.presence[-1] ** np.arange(nodes + 1)
        for theta in component.presence[:-1]:
            sizes = np.convolve(sizes, [1 - theta, theta])
        total += component.weight * sizes[: nodes + 1].sum()
    return total


@pytest.mark.parametrize("case", ["one_component", "three_components"])
def test_reference_cases(case):
    mixture = read_mixture(REFERENCE / case / "model.json").mixture()
    scores = score_with_mixture(mixture, read_graphs(REFERENCE / case / "graphs.jsonl"))
    expected = json.loads((REFERENCE / case / "expected.json").read_text())["log_probability"]
    assert [score.log_probability for score in scores] == pytest.approx(expected, abs=1e-10)
    assert {score.status for score in scores} == {"exact"}


@pytest.mark.parametrize("external", [0, 0.3])
def test_plain_graphs_add_up(external):
    mixture = mixture_of(random_record(1, (2, 4), external=external))
    assert chances(mixture, ATLAS).sum() == pytest.approx(chance_of_at_most(mixture, 5), abs=1e-12)


def test_labelled_graphs_add_up_to_one():
    mixture = mixture_of(random_record(2, (3,), ["label"], ["label"], external=0))
    labels = [{"label": "a"}, {"label": "b"}, {"label": "unseen"}, {}]
    classes = {}
    for n in range(4):
        pairs = list(combinations(range(n), 2))
        for nodes, edges in product(product(range(4), repeat=n), product(range(5), repeat=len(pairs))):
            graph = lone_nodes(*(labels[k] for k in nodes))
            graph.add_edges_from((*pair, labels[k]) for pair, k in zip(pairs, edges, strict=True) if k < 4)
            # On three nodes, a node and the pair opposite it determine the graph.
            key = tuple(sorted(zip(nodes, edges[::-1] if n == 3 else edges * n or [0] * n, strict=True)))
            classes.setdefault(key, graph)
    assert chances(mixture, list(classes.values())).sum() == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_densities_match_brute_force(seed):
    record = random_record(seed, (2, 3), ["x", "weight", "v", "label"], ["x", "label"])
    graphs = [g for g in sample_from_mixture(mixture_of(record), 8, seed=seed) if len(g) <= 5]
    assert chances(mixture_of(record), graphs) == pytest.approx(
        [probability(record, g) for g in graphs], rel=1e-9
    )


def test_two_gaussian_nodes_have_the_closed_form():
    record = random_record(0, (2,), ["x"], external=0)
    record["components"][0]["edges"] = []
    (p, f), (q, g) = (
        (0.8 * node["presence"], norm(*node["attributes"]["x"].values()).pdf)
        for node in record["components"][0]["nodes"]
    )
    found = chances(mixture_of(record), [lone_nodes({"x": 0.3}, {"x": b}) for b in (1.5, 0.3)])
    assert found == pytest.approx([p * q * (f(0.3) * g(b) + f(b) * g(0.3)) for b in (1.5, 0.3)])


def test_rectified_gaussian_has_the_closed_form_and_integrates_to_one():
    record = random_record(3, (1,), ["weight"], external=0)
    mixture, own = (
        mixture_of(record),
        norm(*record["components"][0]["nodes"][0]["attributes"]["weight"].values()),
    )
    absent, unweighted, weighted = chances(
        mixture, [lone_nodes(), lone_nodes({}), lone_nodes({"weight": 0.7})]
    )
    assert (absent, weighted) == pytest.approx((own.cdf(0), 0.95 * own.pdf(0.7)))
    area = quad(lambda w: chances(mixture, [lone_nodes({"weight": w})])[0], 0, 15)[0]
    assert absent + unweighted + area == pytest.approx(1)


def test_certain_nodes_and_edges_give_true_zeros():
    record = random_record(0, (2,), external=0)
    record["components"][0] |= {
        "nodes": [{"presence": 1}] * 2,
        "edges": [{"source": 0, "target": 1, "presence": 1}],
    }
    scores = score_with_mixture(mixture_of(record), ATLAS[:8])
    assert [score.log_probability for score in scores] == [None] * 3 + [pytest.approx(0)] + [None] * 4
    assert scores[0].status == "impossible"


def test_samples_follow_the_scores():
    mixture = mixture_of(random_record(5, (2, 3)))
    small = ATLAS[:8]  # Up to three nodes, where two counts name the graph.
    drawn = [(len(g), g.number_of_edges()) for g in sample_from_mixture(mixture, 4000, seed=0)]
    seen, expected = (
        [drawn.count((len(g), g.number_of_edges())) for g in small],
        4000 * chances(mixture, small),
    )
    assert chisquare([*seen, 4000 - sum(seen)], [*expected, 4000 - expected.sum()]).pvalue > 0.01


def test_scores_are_exact_up_to_the_limit_then_estimates_then_too_hard():
    mixture = mixture_of(random_record(0, (6,)))
    exact, estimate, refused = score_with_mixture(mixture, [nx.path_graph(n) for n in (7, 8, 2001)])
    assert (exact.status, exact.standard_error) == ("exact", None)
    assert estimate.status == "estimate" and 0 < estimate.standard_error < 1
    assert refused.status == "too_hard" and "2,000 nodes" in refused.reason


def test_a_large_star_has_the_closed_form():
    n = 1800  # Its symmetries have more digits than Python converts.
    (score,) = score_with_mixture(mixture_of(random_record(0, (0,))), [nx.star_graph(n - 1)])
    gaps = math.comb(n, 2) - (n - 1)
    expected = math.log(0.75 * n) + n * math.log(0.25) + (n - 1) * math.log(0.3) + gaps * math.log(0.7)
    assert score.log_probability == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("graph", "error", "way_out"),
    [
        (nx.DiGraph([(0, 1)]), DirectionMismatch, "--undirected"),
        (nx.Graph([(0, 0)]), MultigraphMismatch, "--simple"),
        (nx.MultiGraph([(0, 1), (1, 0)]), MultigraphMismatch, "--simple"),
    ],
)
def test_graphs_that_are_not_simple_name_the_way_out(graph, error, way_out):
    with pytest.raises(error, match=f"graph 2.*graftwork convert {way_out}"):
        score_with_mixture(mixture_of(random_record(0)), [nx.Graph(), graph])
