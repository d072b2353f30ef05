import math
from collections import Counter
from itertools import islice

import pytest

from core.grammar.derivation import Derivation
from core.grammar.explain.api import explain, merged_structures, recurring_structures
from core.grammar.explain.examples import interesting_graph
from core.grammar.explain.laying import lay_derivation
from core.grammar.explain.ranking import Ranking
from core.grammar.explain.structures import Structures, find_structure
from core.grammar.forest import build, build_forest
from core.grammar.notation import grammar_from_text
from core.grammar.sampling import Sampler
from core.graphs.canonical import canonical_key
from tests.grammar.explain.cases import BRIDGE, path, reference_grammar


@pytest.mark.parametrize("name", ["shortcuts", "trees", "rings"])
@pytest.mark.parametrize("charts", ["one", "many"])
def test_expected_counts_match_enumeration(name, charts, monkeypatch):
    if charts == "many":
        monkeypatch.setattr(build, "_CHART_WORK", 0)
    grammar = reference_grammar(name)
    drawn = (derivation.hypergraph for derivation in Sampler(grammar, seed=1, size_limit=30))
    graphs = list(islice((graph for graph in drawn if graph.node_count <= 5 and len(graph.edges) <= 6), 25))
    forest = build_forest(grammar, graphs)
    ranking, counts, seen = Ranking(forest), Counter(), set()
    symbol = grammar.rules[-1].left
    pinned = range(grammar.ranks[symbol])
    for index, (graph, total) in enumerate(zip(graphs, forest.log_probabilities(), strict=True)):
        for log_probability, rules in ranking.derivations(index):
            for step in lay_derivation(grammar, rules, graph):
                if step.occurrence.nonterminal == symbol:
                    key = canonical_key(step.occurrence.subgraph(graph), pinned)
                    counts[key] += math.exp(log_probability - total)
                    seen.add((key, index))
    structures = Structures(forest)
    found = structures.top(symbol, 1000, by="probability", least=0)
    assert {canonical_key(s.graph, pinned): s.expected_count for s in found} == pytest.approx(counts)
    assert {(canonical_key(s.graph, pinned), s.example) for s in found} <= seen
    assert structures.uses(symbol) == pytest.approx(counts.total())
    most_used = [s.expected_count for s in structures.top(symbol, 3, by="count", least=0)]
    assert most_used == pytest.approx([count for _, count in counts.most_common(3)])
    assert structures.top(symbol, 3, by="probability", least=0) == found[:3]
    savings = sorted((max(0, count - 1) * len(key[2]) for key, count in counts.items() if len(key[2]) >= 3))
    assert [s.explained for s in structures.top(symbol, 3)] == pytest.approx(savings[::-1][:3])


def test_nonterminals_are_merged_and_a_chain_of_them_counts_once():
    grammar = grammar_from_text("""
        <S>() -> left(a, b) <A>(b) right(a, c) <B>(c)
        <A>(a) -> <C>(a)
        <B>(a) -> x(a, m) y(m, n) red(n) [0.5]
        <B>(a) -> red(a) [0.5]
        <C>(a) -> x(a, m) y(m, n) red(n)
    """)
    graphs = [Derivation.from_rules(grammar, (0, 1, 4, rule)).to_networkx() for rule in (2, 3, 3)]
    found = merged_structures(grammar, graphs)
    assert [(len(s.graph.edges), round(s.expected_count, 9), round(s.explained, 9)) for s in found] == [
        (3, 4, 9),
        (6, 2, 6),
        (8, 1, 0),
    ]


def test_probabilities_and_unparsed_graphs():
    forest = build_forest(reference_grammar("series_parallel"), [BRIDGE, path(3)])
    found = Structures(forest).top("S", 5, by="probability", least=0)
    assert [math.exp(s.log_probability) for s in found] == pytest.approx([0.6, 0.072, 2 * 0.2**2 * 0.6**3])
    assert [(s.expected_count, s.example) for s in found] == [(pytest.approx(n), 1) for n in (3, 1, 1)]


@pytest.mark.parametrize("name", ["series_parallel", "shortcuts", "trees", "cyclic_rules"])
def test_the_opening_example_is_ambiguous_and_small(name):
    grammar = reference_grammar(name)
    graph = interesting_graph(grammar)
    assert Ranking(build_forest(grammar, [graph])).count(0) > 1
    assert 3 <= graph.node_count <= 12


def test_the_python_api():
    grammar, graph = reference_grammar("series_parallel"), path(3).to_networkx()
    found = explain(grammar, graph)
    assert (found.derivation_count, found.why_not()) == (2, None)
    assert found.with_weights([2, 1, 1]).score.log_probability == pytest.approx(
        math.log(2 * 0.25**2 * 0.5**3)
    )
    assert len(found.with_weights([1, 0, 1]).why_not().pieces) == 3
    (edge,) = recurring_structures(grammar, [graph], top=1, least=1)["S"]
    assert find_structure(found.parsed, edge).edges in ([0], [1], [2])
    impossible = explain(grammar, BRIDGE.to_networkx())
    assert (impossible.derivation_count, list(impossible.derivations())) == (0, [])
    assert not impossible.edge_origins.any()
    assert not impossible.expected_counts.any()
    assert recurring_structures(grammar, [BRIDGE.to_networkx()]) == {"S": []}
