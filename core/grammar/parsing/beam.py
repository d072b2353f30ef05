"""Goes on past the budget, to find some of a graph's derivations. Together they give a lower bound.

First it looks for any one derivation, depth first, and tries only a few ways to share each bag. Then it
parses that derivation's subgraphs exactly, from the smallest up, for as long as its work lasts.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Generator, Sequence

from core.grammar.parsing.bags import SHIFT, Memo
from core.grammar.parsing.budget import OverBudget
from core.grammar.parsing.chart import Chart
from core.grammar.parsing.items import NOTHING
from core.grammar.parsing.productions import HIDDEN
from core.graphs.hypergraph import Hypergraph

_FIRST_WORK = 1_500_000
"""The least work that the search for one derivation may take, however small the budget."""
_WIDTHS = 64, 1_024, 16_384  # The ways to share a bag that are tried, in each attempt.
_WIDENING_SHARE = 64  # The exact parses get the budget divided by this.
_NATS_A_TIER = 4  # Rules whose log weights lie in one tier of this width count as equally good.

Goal = tuple[int, int]
"""A chart item, and the symbol that is to derive it."""


class Beam:
    """Fills an empty chart with some of one graph's steps. ``weights`` say which rules to try first."""

    def __init__(self, chart: Chart, weights: Sequence[float]) -> None:
        self.chart = chart
        self._weights = weights
        self._steps: dict[int, list[int]] = {}
        self._expanded: set[int] = set()
        self._proved: dict[Goal, bool] = {}
        self._productions = Memo(self._by_parent)
        self._sizes = Memo(self._size)

    def search(self, graph: Hypergraph, budget: int) -> int:
        """The root item, or ``NOTHING`` if no derivation was found."""
        chart, allowed = self.chart, max(_FIRST_WORK, budget // 4)
        try:
            root = chart.begin(graph, allowed, allowed)
            if not root or not any(self._prove((root, chart.grammar.split.root), w) for w in _WIDTHS):
                return NOTHING
        except OverBudget:
            return NOTHING
        chart.narrow(0)
        chart.allow(max(budget // _WIDENING_SHARE, min(budget, 20_000)))
        self._widen()
        chart.fill(self._steps)
        return root

    def _by_parent(self, variant: int) -> dict[int, list[tuple[float, tuple[int, ...]]]]:
        """Each symbol's productions in a variant: the cost, in tiers, and the children."""
        grammar = self.chart.grammar
        found = defaultdict(list)
        for production in (grammar.split.productions[number] for number in grammar.variants[variant]):
            if weight := 1 if production.rule == HIDDEN else self._weights[production.rule]:
                children = tuple(symbol for symbol, _ in production.children)
                found[production.parent].append((-math.log(weight), children))
        return found

    def _size(self, item: int) -> int:
        listed = self.chart.pieces.listed
        return sum(
            1 if code < 0 else 2 * listed[code >> SHIFT].interior.bit_count()
            for code in self.chart.bags[item]
        )

    def _prove(self, goal: Goal, width: int) -> bool:
        """A goal that is met again within its own proof fails there, so failures are tried again."""
        self.chart.narrow(width)
        self._expanded.clear()
        known = -1
        while len(self._proved) > known:
            known = len(self._proved)
            if self._dive(goal):
                return True
            self._proved = {wanted: True for wanted, proved in self._proved.items() if proved}
        return False

    def _dive(self, goal: Goal) -> bool:
        proved = self._proved
        stack, proved[goal] = [(goal, self._attempts(goal))], False
        while stack:
            try:
                wanted = next(stack[-1][1])
            except StopIteration as end:
                proved[stack.pop()[0]] = end.value
                continue
            proved[wanted] = False
            stack.append((wanted, self._attempts(wanted)))
        return proved[goal]

    def _attempts(self, goal: Goal) -> Generator[Goal, None, bool]:
        """Yields the goals that must be settled first. Of about equal rules, the most even cut goes first."""
        item, symbol = goal
        if item not in self._expanded:  # A wider beam has all the steps of a narrower one.
            self._steps[item] = self.chart.steps_for(item, fans=False)
            self._expanded.add(item)
        steps, sizes, options = self._steps[item], self._sizes, []
        for variant, left, right in zip(steps[::3], steps[1::3], steps[2::3], strict=True):
            for cost, symbols in self._productions[variant].get(symbol, ()):
                goals = list(zip((left, right), symbols, strict=False))
                options.append((cost // _NATS_A_TIER, max(sizes[left], sizes[right]), cost, goals))
        self.chart.meter.spend(2 + len(steps) // 3 + 2 * len(options))
        for *_, goals in sorted(options):
            for wanted in sorted(goals, key=lambda wanted: sizes[wanted[0]]):
                if wanted not in self._proved:
                    yield wanted
                if not self._proved[wanted]:
                    break
            else:
                return True
        return False

    def _widen(self) -> None:
        """An item's steps are replaced only once all below it is known, so no derivation is lost."""
        whole = {NOTHING}
        for top in sorted(
            {item for (item, _), ok in self._proved.items() if ok}, key=self._sizes.__getitem__
        ):
            found: dict[int, list[int]] = {}
            pending = [top]
            try:
                while pending:
                    if (item := pending.pop()) not in whole and item not in found:
                        found[item] = steps = self.chart.steps_for(item, fans=True)
                        pending += *steps[1::3], *steps[2::3]
            except OverBudget:
                for item in found:
                    self.chart.fans.pop(item, None)
                return
            self._steps |= found
            whole.update(found)
