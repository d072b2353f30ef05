import random
from itertools import combinations, permutations

import networkx as nx
import pytest

from core.grammar.explain.pieces import ANYWHERE, largest_pieces
from core.grammar.explain.separability import cut_at, separability
from core.grammar.explain.why_not import why_not
from core.grammar.forest import build_forest
from core.grammar.forest.occurrences import Occurrence
from core.grammar.notation import grammar_from_text
from core.grammar.parsing.bounds import mask_of
from core.grammar.rules import Atom, Grammar, Rule
from core.graphs.hypergraph import Edge, Hypergraph
from tests.grammar.explain.cases import BRIDGE, graph_of, path, reference_grammar, uneven_star
from tests.grammar.parsing.plain import random_grammar


def diagnose(grammar, graph, **options):
    return why_not(build_forest(grammar, [graph], **options), 0, graph)


def subsets(things):
    return [chosen for size in range(len(things) + 1) for chosen in combinations(things, size)]


def derivable_occurrences(grammar, graph):
    """Every occurrence that parses, by giving each candidate to the parser with its external nodes pinned."""
    for name, rank in grammar.ranks.items():
        occurrences = [
            Occurrence(name, external, mask_of(nodes), mask_of(edges))
            for external in permutations(range(graph.node_count), rank)
            for nodes in subsets([node for node in range(graph.node_count) if node not in external])
            for edges in subsets(range(len(graph.edges)))
            if all(
                set(ends) <= {*external, *nodes} if at in edges else not set(ends) & set(nodes)
                for at, (_, ends) in enumerate(graph.edges)
            )
        ]
        names = tuple("abcd"[:rank])
        pins = [Atom(f"pin{at}", (node,)) for at, node in enumerate(names)]
        pinned = Grammar(
            (Rule("Top", (), (*pins, Atom(name, names, True))), *grammar.rules), grammar.directed
        )
        marks = tuple(Edge(f"pin{at}", (at,)) for at in range(rank))
        parts = [occurrence.subgraph(graph) for occurrence in occurrences]
        forest = build_forest(pinned, [Hypergraph(p.node_count, p.edges + marks, p.directed) for p in parts])
        yield from (occurrence for occurrence, root in zip(occurrences, forest.roots, strict=True) if root)


@pytest.mark.parametrize("seed", range(30))
def test_the_largest_piece_is_the_largest_that_the_parser_accepts(seed):
    grammar, rng = random_grammar(seed, cyclic=True), random.Random(seed)
    edges = [Edge("x", tuple(rng.sample(range(4), rng.choice([1, 2, 2, 2])))) for _ in range(4)]
    graph = Hypergraph(4, tuple(edges), grammar.directed)
    occurrences = list(derivable_occurrences(grammar, graph))
    pieces, exhaustive = largest_pieces(grammar, graph)
    assert exhaustive
    assert (pieces[0].size if pieces else 0) >= max(
        (occurrence.size for occurrence in occurrences), default=0
    )
    for piece in pieces:
        assert ANYWHERE in piece.external or piece in occurrences
    assert all(not a.edge_mask & b.edge_mask for a, b in combinations(pieces, 2))


def test_a_bridge_falls_into_its_five_arms():
    found = diagnose(reference_grammar("series_parallel"), BRIDGE)
    assert [piece.edges for piece in found.pieces] == [[4, 5], [0], [1], [2], [3]]
    assert found.left_edges == found.left_nodes == found.unknown_edges == ()
    assert "no rule joins the pieces" in found.sentences[-1]


def test_a_ring_is_left_over_from_its_branches():
    graph = graph_of((0, 1), (1, 2), (2, 0), (0, 3), (3, 4), (0, 5), directed=False)
    found = diagnose(reference_grammar("trees"), graph)
    assert [(piece.external, piece.edges) for piece in found.pieces] == [((0,), [3, 4, 5])]
    assert (found.left_nodes, found.left_edges) == ((1, 2), (0, 1, 2))
    assert found.sentences[-1] == "Left over: 3 edges and 2 nodes."


def test_unknown_labels_are_named_with_a_hint():
    grammar = grammar_from_text("<S>(a, b) -> wire(a, b) bank(a)")
    found = diagnose(grammar, graph_of(("Wire", 0, 1), ("Wire", 0, 1), ("wire", 0), (0, 1), ("bank", 0)))
    assert found.unknown_edges == (0, 1, 2, 3)
    assert found.sentences[:3] == (
        "No rule makes edges labelled “Wire”, and this graph has 2. The grammar has “wire”.",
        "No rule makes nodes labelled “wire”, and this graph has 1. The grammar puts that label on edges.",
        "No rule makes unlabelled edges, and this graph has 1.",
    )


def test_a_weight_of_zero_is_named():
    grammar = reference_grammar("series_parallel").with_weights([1, 0, 0])
    assert "weight is 0" in diagnose(grammar, path(2)).sentences[0]


@pytest.mark.parametrize(
    ("name", "good"), [("trees", uneven_star(12)), ("series_parallel", path(60))], ids=["wide", "long"]
)
def test_large_pieces_are_found_even_when_not_all_can_be_tried(name, good):
    graph = Hypergraph(good.node_count, (*good.edges, Edge("odd", (0,))), good.directed)
    pieces, exhaustive = largest_pieces(reference_grammar(name), graph, work=20_000)
    assert not exhaustive
    assert [piece.edges for piece in pieces] == [list(range(len(good.edges)))]


@pytest.mark.parametrize("seed", range(12))
def test_separability_matches_its_definition(seed):
    plain, k = nx.gnm_random_graph(8, 5 + seed, seed=seed), 1 + seed % 3
    found = separability(Hypergraph.from_networkx(plain), k)

    def components(removed):
        return nx.number_connected_components(plain.subgraph(set(plain) - set(removed)))

    assert found.exact
    assert found.components == components(found.nodes)
    assert found.components == max(
        components(removed) for removed in subsets(list(plain)) if len(removed) <= k
    )
    assert separability(Hypergraph.from_networkx(plain), k, work=0).components <= found.components


def test_too_hard_shows_the_hub():
    found = diagnose(reference_grammar("trees"), uneven_star(14), budget=300)
    assert (found.cut.nodes, len(found.cut.branches), found.cut.subsets) == ((0,), 14, 2**14)
    assert (found.separability.k, found.separability.components, found.separability.exact) == (1, 14, True)


def test_equal_branches_are_one_kind():
    assert cut_at(graph_of((0, 1), (0, 1), (0, 2), (2, 1)), (0, 1)).subsets == 3 * 2
