"""Explaining a grammar's probabilities on NetworkX graphs."""

from collections.abc import Iterable
from typing import get_args

import networkx as nx

from core.errors import InputError
from core.grammar.api import hypergraphs
from core.grammar.explain.explanation import Explanation, ParsedGraph
from core.grammar.explain.structures import LEAST, Order, Structure, Structures, parse_for_structures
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
    by: Order = "explained",
    least: int = LEAST,
    budget: int = DEFAULT_BUDGET,
    progress: Progress = silent,
) -> dict[str, list[Structure]]:
    """For each nonterminal, the ``top`` subgraphs that it derives in these graphs.

    They have at ``least`` so many labels and edges, and come ``by`` how much they have "explained", by their
    "count" or by their "probability". Graphs that have no probability are left out, with a notice.
    ``budget`` limits the work on each graph, and ``progress`` is called with (graphs parsed, graphs).

    >>> import core, networkx as nx
    >>> paths = core.grammar_from_text("<S>(a) -> [0.75]\\n<S>(a) -> edge(a, b) <S>(b) [0.25]")
    >>> found = core.recurring_structures(paths, [nx.path_graph(3, nx.DiGraph)], top=2, least=1)
    >>> [structure.graph.node_count for structure in found["S"]]
    [3, 2]
    """
    structures = _structures(grammar, graphs, top, by, budget, progress)
    return {name: structures.top(name, top, by=by, least=least) for name in grammar.ranks}


def merged_structures(
    grammar: Grammar,
    graphs: Iterable[nx.Graph],
    *,
    top: int = 10,
    by: Order = "explained",
    least: int = LEAST,
    budget: int = DEFAULT_BUDGET,
    progress: Progress = silent,
) -> list[Structure]:
    """As ``recurring_structures``, but in one list. A subgraph is counted whichever nonterminal derives it.

    >>> import core, networkx as nx
    >>> paths = core.grammar_from_text("<S>(a) -> [0.75]\\n<S>(a) -> edge(a, b) <S>(b) [0.25]")
    >>> graphs = [nx.path_graph(size, nx.DiGraph) for size in (4, 5, 6)]
    >>> [(len(s.graph.edges), round(s.explained)) for s in core.merged_structures(paths, graphs, top=2)]
    [(3, 6), (4, 4)]
    """
    return _structures(grammar, graphs, top, by, budget, progress).top(None, top, by=by, least=least)


def _structures(
    grammar: Grammar, graphs: Iterable[nx.Graph], top: int, by: Order, budget: int, progress: Progress
) -> Structures:
    if by not in get_args(Order) or top < 0:
        raise InputError('top must be 0 or more, and by must be "explained", "probability" or "count"')
    structures = Structures(parse_for_structures(grammar, hypergraphs(graphs), budget, progress))
    notice(*structures.omissions)
    return structures
