"""Every statistic of every graph, as one sparse table."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from core.checking.chance import Vector
from core.checking.motifs import Anatomy, Motif, Scope
from core.checking.specimens import Specimen
from core.progress import Progress

Unit = Literal["share", "count", "rate", "mean"]
"""The share of graphs that have a motif, its count in a graph or per 100 nodes, or a measure's mean."""

INVALID: Motif = ("invalid",)
_MOST_MOTIFS = 4_000
_QUANTILES = (0, 0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 1)
_CLUSTERING_STEP = 0.01


class Statistic(NamedTuple):
    """The ``subject`` is a motif, or a measure's name in a tuple. A measure's share has a ``bound``."""

    subject: Motif
    unit: Unit
    bound: float | None = None
    above: bool = False


class StatisticTable(NamedTuple):
    """``values`` is (graphs, columns). ``units`` holds each column's least step."""

    columns: list[Statistic]
    values: sparse.csr_array
    units: Vector


def tabulate(
    specimens: Sequence[Specimen], invalid: Sequence[bool], scope: Scope, progress: Progress
) -> StatisticTable:
    numbers: dict[Motif, int] = {INVALID: 0}
    found, times, starts, measured = array("q"), array("d"), [0], []
    for done, each in enumerate(specimens):
        anatomy = Anatomy(each, scope)
        counts = anatomy.counts()
        if invalid and invalid[done]:
            counts[INVALID] = 1
        found.extend([numbers.setdefault(motif, len(numbers)) for motif in counts])
        times.extend(counts.values())
        starts.append(len(found))
        measured.append(anatomy.measures())
        progress(done + 1, len(specimens))
    counted = sparse.csr_array((np.array(times), np.array(found), starts), (len(specimens), len(numbers)))
    holders = np.bincount(counted.indices, minlength=len(numbers))
    # The commonest, by a threshold: cutting among equals would favour the samples, which come first.
    fewest = np.sort(holders)[-_MOST_MOTIFS - 1] if len(holders) > _MOST_MOTIFS else 0
    kept = np.flatnonzero(holders > fewest)
    counted, every = counted[:, kept], list(numbers)
    motifs = [every[number] for number in kept]

    nodes = np.array([max(each.graph.node_count, 1) for each in specimens])
    unit: Unit = "count" if nodes.min() == nodes.max() else "rate"
    scale = np.ones(len(nodes)) if unit == "count" else 100 / nodes
    columns = [Statistic(motif, form) for form in ("share", unit) for motif in motifs]
    units = [1.0] * len(motifs) + [float(np.median(scale))] * len(motifs)
    dense = []
    for name in measured[0]:
        values = np.array([measures[name] for measures in measured], float)
        columns.append(Statistic((name,), "mean"))
        units.append(_CLUSTERING_STEP if name == "clustering" else 1)
        dense.append(values)
        for bound in np.unique(np.quantile(values, _QUANTILES, method="nearest").round(2)).tolist():
            for above, inside in ((False, values <= bound), (True, values >= bound)):
                if inside.any() and not inside.all():
                    columns.append(Statistic((name,), "share", bound, above))
                    units.append(1)
                    dense.append(inside.astype(float))
    parts = [counted.sign(), sparse.diags_array(scale) @ counted, sparse.csr_array(np.column_stack(dense))]
    return StatisticTable(columns, sparse.hstack(parts, format="csr"), np.array(units))
