"""Molecules in SMILES, a line or a row each. A ``.smi`` file may have a header, and further columns."""

import re
from collections.abc import Iterator

from core.errors import InputError
from core.formats.molecules import is_smiles, molecule_graph, rdkit
from core.formats.records import Item, attempt, lines_of
from core.formats.sheet import Row, Sheet, split_cells
from core.graphs.roles import column_name
from core.progress import Progress

SMILES_COLUMNS = (
    "smiles",
    *(
        f"{kind}{joint}smiles"
        for kind in ("isomeric", "iso", "canonical", "can", "standard", "std", "rdkit", "cx", "connectivity")
        for joint in ("_", "")
    ),
    "smiles_string",
)
_NAME_COLUMNS = ("name", "title", "id", "idnumber", "mol_id", "molecule_id", "compound_id", "zinc_id")
_EXTENSION = re.compile(r"(?<=\S)\s++(\|[^|\t]++\|)(?![^\s,;])")
"""What CXSMILES adds after the SMILES."""
_MARK = "\0"  # It stands in for an extension while a line is split. No text that is read holds it.
_LOOKED_AT = 20
_TITLE_LINES = 4


def read_molecule_table(sheet: Sheet, progress: Progress) -> Iterator[Item]:
    rdkit()
    column, name, notices = sheet.find(SMILES_COLUMNS) or 0, sheet.find(_NAME_COLUMNS), list[str]()
    attributes = sheet.attributes([column], notices)
    yield from notices
    for done, ((line, cells), about) in enumerate(zip(sheet.rows, attributes, strict=True), 1):
        named = {} if name is None else {"name": cells[name]}
        yield attempt(molecule_graph, cells[column], named | about, line=line)
        progress(done, len(sheet.rows))


def read_smiles(text: str, progress: Progress) -> Iterator[Item]:
    """Without a header, the SMILES is followed by a name, and by any further columns after tabs."""
    rdkit()
    rows, names = list[Row](), list[str]()
    for number, line in enumerate(lines_of(text), 1):
        if line.strip(" \t,;"):
            is_comment = line.lstrip().startswith("#")
            cells = _cells(line.lstrip("# ") if is_comment else line)
            at_top = not names and len(rows) < _TITLE_LINES and not any(map(_holds_smiles, rows))
            header = (
                _header(cells, is_comment)
                if at_top or cells[0].lower().startswith(tuple(names[:1]))
                else None
            )
            if header and at_top:
                rows, names = [], header
            elif header == names:  # Files that were joined repeat their header.
                continue
            elif not is_comment:
                rows.append(Row(number, cells))
    if rows:
        yield from read_molecule_table(_sheet(rows, names or _own_names(rows), bool(names)), progress)


def _holds_smiles(row: Row) -> bool:
    return any(is_smiles(word.partition(_MARK)[0]) for word in " ".join(row.cells).split()[:2])


def _cells(line: str) -> list[str]:
    """The line's cells between tabs, commas or semicolons. A line with only spaces is one cell."""
    found = _EXTENSION.search(line)
    line = line.replace(found[0], _MARK, 1) if found else line
    sign = re.match(r'\s*+(?:"[^"]*+"|[^\s,;]*+)([,;])', line)
    if "\t" in line:
        cells = split_cells(line, "\t") if line.startswith('"') else line.split("\t")
    else:
        cells = split_cells(line, sign[1]) if sign else [line]
    return [cell.strip().replace(_MARK, f"{_MARK}{found[1]}" if found else "") for cell in cells]


def _header(cells: list[str], is_comment: bool) -> list[str] | None:
    """A comment is a header only if it names the columns of both the SMILES and the name."""
    whole = list(map(column_name, cells))
    names = (
        whole if len(cells) > 1 or whole[0] in SMILES_COLUMNS else list(map(column_name, cells[0].split()))
    )
    if is_comment and not (set(names[:2]) & set(SMILES_COLUMNS) and set(names[:2]) & set(_NAME_COLUMNS)):
        return None
    if not set(names) & set(SMILES_COLUMNS):
        return None
    return [name or f"column_{number}" for number, name in enumerate(names, 1)]


def _own_names(rows: list[Row]) -> list[str]:
    """Spaces separate columns only if every line has as many, with a name of its own and then a number."""
    first = [row.cells if len(row.cells) > 1 else row.cells[0].split() for row in rows[:_LOOKED_AT]]

    def score(column: int) -> int:
        return sum(len(cells) > column and is_smiles(cells[column].partition(_MARK)[0]) for cells in first)

    words = [row.cells[0].split() for row in rows]
    width = max(2, *(len(row.cells) for row in rows))
    if len(rows) > 1 and {len(each) for each in words} == {len(words[0])} and len(words[0]) > 2:
        distinct = len({each[1] for each in words}) == len(words)
        if distinct and all(re.fullmatch(r"[-+.\deE]*\d", each[2]) for each in words):
            width = max(width, len(words[0]))
    ordered = ["name", "smiles"] if score(0) * 2 < score(1) else ["smiles", "name"]
    return ordered + [f"column_{number}" for number in range(3, width + 1)]


def _sheet(rows: list[Row], names: list[str], headed: bool) -> Sheet:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two columns are named {repeated[0]!r}")
    names = names + ["name"] * (len(names) == 1)
    column = next(names.index(name) for name in SMILES_COLUMNS if name in names)
    wide = names.index("name") if "name" in names else len(names) - 1
    fitted = []
    for line, cells in rows:
        if len(cells) == 1:  # Any words too many belong to the name.
            spaced = cells[0].split(" ")  # RDKit leaves a missing value between two spaces.
            cells = spaced if headed and len(spaced) == len(names) else cells[0].split()
            extra = max(0, len(cells) - len(names))
            cells[wide : wide + extra + 1] = [" ".join(cells[wide : wide + extra + 1])] * (len(cells) > wide)
        elif column == 0 and " " in cells[0] and not headed:
            cells = [*cells[0].split(maxsplit=1), *cells[1:]]
            names += [f"column_{number + 1}" for number in range(len(names), len(cells))]
        if any(cells[len(names) :]):
            raise InputError(f"this line has more cells than the header's {len(names)}", line=line)
        fitted.append(Row(line, [cell.replace(_MARK, " ") for cell in cells]))
    return Sheet(names, [Row(line, cells + [""] * (len(names) - len(cells))) for line, cells in fitted], "\t")
