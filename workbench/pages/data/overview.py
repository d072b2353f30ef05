"""The summary card: sizes, labels, classes and attributes."""

from collections import Counter

from core.grammar.survey import histogram
from core.graphs.summary import MOST_VALUES, AttributeSummary, Summary
from core.numbers import plural
from core.tables import csv_text
from workbench.state.visitor import Visitor
from workbench.widgets.controls import choice, download
from workbench.widgets.layout import Label, card, column
from workbench.widgets.size_plot import SizePlot
from workbench.widgets.table import Column, Table

_COUNTED = {"Nodes": ("node", "label"), "Edges": ("edge", "label"), "Classes": ("graph", "class")}
_ATTRIBUTES = "Attributes"


class Overview:
    def __init__(self, visitor: Visitor) -> None:
        self._summary = Summary()
        self.facts = Label()
        self._sizes = SizePlot(visitor)
        self.topic = choice([*_COUNTED, _ATTRIBUTES], value="Nodes")
        self.topic.param.watch(lambda _: self._fill_table(), "value")
        self.table = Table("Labels, classes and attributes")
        sizes = download("CSV", lambda: ("sizes.csv", self._sizes_csv()), description="Save the sizes")
        counts = download("CSV", lambda: ("counts.csv", self.table.csv()), description="Save this table")
        self.view = column(
            card("Summary", self.facts, self._sizes.view, actions=(sizes,), grow=2),
            card("Labels and attributes", self.topic, self.table, actions=(counts,), grow=3),
            width=330,
        )

    def show(self, summary: Summary | None) -> None:
        self._summary = summary or Summary()
        self.facts.text = _facts(summary) if summary and summary.graphs else "Counting…"
        sizes = list(self._summary.node_counts.elements())
        self._sizes.show_bins(histogram(sizes) if sizes else [], "nodes")
        if self._summary.graphs and not self._has_rows(self.topic.value):
            self.topic.value = next(filter(self._has_rows, _COUNTED), _ATTRIBUTES)
        self._fill_table()

    def _has_rows(self, topic: str) -> bool:
        return topic == _ATTRIBUTES or bool(self._summary.values(*_COUNTED[topic]))

    def _sizes_csv(self) -> str:
        parts = {"nodes": self._summary.node_counts, "edges": self._summary.edge_counts}
        rows = ([part, *entry] for part, counts in parts.items() for entry in sorted(counts.items()))
        return csv_text(["of", "size", "graphs"], rows)

    def _fill_table(self) -> None:
        if self.topic.value == _ATTRIBUTES:
            found = [
                (owner, *entry)
                for owner, known in self._summary.attributes.items()
                for entry in known.items()
            ]
            columns = [
                Column("Of", [owner for owner, _, _ in found]),
                Column("Name", [name for _, name, _ in found]),
                Column("Values", [_values(attribute) for _, _, attribute in found]),
            ]
            self.table.show(columns, "There are no attributes.")
            return
        owner, role = _COUNTED[self.topic.value]
        counts = self._summary.values(owner, role).most_common()
        columns = [
            Column(role.title(), [value for value, _ in counts]),
            Column(f"{owner.title()}s", [count for _, count in counts], "{:,}".format, numeric=True),
        ]
        advice = f"No {owner} has a {role}. Under Prepare, any {owner} attribute can be made the {role}."
        self.table.show(columns, advice if self._summary.graphs else "")


def _facts(summary: Summary) -> str:
    graphs, directed = summary.graphs, summary.directed
    kind = "undirected graph" if not directed else "directed graph" if directed == graphs else "graph"
    classes = len(summary.values("graph", "class"))
    extras = {
        "directed": directed if directed < graphs else 0,
        "with loops": summary.with_loops,
        "with parallel edges": summary.with_parallel_edges,
        "hyperedges in all": summary.hyperedges,
    }
    lines = [
        plural(graphs, kind) + (f" in {plural(classes, 'class', 'classes')}" if classes else ""),
        f"Nodes: {_spread(summary.node_counts)}",
        f"Edges: {_spread(summary.edge_counts)}",
        ", ".join(f"{count:,} {what}" for what, count in extras.items() if count),
    ]
    return "\n".join(filter(None, lines))


def _spread(counts: Counter[int]) -> str:
    if len(counts) == 1:
        return f"{min(counts):,}"
    mean = sum(size * count for size, count in counts.items()) / counts.total()
    return f"{min(counts):,} to {max(counts):,}, {mean:,.1f} on average"


def _values(attribute: AttributeSummary) -> str:
    if attribute.span:
        return " to ".join(f"{end:.4g}" if isinstance(end, float) else str(end) for end in attribute.span)
    return f"{len(attribute.values):,}{'+' * (len(attribute.values) == MOST_VALUES)} different"
