"""The graphs as the search sees them: one forest of cuts for each family of rules that it tries."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.grammar.induction.splitting.cuts import Halver, Peeler, standard_vocabulary
from core.grammar.induction.splitting.model import SHAPE, Model
from core.grammar.induction.splitting.packing import Numbers, PackedForest, Packer
from core.grammar.induction.splitting.shapes import Vocabulary
from core.grammar.induction.splitting.terms import TOO_LARGE, TREEWIDTH, LeftOut, Terms
from core.graphs.hypergraph import Hypergraph

Spend = Callable[[int], None]
"""Counts some work, and raises if a limit is reached."""

_MOST_READ = 1_000
_READING_WORK, _STEP_WORK = 50_000, 5_000
"""The nanoseconds to read one node or edge, and to pack one step."""
_PEELED_STEPS, _PEELED_STEPS_EACH = 150_000, 40_000
"""The most steps in a forest, and for one graph."""
_HALVED_STEPS, _HALVED_STEPS_EACH, _HALVED_SIZE = 600_000, 100_000, 200
_SMALL_STEPS, _SMALL_SHARE, _MOST_SMALL_STEPS = 9_000, 0.4, 50_000
"""The small graphs are those that fit in so many steps, or else that share, within the last limit."""
_MOST_COUNTED_EDGES = 40
_GIANT_SIZE, _GIANT_WORK = 100, 200_000
_FRAMED_SHARE = 0.03
"""Rules for frames slow down all parsing, so they are made only if this share of the graphs need them."""
_DISTINCT_STEPS = 20_000


@dataclass(frozen=True, eq=False)
class DataView:
    """The search explores on ``small``, which may be all of ``training``. ``given`` is the user's grammar.

    ``distinct`` has one copy of each small graph, so that a start need not be led by the commonest.
    ``extras`` are groups of shapes that only some tries use, since they add local optima.
    """

    description: str
    vocabulary: Vocabulary
    training: PackedForest
    small: PackedForest
    validation: PackedForest
    distinct: PackedForest | None = None
    extras: tuple[tuple[int, ...], ...] = ()
    given: Model | None = None
    given_names: tuple[str, ...] = ()

    def with_floors(self, floors: Numbers) -> DataView:
        """``floors`` is by graph."""
        changed = self._changed(lambda forest: forest.with_floors(floors))
        return replace(changed, validation=self.validation.with_floors(floors))

    def with_extras(self, groups: Collection[int]) -> DataView:
        """Without the shapes of the other groups."""
        unused = [
            shape for group, shapes in enumerate(self.extras) if group not in groups for shape in shapes
        ]
        if not unused:
            return self
        return self._changed(lambda forest: forest.of_steps(~np.isin(forest.steps[:, SHAPE], unused)))

    def _changed(self, change: Callable[[PackedForest], PackedForest]) -> DataView:
        training = change(self.training)
        small = training if self.small is self.training else change(self.small)
        return replace(self, training=training, small=small, distinct=self.distinct and change(self.distinct))


def split_view(
    description: str, vocabulary: Vocabulary, forest: PackedForest, training_count: int
) -> DataView:
    training = forest.of_roots(forest.graphs < training_count)
    return DataView(
        description, vocabulary, training, training, forest.of_roots(forest.graphs >= training_count)
    )


class Examples:
    """The training graphs, then the validation graphs. Those that are not ``read`` did not fit in."""

    def __init__(self, graphs: Sequence[Hypergraph], training_count: int) -> None:
        self.graphs, self.training_count = graphs, training_count
        self.sizes = np.array([1 + graph.node_count + len(graph.edges) for graph in graphs])
        self.left_out: dict[int, str] = {}
        self.read: list[int] = []
        self._terms, self._vocabulary = Terms(), standard_vocabulary()
        self._roots: dict[int, int] = {}

    def peeled(self, random: np.random.Generator, spend: Spend) -> DataView | None:
        """Read as many graphs as there is room for. None if no training graph can be used."""
        packer, items = Packer(Peeler(self._terms, self._vocabulary)), {}
        known: dict[Hashable, int] = {}
        usable = False
        for index in self._reading_order(random):
            if usable and (packer.size > _PEELED_STEPS or len(self.read) >= _MOST_READ):
                break
            spend(_READING_WORK * int(self.sizes[index]))
            self.read.append(index)
            graph = self.graphs[index]
            try:
                known[graph] = known.get(graph) or self._terms.of_graph(graph)
                root = self._terms.make("root", known[graph])
                if (item := packer.add(root, _PEELED_STEPS_EACH)) is None:
                    raise LeftOut(TOO_LARGE)
            except LeftOut as reason:
                self.left_out[index] = str(reason)
            else:
                self._roots[index], items[index] = root, item
                usable |= index < self.training_count
        spend(_STEP_WORK * packer.size)
        framed = [index for index in items if known[self.graphs[index]] in self._terms.framed]
        if len(framed) < _FRAMED_SHARE * len(items):
            self._terms.framed.clear()
            for index in framed:
                self.left_out[index] = TREEWIDTH
                del self._roots[index], items[index]
        if all(index >= self.training_count for index in items):
            return None
        return split_view("one piece at a time", self._vocabulary, packer.pack(items), self.training_count)

    def _reading_order(self, random: np.random.Generator) -> list[int]:
        """Random, but a few giants must not take all the time: they come last, and only the smaller ones."""
        order, sizes = random.permutation(len(self.graphs)), self.sizes
        giant = sizes[order] > max(_GIANT_SIZE, 3 * np.quantile(sizes[: self.training_count], 0.9))
        giants = order[giant][np.argsort(sizes[order[giant]], kind="stable")]
        return [*order[~giant].tolist(), *giants[np.cumsum(sizes[giants] ** 2) <= _GIANT_WORK].tolist()]

    def halved(self, spend: Spend) -> DataView | None:
        """All cuts of the smaller graphs. None if too few graphs are small.

        A graph that is not in a forest still counts there by its number of edges. Otherwise the search would
        learn that graphs are never large.
        """
        halver = Halver(self._terms, self._vocabulary)
        packer, items, small = Packer(halver), {}, 0
        order = sorted(self._roots, key=lambda index: (self.sizes[index], index))
        fewest = math.ceil(_SMALL_SHARE * len(order))
        for done, index in enumerate(order):
            if self.sizes[index] > _HALVED_SIZE or packer.size > _HALVED_STEPS:
                break
            if packer.size <= _SMALL_STEPS or done < fewest:
                small = self.sizes[index]
                if packer.size > _MOST_SMALL_STEPS:
                    return None
            before, item = packer.size, packer.add(self._roots[index], _HALVED_STEPS_EACH)
            spend(_STEP_WORK * (packer.size - before))
            if item is None:
                break
            items[index] = item
        if len(items) < fewest or all(index >= self.training_count for index in items):
            return None
        edges = {
            index: sum(len(nodes) == 2 for _, nodes in self.graphs[index].edges)
            for index in order
            if index < self.training_count
        }
        most = min(_MOST_COUNTED_EDGES, float(np.quantile(list(edges.values()), 0.98)))
        counted = {
            index: packer.add(halver.any_graph(count), _HALVED_STEPS) or 1
            for index, count in edges.items()
            if count <= most and (self.sizes[index] > small or index not in items)
        }
        forest = packer.pack(items, counted)
        seen = forest.graphs < self.training_count
        is_small = forest.whole & seen & (self.sizes[forest.graphs] <= small)
        training = forest.of_roots(seen & (forest.whole | ~np.isin(forest.graphs, list(items))))
        everything = is_small.sum() in (0, training.whole.sum())
        explored = training if everything else forest.of_roots(is_small | ~forest.whole)
        _, firsts = np.unique(training.roots, return_index=True)
        firsts = firsts[training.whole[firsts]]
        early = training.first[training.roots[firsts]] <= max(_DISTINCT_STEPS, len(explored.steps))
        distinct = training.of_roots(firsts[early]) if early.any() else None
        return DataView(
            "any two parts",
            self._vocabulary,
            training,
            explored,
            forest.of_roots(~seen),
            distinct,
            halver.extras,
        )
