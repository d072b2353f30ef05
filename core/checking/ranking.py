"""From all the gaps beyond chance to a short list in which each tells something new."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from core.checking.chance import LEVEL, Gaps, Vector
from core.checking.table import INVALID, Statistic, StatisticTable
from core.checking.wording import ASPECT_OF

_MOST_OF_AN_ASPECT = 4
_ALIKE = 0.8
_NEVER_COMPANIONS = ("nodes", "clustering")
_PLAINNESS = {kind: place for place, kind in enumerate(ASPECT_OF)}


class Finding(NamedTuple):
    """A column, its ``values``, and the columns of smaller gaps that go with it."""

    column: int
    aspect: str
    values: Vector
    swings: Vector
    companions: list[int]


def findings(table: StatisticTable, gaps: Gaps, samples: int) -> list[Finding]:
    """The columns worth showing, largest first.

    One that rises and falls with a larger one, within the samples and within the data, is only its companion.
    """
    by_column = table.values.tocsc()
    shown: list[Finding] = []
    taken: Counter[str] = Counter()
    for index in _best_of_each_topic(table.columns, gaps):
        aspect = ASPECT_OF[table.columns[index].subject[0]]
        if taken[aspect] == _MOST_OF_AN_ASPECT:
            continue
        values = by_column[:, [index]].toarray().ravel()
        swings = np.append(values[:samples] - gaps.model[index], values[samples:] - gaps.data[index])
        length = np.linalg.norm(swings) * np.sign(gaps.model[index] - gaps.data[index])
        finding = Finding(index, aspect, values, swings / length if abs(length) > 1e-9 else 0 * swings, [])
        leader = next((earlier for earlier in shown if _alike(earlier, finding)), None)
        if leader and table.columns[index].subject[0] not in _NEVER_COMPANIONS:
            leader.companions.append(index)
        else:
            shown.append(finding)
            taken[aspect] += 1
    return shown


def _alike(one: Finding, other: Finding) -> bool:
    if "validity" in (one.aspect, other.aspect):  # It and its reason are each worth a line.
        return False
    same = one.aspect == other.aspect and np.array_equal(one.values, other.values)
    return same or bool(one.swings @ other.swings > _ALIKE)


def _best_of_each_topic(columns: list[Statistic], gaps: Gaps) -> list[int]:
    def order(index: int) -> tuple[float, int, bool]:
        subject = columns[index].subject
        return -float(f"{gaps.ratio[index]:.9g}"), _PLAINNESS[subject[0]], None in subject

    topics: dict[Hashable, list[int]] = {}
    for index in sorted(np.flatnonzero(gaps.p_value <= LEVEL).tolist(), key=order):
        column, more = columns[index], bool(gaps.model[index] > gaps.data[index])
        if column.subject == INVALID and column.unit != "share":
            continue
        if column.unit == "mean":
            topics.setdefault((column.subject, more), []).append(index)
        elif column.bound is None:
            numeric = column.subject[0] == "number"
            topics.setdefault((column.subject[1], more) if numeric else column.subject, []).append(index)
        elif more:  # Where the samples have less of one side, they have more of the other.
            topics.setdefault((column.subject, column.above), []).append(index)

    def best(indices: list[int]) -> int:
        """A share of graphs is the plainest, unless most graphs on both sides have the motif."""
        subject = columns[indices[0]].subject
        for index in indices if columns[indices[0]].unit in ("count", "rate") else ():
            if (
                columns[index] == Statistic(subject, "share")
                and min(gaps.model[index], gaps.data[index]) < 0.5
            ):
                return index
        return indices[0]

    return sorted(map(best, topics.values()), key=order)
