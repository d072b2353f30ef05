"""Explaining a grammar's probabilities on NetworkX graphs."""

from collections.abc import Iterable

import networkx as nx

from core.errors import InputError
from core.grammar.api import parse_graphs
from core.grammar.explain.explanation import Explanation, ParsedGraph
from core.grammar.explain.structures import Order, Structure, Structures
from core.grammar.forest import DEFAULT_BUDGET
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph


def explain(grammar: Grammar, graph: nx.Graph, *, budget: int = DEFAULT_BUDGET) -> Explanation:
    """Parse one graph: its probability, its derivations, and who made what."""
    if not isinstance(graph, nx.Graph):
        raise InputError("this needs a single NetworkX graph")
    return Explanation(ParsedGraph(grammar, Hypergraph.from_networkx(graph), budget=budget))


def recurring_structures(
    grammar: Grammar, graphs: Iterable[nx.Graph], *, top: int = 10, by: Order = "probability"
) -> dict[str, list[Structure]]:
    """For each nonterminal, the most probable of the subgraphs that it derives in these graphs.

    With ``by="count"``, the most used. Graphs that have no probability are left out.
    """
    if by not in ("probability", "count") or top < 0:
        raise InputError('top must be 0 or more, and by must be "probability" or "count"')
    structures = Structures(parse_graphs(grammar, graphs))
    return {name: structures.top(name, top, by=by) for name in grammar.ranks}
