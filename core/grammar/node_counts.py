"""The exact chance that a grammar makes each number of nodes.

These are the coefficients of the grammar's generating functions, found one size at a time as in the recursive
method (Flajolet, Zimmermann and Van Cutsem, 1994). Rules that add no node let a size depend on itself:
size 0 is then a polynomial system, and every other size is one and the same linear system.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from core.errors import InputError
from core.grammar.analysis import productive_nonterminals
from core.grammar.fixed_point import Term, jacobian, least_fixed_point
from core.grammar.rules import Grammar
from core.progress import Progress, silent

Values = NDArray[np.float64]

MOST_NODES = 5_000
NOTHING, START = 0, 1
"""The symbols of a right side without nonterminals, and of the start symbol."""

_MOST_WORK = 2_000_000_000
_MOST_LINKS = 4_000_000
_TOO_LARGE = "this grammar is too large to count its graphs by size"


class Option(NamedTuple):
    """A rule that can be part of a finished derivation. ``body`` is the symbol of all its children."""

    rule: int
    left: int
    new_nodes: int
    body: int


class NodeCounts:
    """``table[symbol, n]`` is the log of the chance that a symbol finishes, having made n new nodes.

    A symbol is a nonterminal, or one of the ``pairs``: a nonterminal and the symbol of those after it.
    """

    def __init__(self, grammar: Grammar, most_nodes: int, progress: Progress = silent) -> None:
        self.grammar = grammar
        self.options: list[Option] = []
        self.pairs: dict[int, tuple[int, int]] = {}
        self._symbols: dict[str | tuple[int, ...], int] = {(): NOTHING, grammar.start: START}
        self._collect_options()
        if len(self._symbols) * most_nodes**2 > _MOST_WORK:
            raise InputError(f"{_TOO_LARGE} up to {most_nodes:,} nodes")
        self.table = np.full((len(self._symbols), most_nodes + 1), -np.inf)
        with np.errstate(divide="ignore"):
            self._fill(progress)

    @property
    def log_probabilities(self) -> Values:
        """By the graph's number of nodes, the start symbol's own included."""
        own = np.full(self.grammar.ranks[self.grammar.start], -np.inf)
        return np.concatenate([own, self.table[START]])[: self.table.shape[1]]

    def _symbol(self, key: str | tuple[int, int]) -> int:
        return self._symbols.setdefault(key, len(self._symbols))

    def _joined(self, first: int, rest: int) -> int:
        if rest == NOTHING:
            return first
        symbol = self._symbol((first, rest))
        self.pairs[symbol] = first, rest
        return symbol

    def _collect_options(self) -> None:
        grammar, productive = self.grammar, productive_nonterminals(self.grammar)
        reached = [grammar.start]
        for name in reached:
            for index in grammar.alternatives[name]:
                children = [child.label for child in grammar.rules[index].children]
                if not grammar.weights[index] or not productive.issuperset(children):
                    continue
                body = NOTHING
                for child in reversed(children):
                    if child not in self._symbols:
                        reached.append(child)
                    body = self._joined(self._symbol(child), body)
                new_nodes = len(grammar.rules[index].new_nodes)
                self.options.append(Option(index, self._symbol(name), new_nodes, body))

    def _fill(self, progress: Progress) -> None:
        table, weights = self.table, self.grammar.weights
        still = [Term(o.left, weights[o.rule], (o.body,)) for o in self.options if not o.new_nodes]
        still += [Term(symbol, 1.0, pair) for symbol, pair in self.pairs.items()]
        empty = self._chance_of_no_nodes(still)
        table[:, 0] = np.log(empty)
        adding = [option for option in self.options if option.new_nodes]
        if not adding:
            return
        links = [term for term in jacobian(still, empty.tolist()) if term.coefficient > 0]
        targets, sources, factors = _closure(links, self._growing(adding))
        rules, lefts, added, bodies = np.array(adding).T
        log_weights = np.log(np.array(weights)[rules])
        joined = list(self.pairs)
        firsts, seconds = np.array(list(self.pairs.values()), dtype=int).reshape(-1, 2).T
        for size in range(1, table.shape[1]):
            direct = np.full(len(table), -np.inf)
            fits = added <= size
            np.logaddexp.at(direct, lefts[fits], log_weights[fits] + table[bodies[fits], size - added[fits]])
            direct[joined] = _log_sums(table[firsts, 1:size] + table[seconds, size - 1 : 0 : -1])
            np.logaddexp.at(table[:, size], targets, factors + direct[sources])
            progress(size, table.shape[1])

    def _chance_of_no_nodes(self, still: list[Term]) -> Values:
        """Newton's method needs every unknown to be positive, so the others are left out first."""
        rules = [replace(self.grammar.rules[o.rule], weight=None) for o in self.options if not o.new_nodes]
        names = productive_nonterminals(Grammar(tuple(rules))) if rules else set()
        positive = {NOTHING, *(self._symbols[name] for name in names)}
        for symbol, pair in self.pairs.items():
            if positive.issuperset(pair):
                positive.add(symbol)
        terms = [term for term in still if positive.issuperset(term.factors)]
        solution = least_fixed_point(len(self._symbols), [Term(NOTHING, 1.0, ()), *terms])
        return np.where(np.isin(np.arange(len(solution)), list(positive)), solution.clip(0, 1), 0)

    def _growing(self, adding: list[Option]) -> list[int]:
        """The symbols that can make a node. Among the others, a cycle may have no finite sum."""
        users = nx.DiGraph((option.body, option.left) for option in self.options)
        users.add_edges_from((part, symbol) for symbol, pair in self.pairs.items() for part in pair)
        makers = list({option.left for option in adding})
        return [symbol for layer in nx.bfs_layers(users, makers) for symbol in layer]


