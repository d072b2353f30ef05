"""Turns a chart of groups and shapes into the steps of real symbols and productions that derive a root.

A ``Sieve`` does this in a pass up and a pass down. A fan is taken to be derivable until the pass down asks
for it, so a chart with fans is sifted once more.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from core.grammar.forest.arrays import Indices, Numbers
from core.grammar.forest.circuit import Circuit, by_parent
from core.grammar.forest.sieve import Productions, Sieve
from core.grammar.forest.skeletons import Place, Skeletons
from core.grammar.parsing.budget import OverBudget, WorkMeter
from core.grammar.parsing.chart import Chart
from core.grammar.parsing.shapes import ShapedGrammar


class Refined(NamedTuple):
    """``rows`` of (parent, production, left, right). A root with no derivation is 0.

    Member ``m`` of chart item ``i``'s group has become item ``items[first_slot[i] + m]``, or 0 if none.
    ``symbols`` is by item, and -1 within a fan, where ``places`` may say more. ``unfinished`` lists the
    roots, by index, that need a fan which was too much work.
    """

    rows: Numbers
    item_count: int
    roots: Indices
    items: Numbers
    first_slot: Indices
    symbols: Indices
    places: dict[int, Place]
    unfinished: list[int]


class Refiner:
    def __init__(self, grammar: ShapedGrammar) -> None:
        self.member = member = grammar.member
        self.group_sizes = np.array([*(len(group.symbols) for group in grammar.groups), 1])
        rows = []
        for number in (number for variant in grammar.variants for number in variant):
            production = grammar.split.productions[number]
            left, right, *_ = *(member[symbol] for symbol, _ in production.children), 0, 0
            rows.append((member[production.parent], number, left, right))
        self._parents = np.array(
            [production.parent for production in grammar.split.productions], dtype=np.intp
        )
        first = np.cumsum([0, *map(len, grammar.variants)])
        self.table = Productions(first.astype(np.uint32), np.array(rows, dtype=np.uint32).reshape(-1, 4))

    def refine(self, chart: Chart, roots: Indices, budget: int) -> Refined:
        """``budget`` limits the work on each graph's fans."""
        first = (np.array([0, *chart.ends]) // 3).astype(np.uint32)
        steps = np.fromiter(chart.steps, np.uint32, len(chart.steps)).reshape(-1, 3)
        widths = self.group_sizes[chart.groups]
        sieve = Sieve(first, steps, widths, self.table)
        for fan in chart.fans:
            sieve.derivable[sieve.first_slot[fan] :][: widths[fan]] = 1
        sieve.derive()
        slots = sieve.first_slot[roots] + self.member.get(chart.grammar.split.root, 0)
        found = np.array([sieve.want(slot) for slot in np.where(roots > 0, slots, 0).tolist()], dtype=np.intp)
        skeletons, fan_symbols, failed = self._write_fans(chart, sieve, budget)
        sieve.descend(0)
        rows, count = sieve.rows(), sieve.count
        symbols = np.full(count + skeletons.count, -1)
        symbols[rows[:, 0]] = self._parents[rows[:, 1]]
        symbols[list(fan_symbols)] = list(fan_symbols.values())
        if not fan_symbols:
            return Refined(rows, count, found, sieve.items, sieve.first_slot, symbols, {}, [])

        more = np.array(skeletons.rows, dtype=np.intp).reshape(-1, 4)
        rows = np.concatenate([rows, np.where(more < 0, count - 1 - more, more).astype(np.uint32)])
        unfinished = _needing(rows, len(symbols), failed)[found] if failed else np.zeros(len(found), bool)
        sifted = _sifted(rows, len(symbols), np.where(unfinished, 0, found))
        number, kept = sifted.items, np.full(sifted.count, -1)
        kept[number[number > 0]] = symbols[number > 0]
        places = skeletons.places.items() if chart.fans.policy.placed else ()
        return Refined(
            sifted.rows(),
            sifted.count,
            np.where(unfinished, 0, number[found]).astype(np.intp),
            number[sieve.items] if chart.fans.policy.placed else sieve.items[:0],
            sieve.first_slot,
            kept,
            {int(number[count - 1 - item]): place for item, place in places},
            np.flatnonzero(unfinished).tolist(),
        )

    def _write_fans(
        self, chart: Chart, sieve: Sieve, budget: int
    ) -> tuple[Skeletons, dict[int, int], list[int]]:
        """The steps of the fans that the descent reaches, their items' symbols, and those that failed."""
        first_slot, derivable, member = sieve.first_slot.data, sieve.derivable.data, self.member

        def slot(item: int, symbol: int) -> int:
            found = first_slot[item] + member[symbol]
            return found if derivable[found] else 0

        skeletons, symbols, failed = Skeletons(chart.fans, chart.codes, slot, sieve.want), {}, []
        meters: dict[int, WorkMeter] = defaultdict(lambda: WorkMeter(budget))
        for position in np.flatnonzero(np.isin(sieve.order, list(chart.fans)))[::-1].tolist():
            sieve.descend(position)
            fan, start = chart.fans[at := int(sieve.order[position])], first_slot[at]
            members = chart.grammar.groups[fan.group].symbols
            for item, symbol in zip(sieve.items[start : start + len(members)].tolist(), members, strict=True):
                if item:
                    symbols[item] = symbol
                    try:
                        skeletons.write(item, symbol, fan, meters[fan.owner])
                    except OverBudget:
                        failed.append(item)
        return skeletons, symbols, failed


def _sifted(rows: Numbers, count: int, roots: Indices) -> Sieve:
    """Only the rows that take part in a derivation of a root."""
    shapes = np.arange(rows[:, 1].max(initial=0) + 2, dtype=np.uint32)
    table = Productions(shapes, np.outer(shapes, np.array([0, 1, 0, 0], dtype=np.uint32)))
    sieve = Sieve(*by_parent(rows, count)[:2], np.ones(count, dtype=np.intp), table)
    sieve.derive()
    for root in roots.tolist():
        sieve.want(root)
    sieve.descend(0)
    return sieve


def _needing(rows: Numbers, count: int, items: list[int]) -> np.ndarray:
    """By item: whether its steps lead to one of these."""
    upward = np.concatenate([rows[:, [side, 1, 0, 0]] for side in (2, 3)])
    first, steps, _ = by_parent(upward[upward[:, 0] > 0], count)
    return np.isin(np.arange(count), Circuit(first=first, steps=steps).below(np.array(items)))
