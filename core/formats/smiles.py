"""Molecules in SMILES, read by RDKit. Atoms are labelled by element and bonds by type."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import networkx as nx

from core.errors import InputError
from core.formats.records import Item, RejectedMolecule, assemble, attempt, lines_of
from core.progress import Progress

LONGEST = 5_000
"""Characters in one SMILES string. RDKit's search for rings slows sharply on much longer ones."""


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
    try:
        from rdkit import Chem, rdBase
    except ImportError:
        raise InputError('reading SMILES needs RDKit; run: pip install "graftwork[molecules]"') from None
    for line, smiles, about in rows:
        with rdBase.BlockLogs():
            item = attempt(_graph, Chem, smiles, about, line=line)
        yield item


def _graph(chem: Any, smiles: str, about: Mapping[str, Any]) -> nx.Graph:
    if len(smiles) > LONGEST:
        raise RejectedMolecule(f"this SMILES is longer than the limit of {LONGEST:,} characters")
    if not (smiles and smiles.isascii() and smiles.isprintable()):  # RDKit would stop there and say nothing.
        raise RejectedMolecule(f"{smiles[:60]!r} is not valid SMILES")
    molecule = chem.MolFromSmiles(smiles)
    if molecule is None:
        unchecked = chem.MolFromSmiles(smiles, sanitize=False)
        problems = chem.DetectChemistryProblems(unchecked) if unchecked else ()
        if not problems:
            raise RejectedMolecule(f"{smiles[:60]!r} is not valid SMILES")
        raise RejectedMolecule(f"RDKit rejects this molecule: {problems[0].Message().strip()}")
    atoms = map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms()))
    bonds = map(molecule.GetBondWithIdx, range(molecule.GetNumBonds()))
    return assemble(
        enumerate({"label": atom.GetSymbol(), "charge": atom.GetFormalCharge() or None} for atom in atoms),
        ((b.GetBeginAtomIdx(), b.GetEndAtomIdx(), {"label": b.GetBondType().name.lower()}) for b in bonds),
        directed=False,
        about={**about, "smiles": smiles},
    )
