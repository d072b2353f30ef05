import numpy as np
import pytest

from core.errors import InputError
from core.grammar.em import EMOptions, Maximiser
from core.grammar.forest import build_forest
from core.grammar.graph_counts import counts_by_graph
from core.grammar.notation import grammar_from_text
from core.grammar.reweighting import carried_weights, divisions, structure, with_fixed
from core.grammar.sampling import Sampler
from core.graphs.hypergraph import Edge, Hypergraph
from tests.grammar.parsing.plain import random_grammar

GRAMMAR = grammar_from_text(
    "<S>(a) -> x(a) [0.5]\n<S>(a) -> y(a) [0.3]\n<S>(a) -> <T>(a) [0.2]\n<T>(a) -> z(a) [1]"
)


def test_the_other_rules_share_what_a_fixed_weight_leaves():
    assert with_fixed(GRAMMAR, GRAMMAR.weights, {0: 0.75}) == pytest.approx([0.75, 0.15, 0.1, 1])
    assert with_fixed(GRAMMAR, GRAMMAR.weights, {0: 0.1, 2: 0.2}) == pytest.approx([0.1, 0.7, 0.2, 1])
    assert with_fixed(GRAMMAR, [1, 0, 0, 1], {0: 0.5}) == [0.5, 0.25, 0.25, 1]


@pytest.mark.parametrize(
    ("fixed", "message"),
    [
        ({0: 1.5}, "0 to 1"),
        ({0: np.nan}, "0 to 1"),
        ({0: 0.9, 1: 0.3}, "more than 1"),
        ({3: 0.5}, "no other"),
    ],
)
def test_weights_that_cannot_add_up_are_refused(fixed, message):
    with pytest.raises(InputError, match=message):
        with_fixed(GRAMMAR, GRAMMAR.weights, fixed)


def test_weights_follow_their_rules_into_a_larger_grammar():
    larger = grammar_from_text(
        "<S>(n) -> y(n)\n<S>(n) -> w(n)\n<T>(n) -> z(n)\n<S>(n) -> <T>(n)\n<S>(n) -> x(n)"
    )
    assert carried_weights(GRAMMAR, larger) == [0.3, 0, 1, 0.2, 0.5]
    assert carried_weights(larger, GRAMMAR) is None
    assert structure(GRAMMAR) == structure(GRAMMAR.with_weights([1, 1, 1, 1])) != structure(larger)


@pytest.mark.parametrize(("prior", "frozen"), [(0, []), (2, []), (0.5, [1])])
def test_the_shown_division_is_the_m_step(prior, frozen):
    counts = [6.0, 2.0, 0.0, 0.0]
    maximiser = Maximiser(GRAMMAR, EMOptions(prior=prior, frozen=frozen))
    shown = [
        (d.uses + d.prior) / d.total * d.room if d else weight
        for d, weight in zip(
            divisions(GRAMMAR, counts, prior=prior, frozen=frozen), GRAMMAR.weights, strict=True
        )
    ]
    assert shown == pytest.approx(maximiser.update(np.array(GRAMMAR.weights), np.array(counts)))


@pytest.mark.parametrize("seed", range(12))
def test_counts_by_graph_match_an_outside_pass_for_each(seed):
    grammar = random_grammar(seed, cyclic=True)
    sampler = Sampler(grammar, seed=seed, size_limit=14)
    graphs = [sampler.draw().hypergraph for _ in range(8)]
    forest = build_forest(grammar, [*graphs, Hypergraph(1, (Edge("unknown", (0,)),), grammar.directed)])
    rules = range(len(grammar.rules))[::-1]
    expected = [forest.expected_counts(graph=graph)[::-1] for graph in range(len(forest))]
    assert counts_by_graph(forest, grammar.weights, rules) == pytest.approx(np.array(expected), abs=1e-9)
