"""Judgements as the command prints them and the page exports them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from core.numbers import format_amount, format_probability, plural
from core.outliers.results import Judgement
from core.tables import csv_text

if TYPE_CHECKING:
    import networkx as nx

_LEVEL = 0.01
_FIELDS = (
    "p_value",
    "reason",
    "status",
    "structure_p_value",
    "numbers_p_value",
    "size_p_value",
    "in_training",
)


def format_p_value(p_value: float | None) -> str:
    return "unknown" if p_value is None or math.isnan(p_value) else format_probability(p_value, 2)


def summary(found: Sequence[Judgement]) -> str:
    """How many are odd, beside the number that chance would give."""
    statuses = Counter(own.status for own in found)
    tested = [own.p_value for own in found if own.p_value]
    odd, expected = sum(p < _LEVEL for p in tested), format_amount(_LEVEL * len(tested), 2)
    parts = [
        f"{statuses[status]:,} {status.replace('_', ' ')}"
        for status in ("impossible", "too_hard")
        if statuses[status]
    ]
    more = "more " * bool(statuses["impossible"])
    parts.append(f"{odd:,} {more}with p below {_LEVEL}, where chance would give {expected}")
    text = f"{plural(len(found), 'graph')}: {', '.join(parts)}."
    if own := sum(each.in_training for each in found):
        text += f" The model was learned from {own:,} of them, each judged without its own counts."
    return text


def as_csv(found: Sequence[Judgement], names: Sequence[str]) -> str:
    """Oddest first. Graphs are numbered from 1, and ``nodes`` is the place of the first oddity."""
    rows = (
        (
            own.rank,
            index + 1,
            names[index],
            *(getattr(own, name) for name in _FIELDS),
            "; ".join(str(node) for oddity in own.oddities[:1] for node in oddity.nodes),
        )
        for index, own in sorted(enumerate(found), key=lambda pair: pair[1].rank)
    )
    return csv_text(("rank", "graph", "name", *_FIELDS, "nodes"), rows)


def as_json_rows(found: Sequence[Judgement], graphs: Sequence[nx.Graph]) -> list[dict[str, Any]]:
    """In the graphs' order. An edge is given by its two nodes."""
    rows = []
    for own, graph in zip(found, graphs, strict=True):
        row = asdict(own)
        rows.append({"name": str(graph.name) or None} | row)
        ends = list(graph.edges()) if own.oddities else []
        for oddity in row["oddities"]:
            oddity["edges"] = [ends[edge] for edge in oddity["edges"]]
    return rows
