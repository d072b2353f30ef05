"""How loading scales from 5,000 molecules to 50,000, and whether the language banks load whole.

    python -m benchmarks.loading DATA [--only language|molecules|rebuilding|page]

docs/benchmarks.md describes DATA. docs/speed.md and docs/formats.md have the results.
"""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import click
import conllu
import penman

from benchmarks.yardstick import measure_python
from core.errors import InputError
from core.formats.collection import read_collection
from core.formats.molecules import molecule_smiles
from core.formats.node_link import graph_to_record

SMALL, LARGE, MOST_RATIO = 5_000, 50_000, 12
LEAST_REBUILT = 0.99
LOADERS = {
    "NetworkX graphs, for commands": "len(read_collection(path).graphs)",
    "the Data page's reader": "len(read_files({path.name: path.read_bytes()}).dataset)",
}
_TIMED = """
import pathlib, sys, time, rdkit.Chem
from core.formats.collection import read_collection
from workbench.tasks.data import read_files
path, started = pathlib.Path(sys.argv[1]), time.process_time()
print({}, time.process_time() - started)
"""
"""Imports stay off the clock: they would flatter the ratio."""

Counts = tuple[int, int, int]


def _smiles_file(data: Path, scratch: Path, count: int) -> Path:
    """A larger file repeats the smaller, so that both hold the same mix. The reader caches nothing."""
    path = scratch / f"{count}.smi"
    path.write_text("\n".join(islice(cycle((data / "nci_5k.smi").read_text().splitlines()), count)))
    return path


def page(data: Path, scratch: Path) -> bool:
    from benchmarks.loading_page import use_page

    return use_page(_smiles_file(data, scratch, LARGE))


def molecules(data: Path, scratch: Path) -> bool:
    met = True
    for title, expression in LOADERS.items():
        seconds = {}
        for count in (SMALL, LARGE):
            run = measure_python("-c", _TIMED.format(expression), _smiles_file(data, scratch, count))
            read, seconds[count] = map(float, run.output.split())
            print(f"{title}: {read:,.0f} of {count:,} in {seconds[count]:.2f} s, {run.peak_megabytes:.0f} MB")
        ratio = seconds[LARGE] / seconds[SMALL]
        print(f"{title}: {ratio:.1f} times as long (at most {MOST_RATIO})", flush=True)
        met &= ratio <= MOST_RATIO
    return met


def rebuilding(data: Path, scratch: Path) -> bool:
    """Each molecule is built again from nothing but its labels and structure."""
    from rdkit import Chem

    met = True
    for path in (data / "nci_5k.smi", *sorted((data / "moses").glob("*.smi"))):
        graphs, rebuilt = read_collection(path).graphs, 0
        for record in map(graph_to_record, graphs):
            nodes = [{"id": node["id"], "label": node["label"]} for node in record["nodes"]]
            with suppress(InputError):
                ours = molecule_smiles(record | {"graph": {}, "nodes": nodes})
                flat = Chem.MolToSmiles(Chem.MolFromSmiles(record["graph"]["smiles"]), isomericSmiles=False)
                rebuilt += Chem.CanonSmiles(ours) == Chem.CanonSmiles(flat)
        print(f"{path.name}: {rebuilt:,} of {len(graphs):,} rebuilt", flush=True)
        met &= rebuilt >= LEAST_REBUILT * len(graphs)
    return met


def _penman_counts(path: Path) -> Iterator[Counts]:
    """A constant is a node of its own, at the end of an edge."""
    for graph in penman.load(path):
        constants = len(graph.attributes())
        yield 1, len(graph.instances()) + constants, len(graph.edges()) + constants


def _conllu_counts(path: Path) -> Iterator[Counts]:
    for sentence in conllu.parse(path.read_text(encoding="utf-8")):
        words = [word for word in sentence if isinstance(word["id"], int)]
        yield 1, len(words), sum(word["head"] != 0 for word in words)


def language(data: Path, scratch: Path) -> bool:
    """Counts are compared graph by graph."""
    banks = [(path, _penman_counts) for path in data.glob("amr_little_prince/*.txt")]
    banks += [(path, _conllu_counts) for path in sorted(data.glob("ud_english_atis/*.conllu"))]
    met = bool(banks)
    for path, library in banks:
        collection = read_collection(path)
        ours = [(1, len(graph), graph.number_of_edges()) for graph in collection.graphs]
        same = ours == list(library(path)) and not collection.problems
        graphs, nodes, edges = map(sum, zip(*ours, strict=True))
        verdict = "the same as the library's" if same else "NOT THE SAME as the library's"
        print(f"{path.name}: {graphs:,} graphs, {nodes:,} nodes, {edges:,} edges; {verdict}")
        met &= same
    return met


PARTS = {"language": language, "molecules": molecules, "rebuilding": rebuilding, "page": page}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(list(PARTS)), help="Run just this.")
def main(data: Path, only: str | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        met = [PARTS[name](data, Path(scratch)) for name in ([only] if only else PARTS)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
