"""The counted grammar, against the exact parser and closed forms."""

import math
import random
from itertools import islice

import networkx as nx
import numpy as np
import pytest

from core.formats.molecules import molecule_graph
from core.grammar.api import score
from core.grammar.derivation import Derivation
from core.grammar.forest import build_forest
from core.grammar.induction.api import induce
from core.grammar.induction.bodies import as_grammar
from core.grammar.induction.counting.blocks import Blocks
from core.grammar.induction.counting.learner import counted
from core.grammar.induction.counting.parts import take_apart, walk
from core.grammar.induction.options import InductionOptions
from core.grammar.notation import grammar_from_text, grammar_to_text
from core.grammar.sampling import Sampler
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Edge, Hypergraph

COUNT_ONLY = InductionOptions(work=0, seed=1)


def random_graph(draw, directed, arities=(1, 2, 2, 2), most_nodes=7, most_edges=11):
    nodes = range(draw.randint(1, most_nodes))
    edges = [
        Edge(draw.choice("xy"), tuple(draw.choices(nodes, k=draw.choice(arities))))
        for _ in range(draw.randint(0, most_edges))
    ]
    return Hypergraph(len(nodes), tuple(edges), directed)


def molecules(text):
    return [Hypergraph.from_networkx(molecule_graph(smiles, {})) for smiles in text.split()]


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("settings", [{}, {"fallback": False}, {"simplicity": 100}])
def test_each_graph_is_what_its_derivation_makes(directed, settings):
    draw = random.Random(directed)
    graphs = [random_graph(draw, directed, (0, 1, 1, 2, 2, 2, 2, 2, 2, 3)) for _ in range(70)]
    shapes = nx.complete_graph(7), nx.petersen_graph(), nx.star_graph(40), nx.cycle_graph(40), nx.Graph()
    graphs += [Hypergraph.from_networkx(nx.DiGraph(list(g.edges)) if directed else g) for g in shapes]
    graphs += graphs[::3]
    found = counted(Blocks(graphs), **settings)
    grammar = as_grammar(found.bodies, directed)
    assert not grammar.notices
    for index, graph in enumerate(graphs):
        made = Derivation.from_rules(grammar, found.derivations[index]).hypergraph
        assert canonical_key(made) == canonical_key(graph)


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("directed", [True, False])
def test_the_small_rules_make_any_graph_of_treewidth_2(directed, whole):
    draw = random.Random(5)
    graphs = [random_graph(draw, directed, most_nodes=4, most_edges=5) for _ in range(25)]
    found = counted(Blocks(graphs, whole=whole))
    fresh = [random_graph(draw, directed, most_nodes=6, most_edges=8) for _ in range(25)]
    simple = (nx.Graph([nodes for _, nodes in g.edges if len(set(nodes)) == 2]) for g in fresh)
    fresh = [
        g for g, own in zip(fresh, simple, strict=True) if nx.approximation.treewidth_min_degree(own)[0] < 3
    ]
    fresh.append(Hypergraph(2, (Edge("new", (0, 1)), Edge("other", (0,))), directed))
    logs = build_forest(as_grammar(found.bodies, directed), graphs + fresh).log_probabilities()
    assert np.isfinite(logs).all()
    assert (logs[: len(graphs)] >= np.array(list(found.log_probabilities().values())) - 1e-9).all()


def test_a_block_of_treewidth_2_needs_no_wider_boundary():
    draw = random.Random(1)
    for _ in range(30):
        edges = [(0, 1), (1, 2), (2, 0)]
        for node in range(3, 14):
            one, other = edges.pop(draw.randrange(len(edges)))
            edges += [(one, node), (node, other), (one, other)][: draw.randint(2, 3)]
        parts = walk(take_apart(14, [Edge("e", ends) for ends in edges], draw.randrange(14), draw))
        assert max(len(part.boundary) for part in parts) == 2
        assert sorted(edge.nodes for part in parts for edge in part.edges) == sorted(edges)


def test_signatures_are_of_one_sort_if_they_make_the_only_difference():
    blocks = Blocks(molecules("c1ccccc1 c1ccncc1 Cc1ccccc1 Cn1cccc1 o1cccc1"))
    sorts = {(s.head, len(s.bridges)): s.sort for s in blocks.signatures.values() if s.inner}
    assert sorts["C", 0] is sorts["N", 0] is sorts["C", 1]
    assert sorts["N", 1] is sorts["O", 0] is not sorts["C", 0]


def test_samples_keep_to_the_neighbourhoods_of_the_data():
    graphs = molecules("CC(=O)Nc1ccccc1 CCOc1ccncc1 CC(C)C(=O)O Clc1ccc(CN)cc1 CN1CCOCC1 N#CCc1ccco1 " * 10)
    found = induce([graph.to_networkx() for graph in graphs], COUNT_ONLY)
    samples = [draw.hypergraph for draw in islice(Sampler(found.grammar, seed=1), 100)]
    known = Blocks(graphs).signatures.keys()
    assert sum(Blocks([sample]).signatures.keys() <= known for sample in samples) >= 95
    assert np.mean([sample.node_count for sample in samples]) == pytest.approx(8.3, abs=0.5)


def test_what_a_nonterminal_typically_derives_is_read_off_the_data():
    def comment(sizes):
        grammar = induce([nx.path_graph(size) for size in sizes], COUNT_ONLY).grammar
        return grammar.rules[0].lines_above[-1]

    assert comment(range(30, 50)).endswith("used 20 times, and typically derives 35 to 45 nodes")
    assert "typically derives edge(m, n) (75%)  or  edge(m, n) edge(" in comment([2, 2, 2, 3])


def test_one_network_gives_new_networks_like_it():
    club = nx.Graph(list(nx.karate_club_graph().edges))
    found = induce([club], COUNT_ONLY)
    assert (found.graphs_scored, found.left_out) == (1, {})
    samples = [nx.Graph(d.to_networkx()) for d in islice(Sampler(found.grammar, seed=1, nodes=34), 30)]
    assert np.mean(list(map(nx.average_clustering, samples))) == pytest.approx(0.57, abs=0.08)
    assert sum(nx.could_be_isomorphic(sample, club) for sample in samples) <= 3


def test_rare_labels_and_numbers_are_written_and_scored():
    draw, graphs = random.Random(2), []
    for number in range(60):
        graph = nx.DiGraph()
        graph.add_nodes_from([(0, {"label": "bank"}), (1, {"label": f"person {number}"})])
        graph.add_edge(0, 1, label="wire", amount=draw.lognormvariate(5, 1))
        graphs.append(graph)
    found = induce(graphs[:-1], InductionOptions(work=0, numbers=["amount"]))
    grammar = grammar_from_text(grammar_to_text(found.grammar))
    assert not any("person" in label for label, _ in grammar.terminals)
    (number,) = grammar.numbers
    assert (number.key, number.family, round(number.mean)) == (("wire", "amount"), "lognormal", 5)
    *seen, new = (result.log_probability for result in score(grammar, graphs))
    assert found.exact
    assert math.fsum(seen) == pytest.approx(found.log_likelihood)
    assert new == pytest.approx(number.log_density([graphs[-1].edges[0, 1]["amount"]]), abs=0.2)
