"""Turns a chart of groups and shapes into the steps of real symbols and productions that derive a root.

Each chart item has a *slot* for each symbol of its group. One pass goes up and marks the slots that can be
derived. A second comes down from the roots, numbers the slots that it reaches, and writes out their steps.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from core.grammar.forest.arrays import Indices, Numbers
from core.grammar.forest.native import Flat, Kernel
from core.grammar.forest.ordering import order_items
from core.grammar.parsing.chart import Chart
from core.grammar.parsing.shapes import ShapedGrammar


class Refined(NamedTuple):
    """``rows`` of (parent, production, left, right). A root with no derivation is 0.

    Member ``m`` of chart item ``i``'s group has become item ``items[first_slot[i] + m]``, or 0 if none.
    """

    rows: Numbers
    item_count: int
    roots: Indices
    items: Numbers
    first_slot: Indices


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
        first = np.cumsum([0, *map(len, grammar.variants)])
        self.table = Productions(first.astype(np.uint32), np.array(rows, dtype=np.uint32).reshape(-1, 4))

    def refine(self, chart: Chart, roots: Indices) -> Refined:
        first = (np.array([0, *chart.ends]) // 3).astype(np.uint32)
        steps = np.fromiter(chart.steps, np.uint32, len(chart.steps)).reshape(-1, 3)
        sieve = Sieve(first, steps, self.group_sizes[chart.groups], self.table)
        sieve.derive()
        root = self.member.get(chart.grammar.split.root, 0)
        found = [sieve.want(sieve.first_slot[item] + root) if item else 0 for item in roots.tolist()]
        sieve.descend(0)
        return Refined(
            sieve.rows(), sieve.count, np.array(found, dtype=np.intp), sieve.items, sieve.first_slot
        )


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
        if not self.items[slot] and self.derivable[slot]:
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
