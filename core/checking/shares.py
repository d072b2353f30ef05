"""The shares beside the differences: coverage, distinct and new samples, and valid molecules."""

from __future__ import annotations

import statistics
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import networkx as nx
import numpy as np

from core.checking.results import Coverage
from core.checking.specimens import Model
from core.drawing.atoms import read_atom
from core.errors import InputError
from core.formats.molecules import molecule_smiles, rdkit
from core.formats.records import RejectedMolecule
from core.grammar.forest import DEFAULT_BUDGET
from core.grammar.forest.shards import ShardedForest
from core.grammar.rules import Grammar
from core.graphs.canonical import canonical_key
from core.graphs.hypergraph import Hypergraph
from core.notices import notice
from core.parallel import Jobs
from core.progress import Progress, silent

_SCORED, _SCORED_IF_LARGE, _LARGE_GRAMMAR = 200, 50, 1_000
BUDGET = DEFAULT_BUDGET // 8
_BONDS = {"single", "double", "triple", "aromatic"}


def some(count: int, most: int, seed: int | None) -> list[int]:
    """Up to ``most`` positions, at random since files are often sorted."""
    return sorted(np.random.default_rng(seed).permutation(count)[:most].tolist())


def coverage(
    model: Model,
    graphs: Sequence[nx.Graph],
    *,
    held_out: bool,
    scored: int | None = None,
    budget: int = BUDGET,
    seed: int | None = 0,
    jobs: Jobs = 1,
    progress: Progress = silent,
) -> Coverage:
    large = isinstance(model, Grammar) and len(model.rules) > _LARGE_GRAMMAR
    most = scored or (_SCORED_IF_LARGE if large else _SCORED)
    graphs = [graphs[index] for index in some(len(graphs), most, seed)]
    if isinstance(model, Grammar):
        hypergraphs = list(map(Hypergraph.from_networkx, graphs))
        scores = ShardedForest(model, hypergraphs, budget, jobs, progress).scores()
    else:
        from core.mixture.scoring import score_with_mixture

        scores = score_with_mixture(model.mixture(), graphs, seed=seed or 0, jobs=jobs, progress=progress)
    logs = [score.log_probability for score in scores if score.log_probability is not None]
    hard = [score.at_least is not None for score in scores if score.status == "too_hard"]
    nats = -statistics.fmean(logs) if logs else None
    return Coverage(len(scores), len(logs) + sum(hard), hard.count(False), nats, held_out)


def novelty(samples: Sequence[Hypergraph], data: Iterable[Hypergraph]) -> tuple[float, float, float]:
    """The shares of samples that are distinct, that are new, and that are both."""
    outlines = list(map(_outline, samples))
    alike = Counter(outlines)
    known = {(outline, canonical_key(graph)) for graph in data if (outline := _outline(graph)) in alike}
    alike.update(outline for outline, _ in known)
    keys = [
        (outline, canonical_key(graph) if alike[outline] > 1 else None)
        for outline, graph in zip(outlines, samples, strict=True)
    ]
    counts = len(set(keys)), sum(key not in known for key in keys), len(set(keys) - known)
    return counts[0] / len(keys), counts[1] / len(keys), counts[2] / len(keys)


def _outline(graph: Hypergraph) -> Hashable:
    """Isomorphic graphs share it, and it costs far less than a canonical form."""
    touching: list[list[str]] = [[] for _ in range(graph.node_count)]
    for label, nodes in graph.edges:
        for node in nodes:
            touching[node].append(label)
    return hash(tuple(sorted(map(tuple, map(sorted, touching)))))


def are_molecules(graphs: Sequence[Hypergraph]) -> bool:
    """Whether most labels of nodes are atoms, and most labels of edges are bonds."""
    labels = Counter((len(nodes), label) for graph in graphs for label, nodes in graph.edges)
    atoms = sum(count for (arity, label), count in labels.items() if arity == 1 and read_atom(label))
    bonds = sum(count for (arity, label), count in labels.items() if arity == 2 and label in _BONDS)
    edges = sum(count for (arity, _), count in labels.items() if arity > 1)
    return 2 * atoms > sum(graph.node_count for graph in graphs) and 2 * bonds > edges


def invalid_molecules(graphs: Sequence[Hypergraph], read: Sequence[bool], progress: Progress) -> list[bool]:
    """For each graph, whether ``sample`` would leave it out of a SMILES file. Without RDKit it is empty.

    Those that were ``read`` from SMILES have passed already.
    """
    try:
        rdkit()
    except InputError:
        notice(
            'The validity of molecules needs RDKit; in a clone of Graftwork, run: pip install ".[molecules]"'
        )
        return []
    found = []
    for graph, passed in zip(graphs, read, strict=True):
        found.append(not (passed or _is_molecule(graph)))
        progress(len(found), len(graphs))
    return found


def _is_molecule(graph: Hypergraph) -> bool:
    atoms = [{"id": nodes[0], "label": label} for label, nodes in graph.edges if len(nodes) == 1]
    bonds = [{"source": n[0], "target": n[1], "label": label} for label, n in graph.edges if len(n) == 2]
    labelled_once = len({atom["id"] for atom in atoms}) == len(atoms) == graph.node_count
    if not labelled_once or len(atoms) + len(bonds) < len(graph.edges):
        return False
    try:
        molecule_smiles({"nodes": atoms, "edges": bonds, "graph": {}})
    except RejectedMolecule:
        return False
    return True
