import math
import random
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from core.grammar.derivation import Derivation
from core.grammar.explain.ranking import Ranking
from core.grammar.forest import build_forest
from core.grammar.forest.tracing import EdgeOrigins, trace_graph
from core.grammar.notation import grammar_from_text
from core.grammar.parsing import host, opening, pieces, shapes
from core.grammar.parsing.fans import Policy
from core.grammar.sampling import Sampler
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Edge, Hypergraph
from tests.grammar.parsing.plain import (
    PlainChart,
    by_class,
    enumerate_derivations,
    plain_automorphisms,
    random_grammar,
    shuffled,
)


@pytest.fixture(autouse=True)
def shortcuts_for_large_work(seed, monkeypatch):
    """Odd seeds take the ways that otherwise only large graphs and grammars do."""
    if seed % 2:
        monkeypatch.setattr(opening, "_FEW_NODES", 0)
        monkeypatch.setattr(opening, "_MANY_NODES", 0)
        monkeypatch.setattr(host, "_LARGE", -1000)
        monkeypatch.setattr(pieces, "_DEEPEST", 1)
        monkeypatch.setattr(shapes, "_LARGE_GROUP", 1)


def enumerated(grammar):
    """The derivations by graph, for the largest size at which there are not too many."""
    found = []
    for largest in range(3, 20, 2):
        more = list(islice(enumerate_derivations(grammar, largest), 301))
        if len(more) > 300:
            break
        found = more
    return by_class(found, canonical_key)


@pytest.mark.parametrize("seed", range(60))
def test_probabilities_counts_and_derivations_match_enumeration(seed):
    grammar = random_grammar(seed, cyclic=False, most_new=2 + seed % 3)
    rng = random.Random(seed)
    classes = enumerated(grammar)
    forest = build_forest(grammar, [shuffled(group[0].hypergraph, rng) for group in classes])
    ranking = Ranking(forest)
    scores, counts = forest.log_probabilities(), np.zeros(len(grammar.rules))
    for graph, group in enumerate(classes):
        total = sum(math.exp(derivation.log_probability) for derivation in group)
        assert scores[graph] == pytest.approx(math.log(total), abs=1e-10)
        walked = [found.rules for found in ranking.derivations(graph)]
        assert Counter(walked) == Counter(derivation.rules for derivation in group)
        for derivation in group:
            np.add.at(counts, list(derivation.rules), math.exp(derivation.log_probability) / total)
    assert forest.expected_counts() == pytest.approx(counts)
    for_em = forest.e_step()(grammar.weights)
    assert [for_em.log_likelihood, *for_em.counts] == pytest.approx([scores.sum(), *counts])


def small_graphs(grammar, rng):
    """A few samples, and one that is damaged and so may be impossible."""
    sampler = Sampler(grammar, seed=rng.randrange(1000), size_limit=40)
    drawn = (Derivation.from_rules(grammar, sampler.draw_rules()).hypergraph for _ in range(25))
    small = {graph: None for graph in drawn if graph.node_count <= 4 and len(graph.edges) <= 4}
    graphs = sorted(small, key=lambda graph: -len(graph.edges))[:2]
    for graph in graphs[:1]:
        if graph.edges and graph.node_count:
            (label, nodes), *rest = graph.edges
            moved = Edge(label, tuple(rng.randrange(graph.node_count) for _ in nodes))
            graphs.append(Hypergraph(graph.node_count, (moved, *rest), graph.directed))
    return [shuffled(graph, rng) for graph in graphs]


@pytest.mark.parametrize("seed", range(100, 160))
def test_cyclic_grammars_and_traces_match_the_plain_parser(seed):
    grammar = random_grammar(seed, cyclic=True)
    graphs = small_graphs(grammar, random.Random(seed))
    forest = build_forest(grammar, graphs)
    for index, (graph, score) in enumerate(zip(graphs, forest.scores(), strict=True)):
        plain = PlainChart(grammar, graph)
        if not plain.total:
            assert score.status == "impossible"
            continue
        assert score.log_probability == pytest.approx(math.log(plain.probability), abs=1e-9)
        items, ways = plain.posteriors()
        counts, origins = np.zeros(len(grammar.rules)), np.zeros((len(grammar.rules), len(graph.edges)))
        for (_, (rule, _, made, _)), posterior in ways.items():
            counts[rule] += posterior
            origins[rule, list(made)] += posterior
        assert forest.expected_counts(graph=index) == pytest.approx(counts)
        assert EdgeOrigins(grammar, graph).weigh() == pytest.approx(origins)
        check_trace(trace_graph(grammar, graph), plain, items, ways)


