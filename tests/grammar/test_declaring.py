"""``sizes`` and ``number`` lines read off graphs."""

from dataclasses import replace

import networkx as nx
import pytest

import core
from core.grammar.declaring import numbers_like, sizes_like
from core.graphs.hypergraph import Hypergraph

EVEN = core.grammar_from_text("<S>() -> wire(a, b) <S>()\n<S>() -> ?(a, b)")


def wires(*attributes):
    return [Hypergraph.from_networkx(nx.DiGraph([(0, 1, {"label": "wire"} | each)])) for each in attributes]


def test_sizes_that_the_rules_never_make_go_to_any():
    sizes = sizes_like(EVEN, [2, 2, 3, 4, 9999, 9999])
    assert sizes == core.Sizes({2: 0.3166, 4: 0.1583}, 0.5251)
    grammar = replace(EVEN, sizes=sizes)
    assert (grammar.notices, core.analyse(grammar).problems) == ((), ())
    with pytest.raises(core.InputError, match="make no graph"):
        sizes_like(EVEN, [3])


def test_the_family_and_values_of_samples_are_found_again():
    true = core.Number("?", "age", "normal", 30, 8), core.Number("wire", "amount", "lognormal", 10, 1)
    graphs = map(Hypergraph.from_networkx, core.sample(replace(EVEN, numbers=true), 300, seed=1))
    for number, found in zip(true, numbers_like(EVEN, graphs), strict=True):
        assert (found.key, found.family) == (number.key, number.family)
        assert (found.mean, found.deviation) == pytest.approx((number.mean, number.deviation), rel=0.15)


def test_only_attributes_that_scoring_would_accept_are_offered():
    first = {"fee": "1.5", "gap": 1, "same": 7, "text": 1, "id": 1, "nan": 1}
    second = {"fee": 0, "same": 7, "text": "n/a", "id": 2, "nan": "nan"}
    assert numbers_like(EVEN, wires(first, second)) == [core.Number("wire", "fee", "normal", 0.75, 0.75)]


def test_a_small_spread_round_a_large_mean_is_kept():
    [number] = numbers_like(EVEN, wires({"time": 1_700_000_001}, {"time": 1_700_000_003}))
    assert number.log_density([1_700_000_002]) == pytest.approx(-0.919, abs=0.01)
