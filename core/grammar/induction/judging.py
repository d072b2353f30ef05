"""Compares grammars by minimum description length (MDL), in nats.

A compact grammar's description length is the cost of its rules, times the simplicity, plus the graphs'
−log-likelihood (Stolcke and Omohundro, 1994). Three rules that cost 40 nats and give 500 graphs 3.4 nats each
come to 1,740. A counted grammar has a rule for much of what it saw, so each graph is charged what it would
cost had it not been seen, say 4.2 nats. Its rules cost a flat 400, which makes 2,500, and it loses.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property

import numpy as np

from core.grammar.forest.arrays import Indices
from core.grammar.induction.results import Compact
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Hypergraph

TOLERATED_MISSES = 0.002
"""The share of new graphs that a grammar may be expected to miss, and still do without a fallback."""

_COUNTED_NATS = 400
"""About the cost of twenty rules, so a grammar of that size wins if it fits as well."""
_CLEAR_WIN = 0.95
_FALLBACK_COST = 1.5
"""How many times as much a graph costs under the fallback as under the counted grammar."""
_MOST_COMPARED, _LARGEST_COMPARED = 2_000, 120
"""So many graphs are searched for copies, if they have no more than so many labels and edges."""
_COMMON, _FEWEST_COMMON = 5, 3
"""The test of fit needs graphs with so many copies, and so many different ones."""
_SAMPLING_NATS, _SPARE_NATS = 1.0, 3.0
"""The misfit allowed for each common graph, which is twice what chance gives, and the misfit on top."""


def graph_sizes(graphs: Sequence[Hypergraph]) -> Indices:
    """What a graph's log-probability is taken to be in proportion to."""
    return np.array([1 + graph.node_count + len(graph.edges) for graph in graphs])


class Frequencies:
    """Which of the first ``total`` graphs are isomorphic."""

    def __init__(self, graphs: Sequence[Hypergraph]) -> None:
        self._graphs = graphs[:_MOST_COMPARED]
        self.total = len(self._graphs)

    @cached_property
    def classes(self) -> list[list[int]]:
        """The indices of each graph's copies. The commonest come first, and then the smallest."""
        found: dict[Hashable, list[int]] = {}
        for index, graph in enumerate(self._graphs):
            if len(graph.edges) <= _LARGEST_COMPARED:
                found.setdefault(canonical_key(graph), []).append(index)
        return sorted(found.values(), key=lambda own: (-len(own), len(self._graphs[own[0]].edges)))

    def agree_with(self, logs: Mapping[int, float]) -> bool:
        """A G-test of these log-probabilities, by graph, on the common graphs and all the rest together."""
        common = [own for own in self.classes if len(own) >= _COMMON and any(at in logs for at in own)]
        if len(common) < _FEWEST_COMMON:
            return False
        counts = [len(own) for own in common]
        chances = [math.exp(next(logs[at] for at in own if at in logs)) for own in common]
        cells = zip([*counts, self.total - sum(counts)], [*chances, 1 - sum(chances)], strict=True)
        misfit = sum(n * math.log(n / self.total / max(chance, 1e-300)) for n, chance in cells if n)
        return misfit < _SAMPLING_NATS * len(common) + _SPARE_NATS


class Judge:
    """``shortest`` is the best description length so far: that of the ``leader``, or else of counting.

    ``held_out`` has each graph's log-probability under a counted grammar that has not seen it.
    """

    def __init__(
        self, graphs: Sequence[Hypergraph], held_out: Mapping[int, float], simplicity: float
    ) -> None:
        self._sizes, self._held_out, self._simplicity = graph_sizes(graphs), held_out, simplicity
        self.frequencies = Frequencies(graphs)
        self.counted_length = self.shortest = simplicity * _COUNTED_NATS - math.fsum(held_out.values())
        self.leader: Compact | None = None

    def scaled(self, log_likelihood: float, compact: Compact) -> float:
        """To all the graphs, by their sizes. Those that are left to a fallback cost more than counting's."""
        beyond = [index for index in compact.beyond if index in self._held_out]
        within = self._sizes[list(self._held_out)].sum() - self._sizes[beyond].sum()
        scale = within / self._sizes[list(compact.standing_for)].sum()
        spare = math.fsum(self._held_out[index] - 1 for index in beyond)
        return float(scale * log_likelihood) + _FALLBACK_COST * spare

    def length(self, compact: Compact) -> float:
        return self._simplicity * compact.cost - self.scaled(compact.log_likelihood, compact)

    def to_beat(self, compact: Compact) -> float:
        """A grammar with many rare rules is no simpler than a counted one, and its samples are worse."""
        handicapped = not self.leader and compact.missed > TOLERATED_MISSES
        return self.shortest * (_CLEAR_WIN if handicapped else 1)

    def offer(self, compact: Compact) -> bool:
        """Whether it has taken the lead. Substituting ranks its own grammars, which read different graphs."""
        old = self.leader
        corrects = old and old.method == compact.method == "substituting"
        if compact is old or not (corrects or self.length(compact) < self.to_beat(compact)):
            return False
        self.leader, self.shortest = compact, self.length(compact)
        return True

    def fits(self, compact: Compact | None) -> bool:
        """Whether it is short, misses nothing, and might have made the data, for all that a test can tell."""
        if not compact or compact.missed or compact.beyond or compact.cost >= _COUNTED_NATS:
            return False
        return self.frequencies.agree_with(compact.log_probabilities)
