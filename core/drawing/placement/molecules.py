"""Atoms where chemists put them: bonds of one length, regular rings, and chains that zigzag."""

import cmath
import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from core.drawing.diagram import Diagram, Points
from core.drawing.placement.graphviz import springs

BOND = 32
_MOST_ATOMS = 400
_MOST_BONDS_OF_AN_ATOM = 8
_ROUNDS = 300


def depictions(piece: Diagram) -> Iterator[Points]:
    """Drawings to choose from, the likeliest first. There are none of what no molecule looks like."""
    degrees = list(map(len, piece.neighbours.values()))
    if len(degrees) > _MOST_ATOMS or max(degrees) > _MOST_BONDS_OF_AN_ATOM or sum(degrees) > 3 * len(degrees):
        return
    yield from _by_rdkit(piece)
    for seed in range(3):
        yield _by_springs(piece, seed)


def squared_up(piece: Diagram, points: Points) -> Points:
    """Turn a little, so that the bonds run upright or at 30° to the level."""
    bonds = [points[wire.head] - points[wire.tail] for wire in piece.all_wires]
    mean = -sum((bond / abs(bond)) ** 6 for bond in bonds if bond)
    turn = cmath.rect(1, -cmath.phase(mean) / 6) if len(bonds) > 1 else 1
    return {key: point * turn for key, point in points.items()}


def _bond_lines(piece: Diagram) -> dict[frozenset[str], int]:
    """How many solid lines each bond has."""
    edges = (link for link in piece.links if len(link.nodes) == 2 and not link.boxed)
    return {frozenset(link.nodes): link.look.lines - link.look.dashed for link in edges}


def _is_straight(piece: Diagram, key: str, lines: dict[frozenset[str], int]) -> bool:
    """An atom with a triple bond, or with two double bonds, lies in line with its neighbours."""
    orders = [lines.get(frozenset((key, other)), 1) for other in piece.neighbours[key]]
    return len(orders) == 2 and sum(orders) >= 4


def _by_rdkit(piece: Diagram) -> Iterator[Points]:
    try:
        from rdkit import Chem
        from rdkit.Chem import rdCoordGen, rdDepictor
    except ImportError:
        return
    lines = _bond_lines(piece)
    kinds = {2: Chem.BondType.DOUBLE, 3: Chem.BondType.TRIPLE}
    molecule, number = Chem.RWMol(), {}
    for key in piece.sizes:
        atom = Chem.Atom(6)
        atom.SetNoImplicit(True)
        if _is_straight(piece, key, lines):
            atom.SetHybridization(Chem.HybridizationType.SP)
        number[key] = molecule.AddAtom(atom)
    for key, others in piece.neighbours.items():
        for other in others:
            if number[key] < number[other]:
                kind = kinds.get(lines.get(frozenset((key, other)), 1), Chem.BondType.SINGLE)
                molecule.AddBond(number[key], number[other], kind)
    molecule.UpdatePropertyCache(strict=False)
    for depict in (rdDepictor.Compute2DCoords, rdCoordGen.AddCoords):
        depict(molecule)
        at = molecule.GetConformer().GetPositions()
        points = {key: complex(*at[index, :2]) for key, index in number.items()}
        bond = np.median(
            [abs(points[a] - points[b]) for a, others in piece.neighbours.items() for b in others]
        )
        if bond > 0:
            yield {key: point * BOND / float(bond) for key, point in points.items()}


def _by_springs(piece: Diagram, seed: int) -> Points:
    """Spread the atoms out, and then pull each ring and each angle into shape."""
    lengths = _ideal_lengths(piece)
    start = springs(piece, lengths, seed=seed)
    number = {key: index for index, key in enumerate(start)}
    points = np.array(list(start.values()))
    first, second = np.array([(number[a], number[b]) for a, b in lengths]).T
    ideal = np.array(list(lengths.values()))
    shares = np.bincount(np.append(first, second))
    for _ in range(_ROUNDS):
        spans = points[second] - points[first]
        excess = spans * (1 - ideal / (np.abs(spans) + 1e-9))
        moves = np.zeros_like(points)
        np.add.at(moves, first, excess)
        np.add.at(moves, second, -excess)
        points += 0.9 * moves / shares
        if np.abs(excess).max() < 0.1:
            break
    return dict(zip(start, points.tolist(), strict=True))


def _ideal_lengths(piece: Diagram) -> dict[tuple[str, str], float]:
    """The distances of bonded atoms, of any two in one ring, and of two that share a neighbour."""
    number = {key: index for index, key in enumerate(piece.sizes)}
    bonds = [(a, b) for a, others in piece.neighbours.items() for b in others if number[a] < number[b]]
    lengths: dict[tuple[str, str], float] = dict.fromkeys(bonds, BOND)
    rings = {frozenset(ring): ring for bond in bonds if (ring := piece.ring_through(*bond))}

    def wish(a: str, b: str, length: float) -> None:
        lengths.setdefault((a, b) if number[a] < number[b] else (b, a), length)

    for ring in sorted(rings.values(), key=len):
        for (i, a), (j, b) in combinations(enumerate(ring), 2):
            wish(a, b, BOND * math.sin(math.pi * (j - i) / len(ring)) / math.sin(math.pi / len(ring)))
    lines = _bond_lines(piece)
    for key, others in piece.neighbours.items():
        inner = [math.pi - math.tau / len(ring) for ring in rings if key in ring]
        if len(others) > 3:
            continue
        angle = math.pi if _is_straight(piece, key, lines) else math.tau / 3
        if len(others) == 3 and 0 < len(inner) < 3:
            angle = (math.tau - sum(inner)) / (3 - len(inner))
        for a, b in combinations(others, 2):
            wish(a, b, 2 * BOND * math.sin(angle / 2))
    return lengths
