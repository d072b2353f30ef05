"""Finds the steps of a chart that take part in some derivation: one pass up, and one pass down.

Each chart item has a *slot* for each symbol of its group. The pass up marks the slots that can be derived.
The pass down starts at the roots, numbers the slots that it reaches, and writes out their steps.

The kernels read every array as a flat one. With I items, S steps, V variants, P productions and N slots:

    order, sizes    (I)      as in ``Ordering``
    first           (I + 1)  item i has the steps from first[i] to first[i + 1]
    steps           (S, 3)   variant, left child, right child
    first_slot      (I)      where each item's slots begin
    variant_first   (V + 1)  and ``table`` (P, 4): the two arrays of ``Productions``
    derivable       (N)      1 if the slot can be derived
    items           (N)      the slot's new number, or 0 until it is reached
    totals          (2)      how many slots and rows there are so far
    rows            (·, 4)   the result: parent, production, left, right
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.grammar.forest.arrays import Indices, Numbers
from core.grammar.forest.native import Kernel
from core.grammar.forest.ordering import order_items


class Productions(NamedTuple):
    """Variant ``v`` has the ``rows`` from ``first[v]`` on.

    A row has the parent's place in its group, the production's number, and the two children's places.
    """

    first: Numbers
    rows: Numbers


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
    order: Numbers,
    sizes: Numbers,
    first: Numbers,
    steps: Numbers,
    first_slot: Indices,
    variant_first: Numbers,
    table: Numbers,
    derivable: NDArray[np.uint8],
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
    order: Numbers,
    sizes: Numbers,
    first: Numbers,
    steps: Numbers,
    first_slot: Indices,
    variant_first: Numbers,
    table: Numbers,
    derivable: NDArray[np.uint8],
    items: Numbers,
    totals: Indices,
    rows: Numbers,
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
