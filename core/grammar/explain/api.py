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
    """Parse one graph, to see its derivations and which rule made which part.

    Parameters
    ----------
    grammar : Grammar
    graph : NetworkX graph
    budget : int
        The work allowed for parsing it, past which it is ``too_hard``.

    Returns
    -------
    Explanation
        It has the ``score``, ``derivation_count``, ``derivations()``, ``expected_counts``, ``edge_origins``,
        the inside and outside probabilities of ``occurrences``, ``why_not()`` and ``with_weights(weights)``.

    Examples
    --------
    >>> import core, networkx as nx
    >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
    >>> found = core.explain(grammar, nx.path_graph(4, nx.DiGraph))
    >>> found.derivation_count, found.expected_counts.round(4).tolist()
    (2, [3.0, 2.0, 0.0])
    """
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
    r"""Find the subgraphs that each nonterminal derives again and again.

    Parameters
    ----------
    grammar : Grammar
    graphs : iterable of NetworkX graphs
        Those that have no probability are left out, with a notice.
    top : int
        How many subgraphs for each nonterminal.
    by : {"explained", "count", "probability"}
        Their order. A subgraph *explains* the labels and edges of all its occurrences but one.
    least : int
        The fewest labels and edges in a subgraph.
    budget : int
        The work allowed for parsing one graph.
    progress : callable
        Called with (graphs parsed, graphs).

    Returns
    -------
    dict of str to list of Structure
        By nonterminal. Each has a ``graph``, a ``log_probability`` and an ``expected_count``.

    Examples
    --------
    >>> import core, networkx as nx
    >>> paths = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b) [0.25]\n<S>(a) -> [0.75]")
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
    r"""Find recurring subgraphs, counting each one whichever nonterminal derives it.

    Parameters
    ----------
    grammar, graphs, top, by, least, budget, progress
        As for ``recurring_structures``, but ``top`` is for the whole list.

    Returns
    -------
    list of Structure

    Examples
    --------
    >>> import core, networkx as nx
    >>> paths = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b) [0.25]\n<S>(a) -> [0.75]")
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
