"""A network, made ready to be searched with one grammar."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from core.errors import InputError
from core.finding.background import EdgeBackground, Terminal, log_densities, terminal_of
from core.grammar.distributions import Number
from core.grammar.forest.failures import require_same_direction
from core.grammar.observations import as_parsed
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Attribute, Edge, Hypergraph
from core.notices import notice
from core.numbers import plural


class Network:
    """Several graphs are numbered through, as one. ``edges`` have ``?`` for the labels that it stands for.

    ``grammar`` lacks the ``number`` lines that the network has no values for. ``usable`` lists the edges that
    can be in an instance, and ``unnumbered`` counts those left out since they lack a number. An edge's
    ``gains`` is the log of how much better the grammar explains it than the background, rules' weights aside.
    """

    def __init__(self, grammar: Grammar, graphs: Sequence[Hypergraph]) -> None:
        require_same_direction(grammar, graphs)
        self.graphs = graphs
        self.first_nodes = [0, *accumulate(graph.node_count for graph in graphs)]
        self.first_edges = [0, *accumulate(len(graph.edges) for graph in graphs)]
        self.node_count = self.first_nodes[-1]
        edges = tuple(
            Edge(label, tuple([first + node for node in ends]))
            for graph, first in zip(graphs, self.first_nodes, strict=False)
            for label, ends in graph.edges
        )
        whole = Hypergraph(self.node_count, edges, grammar.directed)
        parsed = as_parsed(grammar, whole)
        self.edges, self.background = parsed.edges, EdgeBackground(parsed, _blocks(whole))
        self.unnumbered = 0
        self._values: dict[int, dict[str, float]] = defaultdict(dict)
        self._log_densities, fits = np.zeros((2, len(edges)))
        given = {
            (first + edge, name): value
            for graph, first in zip(graphs, self.first_edges, strict=False)
            for edge, name, value in (graph.attributes if grammar.numbers else ())
            if value != ""
        }
        kept = tuple(number for number in grammar.numbers if self._read(number, given, fits))
        self.grammar = replace(grammar, numbers=kept)
        fits -= self._log_densities
        # Of parallel edges, the one whose numbers fit best counts as the first copy.
        order = [edge for edge in np.argsort(-fits, kind="stable").tolist() if fits[edge] > -math.inf]
        fits[order] -= self.background.log_rates(order)
        self.gains: list[float] = fits.tolist()
        self.usable: dict[Terminal, list[int]] = defaultdict(list)
        for edge in order:
            self.usable[terminal_of(*self.edges[edge])].append(edge)

    def _read(self, number: Number, given: dict[tuple[int, str], float | str], fits: np.ndarray) -> bool:
        """Add each edge's log density under ``number`` to ``fits``. False if no edge has that attribute."""
        name = number.attribute
        labelled = [at for at, edge in enumerate(self.edges) if edge.label == number.label]
        missing = [edge for edge in labelled if (edge, name) not in given]
        if labelled and missing == labelled:
            notice(f"Nothing labelled “{number.label}” has “{name}”, so that `number` line is not used.")
            return False
        if missing:
            notice(
                f"Left out for having no “{name}”: {plural(len(missing), 'item')} labelled "
                f"“{number.label}”, such as {self._describe(missing[0])}."
            )
            self.unnumbered += len(missing)
        read = {
            edge: self._value(edge, name, given[edge, name]) for edge in labelled if (edge, name) in given
        }
        values = {edge: value for edge, value in read.items() if number.allows(value)}
        for edge, value in values.items():
            self._values[edge][name] = value
        fits[labelled] += [number.log_density([read[e]]) if e in values else -math.inf for e in labelled]
        if values:
            self._log_densities[list(values)] += log_densities(number, np.array(list(values.values())))
        return True

    def _value(self, edge: int, name: str, given: float | str) -> float:
        try:
            if math.isfinite(value := float(given)):
                return value
        except (ValueError, OverflowError):
            pass
        raise InputError(f"{self._describe(edge)} has {name} “{given!s:.40}”, which is no finite number")

    def _describe(self, edge: int) -> str:
        graph = bisect_right(self.first_edges, edge) - 1
        where = f" in graph {graph + 1}" if len(self.graphs) > 1 else ""
        return self.graphs[graph].describe_edge(edge - self.first_edges[graph]) + where

    def graph_of(self, nodes: Sequence[int], edges: Sequence[int]) -> int | None:
        """The one graph that holds all of these, if there is one."""
        graphs = {bisect_right(self.first_nodes, node) for node in nodes}
        graphs.update(bisect_right(self.first_edges, edge) for edge in edges)
        return graphs.pop() - 1 if len(graphs) == 1 else None

    def subgraph(self, nodes: Sequence[int], edges: Sequence[int]) -> Hypergraph:
        place = {node: at for at, node in enumerate(nodes)}
        return Hypergraph(
            len(nodes),
            tuple(
                Edge(self.edges[e].label, tuple(map(place.__getitem__, self.edges[e].nodes))) for e in edges
            ),
            self.grammar.directed,
            tuple(
                Attribute(at, *named) for at, edge in enumerate(edges) for named in self._values[edge].items()
            ),
        )

    def log_expected(self, nodes: Sequence[int], edges: Sequence[int]) -> float:
        """The log of the number of such subgraphs that chance gives, times their symmetries."""
        rates = math.fsum(self.background.log_rates(edges)) + self._log_densities[list(edges)].sum()
        return len(nodes) * math.log(self.node_count or 1) + float(rates)


def _blocks(graph: Hypergraph) -> list[int]:
    labels: list[tuple[str, ...]] = [()] * graph.node_count
    for label, ends in sorted(edge for edge in graph.edges if len(edge.nodes) == 1):
        labels[ends[0]] += (label,)
    numbered: dict[tuple[str, ...], int] = {}
    return [numbered.setdefault(own, len(numbered)) for own in labels]
