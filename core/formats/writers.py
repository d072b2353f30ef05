"""Writes a collection in the format that a file name's ending asks for."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import networkx as nx

from core.errors import InputError
from core.files import PathLike, atomic_file, is_stream
from core.formats.dot_writer import dot_parts
from core.formats.graphml_writer import graphml_parts
from core.formats.jsonl import record_to_line
from core.formats.molecules import molecule_smiles, rdkit
from core.formats.node_link import graph_to_record
from core.formats.records import RejectedMolecule
from core.formats.smiles_writer import smiles_parts
from core.graphs.conversions import Record

Writer = Callable[[Iterable[Record]], Iterator[str]]


def _jsonl_parts(records: Iterable[Record]) -> Iterator[str]:
    return map(record_to_line, records)


_WRITERS: dict[str, Writer] = {
    ".jsonl": _jsonl_parts,
    ".ndjson": _jsonl_parts,
    ".graphml": graphml_parts,
    ".dot": dot_parts,
    ".gv": dot_parts,
    ".smi": smiles_parts,
    ".smiles": smiles_parts,
}


@dataclass
class WriteReport:
    """How many graphs were written, and why each of the others is no valid molecule."""

    count: int = 0
    invalid: list[InputError] = field(default_factory=list)


def writer_for(path: PathLike) -> Writer:
    """Call it before long work: it refuses an unknown ending, and ``.smi`` without RDKit."""
    given = Path(path)
    if not given.suffix and is_stream(given):
        return _jsonl_parts
    if (writer := _WRITERS.get(given.suffix.lower())) is None:
        cause = "graphs are written to files that end in .jsonl, .smi, .graphml or .dot"
        raise InputError(cause, source=str(path))
    if writer is smiles_parts:
        rdkit()
    return writer


def file_parts(
    records: Iterable[Record], path: PathLike, written: WriteReport, *, skip_invalid: bool = False
) -> Iterator[str]:
    """The text of the file, a piece at a time, while the counts gather in ``written``."""
    writer = writer_for(path)

    def accepted() -> Iterator[Record]:
        for number, record in enumerate(records, 1):
            try:
                smiles = molecule_smiles(record) if writer is smiles_parts else None
            except RejectedMolecule as error:
                name = record["graph"].get("name")
                error.place = f"graph {number}" + (f" ({name})" if name else "")
                if not skip_invalid:
                    raise
                written.invalid.append(error.with_traceback(None))
            else:
                written.count += 1
                yield record if smiles is None else {"graph": record["graph"] | {"smiles": smiles}}

    return writer(accepted())


def write_records(records: Iterable[Record], path: PathLike, *, skip_invalid: bool = False) -> WriteReport:
    written = WriteReport()
    parts = file_parts(records, path, written, skip_invalid=skip_invalid)
    with atomic_file(path) as file:
        file.writelines(parts)
    return written


def write_graphs(graphs: Iterable[nx.Graph], path: PathLike, *, skip_invalid: bool = False) -> WriteReport:
    """Write graphs in the format that the file's ending names, or leave the earlier file whole.

    Parameters
    ----------
    graphs : iterable of NetworkX graphs
    path : path
        It ends in ``.jsonl``, ``.graphml``, ``.dot`` or ``.smi``.
    skip_invalid : bool
        For ``.smi``: leave out each graph that is no valid molecule, and do not raise ``InputError``.

    Returns
    -------
    WriteReport
        ``count`` is how many graphs were written, and ``invalid`` has an error for each that was left out.

    Examples
    --------
    >>> import tempfile, networkx as nx, core
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     core.write_graphs([nx.path_graph(3)], f"{folder}/paths.graphml").count
    1
    """
    return write_records(map(graph_to_record, graphs), path, skip_invalid=skip_invalid)
