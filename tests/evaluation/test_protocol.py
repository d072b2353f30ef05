import numpy as np
import pytest

from core.evaluation.baselines import class_distances, merit, set_medians
from core.evaluation.outcomes import measure
from core.evaluation.splits import make_trials

LABELS = np.array([0, 1] * 12 + [2, -1])
NONE = np.zeros(len(LABELS), bool)


def test_splits_are_stratified_disjoint_and_nested():
    trials = make_trials(LABELS, NONE, splits=2, sizes=3, per_class=None, seed=0)
    assert [(trial.split, trial.size) for trial in trials] == [(s, n) for s in (0, 1) for n in (2, 4, 8)]
    for trial in trials:
        assert LABELS[trial.training].tolist() == [0] * trial.size + [1] * trial.size + [2]
        assert LABELS[trial.test].tolist() == [0] * 4 + [1] * 4
        assert not {*trial.training} & {*trial.test}
    assert {*trials[0].training} < {*trials[1].training} < {*trials[2].training}
    assert {*trials[0].test} == {*trials[2].test} != {*trials[3].test}


def test_held_out_graphs_are_the_only_test_graphs_and_a_cap_holds_over_all_splits():
    held_out = np.isin(np.arange(len(LABELS)), [0, 1, 2])
    trials = make_trials(LABELS, held_out, splits=3, sizes=1, per_class=5, seed=0)
    assert all(trial.test.tolist() == [0, 2, 1] for trial in trials)
    assert len({g for trial in trials for g in trial.training} - {0, 1, 2}) == 11


def test_a_class_is_as_far_as_its_nearest_members_on_average():
    distances = np.array([[4, 1, 7, 2], [np.inf, 3, 5, np.inf]])
    one, three = class_distances(distances, np.array([0, 0, 0, 1]), [1, 3])
    assert one.tolist() == [[1, 2], [3, np.inf]]
    assert three.tolist() == [[4, 2], [4, np.inf]]


def test_set_medians_match_leaving_each_graph_out():
    points = np.random.default_rng(0).normal(size=(9, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    median, without = set_medians(distances)
    assert median == distances.sum(0).argmin()
    for g in range(9):
        others = np.delete(np.arange(9), g)
        assert without[g] == others[distances[np.ix_(others, others)].sum(0).argmin()]


def test_a_tie_earns_no_merit():
    assert merit(np.array([[1, 2, 3], [1, 1, 1], [2, 1, 3]]), np.zeros(3, int)) == pytest.approx(11 / 18)


def test_measures_of_a_small_case():
    costs = np.array([[0, 3], [2, 1], [1, 3], [5, 0], [np.inf, 0]])
    found = measure(costs, np.array([0, 0, 1, 1, 1]))
    ranked = ((1 + 2 / 3) / 2 + (1 + 1 + 3 / 4) / 3) / 2
    expected = {"accuracy": 0.6, "precision": 7 / 12, "recall": 7 / 12, "average_precision": ranked}
    assert found == pytest.approx(expected)
