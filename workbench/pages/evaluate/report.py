"""A kept evaluation, as tables, curves, matrices and cards."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from core.evaluation.methods import format_seconds, format_share, method_colour, method_title
from core.numbers import plural
from workbench.canvas.gallery import Card
from workbench.state.dataset import Dataset
from workbench.widgets.heatmap import Axis, Matrix
from workbench.widgets.plot import Curve
from workbench.widgets.table import Column

MEASURES = {
    "precision": (
        "Precision",
        "Of the graphs put in a class, the share that belong there. Mean over classes.",
    ),
    "recall": ("Recall", "Of a class's graphs, the share that were put there. Mean over classes."),
    "accuracy": ("Accuracy", "The share of test graphs put in the right class."),
    "average_precision": ("Ranking", "Average precision: how well each class ranks its own graphs first."),
}


@dataclass(frozen=True)
class Listing:
    """Graphs to show, each with what is said under it and in which tone."""

    title: str
    entries: Sequence[tuple[int, str, str]]


@dataclass(frozen=True)
class EvaluationReport:
    """One ``method`` at one training size, which is the ``step``-th, of what ``evaluate_data`` returned."""

    data: dict[str, Any]
    graphs: Dataset
    method: str = "mixture"
    step: int = -1

    @property
    def level(self) -> dict[str, Any]:
        return self.data["sizes"][self.step]

    @property
    def methods(self) -> list[str]:
        return list(self.level["methods"])

    @property
    def outcome(self) -> dict[str, Any]:
        return self.level["methods"][self.method]

    def at_size(self, size: float) -> "EvaluationReport":
        gaps = [abs(level["size"] - size) for level in self.data["sizes"]]
        return replace(self, step=gaps.index(min(gaps)))

    def class_name(self, graph: int) -> str:
        return self.data["classes"][self.data["labels"][graph]]

    @property
    def description(self) -> str:
        used, total = len(self.graphs), self.data["total"]
        counted = plural(total, "graph") if used == total else f"{used:,} of {total:,} graphs"
        kind = "fold" if self.data.get("folds") else "split"
        return f"{self.data['name']}: {counted}, {plural(len(self.level['tests']), kind)}"

    def columns(self) -> list[Column]:
        figures = [outcome["figures"] for outcome in self.level["methods"].values()]

        def values(name: str) -> list[Any]:
            return [found[name] for found in figures]

        def share(name: str) -> Column:
            title, meaning = MEASURES[name]
            return Column(title, values(name), partial(format_share, spread=None), True, meaning)

        spread = "The standard deviation of accuracy over the splits, in points."
        timing = "CPU time to classify one graph."
        return [
            Column(
                "Method",
                list(map(method_title, self.methods)),
                colours=list(map(method_colour, self.methods)),
            ),
            share("accuracy"),
            Column("±", values("accuracy_spread"), lambda value: f"{100 * value:.1f}", True, spread),
            share("average_precision"),
            Column("Time", values("seconds_per_graph"), format_seconds, True, timing),
        ]

    def curves(self, measure: str) -> list[Curve]:
        levels = self.data["sizes"]
        return [
            Curve(
                method_title(name),
                [100 * level["methods"][name]["figures"][measure] for level in levels],
                method_colour(name),
                [level["size"] for level in levels],
                key=name,
                dashed=name.startswith("np-"),
            )
            for name in self.methods
        ]

    def _verdicts(self) -> list[tuple[int, int, int]]:
        """(graph, true class, predicted class) for every test of every split."""
        splits = zip(self.level["tests"], self.outcome["predicted"], strict=True)
        return [
            (g, self.data["labels"][g], k)
            for tests, found in splits
            for g, k in zip(tests, found, strict=True)
        ]

    def confusion(self) -> Matrix:
        classes = self.data["classes"]
        counts = np.zeros((len(classes),) * 2)
        for _, actual, predicted in self._verdicts():
            counts[actual, predicted] += 1
        return Matrix(counts, Axis("true class", classes), Axis("predicted class", classes), "tests", "count")

    @property
    def _cost(self) -> str:
        return "−decision value" if self.method == "kernel" else "−log posterior"

    def distances(self) -> Matrix:
        matrix = self.outcome["matrix"]
        rows = Axis("test graph", list(map(self.class_name, matrix["rows"])))
        values = matrix["values"]
        # The far majority would use up the colours, and it is the near graphs that decide.
        limits = float(np.min(values)), float(np.quantile(values, 0.7))
        if matrix["columns"] is None:
            return Matrix(values, rows, Axis("class", self.data["classes"]), self._cost, "number", limits)
        title = "prototype" if self.method.startswith("np-") else "training graph"
        columns = Axis(title, list(map(self.class_name, matrix["columns"])))
        return Matrix(values, rows, columns, "edit distance", "number", limits)

    def mistakes(self) -> Listing:
        listing = self._listed("Mistakes", lambda actual, predicted: actual != predicted)
        return listing if listing.entries else self._listed("No mistakes", lambda *_: True)

    def confused(self, row: int, column: int) -> Listing:
        actual, predicted = self.data["classes"][row], self.data["classes"][column]
        title = f"{actual}, classified right" if row == column else f"{actual}, taken for {predicted}"
        return self._listed(title, lambda *cell: cell == (row, column))

    def _listed(self, title: str, wanted: Callable[[int, int], bool]) -> Listing:
        counts = Counter(verdict for verdict in self._verdicts() if wanted(*verdict[1:]))
        entries = []
        for (graph, _, predicted), times in counts.most_common():
            note, tone = self._judged(graph, predicted)
            entries.append((graph, note + (f" ({times} splits)" if times > 1 else ""), tone))
        return Listing(f"{title}: {plural(len({graph for graph, *_ in entries}), 'graph')}", entries)

    def _judged(self, graph: int, predicted: int) -> tuple[str, str]:
        name = self.data["classes"][predicted]
        return (f"✓ {name}", "good") if predicted == self.data["labels"][graph] else (f"✗ {name}", "danger")

    def compared(self, row: int, column: int) -> Listing:
        """What a cell of the distance matrix stands for."""
        matrix = self.outcome["matrix"]
        graph, value = matrix["rows"][row], matrix["values"][row][column]
        if matrix["columns"] is None:
            title = f"{self._cost} of {self.data['classes'][column]}: {value:g}"
            others = [g for g in self.level["training"] if self.data["labels"][g] == column]
        else:
            title, others = f"Edit distance {value:g}", [matrix["columns"][column]]
        trained = [(g, f"training, {self.class_name(g)}", "muted") for g in others]
        return Listing(title, [(graph, f"test, {self.class_name(graph)}", "muted"), *trained])

    def opinions(self, graph: int) -> Listing | None:
        """A test graph with each model's verdict, then the graph that decided it for each baseline.

        They come from one split, where the chosen method erred if it ever did.
        """
        tested = [
            (split, tests.index(graph)) for split, tests in enumerate(self.level["tests"]) if graph in tests
        ]
        if not tested:
            return None
        split, at = min(
            tested, key=lambda p: self.outcome["predicted"][p[0]][p[1]] == self.data["labels"][graph]
        )
        entries = []
        for name, outcome in self.level["methods"].items():
            note, tone = self._judged(graph, outcome["predicted"][split][at])
            nearest = outcome["nearest"][split]
            entries.append(
                (nearest[at] if nearest else graph, f"{note}, by {method_title(name, short=True)}", tone)
            )
        return Listing(f"{self.graphs.title(graph)}, and its nearest graphs", entries)

    def card(self, svg: str, graph: int, note: str, tone: str) -> Card:
        title = self.graphs.title(graph)
        return Card(
            svg, title, note=note, tone=tone, tooltip=f"{title}, of class {self.class_name(graph)}. {note}"
        )
