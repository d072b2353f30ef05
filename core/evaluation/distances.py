"""Edit distances from matchings. Each pair is matched once, however many splits and settings use it.

Inserting or deleting a node costs 1, and an edge the edge weight. Substituting one for another costs twice
that, times 1 − likeness. So the cost of a matching is the two graphs' sizes less twice its score.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from core.evaluation.encoding import Encoded
from core.evaluation.matchers import AIMS, LIKENESSES, match
from core.parallel import Jobs, at_most, ordered_map
from core.progress import Progress, silent

_BATCH_ENTRIES = 4_000_000
_BATCH_PAIRS = 1000
_PAIRS_A_PROCESS = 1000
"""Fewer pairs than this do not repay starting a process."""


class Metric(NamedTuple):
    """``aim`` and ``likeness`` index ``AIMS`` and ``LIKENESSES``. ``relative`` divides by the sizes."""

    aim: int
    likeness: int
    edge_weight: float
    relative: bool

    def __str__(self) -> str:
        width, power = LIKENESSES[self.likeness]
        return (
            f"{'relative' if self.relative else 'total'} cost, {'linear' if power == 1 else 'quadratic'} "
            f"up to {width:g} σ, edge weight {self.edge_weight:g}, {('loose', 'strict')[self.aim]} matching"
        )


METRICS = tuple(
    Metric(*choice)
    for choice in product(range(len(AIMS)), range(len(LIKENESSES)), (0.3, 1.0, 0.1, 3.0, 0.03), (True, False))
)


@dataclass(frozen=True, eq=False)
class Matches:
    """Some matched pairs, in any shape. The last axis of ``sizes`` is nodes and edges, of both graphs."""

    common: np.ndarray
    sizes: np.ndarray
    seconds: np.ndarray

    def distances(self, metric: Metric) -> np.ndarray:
        weights = np.array([1, metric.edge_weight], np.float32)
        size = self.sizes @ weights
        cost = (size - 2 * self.common[metric.likeness] @ weights).clip(0)
        return cost / np.maximum(size, 1) if metric.relative else cost


class MatchTable:
    """The matchings of one matcher under one aim. A pair is known by a key, whichever graph comes first."""

    def __init__(self, graphs: Sequence[Encoded], matcher: str, aim: int) -> None:
        self._graphs, self._match = graphs, partial(match, matcher, AIMS[aim])
        self._sizes = np.array([(len(graph.nodes), len(graph.ends)) for graph in graphs], np.float32)
        self._keys = np.empty(0, np.int64)
        self._common = np.empty((len(LIKENESSES), 0, 2), np.float32)
        self._seconds = np.empty(0, np.float32)

    def keys(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return np.minimum.outer(rows, columns) * len(self._graphs) + np.maximum.outer(rows, columns)

    def fill(
        self, blocks: Sequence[tuple[np.ndarray, np.ndarray]], jobs: Jobs = 1, progress: Progress = silent
    ) -> None:
        """Match every row with every column of each block, unless that has been done."""
        wanted = self._keys
        for rows, columns in blocks:
            wanted = np.union1d(wanted, self.keys(rows, columns))
        batches = list(self._batches(np.setdiff1d(wanted, self._keys, assume_unique=True)))
        common = np.empty((len(LIKENESSES), len(wanted), 2), np.float32)
        seconds = np.empty(len(wanted), np.float32)
        old = wanted.searchsorted(self._keys)
        common[:, old], seconds[old] = self._common, self._seconds
        tasks = ([(self._graphs[a], self._graphs[b]) for a, b in pairs.tolist()] for _, pairs in batches)
        new = len(wanted) - len(old)
        results, done = ordered_map(self._match, tasks, at_most(jobs, 1 + new // _PAIRS_A_PROCESS)), 0
        for (keys, _), (found, spent) in zip(batches, results, strict=True):
            at = wanted.searchsorted(keys)
            common[:, at], seconds[at] = found.swapaxes(0, 1), spent / len(keys)
            done += len(keys)
            progress(done, new)
        self._keys, self._common, self._seconds = wanted, common, seconds

    def between(self, rows: np.ndarray, columns: np.ndarray) -> Matches:
        """A block that has been filled."""
        at = self._keys.searchsorted(self.keys(rows, columns))
        return Matches(self._common[:, at], self._sizes[rows, None] + self._sizes[columns], self._seconds[at])

    def _batches(self, keys: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Keys and their pairs, the smaller graph first, in batches of like sizes that need no padding."""
        pairs = np.column_stack(np.divmod(keys, len(self._graphs)))
        nodes = self._sizes[pairs, 0].astype(int)
        pairs = np.where(nodes[:, :1] > nodes[:, 1:], pairs[:, ::-1], pairs)
        shapes = nodes.min(1) * 2**20 + nodes.max(1)
        for shape in np.unique(shapes):
            group = np.flatnonzero(shapes == shape)
            entries = int(nodes[group[0]].prod()) ** 2
            length = int(np.clip(_BATCH_ENTRIES // max(entries, 1), 1, _BATCH_PAIRS))
            for start in range(0, len(group), length):
                yield keys[group[start : start + length]], pairs[group[start : start + length]]
