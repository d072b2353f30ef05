"""Explaining a grammar's probabilities on NetworkX graphs."""

from collections.abc import Iterable

import networkx as nx

from core.errors import InputError
from core.grammar.api import hypergraphs
from core.grammar.explain.explanation import Explanation, ParsedGraph
from core.grammar.explain.structures import Order, Structure, Structures, parse_for_structures
from core.grammar.forest import DEFAULT_BUDGET
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph
from core.notices import notice
from core.progress import Progress, silent


def explain(grammar: Grammar, graph: nx.Graph, *, budget: int = DEFAULT_BUDGET) -> Explanation:
    """Parse one graph: its probability, its derivations, and who made what."""
    if not isinstance(graph, nx.Graph):
        raise InputError("this needs a single NetworkX graph")
    return Explanation(ParsedGraph(grammar, Hypergraph.from_networkx(graph), budget=budget))


def recurring_structures(
    grammar: Grammar,
    graphs: Iterable[nx.Graph],
    *,
    top: int = 10,
    by: Order = "probability",
    budget: int = DEFAULT_BUDGET,
    progress: Progress = silent,
) -> dict[str, list[Structure]]:
    """For each nonterminal, the ``top`` most probable of the subgraphs that it derives in these graphs.

    With ``by="count"``, the most used. Graphs that have no probability are left out, with a notice.
    ``budget`` limits the work on each graph, and ``progress`` is called with (graphs parsed, graphs).

    >>> import core, networkx as nx
    >>> paths = core.grammar_from_text("<S>(a) -> [0.75]\\n<S>(a) -> edge(a, b) <S>(b) [0.25]")
    >>> found = core.recurring_structures(paths, [nx.path_graph(3, nx.DiGraph)], top=2, budget=1000)
    >>> [structure.graph.node_count for structure in found["S"]]
    [1, 2]
    """
    if by not in ("probability", "count") or top < 0:
        raise InputError('top must be 0 or more, and by must be "probability" or "count"')
    structures = Structures(parse_for_structures(grammar, hypergraphs(graphs), budget, progress))
    notice(*structures.omissions)
    return {name: structures.top(name, top, by=by) for name in grammar.ranks}
