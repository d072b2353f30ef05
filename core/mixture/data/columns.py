"""The values of each attribute, gathered from all the graphs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from core.mixture.attributes import Owner, as_numbers, label_key


class Holder(NamedTuple):
    """A node or an edge: its graph's position, and its own among that graph's nodes or edges."""

    graph: int
    position: int


@dataclass(frozen=True)
class AttributeValues:
    """One attribute's ``values`` and their ``holders``. ``possible`` counts the nodes or edges in all."""

    owner: Owner
    name: str
    values: list[Any]
    holders: list[Holder]
    possible: int

    @property
    def key(self) -> str:
        return f"{self.owner}.{self.name}"

    @cached_property
    def by_graph(self) -> dict[int, list[Any]]:
        groups = defaultdict(list)
        for holder, value in zip(self.holders, self.values, strict=True):
            groups[holder.graph].append(value)
        return groups

    @cached_property
    def keys(self) -> list[str]:
        return list(map(label_key, self.values))

    @cached_property
    def numbered(self) -> dict[int, tuple[float, ...]]:
        """The values that are numbers of the commonest length, by their position in ``values``."""
        found = {at: numbers for at, numbers in enumerate(map(as_numbers, self.values)) if numbers}
        size = Counter(map(len, found.values())).most_common(1)[0][0] if found else 0
        return {at: numbers for at, numbers in found.items() if len(numbers) == size}

    @cached_property
    def numbers(self) -> np.ndarray | None:
        """The same as [value, dimension], if nearly all values are numbers."""
        enough = len(self.numbered) >= 0.8 * len(self.values)
        return np.clip(list(self.numbered.values()), -1e100, 1e100) if enough else None

    @cached_property
    def is_whole(self) -> bool:
        return self.numbers is not None and self.numbers.shape[1] == 1 and not (self.numbers % 1).any()


def records(graphs: Sequence[nx.Graph], owner: Owner) -> Iterator[tuple[Holder, dict[Any, Any]]]:
    """Every node or every edge, with its attributes."""
    for g, graph in enumerate(graphs):
        for position, item in enumerate(
            graph.nodes(data=True) if owner == "node" else graph.edges(data=True)
        ):
            yield Holder(g, position), item[-1]


def columns_of(graphs: Sequence[nx.Graph]) -> list[AttributeValues]:
    return [*_columns(graphs, "node"), *_columns(graphs, "edge")]


def _columns(graphs: Sequence[nx.Graph], owner: Owner) -> list[AttributeValues]:
    values: dict[str, list[Any]] = defaultdict(list)
    holders: dict[str, list[Holder]] = defaultdict(list)
    count = 0
    for holder, record in records(graphs, owner):
        for name, value in record.items():
            if value is not None and isinstance(name, str):
                values[name].append(value)
                holders[name].append(holder)
        count += 1
    return [AttributeValues(owner, name, values[name], holders[name], count) for name in values]
