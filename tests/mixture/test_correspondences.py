import math
import pickle
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from core.errors import InputError
from core.mixture.correspondences import correspond, solve
from core.mixture.costs import split_correspondences, split_log_probability
from core.mixture.examples import bias_truth, planted_mixture
from core.mixture.matching.pairing import pair_up
from core.mixture.matching.stepping import sampler_steps
from core.mixture.sampling import sample_from_mixture
from tests.mixture.brute import mixture_of, probability, random_record, symmetries, weights


def case(seed, attributes=True):
    record = random_record(seed, (4,), *([["x", "label"], ["x"]] if attributes else []))
    mixture = mixture_of(record)
    graph = next(g for g in sample_from_mixture(mixture, 50, seed=seed) if len(g) == 4 and g.edges)
    return mixture, graph, weights(record["components"][0], graph)


def holds(sigma, cell):
    i, h = cell
    return i not in sigma if h == len(sigma) else sigma[h] == i


def matrix_of(found):
    matrix = np.array(
        [[sum(w for s, w in found.items() if holds(s, (i, h))) for h in range(5)] for i in range(5)]
    )
    matrix[4, 4] = 0
    return matrix / sum(found.values())


@pytest.mark.parametrize(
    ("pinned", "forbidden"),
    [([], []), ([(0, 1)], []), ([(4, 2), (1, 4)], []), ([], [(0, 4), (4, 0), (2, 2)]), ([(3, 3)], [(1, 0)])],
)
def test_pins_select_correspondences_under_every_method(pinned, forbidden):
    mixture, graph, found = case(0)
    found = {
        sigma: w
        for sigma, w in found.items()
        if all(holds(sigma, cell) for cell in pinned) and not any(holds(sigma, cell) for cell in forbidden)
    }
    expected = math.log(sum(found.values()) / symmetries(graph))
    for method, tolerance in [("exact", 1e-10), ("beam", 0.01), ("slides", 0.2)]:
        result = correspond(
            mixture, 0, graph, method=method, pinned=pinned, forbidden=forbidden, samples=1000
        )
        assert result.score.log_probability == pytest.approx(expected, abs=tolerance)
        assert result.matrix == pytest.approx(matrix_of(found), abs=tolerance)
    best = correspond(mixture, 0, graph, method="best", pinned=pinned, forbidden=forbidden)
    assert tuple(best.matches[0]) == max(found, key=found.get)
    assert best.score.log_probability == pytest.approx(math.log(max(found.values()) / symmetries(graph)))


@pytest.mark.parametrize(("method", "samples"), [("beam", 1), ("beam", 3), ("slides", 1), ("slides", 8)])
@pytest.mark.parametrize("attributes", [False, True])
def test_samplers_are_unbiased_for_p(method, samples, attributes):
    mixture, graph, found = case(1, attributes)
    pairing, exact = pair_up(mixture, 0, graph), sum(found.values()) / symmetries(graph)
    scores = [solve(pairing, method, samples, 1, seed).score.log_probability for seed in range(2500)]
    ratios = np.array([0 if score is None else math.exp(score) / exact for score in scores])
    error = ratios.std() / math.sqrt(len(ratios))
    assert 0 < error < 0.1
    assert abs(ratios.mean() - 1) < 4 * error


def test_the_beam_is_accurate_where_the_slides_sampler_is_not():
    mixture = planted_mixture([30], seed=0)
    (graph,) = sample_from_mixture(mixture, 1, seed=0)
    wide, beam, slides = (
        correspond(mixture, 0, graph, method=method, samples=samples)
        for method, samples in [("beam", 1000), ("beam", 16), ("slides", 16)]
    )
    assert beam.score.log_probability == pytest.approx(wide.score.log_probability, abs=0.05)
    assert abs(slides.score.log_probability - wide.score.log_probability) > 1
    assert slides.score.standard_error > 10 * beam.score.standard_error
    assert [point.samples for point in beam.convergence] == list(range(16, 129, 16))
    assert pickle.loads(pickle.dumps(beam)).score == beam.score
    with pytest.raises(InputError, match="too many correspondences"):
        correspond(mixture, 0, graph, method="exact")


def test_contradictory_pins_are_impossible_but_a_sampler_does_not_claim_so():
    mixture, graph, _ = case(0)
    statuses = [
        correspond(mixture, 0, graph, method=method, pinned=[(0, 0), (0, 1)]).score.status
        for method in ("exact", "beam", "slides")
    ]
    assert statuses == ["impossible", "too_hard", "too_hard"]
    with pytest.raises(InputError, match="not a match"):
        correspond(mixture, 0, graph, pinned=[(9, 0)])


@pytest.mark.parametrize("method", ["exact", "beam", "slides", "best"])
@pytest.mark.parametrize(("m", "n"), [(0, 0), (0, 2), (2, 0)])
def test_empty_models_and_graphs(method, m, n):
    record, graph = random_record(0, (m,)), nx.path_graph(n)
    result = correspond(mixture_of(record), 0, graph, method=method)
    assert result.score.log_probability == pytest.approx(math.log(probability(record, graph)))
    assert result.matrix.shape == (m + 1, n + 1)


def test_beam_steps_show_the_posterior_given_the_matches_so_far():
    mixture, graph, found = case(2)
    steps = list(sampler_steps(mixture, 0, graph, seed=3))
    assert sorted(step.cell[1] for step in steps[1:]) == [0, 1, 2, 3]
    for step in steps:
        found = {sigma: w for sigma, w in found.items() if step.cell is None or holds(sigma, step.cell)}
        assert step.matrix == pytest.approx(matrix_of(found))
        assert 0 < step.chance <= 1


def test_slides_steps_condition_the_matrix():
    mixture, graph, _ = case(2)
    steps = list(sampler_steps(mixture, 0, graph, method="slides", pinned=[(1, 2)], seed=3))
    assert sorted(step.cell[0] for step in steps[1:]) == [0, 1, 2, 3]
    assert (1, 2) in [step.cell for step in steps]
    for before, after in pairwise(steps):
        i, h = after.cell
        assert after.chance == before.matrix[i, h]
        assert after.matrix[:4].sum(1) == pytest.approx(1)
        assert h == 4 or after.matrix[:, h].tolist() == [float(j == i) for j in range(5)]


def test_the_split_adds_up_and_its_remainder_is_the_entropy():
    record = random_record(4, (3, 4), ["x"], ["label"])
    mixture = mixture_of(record)
    graph = next(g for g in sample_from_mixture(mixture, 50, seed=0) if len(g) == 3 and g.edges)
    split = split_log_probability(mixture, graph)
    assert split.total == pytest.approx(math.log(probability(record, graph)))
    assert sum(split.subtotals.values()) == pytest.approx(split.total)
    found = {s: w for s, w in weights(record["components"][split.component], graph).items() if w}
    total, m = sum(found.values()), mixture.components[split.component].size
    remainder = sum(w / total * (math.lgamma(s.count(m) + 1) - math.log(w / total)) for s, w in found.items())
    assert split.other["choice of correspondence"] == pytest.approx(remainder)

    pinned = correspond(mixture, 0, graph, pinned=[(3, 0), (3, 1), (3, 2)])
    other = split_correspondences(mixture, 0, graph, pinned).other
    assert other["choice of correspondence"] == pytest.approx(math.log(6))


def test_the_slides_sampler_settles_quickly_when_nodes_compete_for_one_match():
    found = correspond(bias_truth(), 0, nx.empty_graph(1), method="slides", runs=16)
    assert found.score.log_probability == pytest.approx(math.log(0.44), abs=0.1)
