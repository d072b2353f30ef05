"""Parses a collection of graphs into one forest."""

from __future__ import annotations

import gc
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from core.grammar.forest import failures
from core.grammar.forest.arrays import Indices, Numbers
from core.grammar.forest.circuit import arrange
from core.grammar.forest.forest import Forest, Obstacle
from core.grammar.forest.refine import Refiner
from core.grammar.observations import observe
from core.grammar.parsing.beam import Beam
from core.grammar.parsing.budget import DEFAULT_BUDGET, OverBudget
from core.grammar.parsing.chart import Chart
from core.grammar.parsing.fans import QUICK, Policy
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
    policy: Policy = QUICK,
) -> Forest:
    """Find every derivation of each graph, whatever the weights.

    A graph that needs more than ``budget`` units of work is ``too_hard``, and the others are not affected.
    The forest keeps the derivations of it that a beam finds.
    This is the chart of Oates, Doshi and Huang (2003), kept by isomorphism class.
    """
    graphs, observations = observe(grammar, graphs)
    distinct, copies = without_copies(graphs)
    forest = Parser(grammar, graphs, budget, policy).parse(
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

    def __init__(
        self, grammar: Grammar, graphs: Sequence[Hypergraph], budget: int, policy: Policy = QUICK
    ) -> None:
        grammar.require_defined()
        failures.require_same_direction(grammar, graphs)
        self.grammar = grammar
        self.budget, self.policy = budget, policy
        with collector_paused():
            self.shaped = ShapedGrammar(SplitGrammar(grammar, failures.terminals_of(graphs)))
            self.refiner = Refiner(self.shaped)

    def parse(
        self, graphs: Sequence[Hypergraph], progress: Progress = silent, pace: Sequence[int] = ()
    ) -> Forest:
        """The forest ends before graph ``i`` if the work up to that graph's end would pass ``pace[i]``."""
        builder = _ForestBuilder(self)
        with collector_paused():
            for index, graph in enumerate(graphs):
                allowed = min(self.budget, pace[index] - builder.work) if index < len(pace) else self.budget
                if not builder.add(graph, allowed):
                    break
                progress(index + 1, len(graphs))
            return builder.finish()


@contextmanager
def collector_paused() -> Iterator[None]:
    """A chart is millions of small containers that all stay alive, so collecting garbage is wasted work."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


class _ForestBuilder:
    """Graphs share a chart. One that it cannot settle is then tried on its own."""

    def __init__(self, parser: Parser) -> None:
        self.parser = parser
        self.work = 0
        self._graphs: list[Hypergraph] = []
        self._roots: list[int] = []
        self._too_hard: dict[int, Obstacle | None] = {}
        self._chart = Chart(parser.shaped, parser.policy)
        self._chart_roots: dict[int, int] = {}
        self._rows: list[Numbers] = []
        self._symbols = [np.full(1, -1)]
        self._item_count = 1

    def add(self, graph: Hypergraph, allowed: int) -> bool:
        """False if the graph needs more than is ``allowed`` but may be within the budget. Finish then."""
        chart, index = self._chart, len(self._graphs)
        before, chart.fans.owner = chart.meter.spent, index
        try:
            self._chart_roots[index] = chart.add(graph, self.parser.budget, allowed)
        except OverBudget:
            if allowed < self.parser.budget:
                return False
            self._too_hard[index] = failures.find_obstacle(chart.host)
        self._graphs.append(graph)
        self._roots.append(0)
        self.work += chart.meter.spent - before
        if chart.meter.spent > _CHART_WORK or index in self._too_hard:
            del chart
            self._replace_chart()
        if index in self._too_hard:
            self._search(index)
        return True

    def _replace_chart(self) -> None:
        unfinished = self._pack(self._chart, self._chart_roots)
        self._chart, self._chart_roots = Chart(self.parser.shaped, self.parser.policy), {}
        for index in unfinished:
            self._retry(index)

    def _pack(self, chart: Chart, roots: dict[int, int]) -> list[int]:
        """Keep the steps of these roots, by graph. Returns the graphs with a fan that was too much work."""
        chart.forget_graphs()
        given = np.array(list(roots.values()), dtype=np.intp)
        refined = self.parser.refiner.refine(chart, given, self.parser.budget)
        rows, shift = refined.rows, self._item_count - 1
        if shift:
            for column in rows[:, 0], rows[:, 2], rows[:, 3]:
                column[column > 0] += shift
        self._rows.append(rows)
        self._symbols.append(refined.symbols[1:])
        self._item_count += refined.item_count - 1
        indices = list(roots)
        for index, root in zip(indices, refined.roots.tolist(), strict=True):
            self._roots[index] = root and root + shift
        return [indices[at] for at in refined.unfinished]

    def _retry(self, index: int) -> None:
        """This time, subsets are tried unless a fan is sure to be cheaper."""
        budget = self.parser.budget
        chart = Chart(self.parser.shaped, self.parser.policy._replace(subset_work=math.inf))
        try:
            root = chart.add(self._graphs[index], budget, budget)
        except OverBudget:
            root = None
        obstacle = failures.find_obstacle(chart.host)
        if root is None or self._pack(chart, {index: root}):
            self._too_hard[index] = obstacle
            del chart
            self._search(index)

    def _search(self, index: int) -> None:
        """Without fans, if they turn out to be too much work."""
        parser = self.parser
        for subsets in parser.policy.subsets, math.inf:
            chart = Chart(parser.shaped, Policy(subsets, math.inf))
            root = Beam(chart, parser.grammar.weights).search(self._graphs[index], parser.budget)
            if not root or not self._pack(chart, {index: root}):
                return

    def finish(self) -> Forest:
        parser = self.parser
        for index in self._pack(self._chart, self._chart_roots):
            self._retry(index)
        rows, self._rows = np.concatenate(self._rows), []
        circuit, number, _ = arrange(rows, self._item_count)
        symbols = np.empty(self._item_count, dtype=np.int32)
        symbols[number] = np.concatenate(self._symbols)
        found, hard = number[np.array(self._roots, dtype=np.intp)], self._too_hard
        roots = np.where(np.isin(np.arange(len(found)), list(hard)), 0, found)
        scores = {
            index: failures.too_hard(parser.budget, hard[index])
            if index in hard
            else failures.impossible(self._graphs[index], parser.grammar.terminals)
            for index in np.flatnonzero(roots == 0).tolist()
        }
        obstacles = {index: obstacle for index, obstacle in hard.items() if obstacle}
        return Forest(parser.grammar, parser.shaped.split, circuit, symbols, roots, found, scores, obstacles)
