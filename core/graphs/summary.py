"""What a collection holds."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from core.graphs.catalogue import AttributeColumn, Catalogue

MOST_VALUES = 5_000
"""An attribute's different values are counted up to this many."""


@dataclass
class AttributeSummary:
    """``values`` counts each value as text. ``span`` is the least and greatest, if all are numbers."""

    count: int = 0
    values: Counter[str] = field(default_factory=Counter)
    span: tuple[float, float] | None = None

    @property
    def is_measurement(self) -> bool:
        """Whether its values are numbers, and not all whole."""
        return self.span is not None and not all(
            value.removesuffix(".0").lstrip("-").isdigit() for value in self.values
        )

    def add(self, column: AttributeColumn) -> None:
        counts = np.bincount(column.codes)
        used = np.flatnonzero(counts).tolist()
        values = [column.values[code] for code in used]
        numbers = [value for value in values if not isinstance(value, str)]
        if len(numbers) == len(values) and (self.span or not self.count):
            numbers += self.span or ()
            self.span = min(numbers), max(numbers)
        else:
            self.span = None
        self.count += len(column.codes)
        for value, count in zip(values[:MOST_VALUES], counts[used].tolist(), strict=False):
            if str(value) in self.values or len(self.values) < MOST_VALUES:
                self.values[str(value)] += count


@dataclass
class Summary:
    """``node_counts`` and ``edge_counts`` say how many graphs have each size."""

    graphs: int = 0
    directed: int = 0
    with_loops: int = 0
    with_parallel_edges: int = 0
    hyperedges: int = 0
    node_counts: Counter[int] = field(default_factory=Counter)
    edge_counts: Counter[int] = field(default_factory=Counter)
    attributes: dict[str, dict[str, AttributeSummary]] = field(
        default_factory=lambda: {"node": {}, "edge": {}, "graph": {}}
    )

    def values(self, owner: str, name: str) -> Counter[str]:
        """How often each value occurs. ``owner`` is "node", "edge" or "graph"."""
        return self.attributes[owner].get(name, AttributeSummary()).values


def summary_of(*catalogues: Catalogue) -> Summary:
    summary = Summary()
    for catalogue in catalogues:
        facts = catalogue.facts
        summary.graphs += len(catalogue)
        summary.directed += int(facts["directed"].sum())
        summary.with_loops += int(facts["loops"].sum())
        summary.with_parallel_edges += int(facts["parallel_edges"].sum())
        summary.hyperedges += int(facts["hyperedges"].sum())
        summary.node_counts.update(facts["nodes"].tolist())
        summary.edge_counts.update(facts["edges"].tolist())
        for (owner, name), column in catalogue.columns.items():
            if owner in summary.attributes:
                summary.attributes[owner].setdefault(name, AttributeSummary()).add(column)
    return summary
