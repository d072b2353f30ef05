"""Finding a grammar's instances in NetworkX graphs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import networkx as nx

from core.errors import InputError
from core.finding.network import Network
from core.finding.passes import SearchPasses
from core.finding.results import Findings, Instance, InstanceStep
from core.finding.selection import ScoredMatch, select
from core.grammar.forest.build import collector_paused
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph
from core.notices import notice
from core.numbers import plural
from core.progress import Progress, silent

TOP = 30
OVERLAP = 0.25

_LEAST_BUDGET, _BUDGET_AN_EDGE, _MOST_BUDGET = 400_000, 30, 6_000_000
"""The default budget grows with the network, up to what about two gigabytes of memory hold."""
_SEARCH_SHARE = 80
"""Of 100 steps of progress. The rest is scoring."""
_LABELS_NAMED = 5


def find(
    grammar: Grammar,
    network: nx.Graph | Sequence[nx.Graph],
    *,
    nonterminal: str | None = None,
    top: int | None = TOP,
    overlap: float = OVERLAP,
    budget: int | None = None,
    progress: Progress = silent,
) -> Findings:
    """List the subgraphs of a network that a grammar derives, whatever other edges touch them.

    Parameters
    ----------
    grammar : Grammar
    network : NetworkX graph, or a list of them
    nonterminal : str, optional
        Find what this nonterminal derives, in place of the start symbol.
    top : int or None
        How many instances to list at most. None lists all.
    overlap : float
        An instance is dropped if more than this share of its edges lie in better ones. 1 drops none.
    budget : int, optional
        The work allowed for the search. By default it grows with the network.
    progress : callable
        Called with (done, total).

    Returns
    -------
    Findings
        A sequence of ``Instance``, by falling ``log_ratio``: how much better the grammar explains each than
        chance does. If it is not ``complete``, its ``gaps`` say why.

    Examples
    --------
    >>> import core, networkx as nx
    >>> rings = core.grammar_from_text('''
    ...     <Ring>() -> edge(a, b) <Path>(b, a)
    ...     <Path>(a, b) -> edge(a, b)
    ...     <Path>(a, b) -> edge(a, m) <Path>(m, b)''')
    >>> network = nx.path_graph(50, nx.DiGraph)
    >>> network.add_edges_from([(12, 10), (35, 30)])
    >>> found = core.find(rings, network)
    >>> [instance.nodes for instance in found], found.complete
    ([(10, 11, 12), (30, 31, 32, 33, 34, 35)], True)
    """
    graphs = [network] if isinstance(network, nx.Graph) else network
    if not isinstance(graphs, Sequence) or not all(isinstance(graph, nx.Graph) for graph in graphs):
        raise InputError(
            "network must be a NetworkX graph or a list of them; to open a file, use read_graphs"
        )
    if not 0 <= overlap <= 1:
        raise InputError(f"overlap must be between 0 and 1, not {overlap}")
    grammar.require_defined()
    start = known_nonterminal(grammar, nonterminal)
    notice(*grammar.notices)
    with collector_paused():
        prepared = Network(grammar, [Hypergraph.from_networkx(graph) for graph in graphs])
        if budget is None:
            budget = min(_LEAST_BUDGET + _BUDGET_AN_EDGE * len(prepared.edges), _MOST_BUDGET)
        sought = starting_at(prepared.grammar, start)
        passes = SearchPasses(
            prepared, sought, budget, lambda done, total: progress(_SEARCH_SHARE * done // total, 100)
        )
        passes.run(top)
        shortlist = select(
            prepared,
            sought,
            passes.matches,
            top,
            overlap,
            budget,
            lambda done, total: progress(_SEARCH_SHARE + (100 - _SEARCH_SHARE) * done // total, 100),
        )
        cutter = _InstanceCutter(graphs, prepared)
        instances = tuple(map(cutter.instance, shortlist.listed))
    if not instances:
        _tell_absent_labels(prepared)
    gaps = {
        f"the search used up its budget of {budget:,}": not passes.main_ended,
        "the grammar’s fallback rules were searched only in part": not passes.fallback_ended,
        f"{plural(shortlist.unscored, 'match', 'matches')} had only a lower bound": shortlist.unscored,
        "some edges or nodes lack a number that the grammar declares": prepared.unnumbered,
    }
    reasons = tuple(reason for reason, holds in gaps.items() if holds)
    exhausted = not passes.main_ended or any(instance.status != "exact" for instance in instances)
    return Findings(instances, shortlist.possible, shortlist.more, reasons, passes.work, budget, exhausted)


def known_nonterminal(grammar: Grammar, name: str | None) -> str:
    """The nonterminal that the user named, with or without its angle brackets."""
    if name is None:
        return grammar.start
    for spelling in name, name.removeprefix("<").removesuffix(">"):
        if spelling in grammar.ranks:
            return spelling
    names = [f"<{each}>" for each in grammar.ranks]
    raise InputError(f"the grammar has no nonterminal “{name}”. It has {_some(names, 20)}")


def starting_at(grammar: Grammar, nonterminal: str) -> Grammar:
    """With that nonterminal's rules first. A ``sizes`` line holds only for the start symbol."""
    if nonterminal == grammar.start:
        return grammar
    rules = sorted(grammar.rules, key=lambda rule: rule.left != nonterminal)
    return replace(grammar, rules=tuple(rules), sizes=None)


