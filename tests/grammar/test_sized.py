import math
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from core.errors import InputError
from core.formats.grammar_file import read_grammar
from core.grammar.derivation import Derivation
from core.grammar.distributions import MOST_NODES
from core.grammar.node_counts import NodeCounts
from core.grammar.notation import grammar_from_text
from core.grammar.sampling import Sampler
from core.samples import example_path, examples
from tests.grammar.parsing.plain import random_grammar

CYCLIC = grammar_from_text(
    """
    <S>(a, b) -> edge(a, b)          [0.5]
    <S>(a, b) -> <S>(b, a)           [0.1]
    <S>(a, b) -> <S>(a, m) <S>(m, b) [0.3]
    <S>(a, b) -> <S>(a, b) <E>(b)    [0.1]
    <E>(a) ->                        [0.6]
    <E>(a) -> <E>(a) <E>(a)          [0.1]
    <E>(a) -> edge(a, m)             [0.3]
    """
)
THREE_CHILDREN = grammar_from_text(
    """
    <S>() -> <A>(n) <B>(n) <A>(n) [0.7]
    <S>() -> <S>() m n            [0.3]
    <A>(a) ->                     [0.5]
    <A>(a) -> x(a, b) <A>(b)      [0.5]
    <B>(a) -> <A>(a)              [0.4]
    <B>(a) -> y(a, b, c)          [0.6]
    <B>(a) -> <B>(a) never(a)     [0]
    """
)


def chances(grammar, most):
    return np.exp(NodeCounts(grammar, most).log_probabilities)


def by_iteration(grammar, most):
    """Sums over derivations of ever greater depth, with no equation solved."""
    series = {name: np.zeros(most + 1) for name in grammar.ranks}
    for _ in range(400):
        deeper = {name: np.zeros(most + 1) for name in grammar.ranks}
        for rule, weight in zip(grammar.rules, grammar.weights, strict=True):
            term = weight * np.eye(1, most + 1, len(rule.new_nodes))[0]
            for child in rule.children:
                term = np.convolve(term, series[child.label])[: most + 1]
            deeper[rule.left] += term
        if all(np.array_equal(series[name], deeper[name]) for name in series):
            break
        series = deeper
    return np.concatenate([np.zeros(grammar.ranks[grammar.start]), series[grammar.start]])[: most + 1]


def enumerated(grammar, nodes, least):
    """The probability of each derivation with this many nodes, down to ``least``."""
    found, stack = {}, [((), (grammar.start,), grammar.ranks[grammar.start], 1.0)]
    while stack:
        rules, pending, made, chance = stack.pop()
        if made > nodes or chance < least:
            continue
        if not pending and made == nodes:
            found[rules] = chance
        for index in grammar.alternatives[pending[0]] if pending else ():
            rule = grammar.rules[index]
            after = (*(child.label for child in rule.children), *pending[1:])
            stack.append(
                ((*rules, index), after, made + len(rule.new_nodes), chance * grammar.weights[index])
            )
    return found


@pytest.mark.parametrize("seed", range(60))
def test_size_distribution_of_random_cyclic_grammars(seed):
    grammar = random_grammar(seed, cyclic=True)
    assert chances(grammar, 8) == pytest.approx(by_iteration(grammar, 8), rel=1e-8, abs=0)


def test_trees_follow_the_catalan_numbers_where_a_double_would_underflow():
    grammar = grammar_from_text("<T>(r) -> [0.99]\n<T>(r) -> edge(r, c) <T>(c) <T>(r) [0.01]")
    n = 499
    expected = math.log(math.comb(2 * n, n) // (n + 1)) + n * math.log(0.01) + (n + 1) * math.log(0.99)
    assert expected < -1000
    assert Sampler(grammar, nodes=n + 1).log_condition == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(("grammar", "nodes"), [(CYCLIC, 2), (CYCLIC, 4), (THREE_CHILDREN, 5)])
def test_derivations_come_as_often_as_enumeration_says(grammar, nodes):
    sampler, draws = Sampler(grammar, nodes=nodes, seed=nodes), 6000
    total = by_iteration(grammar, nodes)[nodes]
    common = enumerated(grammar, nodes, least=8 * total / draws)
    seen = Counter(tuple(sampler.draw_rules()) for _ in range(draws))
    observed = [seen[rules] for rules in common]
    expected = [draws * chance / total for chance in common.values()]
    if (rest := draws - sum(expected)) > 1e-6:
        observed, expected = [*observed, draws - sum(observed)], [*expected, rest]
    assert len(common) > 5
    assert chisquare(observed, expected).pvalue > 0.001
    assert {Derivation.from_rules(grammar, rules).hypergraph.node_count for rules in seen} == {nodes}
    assert sampler.redrawn == 0


@pytest.mark.parametrize("example", examples("grammar"), ids=lambda example: example.file)
def test_bundled_grammars_reach_500_nodes(example):
    grammar = read_grammar(example.path)
    nodes = int(np.flatnonzero(NodeCounts(grammar, 500).log_probabilities > -np.inf)[-1])
    sampler = Sampler(grammar, nodes=nodes, seed=1)
    derivation = sampler.draw()
    assert nodes > 495
    assert (derivation.finished, derivation.hypergraph.node_count, sampler.redrawn) == (True, nodes, 0)


def test_a_grammar_that_may_never_end_or_has_a_critical_empty_part():
    explosive = grammar_from_text("<S>(a) -> <S>(a) <S>(b) [0.9]\n<S>(a) -> [0.1]")
    assert Sampler(explosive, nodes=40, seed=0).draw().hypergraph.node_count == 40
    critical = grammar_from_text("<S>() -> n <E>() <S>()\n<S>() ->\n<E>() -> <E>() <E>()\n<E>() ->")
    assert chances(critical, 3) == pytest.approx([0.5, 0.25, 0.125, 0.0625], rel=1e-6)
    sampler = Sampler(critical, nodes=3, seed=0, size_limit=30)
    assert all(sampler.draw().hypergraph.node_count == 3 for _ in range(50))
    assert sampler.redrawn > 0


@pytest.mark.parametrize(
    ("text", "nodes", "message"),
    [
        (
            example_path("anbncn.grammar").read_text(encoding="utf-8"),
            500,
            "exactly 500 nodes. Try 499 or 502",
        ),
        ("<S>(a, b) -> edge(a, b)", 1, "exactly 1 node. Try 2"),
        ("<S>() -> n <S>()", 3, "can never finish"),
        ("<S>() -> n [1]\n<S>() -> m n [0]", 2, "exactly 2 nodes. Try 1"),
        ("<S>() -> n", MOST_NODES + 1, "between 0 and 5,000"),
    ],
)
def test_an_impossible_size_is_refused(text, nodes, message):
    with pytest.raises(InputError, match=message):
        Sampler(grammar_from_text(text), nodes=nodes)


def test_the_empty_graph_can_be_drawn():
    assert Sampler(grammar_from_text("<S>() -> n <S>()\n<S>() ->"), nodes=0).draw_rules() == [1]
