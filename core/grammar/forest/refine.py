"""Turns a chart of groups and shapes into the steps of real symbols and productions that derive a root.

Each chart item has a *slot* for each symbol of its group. One pass goes up and marks the slots that can be
derived. A second comes down from the roots, numbers the slots that it reaches, and writes out their steps.
A fan is taken to be derivable until the second pass asks for it, so a chart with fans is sifted once more.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from core.grammar.forest.arrays import Indices, Numbers
from core.grammar.forest.circuit import Circuit, by_parent
from core.grammar.forest.native import Flat, Kernel
from core.grammar.forest.ordering import order_items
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


class Productions(NamedTuple):
    """Variant ``v`` has the ``rows`` from ``first[v]`` on.

    A row has the parent's place in its group, the production's number, and the two children's places.
    """

    first: Numbers
    rows: Numbers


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


class Sieve:
    """The two passes, over items that have ``widths`` slots each."""

    def __init__(self, first: Numbers, steps: Numbers, widths: Indices, table: Productions) -> None:
        self.order, sizes, _ = order_items(first, steps)
        self.first_slot = widths.cumsum() - widths
        self.derivable = np.zeros(widths.sum(), dtype=np.uint8)
        self.derivable[0] = 1
        self.items = np.zeros(len(self.derivable), dtype=np.uint32)
        self._arguments = self.order, sizes, first, steps, self.first_slot, *table, self.derivable
        self._work = int(np.diff(table.first).take(steps[:, 0]).sum()) + len(widths)
        self._totals = np.array([1, 0])  # The items and the rows so far.
        self._position = len(self.order)

    @property
    def count(self) -> int:
        return int(self._totals[0])

    def derive(self) -> None:
        self._rows = np.empty((_derive(self._work, len(self.order), *self._arguments), 4), dtype=np.uint32)

    def want(self, slot: int) -> int:
        """The slot's item, or 0 if it cannot be derived. The descent must not have passed it."""
        if slot and not self.items[slot] and self.derivable[slot]:
            self.items[slot] = self._totals[0]
            self._totals[0] += 1
        return int(self.items[slot])

    def descend(self, position: int) -> None:
        """Go on down ``order``, and stop above this position."""
        share = self._work * (self._position - position) / len(self.order)
        _reach(share, position + 1, self._position, *self._arguments, self.items, self._totals, self._rows)
        self._position = position + 1

    def rows(self) -> Numbers:
        return self._rows[: self._totals[1]]


@Kernel
def _derive(
    count: int,
    order: Flat,
    sizes: Flat,
    first: Flat,
    steps: Flat,
    first_slot: Flat,
    variant_first: Flat,
    table: Flat,
    derivable: Flat,
) -> int:
    """Returns how many productions work, over all steps. A cycle is repeated until no more do."""
    start, total = 1, 0
    while start < count:
        size = sizes[order[start]] + 0
        stop, before, found = start + max(size, 1), -1, 0
        while found != before:
            before, found = found, 0
            for position in range(start, stop):
                item = order[position]
                here = first_slot[item]
                for at in range(3 * first[item], 3 * first[item + 1], 3):
                    variant, left, right = steps[at], first_slot[steps[at + 1]], first_slot[steps[at + 2]]
                    for row in range(4 * variant_first[variant], 4 * variant_first[variant + 1], 4):
                        if derivable[left + table[row + 2]] and derivable[right + table[row + 3]]:
                            derivable[here + table[row]] = 1
                            found += 1
            if not size:
                break
        start, total = stop, total + found
    return total


@Kernel
def _reach(
    lowest: int,
    stop: int,
    order: Flat,
    sizes: Flat,
    first: Flat,
    steps: Flat,
    first_slot: Flat,
    variant_first: Flat,
    table: Flat,
    derivable: Flat,
    items: Flat,
    totals: Flat,
    rows: Flat,
) -> int:
    """A cycle's rows are written anew until it reaches no more items."""
    count, filled = totals[0], totals[1]
    while stop > lowest:
        size = sizes[order[stop - 1]] + 0
        start, before, mark = stop - max(size, 1), -1, filled
        while count != before:
            before, filled = count, mark
            for position in range(start, stop):
                item = order[position]
                here = first_slot[item]
                for at in range(3 * first[item], 3 * first[item + 1], 3):
                    variant, lefts, rights = steps[at], first_slot[steps[at + 1]], first_slot[steps[at + 2]]
                    for row in range(4 * variant_first[variant], 4 * variant_first[variant + 1], 4):
                        parent, left, right = (
                            items[here + table[row]],
                            lefts + table[row + 2],
                            rights + table[row + 3],
                        )
                        if parent and derivable[left] and derivable[right]:
                            if left and not items[left]:
                                items[left] = count
                                count += 1
                            if right and not items[right]:
                                items[right] = count
                                count += 1
                            rows[4 * filled], rows[4 * filled + 1] = parent, table[row + 1]
                            rows[4 * filled + 2], rows[4 * filled + 3] = items[left], items[right]
                            filled += 1
            if not size:
                break
        stop = start
    totals[0], totals[1] = count, filled
    return 0
