import math
import pickle
from itertools import islice, pairwise

import networkx as nx
import numpy as np
import pytest
from scipy.stats import norm, truncnorm

from core.errors import InputError
from core.formats.mixture_file import mixture_to_text
from core.mixture import edits
from core.mixture.classification import classify_graphs
from core.mixture.data.batch import encode
from core.mixture.examples import demonstrate_bias, line_drawings, planted_mixture
from core.mixture.learning.em import Trainer
from core.mixture.learning.message_length import message_length, parameter_cost
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.plan import plan_learning
from core.mixture.learning.pruning import node_savings
from core.mixture.learning.running import learn_mixtures, learn_steps, learning_rounds, run_plan
from core.mixture.model import MixtureModel
from core.mixture.normal import fit_truncated, log_cdf
from core.mixture.sampling import sample_from_mixture
from core.mixture.scoring import score_with_mixture
from tests.mixture.brute import mixture_of, random_record, weights
from tests.mixture.datasets import flows


def planted_graphs(seed, count=150):
    return sample_from_mixture(planted_mixture(seed=seed), count, seed=seed)


def log_likelihood(mixture, graphs):
    return sum(score.log_probability for score in score_with_mixture(mixture, graphs))


def wide_expectation(mixture, graphs):
    batch = encode(graphs, mixture.schema)
    return Trainer(batch, batch.uniforms(0), 2000).expect(mixture)


def test_pruning_recovers_a_planted_mixture():
    found = [learn_mixtures(planted_graphs(seed), LearningOptions(seed=seed)) for seed in range(10)]
    assert sum(sorted(model.mixture().component_sizes) == [5, 6, 7] for model in found) >= 9


def test_expected_counts_match_brute_force():
    record = random_record(0, (3,), ["label"])
    graphs = [g for g in sample_from_mixture(mixture_of(record), 12, seed=0) if len(g) <= 4]
    nodes, edges, pairs = np.zeros(4), np.zeros((4, 4)), np.zeros((4, 4))
    for graph in graphs:
        found = weights(record["components"][0], graph)
        for sigma, weight in found.items():
            share = weight / sum(found.values())
            for h, i in enumerate(sigma):
                nodes[i] += share
                for k, j in enumerate(sigma[:h]):
                    for cell in {(3, 3)} if 3 in (i, j) else {(i, j), (j, i)}:
                        pairs[cell] += share
                        edges[cell] += share * graph.has_edge(h, k)
    (counts,) = wide_expectation(mixture_of(record), graphs).counts
    for found, expected in [
        (counts.nodes[:, 0], nodes),
        (counts.edges[..., 0], edges),
        (counts.pairs, pairs),
    ]:
        assert found == pytest.approx(expected, abs=1e-3)


def test_node_removals_scored_while_sampling_match_removing_them():
    mixture = mixture_of(random_record(1, (3, 2), ["x"], ["label"]))
    graphs = [g for g in sample_from_mixture(mixture, 15, seed=0) if len(g) <= 4]
    state = wide_expectation(mixture, graphs)
    predicted = node_savings(state, 0) - parameter_cost(len(graphs)) * state.parameters[0][1]
    actual = [
        log_likelihood(edits.delete_node(mixture, 0, i), graphs) - state.log_likelihood for i in range(3)
    ]
    assert predicted == pytest.approx(actual, abs=0.02)


def test_message_length_is_the_slides_and_never_rewards_parameters():
    assert message_length(10, 100, -50) == pytest.approx(
        5 * math.log(100 / (2 * math.pi)) + 0.5 * math.log(10 * math.pi) - 1 + 50
    )
    assert all(parameter_cost(graphs) > 0 for graphs in range(1, 8))


def test_em_stays_at_the_truth_for_every_kind_of_attribute():
    truth = mixture_of(random_record(6, (2,), ["v", "weight", "label"], ["x", "label"], external=0.15))
    for place, presence in [(0, 0.8), (1, 0.7), ((0, 1), 0.7)]:
        truth = edits.set_presence(truth, 0, place, presence)
    graphs = sample_from_mixture(truth, 4000, seed=0)
    options = LearningOptions(iterations=8, tolerance=0, prune=False)
    *_, last = learn_steps(graphs, options, resume=MixtureModel((truth,)))
    found, true = last.steps[0].mixture.components[0], truth.components[0]
    assert found.presence == pytest.approx(true.presence, abs=0.03)
    assert found.edge_presence == pytest.approx(true.edge_presence, abs=0.04)
    for a, b in [(found.nodes[:2], true.nodes[:2]), (found.edges, true.edges)]:
        assert a.mean == pytest.approx(b.mean, abs=0.15)
        assert a.deviation == pytest.approx(b.deviation, abs=0.15)
        assert a.chances == pytest.approx(b.chances, abs=0.06)


