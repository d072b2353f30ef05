"""Scores of graphs that have too many correspondences to list."""

import math

import networkx as nx
import numpy as np
import pytest

from benchmarks.matching import changed_copy
from core.mixture.classification import classify_graphs
from core.mixture.correspondences import correspond, solve
from core.mixture.examples import mixture_like, plain_component, planted_mixture
from core.mixture.matching.estimation import estimate
from core.mixture.matching.pairing import pair_up
from core.mixture.matching.pooling import BeamPool
from core.mixture.model import Mixture, MixtureModel
from core.mixture.sampling import sample_from_mixture
from core.mixture.scoring import score_with_mixture
from tests.mixture.brute import mixture_of, random_record

HARD = {
    "grid": nx.grid_2d_graph(5, 6),
    "lattice": nx.hexagonal_lattice_graph(3, 3),
    "tree": nx.random_labeled_tree(40, seed=0),
    "cubic": nx.random_regular_graph(3, 40, seed=0),
    "karate": nx.karate_club_graph(),
}
SYMMETRIC = [nx.cycle_graph(6), nx.star_graph(5), nx.Graph([(0, 1), (2, 3), (4, 5)]), nx.balanced_tree(2, 2)]


def model_of(**mixtures):
    return MixtureModel(tuple(Mixture(m.schema, m.components, name, 0.5) for name, m in mixtures.items()))


def exact(mixture, graph):
    return correspond(mixture, 0, graph, method="exact").score.log_probability


@pytest.mark.parametrize("moved", [0, 2])
@pytest.mark.parametrize("name", HARD)
def test_the_planted_correspondence_is_found(name, moved):
    mixture = mixture_like(HARD[name])
    copy, planted = changed_copy(mixture, moved, moved, np.random.default_rng(0))
    (score,) = score_with_mixture(mixture, [copy])
    assert planted - 1e-9 <= score.at_least <= score.log_probability <= 0


def test_a_very_symmetric_graph_counts_every_copy_of_its_correspondence():
    mixture = mixture_like(nx.balanced_tree(3, 3))
    copy, planted = changed_copy(mixture, 0, 0, np.random.default_rng(0))
    (score,) = score_with_mixture(mixture, [copy])
    assert (score.at_least, score.log_probability) == pytest.approx((planted, planted), abs=0.05)


def test_a_score_depends_on_neither_the_numbering_nor_the_other_graphs():
    mixture, rng = planted_mixture([9, 11], attributes=False), np.random.default_rng(0)
    graph, *others = sample_from_mixture(mixture, 3, seed=0)
    copies = [
        nx.from_numpy_array(nx.to_numpy_array(graph, rng.permutation(len(graph)).tolist())) for _ in range(3)
    ]
    (alone,) = score_with_mixture(mixture, [graph], seed=5)
    assert score_with_mixture(mixture, [*others, *copies], seed=5)[2:] == [alone] * 3
    assert score_with_mixture(mixture, [graph], seed=6) != [alone]


@pytest.mark.parametrize("graph", SYMMETRIC)
@pytest.mark.parametrize("m", [2, 5])
def test_orbits_add_up_to_the_exact_sum(graph, m):
    mixture = mixture_of(random_record(0, (m,)))
    found, truth = correspond(mixture, 0, graph, method="beam", samples=10_000, runs=2), exact(mixture, graph)
    assert truth - 1e-4 < found.score.at_least <= truth + 1e-9
    assert found.matrix == pytest.approx(correspond(mixture, 0, graph, method="exact").matrix, abs=1e-3)


@pytest.mark.parametrize("graph", [nx.cycle_graph(5), nx.Graph([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4)])])
def test_a_pool_is_unbiased_and_its_bound_holds(graph):
    mixture = mixture_of(random_record(1, (5,)))
    pairing, truth = pair_up(mixture, 0, graph), exact(mixture, graph)
    found = [BeamPool(pairing, seed, 3, 3).widen() for seed in range(600)]
    ratios = np.exp([item.log_probability - truth for item in found])
    assert abs(ratios.mean() - 1) < 4 * ratios.std() / math.sqrt(len(ratios)) < 0.15
    assert max(item.at_least for item in found) <= truth


def test_errors_cover_the_exact_scores():
    mixture = planted_mixture([7], attributes=False)
    graphs = [graph for graph in sample_from_mixture(mixture, 120, seed=0) if len(graph) == 7][:20]
    for graph, score in zip(graphs, score_with_mixture(mixture, graphs), strict=True):
        truth = exact(mixture, graph)
        assert score.status == "estimate" and score.at_least <= truth + 1e-9
        assert abs(score.log_probability - truth) < 3 * score.standard_error < 0.2


def test_more_work_goes_only_where_runs_disagree():
    def work(attributes):
        mixture = planted_mixture([16], attributes=attributes)
        (graph,) = sample_from_mixture(mixture, 1, seed=0)
        return solve(pair_up(mixture, 0, graph), None, 8, 8, 0).convergence

    easy, hard = work(True), work(False)
    assert easy[-1].samples == 64 < hard[-1].samples
    assert hard[-1].standard_error < hard[7].standard_error / 2


def test_a_class_that_a_first_look_misses_still_wins():
    cubic = mixture_like(HARD["cubic"])
    random = Mixture(cubic.schema, (plain_component([], np.zeros((0, 0)), (0.97, 0.08)),))
    model = model_of(cubic=cubic, random=random, other=mixture_like(nx.random_regular_graph(3, 40, seed=9)))
    for seed in range(3):
        copy, planted = changed_copy(cubic, 1, 1, np.random.default_rng(seed))
        result = classify_graphs(model, [copy], seed=seed)
        assert result.predicted == ("cubic",) and not result.uncertain[0]
        assert result.at_least[0, 0] >= planted - 1e-9


def test_a_tie_between_classes_is_called_uncertain():
    mixture = planted_mixture([9], attributes=False)
    graphs = sample_from_mixture(mixture, 2, seed=0)
    result = classify_graphs(model_of(a=mixture, b=mixture), graphs)
    assert result.uncertain.all() and (result.errors > 0).all()
    assert result.posteriors == pytest.approx(np.full((2, 2), 0.5), abs=0.1)


def test_leaving_out_far_components_stays_within_the_errors():
    mixture = planted_mixture([5] * 30)
    graphs = [graph for graph in sample_from_mixture(mixture, 30, seed=0) if len(graph) < 7]
    (quick, _), (listed,) = estimate([mixture] * 2, graphs, "classify"), estimate([mixture], graphs, "score")
    assert np.isneginf(quick.joint).mean() > 0.2 and listed.exact.all()
    assert (abs(quick.log_probabilities - listed.log_probabilities) < 3 * quick.errors).all()
