from itertools import permutations

import networkx as nx
import numpy as np
import pytest

from core.evaluation import distances as distances_module
from core.evaluation.distances import METRICS, MatchTable
from core.evaluation.encoding import encode_graph, gaps, stack
from core.evaluation.matchers import AIMS, LIKENESSES, MATCHERS, Aim, MatchingProblem, match
from core.mixture.learning.attribute_choice import choose_attributes

AIM = Aim(LIKENESSES[2], 0.5)


def random_graph(rng, size):
    graph = nx.gnp_random_graph(size, 0.5, seed=int(rng.integers(1000)))
    for node in graph:
        graph.nodes[node].update(x=rng.normal(), label=str(rng.choice(["a", "b"])))
    for edge in graph.edges:
        graph.edges[edge]["length"] = rng.normal()
    return graph


def encoded(graphs):
    schema = choose_attributes(graphs).schema
    return [encode_graph(graph, schema) for graph in graphs]


def plain_score(first, second, image):
    def likeness(a, b):
        return max(0, 1 - np.linalg.norm(a - b) / AIM.likeness.width)

    edges = {frozenset(ends): vector for ends, vector in zip(second.ends.tolist(), second.edges, strict=True)}
    score = sum(likeness(vector, second.nodes[image[i]]) for i, vector in enumerate(first.nodes))
    for (a, b), vector in zip(first.ends, first.edges, strict=True):
        if (partner := edges.get(frozenset((image[a], image[b])))) is not None:
            score += AIM.edge_weight * likeness(vector, partner)
    return score


@pytest.fixture(scope="module")
def pairs():
    rng = np.random.default_rng(0)
    graphs = encoded([random_graph(rng, size) for size in (4, 5) * 25])
    return list(zip(graphs[::2], graphs[1::2], strict=True))


def test_the_affinity_matrix_gives_every_matching_its_score(pairs):
    for a, b in pairs[:3]:
        first, second = stack([a]), stack([b])
        real = first.real[:, :, None] & second.real[:, None]
        edge_gains = real * AIM.edge_weight * AIM.likeness(gaps(first.edges, second.edges))
        (matrix,) = MatchingProblem(
            first, second, AIM.likeness(gaps(first.nodes, second.nodes)), edge_gains
        ).affinities()
        for image in permutations(range(5), 4):
            x = np.eye(5)[list(image)].T.ravel()
            assert x @ matrix @ x == pytest.approx(plain_score(a, b, image) + 4e-3, abs=1e-5)


@pytest.mark.parametrize("name", MATCHERS)
def test_a_matcher_reports_a_real_matching_that_is_nearly_the_best(pairs, name):
    found = match(name, AIM, pairs)[0][:, 2] @ [1, AIM.edge_weight]
    possible = np.array([[plain_score(a, b, image) for image in permutations(range(5), 4)] for a, b in pairs])
    assert abs(possible - found[:, None]).min(1).max() < 1e-5
    assert found.sum() > 0.95 * possible.max(1).sum()


@pytest.mark.parametrize("name", MATCHERS)
def test_distances_of_a_shuffled_copy_an_empty_graph_and_a_lone_node(name):
    graph = random_graph(np.random.default_rng(1), 6)
    shuffled = nx.Graph()
    shuffled.add_nodes_from(reversed(list(graph.nodes(data=True))))
    shuffled.add_edges_from(graph.edges(data=True))
    table, every = (
        MatchTable(encoded([graph, shuffled, nx.Graph(), graph.subgraph([2])]), name, 0),
        np.arange(4),
    )
    table.fill([(every[:2], every[:2])])
    table.fill([(every, every)])
    metric = METRICS[0]._replace(edge_weight=1.0, relative=False)
    distances, size = table.between(every, every).distances(metric), 6 + graph.number_of_edges()
    assert distances[0] == pytest.approx([0, 0, size, size - 1], abs=1e-4)
    assert (distances == distances.T).all()


@pytest.mark.parametrize("name", MATCHERS)
def test_graphs_without_attributes_are_matched_by_structure(name):
    star, other = encoded([nx.star_graph(3), nx.star_graph([3, 4, 2, 1, 0])])
    common, _ = match(name, AIMS[0], [(star, other)])
    assert common[0, 0].tolist() == [4, 3]


def test_matching_in_two_processes_gives_the_same_table(pairs, monkeypatch):
    monkeypatch.setattr(distances_module, "_PAIRS_A_PROCESS", 1)
    graphs, every, found = [graph for pair in pairs[:4] for graph in pair], np.arange(8), []
    for jobs in (1, 2):
        table = MatchTable(graphs, "bipartite", 0)
        table.fill([(every, every)], jobs)
        found.append(table.between(every, every).common)
    assert (found[0] == found[1]).all()
