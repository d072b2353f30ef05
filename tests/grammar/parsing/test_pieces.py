import random
from itertools import permutations

import networkx as nx
import pytest

from core.grammar.parsing.bags import Codes
from core.grammar.parsing.bounds import mask_of
from core.grammar.parsing.host import Alphabet, Host
from core.grammar.parsing.pairs import partners
from core.grammar.parsing.pieces import Pieces
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Edge, Hypergraph
from tests.grammar.parsing.plain import shuffled


def sparse_graph(rng, directed):
    """A tree with a few more edges, labels and hyperedges, so that every way of naming a piece is used."""
    count = rng.randint(3, 11)
    ends = [(rng.randrange(max(0, node - 3), node), node) for node in range(1, count)]
    ends += [
        tuple(rng.choices(range(count), k=rng.choice([1, 2, 2, 2, 3]))) for _ in range(rng.randint(0, 5))
    ]
    return Hypergraph(count, tuple(Edge("x", nodes) for nodes in ends), directed)


@pytest.mark.parametrize("directed", [True, False])
def test_pieces_get_the_same_class_exactly_when_bliss_says_so(directed):
    rng = random.Random(directed)
    kinds = {("x", 1): (1,), ("x", 2): (2, 4 if directed else 2), ("x", 3): (8, 16, 32)}
    alphabet = Alphabet(Codes(directed), kinds)
    pieces = Pieces(alphabet, narrow=False)
    pieces.meter.allow(10**9)
    graphs = [sparse_graph(rng, directed) for _ in range(40)]
    graphs.append(Hypergraph(10, tuple(Edge("x", ends) for ends in nx.petersen_graph().edges), directed))
    names = set()
    for graph in (shuffled(graph, rng) for graph in graphs * 2):
        host = Host(graph, alphabet)
        triples = list(permutations(range(graph.node_count), 3))
        for pinned in {triple[: rng.randint(0, 3)] for triple in rng.choices(triples, k=30)}:
            rest = mask_of(range(graph.node_count)) ^ mask_of(pinned)
            for part in host.components(rest, rest):
                boundary = tuple(node for node in pinned if host.neighbours[node] & part)
                key = canonical_key(host.subgraph(part, boundary), range(len(boundary)))
                names.add((pieces.classify(host, part, boundary), key))
    assert len(names) == len({number for number, _ in names}) == len({key for _, key in names})


def has_treewidth_two(graph):
    """Removing a node of least degree, and joining its neighbours, is exact up to width 2."""
    return nx.approximation.treewidth_min_degree(graph)[0] <= 2


def test_partners_are_the_nodes_that_can_be_joined_without_a_k4_minor():
    rng, tried = random.Random(2), 0
    alphabet = Alphabet(Codes(False), {("edge", 2): (1, 1)})
    for _ in range(120):
        graph = nx.random_labeled_tree(rng.randint(4, 12), seed=rng)
        graph.add_edges_from(rng.sample(list(graph), 2) for _ in range(rng.randint(1, 5)))
        if not has_treewidth_two(graph):
            continue
        host = Host(Hypergraph.from_networkx(graph), alphabet)
        for pinned in graph:
            for piece in nx.connected_components(graph.subgraph(set(graph) - {pinned})):
                joined = {node: nx.Graph([*graph.edges, (pinned, node)]) for node in piece}
                wanted = [node for node in piece if has_treewidth_two(joined[node])]
                assert partners(host, mask_of(piece), pinned) == mask_of(wanted)
                tried += len(wanted) < len(piece)
    assert tried > 50