def _closure(links: list[Term], symbols: list[int]) -> tuple[NDArray[np.intp], NDArray[np.intp], Values]:
    """The rows, columns and logs of the entries of (1 − links)⁻¹ that are not 0, a cycle at a time."""
    graph = nx.DiGraph()
    graph.add_nodes_from(symbols)
    for target, coefficient, (source,) in links:
        if target in graph and source in graph:
            before = graph.get_edge_data(target, source, {"weight": 0})["weight"]
            graph.add_edge(target, source, weight=before + coefficient)
    groups = nx.condensation(graph)
    rows: dict[int, dict[int, float]] = {}
    entries = 0
    for group in reversed(list(nx.topological_sort(groups))):
        members = sorted(groups.nodes[group]["members"])
        exits: dict[int, Values] = defaultdict(partial(np.zeros, len(members)))
        for place, member in enumerate(members):
            exits[member][place] = 1
            for source, link in graph[member].items():
                for column, value in rows.get(source, {}).items():
                    exits[column][place] += link["weight"] * value
        if (entries := entries + len(members) * len(exits)) > _MOST_LINKS:
            raise InputError(_TOO_LARGE)
        visits = _visits(nx.to_numpy_array(graph, members))
        solved = visits @ np.array(list(exits.values())).T
        rows |= {
            m: dict(zip(exits, row, strict=True)) for m, row in zip(members, solved.tolist(), strict=True)
        }
    flat = [(target, source, value) for target, row in rows.items() for source, value in row.items()]
    targets, sources, values = map(np.array, zip(*flat, strict=True))
    return targets, sources, np.log(values)


def _visits(cycle: Values) -> Values:
    try:
        return np.abs(np.linalg.inv(np.eye(len(cycle)) - cycle))
    except np.linalg.LinAlgError:
        raise InputError("a cycle of rules that add no node has almost no chance of being left") from None


def _log_sums(terms: Values) -> Values:
    """By row. Several times faster than ``np.logaddexp.reduce``."""
    largest = terms.max(axis=1, initial=np.finfo(float).min)
    return np.log(np.exp(terms - largest[:, None]).sum(axis=1)) + largest