@pytest.mark.parametrize("mean", [-0.5, 0.3, 2.5])
def test_rectified_weights_are_fitted_without_the_bias_of_sample_moments(mean):
    graphs = [nx.Graph() for _ in range(3000)]
    for graph, weight in zip(graphs, norm(mean).ppf(np.linspace(0, 1, 3002)[1:-1]), strict=True):
        graph.add_nodes_from([0] if weight > 0 else [], weight=weight)
    options = LearningOptions(components=1, nodes=1, prune=False, tolerance=0, iterations=60)
    (component,) = learn_mixtures(graphs, options).mixture().components
    assert (component.nodes.mean[0, 0], component.nodes.deviation[0, 0]) == pytest.approx((mean, 1), abs=0.06)
    assert component.presence[0] == pytest.approx(norm.cdf(mean), abs=0.01)


def test_normal_tails_and_truncated_moments():
    points = np.array([-200, -31, -29, -3, 0, 2, 9.0])
    assert log_cdf(points) == pytest.approx(norm.logcdf(points), rel=1e-9)
    assert fit_truncated(*truncnorm(0.5, np.inf, -1, 2).stats()) == pytest.approx((-1, 2), abs=0.01)


def test_best_matches_are_biased_and_the_sum_is_not():
    shown = demonstrate_bias()
    assert shown.summed[-1] == pytest.approx([0.8, 0.6], abs=0.01)
    assert shown.best_match[-1] == pytest.approx([0.92, 0.48], abs=0.01)


def test_steps_name_their_moves_and_keep_node_identities():
    graphs, held_out = planted_graphs(1)[:100], planted_graphs(1)[100:]
    steps = list(plan_learning(graphs, validation=held_out).searches[0].steps())
    assert [step.figures.status for step in steps] == ["running"] * (len(steps) - 1) + ["converged"]
    assert any(step.figures.move for step in steps)
    for before, after in pairwise(steps):
        old, new = ({(c.id, i) for c in s.mixture.components for i in c.node_ids} for s in (before, after))
        move = after.figures.move
        gone = {node for node in old if move and (node in move.nodes or node[0] == move.component)}
        assert new == old - gone
        assert not move or after.figures.message_length < before.figures.message_length
    last = pickle.loads(pickle.dumps(steps[-1]))
    assert last.figures.log_likelihood == pytest.approx(log_likelihood(last.mixture, graphs), abs=1)
    assert last.figures.validation_log_likelihood == pytest.approx(
        log_likelihood(last.mixture, held_out), abs=1
    )


def test_the_cap_is_not_called_convergence():
    steps = plan_learning(planted_graphs(0, 30), LearningOptions(iterations=2)).searches[0].steps()
    assert [step.figures.status for step in steps] == ["running", "running", "iteration_cap"]


def test_rounds_restarts_and_jobs_give_one_result():
    plan = plan_learning(line_drawings(10)[:20], LearningOptions(restarts=2, seed=4, ensemble="none"))
    learned, rounds = run_plan(plan), list(learning_rounds(plan))
    assert [item.finished for item in rounds] == [False] * (len(rounds) - 1) + [True]
    texts = {
        mixture_to_text(model) for model in (learned.model, rounds[-1].model, run_plan(plan, jobs=2).model)
    }
    assert len(texts) == 1
    for kept, trace in zip(learned.figures, learned.traces, strict=True):
        assert {step.restart for step in trace} == {0, 1}
        assert kept.message_length == min(step.message_length for step in trace)


def test_threads_do_not_change_a_single_mixture():
    graphs = sample_from_mixture(planted_mixture([25]), 40, seed=0)
    options = LearningOptions(iterations=2, components=1)
    assert len({mixture_to_text(learn_mixtures(graphs, options, jobs=jobs)) for jobs in (1, 2)}) == 1


def test_learning_resumes_from_an_edited_model():
    graphs = planted_graphs(2)
    edited = edits.set_presence(edits.delete_node(planted_mixture(seed=2), 2, 0), 0, 0, 0.01)
    first, *_, later = islice(learn_steps(graphs, resume=MixtureModel((edited,))), 4)
    assert first.model.mixture().components == edited.components
    assert later.model.mixture().components[0].presence[0] > 0.6


def test_a_learned_model_gives_every_graph_a_chance():
    truth = mixture_of(random_record(0, (3,), ["x", "weight", "label"], ["v", "label"]))
    mixture = learn_mixtures(sample_from_mixture(truth, 30, seed=0)).mixture()
    odd = nx.complete_graph(4)
    odd.nodes[0].update(label="Zoë", x=1e300, weight=-1)
    odd.nodes[1].update(x="n/a", weight=math.nan, label=[1])
    odd.edges[0, 1].update(v=[1, 2, 3], label=7)
    odd.edges[0, 2].update(v=[1, 2])
    odd.nodes[2].update(weight=1.0)
    scores = score_with_mixture(mixture, [odd, nx.Graph(), nx.complete_graph(30), nx.empty_graph(30)])
    assert all(math.isfinite(score.log_probability) for score in scores)


