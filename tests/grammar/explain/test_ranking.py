import heapq
import math
import random
from collections import Counter, defaultdict
from itertools import islice

import pytest

from core.grammar.derivation import Derivation
from core.grammar.explain.ranking import Ranking
from core.grammar.forest import build_forest
from core.grammar.notation import grammar_from_text
from core.graphs.canonical import canonical_key
from tests.grammar.explain.cases import BRIDGE, bundle, graph_of, path, reference_grammar
from tests.grammar.parsing.plain import by_class, enumerate_derivations, random_grammar, shuffled


def catalan(n):
    return math.comb(2 * n, n) // (n + 1)


def check_complete(grammar, classes):
    rng = random.Random(0)
    forest = build_forest(grammar, [shuffled(group[0].hypergraph, rng) for group in classes])
    ranking = Ranking(forest)
    for graph, (group, total) in enumerate(zip(classes, forest.log_probabilities(), strict=True)):
        found = list(ranking.derivations(graph))
        values = [derivation.log_probability for derivation in found]
        assert ranking.count(graph) == len(found) == len(group)
        assert {d.rules: d.log_probability for d in found} == pytest.approx(
            {d.rules: d.log_probability for d in group}
        )
        assert values == sorted(values, reverse=True)
        assert sum(map(math.exp, values)) == pytest.approx(math.exp(total))


@pytest.mark.parametrize(
    ("name", "largest"), [("shortcuts", 8), ("trees", 11), ("rings", 18), ("two_trees", 11), ("anbncn", 20)]
)
def test_symmetric_graphs_list_each_derivation_once(name, largest):
    grammar = reference_grammar(name)
    # Every pending <S> of the shortcuts grammar needs an edge, which bounds the number of steps.
    derivations = (
        best_first(grammar, most_steps=7) if name == "shortcuts" else enumerate_derivations(grammar, largest)
    )
    classes = by_class(derivations, canonical_key)
    check_complete(grammar, [c for c in classes if name != "shortcuts" or len(c[0].hypergraph.edges) <= 4])


@pytest.mark.parametrize("seed", range(30))
def test_random_grammars_match_enumeration(seed):
    grammar = random_grammar(seed, cyclic=False)
    for largest in range(11, 0, -2):
        if len(found := list(islice(enumerate_derivations(grammar, largest), 301))) <= 300:
            break
    check_complete(grammar, by_class(found, canonical_key))


def best_first(grammar, most_steps=math.inf):
    """The grammar's first derivations, most probable first, with no parser."""
    heap = [(0.0, (), (grammar.start,))]
    for _ in range(8_000):
        if not heap:
            return
        cost, rules, pending = heapq.heappop(heap)
        if not pending:
            yield Derivation.from_rules(grammar, rules)
            continue
        for index in grammar.alternatives[pending[0]] if len(rules) + len(pending) <= most_steps else ():
            children = tuple(child.label for child in grammar.rules[index].children)
            heapq.heappush(
                heap, (cost - math.log(grammar.weights[index]), (*rules, index), children + pending[1:])
            )


@pytest.mark.parametrize("case", ["cyclic_rules", "loose_ends", *range(111, 141)])
def test_cyclic_and_empty_rules_match_best_first_enumeration(case):
    grammar = reference_grammar(case) if isinstance(case, str) else random_grammar(case, cyclic=True)
    derivations = list(islice(best_first(grammar), 150))
    floor = derivations[-1].log_probability + 1e-9
    classes = defaultdict(list)
    for derivation in derivations:
        if derivation.log_probability > floor and derivation.hypergraph.node_count <= 6:
            classes[canonical_key(derivation.hypergraph)].append(derivation)
    ranking = Ranking(build_forest(grammar, [group[0].hypergraph for group in classes.values()]))
    for graph, (key, group) in enumerate(classes.items()):
        found = list(islice(ranking.derivations(graph), len(group) + 3))
        assert Counter(d.rules for d in found[: len(group)]) == Counter(d.rules for d in group)
        assert len({d.rules for d in found}) == len(found) == min(ranking.count(graph), len(group) + 3)
        for log_probability, rules in found:
            replayed = Derivation.from_rules(grammar, rules)
            assert canonical_key(replayed.hypergraph) == key
            assert replayed.log_probability == pytest.approx(log_probability)


def test_counts_are_exact_past_the_range_of_floats():
    forest = build_forest(reference_grammar("series_parallel"), [path(70), bundle(40), BRIDGE])
    assert list(map(Ranking(forest).count, range(3))) == [catalan(69), catalan(39), 0]
    assert list(Ranking(forest).derivations(2)) == []


def test_a_weight_of_zero_can_make_the_count_finite():
    forest = build_forest(reference_grammar("cyclic_rules"), [path(3)])
    assert Ranking(forest).count(0) == math.inf
    ranking = Ranking(forest, [0.5, 0, 0.5, 0, 0.6, 0.2, 0.2])
    assert ranking.count(0) == len(list(ranking.derivations(0))) == 2
    assert Ranking(forest, [1, 0, 0, 0, 0.6, 0.2, 0.2]).count(0) == 0


def test_a_cycle_whose_weight_rounds_to_one_still_ends():
    grammar = grammar_from_text("<S>(a, b) -> <S>(a, b) [1]\n<S>(a, b) -> edge(a, b) [1e-30]")
    found = islice(Ranking(build_forest(grammar, [graph_of((0, 1))])).derivations(0), 3)
    assert [derivation.rules for derivation in found] == [(1,), (0, 1), (0, 0, 1)]


def test_a_deep_derivation_needs_no_recursion():
    grammar = grammar_from_text("<S>(a, b) -> edge(a, b)\n<S>(a, b) -> edge(a, m) <S>(m, b)")
    (only,) = Ranking(build_forest(grammar, [path(1200)])).derivations(0)
    assert only.rules == (1,) * 1199 + (0,)
