"""What a batch of samples holds, beside what the grammar says it should."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from core.errors import InputError
from core.grammar.node_counts import NodeCounts
from core.grammar.observations import log_size_factors
from core.grammar.rules import Grammar
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Hypergraph

_MOST_BINS = 40
_MOST_COUNTED = 600


class Bin(NamedTuple):
    """``observed`` samples have a size from ``low`` to ``high``, both included."""

    low: int
    high: int
    observed: int
    expected: float | None = None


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
