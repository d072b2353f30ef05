"""The grammars and graphs that the speed benchmarks parse. All but MOSES are bundled or generated here."""

import ast
import random
import sysconfig
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

import networkx as nx

import core
from benchmarks.block_grammar import block_grammar
from core.grammar.api import hypergraphs
from core.grammar.notation import grammar_from_text
from core.grammar.rules import Grammar
from core.grammar.sampling import Sampler
from core.graphs.hypergraph import Edge, Hypergraph

Case = tuple[Grammar, list[Hypergraph]]

_MODULES = (
    "abc base64 bisect calendar cmd colorsys copy csv fnmatch fractions functools gettext glob heapq "
    "json/decoder queue random shlex statistics textwrap"
)
_LADDERS = """undirected
<S>() -> edge(a, b) <L>(a, b)
<L>(a, b) -> edge(a, c) edge(b, d) edge(c, d) <L>(c, d) [0.9]
<L>(a, b) -> [0.1]
"""
_TWO_TREES = """undirected
<S>() -> edge(a, b) edge(b, c) edge(c, a) <F>(a, b, c)
<F>(a, b, c) -> [0.5]
<F>(a, b, c) -> face(a, b, c) [0.2]
<F>(a, b, c) -> edge(a, m) edge(b, m) <F>(a, b, m) <F>(c, a, b) [0.3]
"""


def _bundled(name: str) -> Grammar:
    return core.read_grammar(core.example_path(f"{name}.grammar"))


def _samples(
    grammar: Grammar, count: int, seed: int, wanted: Callable[[Hypergraph], bool]
) -> list[Hypergraph]:
    graphs = (derivation.hypergraph for derivation in Sampler(grammar, seed=seed, size_limit=600))
    return list(islice(filter(wanted, graphs), count))


def series_parallel(seed: int, count: int = 100) -> Case:
    """Graphs of 24 to 106 edges, drawn with critical weights, which make large ones common."""
    grammar = _bundled("series_parallel")
    critical = grammar.with_weights([0.5, 0.25, 0.25])
    return grammar, _samples(critical, count, seed, lambda graph: 24 <= len(graph.edges) <= 106)


def undirected(seed: int, count: int = 100) -> Case:
    grammar, graphs = series_parallel(seed, count)
    return replace(grammar, directed=False), [replace(graph, directed=False) for graph in graphs]


def bundle(lengths: Iterable[int]) -> Case:
    """Directed paths with these numbers of edges, side by side from node 0 to node 1."""
    edges, nodes = [], 2
    for length in lengths:
        edges += (Edge("edge", pair) for pair in pairwise([0, *range(nodes, nodes + length - 1), 1]))
        nodes += length - 1
    return _bundled("series_parallel"), [Hypergraph(nodes, tuple(edges), True)]


def trees(*graphs: nx.Graph) -> Case:
    """Under this grammar any node may have been the root."""
    return _bundled("trees"), hypergraphs(graphs)


def random_trees(seed: int) -> Case:
    return trees(*(nx.random_labeled_tree(200, seed=5 * seed + index) for index in range(5)))


def two_trees(seed: int) -> Case:
    """Scaling the branching rule makes 30 nodes common, and leaves the chances among such graphs alone."""
    grammar = grammar_from_text(_TWO_TREES)
    scaled = grammar.with_weights([1, 0.5 / 1.4, 0.2 / 1.4, 0.5])
    return grammar, _samples(scaled, 10, seed, lambda graph: graph.node_count == 30)


def molecules() -> Case:
    return _bundled("molecules"), hypergraphs(core.read_graphs(core.example_path("molecules.jsonl")))


def many_rules(count: int) -> Case:
    """The first 50 rules of the molecules' grammar, and others like them for atoms that never occur."""
    grammar, graphs = molecules()
    lines = (
        f"<{'CNOS'[number % 4]}>(a) -> single(a, b) X{number}(b) <C>(b) <{'CNOS'[number % 4]}>(a)"
        for number in range(count - 50)
    )
    unused = grammar_from_text("\n".join(lines)).rules if count > 50 else ()
    return Grammar(grammar.rules[:50] + unused, directed=False), graphs


def syntax_trees() -> Case:
    """A nonterminal for each type of node, which adds children of the types seen below it, one at a time."""
    graphs, pairs = [], set()
    for module in _MODULES.split():
        source = Path(sysconfig.get_path("stdlib"), f"{module}.py").read_bytes()
        nodes, edges = [ast.parse(source)], []
        for number, node in enumerate(nodes):
            edges.append(Edge(type(node).__name__, (number,)))
            for child in ast.iter_child_nodes(node):
                edges.append(Edge("edge", (number, len(nodes))))
                nodes.append(child)
                pairs.add((type(node).__name__, type(child).__name__))
        graphs.append(Hypergraph(len(nodes), tuple(edges), True))
    lines = ["<S>() -> Module(r) <Module>(r)", *(f"<{name}>(r) ->" for name in sorted({*sum(pairs, ())}))]
    lines += (f"<{a}>(r) -> edge(r, c) {b}(c) <{b}>(c) <{a}>(r)" for a, b in sorted(pairs))
    return grammar_from_text("\n".join(lines)), graphs


def ladder(rungs: int) -> Case:
    pairs = [(node, node + 1) for node in range(0, 2 * rungs, 2)]
    pairs += [(node, node + 2) for node in range(2 * rungs - 2)]
    edges = tuple(Edge("edge", pair) for pair in pairs)
    return grammar_from_text(_LADDERS), [Hypergraph(2 * rungs, edges, False)]


def whole_blocks(data: Path) -> Case:
    """The rules of MOSES's 5,000 training molecules, and 200 of its test molecules."""
    training, test = (core.read_graphs(data / "moses" / f"{part}.smi") for part in ("train", "test"))
    return block_grammar(training), hypergraphs(test[:200])


def shuffled(graph: Hypergraph, stream: random.Random) -> Hypergraph:
    """The graph with its nodes and edges in a random order, which says nothing of how it was made."""
    number = stream.sample(range(graph.node_count), graph.node_count)
    edges = [Edge(label, tuple(number[node] for node in nodes)) for label, nodes in graph.edges]
    return replace(graph, edges=tuple(stream.sample(edges, len(edges))))
