"""Every graph that a grammar can make, smallest first."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from core.errors import InputError
from core.grammar.rules import Grammar, Rule
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Edge, Hypergraph

BUDGET = 100_000


class TooManyGraphs(InputError):
    """The enumeration ran out of its budget."""


def graph_size(graph: Hypergraph) -> int:
    """Nodes and edges together. A node's first label is free, and any further one counts as an edge."""
    labelled = {edge.nodes for edge in graph.edges if len(edge.nodes) == 1}
    return graph.node_count + len(graph.edges) - len(labelled)


def language(
    grammar: Grammar, largest: int, *, budget: int = BUDGET
) -> Iterator[tuple[Hashable, Hypergraph]]:
    """Yield each graph of positive probability up to that size, once, with its canonical key.

    A part is never larger than its whole, so building from the smallest finished parts misses nothing.
    """
    yielded: set[Hashable] = set()
    sizes = grammar.sizes
    for name, graph in _Enumeration(grammar, largest, budget).parts():
        if sizes and not sizes.any and graph.node_count not in sizes.listed:
            continue
        if name == grammar.start and (key := canonical_key(graph)) not in yielded:
            yielded.add(key)
            yield key, graph


class _Enumeration:
    """A part is a finished graph of one nonterminal, whose first nodes are the external ones."""

    def __init__(self, grammar: Grammar, largest: int, budget: int) -> None:
        self._grammar, self._largest, self._budget = grammar, largest, budget
        self._agenda: list[tuple[int, int, str, Hypergraph]] = []
        self._seen: set[tuple[str, Hashable]] = set()
        self._finished: dict[str, list[Hypergraph]] = defaultdict(list)

    def parts(self) -> Iterator[tuple[str, Hypergraph]]:
        uses: dict[str, list[tuple[Rule, int]]] = defaultdict(list)
        for rule in self._reachable_rules():
            for place, child in enumerate(rule.children):
                uses[child.label].append((rule, place))
            if not rule.children:
                self._combine(rule, [])
        while self._agenda:
            _, _, name, part = heapq.heappop(self._agenda)
            yield name, part
            older = list(self._finished[name])
            self._finished[name].append(part)
            for rule, place in uses[name]:
                # The new part takes its first place here, so each combination is tried once.
                options = [
                    older if index < place and child.label == name else self._finished[child.label]
                    for index, child in enumerate(rule.children)
                ]
                self._combine(rule, [*options[:place], [part], *options[place + 1 :]])

    def _reachable_rules(self) -> list[Rule]:
        grammar, names, rules = self._grammar, [self._grammar.start], []
        reached = set(names)
        for name in names:
            for rule in (grammar.rules[i] for i in grammar.alternatives[name] if grammar.weights[i] > 0):
                rules.append(rule)
                fresh = dict.fromkeys(child.label for child in rule.children if child.label not in reached)
                names += fresh
                reached.update(fresh)
        return rules

    def _combine(self, rule: Rule, options: Sequence[Sequence[Hypergraph]]) -> None:
        """Glue in every choice of parts that stays small enough. Each list of options is sorted by size."""
        number = {name: index for index, name in enumerate(rule.nodes)}
        edges = tuple(Edge(atom.label, tuple(number[node] for node in atom.nodes)) for atom in rule.terminals)
        wholes = [Hypergraph(len(number), edges, self._grammar.directed)] if all(options) else []
        for place in sorted(range(len(options)), key=lambda place: len(options[place])):
            attached = [number[node] for node in rule.children[place].nodes]
            wholes = [grown for whole in wholes for grown in self._grown(whole, attached, options[place])]
        for whole in wholes:
            if (size := graph_size(whole)) <= self._largest:
                entry = rule.left, canonical_key(whole, range(len(rule.external)))
                if entry not in self._seen:
                    self._seen.add(entry)
                    heapq.heappush(self._agenda, (size, len(self._seen), rule.left, whole))

    def _grown(
        self, whole: Hypergraph, attached: list[int], parts: Sequence[Hypergraph]
    ) -> Iterator[Hypergraph]:
        room = self._largest - graph_size(whole) + len(attached)
        for part in itertools.takewhile(lambda part: graph_size(part) <= room, parts):
            self._budget -= 1
            if self._budget < 0:
                raise TooManyGraphs(
                    f"the grammar makes too many graphs of size {self._largest} or less to list"
                )
            node_count = whole.node_count + part.node_count - len(attached)
            glued = [*attached, *range(whole.node_count, node_count)]
            edges = (Edge(label, tuple(glued[node] for node in nodes)) for label, nodes in part.edges)
            yield Hypergraph(node_count, (*whole.edges, *edges), whole.directed)
