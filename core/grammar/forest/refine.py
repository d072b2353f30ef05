"""Turns a chart of groups and shapes into the steps of real symbols and productions that derive a root."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.grammar.forest.layers import Indices, layer_items, ranges, run_bounds, stable_order
from core.grammar.parsing.chart import Chart
from core.grammar.parsing.shapes import ShapedGrammar


class Steps(NamedTuple):
    """Step ``i`` derives item ``parent[i]`` from two others. Item 0 stands in for a missing child."""

    parent: Indices
    production: Indices
    left: Indices
    right: Indices

    def select(self, which: Indices | np.ndarray | slice) -> Steps:
        return Steps(self.parent[which], self.production[which], self.left[which], self.right[which])

    def renumbered(self, number: Indices) -> Steps:
        return Steps(number[self.parent], self.production, number[self.left], number[self.right])

    @staticmethod
    def joined(parts: list[Steps]) -> Steps:
        empty = Steps(*np.zeros((4, 0), dtype=np.intp))
        return Steps(*map(np.concatenate, zip(empty, *parts, strict=True)))


class Refined(NamedTuple):
    """The useful items and their steps. No item's ``layer`` is below one of its children's.

    Each chart item has a slot for each symbol of its group, from ``first_slot``. Item ``i`` is ``slots[i]``.
    A root with no derivation is 0.
    """

    steps: Steps
    layer: Indices
    slots: Indices
    first_slot: Indices
    roots: Indices


class Refiner:
    def __init__(self, grammar: ShapedGrammar) -> None:
        self.member = {symbol: at for group in grammar.groups for at, symbol in enumerate(group.symbols)}
        self.group_sizes = np.array([*(len(group.symbols) for group in grammar.groups), 1])
        self.counts = np.array([len(variant) for variant in grammar.variants], dtype=np.intp)
        self.starts = self.counts.cumsum() - self.counts
        rows = []
        for number in (number for variant in grammar.variants for number in variant):
            production = grammar.split.productions[number]
            left, right, *_ = *(self.member[symbol] for symbol, _ in production.children), 0, 0
            rows.append((self.member[production.parent], number, left, right))
        self.table = Steps(*np.array(rows, dtype=np.intp).reshape(-1, 4).T.copy())

    def refine(self, chart: Chart, roots: Indices) -> Refined:
        count = len(chart.groups)
        parents = np.arange(1, count).repeat(np.diff(chart.ends) // 3)
        coarse = Steps(parents, *np.fromiter(chart.steps, np.intp, len(chart.steps)).reshape(-1, 3).T)
        layer, cycle = layer_items(count, np.tile(parents, 2), np.concatenate([coarse.left, coarse.right]))
        sizes = self.group_sizes[chart.groups]
        first_slot = sizes.cumsum() - sizes
        # Within a layer, the steps of cycles come last, so that only they are repeated.
        turn = (2 * layer + (cycle >= 0))[parents]
        order = stable_order(turn)
        coarse, turn = coarse.select(order).renumbered(first_slot), turn[order]

        derivable = np.zeros(sizes.sum(), dtype=bool)
        derivable[0] = True
        batches = [
            (self._derive(coarse.select(slice(start, end)), derivable, turn[start] % 2), turn[start] % 2)
            for start, end in pairwise(run_bounds(turn))
        ]
        useful = np.zeros_like(derivable)
        useful[0] = True
        root_slots = np.where(roots > 0, first_slot[roots] + self.member.get(chart.grammar.split.root, 0), 0)
        root_slots *= derivable[root_slots]
        useful[root_slots] = True
        kept = []
        while batches:
            kept.append(_reach(*batches.pop(), useful))
        slots = np.flatnonzero(useful)
        number = useful.cumsum() - 1
        layer = layer[np.searchsorted(first_slot, slots, side="right") - 1]
        return Refined(Steps.joined(kept).renumbered(number), layer, slots, first_slot, number[root_slots])

    def _derive(self, coarse: Steps, derivable: np.ndarray, cyclic: bool) -> Steps:
        """Try every production of each step's variant, and mark the parents of those that work."""
        table, counts = self.table, self.counts[coarse.production]
        rows = ranges(self.starts[coarse.production], counts)
        lefts = coarse.left.repeat(counts) + table.left[rows]
        rights = coarse.right.repeat(counts) + table.right[rows]
        parents = coarse.parent.repeat(counts)
        found = -1
        while True:
            works = np.flatnonzero(derivable[lefts] & derivable[rights])
            chosen = rows[works]
            derived = parents[works] + table.parent[chosen]
            derivable[derived] = True
            if not cyclic or len(works) == found:
                return Steps(derived, table.production[chosen], lefts[works], rights[works])
            found = len(works)


def _reach(steps: Steps, cyclic: bool, useful: np.ndarray) -> Steps:
    """Keep the steps of useful items, and mark their children."""
    found = -1
    while True:
        kept = steps.select(useful[steps.parent])
        useful[kept.left] = useful[kept.right] = True
        if not cyclic or len(kept.parent) == found:
            return kept
        found = len(kept.parent)
