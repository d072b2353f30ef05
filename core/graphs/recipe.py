"""All that can be done to a collection before learning from it, as one value."""

from dataclasses import dataclass

from core.graphs import conversions
from core.graphs.conversions import Record
from core.graphs.selection import Filter


@dataclass(frozen=True)
class Recipe(Filter):
    """The filter sees the graphs after their changes. ``held_out`` is a percentage."""

    node_label: str = "label"
    edge_label: str = "label"
    graph_class: str = "class"
    undirected: bool = False
    simple: bool = False
    held_out: int = 0
    seed: int = 0

    def changed(self, record: Record) -> Record:
        record = conversions.relabelled(
            record, node_label=self.node_label, edge_label=self.edge_label, graph_class=self.graph_class
        )
        record = conversions.undirected(record) if self.undirected else record
        return conversions.simple(record) if self.simple else record
