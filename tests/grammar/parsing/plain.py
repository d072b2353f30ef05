"""The references for the fast parser: the paper's chart with no short cuts, and plain enumeration."""

import math
import random
from collections import Counter, defaultdict
from itertools import permutations, product

from core.grammar.derivation import Derivation
from core.grammar.rules import Atom, Grammar, Rule
from core.graphs.hypergraph import Edge, Hypergraph


def ends(graph, nodes):
    return tuple(nodes if graph.directed or len(nodes) != 2 else sorted(nodes))


def renamed_edges(graph, names):
    return sorted((label, ends(graph, [names[node] for node in nodes])) for label, nodes in graph.edges)


def plain_key(graph, pinned=()):
    """A canonical form, from trying every order of the nodes."""
    orders = permutations(range(graph.node_count))
    return graph.node_count, min(
        (tuple(names[node] for node in pinned), tuple(renamed_edges(graph, names))) for names in orders
    )


def plain_automorphisms(graph, pinned=()):
    same = renamed_edges(graph, range(graph.node_count))
    orders = (p for p in permutations(range(graph.node_count)) if all(p[node] == node for node in pinned))
    swaps = math.prod(map(math.factorial, Counter(same).values()))
    return swaps * sum(renamed_edges(graph, names) == same for names in orders)


def shuffled(graph, rng):
    names = rng.sample(range(graph.node_count), graph.node_count)
    edges = [Edge(label, tuple(names[node] for node in nodes)) for label, nodes in graph.edges]
    if not graph.directed:
        edges = [Edge(e.label, e.nodes[:: rng.choice([1, -1])]) if len(e.nodes) == 2 else e for e in edges]
    return Hypergraph(graph.node_count, tuple(rng.sample(edges, len(edges))), graph.directed)


class PlainChart:
    """Every (nonterminal, external nodes, nodes, edges), with whole rules laid on them in every way."""

    def __init__(self, grammar, graph):
        self.grammar, self.graph = grammar, graph
        nodes, edges = frozenset(range(graph.node_count)), frozenset(range(len(graph.edges)))
        self.roots = [
            (grammar.start, external, nodes - set(external), edges)
            for external in permutations(nodes, grammar.ranks[grammar.start])
        ]
        self.ways = {}
        agenda = list(self.roots)
        while agenda:
            item = agenda.pop()
            if item not in self.ways:
                self.ways[item] = list(self._ways(*item))
                agenda += [child for *_, children in self.ways[item] for child in children]
        self.inside = self._iterate(
            lambda inside: {
                item: sum(self._weight(way, inside) for way in ways) for item, ways in self.ways.items()
            }
        )
        self.total = sum(self.inside[root] for root in self.roots)
        self.probability = self.total / plain_automorphisms(graph)

    def _ways(self, name, external, nodes, edges):
        graph = self.graph
        for index in self.grammar.alternatives[name]:
            rule = self.grammar.rules[index]
            for new in permutations(nodes, len(rule.new_nodes)):
                at = dict(zip(rule.nodes, (*external, *new), strict=True))
                wanted = [(t.label, ends(graph, [at[node] for node in t.nodes])) for t in rule.terminals]
                have = {
                    edge: (graph.edges[edge].label, ends(graph, graph.edges[edge].nodes)) for edge in edges
                }
                for made in product(*([edge for edge in edges if have[edge] == want] for want in wanted)):
                    if len(set(made)) == len(made):
                        for children in self._shares(rule, at, nodes - set(new), edges - set(made)):
                            yield index, (*external, *new), made, children

    def _shares(self, rule, at, nodes, edges):
        externals = [tuple(at[node] for node in child.nodes) for child in rule.children]
        children = range(len(externals))
        for node_owners in product(children, repeat=len(nodes)):
            inner = [
                frozenset(n for n, o in zip(nodes, node_owners, strict=True) if o == c) for c in children
            ]
            hosts = (
                [c for c in children if set(self.graph.edges[edge].nodes) <= inner[c] | set(externals[c])]
                for edge in edges
            )
            for owners in product(*hosts):
                yield tuple(
                    (
                        child.label,
                        externals[c],
                        inner[c],
                        frozenset(e for e, o in zip(edges, owners, strict=True) if o == c),
                    )
                    for c, child in enumerate(rule.children)
                )

    def _weight(self, way, inside):
        return self.grammar.weights[way[0]] * math.prod(inside[child] for child in way[3])

    def _iterate(self, update):
        values = dict.fromkeys(self.ways, 0.0)
        while True:
            old, values = values, update(values)
            if all(math.isclose(old[item], value, rel_tol=1e-14) for item, value in values.items()):
                return values

    def posteriors(self):
        """By item, and by (item, way)."""
        shares = {
            (item, way): weight / self.inside[item]
            for item, ways in self.ways.items()
            for way in ways
            if (weight := self._weight(way, self.inside))
        }

        def push(old):
            new = dict.fromkeys(self.ways, 0.0) | {
                root: self.inside[root] / self.total for root in self.roots
            }
            for (item, way), share in shares.items():
                for child in way[3]:
                    new[child] += old[item] * share
            return new

        items = self._iterate(push)
        ways = {key: items[key[0]] * share for key, share in shares.items()}
        return {item: value for item, value in items.items() if value}, {k: v for k, v in ways.items() if v}


