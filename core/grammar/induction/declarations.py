"""What a grammar has besides plain rules: ``?`` for rare labels, and ``sizes`` and ``number`` lines."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import product

import numpy as np

from core.errors import InputError
from core.grammar.declaring import numbers_like
from core.grammar.distributions import MOST_NODES, Number, Sizes
from core.grammar.forest.arrays import Values
from core.grammar.node_counts import NodeCounts, Symbols
from core.grammar.observations import as_parsed
from core.grammar.rules import UNKNOWN, Grammar
from core.graphs.hypergraph import Edge, Hypergraph
from core.notices import notice

_MANY_LABELS = 100
"""Among fewer uses of labels, one that occurs once is no sign of others to come."""
_SIZES_WORK, _SIZES_REACH = 3e8, 1.25
"""Sizes go up to so many times the largest graph's, unless their chances take more work to find."""
_BANDWIDTHS, _ANY_SHARES = (1e-3, 0.02, 0.05, 0.1, 0.2, 0.4), (0.01, 0.03, 0.1, 0.3, 0.6)
_SIZES_NATS, _SIZES_NATS_EACH, _FEW_GRAPHS = 10, 0.03, 5
"""What a ``sizes`` line must gain, in all and for each graph. Fewer graphs than the last always get one."""
_PARTS = 10_000


def with_unknown_labels(graphs: Sequence[Hypergraph], training_count: int) -> list[Hypergraph]:
    """The structure alone, with ``?`` for the labels that the training graphs lack.

    Among many labels, those that occur once stand for all that are yet to be seen, and become ``?`` too.
    """
    uses = Counter((label, len(nodes)) for graph in graphs[:training_count] for label, nodes in graph.edges)
    totals: Counter[int] = Counter()
    for (_, arity), count in uses.items():
        totals[arity] += count
    known = {key for key, count in uses.items() if count > 1 or totals[key[1]] < _MANY_LABELS}

    def edges(graph: Hypergraph) -> tuple[Edge, ...]:
        return tuple(e if (e.label, len(e.nodes)) in known else Edge(UNKNOWN, e.nodes) for e in graph.edges)

    return [Hypergraph(graph.node_count, edges(graph), graph.directed) for graph in graphs]


def chosen_numbers(
    grammar: Grammar, graphs: Sequence[Hypergraph], names: Collection[str]
) -> tuple[Number, ...]:
    """A line for each label that always has one of these attributes."""
    found = [number for number in numbers_like(grammar, graphs) if number.attribute in names] if names else []
    for name in names:
        having = {
            as_parsed(grammar, graph).edges[edge].label
            for graph in graphs
            for edge in [at for at, attribute, _ in graph.attributes if attribute == name][:1]
        }
        if not having:
            others = sorted({attribute for graph in graphs for _, attribute, _ in graph.attributes})
            hint = f" They have: {', '.join(others[:12])}" if others else ""
            raise InputError(f"no labelled node and no edge has the attribute “{name}”.{hint}".rstrip("."))
        cause = "is missing somewhere, is not always a number, or is always the same"
        if not (covered := {number.label for number in found if number.attribute == name}):
            raise InputError(f"“{name}” can have no number line: for each label, it {cause}")
        if skipped := sorted(having - covered):
            notice(f"“{name}” gets no number line for {', '.join(skipped[:8])}, where it {cause}.")
    return tuple(found)


def helpful_sizes(grammar: Grammar, node_counts: Sequence[int]) -> Sizes | None:
    """A smoothed histogram, if it predicts each graph's size from the others' better than the rules do."""
    symbols = Symbols(grammar)
    affordable = int((_SIZES_WORK / (len(symbols.firsts) + 50)) ** 0.5)
    largest = min(int(_SIZES_REACH * max(node_counts)) + 1, affordable, MOST_NODES)
    if min(node_counts) > largest:
        return None
    plain = np.exp(NodeCounts(symbols, largest).log_probabilities)
    counts = np.bincount([nodes for nodes in node_counts if nodes <= largest], minlength=largest + 1)
    seen, beyond = np.flatnonzero(counts * plain), len(node_counts) - counts.sum()
    if not len(seen):
        return None
    best, most = None, _SIZES_NATS + _SIZES_NATS_EACH * len(node_counts)
    for bandwidth, share in product(_BANDWIDTHS, _ANY_SHARES):
        distances = (np.arange(largest + 1) - seen[:, None]) / (bandwidth * np.maximum(seen, 1)[:, None])
        bumps = np.exp(-(distances**2) / 2) * (plain > 0)
        bumps /= bumps.sum(axis=1, keepdims=True)
        heights = counts[seen] @ bumps
        if len(node_counts) < _FEW_GRAPHS:  # Too few to test on: samples are to have the data's sizes.
            return _rounded(heights, share)
        others = (heights[seen] - bumps[range(len(seen)), seen]).clip(0) / max(counts.sum() - 1, 1)
        gain = counts[seen] @ np.logaddexp(
            np.log((1 - share) * others + 1e-300) - np.log(plain[seen]), np.log(share)
        )
        if (gain := gain + beyond * np.log(share)) > most:
            best, most = _rounded(heights, share), gain
    return best


def _rounded(heights: Values, plain: float) -> Sizes:
    parts = (heights / heights.sum() * (1 - plain) * _PARTS).astype(int)
    shares = {nodes: part / _PARTS for nodes, part in enumerate(parts.tolist()) if part}
    return Sizes(shares, (_PARTS - int(parts.sum())) / _PARTS)
