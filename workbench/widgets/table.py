"""A sortable table that sends only the visible rows to the browser."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import param

from core.tables import csv_text
from workbench.component import BrowserComponent
from workbench.resources import asset

_PAGE_ROWS = 50


@dataclass(frozen=True)
class Column:
    """``values`` are sorted and exported as they are, and shown through ``format``. None sorts last."""

    title: str
    values: Sequence[Any]
    format: Callable[[Any], str] = str
    numeric: bool = False
    help: str | None = None
    colours: Sequence[str] | None = None

    def cell(self, row: int) -> dict[str, Any]:
        value = self.values[row]
        return {
            "text": "" if value is None else self.format(value),
            "colour": self.colours and self.colours[row],
        }


class Table(BrowserComponent):
    """Rows are known by their index in the columns, however they are sorted. Cells are plain text."""

    sheet = param.Dict({}, doc="The visible rows.")
    selected = param.Integer(-1, doc="The chosen row, or -1.")
    description = param.String("")

    _script = "widgets/table.js"
    _stylesheets: ClassVar[list[str]] = [asset("widgets/base.css", "widgets/table.css")]

    def __init__(
        self,
        description: str,
        *,
        on_pick: Callable[[int], None] | None = None,
        sort: int | None = None,
        placeholder: str = "",
        **params: Any,
    ) -> None:
        super().__init__(description=description, **{"sizing_mode": "stretch_both", "margin": 0} | params)
        self._on_pick, self._sort, self._descending, self._first = on_pick, sort, False, 0
        self.show([], placeholder)

    def show(self, columns: Sequence[Column], placeholder: str | None = None) -> None:
        """Replace the content, keeping the order and the page. ``placeholder`` is for an empty table."""
        self._columns = columns
        if placeholder is not None:
            self._placeholder = placeholder
        self._arrange()

    @property
    def order(self) -> list[int]:
        """Every row's index, as sorted now."""
        return self._order

    def csv(self) -> str:
        rows = ([column.values[row] for column in self._columns] for row in self._order)
        return csv_text([column.title for column in self._columns], rows)

    def _arrange(self) -> None:
        self._order = list(range(len(self._columns[0].values) if self._columns else 0))
        if self._sort is not None and self._sort < len(self._columns):
            values = self._columns[self._sort].values
            present = (row for row in self._order if values[row] is not None)
            missing = [row for row in self._order if values[row] is None]
            self._order = sorted(present, key=values.__getitem__, reverse=self._descending) + missing
        self._first = max(0, min(self._first, (len(self._order) - 1) // _PAGE_ROWS * _PAGE_ROWS))
        sheet = {
            "columns": [{"title": c.title, "numeric": c.numeric, "help": c.help} for c in self._columns],
            "rows": [
                {"row": row, "cells": [column.cell(row) for column in self._columns]}
                for row in self._order[self._first : self._first + _PAGE_ROWS]
            ],
            "first": self._first,
            "total": len(self._order),
            "sort": self._sort,
            "descending": self._descending,
            "placeholder": self._placeholder,
        }
        self.sheet = sheet

    def handle(self, message: dict[str, int]) -> None:
        if "pick" in message:
            if 0 <= message["pick"] < len(self._order):
                self.selected = message["pick"]
                if self._on_pick:
                    self._on_pick(message["pick"])
            return
        if "sort" in message:
            self._descending = self._sort == message["sort"] and not self._descending
            self._sort, self._first = message["sort"], 0
        else:
            self._first += message["turn"] * _PAGE_ROWS
        self._arrange()
