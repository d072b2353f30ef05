"""Reads a collection of graphs from whatever holds it: a file, a folder, a zip or an upload."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

import networkx as nx

from core.errors import InputError
from core.files import PathLike
from core.formats import tu
from core.formats.kinds import kind_of, read_file, unknown_kind
from core.formats.node_link import graph_from_record, graph_to_record
from core.formats.parts import ALL, OTHER, choose, class_folder, divided, part_in, part_of, parts_by_path
from core.formats.preparation import prepared
from core.formats.records import Item
from core.formats.sources import File, PastLimit, open_path, open_upload, unpacked
from core.graphs.recipe import Recipe
from core.notices import notice
from core.numbers import plural
from core.progress import Progress, silent

Source = PathLike | Mapping[str, bytes]
"""A path, or uploaded files by name."""

MOST_PROBLEMS = 10_000


@dataclass
class Collection:
    """The graphs that could be read, the records that could not, and anything else worth telling."""

    graphs: list[nx.Graph] = field(default_factory=list)
    problems: list[InputError] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def by_part(self) -> dict[str, list[nx.Graph]]:
        """The graphs of each part. It is empty unless there are several parts."""
        members = divided([part_of(graph.graph) for graph in self.graphs])
        return {name: [self.graphs[index] for index in indices] for name, indices in members.items()}


def read_graphs(
    path: PathLike,
    *,
    part: str | None = None,
    graph: str = "",
    graph_class: str = "class",
    node_label: str = "label",
    edge_label: str = "label",
) -> list[nx.Graph]:
    """Read a file, folder or zip as NetworkX graphs. A record that cannot be read raises ``InputError``.

    Parameters
    ----------
    path : path
    part : str, optional
        "train", "validation", "test" or "all". A collection that comes in several parts needs it.
    graph : str
        The column of an edge list that says which graph each row belongs to.
    graph_class, node_label, edge_label : str
        The column or attribute that has this role, or "" for none. The node label "id" is the nodes' names.

    Returns
    -------
    list of NetworkX graphs

    Examples
    --------
    >>> import core
    >>> len(core.read_graphs(core.example_path("molecules.jsonl")))
    851
    """
    collection = read_collection(path, part=part, role=None, column=graph)
    if collection.problems:
        raise collection.problems[0]
    notice(*collection.notices)
    if (recipe := Recipe(graph, node_label, edge_label, graph_class)) == Recipe():
        return collection.graphs
    try:
        return list(map(graph_from_record, prepared(map(graph_to_record, collection.graphs), recipe)))
    except InputError as error:
        raise error.within(path) from None


def read_collection(
    source: Source,
    *,
    part: str | None = None,
    role: str | None = ALL,
    column: str = "",
    progress: Progress = silent,
) -> Collection:
    """Read what can be read, and list the rest. It raises ``InputError`` only if that leaves no graph.

    ``part`` is the part that a user named. Without it, the part that suits ``role`` is read.
    """
    collection = Collection()
    graphs = list(stream_graphs(source, collection, progress, part=part, role=role, column=column))
    parts = [part_of(graph.graph) for graph in graphs]
    collection.graphs = [graphs[index] for index in chosen_graphs(source, collection, parts, part, role)]
    return collection


def chosen_graphs(
    source: Source, report: Collection, parts: Sequence[str | None], part: str | None, role: str | None
) -> list[int]:
    """The positions to keep of what ``stream_graphs`` gave, given each graph's part."""
    name = _name_of(source)
    if not any(parts):  # A file named test.jsonl is a test part.
        parts = [part_in(PurePath(name).stem)] * len(parts)
    try:
        choice = choose(parts, part, role)
    except InputError as error:
        raise error.within(name) from None
    report.notices += choice.notices
    return choice.indices


def _name_of(source: Source) -> str:
    return ", ".join(list(source)[:3]) if isinstance(source, Mapping) else str(source)


def stream_graphs(
    source: Source,
    report: Collection,
    progress: Progress = silent,
    *,
    part: str | None = None,
    role: str | None = ALL,
    column: str = "",
) -> Iterator[nx.Graph]:
    """Yield the graphs one at a time, while their problems and notices gather in ``report``.

    The files of other parts are not read. One file may hold several parts, so ``chosen_graphs`` comes next.
    In an edge list, ``column`` says which graph each row belongs to.
    """
    found, told = False, set[str]()
    try:
        for item in _items(source, progress, part, role, column):
            if isinstance(item, InputError):
                report.problems.append(item)
                if len(report.problems) > MOST_PROBLEMS:
                    first = report.problems[0]
                    raise InputError(f"over {MOST_PROBLEMS:,} records cannot be read. The first is {first}")
            elif not isinstance(item, str):
                found = True
                yield item
            elif item not in told:
                told.add(item)
                report.notices.append(item)
        if not found:
            raise (
                report.problems[0]
                if report.problems
                else InputError(" ".join(["it holds no graphs.", *report.notices]).rstrip("."))
            )
    except InputError as error:
        raise error.within(_name_of(source)) from None


