"""A collection's sizes and attribute values as arrays, so that counting and filtering open no graph.

Each attribute is a column. For the node labels of the molecules CO and CC, it has the values C and O,
the codes 0 1 0 0, and the counts 2 and 2, which say how many of the codes belong to each graph.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.graphs.conversions import Record, has_loops, has_parallel_edges

Numbers = NDArray[np.unsignedinteger[Any]]
Mask = NDArray[np.bool_]

_STRUCTURE = {
    "node": {"id"},
    "edge": {"source", "target", "key"},
    "hyperedge": {"nodes"},
    "graph": {"hyperedges"},
}
_FACTS = ("nodes", "edges", "hyperedges", "directed", "loops", "parallel_edges")


@dataclass(frozen=True)
class AttributeColumn:
    """``values`` are numbers or text. ``codes`` index them, graph after graph, ``counts[g]`` for graph g."""

    values: Sequence[float | str]
    codes: Numbers
    counts: Numbers

    def where(self, holds: Callable[[str], bool]) -> Mask:
        """For each graph, whether it has a value whose text this holds for."""
        fitting = np.fromiter((holds(str(value)) for value in self.values), bool, len(self.values))
        found = np.zeros(len(self.counts), bool)
        found[np.repeat(np.arange(len(found)), self.counts.astype(np.intp))[fitting[self.codes]]] = True
        return found


@dataclass(frozen=True)
class Catalogue:
    """``facts`` has a number for each graph under each name. ``columns`` are keyed by owner and attribute."""

    facts: dict[str, Numbers]
    columns: dict[tuple[str, str], AttributeColumn]

    def __len__(self) -> int:
        return len(self.facts["nodes"])

    def where(self, owner: str, name: str, holds: Callable[[str], bool]) -> Mask:
        column = self.columns.get((owner, name))
        return column.where(holds) if column else np.zeros(len(self), bool)

    def of_graphs(self, name: str) -> list[str | None]:
        """Each graph's own value of an attribute, as text."""
        if (column := self.columns.get(("graph", name))) is None:
            return [None] * len(self)
        codes = iter(column.codes.tolist())
        return [str(column.values[next(codes)]) if count else None for count in column.counts.tolist()]

    def subset(self, indices: Sequence[int]) -> Catalogue:
        """The catalogue of these graphs, which must be in order."""
        kept = np.zeros(len(self), bool)
        kept[list(indices)] = True
        columns = {
            key: AttributeColumn(
                each.values, each.codes[np.repeat(kept, each.counts.astype(np.intp))], counts
            )
            for key, each in self.columns.items()
            if (counts := each.counts[kept]).any()
        }
        return Catalogue({name: numbers[kept] for name, numbers in self.facts.items()}, columns)


class Cataloguer:
    """Makes a catalogue of graphs that pass by one at a time."""

    def __init__(self) -> None:
        self._facts = array("I")
        self._count = 0
        self._columns: dict[str, dict[str, tuple[dict[Any, int], array[int], array[int]]]] = {
            owner: {} for owner in _STRUCTURE
        }

    def add(self, record: Record) -> None:
        nodes, edges, extra = record["nodes"], record["edges"], record["graph"].get("hyperedges", ())
        kinds = (record["directed"], has_loops(record), has_parallel_edges(record))
        self._facts.extend((len(nodes), len(edges), len(extra), *kinds))
        for owner, items in zip(_STRUCTURE, (nodes, edges, extra, [record["graph"]]), strict=True):
            columns, structure = self._columns[owner], _STRUCTURE[owner]
            for item in items:
                for name, value in item.items():
                    if name not in structure and value is not None:
                        known, codes, graphs = columns.get(name) or columns.setdefault(name, _new_column())
                        # A float is wrapped, since 1.0 reads differently from the 1 that it equals.
                        key = (
                            value if type(value) is int else (value,) if type(value) is float else str(value)
                        )
                        codes.append(known.setdefault(key, len(known)))
                        graphs.append(self._count)
        self._count += 1

    def catalogue(self) -> Catalogue:
        facts = np.array(self._facts).reshape(self._count, len(_FACTS))
        columns = {
            (owner, name): AttributeColumn(
                [key[0] if type(key) is tuple else key for key in known],
                _narrow(np.array(codes)),
                _narrow(np.bincount(graphs, minlength=self._count)),
            )
            for owner, owned in self._columns.items()
            for name, (known, codes, graphs) in owned.items()
        }
        return Catalogue(dict(zip(_FACTS, map(_narrow, facts.T), strict=True)), columns)


def catalogue_of(records: Iterable[Record]) -> Catalogue:
    cataloguer = Cataloguer()
    for record in records:
        cataloguer.add(record)
    return cataloguer.catalogue()


def _new_column() -> tuple[dict[Any, int], array[int], array[int]]:
    return {}, array("I"), array("I")


def _narrow(numbers: NDArray[Any]) -> Numbers:
    return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))))
