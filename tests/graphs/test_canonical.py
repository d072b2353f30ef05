import math
import random
from itertools import permutations

import pytest

from core.graphs.canonical import canonical_key, edge_orbits, log_automorphisms
from core.graphs.hypergraph import Edge, Hypergraph
from tests.grammar.parsing.plain import ends, plain_automorphisms, plain_key, renamed_edges, shuffled


def random_graphs(directed, count):
    rng = random.Random(directed)
    for _ in range(count):
        nodes = rng.randint(1, 4)
        arities = rng.choices([0, 1, 2, 2, 2, 2, 2, 3], k=rng.randint(0, 4))
        edges = (Edge(rng.choice("xxxy"), tuple(rng.choices(range(nodes), k=arity))) for arity in arities)
        graph = Hypergraph(nodes, tuple(edges), directed)
        for copy in graph, shuffled(graph, rng):
            yield copy, rng.sample(range(nodes), min(nodes, rng.choice([0, 0, 1, 2])))


@pytest.mark.parametrize("directed", [True, False])
def test_keys_are_equal_exactly_for_isomorphic_graphs(directed):
    pairs = {(canonical_key(*case), plain_key(*case)) for case in random_graphs(directed, 600)}
    assert len(pairs) == len({fast for fast, _ in pairs}) == len({plain for _, plain in pairs})


@pytest.mark.parametrize("directed", [True, False])
def test_symmetries_match_brute_force(directed):
    for graph, pinned in random_graphs(directed, 150):
        assert math.exp(log_automorphisms(graph, pinned)) == pytest.approx(plain_automorphisms(graph, pinned))
        nodes = range(graph.node_count)
        symmetries = [
            p for p in permutations(nodes) if renamed_edges(graph, p) == renamed_edges(graph, nodes)
        ]
        least = [
            min((e.label, ends(graph, [p[n] for n in e.nodes])) for p in symmetries) for e in graph.edges
        ]
        orbits = edge_orbits(graph)
        assert len(set(zip(least, orbits, strict=True))) == len(set(least)) == len(set(orbits))


def test_a_count_too_large_for_a_float():
    star = Hypergraph(201, tuple(Edge("edge", (0, leaf)) for leaf in range(1, 201)), directed=False)
    assert log_automorphisms(star) == pytest.approx(math.lgamma(201))


def test_the_empty_graph():
    empty = Hypergraph(0, (), directed=True)
    assert canonical_key(empty) != canonical_key(Hypergraph(1, (), directed=True))
    assert log_automorphisms(empty) == 0
    assert edge_orbits(empty) == []