def _items(
    source: Source, progress: Progress, part: str | None, role: str | None, column: str
) -> Iterator[Item]:
    opened = open_upload(source) if isinstance(source, Mapping) else open_path(source)
    alone = isinstance(opened, File) and opened.ending != ".zip"
    entries = list(unpacked([opened] if isinstance(opened, File) else opened.files()))
    yield from (entry for entry in entries if isinstance(entry, InputError))
    kinds: dict[File, str] = {}
    others = []
    for file in (entry for entry in entries if isinstance(entry, File)):
        try:
            kind = kind_of(file, alone=alone or (len(entries) == 1 and file.folder.packed))
        except PastLimit:
            raise
        except InputError as error:
            yield error.within(file.source)
            continue
        if kind is None and len(entries) == 1:
            raise unknown_kind(file)
        if kind == "sentences" and file.ending == ".txt":
            yield "This is read as sentences, one a line. For another format, use its ending."
        if kind is None:
            others.append(file.path.name)
        else:
            kinds[file] = kind
    if others:
        names = ", ".join(others[:5]) + ", …" * (len(others) > 5)
        yield f"Passed over {plural(len(others), 'file')} of other kinds: {names}."
    kinds = kinds if alone else _without_companions(kinds)
    lists = {file.path.parent for file, kind in kinds.items() if kind == "cxl"}
    if unlisted := {file for file, kind in kinds.items() if kind == "gxl" and file.path.parent in lists}:
        yield f"Passed over {plural(len(unlisted), 'GXL file')} that no CXL list names."
    kinds = {file: kind for file, kind in kinds.items() if file not in unlisted}
    yield from _read_all(kinds, progress, part, role, column)


def _without_companions(kinds: dict[File, str]) -> dict[File, str]:
    """Leave out the files that are read through another: node tables, listed graphs, a TU set's parts."""
    companions: set[File | None] = set()
    for file, kind in kinds.items():
        if file in companions:
            continue
        if kind == "tu":
            companions |= set(tu.parts_beside(file).values()) - {file}
        elif kind == "csv":
            from core.formats.edge_list import node_table_beside

            companions.add(node_table_beside(file))
        elif kind == "cxl":
            companions.update(map(file.beside, _listed_names(file)))
    return {file: kind for file, kind in kinds.items() if file not in companions}


def _listed_names(file: File) -> list[str]:
    from core.formats.xml_tree import parse_xml

    try:
        names = (element.get("file", "") for element in parse_xml(file.content()).iter())
    except InputError:  # Reading the list will report it.
        return []
    return [name.strip().replace("\\", "/") for name in names if name.strip().lower().endswith(".gxl")]


def _read_all(
    kinds: dict[File, str], progress: Progress, part: str | None, role: str | None, column: str
) -> Iterator[Item]:
    several = len(kinds) > 1
    placed = parts_by_path([file.full_path for file in kinds])
    files = [(file, name, class_folder(path)) for file, (name, path) in zip(kinds, placed, strict=True)]
    by_folder = len({folder for _, name, folder in files if name != OTHER}) > 1
    if any(name for name, _ in placed):
        choice = choose([name for name, _ in placed], part, role)
        yield from choice.notices
        files = [files[index] for index in choice.indices]
    for done, (file, name, folder) in enumerate(files, 1):
        number = 0
        for item in _read_one(file, kinds[file], silent if len(files) > 1 else progress, column):
            if several and isinstance(item, nx.Graph):
                number += 1
                item.graph.setdefault("name", file.path.stem + f" ({number})" * (number > 1))
                item.graph.setdefault("file", str(file.path))
                if name:
                    item.graph["part"] = name
                if by_folder and folder and "class" not in item.graph:
                    item.graph["class"] = folder
                    yield "Graphs without a class take their folder's name as one."
            yield item
        if len(files) > 1:
            progress(done, len(files))


def _read_one(file: File, kind: str, progress: Progress, column: str) -> Iterator[Item]:
    empty = True
    try:
        for item in read_file(file, kind, progress, column):
            file.folder.allowance.require()  # A reader may have taken the refusal for one bad record.
            empty &= isinstance(item, str)
            yield item.within(file.source) if isinstance(item, InputError) else item
        if empty:
            yield InputError("it holds no graphs", source=file.source)
    except PastLimit:
        raise
    except InputError as error:
        yield error.within(file.source)
