"""Writes ``.smi``: a molecule a line, and its name after a tab."""

from collections.abc import Iterable, Iterator

from core.formats.parts import part_of
from core.graphs.conversions import Record


def smiles_parts(records: Iterable[Record]) -> Iterator[str]:
    """Each graph has the attribute ``smiles``. Classes and parts are further columns, under a header."""
    rows = [record["graph"] | {"part": part_of(record["graph"])} for record in records]
    columns = ["smiles", "name"]
    columns += ["class"] * any(row.get("class") is not None for row in rows)
    columns += ["part"] * (len({row["part"] for row in rows}) > 1)
    if len(columns) > 2:
        yield "\t".join(columns) + "\n"
    for row in rows:
        cells = ("" if row.get(name) is None else " ".join(str(row[name]).split()) for name in columns)
        yield "\t".join(cells).rstrip("\t") + "\n"
