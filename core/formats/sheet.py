"""A CSV table as spreadsheets save it: any of four separators, a title above the header, decimal commas."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from core.errors import InputError
from core.graphs.roles import column_name

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "—"}
_PLAIN = re.compile(r"[+-]?(?:(?:0|[1-9]\d{0,40})(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_SPACED = re.compile(r"[+-]?[1-9]\d{0,2}(?:[\s'’]\d{3})+(?:[.,]\d+)?")
_NARROW = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass
class Sheet:
    """``names`` are the headers in lower case, with underscores for spaces."""

    names: list[str]
    rows: list[Row]
    separator: str

    def find(self, aliases: Collection[str]) -> int | None:
        """The column of the first of these names that the sheet has."""
        return next((self.names.index(name) for name in aliases if name in self.names), None)

    def attributes(self, skip: Collection[int | None], notices: list[str]) -> list[dict[str, Any]]:
        """Each row's other cells by name. A column of numbers gives numbers; labels and classes stay text."""
        result: list[dict[str, Any]] = [{} for _ in self.rows]
        for column, name in enumerate(self.names):
            if column not in skip:
                cells = [row.cells[column] for row in self.rows]
                values = cells if name in ("label", "class", "name") else self._typed(name, cells, notices)
                for data, value in zip(result, values, strict=True):
                    if value not in (None, ""):
                        data[name] = value
        return result

    def _typed(self, name: str, cells: list[str], notices: list[str]) -> list[Any]:
        given = {row: _ascii_number(cell) for row, cell in enumerate(cells) if cell.lower() not in _MISSING}
        with_commas = [row for row, cell in given.items() if "," in cell]
        grouped = all(_GROUPED.fullmatch(given[row]) for row in with_commas)
        if with_commas and grouped and self.separator != ";" and not any("." in c for c in given.values()):
            line, cell = self.rows[with_commas[0]].line, cells[with_commas[0]]
            cause = f"{cell} in the column {name!r} may have a decimal comma or a thousands separator"
            raise InputError(f"{cause}; write decimals with a point, and thousands with nothing", line=line)
        if grouped and (self.separator != ";" or any("." in given[row] for row in with_commas)):
            plain = {row: cell.replace(",", "") for row, cell in given.items()}
        else:
            plain = {row: _from_decimal_comma(cell) if with_commas else cell for row, cell in given.items()}
        odd = [row for row, cell in plain.items() if not _PLAIN.fullmatch(cell)]
        if odd and len(odd) < len(plain):
            where = f"{cells[odd[0]][:40]!r} on line {self.rows[odd[0]].line}"
            notices.append(f"The column {name!r} is read as text, because {where} is not a number.")
        if odd or not plain:
            return cells
        kind = int if all(cell.lstrip("+-").isdigit() for cell in plain.values()) else float
        return [kind(plain[row]) if row in plain else None for row in range(len(cells))]


def _ascii_number(cell: str) -> str:
    """Without typographic minus signs, wide digits, or the spaces and apostrophes that group thousands."""
    cell = cell.replace("−", "-").translate(_NARROW)
    return re.sub(r"[\s'’]", "", cell) if _SPACED.fullmatch(cell) else cell


def _from_decimal_comma(cell: str) -> str:
    swapped = cell.translate(str.maketrans(",.", ".,"))
    return swapped.replace(",", "") if _GROUPED.fullmatch(swapped) else cell.replace(",", ".")


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if any(cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"this is not valid CSV ({error}); a quote may be unclosed", line=line) from None


def split_cells(line: str, separator: str) -> list[str]:
    """The cells of a single line."""
    cells = next(_rows(line, separator), Row(1, [""])).cells if '"' in line else line.split(separator)
    return [cell.strip() for cell in cells]


def _names(cells: list[str]) -> list[str]:
    return list(map(column_name, cells))


def find_header(text: str, is_header: Callable[[list[str]], bool]) -> tuple[str, Row] | None:
    """The separator and the header row, if one is near the top."""
    found = [
        (-len(row.cells), row.line, separator, row)
        for separator in _SEPARATORS
        for row in islice(_rows(text[:100_000], separator), _HEADER_WITHIN)
        if is_header(_names(row.cells))
    ]
    return min(found, key=lambda entry: entry[:2])[2:] if found else None


def read_sheet(text: str, is_header: Callable[[list[str]], bool]) -> Sheet | None:
    if (found := find_header(text, is_header)) is None:
        return None
    separator, header = found
    names = _names(header.cells)
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"two columns are named {repeated[0]!r}", line=header.line)
    rows = []
    for line, cells in _rows(text, separator):
        if line > header.line and cells != header.cells:
            if any(cells[len(names) :]):
                cause = f"this row has more cells than the header's {len(names)}"
                raise InputError(f"{cause}; a cell that holds {separator!r} goes in double quotes", line=line)
            if any("\n" in cell and separator in cell for cell in cells) and text.count('"') % 2:
                raise InputError("a quote in this row is never closed", line=line)
            rows.append(Row(line, cells + [""] * (len(names) - len(cells))))
    return Sheet([name or f"column_{number}" for number, name in enumerate(names, 1)], rows, separator)
