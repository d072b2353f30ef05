"""Parses a collection of graphs into one forest."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from core.grammar.forest import failures
from core.grammar.forest.arrays import Indices, Numbers
from core.grammar.forest.circuit import Circuit, arrange
from core.grammar.forest.forest import Forest, Obstacle
from core.grammar.forest.refine import Refiner
from core.grammar.observations import observe
from core.grammar.parsing.budget import DEFAULT_BUDGET, OverBudget
from core.grammar.parsing.chart import Chart
from core.grammar.parsing.productions import SplitGrammar
from core.grammar.parsing.shapes import ShapedGrammar
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph
from core.progress import Progress, silent

_CHART_WORK = 2_000_000
"""A chart that has grown past this is packed into arrays and replaced, which bounds the memory."""


def build_forest(
    grammar: Grammar,
    graphs: Sequence[Hypergraph],
    *,
    budget: int = DEFAULT_BUDGET,
    progress: Progress = silent,
) -> Forest:
    """Find every derivation of each graph, whatever the weights.

    A graph that needs more than ``budget`` units of work is ``too_hard``, and the others are not affected.
    This is the chart of Oates, Doshi and Huang (2003), kept by isomorphism class.
    """
    graphs, observations = observe(grammar, graphs)
    distinct, copies = without_copies(graphs)
    forest = Parser(grammar, graphs, budget).parse(
        distinct, lambda done, total: progress(done * len(graphs) // total, len(graphs))
    )
    return replace(forest.select(copies), observations=observations)


def without_copies(graphs: Sequence[Hypergraph]) -> tuple[list[Hypergraph], Indices]:
    """The graphs that are written differently, and where each given graph is among them."""
    distinct: dict[Hypergraph, int] = {}
    copies = [distinct.setdefault(graph, len(distinct)) for graph in graphs]
    return list(distinct), np.array(copies, dtype=np.intp)


class Parser:
    """A grammar, made ready for any of these graphs. It can be pickled."""

    def __init__(self, grammar: Grammar, graphs: Sequence[Hypergraph], budget: int) -> None:
        grammar.require_defined()
        failures.require_same_direction(grammar, graphs)
        self.grammar = grammar
        self.budget = budget
        self.shaped = ShapedGrammar(SplitGrammar(grammar, failures.terminals_of(graphs)))
        self.refiner = Refiner(self.shaped)

    def parse(
        self, graphs: Sequence[Hypergraph], progress: Progress = silent, pace: Sequence[int] = ()
    ) -> Forest:
        """The forest ends before graph ``i`` if the work up to that graph's end would pass ``pace[i]``."""
        builder = _Builder(self)
        with _collector_paused():
            for index, graph in enumerate(graphs):
                allowed = min(self.budget, pace[index] - builder.work) if index < len(pace) else self.budget
                if not builder.add(graph, allowed):
                    break
                progress(index + 1, len(graphs))
            circuit, roots = builder.finish()
        underived, hard = np.flatnonzero(roots == 0).tolist(), builder.too_hard
        scores = {
            index: failures.too_hard(self.budget, hard[index])
            if index in hard
            else failures.impossible(graphs[index], self.grammar.terminals)
            for index in underived
        }
        obstacles = {index: obstacle for index, obstacle in hard.items() if obstacle}
        return Forest(self.grammar, self.shaped.split, circuit, roots, scores, obstacles)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A chart is millions of small containers that all stay alive, so collecting garbage is wasted work."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


class _Builder:
    def __init__(self, parser: Parser) -> None:
        self.parser = parser
        self.work = 0
        self.too_hard: dict[int, Obstacle | None] = {}
        self._added = 0
        self._chart = Chart(parser.shaped)
        self._chart_roots: list[int] = []
        self._rows: list[Numbers] = []
        self._item_count = 1
        self._roots: list[Indices] = []

    def add(self, graph: Hypergraph, allowed: int) -> bool:
        """False if the graph needs more than is ``allowed`` but may be within the budget. Finish then."""
        chart = self._chart
        before = chart.meter.spent
        try:
            self._chart_roots.append(chart.add(graph, self.parser.budget, allowed))
            full = chart.meter.spent > _CHART_WORK
        except OverBudget:
            if allowed < self.parser.budget:
                return False
            self._chart_roots.append(0)
            self.too_hard[self._added] = failures.find_obstacle(chart.host)
            full = True
        self._added += 1
        self.work += chart.meter.spent - before
        if full:
            self._pack()
            self._chart = Chart(self.parser.shaped)
        return True

    def _pack(self) -> None:
        chart_roots = np.array(self._chart_roots, dtype=np.intp)
        self._chart.forget_graphs()
        refined = self.parser.refiner.refine(self._chart, chart_roots)
        rows, shift = refined.rows, self._item_count - 1
        if shift:
            for column in rows[:, 0], rows[:, 2], rows[:, 3]:
                column[column > 0] += shift
        self._rows.append(rows)
        self._roots.append(refined.roots + shift * (refined.roots > 0))
        self._item_count += refined.item_count - 1
        self._chart_roots = []

    def finish(self) -> tuple[Circuit, Indices]:
        self._pack()
        rows, self._rows = np.concatenate(self._rows), []
        circuit, number, _ = arrange(rows, self._item_count)
        return circuit, number[np.concatenate(self._roots)]
