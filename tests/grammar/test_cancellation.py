"""Chances near 0 and near 1 keep their digits."""

import math

import numpy as np
import pytest

from core import Sampler, analyse, grammar_from_text
from core.grammar.node_counts import NodeCounts
from core.grammar.resolvent import Links, Resolvent
from core.grammar.termination import Termination

TINY = [1e-6, 1e-13, 1e-20, 1e-100]


def close(value):
    return pytest.approx(value, rel=1e-11, abs=0)


@pytest.mark.parametrize("tiny", TINY)
def test_a_nearly_endless_chain_ends_with_its_one_edge(tiny):
    grammar = grammar_from_text(f"<S>(a) -> edge(a, b) [{tiny}]\n<S>(a) -> <T>(a) [1]\n<T>(a) -> <S>(a)")
    result = analyse(grammar)
    assert (result.problems, result.termination_probability) == ((), 1)
    assert (result.expected_nodes, result.expected_edges) == close((2, 1))
    assert np.exp(NodeCounts(grammar, 3).log_probabilities) == close([0, 0, 1, 0])


@pytest.mark.parametrize("tiny", TINY)
def test_tiny_exits_share_the_outcome(tiny):
    rules = ["<S>() [1]", f"[{tiny}]", f"a <S>() [{2 * tiny}]", f"<Never>() [{tiny}]"]
    grammar = grammar_from_text("".join(f"<S>() -> {rule}\n" for rule in rules) + "<Never>() -> <Never>()")
    assert analyse(grammar).termination_probability == close(0.5)
    assert np.exp(NodeCounts(grammar, 3).log_probabilities) == close([1 / 4, 1 / 8, 1 / 16, 1 / 32])


@pytest.mark.parametrize("tiny", TINY)
def test_a_chain_beside_a_branching_rule(tiny):
    grammar = grammar_from_text(f"<S>() -> <S>() [1]\n<S>() -> <S>() <S>() [{3 * tiny}]\n<S>() -> [{tiny}]")
    assert analyse(grammar).termination_probability == close(1 / 3)
    assert np.exp(NodeCounts(grammar, 0).log_probabilities) == close([1 / 3])


@pytest.mark.parametrize("tiny", TINY)
def test_a_tiny_chance_of_never_ending_is_kept(tiny):
    text = f"<S>() -> <S>() <S>() [0.5]\n<S>() -> a [0.5]\n<S>() -> <L>() [{tiny}]\n<L>() -> <L>()"
    grammar = grammar_from_text(text)
    assert Termination(grammar).endless["S"] == pytest.approx(
        math.sqrt(2 * tiny + tiny**2) - tiny, rel=1e-7, abs=0
    )
    result = analyse(grammar)
    assert (result.expected_nodes, result.problems[-1].kind) == (None, "may_not_end")


@pytest.mark.parametrize("tiny", TINY)
def test_a_long_path_has_a_finite_mean(tiny):
    grammar = grammar_from_text(f"<S>(a) -> edge(a, b) <S>(b) [1]\n<S>(a) -> [{tiny}]")
    assert analyse(grammar).expected_edges == close(1 / tiny)


def test_a_critical_empty_part_is_exact():
    grammar = grammar_from_text("<S>() -> n <E>() <S>()\n<S>() ->\n<E>() -> <E>() <E>()\n<E>() ->")
    assert np.exp(NodeCounts(grammar, 3).log_probabilities) == close([0.5, 0.25, 0.125, 0.0625])


def test_what_is_left_of_a_weight_is_found_in_decimal():
    assert grammar_from_text("<S>() -> a [0.99999999999]\n<S>() ->").weights[1] == 1e-11


def test_a_grammar_that_almost_never_ends_is_sampled_at_once():
    sampler = Sampler(grammar_from_text("<S>() -> <S>() <S>() [1]\n<S>() -> a [1e-30]"), seed=1)
    assert ({sampler.draw().rules for _ in range(100)}, sampler.redrawn) == ({(1,)}, 0)
    assert sampler.log_condition == close(math.log(1e-30))


@pytest.mark.parametrize("size", [1, 7, 1500])
def test_a_ring_with_one_tiny_exit_is_solved_both_ways(size):
    nodes = np.arange(size)
    exits = np.eye(1, size)[0] * 1e-30
    resolvent = Resolvent(Links(nodes, (nodes + 1) % size, np.ones(size)), exits)
    assert resolvent.solve(exits) == close(np.ones(size))
    assert resolvent.solve_transposed(np.eye(1, size)[0]) == close(np.full(size, 1e30))


@pytest.mark.parametrize("size", [5, 500])
def test_the_resolvent_agrees_with_plain_algebra(size):
    random = np.random.default_rng(size)
    links = Links(*random.integers(size, size=(2, 3 * size)), random.random(3 * size) / 12)
    system, scale, constant = np.eye(size), 1 + random.random(size), random.random((size, 2))
    np.subtract.at(system, links[:2], links.values)
    resolvent = Resolvent(links, system @ scale, scale)
    assert resolvent.solve(constant) == close(np.linalg.solve(system, constant))
    assert resolvent.solve_transposed(constant[:, 0]) == close(np.linalg.solve(system.T, constant[:, 0]))