def check_trace(trace, plain, items, ways):
    weighed = trace.weigh()
    keys = [(o.nonterminal, o.external, frozenset(o.nodes), frozenset(o.edges)) for o in trace.occurrences]
    assert trace.complete
    assert len(set(keys)) == len(keys)
    assert dict(zip(keys, weighed.posteriors, strict=True)) == pytest.approx(items)
    assert {keys[start] for start in trace.starts} == set(plain.roots) & set(items)
    applications = [
        (keys[a.parent], (a.rule, a.nodes, a.edges, tuple(keys[child] for child in a.children)))
        for a in trace.applications
    ]
    assert dict(zip(applications, weighed.application_posteriors, strict=True)) == pytest.approx(ways)
    for key, inside, outside in zip(keys, weighed.log_inside, weighed.log_outside, strict=True):
        _, external, nodes, edges = key
        name = {node: position for position, node in enumerate((*external, *nodes))}
        own = [plain.graph.edges[edge] for edge in edges]
        own = tuple(Edge(label, tuple(name[node] for node in ends)) for label, ends in own)
        symmetries = plain_automorphisms(
            Hypergraph(len(name), own, plain.graph.directed), range(len(external))
        )
        assert math.exp(inside) == pytest.approx(plain.inside[key] / symmetries)
        assert math.exp(inside + outside) == pytest.approx(items[key] * plain.probability)


def holds(forest, derivation):
    """Whether the forest has this very derivation, checked from the leaves up."""
    steps = {
        step: item
        for item in forest.items(0).tolist()
        if forest.nonterminal(item)
        for step in forest.steps(item)
    }
    below = []
    for rule in reversed(derivation.rules):
        children = tuple(below.pop() for _ in derivation.grammar.rules[rule].children)
        below.append(steps.get((rule, children)))
    return below[0] in forest.starts(0)


@pytest.mark.parametrize("seed", range(200, 230))
def test_samples_too_large_to_enumerate_keep_their_derivation_and_ignore_names(seed):
    grammar, rng = random_grammar(seed, cyclic=True, most_new=3), random.Random(seed)
    sampler = Sampler(grammar, seed=seed, size_limit=32)
    derivation = max((sampler.draw() for _ in range(40)), key=lambda drawn: len(drawn.steps))
    graph = derivation.hypergraph
    forest = build_forest(grammar, [graph], budget=100_000, policy=Policy(math.inf, math.inf))
    if forest.scores()[0].status != "too_hard":
        assert holds(forest, derivation)
        mirrored = tuple(replace(rule, atoms=rule.atoms[::-1]) for rule in grammar.rules)
        again = build_forest(replace(grammar, rules=mirrored), [shuffled(graph, rng)])
        assert again.log_probabilities() == pytest.approx(forest.log_probabilities())


@pytest.mark.parametrize("seed", [0, 1])
def test_undirected_graphs_whose_ends_must_be_found_match_enumeration(seed):
    rights = "edge(a, b)", "<S>(a, m) <S>(m, b)", "edge(a, b) <S>(a, b)", "<S>(a, b) <S>(a, m) <S>(m, b)"
    grammar = grammar_from_text("\n".join(["undirected", *(f"<S>(a, b) -> {right}" for right in rights)]))
    classes = by_class(enumerate_derivations(grammar, 10), canonical_key)
    graphs = [shuffled(group[0].hypergraph, random.Random(seed)) for group in classes]
    totals = [sum(math.exp(derivation.log_probability) for derivation in group) for group in classes]
    assert len(graphs) > 30
    assert np.exp(build_forest(grammar, graphs).log_probabilities()) == pytest.approx(totals)
