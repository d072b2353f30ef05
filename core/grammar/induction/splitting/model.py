"""Working grammars: rules of two children at most, over numbered nonterminals.

A rule is a row of four numbers: its shape, its left and right children, and its left side. Its cost in the
description length is 1 + log(shapes to choose from) + log(choices for each child), and half the log of its
left side's uses for a free weight. With 3 shapes, 2 choices a child and 100 uses, that is 5.8 nats.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.grammar.induction.splitting.packing import Numbers
from core.grammar.induction.splitting.shapes import ROOT, Vocabulary

SHAPE, LEFT, RIGHT, PARENT = range(4)


@dataclass(frozen=True, eq=False)
class RuleLayout:
    """Rules without weights. ``kinds`` is by nonterminal and ascending; ``table`` has a sorted row a rule."""

    vocabulary: Vocabulary
    kinds: Numbers
    table: Numbers

    @cached_property
    def parents(self) -> Numbers:
        return np.ascontiguousarray(self.table[:, PARENT])

    @cached_property
    def widths(self) -> Numbers:
        """The number of nonterminals of each kind, counting those that have lost their rules."""
        return np.bincount(self.kinds, minlength=len(self.vocabulary.kinds))

    @cached_property
    def places(self) -> Numbers:
        """Each nonterminal's place within its kind."""
        return np.arange(len(self.kinds)) - np.searchsorted(self.kinds, self.kinds)

    @cached_property
    def compiled(self) -> tuple[Numbers, Numbers]:
        """Each shape's first rule, and the rules as the kernels read them."""
        rules = np.empty((len(self.table), 4), dtype=np.uint32)
        rules[:, :3] = self.places[self.table[:, LEFT:]]
        groups = self.table[:, SHAPE] * len(self.kinds) + self.table[:, LEFT]
        rules[:, 3] = np.searchsorted(groups, groups, side="right")
        first = np.searchsorted(self.table[:, SHAPE], np.arange(len(self.vocabulary.shapes) + 1))
        return first.astype(np.uint32), rules

    @cached_property
    def rule_counts(self) -> Numbers:
        return np.bincount(self.parents, minlength=len(self.kinds))

    @cached_property
    def spelling(self) -> Numbers:
        """The nats to write each rule: to say that there is one, its shape, and its children."""
        live = np.bincount(self.kinds[self.rule_counts > 0], minlength=len(self.widths))
        naming = np.log(np.maximum(live, 1))[self.kinds]
        kinds = self.kinds[self.parents]
        fresh = np.diff(self.table[:, SHAPE], prepend=-1) > 0
        shapes = np.bincount(kinds[fresh])[kinds]
        return 1 + np.log(shapes) + naming[self.table[:, LEFT]] + naming[self.table[:, RIGHT]]

    def totals(self, amounts: Numbers) -> Numbers:
        return np.bincount(self.parents, amounts, minlength=len(self.kinds))

    def normalised(self, amounts: Numbers) -> Numbers:
        return amounts / np.maximum(self.totals(amounts), 1e-300)[self.parents]


