"""Derivations as a circuit of sums and products. Parsing and induction both keep theirs in this form.

Under ``S -> edge | S S`` in series, the path of two edges is item 2, with the one step (series, 1, 1). Item 1
is a single edge, with the step (edge, 0, 0). Item 0 stands in for a missing child, and has the value 1.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from core.grammar.forest.arrays import Indices, Numbers, ranges, stable_order
from core.grammar.forest.cycles import Cycles
from core.grammar.forest.ordering import order_items


@dataclass(frozen=True, eq=False, kw_only=True)
class Circuit:
    """Item ``i`` has the steps ``steps[first[i]:first[i + 1]]``: rows of a shape and two children.

    Children come before their parents, except within ``cycles``. In a parser's circuit an item is one symbol
    with a subgraph, and a shape is one production. With ``kinds``, an item stands for all the nonterminals
    of its kind, and a shape for all the rules that fill it in.
    """

    first: Numbers
    steps: Numbers
    kinds: Numbers | None = None
    cycles: tuple[Cycles, ...] = ()

    @property
    def item_count(self) -> int:
        return len(self.first) - 1

    @cached_property
    def parents(self) -> Indices:
        """The item that each step derives."""
        return np.arange(self.item_count).repeat(np.diff(self.first))

    def steps_of(self, item: int) -> range:
        return range(self.first[item], self.first[item + 1])

    def rows(self) -> Numbers:
        """The steps as ``arrange`` takes them."""
        return np.column_stack([self.parents.astype(np.uint32), self.steps])

    def below(self, roots: Indices) -> Indices:
        """These items and all that they are derived from, ascending, without item 0."""
        first, seen = self.first.astype(np.intp), np.zeros(self.item_count, dtype=bool)
        while len(roots):
            seen[roots] = True
            children = self.steps[ranges(first[roots], first[roots + 1] - first[roots]), 1:]
            roots = np.unique(children[~seen[children]]).astype(np.intp)
        return np.flatnonzero(seen[1:]) + 1


def by_parent(rows: Numbers, count: int) -> tuple[Numbers, Numbers, Indices]:
    """``first`` and ``steps`` for rows of (parent, shape, left, right), and the row that each step is."""
    sources = stable_order(rows[:, 0])
    first = np.zeros(count + 1, dtype=np.uint32)
    first[1:] = np.bincount(rows[:, 0], minlength=count).cumsum()
    return first, rows.take(sources, axis=0)[:, 1:].copy(), sources


def arrange(rows: Numbers, count: int) -> tuple[Circuit, Indices, Indices]:
    """The circuit of these rows of (parent, shape, left, right), in which items may have any order.

    With it come each of the ``count`` items' new number, and the row that each step is.
    """
    first, steps, sources = by_parent(rows, count)
    order, sizes, levels = order_items(first, steps)
    turns = None
    if sizes.any():  # Cycles of one level and size are solved together.
        turns = (levels.astype(np.intp) << 32) - sizes
        order = order[np.argsort(turns[order], kind="stable")]
    number = np.empty(count, dtype=np.uint32)
    number[order] = np.arange(count)
    lengths = np.diff(first)[order].astype(np.intp)
    moved = ranges(first[order].astype(np.intp), lengths)
    steps = steps.take(moved, axis=0)
    steps[:, 1:] = number.take(steps[:, 1:])
    first[1:] = lengths.cumsum()
    cycles = []
    if turns is not None:
        for start, stop in pairwise([*(np.flatnonzero(np.diff(turns[order])) + 1).tolist(), count]):
            if size := sizes[order[start]]:
                items = np.arange(start, stop)
                own = steps[first[start] : first[stop]].T.astype(np.intp)
                cycles.append(Cycles(items.reshape(-1, size), items.repeat(lengths[start:stop]), *own))
    return Circuit(first=first, steps=steps, cycles=tuple(cycles)), number.astype(np.intp), sources[moved]
