"""The one evaluator, against the plain passes and closed forms."""

import math
import random

import networkx as nx
import numpy as np
import pytest

from core.grammar.api import parse_graphs
from core.grammar.explain.api import explain
from core.grammar.forest import build_forest, kernels, native
from core.grammar.forest.evaluator import DecimalInside
from core.grammar.graph_counts import counts_by_graph
from core.grammar.notation import grammar_from_text
from core.grammar.sampling import Sampler
from tests.grammar.parsing.plain import random_grammar

EDGE = nx.path_graph(2, nx.DiGraph)


@pytest.mark.parametrize("seed", range(20))
def test_it_agrees_with_the_plain_passes_at_any_scale(seed):
    grammar, rng = random_grammar(seed, cyclic=seed % 2), random.Random(seed)
    sampler = Sampler(grammar, seed=seed, size_limit=14)
    forest = build_forest(grammar, [sampler.draw().hypergraph for _ in range(4)], budget=20_000)
    weights = [weight * rng.choice([1, 1, 1e-40, 1e-250]) for weight in grammar.weights]
    quick, plain = forest.weigh(weights), DecimalInside(forest.circuit, forest.weighting(weights))
    assert quick.logs() == pytest.approx(plain.logs(), rel=1e-11, abs=1e-11)
    for found, truth in zip(quick.outside(forest.roots), plain.outside(forest.roots), strict=True):
        assert found == pytest.approx(truth, abs=1e-9)


@pytest.mark.parametrize("exit_weight", [1e-3, 1e-9, 1e-14, 1e-20, 1e-300])
@pytest.mark.parametrize("back", ["<S>(a, b)", "<T>(a, b)", "<S>(a, b) <E>(a)"])
def test_a_chain_that_is_seldom_left_still_ends(exit_weight, back):
    grammar = grammar_from_text(
        f"<S>(a, b) -> edge(a, b) [{exit_weight}]\n<S>(a, b) -> {back} [{1 - exit_weight}]\n"
        "<T>(a, b) -> <S>(a, b) [0.3]\n<T>(a, b) -> <T>(a, b) [0.7]\n<E>(a) -> [0.6]\n<E>(a) -> <E>(a) <E>(a)"
    )
    forest = parse_graphs(grammar, [EDGE])
    assert forest.log_probabilities() == pytest.approx([0], abs=1e-10)
    assert forest.expected_counts()[:2] == pytest.approx([1, (1 - exit_weight) / exit_weight], rel=1e-9)
    assert counts_by_graph(forest, grammar.weights, [0]) == pytest.approx(np.ones((1, 1)))
    assert explain(grammar, EDGE).edge_origins[0] == pytest.approx([1])


@pytest.mark.parametrize("branching", [0.5, 0.5 + 1e-9, 0.5 - 1e-9])
def test_a_critical_empty_graph_keeps_its_digits(branching):
    grammar = grammar_from_text(f"<S>() -> [{1 - branching}]\n<S>() -> <S>() <S>() [{branching}]")
    truth = min(0, math.log1p((1 - 2 * branching) / branching))
    assert parse_graphs(grammar, [nx.Graph()]).log_probabilities() == pytest.approx([truth], abs=1e-13)


def test_machine_code_gives_the_same_digits(monkeypatch):
    grammar = grammar_from_text("<S>(a, b) -> edge(a, b) [0.7]\n<S>(a, b) -> <S>(a, m) <S>(m, b)")
    forest = parse_graphs(grammar, [nx.path_graph(40, nx.DiGraph)])
    monkeypatch.setattr(kernels, "inside", native.Kernel(kernels.inside.function))
    found = []
    for threshold in math.inf, 0:
        monkeypatch.setattr(native, "_WORTH_LOADING", threshold)
        found.append(forest.inside([1e-9, 0.5]).tolist())
    assert found[0] == found[1]
