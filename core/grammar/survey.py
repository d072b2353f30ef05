"""What a batch of samples holds, beside what the grammar says it should."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from core.errors import InputError
from core.grammar.distributions import Number
from core.grammar.node_counts import NodeCounts
from core.grammar.observations import log_size_factors
from core.grammar.rules import Grammar
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Hypergraph
from core.numbers import format_amount

_MOST_BINS = 40
_MOST_COUNTED = 600
_SPANS = 24


class Bin(NamedTuple):
    """``observed`` samples have a size from ``low`` to ``high``, both included."""

    low: int
    high: int
    observed: int
    expected: float | None = None

    @property
    def ends(self) -> tuple[float, float]:
        return self.low - 0.5, self.high + 0.5

    def words(self, measure: str) -> str:
        size = str(self.low) if self.low == self.high else f"{self.low} to {self.high}"
        return f"{size} {measure}: {_seen(self.observed, self.expected)}"


class Span(NamedTuple):
    """``observed`` values of a number lie between ``low`` and ``high``."""

    low: float
    high: float
    observed: int
    expected: float

    @property
    def ends(self) -> tuple[float, float]:
        return self.low, self.high

    def words(self, measure: str) -> str:
        low, high = (format_amount(end, 4) for end in self.ends)
        return f"{measure} from {low} to {high}: {_seen(self.observed, self.expected)}"


def _seen(observed: int, expected: float | None) -> str:
    return f"{observed:,} seen" + ("" if expected is None else f", {expected:,.1f} expected")


def isomorphism_classes(graphs: Iterable[Hypergraph]) -> list[list[int]]:
    """The indices of the graphs, grouped by isomorphism. The largest group comes first."""
    classes: dict[Hashable, list[int]] = {}
    for index, graph in enumerate(graphs):
        classes.setdefault(canonical_key(graph), []).append(index)
    return sorted(classes.values(), key=len, reverse=True)


def histogram(sizes: Sequence[int]) -> list[Bin]:
    """Bins of equal width, from the smallest size to the largest."""
    least, span = min(sizes), max(sizes) - min(sizes) + 1
    width = math.ceil(span / _MOST_BINS)
    counts = Counter((size - least) // width for size in sizes)
    lows = range(least, least + span, width)
    return [Bin(low, low + width - 1, counts[place]) for place, low in enumerate(lows)]


def node_histogram(grammar: Grammar, sizes: Sequence[int], log_ending: float) -> list[Bin]:
    """With the expected number of samples in each bin, as far as that is quick to find.

    Samples come from the derivations that end, and ``log_ending`` is the log of their chance.
    """
    bins = histogram(sizes)
    try:
        logs = NodeCounts(grammar, min(bins[-1].high, _MOST_COUNTED)).log_probabilities
    except InputError:
        return bins
    if grammar.sizes:
        logs = logs + log_size_factors(grammar.sizes, logs, range(len(logs)))
    chances = np.exp(logs - log_ending)
    return [
        b._replace(expected=len(sizes) * float(chances[b.low : b.high + 1].sum()))
        if b.high < len(chances)
        else b
        for b in bins
    ]


def number_histogram(number: Number, graphs: Iterable[Hypergraph]) -> list[Span]:
    """Spans of equal width over a number's values in some samples. There are none without a value."""
    values = [
        float(value)
        for graph in graphs
        for edge, attribute, value in graph.attributes
        if (graph.edges[edge].label, attribute) == number.key
    ]
    if not values:
        return []
    low, high = min(*values, number.quantile(0.05)), max(*values, number.quantile(0.95))
    ends = np.linspace(low, high, _SPANS + 1).tolist()
    observed = np.histogram(values, ends)[0].tolist()
    expected = (len(values) * np.diff(list(map(number.share_below, ends)))).tolist()
    return list(map(Span, ends, ends[1:], observed, expected))
