"""A large grammar for timing: one rule for each whole block of some molecules.

A block is a 2-edge-connected part with the stubs of its bridges. The largest is the root. A nonterminal is a
bridge's label with the signatures of its two ends: their labels, their edges' labels, and whether they lie
on a cycle.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

import networkx as nx

from core.grammar.rules import Atom, Grammar, Rule
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Edge, Hypergraph


def block_grammar(molecules: Iterable[nx.Graph]) -> Grammar:
    names: dict[Hashable, str] = {}
    rules: dict[Hashable, Rule] = {}
    counts: Counter[Hashable] = Counter()
    for molecule in molecules:
        for rule in _rules(nx.Graph(molecule), names):
            number = {node: at for at, node in enumerate(rule.nodes)}
            edges = tuple(Edge(atom.label, tuple(map(number.get, atom.nodes))) for atom in rule.atoms)
            key = rule.left, canonical_key(Hypergraph(len(number), edges, False), range(len(rule.external)))
            rules.setdefault(key, rule)
            counts[key] += 1
    return Grammar(tuple(rules.values()), directed=False).with_weights(counts.values())


def _rules(graph: nx.Graph, names: dict[Hashable, str]) -> Iterator[Rule]:
    cycles = graph.copy()
    cycles.remove_edges_from(nx.bridges(graph))

    def signature(node: int) -> Hashable:
        bonds = sorted(label for *_, label in graph.edges(node, data="label"))
        return graph.nodes[node]["label"], *bonds, cycles.degree[node] > 0

    pending = [("Molecule", None, min(max(nx.connected_components(cycles), key=len)))]
    for name, above, entry in pending:
        block = sorted(nx.node_connected_component(cycles, entry))
        atoms = [Atom(graph.nodes[node]["label"], (f"n{node}",)) for node in block]
        atoms += [Atom(label, (f"n{a}", f"n{b}")) for a, b, label in cycles.edges(block, data="label")]
        for node, other, label in graph.edges(block, data="label"):
            if other == above:
                atoms.append(Atom(label, (f"n{above}", f"n{node}")))
            elif other not in block:
                child = names.setdefault((label, signature(node), signature(other)), f"Bridge{len(names)}")
                atoms.append(Atom(child, (f"n{node}",), nonterminal=True))
                pending.append((child, node, other))
        yield Rule(name, () if above is None else (f"n{above}",), tuple(atoms))
