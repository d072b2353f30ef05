"""The search's own forests and kernels, against the exact parser and closed forms."""

import math
import random

import networkx as nx
import numpy as np
import pytest

from core.grammar.forest import build_forest
from core.grammar.induction.bodies import as_grammar
from core.grammar.induction.presenting import with_fallback
from core.grammar.induction.splitting.cuts import Halver, standard_vocabulary
from core.grammar.induction.splitting.fitting import Fitter
from core.grammar.induction.splitting.given import given_view
from core.grammar.induction.splitting.model import Model
from core.grammar.induction.splitting.packing import Packer
from core.grammar.induction.splitting.starts import plain_model
from core.grammar.induction.splitting.terms import HYPEREDGE, TOO_LARGE, TREEWIDTH, LeftOut, Terms
from core.grammar.induction.splitting.views import Examples
from core.grammar.induction.splitting.writing import bodies_of
from core.grammar.induction.tidying import tidied
from core.grammar.notation import grammar_from_text, grammar_to_text
from core.grammar.sampling import Sampler
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Edge, Hypergraph


def never(work):
    """No limit is ever reached."""


def written_out(model, directed, keep=()):
    return as_grammar(tidied(bodies_of(model), directed, keep), directed)


def random_graphs(seed, directed, count, most_edges=5):
    """With loops, parallel edges, lone nodes and several labels on a node, but too few edges for K4."""
    draw, graphs = random.Random(seed), []
    for _ in range(count):
        nodes = range(draw.randint(1, 4))
        edges = [
            Edge(draw.choice("xy"), tuple(draw.choices(nodes, k=2)))
            for _ in range(draw.randint(0, most_edges))
        ]
        labels = [Edge("L", (draw.choice(nodes),)) for _ in range(draw.randint(0, 2))]
        graphs.append(Hypergraph(len(nodes), (*edges, *labels), directed))
    return graphs


def views_of(graphs):
    examples = Examples(graphs, len(graphs))
    return examples, examples.peeled(np.random.default_rng(0), never), examples.halved(never)


def noisy_model(view, seed):
    model, draw = plain_model(view.training, view.vocabulary), np.random.default_rng(seed)
    model, _, _ = model.split(draw.choice(np.arange(2, len(model.layout.kinds)), 2, replace=False), 1, draw)
    return Model(model.layout, draw.uniform(0.1, 1, len(model)))


@pytest.mark.parametrize("directed", [True, False])
def test_graphs_share_a_term_exactly_when_they_are_isomorphic(directed):
    terms, graphs = Terms(), random_graphs(1, directed, 600, most_edges=4)
    pairs = {(terms.of_graph(graph), canonical_key(graph)) for graph in graphs}
    assert len(pairs) == len({term for term, _ in pairs}) == len({key for _, key in pairs}) < len(graphs)


@pytest.mark.parametrize("directed", [True, False])
def test_all_cuts_give_the_exact_probability_under_the_written_grammar(directed):
    graphs = random_graphs(2, directed, 14)
    _, _, halved = views_of(graphs)
    model = noisy_model(halved, 3)
    ours = Fitter(1).log_probabilities(model, halved.training)
    written = grammar_from_text(grammar_to_text(written_out(model, directed)))
    assert ours == pytest.approx(build_forest(written, graphs).log_probabilities()[halved.training.graphs])


def test_frames_are_named_up_to_isomorphism_and_weighed_exactly():
    draw, graphs = random.Random(3), []
    nested = nx.compose(nx.complete_graph(4), nx.complete_graph([2, 3, 4, 5]))
    for shape in [nx.complete_graph(4)] * 30 + [nx.wheel_graph(5), nested] * 5:
        edges = tuple(Edge("edge", tuple(draw.sample(ends, 2))) for ends in shape.edges)
        graphs.append(Hypergraph(len(shape), edges, True))
    terms = Terms()
    pairs = {(terms.of_graph(graph), canonical_key(graph)) for graph in graphs}
    assert len(pairs) == len(terms.framed) == len({key for _, key in pairs}) < len(graphs)
    _, _, halved = views_of(graphs[:6])
    model = noisy_model(halved, 1)
    exact = build_forest(written_out(model, True), graphs[:6]).log_probabilities()
    ours = Fitter(1).log_probabilities(model, halved.training)
    assert ours == pytest.approx(exact[halved.training.graphs])


def test_peeling_is_exact_for_trees_and_never_too_high():
    trees = [Hypergraph.from_networkx(nx.random_labeled_tree(size, seed=size)) for size in range(1, 9)]
    for graphs in (trees, random_graphs(4, False, 14)):
        _, peeled, _ = views_of(graphs)
        model = noisy_model(peeled, 5)
        ours = Fitter(1).log_probabilities(model, peeled.training)
        exact = build_forest(written_out(model, False), graphs).log_probabilities()[peeled.training.graphs]
        assert (ours <= exact + 1e-9).all()
        assert graphs is not trees or ours == pytest.approx(exact)


