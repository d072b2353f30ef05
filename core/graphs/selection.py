"""Choosing graphs from a collection: filters and splits."""

import random
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from core.graphs.conversions import Record


@dataclass(frozen=True)
class Filter:
    """Conditions that a graph must all meet. Those left at their default hold for any graph."""

    least_nodes: int = 0
    most_nodes: int | None = None
    classes: Sequence[str] = ()
    label: str = ""
    name: str = ""

    def accepts(self, record: Record) -> bool:
        size, about = len(record["nodes"]), record["graph"]
        return (
            self.least_nodes <= size <= (size if self.most_nodes is None else self.most_nodes)
            and (not self.classes or ("class" in about and str(about["class"]) in self.classes))
            and self.name.casefold() in str(about.get("name", "")).casefold()
            and (not self.label or self._has_label(record))
        )

    def _has_label(self, record: Record) -> bool:
        items = (*record["nodes"], *record["edges"], *record["graph"].get("hyperedges", ()))
        return any("label" in item and str(item["label"]) == self.label for item in items)


def split(classes: Sequence[Hashable], held_out: float, *, seed: int = 0) -> tuple[list[int], list[int]]:
    """The indices to learn from and those held out, each in order.

    Every class gives the same share, to within one graph, and keeps at least one graph to learn from.
    """
    members = defaultdict(list)
    for index, name in enumerate(classes):
        members[name].append(index)
    generator = random.Random(seed)
    chosen: set[int] = set()
    seen = 0
    for indices in members.values():
        due = round(held_out * (seen + len(indices))) - round(held_out * seen)
        chosen.update(generator.sample(indices, min(due, len(indices) - 1)))
        seen += len(indices)
    return [index for index in range(len(classes)) if index not in chosen], sorted(chosen)
