"""Grammars to plant: the bundled ones, some more, and random ones."""

import random
from itertools import count

import networkx as nx
from networkx.algorithms.approximation import treewidth_min_degree

import core

WRITTEN = {
    "rings": """
        undirected
        <S>() -> C(a) C(b) edge(a, b) <P>(a, b)
        <P>(a, b) -> edge(a, b) [0.3]
        <P>(a, b) -> edge(a, m) C(m) <P>(m, b) [0.5]
        <P>(a, b) -> edge(a, m) N(m) <P>(m, b) [0.2]
    """,
    "expressions": """
        <E>(r) -> num(r) [0.35]
        <E>(r) -> var(r) [0.25]
        <E>(r) -> plus(r) left(r, a) right(r, b) <E>(a) <E>(b) [0.2]
        <E>(r) -> neg(r) arg(r, a) <E>(a) [0.1]
        <E>(r) -> call(r) <A>(r) [0.1]
        <A>(r) -> arg(r, a) <E>(a) [0.6]
        <A>(r) -> arg(r, a) <E>(a) <A>(r) [0.4]
    """,
    "ladders": """
        undirected
        <S>() -> rung(a, b) <L>(a, b)
        <L>(a, b) -> rail(a, c) rail(b, d) rung(c, d) <L>(c, d) [0.5]
        <L>(a, b) -> rail(a, c) rail(b, c) [0.2]
        <L>(a, b) -> [0.3]
    """,
    "cacti": """
        undirected
        <T>(r) -> [0.66]
        <T>(r) -> edge(r, c) <T>(c) <T>(r) [0.17]
        <T>(r) -> edge(r, a) edge(a, b) edge(b, r) <T>(a) <T>(b) [0.17]
    """,
    "bridges": """
        <S>(a, b) -> edge(a, b) [0.72]
        <S>(a, b) -> <S>(a, m) <S>(m, b) [0.12]
        <S>(a, b) -> <S>(a, b) <S>(a, b) [0.09]
        <S>(a, b) -> <S>(a, m) <S>(a, n) r(m, n) <S>(m, b) <S>(n, b) [0.07]
    """,
    "brackets": """
        <S>(x, y) -> open(x, m) close(m, y) [0.4]
        <S>(x, y) -> open(x, m) <S>(m, n) close(n, y) [0.4]
        <S>(x, y) -> <S>(x, m) <S>(m, y) [0.2]
    """,
}


def planted(name: str) -> core.Grammar:
    """A name from ``WRITTEN``, a bundled grammar's name, or ``random-N``."""
    if name.startswith("random-"):
        return random_grammar(int(name.removeprefix("random-")))
    if name in WRITTEN:
        return core.grammar_from_text(WRITTEN[name])
    return core.read_grammar(core.example_path(f"{name}.grammar"))


def random_grammar(seed: int) -> core.Grammar:
    """One to three nonterminals of rank 1 or 2, with two or three rules each, and 4 to 10 nodes expected.

    Edges and nonterminals join any nodes of a rule, as long as it stays connected and of treewidth 2.
    """
    draw = random.Random(seed)
    for _ in count():
        ranks = {name: draw.randint(1, 2) for name in "SAB"[: draw.randint(1, 3)]}
        rules = [
            _random_rule(name, ranks, draw.randint(1, 2) if place else 0, draw)
            for name in ranks
            for place in range(draw.randint(2, 3))
        ]
        grammar = core.Grammar(tuple(rules), directed=draw.random() < 0.6)
        grammar = grammar.with_weights(grammar.weights)
        analysis = core.analyse(grammar)
        if not analysis.problems and 4 <= (analysis.expected_nodes or 0) <= 10:
            break
    return grammar


def _random_rule(name: str, ranks: dict[str, int], children: int, draw: random.Random) -> core.Rule:
    external = ("a", "b")[: ranks[name]]
    while True:
        new = ("m", "n")[: draw.randint(2 - len(external), 2)]
        nodes = external + new
        atoms = [
            core.Atom(draw.choice("xyz"), tuple(draw.sample(nodes, 2))) for _ in range(draw.randint(1, 3))
        ]
        atoms += [core.Atom(draw.choice("PQ"), (node,)) for node in new if draw.random() < 0.5]
        for child in draw.choices(list(ranks), k=children):
            atoms.append(core.Atom(child, tuple(draw.sample(nodes, ranks[child])), nonterminal=True))
        skeleton = nx.Graph([atom.nodes for atom in atoms if len(atom.nodes) == 2])
        if set(skeleton) == set(nodes) and nx.is_connected(skeleton):
            nx.add_path(skeleton, external)
            if treewidth_min_degree(skeleton)[0] <= 2:
                return core.Rule(
                    name, external, tuple(atoms), weight=draw.uniform(1, 3) * (1 if children else 2)
                )
