"""What every reader yields, and the steps that they share."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias

import networkx as nx

from core import limits
from core.errors import InputError
from core.formats.node_link import graph_from_record

Item: TypeAlias = nx.Graph | InputError | str
"""A graph, the reason why one record cannot be read, or a notice."""

_LINE_END = re.compile(r"\r\n?|\n")


class RejectedMolecule(InputError):
    """A molecule that RDKit does not accept. Most real sets hold a few."""


def lines_of(text: str) -> list[str]:
    """Unlike ``str.splitlines``, this counts lines as an editor does."""
    return _LINE_END.split(text)


def attempt(
    read: Callable[..., nx.Graph], *arguments: Any, place: str | None = None, line: int | None = None
) -> Item:
    """Read one record, or give its error this place."""
    try:
        return read(*arguments)
    except InputError as error:
        error.place, error.line = error.place or place, error.line or line
        return error.with_traceback(None)


@contextmanager
def library_errors(format_name: str) -> Iterator[None]:
    """Around a call into another project's parser, which meets bad input with errors of any type."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        detail = f"unexpected {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"this is not valid {format_name} ({detail[:200]})") from None


def check_size(nodes: int, edges: int) -> None:
    for count, limit, noun in ((nodes, limits.GRAPH_NODES, "nodes"), (edges, limits.GRAPH_EDGES, "edges")):
        if count > limit:
            raise InputError(f"this graph is past the limit of {limit:,} {noun}")


def assemble(
    nodes: Iterable[tuple[Any, Mapping[str, Any]]],
    edges: Iterable[tuple[Any, Any, Mapping[str, Any]]],
    *,
    directed: bool,
    about: Mapping[str, Any],
) -> nx.Graph:
    """Build and check a graph. It is a multigraph only if it has parallel edges."""
    return graph_from_record(
        {
            "directed": directed,
            "multigraph": False,
            "graph": _storable(about),
            "nodes": [_storable(data, "id") | {"id": name} for name, data in nodes],
            "edges": [
                _storable(data, "source", "target", "key") | {"source": source, "target": target}
                for source, target, data in edges
            ],
        }
    )


def _storable(attributes: Mapping[str, Any], *reserved: str) -> dict[str, Any]:
    """Leave out missing values, and rename attributes whose names the node-link form needs for itself."""
    return {
        f"{name}_attribute" if name in reserved else name: value
        for name, value in attributes.items()
        if value is not None and value != "" and not (isinstance(value, float) and not math.isfinite(value))
    }


def one_direction(directions: set[bool], default: bool) -> bool:
    """Whether a graph is directed, given what its edges say."""
    if len(directions) > 1:
        raise InputError("this graph mixes directed and undirected edges")
    return next(iter(directions), default)


def is_symmetric(edges: Iterable[tuple[Any, Any, Mapping[str, Any]]]) -> bool:
    """Whether every edge is also listed the other way round, with the same attributes."""
    listed = Counter((source, target, repr(data)) for source, target, data in edges)
    return all(listed[target, source, data] == count for (source, target, data), count in listed.items())


def drop_labels_that_are_ids(graph: nx.Graph) -> None:
    """GML and GEXF writers give an unlabelled node its id as a label."""
    if all(str(label) == str(node) for node, label in graph.nodes(data="label")):
        for _, data in graph.nodes(data=True):
            data.pop("label", None)
