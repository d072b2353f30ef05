"""One graph set against one component, with any pinned and forbidden matches."""

from collections.abc import Iterable
from dataclasses import dataclass

import networkx as nx
import numpy as np

from core.errors import InputError
from core.mixture.data.batch import GraphBatch, encode, require_usable
from core.mixture.kernels.arrays import NEVER, Tables
from core.mixture.matching import samplers
from core.mixture.matching.factors import LogFactors, factors_of
from core.mixture.model import Mixture

Cell = tuple[int, int]
"""A cell (i, h) of M."""


@dataclass(frozen=True, eq=False)
class Pairing:
    """One graph against one component. ``offset`` turns a log weight into a log probability.

    ``batch`` and ``tables`` have the graph's nodes in canonical order, while cells count them as it does.
    """

    batch: GraphBatch
    tables: Tables
    offset: float
    is_constrained: bool = False

    @property
    def shape(self) -> Cell:
        return len(self.tables.absent), len(self.tables.node)

    @property
    def columns(self) -> np.ndarray:
        """For each column of M, its place in canonical order."""
        return np.append(np.argsort(self.batch.order), len(self.batch.order))

    @property
    def is_small(self) -> bool:
        return samplers.correspondence_count(*reversed(self.shape)) <= samplers.EXACT_LIMIT

    def constrained(self, pinned: Iterable[Cell], forbidden: Iterable[Cell] = ()) -> "Pairing":
        m, n = self.shape
        pinned, forbidden = list(pinned), list(forbidden)
        if not pinned and not forbidden:
            return self
        for i, h in (*pinned, *forbidden):
            if not (0 <= i <= m and 0 <= h <= n) or (i, h) == (m, n):
                raise InputError(f"({i}, {h}) is not a match between {m} model nodes and {n} graph nodes")
        banned = np.zeros((m + 1, n + 1), bool)
        for i, h in pinned:
            banned[i, np.arange(n + 1) != h] |= i < m
            banned[np.arange(m + 1) != i, h] |= h < n
        for cell in forbidden:
            banned[cell] = True
        node = np.ascontiguousarray(np.where(banned[:, self.batch.order].T, NEVER, self.tables.node))
        absent = np.where(banned[:m, n], NEVER, self.tables.absent)
        return Pairing(self.batch, self.tables._replace(node=node, absent=absent), self.offset, True)


def pairing_of(batch: GraphBatch, factors: LogFactors) -> Pairing:
    """The pairing for a batch of one graph."""
    return Pairing(batch, factors.tables(batch), factors.constant - float(batch.log_symmetries[0]))


def pair_up(mixture: Mixture, component: int, graph: nx.Graph) -> Pairing:
    require_usable([graph])
    schema = mixture.schema
    return pairing_of(encode([graph], schema), factors_of(mixture.components[component], schema))
