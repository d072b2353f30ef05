"""Molecules as labelled graphs, and back.

A bond's label is its type, such as ``single`` or ``aromatic``. An atom's label is its element, then its
hydrogens if its bonds do not imply them, then its charge. So acetate has the atoms C, C, O and O-, and
pyrrole has four C and one NH. Labels and structure fix a molecule, but for stereochemistry and isotopes.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import networkx as nx

from core.errors import InputError
from core.formats.records import RejectedMolecule, assemble
from core.graphs.conversions import Record

LONGEST = 5_000
"""Characters in one SMILES string, or atoms in one graph. RDKit's search for rings slows sharply on more."""

_ATOM = re.compile(r"(?P<element>[A-Z][a-z]?|\*)(?P<hydrogens>H\d?)?(?P<charge>[+-]\d?)?", re.ASCII)
_BONDS = ("single", "double", "triple", "quadruple", "aromatic", "dative", "unspecified")
_DONORS = ("C", "N", "O", "F", "P", "S", "Cl", "As", "Se", "Br", "I")


def rdkit() -> Any:
    """RDKit's module ``Chem``."""
    try:
        from rdkit import Chem
    except ImportError:
        raise InputError(
            'SMILES needs RDKit; in a clone of Graftwork, run: pip install ".[molecules]"'
        ) from None
    return Chem


@contextmanager
def _quietly() -> Iterator[Any]:
    chem = rdkit()
    with chem.rdBase.BlockLogs():
        yield chem


def is_smiles(text: str) -> bool:
    """Whether it is spelled as SMILES, whatever its chemistry."""
    with _quietly() as chem:
        return _is_plain(text) and " " not in text and chem.MolFromSmiles(text, sanitize=False) is not None


def _is_plain(text: str) -> bool:
    """RDKit would stop at any other character, and say nothing."""
    return 0 < len(text) <= LONGEST and text.isascii() and text.isprintable()


def molecule_graph(smiles: str, about: Mapping[str, Any]) -> nx.Graph:
    """The graph of a SMILES or CXSMILES string, with ``about`` as its attributes."""
    with _quietly() as chem:
        molecule = _parsed(chem, smiles)
        atoms = list(map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())))
        bonds = map(molecule.GetBondWithIdx, range(molecule.GetNumBonds()))
        edges = [
            (b.GetBeginAtomIdx(), b.GetEndAtomIdx(), {"label": b.GetBondType().name.lower()}) for b in bonds
        ]
        nodes = list(map(_atom_attributes, atoms))
    return assemble(enumerate(nodes), edges, directed=False, about={**about, "smiles": smiles})


def _parsed(chem: Any, smiles: str) -> Any:
    if len(smiles) > LONGEST:
        raise RejectedMolecule(f"this SMILES is longer than the limit of {LONGEST:,} characters")
    settings = chem.SmilesParserParams()
    settings.parseName = False  # Otherwise "CC O" would be ethane, named O.
    if _is_plain(smiles):
        if (molecule := chem.MolFromSmiles(smiles, settings)) is not None:
            return molecule
        settings.sanitize = settings.removeHs = False
        unchecked = chem.MolFromSmiles(smiles, settings)
        if problems := chem.DetectChemistryProblems(unchecked) if unchecked else ():
            raise RejectedMolecule(f"RDKit rejects this molecule: {problems[0].Message().strip()}")
    raise RejectedMolecule(f"{smiles[:60]!r} is not valid SMILES")


def _atom_attributes(atom: Any) -> dict[str, Any]:
    label, charge = atom.GetSymbol() if atom.GetAtomicNum() else "*", atom.GetFormalCharge()
    if atom.GetNoImplicit() or atom.GetNumExplicitHs():
        hydrogens = atom.GetTotalNumHs()
        atom.SetNoImplicit(False)
        atom.SetNumExplicitHs(0)
        atom.SetNumRadicalElectrons(0)
        atom.UpdatePropertyCache(strict=False)
        if atom.GetTotalNumHs() != hydrogens:
            label += "H" if hydrogens == 1 else f"H{hydrogens}"
    if not charge:
        return {"label": label}
    return {"label": label + (f"{charge:+}"[0] if abs(charge) == 1 else f"{charge:+}"), "charge": charge}


def molecule_smiles(record: Record) -> str:
    """The SMILES of a graph, or ``RejectedMolecule`` with the reason why it is no molecule.

    The string that the graph was read from is kept while it still fits, as it may hold stereochemistry.
    """
    with _quietly() as chem:
        smiles = chem.MolToSmiles(_built(chem, record))
        _parsed(chem, smiles)
        original = record["graph"].get("smiles")
        if isinstance(original, str) and original != smiles and _is_plain(original):
            molecule = chem.MolFromSmiles(original)
            if molecule is not None and chem.MolToSmiles(molecule, isomericSmiles=False) == smiles:
                return original
    return str(smiles)


def _built(chem: Any, record: Record) -> Any:
    if not 0 < len(record["nodes"]) <= LONGEST:
        raise RejectedMolecule(f"a molecule has from 1 to {LONGEST:,} atoms, not {len(record['nodes']):,}")
    if record["graph"].get("hyperedges"):
        raise RejectedMolecule("a molecule has no hyperedges, and no atom with two labels")
    molecule = chem.RWMol()
    index = {repr(node["id"]): molecule.AddAtom(_atom(chem, node)) for node in record["nodes"]}
    for edge in record["edges"]:
        ends, label = [index[repr(edge["source"])], index[repr(edge["target"])]], edge.get("label")
        if label not in _BONDS:
            said = "an edge has no label" if label is None else f"the edge label {label!r} is no bond type"
            raise RejectedMolecule(f"{said}; bonds are single, double, triple or aromatic")
        if ends[0] == ends[1] or molecule.GetBondBetweenAtoms(*ends):
            raise RejectedMolecule("a molecule has no loops or parallel edges")
        if label == "dative":  # It runs from the ligand to the metal.
            ends.sort(key=lambda end: molecule.GetAtomWithIdx(end).GetSymbol() not in _DONORS)
        molecule.AddBond(*ends, chem.BondType.names[label.upper()])
    aromatic = [bond.GetIdx() for bond in molecule.GetBonds() if bond.GetIsAromatic()]
    try:
        chem.SanitizeMol(molecule)
    except (ValueError, RuntimeError) as error:
        raise RejectedMolecule(f"RDKit rejects this molecule: {str(error).strip()}") from None
    if not all(molecule.GetBondWithIdx(bond).IsInRing() for bond in aromatic):
        raise RejectedMolecule("an aromatic bond lies in no ring")
    return molecule


def _atom(chem: Any, node: Record) -> Any:
    label = node.get("label")
    found = _ATOM.fullmatch(str(label))
    if found is None or found["element"] not in _elements():
        raise RejectedMolecule(
            "a node has no label" if label is None else f"the node label {label!r} is no atom"
        )
    atom = chem.Atom(_elements()[found["element"]])
    if charge := found["charge"]:
        atom.SetFormalCharge(int(charge.ljust(2, "1")))
    elif type(node.get("charge")) is int and abs(node["charge"]) < 10:  # Other programs keep it there.
        atom.SetFormalCharge(node["charge"])
    if hydrogens := found["hydrogens"]:
        atom.SetNumExplicitHs(int(hydrogens[1:] or 1))
        atom.SetNoImplicit(True)
    return atom


@cache
def _elements() -> dict[str, int]:
    table = rdkit().GetPeriodicTable()
    return {"*": 0} | {table.GetElementSymbol(number): number for number in range(1, 119)}
