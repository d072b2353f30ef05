from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from core.errors import InputError
from core.formats.mixture_file import mixture_from_text, mixture_to_text
from core.mixture.classification import classify_graphs
from core.mixture.examples import line_drawings, planted_mixture
from core.mixture.learning import ensemble, selection
from core.mixture.learning.deviations import BANDWIDTHS, pooled_over_classes
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.plan import plan_learning
from core.mixture.learning.running import learn_mixtures, learning_rounds, run_plan
from core.mixture.learning.selection import best_candidate, true_posteriors, will_choose
from core.mixture.scoring import score_with_mixture
from tests.mixture.datasets import flows, rings

PRUNED = LearningOptions(ensemble="none")


@pytest.fixture(scope="module")
def learned():
    return run_plan(plan_learning(rings()))


def test_an_ensemble_is_taken_where_it_classifies_better(learned):
    test = rings(seed=1)
    assert learned.choice.ensemble in ("fine", "full")
    assert classify_graphs(mixture_from_text(mixture_to_text(learned.model)), test).accuracy == 1
    assert classify_graphs(learn_mixtures(rings(), PRUNED), test).accuracy < 0.8
    for mixture in learned.model.mixtures:
        assert sum(component.weight for component in mixture.components) == pytest.approx(1)
        assert len({component.id for component in mixture.components}) == len(mixture.components)


def test_the_pruned_model_stays_when_they_are_level():
    graphs = [graph for graph in line_drawings(9, noise=0.05) if graph.graph["class"] in ("house", "flag")]
    kept = run_plan(plan_learning(graphs))
    assert (kept.choice.ensemble, kept.choice.held_out) == ("none", 18)
    assert mixture_to_text(kept.model) == mixture_to_text(learn_mixtures(graphs, PRUNED))


def test_steps_and_jobs_give_the_same_ensemble(learned):
    plan = plan_learning(rings())
    *earlier, last = learning_rounds(plan)
    assert last.finished and not any(turn.finished or turn.choice for turn in earlier)
    models = learned.model, last.model, run_plan(plan, jobs=2).model
    assert len(set(map(mixture_to_text, models))) == 1


def test_classes_that_are_alike_are_held_out_at_chance():
    graphs = line_drawings(24)[:24]
    for number, graph in enumerate(graphs):
        graph.graph["class"] = number % 2
    assert max(run_plan(plan_learning(graphs)).choice.accuracies.values()) < 0.8


def test_a_lead_must_be_clear_and_cost_no_accuracy():
    none, level = np.full(100, 0.8), dict.fromkeys(("none", "coarse", "fine"), 0.9)
    noisy = none + 0.006 + np.resize([0.19, -0.19], 100)
    assert best_candidate({"none": none, "coarse": none + 0.004, "fine": noisy}, level) == "none"
    merits = {"none": none, "coarse": none + 0.01, "fine": none + 0.02}
    assert best_candidate(merits, level) == "fine"
    assert best_candidate(merits, level | {"fine": 0.89}) == "coarse"


def test_merit_does_not_reward_mere_confidence():
    rng = np.random.default_rng(0)
    table, labels = rng.normal([1, 0], 1, (400, 2)), np.zeros(400, int)
    merits = [true_posteriors(scale * table, np.zeros(2), labels).mean() for scale in (0.5, 1, 10)]
    assert merits == pytest.approx([merits[1]] * 3, abs=0.02)


@pytest.mark.parametrize("options", [{"components": 2}, {"nodes": 0}, {"prune": False}, {"ensemble": "none"}])
def test_options_that_set_the_size_leave_nothing_to_choose(options):
    assert not will_choose(plan_learning(rings(), LearningOptions(**options)))


def test_without_classes_only_a_named_ensemble_is_learned():
    graphs = rings()[:12]
    assert will_choose(plan_learning(rings())) and not will_choose(plan_learning(graphs))
    assert len(learn_mixtures(graphs, LearningOptions(ensemble="fine")).mixture().components) == 36
    with pytest.raises(InputError, match="ensemble must be one of"):
        LearningOptions(ensemble="rich")


