"""A matrix as coloured cells, which can be picked and which light up with pictures."""

import base64
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np
import param
from numpy.typing import ArrayLike

from core.tables import csv_text
from workbench.canvas.base import Linked
from workbench.resources import asset
from workbench.widgets.controls import download

Cell = tuple[int, int]


@dataclass(frozen=True)
class Axis:
    """The rows or the columns. ``title`` names one of them, as in "true class".

    ``links`` gives each its key or keys for linked hover, as in ``Style.link``: any of them lights it, and
    hovering over it lights the first. The last ``apart`` rows or columns are set off by a line.
    """

    title: str
    labels: Sequence[str]
    links: Sequence[str | Sequence[str]] = ()
    apart: int = 0

    def to_json(self) -> dict[str, Any]:
        links = [[link] if isinstance(link, str) else list(link) for link in self.links]
        return {"title": self.title, "labels": list(self.labels), "links": links, "apart": self.apart}


@dataclass(frozen=True)
class Matrix:
    """``values`` is [row, column], with None or NaN for a blank. ``name`` says what a value is.

    A "probability" is coloured from 0 to 1, a "count" from 0, a "number" over its range and a "difference"
    on both sides of 0, unless ``limits`` are given. ``shades`` are coloured in place of the values.
    ``notes`` add a line to tooltips.
    """

    values: ArrayLike
    rows: Axis
    columns: Axis
    name: str = "value"
    kind: Literal["probability", "count", "number", "difference"] = "probability"
    limits: tuple[float, float] | None = None
    shades: ArrayLike | None = None
    marks: Mapping[Cell, Literal["pinned", "forbidden", "outlined", "wrong"]] = field(default_factory=dict)
    notes: Mapping[Cell, str] = field(default_factory=dict)

    def array(self, values: ArrayLike) -> np.ndarray:
        return np.asarray(values, "<f8").reshape(len(self.rows.labels), len(self.columns.labels))

    def colour_range(self) -> tuple[float, float]:
        if self.limits or self.kind == "probability":
            return self.limits or (0, 1)
        shades = self.array(self.values if self.shades is None else self.shades)
        finite = shades[np.isfinite(shades)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        if self.kind == "difference":
            return -max(-low, high), max(-low, high)
        return (0 if self.kind == "count" else low), high

    def to_json(self) -> dict[str, Any]:
        def packed(values: ArrayLike) -> str:
            return base64.b64encode(self.array(values).tobytes()).decode()

        return {
            "values": packed(self.values),
            "shades": "" if self.shades is None else packed(self.shades),
            "rows": self.rows.to_json(),
            "columns": self.columns.to_json(),
            "name": self.name,
            "kind": self.kind,
            "range": [float(limit) for limit in self.colour_range()],
            "marks": [[int(row), int(column), mark] for (row, column), mark in self.marks.items()],
            "notes": {f"{row},{column}": note for (row, column), note in self.notes.items()},
        }


class Heatmap(Linked):
    """Fits its pane. A large matrix thins its labels, and can be enlarged and scrolled::

        heatmap = Heatmap("Confusion matrix", on_pick=lambda row, column: ...)
        heatmap.show(Matrix(counts, Axis("true", names), Axis("predicted", names), "graphs", "count"))

    A click, Enter or Space picks a cell. With Shift, or by right click, ``on_other_pick`` is called instead.
    Up to 1,600 cells are also elements, with the role "gridcell" and ``data-cell="row,column"``.
    """

    sheet = param.Dict({}, doc="The matrix as the browser gets it. Set by `show`.")
    selected = param.List([], doc="The framed cell as [row, column], or empty.")
    description = param.String("")
    pickable = param.Boolean(False)
    has_other_pick = param.Boolean(False)

    _script = "widgets/heatmap.js"
    _stylesheets: ClassVar[list[str]] = [asset("canvas/shared.css", "widgets/heatmap.css")]

    def __init__(
        self,
        description: str,
        *,
        on_pick: Callable[[int, int], None] | None = None,
        on_other_pick: Callable[[int, int], None] | None = None,
        **params: Any,
    ) -> None:
        abilities = {"pickable": bool(on_pick), "has_other_pick": bool(on_other_pick)}
        super().__init__(
            description=description, **{"sizing_mode": "stretch_both", "margin": 0} | abilities | params
        )
        self._on_pick, self._on_other_pick = on_pick, on_other_pick
        self.matrix: Matrix | None = None

    def show(self, matrix: Matrix | None) -> None:
        """Replace the content. With None, ``empty_text`` shows."""
        self.matrix = matrix
        selected = self.selected if self.selected and self._has(*self.selected) else []
        self.param.update(sheet=matrix.to_json() if matrix else {}, selected=selected)

    def csv(self) -> str:
        if (matrix := self.matrix) is None:
            return ""
        values = matrix.array(matrix.values).tolist()
        plain: Callable[[float], object] = int if matrix.kind == "count" else float
        rows = (
            [label, *(None if np.isnan(value) else plain(value) for value in row)]
            for label, row in zip(matrix.rows.labels, values, strict=True)
        )
        return csv_text([f"{matrix.rows.title} \\ {matrix.columns.title}", *matrix.columns.labels], rows)

    def csv_button(self, filename: str) -> Any:
        return download("CSV", lambda: (filename, self.csv()), description="Save this matrix")

    def _has(self, row: int, column: int) -> bool:
        matrix = self.matrix
        return bool(
            matrix and 0 <= row < len(matrix.rows.labels) and 0 <= column < len(matrix.columns.labels)
        )

    def handle(self, message: dict[str, Any]) -> None:
        row, column = int(message["row"]), int(message["column"])
        callback = self._on_other_pick if message["other"] else self._on_pick
        if callback and self._has(row, column):
            self.selected = [row, column]
            callback(row, column)
