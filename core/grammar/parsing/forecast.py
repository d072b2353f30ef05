"""Estimates the work that lies ahead of a chart, so that a hopeless graph is given up early.

Both estimates err on the low side. One is the cost of the items on the agenda, from a sample of them. The
other counts the subsets of a wide bag, once it is seen that any piece can be taken from it again and again.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from core.grammar.parsing.chart import Chart

_SAMPLE = 24  # The items of the agenda whose cost is measured.
_OUTLIERS = 2  # So many of the dearest are left out of the mean.
_DIVES = 4  # The widest bags whose subsets are counted.
_DEEPEST_DIVE = 8  # How many steps down from each the count looks.


def hopeless(chart: Chart, begun: int, first: int, budget: int) -> bool:
    """The graph's items start at ``begun``, and its agenda at ``first``. This work is not charged."""
    waiting, meter = len(chart.bags) - first, chart.meter
    if waiting < 8 * _SAMPLE:
        return False
    spent, costs = meter.spent, []
    for item in range(first, first + waiting, waiting // _SAMPLE):
        _children(chart, item)
        costs.append(meter.spent - spent)
        meter.spent = spent
    if waiting * sum(sorted(costs)[:-_OUTLIERS]) / len(costs) > 2 * budget:
        return True
    explored = (item for item in range(begun, first) if item not in chart.fans)
    for item in heapq.nlargest(_DIVES, explored, key=lambda item: len(set(chart.bags[item]))):
        work, meter.spent = _closure(chart, item, budget), spent
        if work > budget:
            return True
    return False


def _children(chart: Chart, item: int) -> set[int]:
    if item < len(chart.ends):
        steps = [] if item in chart.fans else chart.steps[chart.ends[item - 1] : chart.ends[item]]
        return {*steps[1::3], *steps[2::3]}
    steps = chart.steps_for(item, fans=True)
    return set() if chart.fans.pop(item, None) else {*steps[1::3], *steps[2::3]}


def _closure(chart: Chart, item: int, budget: int) -> int:
    """Follows wide children until a group that can lose almost any piece comes round again."""
    peeled: dict[int, tuple[int, int]] = {}
    for _ in range(_DEEPEST_DIVE):
        bag, group = chart.bags[item], chart.groups[item]
        counts = sorted(count + 1 for count in Counter(bag).values())
        if not peeled and math.prod(counts) * len(counts) <= budget:
            break
        wide = [child for child in _children(chart, item) if len(chart.bags[child]) >= len(bag) - 2]
        if not wide:
            break
        choices = min(len(counts), len({chart.bags[child] for child in wide}))
        if choices >= len(counts) - 2:
            size, work = peeled.setdefault(group, (len(bag), math.prod(counts[:choices]) * choices // 2))
            if size > len(bag):
                return work
        item = min(wide, key=lambda child: (len(chart.bags[child]), child))
    return 0
