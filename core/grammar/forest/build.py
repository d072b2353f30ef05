"""Parses a collection of graphs into one forest."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from core.grammar.forest import failures
from core.grammar.forest.circuit import Circuit
from core.grammar.forest.forest import Forest, Obstacle
from core.grammar.forest.layers import Indices
from core.grammar.forest.refine import Refiner, Steps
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
    grammar.require_defined()
    failures.require_same_direction(grammar, graphs)
    distinct: dict[Hypergraph, int] = {}
    copies = [distinct.setdefault(graph, len(distinct)) for graph in graphs]
    split = SplitGrammar(grammar, failures.terminals_of(list(distinct)))
    builder = _Builder(ShapedGrammar(split), budget)
    with collector_paused():
        for done, (graph, copy) in enumerate(zip(graphs, copies, strict=True), 1):
            if copy == builder.added:
                builder.add(graph)
            progress(done, len(graphs))
        circuit, roots = builder.finish()
    roots = roots[copies]
    underived = np.flatnonzero(roots == 0).tolist()
    known = failures.grammar_terminals(grammar) if underived else set()
    hard = {
        index: builder.too_hard[copies[index]] for index in underived if copies[index] in builder.too_hard
    }
    scores = {
        index: failures.too_hard(budget, hard[index])
        if index in hard
        else failures.impossible(graphs[index], known)
        for index in underived
    }
    return Forest(grammar, split, circuit, roots, scores, {index: at for index, at in hard.items() if at})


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


class _Builder:
    def __init__(self, grammar: ShapedGrammar, budget: int) -> None:
        self.grammar = grammar
        self.budget = budget
        self.refiner = Refiner(grammar)
        self.added = 0
        self.too_hard: dict[int, Obstacle | None] = {}
        self._chart = Chart(grammar)
        self._chart_roots: list[int] = []
        self._steps: list[Steps] = []
        self._layers = [np.zeros(1, dtype=np.intp)]
        self._roots: list[Indices] = []

    def add(self, graph: Hypergraph) -> None:
        try:
            self._chart_roots.append(self._chart.add(graph, self.budget))
            full = self._chart.meter.spent > _CHART_WORK
        except OverBudget:
            self._chart_roots.append(0)
            self.too_hard[self.added] = failures.find_obstacle(self._chart.host)
            full = True
        self.added += 1
        if full:
            self._pack()
            self._chart = Chart(self.grammar)

    def _pack(self) -> None:
        chart_roots = np.array(self._chart_roots, dtype=np.intp)
        self._chart.forget_graphs()
        refined = self.refiner.refine(self._chart, chart_roots)
        number = np.arange(len(refined.slots)) + sum(map(len, self._layers)) - 1
        number[0] = 0
        self._steps.append(refined.steps.renumbered(number))
        self._layers.append(refined.layer[1:])
        self._roots.append(number[refined.find(chart_roots)])
        self._chart_roots = []

    def finish(self) -> tuple[Circuit, Indices]:
        self._pack()
        steps, self._steps = Steps.joined(self._steps), []
        circuit, number = Circuit.arrange(steps, np.concatenate(self._layers))
        return circuit, number[np.concatenate(self._roots)]
