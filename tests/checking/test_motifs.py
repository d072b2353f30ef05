import itertools
import random
from collections import Counter

import networkx as nx
import pytest

from core.checking.motifs import Anatomy, Scope, degree_range
from core.checking.shares import novelty
from core.checking.specimens import Specimen
from core.checking.wording import ASPECT_OF, Wording
from core.graphs.hypergraph import Edge, Hypergraph


def anatomy(graph):
    specimen = Specimen(graph if isinstance(graph, Hypergraph) else Hypergraph.from_networkx(graph))
    return Anatomy(specimen, Scope.of([specimen], molecules=False))


def of_kind(graph, kind):
    return {motif[1]: count for motif, count in anatomy(graph).counts().items() if motif[0] == kind}


def random_hypergraph(stream):
    nodes = stream.randint(1, 7)
    arities = stream.choices([0, 1, 2, 3], [1, 6, 14, 2], k=stream.randint(0, 14))
    edges = (
        Edge(stream.choice(["a", "b", "edge"]), tuple(stream.choices(range(nodes), k=k))) for k in arities
    )
    return Hypergraph(nodes, tuple(edges), stream.random() < 0.5)


def shuffled(graph, stream):
    name, edges = stream.sample(range(graph.node_count), graph.node_count), []
    for label, nodes in stream.sample(graph.edges, len(graph.edges)):
        step = stream.choice([1, -1]) if len(nodes) == 2 and not graph.directed else 1
        edges.append(Edge(label, tuple(name[node] for node in nodes)[::step]))
    return Hypergraph(graph.node_count, tuple(edges), graph.directed)


def test_isomorphic_graphs_count_alike_and_every_motif_has_a_place_and_words():
    stream, wording = random.Random(0), Wording(molecules=False, labelled_nodes=True)
    for _ in range(150):
        graph = random_hypergraph(stream)
        one, other = anatomy(graph), anatomy(shuffled(graph, stream))
        assert one.counts() == other.counts()
        assert one.measures() == pytest.approx(other.measures())
        for motif in one.counts():
            assert one.places(motif)
            assert motif[0] in ASPECT_OF
            assert wording.motif(motif).split()[0] in ("a", "an", "the", "two", "four")


@pytest.mark.parametrize("seed", range(12))
def test_cycles_and_clustering_agree_with_networkx(seed):
    graph = nx.gnm_random_graph(16, 15 + seed, seed=seed) if seed else nx.cycle_graph(14)
    lengths = Counter()
    for edge in set(graph.edges) - set(nx.bridges(graph)):
        lengths[min(13, 1 + nx.shortest_path_length(nx.restricted_view(graph, [], [edge]), *edge))] += 1
    assert of_kind(graph, "cycle") == lengths
    measures = anatomy(graph).measures()
    assert measures["clustering"] == pytest.approx(nx.average_clustering(graph))
    assert measures["pieces"] == nx.number_connected_components(graph)
    assert measures["independent cycles"] == len(nx.cycle_basis(graph))


def test_shapes_agree_with_brute_force():
    graph = nx.gnp_random_graph(11, 0.55, seed=1)
    by_degrees = {"222": "triangle", "1113": "star", "1122": "path", "1223": "paw", "2222": "square"}
    by_degrees |= {"2233": "diamond", "3333": "clique"}
    subsets = (nodes for size in (3, 4) for nodes in itertools.combinations(graph, size))
    degrees = ("".join(sorted(str(d) for _, d in graph.subgraph(nodes).degree)) for nodes in subsets)
    expected = Counter(by_degrees[each] for each in degrees if each in by_degrees)
    assert len(expected) == 7
    assert of_kind(graph, "shape") == expected
    assert len(anatomy(graph).places(("shape", "square"))) == expected["square"]


def test_ranges_of_degrees_follow_one_another():
    ranges = list(dict.fromkeys(map(degree_range, range(7, 50))))
    assert ranges == [(7, 7), (8, 8), (9, 12), (13, 16), (17, 24), (25, 32), (33, 48), (49, 64)]


def test_distinct_and_new_go_by_isomorphism():
    ring, triangles = nx.cycle_graph(6), nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    ring, triangles, path = map(Hypergraph.from_networkx, (ring, triangles, nx.path_graph(6)))
    stream = random.Random(1)
    samples = [ring, shuffled(ring, stream), triangles, path, shuffled(path, stream)]
    assert novelty(samples, [shuffled(ring, stream)]) == (3 / 5, 3 / 5, 2 / 5)
