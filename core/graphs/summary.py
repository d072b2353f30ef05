"""What a collection holds, counted in one pass."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from core.errors import InputError
from core.graphs.conversions import NO_ATTRIBUTE, Record, has_loops, has_parallel_edges

MOST_VALUES = 5_000
"""An attribute's different values are counted up to this many."""

_STRUCTURE = {"node": {"id"}, "edge": {"source", "target", "key"}, "graph": {"hyperedges"}}


@dataclass
class Attribute:
    """``values`` counts each value as text. ``span`` is the least and greatest, if all are numbers."""

    count: int = 0
    values: Counter[str] = field(default_factory=Counter)
    span: tuple[float, float] | None = None

    def add(self, value: Any) -> None:
        if type(value) not in (int, float):
            self.span = None
        elif self.span or not self.count:
            low, high = self.span or (value, value)
            self.span = min(low, value), max(high, value)
        self.count += 1
        text = str(value)
        if text in self.values or len(self.values) < MOST_VALUES:
            self.values[text] += 1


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
    attributes: dict[str, dict[str, Attribute]] = field(
        default_factory=lambda: {owner: {} for owner in _STRUCTURE}
    )

    def add(self, record: Record) -> None:
        self.graphs += 1
        self.directed += record["directed"]
        self.with_loops += has_loops(record)
        self.with_parallel_edges += has_parallel_edges(record)
        self.hyperedges += len(record["graph"].get("hyperedges", ()))
        self.node_counts[len(record["nodes"])] += 1
        self.edge_counts[len(record["edges"])] += 1
        for owner, items in (
            ("node", record["nodes"]),
            ("edge", record["edges"]),
            ("graph", [record["graph"]]),
        ):
            known, structure = self.attributes[owner], _STRUCTURE[owner]
            for item in items:
                for name, value in item.items():
                    if name not in structure and value is not None:
                        (known.get(name) or known.setdefault(name, Attribute())).add(value)

    def values(self, owner: str, name: str) -> Counter[str]:
        """How often each value occurs. ``owner`` is "node", "edge" or "graph"."""
        return self.attributes[owner].get(name, Attribute()).values

    def require(self, owner: str, name: str) -> None:
        """Refuse the name of an attribute that nothing has."""
        known = self.attributes[owner]
        if name != NO_ATTRIBUTE and name not in known and (owner, name) != ("node", "id"):
            others = f"there are: {', '.join(sorted(known)[:30])}" if known else "they have none"
            raise InputError(f"no {owner} has the attribute {name!r}; {others}")
