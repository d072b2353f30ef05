"""Every subgraph of a small network is scored, and ``find`` must list exactly the possible ones."""

import random
from itertools import chain, combinations

import networkx as nx
import pytest

import core
from core.finding.api import starting_at
from core.grammar.forest import build_forest
from core.graphs.canonical import edge_ends
from core.graphs.hypergraph import Attribute, Edge, Hypergraph

GRAMMARS = {
    "series-parallel": "<S>(a, b) -> x(a, b)\n<S>(a, b) -> <S>(a, m) <S>(m, b)\n"
    "<S>(a, b) -> <S>(a, b) <S>(a, b)",
    "trees": "undirected\n<T>(r) ->\n<T>(r) -> x(r, c) <T>(c) <T>(r)",
    "labelled rings": """<R>() -> A(a) x(a, b) <P>(b, a)
        <P>(a, b) -> y(a, b)
        <P>(a, b) -> <P>(a, m) <L>(m) x(m, b)
        <L>(a) -> A(a)
        <L>(a) ->""",
    "hyperedges and loops": """undirected
        <S>(a) -> h(a, b, c) <S>(b) x(a, c)
        <S>(a) -> h(a, b, b)
        <S>(a) -> x(a, a) <S>(a)
        <S>(a) -> x(a, b)""",
    "chain and empty rules": "<S>(a, b) -> <S>(b, a)\n<S>(a, b) ->\n<S>(a, b) -> x(a, b) <S>(a, b)\n"
    "<S>(a, b) -> <S>(a, m) <S>(m, b)",
    "components": "<G>() -> <C>() <G>()\n<G>() ->\n<C>() -> x(a, b)\n<C>() -> m\n<C>() -> A(a)",
    "a node that a child leaves alone": "<S>() -> <U>(a, b, c) <V>(b, c)\n<U>(a, b, c) -> x(a, m)\n"
    "<U>(a, b, c) -> x(a, c)\n<V>(a, b) -> y(a, b)\n<V>(a, b) -> A(b)",
    "unknown labels": "<S>(a) -> ?(a) x(a, b)\n<S>(a) -> ?(a, b) <S>(b)\n<S>(a) -> A(a)",
    "sizes and numbers": """<S>(a, b) -> x(a, b)
        <S>(a, b) -> <S>(a, m) y(m, b)
        <S>(a, b) -> <S>(a, b) <S>(a, b)
        sizes 2:0.3 3:0.7
        number x.size lognormal(0.5, 1)""",
    "a weight of 0, and no end": "<S>(a) -> x(a, b) <S>(b) [0.5]\n<S>(a) -> y(a, b) [0]\n"
    "<S>(a) -> y(b, a) [0.3]\n<S>(a) -> <E>(a) [0.2]\n<E>(a) -> <E>(a) <E>(a)",
}


def subsets(things):
    return chain.from_iterable(combinations(things, size) for size in range(len(things) + 1))


def random_network(grammar, stream):
    """Four nodes and six labels or edges, with loops and parallel edges."""
    terminals = sorted(grammar.terminals | {("z", arity) for arity in grammar.unknown_arities})
    terminals = [terminal for terminal in terminals if terminal[0] != "?"]
    edges = []
    while len(edges) < 6:
        label, arity = stream.choice(terminals)
        ends = stream.choices(range(4), k=arity) if stream.random() < 0.2 else stream.sample(range(4), arity)
        edges += [Edge(label, tuple(ends))] * (1 + (stream.random() < 0.15))
    numbers = tuple(Attribute(at, "size", stream.choice([-1, 1, 1, 2, 2, 5])) for at in range(6))
    return Hypergraph(4, tuple(edges[:6]), grammar.directed, numbers if grammar.numbers else ()).to_networkx()


def described(graph, nodes, edges):
    numbers = {at: value for at, _, value in graph.attributes}
    listed = [
        (graph.edges[e].label, edge_ends(graph.edges[e].nodes, graph.directed), numbers.get(e)) for e in edges
    ]
    return sorted(nodes), sorted(listed)


def brute_force(grammar, network):
    whole, subgraphs, names = Hypergraph.from_networkx(network), [], []
    for edges in subsets(range(len(whole.edges))):
        touched = {node for edge in edges for node in whole.edges[edge].nodes}
        for lone in subsets(sorted(set(network) - touched)):
            if edges and (nodes := sorted({*touched, *lone})):
                own = [
                    Edge(whole.edges[e].label, tuple(map(nodes.index, whole.edges[e].nodes))) for e in edges
                ]
                numbers = [Attribute(edges.index(e), *rest) for e, *rest in whole.attributes if e in edges]
                subgraphs.append(Hypergraph(len(nodes), tuple(own), whole.directed, tuple(numbers)))
                names.append(described(whole, nodes, edges))
    scores = build_forest(grammar, subgraphs).scores()
    return sorted(
        (name, s.log_probability) for name, s in zip(names, scores, strict=True) if s.status == "exact"
    )


