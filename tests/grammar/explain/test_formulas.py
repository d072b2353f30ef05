import math
import pickle
import random
from collections import Counter
from itertools import islice, permutations

import numpy as np
import pytest

from core.grammar.derivation import Derivation
from core.grammar.explain.explanation import Explanation, ParsedGraph
from core.grammar.explain.formulas import inside_outside, log_remainder
from core.grammar.explain.laying import lay_derivation
from core.grammar.forest.occurrences import Occurrence
from core.grammar.parsing.bounds import mask_of
from core.grammar.reweighting import with_fixed
from core.grammar.sampling import Sampler
from tests.grammar.explain.cases import bundle, graph_of, path, reference_grammar
from tests.grammar.parsing.plain import PlainChart, ends, random_grammar, shuffled

DIAMOND = graph_of((0, 1), (1, 3), (0, 2), (2, 3), (0, 3))
SYMMETRIC = [
    ("shortcuts", DIAMOND),
    ("series_parallel", bundle(4)),
    ("trees", graph_of((0, 1), (0, 2), (0, 3), (3, 4), directed=False)),
    ("rings", graph_of((0, 1), (1, 2), (2, 0), ("C", 0), ("C", 1), ("C", 2), directed=False)),
]


def symmetries(graph):
    """Every pair of a node map and an edge map that leaves the graph as it is."""
    own = [(label, ends(graph, nodes)) for label, nodes in graph.edges]
    for nodes in permutations(range(graph.node_count)):
        moved = [(label, ends(graph, [nodes[n] for n in attached])) for label, attached in graph.edges]
        if sorted(moved) == sorted(own):
            yield from (
                (nodes, edges) for edges in permutations(range(len(own))) if [own[e] for e in edges] == moved
            )


@pytest.mark.parametrize(("name", "graph"), SYMMETRIC)
def test_posteriors_and_edge_origins_add_up_over_the_laid_derivations(name, graph):
    grammar = reference_grammar(name)
    explanation = Explanation(ParsedGraph(grammar, graph))
    maps = list(symmetries(graph))
    posteriors, origins = Counter(), np.zeros((len(grammar.rules), len(graph.edges)))
    for log_probability, rules in explanation.derivations():
        share = math.exp(log_probability - explanation.score.log_probability) / len(maps)
        for rule, _, occurrence, made in lay_derivation(grammar, rules, graph):
            for nodes, edges in maps:
                masks = (
                    mask_of(nodes[n] for n in occurrence.nodes),
                    mask_of(edges[e] for e in occurrence.edges),
                )
                posteriors[
                    Occurrence(occurrence.nonterminal, tuple(nodes[n] for n in occurrence.external), *masks)
                ] += share
                origins[rule, [edges[edge] for edge in made]] += share
    found = {
        occurrence: inside_outside(explanation, occurrence).posterior
        for occurrence in explanation.parsed.trace.occurrences
    }
    assert found == pytest.approx(posteriors)
    assert explanation.edge_origins == pytest.approx(origins)


def check_arithmetic(explanation, found):
    total = explanation.score.log_probability
    assert math.exp(found.log_inside + found.log_outside - total) == pytest.approx(found.posterior)
    for value, terms in (found.log_inside, found.inside_terms), (found.log_outside, found.outside_terms):
        assert sum(math.exp(term.log_value - value) for term in terms) == pytest.approx(1)
        assert log_remainder(value, terms) == -math.inf
        for term in terms:
            factors = [factor.log_value for factor in (term.outside, *term.insides) if factor]
            weight = 1 if term.rule is None else explanation.weights[term.rule]
            assert math.log(weight / term.copies) + sum(factors) == pytest.approx(term.log_value)


def small_sample(grammar, seed):
    sampler = Sampler(grammar, seed=seed, size_limit=40)
    drawn = [Derivation.from_rules(grammar, sampler.draw_rules()).hypergraph for _ in range(25)]
    small = [graph for graph in drawn if graph.node_count <= 4 and len(graph.edges) <= 4]
    return [shuffled(graph, random.Random(seed)) for graph in sorted(small, key=lambda g: -len(g.edges))[:1]]


CYCLIC = [(reference_grammar("cyclic_rules"), graph_of((0, 1), (2, 1), ("mark", 1), ("mark", 1)))] + [
    (grammar, graph)
    for seed in range(100, 125)
    for grammar in [random_grammar(seed, cyclic=True)]
    for graph in small_sample(grammar, seed)
]


@pytest.mark.parametrize(("grammar", "graph"), [*CYCLIC, *((reference_grammar(n), g) for n, g in SYMMETRIC)])
def test_moved_weights_match_the_plain_parser_and_the_formulas_add_up(grammar, graph):
    weights = with_fixed(grammar, grammar.weights, {len(grammar.rules) - 1: 0.15})
    explanation = Explanation(pickle.loads(pickle.dumps(ParsedGraph(grammar, graph))), weights)
    posteriors, _ = PlainChart(grammar.with_weights(weights), graph).posteriors()
    for (name, external, nodes, edges), posterior in islice(posteriors.items(), 60):
        found = inside_outside(explanation, Occurrence(name, external, mask_of(nodes), mask_of(edges)))
        assert found.posterior == pytest.approx(posterior)
        check_arithmetic(explanation, found)


def test_an_occurrence_past_the_limit_is_worked_out_by_parsing_again():
    grammar, graph = reference_grammar("shortcuts"), graph_of(*[(0, 1)] * 6, (1, 2))
    whole, cut = (Explanation(ParsedGraph(grammar, graph, limit=limit)) for limit in (10_000, 120))
    assert whole.parsed.trace.complete
    assert not cut.parsed.trace.complete
    for occurrence in whole.parsed.trace.occurrences:
        expected, found = inside_outside(whole, occurrence), inside_outside(cut, occurrence)
        assert (found.posterior, found.log_inside, found.log_outside) == pytest.approx(
            (expected.posterior, expected.log_inside, expected.log_outside)
        )


def test_two_of_thirty_parallel_edges():
    explanation = Explanation(ParsedGraph(reference_grammar("series_parallel"), bundle(30), limit=5_000))
    cherries = 30 * 29 / (2 * (2 * 30 - 3))  # Their mean number in a random binary tree with 30 leaves.
    found = inside_outside(explanation, Occurrence("S", (0, 1), 0, 0b10100))
    assert found.posterior == pytest.approx(cherries / math.comb(30, 2))


def test_a_occurrence_that_no_derivation_has():
    explanation = Explanation(ParsedGraph(reference_grammar("series_parallel"), path(2)))
    assert inside_outside(explanation, Occurrence("S", (1, 0), 0, 1)) is None
