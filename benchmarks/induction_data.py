"""The real data that induction is measured on, and what counts as a valid molecule."""

import ast
import random
import sysconfig
from contextlib import suppress
from itertools import combinations
from pathlib import Path

import networkx as nx

import core
from core.formats.collection import read_collection
from core.formats.molecules import molecule_smiles

MOLECULES = ("moses", "acyclic_molecules", "ring_molecules")

_FUNCTIONS, _HELD_OUT_FUNCTIONS = 1_000, 200
_BONDS = {"single": 1, "double": 2, "triple": 3}
_MOST_HYDROGENS = 2


def split(name: str, data: Path) -> tuple[list[nx.Graph], list[nx.Graph]]:
    """Training and held-out graphs."""
    if name == "syntax_trees":
        trees = _syntax_trees()
        return trees[:_FUNCTIONS], trees[_FUNCTIONS:]
    if name == "amr":
        bank = (data / "amr_little_prince" / "amr-bank-struct-v3.0.txt").read_bytes()
        graphs = [graph for graph in read_collection({"bank.amr": bank}).graphs if len(graph)]
        random.Random(0).shuffle(graphs)
        return graphs[len(graphs) // 6 :], graphs[: len(graphs) // 6]
    files = data / "moses" / "train.smi" if name == "moses" else data / "induction" / name / "train.jsonl"
    return core.read_graphs(files), core.read_graphs(files.with_stem("test"))


def network(name: str, data: Path) -> nx.Graph:
    return nx.read_edgelist(data / "networks" / f"{name}.edges", data=False)


def _syntax_trees() -> list[nx.Graph]:
    """Functions drawn from the standard library. A node has its type, and an edge its field."""
    draw, functions = random.Random(0), list[ast.AST]()
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    for path in draw.sample(paths, len(paths) // 3):
        functions += (
            node for node in ast.walk(ast.parse(path.read_bytes())) if type(node) is ast.FunctionDef
        )
    trees = []
    for function in draw.sample(functions, _FUNCTIONS + _HELD_OUT_FUNCTIONS):
        tree, nodes = nx.DiGraph(), [function]
        for number, node in enumerate(nodes):
            tree.add_node(number, label=type(node).__name__)
            for field, value in ast.iter_fields(node):
                for child in value if isinstance(value, list) else [value]:
                    if isinstance(child, ast.AST):
                        tree.add_edge(number, len(nodes), label=field)
                        nodes.append(child)
        trees.append(tree)
    return trees


def smiles_of(graph: nx.Graph, bare: bool) -> str | None:
    """None unless RDKit accepts the molecule.

    ``bare`` labels have lost their charges and hydrogens, so RDKit rejects even the data's nitro groups and
    pyrroles. A nitrogen with four bonds, or an oxygen with three, is then given its charge back, and so is a
    boron with four. Up to two aromatic nitrogens may take a hydrogen, or a charge if they have a third edge.
    """
    labels, unsure = dict(graph.nodes(data="label")), []
    for node, label in labels.items() if bare else ():
        bonds = [bond for *_, bond in graph.edges(node, data="label")]
        valence = sum(_BONDS.get(bond, 1) for bond in bonds)
        labels[node] += {("N", 4): "+", ("O", 3): "+", ("B", 4): "-"}.get((label, valence), "")
        if labels[node] == "N" and "aromatic" in bonds:
            unsure.append(node)
    edges = [{"source": a, "target": b, "label": label} for a, b, label in graph.edges(data="label")]
    for count in range(_MOST_HYDROGENS + 1):
        for chosen in combinations(unsure, count):
            marked = labels | {node: "NH" if graph.degree[node] == 2 else "N+" for node in chosen}
            nodes = [{"id": node, "label": label} for node, label in marked.items()]
            with suppress(core.InputError):
                return molecule_smiles({"graph": {}, "nodes": nodes, "edges": edges})
    return None
