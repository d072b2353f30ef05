"""Estimates the work that lies ahead of a chart, so that a hopeless graph is given up early.

Both estimates err on the low side. One is the cost of the items on the agenda, from a sample of them. The
other counts the subsets of a wide bag, once it is seen that any piece can be taken from it again and again.
"""

from __future__ import annotations

import math
from collections import Counter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from core.grammar.parsing.chart import Chart

_SAMPLE = 24
_OUTLIERS = 2
_DEEPEST_DIVE = 8


def forecast(chart: Chart, first: int, budget: int) -> float:
    """The agenda starts at item ``first``. This may add to it, but is not charged."""
    waiting, meter = len(chart.bags) - first, chart.meter
    if waiting < 8 * _SAMPLE:
        return 0
    spent, costs, closures = meter.spent, [], []
    for item in range(first, first + waiting, waiting // _SAMPLE):
        _children(chart, item)
        costs.append(meter.spent - spent)
        closures.append(_closure(chart, item, budget))
        meter.spent = spent
    return max(waiting * sum(sorted(costs)[:-_OUTLIERS]) / len(costs), sorted(closures)[-1 - _OUTLIERS])


def _children(chart: Chart, item: int) -> set[int]:
    steps = chart.steps_for(item, fans=True)
    return set() if chart.fans.pop(item, None) else {*steps[1::3], *steps[2::3]}


def _closure(chart: Chart, item: int, budget: int) -> int:
    """Follows wide children until a group that can lose almost any piece comes round again."""
    peeled: dict[int, int] = {}
    for _ in range(_DEEPEST_DIVE):
        bag, group = chart.bags[item], chart.groups[item]
        counts = sorted(count + 1 for count in Counter(bag).values())
        if math.prod(counts) * len(counts) <= budget:
            break
        wide = [child for child in _children(chart, item) if len(chart.bags[child]) >= len(bag) - 2]
        if not wide:
            break
        choices = len({chart.bags[child] for child in wide})
        if choices >= len(counts) - 2 and peeled.setdefault(group, len(bag)) > len(bag):
            return math.prod(counts[:choices]) * min(choices, len(counts)) // 2
        item = min(wide, key=lambda child: (len(chart.bags[child]), child))
    return 0