def test_the_fallback_is_mixed_in_at_its_share():
    graphs = random_graphs(6, True, 8)
    _, peeled, _ = views_of(graphs)
    main, spare = noisy_model(peeled, 1), plain_model(peeled.training, peeled.vocabulary)
    main, spare = tidied(bodies_of(main), True), bodies_of(spare)
    grammars = (as_grammar(bodies, True) for bodies in (main, spare, with_fallback(main, spare, 0.2)))
    one, other, both = (np.exp(build_forest(grammar, graphs).log_probabilities()) for grammar in grammars)
    assert both == pytest.approx(0.8 * one + 0.2 * other, rel=1e-9, abs=0)


def test_expected_counts_are_the_gradient_of_the_log_likelihood():
    _, _, halved = views_of(random_graphs(7, True, 10))
    model, fitter = noisy_model(halved, 8), Fitter(1)
    forest = halved.training.with_floors(np.full(10, -15.0))
    fitted = fitter.expect(model.layout, model.weights, forest)
    for rule in range(0, len(model), 5):
        nudged = model.weights * np.exp(1e-6 * (np.arange(len(model)) == rule))
        slope = (fitter.log_likelihood(model.layout, nudged, forest) - fitted.log_likelihood) / 1e-6
        assert fitted.model.counts[rule] == pytest.approx(slope, abs=1e-4)


def test_a_size_alone_has_the_probability_of_all_graphs_of_that_size():
    trees = [Hypergraph.from_networkx(tree) for tree in nx.nonisomorphic_trees(5)]
    terms, vocabulary = Terms(), standard_vocabulary()
    halver = Halver(terms, vocabulary)
    packer = Packer(halver)
    roots = {i: packer.add(terms.make("root", terms.of_graph(tree)), 10_000) for i, tree in enumerate(trees)}
    model = plain_model(packer.pack(roots), vocabulary)
    forest = packer.pack(roots, {0: packer.add(halver.any_graph(4), 10_000)})
    *each, size = np.exp(Fitter(1).log_probabilities(model, forest))
    assert size == pytest.approx(sum(each))


def test_a_long_path_does_not_underflow():
    grammar = grammar_from_text("<P>(a) -> [0.99]\n<P>(a) -> edge(a, b) <P>(b) [0.01]")
    examples, *_ = views_of([Hypergraph.from_networkx(nx.path_graph(401, nx.DiGraph))])
    view = given_view(grammar, examples, never)
    fitted = Fitter(1).expect(view.given.layout, view.given.weights, view.training)
    assert fitted.log_likelihood == pytest.approx(400 * math.log(0.01) + math.log(0.99))
    assert sorted(fitted.model.counts) == pytest.approx([1, 1, 400])


def test_a_given_grammar_keeps_its_probabilities_and_rules():
    grammar = grammar_from_text("""
        <S>(a, b, c) -> face(a, b, c) [0.75]
        <S>(a, b, c) -> <S>(a, b, m) <S>(b, c, m) <S>(c, a, m) <T>(m) [0.25]
        <T>(a) -> red(a) [0.3]
        <T>(a) -> [0.7]
    """)
    sampler = Sampler(grammar, seed=1, size_limit=30)
    graphs = [sampler.draw().hypergraph for _ in range(20)]
    view = given_view(grammar, views_of(graphs)[0], never)
    exact = build_forest(grammar, graphs).log_probabilities()
    assert Fitter(1).log_probabilities(view.given, view.training) == pytest.approx(
        exact[view.training.graphs]
    )
    written = written_out(view.given, True, grammar.ranks)
    assert (len(written.rules), written.ranks) == (4, grammar.ranks)
    assert build_forest(written, graphs).log_probabilities() == pytest.approx(exact)


@pytest.mark.parametrize(
    ("graph", "reason"),
    [
        (Hypergraph.from_networkx(nx.complete_graph(7)), TREEWIDTH),
        (Hypergraph.from_networkx(nx.grid_2d_graph(4, 4)), TREEWIDTH),
        (Hypergraph(3, (Edge("face", (0, 1, 2)),), True), HYPEREDGE),
        (Hypergraph.from_networkx(nx.cycle_graph(2000)), TOO_LARGE),
    ],
)
def test_each_graph_that_is_left_out_has_its_reason(graph, reason):
    with pytest.raises(LeftOut, match=reason):
        Terms().of_graph(graph)
