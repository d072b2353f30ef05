"""``sizes`` and ``number`` lines read off some graphs, as a start for ``fit``."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from core.errors import InputError
from core.grammar.distributions import FAMILIES, MOST_NODES, Number, Sizes
from core.grammar.node_counts import NodeCounts
from core.grammar.observations import as_parsed
from core.grammar.rules import Grammar
from core.graphs.hypergraph import Hypergraph

_PARTS = 10_000
_LISTED_PARTS = 9_500
_DIGITS = 3


def sizes_like(grammar: Grammar, node_counts: Iterable[int]) -> Sizes:
    """Short shares for those node counts that the rules can make. ``any`` gets the rest, 5% or more.

    >>> import core
    >>> sizes_like(core.grammar_from_text("<S>() -> a <S>()\\n<S>() -> a"), [2, 3, 3, 3])
    Sizes(shares=((2, 0.2375), (3, 0.7125)), any=0.05)
    """
    seen = Counter(node_counts)
    counted = [nodes for nodes in seen if nodes <= MOST_NODES]
    chances = NodeCounts(grammar, max(counted, default=0)).log_probabilities
    parts = {n: _LISTED_PARTS * seen[n] // seen.total() for n in counted if chances[n] > -math.inf}
    if not any(parts.values()):
        raise InputError("the rules make no graph with as many nodes as any of these has")
    shares = {nodes: part / _PARTS for nodes, part in parts.items() if part}
    return Sizes(shares, (_PARTS - sum(parts.values())) / _PARTS)


def numbers_like(grammar: Grammar, graphs: Iterable[Hypergraph]) -> list[Number]:
    """A line for each attribute that is a number wherever its label is, and varies. The likelier family wins.

    >>> import core, networkx as nx
    >>> wires = nx.MultiDiGraph([(0, 1, {"label": "wire", "amount": x}) for x in (-1, 3)])
    >>> numbers_like(core.grammar_from_text("<S>() -> wire(a, b)"), [Hypergraph.from_networkx(wires)])
    [Number(label='wire', attribute='amount', family='normal', mean=1.0, deviation=2.0)]
    """
    uses: Counter[str] = Counter()
    values: dict[tuple[str, str], list[float]] = defaultdict(list)
    for graph in graphs:
        labels = [edge.label for edge in as_parsed(grammar, graph).edges]
        uses.update(labels)
        for edge, attribute, given in graph.attributes:
            with suppress(ValueError, OverflowError):
                if math.isfinite(value := float(given)):
                    values[labels[edge], attribute].append(value)
    made = {label for label, _ in grammar.terminals}
    found = (
        _likelier(label, attribute, own)
        for (label, attribute), own in sorted(values.items())
        if label in made and len(own) == uses[label] and min(own) < max(own)
    )
    return [number for number in found if number]


def _likelier(label: str, attribute: str, values: list[float]) -> Number | None:
    fits = []
    for family in FAMILIES:
        with suppress(InputError):  # The name is reserved, or the values are too widely spread.
            if (number := Number(label, attribute, family, 0, 1)).allows(min(values)):
                fits.append(_rounded(number.fitted(values)))
    return max(fits, key=lambda number: number.log_density(values), default=None)


def _rounded(number: Number) -> Number:
    """The mean keeps as many decimals as the deviation, so that a small spread is not lost."""
    decimals = _DIGITS - 1 - math.floor(math.log10(number.deviation))
    return replace(number, mean=round(number.mean, decimals), deviation=round(number.deviation, decimals))
