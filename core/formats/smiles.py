"""Molecules in SMILES, read by RDKit. Atoms are labelled by element and bonds by type."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from core.formats.molecules import molecule_graph, rdkit
from core.formats.records import Item, attempt, lines_of
from core.progress import Progress


def read_smiles(text: str, progress: Progress) -> Iterator[Item]:
    """One molecule a line, with an optional name after it."""
    rows: list[tuple[int, str, dict[str, str]]] = []
    for number, line in enumerate(lines_of(text), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            smiles, *name = line.split(maxsplit=1)
            if rows or "smiles" not in smiles.lower():
                rows.append((number, smiles, {"name": "".join(name).strip()}))
    for done, item in enumerate(read_molecules(rows), 1):
        yield item
        progress(done, len(rows))


def read_molecules(rows: Iterable[tuple[int, str, Mapping[str, Any]]]) -> Iterator[Item]:
    """Each row is a line number, a SMILES string and the graph's attributes."""
    rdkit()
    for line, smiles, about in rows:
        yield attempt(molecule_graph, smiles, about, line=line)
