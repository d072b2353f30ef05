import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

import core
from core.classifying import narrowing, weights
from core.classifying.normalising import Normaliser
from core.grammar.classes import class_grammar
from tests.classifying.data import chain, molecules

COUNTING = core.InductionOptions(work=0, seed=1)
TREES = core.grammar_from_text("<S>() -> <S>() <S>() [0.25]\n<S>() -> x(a) [0.5]\n<S>() -> y(a)")


@pytest.fixture(scope="module")
def learned():
    return core.induce_by_class(molecules(80, 0), COUNTING)


def test_normalising_solves_for_the_total_weight_or_says_that_it_is_infinite():
    found = Normaliser(TREES).normalised(np.log([0.1, 1.2, 0.4]))  # Z = 0.1 Z² + 1.6 has the roots 2 and 8.
    assert np.exp(found.log_total) == pytest.approx(2)
    assert np.exp(found.log_weights) == pytest.approx([0.2, 0.6, 0.2])
    assert found.uses == pytest.approx(np.array([0.2, 0.6, 0.2]) / (1 - 2 * 0.2))
    assert Normaliser(TREES).normalised(np.log([0.2, 1.2, 0.4])) is None


def test_counts_are_smoothed_towards_the_shared_weights():
    counts = sparse.csr_array([[0.0, 1, 0], [0, 1, 0], [0, 0, 1]])
    found = weights.class_weights(TREES, counts, np.array([0, 0, 1]), 0)
    assert found.priors == pytest.approx([2 / 3, 1 / 3])
    assert found.weights == pytest.approx(np.array([[0.25, 2.5, 0.25], [0.25, 0.5, 1.25]]) / [[3], [2]])


def test_tilted_grammars_decide_every_derivation_as_the_scores_do():
    rng = np.random.default_rng(0)
    scores, offsets = rng.normal(size=(3, 3)), rng.normal(size=3)
    uses = np.array([[0.1, 0.3, 0.1], [0.2, 0.1, 0.4], [0.1, 0.2, 0.3]])
    priors, found = weights._tilted(
        Normaliser(TREES), np.array(TREES.weights), scores, offsets, uses, np.array([0.3, 0.3, 0.4])
    )
    derivations = np.array([(x + y - 1, x, y) for x in range(4) for y in range(4) if x + y])
    ours, theirs = derivations @ np.log(found).T + np.log(priors), derivations @ scores.T + offsets
    ratios = (ours[:, 1:] - ours[:, :1]) / (theirs[:, 1:] - theirs[:, :1])
    assert ratios == pytest.approx(np.full(ratios.shape, ratios[0, 0]))
    assert 0 < ratios[0, 0] < 1 + 1e-6
    assert found.sum(1) == pytest.approx(1)


def test_new_molecules_are_classified_by_rules_that_share_their_evidence(learned):
    model = core.grammar_from_text(core.grammar_to_text(learned.grammar))
    assert (learned.weighting, model.notices) == ("logistic regression", ())
    assert core.classify_graphs(model, molecules(30, 1)).accuracy >= 0.9
    for name, more, fewer in (("basic", "N", "O"), ("<b>acid</b>", "O", "N")):
        assert core.analyse(class_grammar(model, name)).termination_probability == pytest.approx(1)
        drawn = core.sample(model, 100, seed=0, class_name=name)
        labels = [label for graph in drawn for _, label in graph.nodes(data="label")]
        assert labels.count(more) > 1.5 * labels.count(fewer)


def test_narrowed_grammars_give_lower_bounds_and_nearly_the_exact_posteriors(learned, monkeypatch):
    monkeypatch.setattr(narrowing, "_SMALL_RULES", 0)
    graphs = molecules(3, 2) + molecules(1, 3, rings=[7])
    quick, exact = (core.classify_graphs(learned.grammar, graphs, exact=flag) for flag in (False, True))
    assert (quick.statuses, exact.statuses) == (("estimate",) * 3 + ("exact",), ("exact",) * 4)
    assert (quick.joint <= exact.joint + 1e-9).all()
    assert quick.posteriors == pytest.approx(exact.posteriors, abs=0.02)
    evidence = core.class_evidence(learned.grammar, graphs[0], *quick.classes)
    assert evidence.log_odds == pytest.approx(quick.joint[0, 0] - quick.joint[0, 1])
    made = [node for rule in evidence.rules for use in rule.uses if use.direct for node in use.nodes]
    assert sorted(made) == list(graphs[0])


def test_leaving_out_the_rules_of_other_ring_systems_loses_no_derivation(monkeypatch):
    monkeypatch.setattr(narrowing, "_SMALL_RULES", 0)
    graphs = [nx.ladder_graph(4), nx.complete_graph(4), nx.cycle_graph(4)] * 6
    for number, graph in enumerate(graphs := [graph.copy() for graph in graphs]):
        graph.add_edges_from((0, 10 + leaf) for leaf in range(number % 2))
        graph.graph["class"] = number % 2
    model = core.induce_by_class(graphs, COUNTING).grammar
    found = core.classify_graphs(model, graphs[:6])
    monkeypatch.setattr(narrowing, "_FUSED_CYCLES", 99)
    assert found.statuses == ("estimate",) * 6
    assert found.joint == pytest.approx(core.classify_graphs(model, graphs[:6]).joint)


def test_the_command_learns_a_compact_grammar_with_each_classs_weights(command_json, tmp_path):
    rng = np.random.default_rng(0)
    graphs = [chain(int(rng.geometric(p)), p) for p in [0.2] * 60 + [0.8] * 140]
    core.write_graphs(graphs, data := tmp_path / "chains.jsonl")
    model = tmp_path / "model.grammar"
    result = command_json("induce", data, "--by-class", "--patience", 1, "--seed", 1, "-o", model)
    priors = {each["class"]: each["prior"] for each in result["classes"]}
    assert priors == pytest.approx({0.2: 0.3, 0.8: 0.7}, abs=0.1)  # A regression's are not the exact shares.
    assert result["rules"] == len(core.read_grammar(model).rules) == 2 * result["shared_rules"] + 2 < 20
    best = np.mean([(len(graph) > 3) == (graph.graph["class"] == 0.2) for graph in graphs])
    assert command_json("classify", model, data)["accuracy"] == pytest.approx(best, abs=0.02)


def test_one_class_is_refused_before_the_search():
    with pytest.raises(core.InputError, match="two classes or more"):
        core.induce_by_class([chain(1, "a"), chain(2)])


def test_the_estimator_works_with_scikit_learn():
    graphs, names = [nx.star_graph(4), nx.path_graph(5), nx.path_graph(5)] * 3, [7, 3, 3] * 3
    assert cross_val_score(core.GrammarClassifier(work=0), graphs, names, cv=3).tolist() == [1, 1, 1]
    fitted = clone(core.GrammarClassifier(work=0)).fit(graphs, names)
    with pytest.warns(core.GraftworkWarning, match="could not be classified"):
        chances = fitted.predict_proba([nx.cycle_graph(3), graphs[0]])
    assert chances[0] == pytest.approx([2 / 3, 1 / 3])
    assert fitted.classes_[chances[1].argmax()] == 7