@pytest.mark.parametrize(
    "graphs", [[nx.Graph()], [nx.Graph()] * 20, [nx.path_graph(1)], [nx.cycle_graph(150)]]
)
def test_degenerate_collections_can_be_learned(graphs):
    model = learn_mixtures(graphs, LearningOptions(iterations=5))
    assert math.isfinite(log_likelihood(model.mixture(), graphs))


def test_classes_get_priors_and_unclassed_graphs_a_notice():
    graphs = [nx.path_graph(3) for _ in range(5)]
    for graph, name in zip(graphs, [1, "1", 1.0, "b", None], strict=True):
        graph.graph["class"] = name
    plan = plan_learning(graphs)
    assert {item.initial.class_name: item.initial.prior for item in plan.searches} == {1: 0.75, "b": 0.25}
    with pytest.warns(UserWarning, match="Left out 1 graph without a class"):
        learn_mixtures(graphs)
    with pytest.raises(InputError, match="class 'b'"):
        plan_learning(graphs[:2], resume=run_plan(plan).model)


def test_progress_counts_the_steps_taken():
    calls = []
    learned = run_plan(
        plan_learning(line_drawings(6), LearningOptions(ensemble="none")),
        progress=lambda *call: calls.append(call),
    )
    done = [count for count, _ in calls]
    assert done == sorted(done) and all(count < total for count, total in calls[:-1])
    assert calls[-1] == (sum(map(len, learned.traces)),) * 2


def test_finished_classes_survive_a_signal_that_ends_the_workers(monkeypatch):
    plan, signals = plan_learning(line_drawings(8)[:16], LearningOptions(ensemble="none")), []

    def dying_map(function, tasks, jobs):
        yield function(tasks[0])
        signals.append("stop")
        raise InputError("a process ended early")

    whole = run_plan(plan)
    monkeypatch.setattr("core.mixture.learning.running.ordered_map", dying_map)
    learned = run_plan(plan, jobs=2, should_stop=lambda: bool(signals))
    assert learned.figures[0] == whole.figures[0] and learned.figures[1].iteration == 0
    with pytest.raises(InputError, match="ended early"):
        run_plan(plan, jobs=2)


def test_components_are_as_large_as_the_graphs_up_to_the_stated_limit():
    graphs = [nx.path_graph(3)] * 3 + [nx.path_graph(200)]
    plan = plan_learning(graphs, LearningOptions(iterations=0))
    assert run_plan(plan).model.mixture().component_sizes == [202] and not plan.notices
    assert (
        "at most 500 nodes, and the largest graph has 600" in plan_learning([nx.path_graph(600)]).notices[0]
    )


def test_validation_graphs_need_the_attributes_and_may_have_loops():
    graphs, validation = line_drawings(2), line_drawings(1)
    validation[0].add_edge(0, 0)
    assert plan_learning(graphs, validation=validation).searches[0].initial.schema.multigraph
    for record in (record for graph in validation for record in graph.nodes.values()):
        record["X"] = record.pop("x")
    with pytest.raises(InputError, match=r"validation graphs.*'X' instead"):
        plan_learning(graphs, validation=validation)


def test_from_structure_alone_the_search_finds_a_message_as_short_as_the_truths():
    truth = planted_mixture(attributes=False, seed=21)
    graphs = sample_from_mixture(truth, 300, seed=21)
    (found,) = run_plan(plan_learning(graphs)).figures
    refit = plan_learning(graphs, LearningOptions(prune=False), resume=MixtureModel((truth,)))
    assert found.message_length <= run_plan(refit).figures[0].message_length
    assert max(found.component_sizes) == 7


@pytest.mark.parametrize(
    ("deviations", "pooled"), [([0.1] * 6, True), ([0.06, 0.06, 0.06, 0.3, 0.3, 0.3], False)]
)
def test_variances_are_pooled_as_far_as_they_are_alike(deviations, pooled):
    values = np.random.default_rng(0).normal(np.arange(6) * 2, np.multiply(deviations, 3), (20, 6))
    graphs = [nx.path_graph(6) for _ in values]
    for graph, row in zip(graphs, values.tolist(), strict=True):
        nx.set_node_attributes(graph, dict(enumerate(row)), "x")
    (component,) = learn_mixtures(graphs, LearningOptions(components=1)).mixture().components
    found = component.nodes.deviation[:-1, 0]
    assert found.max() / found.min() < 1.2 if pooled else found.max() / found.min() > 2.5


@pytest.mark.parametrize("seed", range(3))
def test_repeated_graphs_do_not_hide_a_cluster(seed):
    graphs = flows(["in", "parallel", "loop"], 16)
    for graph in graphs:
        del graph.graph["class"]
    clusters = classify_graphs(learn_mixtures(graphs, LearningOptions(seed=seed)), graphs).components
    assert [len(set(clusters[at : at + 16])) for at in (0, 16, 32)] == [1, 1, 1] and len(set(clusters)) == 3