def size(graph):
    return graph.node_count + len(graph.edges)


def enumerate_derivations(grammar, largest):
    """All derivations of graphs up to a size. It ends only if no cycle of rules adds nothing."""
    growth = [len(rule.new_nodes) + len(rule.terminals) for rule in grammar.rules]
    stack = [((), (grammar.start,), grammar.ranks[grammar.start])]
    while stack:
        rules, pending, reached = stack.pop()
        if not pending:
            yield Derivation.from_rules(grammar, rules)
            continue
        for index in grammar.alternatives[pending[0]]:
            if reached + growth[index] <= largest:
                children = tuple(child.label for child in grammar.rules[index].children)
                stack.append(((*rules, index), children + pending[1:], reached + growth[index]))


def by_class(derivations, key):
    classes = defaultdict(list)
    for derivation in derivations:
        classes[key(derivation.hypergraph)].append(derivation)
    return list(classes.values())


def random_grammar(seed, *, cyclic, most_new=2):
    """Any ranks, loops, parallel edges, hyperedges, loose nodes, and empty and chain rules."""
    rng = random.Random(seed)
    ranks = {name: rng.choice([0, 1, 1, 2, 2, 2, 3, 4]) for name in "SAB"[: rng.randint(1, 3)]}
    ranks["S"] = min(ranks["S"], 3)
    labels = rng.choice(["x", "x", "xy"])
    rules = []
    for name, rank in ranks.items():
        for alternative in range(rng.randint(2, 4)):
            external = tuple("abcd"[:rank])
            new = tuple("mnopqr"[: rng.choice([0, 1, rng.randint(0, most_new)])])
            nodes = external + new
            atoms = []
            for _ in range(rng.choice([0, 1, 1, 2, 2, 3])):
                arity = rng.choice([0, 1, 1, 3, 3, *[2] * 10]) if nodes else 0
                distinct = arity <= len(nodes) and rng.random() < 0.85
                attached = rng.sample(nodes, arity) if distinct else rng.choices(nodes, k=arity)
                atoms.append(Atom(rng.choice(labels), tuple(attached)))
            grows = bool(atoms or new)
            for _ in range(rng.choice([0, 1, 1, 2, 2, 3]) if alternative else 0):
                child = rng.choice(list(ranks))
                if ranks[child] <= len(nodes) and (cyclic or grows or "SAB".index(child) > "SAB".index(name)):
                    atoms.append(Atom(child, tuple(rng.sample(nodes, ranks[child])), nonterminal=True))
            rng.shuffle(atoms)
            weight = rng.uniform(0.2, 1) + (0 if alternative else 3)
            rules.append(Rule(name, external, tuple(atoms), new, weight))
    return Grammar(tuple(rules), directed=rng.random() < 0.5)