def test_an_interrupted_choice_keeps_the_pruned_model_and_is_made_on_resuming(learned):
    calls = []
    stopped = run_plan(
        plan_learning(rings()),
        choosing=lambda: lambda *call: calls.append(call),
        should_stop=lambda: bool(calls),
    )
    pruned = learn_mixtures(rings(), PRUNED)
    assert len(calls) == 1
    assert mixture_to_text(stopped.model) == mixture_to_text(replace(pruned, interrupted=True))

    resumed = run_plan(plan_learning(rings(), resume=mixture_from_text(mixture_to_text(stopped.model))))
    assert resumed.choice.accuracies == learned.choice.accuracies and not resumed.model.interrupted
    assert not will_choose(plan_learning(rings(), resume=pruned))


def test_deviations_move_two_thirds_of_the_way_to_the_typical_one():
    mixture = planted_mixture([3])
    (own,) = mixture.components
    wide = replace(own, nodes=replace(own.nodes, deviation=64 * own.nodes.deviation))
    [first], [second] = pooled_over_classes([[own], [wide]], mixture.schema)
    assert (first.nodes.deviation / own.nodes.deviation)[:, 0] == pytest.approx([4, 4, 4, 1])
    assert (second.nodes.deviation / own.nodes.deviation)[:, 0] == pytest.approx([16, 16, 16, 64])


def weighted_rings():
    graphs, rng = rings(6), np.random.default_rng(0)
    for graph in graphs:
        for node in graph:
            graph.nodes[node]["weight"] = rng.exponential()
    return graphs


@pytest.mark.parametrize(("asked", "kind"), [({}, "gaussian"), ({"weight": "rectified"}, "rectified")])
def test_an_ensemble_rectifies_a_weight_only_when_asked_to(asked, kind):
    graphs = weighted_rings()
    assert learn_mixtures(graphs, PRUNED).schema.attributes[-1].kind == "rectified"
    model = learn_mixtures(graphs, LearningOptions(ensemble="full"), attributes=asked)
    assert model.schema.attributes[-1].kind == kind
    again = mixture_from_text(mixture_to_text(model))
    assert classify_graphs(again, graphs).log_likelihoods == pytest.approx(
        classify_graphs(model, graphs).log_likelihoods
    )


def test_held_out_scores_are_those_of_the_narrowed_ensemble():
    graphs = weighted_rings()
    plan = plan_learning(graphs)
    search = plan.searches[0].afresh(plan.ensemble_schema)
    families = ensemble.learn_families(search, ensemble.FINE, 6)
    candidate = selection._Candidate(search.initial, families, search.batch, np.arange(6))
    for bandwidth, found in zip(BANDWIDTHS, selection._scores(0, BANDWIDTHS, candidate), strict=True):
        mixture = ensemble.summed(search.initial, families, "fine", bandwidth)
        exact = [score.log_probability for score in score_with_mixture(mixture, graphs[:6])]
        assert found - np.log(3) == pytest.approx(exact, abs=0.02)


def test_large_data_gets_fewer_folds_and_components(monkeypatch):
    monkeypatch.setattr(selection, "ENOUGH", 8)
    monkeypatch.setattr(ensemble, "MOST_NUMBERS", 500)
    choice = run_plan(plan_learning(rings())).choice
    assert choice.held_out == 8 and list(choice.accuracies) == ["none", "coarse"]
    monkeypatch.setattr(ensemble, "MOST_NUMBERS", 100)
    assert run_plan(plan_learning(rings())).choice.reason.endswith("too large")


@pytest.mark.parametrize("name", ["auto", "full"])
def test_direction_loops_and_parallel_edges_tell_classes_apart(name):
    odd = nx.MultiDiGraph(**{"class": "empty"})
    model = learn_mixtures([*flows(), odd], LearningOptions(ensemble=name))
    assert classify_graphs(model, [*flows(per_class=2), odd]).accuracy == 1