def _tell_absent_labels(network: Network) -> None:
    present = {(label, len(nodes)) for label, nodes in network.edges}
    if absent := sorted({f"“{label}”" for label, _ in network.grammar.terminals - present}):
        own = sorted({f"“{label}”" for label, _ in present}) or ["none"]
        notice(
            f"The grammar has labels that the network lacks: {_some(absent, _LABELS_NAMED)}. "
            f"The network's labels are {_some(own, _LABELS_NAMED)}."
        )


def _some(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


class _InstanceCutter:
    """Leads back from the search's numbers to the graphs' own nodes and edges."""

    def __init__(self, graphs: Sequence[nx.Graph], network: Network) -> None:
        self._graphs, self._network = graphs, network
        self._ids = [node for graph in graphs for node in graph]
        # In the order of ``Hypergraph.from_networkx``.
        self._edges: list[tuple[str, Any]] = []
        for graph in graphs:
            self._edges += (("node", node) for node, label in graph.nodes(data="label") if label is not None)
            ends = graph.edges(keys=True) if isinstance(graph, nx.MultiGraph) else graph.edges
            self._edges += (("edge", edge) for edge in ends)
            self._edges += (("hyperedge", extra) for extra in graph.graph.get("hyperedges", ()))

    def instance(self, scored: ScoredMatch) -> Instance:
        match, score, log_ratio = scored
        index = self._network.graph_of(match.nodes, match.edges) or 0
        whole, nodes = self._graphs[index], self._named(match.nodes)
        graph = whole.__class__()
        if len(self._graphs) > 1:
            graph.graph["found_in"] = str(whole.name) or f"graph {index + 1}"
        for node in nodes:
            graph.add_nodes_from([(node, {k: v for k, v in whole.nodes[node].items() if k != "label"})])
        edges: dict[int, dict[str, Any]] = {}
        for edge in match.edges:
            kind, which = self._edges[edge]
            if kind == "node":
                graph.nodes[which]["label"] = whole.nodes[which]["label"]
            elif kind == "edge":
                graph.add_edges_from([(*which, whole.edges[which])])
                edges[edge] = whole.edges[which] | dict(zip(("source", "target", "key"), which, strict=False))
            else:
                edges[edge] = dict(which)
                graph.graph.setdefault("hyperedges", []).append(edges[edge])
        external, placed = match.derivation()
        position = {edge: at for at, edge in enumerate(edges)}
        steps = tuple(
            InstanceStep(
                step.rule, self._named(step.nodes), tuple(position[e] for e in step.edges if e in edges)
            )
            for step in placed
        )
        return Instance(
            nodes,
            tuple(edges.values()),
            self._named(external),
            score.log_probability,
            log_ratio,
            score.status,
            score.at_least,
            steps,
            graph,
            index,
        )

    def _named(self, nodes: Sequence[int]) -> tuple[Any, ...]:
        return tuple(self._ids[node] for node in nodes)