@dataclass(frozen=True, eq=False)
class Model:
    """``counts`` are the rules' expected uses. The weights are in proportion to them."""

    layout: RuleLayout
    counts: Numbers

    @classmethod
    def of(cls, vocabulary: Vocabulary, kinds: Numbers, table: Numbers, counts: Numbers) -> Model:
        """Sort the rules, and pool those that are the same."""
        keys = np.ravel_multi_index(tuple(table.T), (len(vocabulary.shapes), *[len(kinds)] * 3))
        _, first, same = np.unique(keys, return_index=True, return_inverse=True)
        return cls(RuleLayout(vocabulary, kinds, table[first].astype(np.int64)), np.bincount(same, counts))

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def weights(self) -> Numbers:
        return self.layout.normalised(self.counts)

    @cached_property
    def uses(self) -> Numbers:
        """By nonterminal."""
        return self.layout.totals(self.counts)

    @cached_property
    def precision(self) -> Numbers:
        """By nonterminal, the nats that it takes to write one free weight (Rissanen 1978)."""
        return 0.5 * np.log1p(self.uses)

    @cached_property
    def length(self) -> float:
        """The nats that it takes to write the grammar."""
        free = np.maximum(self.layout.rule_counts - 1, 0)
        return float(self.layout.spelling.sum() + free @ self.precision)

    def only(self, kept: Numbers) -> Model:
        layout = self.layout
        return Model(RuleLayout(layout.vocabulary, layout.kinds, layout.table[kept]), self.counts[kept])

    def merged(self, kept: int, gone: int) -> Model:
        table = self.layout.table.copy()
        table[:, LEFT:][table[:, LEFT:] == gone] = kept
        return Model.of(self.layout.vocabulary, self.layout.kinds, table, self.counts)

    def split(
        self, chosen: Numbers, noise: float, random: np.random.Generator
    ) -> tuple[Model, Numbers, Numbers]:
        """Give each chosen nonterminal a twin. Also returns the old ones' new numbers, and the twins'."""
        layout = self.layout
        kinds = np.concatenate([layout.kinds, layout.kinds[chosen]])
        order = np.argsort(kinds, kind="stable")
        number = np.argsort(order)
        twin = np.zeros(len(layout.kinds), dtype=np.int64)
        twin[chosen] = np.arange(len(layout.kinds), len(kinds))
        table, counts = layout.table, self.counts
        for column in (LEFT, RIGHT, PARENT):
            doubled = twin[table[:, column]] > 0
            copies = table[doubled]
            copies[:, column] = twin[copies[:, column]]
            share = 1 / (1 + np.exp(noise * random.standard_normal(len(copies))))
            moved, counts = counts[doubled] * share, counts.copy()
            counts[doubled] -= moved
            table, counts = np.concatenate([table, copies]), np.concatenate([counts, moved])
        table[:, LEFT:] = number[table[:, LEFT:]]
        model = Model.of(layout.vocabulary, kinds[order], table, counts)
        return model, number[: len(layout.kinds)], number[twin[chosen]]

    def loosened(self, shapes: Numbers, tries: int, share: float, random: np.random.Generator) -> Model:
        """Add random rules of these shapes, which get about ``share`` of each nonterminal's weight."""
        layout, vocabulary = self.layout, self.layout.vocabulary
        slots = np.zeros((len(shapes), 3), dtype=np.int64)
        for row, shape in zip(slots, (vocabulary.shapes[number] for number in shapes), strict=True):
            row[: len(shape.children)], row[2] = [kind for kind, _ in shape.children], shape.kind
        room = layout.widths[slots].prod(axis=1)
        if not room.any():
            return self
        picked = random.choice(len(shapes), tries, p=room**0.7 / (room**0.7).sum())
        places = random.integers(layout.widths[slots[picked]])
        new = np.column_stack([shapes[picked], np.searchsorted(layout.kinds, slots[picked]) + places])
        parents = new[:, PARENT]
        counts = share * np.maximum(self.uses[parents], 1) / np.bincount(parents)[parents]
        table = np.concatenate([layout.table, new])
        return Model.of(vocabulary, layout.kinds, table, np.concatenate([self.counts, counts]))

    def renumbered(self) -> Model:
        """Drop nonterminals without rules. In each kind, the most used one with a choice goes first."""
        model = self
        while True:
            live = model.layout.rule_counts > 0
            live[: ROOT + 1] = True
            sound = np.asarray(live[model.layout.table[:, LEFT:]].all(axis=1))
            if sound.all():
                break
            model = model.only(sound)
        layout = model.layout
        order = np.lexsort((-model.uses, layout.rule_counts < 2, layout.kinds))
        order = order[live[order]]
        number = np.zeros(len(live), dtype=np.int64)
        number[order] = np.arange(len(order))
        table = np.column_stack([layout.table[:, SHAPE], number[layout.table[:, LEFT:]]])
        return Model.of(layout.vocabulary, layout.kinds[order], table, model.counts)
