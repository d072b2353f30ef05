"""A graph's derivations: how many there are, and all of them from the most probable down.

The inside pass (Oates, Doshi and Huang 2003, equation 4) counts derivations if every weight is 1, and finds
the best if the sum is a maximum (Viterbi). Any other derivation leaves the best choices somewhere, and loses
a known amount each time. With the steps 0.5 and 0.3 for one item, and 0.4 and 0.1 for another, the best has
0.5 · 0.4, the next loses a factor 0.3 / 0.5, the third 0.1 / 0.4, and the last both. A heap gives this order.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from core.grammar.forest.arrays import Values
from core.grammar.forest.forest import Forest, Weights
from core.grammar.forest.skeletons import Tree, resolve
from core.grammar.parsing.productions import HIDDEN

_ENDLESS = -1  # As a number of derivations: infinitely many.


class RankedDerivation(NamedTuple):
    """``rules`` are indices from 0 in pre-order, as ``Derivation.from_rules`` takes them."""

    log_probability: float
    rules: tuple[int, ...]


class _Option(NamedTuple):
    """A step, and the log-probability that is lost by taking it instead of its item's best."""

    loss: float
    step: int
    children: tuple[int, ...]


class Ranking:
    """The derivations of a forest's graphs under one set of weights. Those of probability 0 are left out."""

    def __init__(self, forest: Forest, weights: Weights = None) -> None:
        self.forest = forest
        shapes, self._left, self._right = forest.circuit.steps.T.astype(np.intp)
        with np.errstate(divide="ignore"):
            self._log_weights = np.minimum(0, np.log(forest.weighting(weights).weights))[shapes]
        self._first: list[int] = forest.circuit.first.tolist()
        self._best = np.full(forest.circuit.item_count, -np.inf)
        self._best[0] = 0
        self._best_step = [0] * len(self._best)
        self._sorted: dict[int, list[_Option]] = {}
        for block, cyclic in self._blocks:
            while sum(map(self._improve, block)) and cyclic:
                continue

    def count(self, graph: int) -> int | float:
        """The exact number of derivations, or ``math.inf``."""
        root = int(self.forest.roots[graph])
        number = self._counts[root] if root else 0
        return math.inf if number == _ENDLESS else number

    def derivations(self, graph: int) -> Iterator[RankedDerivation]:
        """Best first, each found when it is asked for. There may be no end to them.

        For a graph that is too hard, they are those that the beam found.
        """
        return self.derivations_of(int(self.forest.found[graph]))

    def derivations_of(self, item: int) -> Iterator[RankedDerivation]:
        """Lawler's (1972) partition, over the choices that a derivation makes in pre-order.

        An entry of the heap copies an earlier derivation's choices up to a ``place``, takes the option
        of some ``rank`` there, and from then on takes the best.
        """
        if not item or self._best[item] == -np.inf:
            return
        ticket = count()
        heap: list[tuple[float, int, float, list[int], int, int]] = []
        best = float(self._best[item])
        heap.append((-best, next(ticket), -best, [], 0, 0))
        while heap:
            cost, _, cost_before, earlier, place, rank = heapq.heappop(heap)
            ranks = [*earlier[:place], rank]
            items = self._unfold(item, ranks)
            yield RankedDerivation(0.0 - cost, self._rules(items, ranks))
            for at in range(place, len(items)):
                options, following = self._options(items[at]), ranks[at] + 1
                if following < len(options):
                    base = cost_before if at == place else cost
                    heapq.heappush(
                        heap, (base + options[following].loss, next(ticket), base, ranks, at, following)
                    )

    @cached_property
    def _blocks(self) -> list[tuple[range, bool]]:
        """Runs of items that need nothing later, and whether a run needs itself."""
        if len(self._best) == 1:
            return []
        highest = np.maximum.reduceat(np.maximum(self._left, self._right), self._first[1:-1])
        blocks, start = [], 1
        for item, reach in enumerate(np.maximum.accumulate(highest).tolist(), 1):
            if reach <= item:
                blocks.append((range(start, item + 1), reach >= start))
                start = item + 1
        return blocks

    def _scores(self, steps: slice) -> Values:
        return self._log_weights[steps] + self._best[self._left[steps]] + self._best[self._right[steps]]

    def _steps(self, item: int) -> slice:
        return slice(self._first[item], self._first[item + 1])

    def _improve(self, item: int) -> bool:
        """Only a strict gain changes the best step, so best steps never go round a cycle."""
        scores = self._scores(self._steps(item))
        top = int(scores.argmax())
        if gained := bool(scores[top] > self._best[item]):
            self._best[item], self._best_step[item] = scores[top], self._first[item] + top
        return gained

    def _options(self, item: int) -> list[_Option]:
        if item not in self._sorted:
            steps = self._steps(item)
            rows = zip(
                (self._best[item] - self._scores(steps)).tolist(),
                count(steps.start),
                zip(self._left[steps].tolist(), self._right[steps].tolist(), strict=True),
            )
            options = (
                _Option(loss, step, tuple(filter(None, pair))) for loss, step, pair in rows if loss < math.inf
            )
            self._sorted[item] = sorted(options, key=lambda o: (o.step != self._best_step[item], o.loss))
        return self._sorted[item]

    def _unfold(self, root: int, ranks: list[int]) -> list[int]:
        """The items in pre-order. ``ranks`` is filled up with best choices."""
        items: list[int] = []
        pending = [root]
        while pending:
            if len(ranks) == len(items):
                ranks.append(0)
            items.append(pending.pop())
            pending += reversed(self._options(items[-1])[ranks[len(items) - 1]].children)
        return items

    def _rules(self, items: list[int], ranks: list[int]) -> tuple[int, ...]:
        """From the parser's small steps to the user's rules, whose children are in written order."""
        split, steps = self.forest.split, self.forest.circuit.steps
        chosen = [self._sorted[item][rank].step for item, rank in zip(items, ranks, strict=True)]
        pending: list[Tree] = []
        for shape, *children in reversed(steps[chosen].tolist()):
            tree = [shape, *(pending.pop() if child else None for child in children)]
            pending.append(resolve(tree, split.productions))
        rules = []
        while pending:
            top = pending.pop()
            if (rule := split.productions[top[0]].rule) != HIDDEN:
                rules.append(rule)
            parts = split.parts[rule]
            reached = [(len(parts) - 1, top)]
            for part, tree in reached:
                if part >= 0:
                    reached += zip(parts[part].children, tree[1:], strict=False)
            pending += (tree for part, tree in sorted(reached, key=lambda pair: pair[0]) if part < 0)
        return tuple(rules)

    @cached_property
    def _counts(self) -> np.ndarray:
        """An item is counted once its children are. One that waits for ever can reach a cycle."""
        counts = np.full(len(self._best), _ENDLESS, dtype=object)
        counts[0] = 1
        counted = np.zeros(len(counts), dtype=bool)
        counted[0] = True
        live = self._scores(slice(None)) > -np.inf

        def settle(item: int) -> bool:
            steps = self._steps(item)
            left, right = self._left[steps][live[steps]], self._right[steps][live[steps]]
            if counted[item] or not (counted[left] & counted[right]).all():
                return False
            counts[item], counted[item] = (counts[left] * counts[right]).sum(), True
            return True

        for block, cyclic in self._blocks:
            while sum(map(settle, block)) and cyclic:
                continue
        return counts
