"""From all the gaps beyond chance to a short list in which each tells something new."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator

import numpy as np

from core.checking.chance import LEVEL, Gaps, Vector
from core.checking.table import INVALID, Column, Table
from core.checking.wording import ASPECT_OF

_MOST_OF_AN_ASPECT = 4
_ALIKE = 0.8
_PLAINNESS = {kind: place for place, kind in enumerate(ASPECT_OF)}


def telling(table: Table, gaps: Gaps, samples: int) -> Iterator[tuple[int, Vector]]:
    """The columns worth showing, largest first, each with its values.

    One that rises and falls with a larger one, within the samples and within the data, is left out.
    """
    by_column = table.values.tocsc()
    shown: list[tuple[str, Vector, Vector]] = []
    taken: Counter[str] = Counter()
    for index in _best_of_each_topic(table.columns, gaps):
        aspect = ASPECT_OF[table.columns[index].subject[0]]
        if taken[aspect] == _MOST_OF_AN_ASPECT:
            continue
        values = by_column[:, [index]].toarray().ravel()
        swings = np.append(values[:samples] - gaps.model[index], values[samples:] - gaps.data[index])
        length = np.linalg.norm(swings)
        swings = swings / length if length > 1e-9 else 0 * swings
        if not any(
            abs(swings @ earlier_swings) > _ALIKE or (aspect == other and np.array_equal(values, earlier))
            for other, earlier, earlier_swings in shown
        ):
            if aspect != "validity":  # What makes molecules invalid is worth a line of its own.
                shown.append((aspect, values, swings))
            taken[aspect] += 1
            yield index, values


def _best_of_each_topic(columns: list[Column], gaps: Gaps) -> list[int]:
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
            if columns[index] == Column(subject, "share") and min(gaps.model[index], gaps.data[index]) < 0.5:
                return index
        return indices[0]

    return sorted(map(best, topics.values()), key=order)