def as_listed(instance):
    graph = Hypergraph.from_networkx(instance.graph)
    edges = tuple(Edge(label, tuple(instance.nodes[node] for node in ends)) for label, ends in graph.edges)
    named = Hypergraph(4, edges, graph.directed, graph.attributes)
    return described(named, instance.nodes, range(len(edges))), instance.log_probability


def agrees(grammar, network, nonterminal):
    """Returns the number of instances."""
    found = core.find(grammar, network, nonterminal=nonterminal, top=None, overlap=1, budget=10**7)
    expected, listed = brute_force(starting_at(grammar, nonterminal), network), sorted(map(as_listed, found))
    assert found.complete
    assert [name for name, _ in listed] == [name for name, _ in expected]
    assert [value for _, value in listed] == pytest.approx([value for _, value in expected])
    ratios = [instance.log_ratio for instance in found]
    assert ratios == pytest.approx(sorted(ratios, reverse=True))
    for instance in found:
        assert_derives(grammar, instance)
    return len(found)


def assert_derives(grammar, instance):
    """Glued together on the nodes that they name, the steps' rules make exactly the instance."""
    made, nodes, pending = [], list(instance.external), [instance.external]
    for step in instance.steps:
        rule = grammar.rules[step.rule]
        assert step.nodes[: len(rule.external)] == pending.pop()
        place = dict(zip(rule.nodes, step.nodes, strict=True))
        nodes += step.nodes[len(rule.external) :]
        made += [edge_ends(map(place.get, atom.nodes), grammar.directed) for atom in rule.terminals]
        pending += [tuple(map(place.get, child.nodes)) for child in reversed(rule.children)]
    assert not pending and sorted(nodes) == sorted(instance.nodes)
    assert sorted(made) == sorted(ends for _, ends, _ in as_listed(instance)[0][1])
    assert sorted(edge for step in instance.steps for edge in step.edges) == list(range(len(instance.edges)))


@pytest.mark.filterwarnings("ignore::core.GraftworkWarning")
@pytest.mark.parametrize("name", GRAMMARS)
def test_every_subgraph_that_a_nonterminal_derives_is_listed_with_its_probability(name):
    grammar, stream = core.grammar_from_text(GRAMMARS[name]), random.Random(name)
    starts = [grammar.start] * 4 + list(grammar.ranks)[1:]
    assert sum(agrees(grammar, random_network(grammar, stream), start) for start in starts) > 3


def random_grammar(stream):
    ranks = {name: stream.randrange(4) for name in "ST"}
    lines = ["undirected"] * stream.randrange(2)
    for left in "SSSTT":
        names, atoms = list("abcd"[: ranks[left] + stream.randrange(2)]), []
        for label in stream.choices(["x", "x", "A", "<S>", "<T>"], k=stream.randrange(4)):
            if (count := {"x": 2, "A": 1}.get(label, ranks.get(label[1:2]))) <= len(names):
                atoms.append(f"{label}({', '.join(stream.sample(names, count))})")
        lines.append(f"<{left}>({', '.join(names[: ranks[left]])}) -> {' '.join(atoms)}")
    return core.grammar_from_text("\n".join([*lines, "<Unused>(a, b) -> x(a, b) A(a)"]))


@pytest.mark.filterwarnings("ignore::core.GraftworkWarning")
def test_random_grammars():
    stream = random.Random(1)
    grammars = [random_grammar(stream) for _ in range(15)]
    assert sum(agrees(grammar, random_network(grammar, stream), "S") for grammar in grammars) > 50


def test_a_plain_pattern_is_found_where_networkx_finds_it():
    network = nx.gnm_random_graph(30, 70, seed=1)
    square = core.grammar_from_text("undirected\n<S>() -> edge(a, b) edge(b, c) edge(c, d) edge(d, a)")
    found = core.find(square, network, top=None, overlap=1)
    cycles = [cycle for cycle in nx.simple_cycles(network, 4) if len(cycle) == 4]
    assert sorted(list(instance.nodes) for instance in found) == sorted(map(sorted, cycles))
