"""Inside and outside values of any occurrence, from two more parses, for where the trace does not reach.

The inside value is the probability of the occurrence's subgraph, with its nodes pinned, when the nonterminal
is the start symbol. For the outside value, the occurrence is replaced by a marked edge that only this
nonterminal makes.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from core.grammar.forest import Forest, build_forest
from core.grammar.forest.occurrences import Occurrence
from core.grammar.parsing.fans import LISTING
from core.grammar.rules import Atom, Grammar, Rule
from core.graphs.canonical import log_automorphisms
from core.graphs.hypergraph import Edge, Hypergraph

_MARK_WEIGHT = 1e-30
"""Too little to disturb the other weights."""


@dataclass(frozen=True)
class OccurrenceForests:
    """The subgraph and its context, parsed. ``log_symmetry`` is |Aut| of both, over the graph's."""

    within: Forest
    around: Forest
    log_symmetry: float

    @property
    def too_hard(self) -> bool:
        return any(s.status == "too_hard" for f in (self.within, self.around) for s in f.failures.values())

    def weigh(self, weights: Sequence[float]) -> tuple[float, float]:
        """The logs of the inside and outside values."""
        inside = self.within.log_probabilities([1, *weights])[0]
        context = self.around.log_probabilities([*weights, _MARK_WEIGHT])[0] - math.log(_MARK_WEIGHT)
        return float(inside), float(context + self.log_symmetry)


def parse_occurrence(
    grammar: Grammar, graph: Hypergraph, occurrence: Occurrence, budget: int
) -> OccurrenceForests:
    """``graph`` is as the parser sees it, with ``?`` for the labels that no rule names."""
    taken = {*grammar.ranks, *(label for label, _ in grammar.terminals)}
    mark = "mark" + "_" * max(map(len, taken))
    names = tuple(f"n{at}" for at in range(len(occurrence.external)))
    order = (0, 1, 1) if len(names) == 2 else range(len(names))  # Two nodes alone could be unordered.
    marked = Atom(mark, tuple(names[at] for at in order))
    inner = occurrence.subgraph(graph)
    start = Rule(mark, names, (marked, Atom(occurrence.nonterminal, names, nonterminal=True)))
    pinned = Hypergraph(inner.node_count, (*inner.edges, Edge(mark, tuple(order))), graph.directed)

    kept = (node for node in range(graph.node_count) if not occurrence.node_mask >> node & 1)
    number = {node: at for at, node in enumerate(kept)}
    edges = [edge for at, edge in enumerate(graph.edges) if not occurrence.edge_mask >> at & 1]
    edges.append(Edge(mark, tuple(occurrence.external[at] for at in order)))
    renamed = (Edge(label, tuple(number[node] for node in nodes)) for label, nodes in edges)
    context = Hypergraph(len(number), tuple(renamed), graph.directed)

    within = Grammar((start, *grammar.rules), grammar.directed)
    around = Grammar((*grammar.rules, Rule(occurrence.nonterminal, names, (marked,))), grammar.directed)
    return OccurrenceForests(
        build_forest(within, [pinned], budget=budget, policy=LISTING._replace(placed=False)),
        build_forest(around, [context], budget=budget),
        log_automorphisms(pinned) + log_automorphisms(context) - log_automorphisms(graph),
    )
