"""Changes to a graph in node-link form. Each returns a new record and leaves the given one alone."""

from typing import Any

Record = dict[str, Any]
"""A graph as ``networkx.node_link_data`` gives it. Records are far cheaper to make than NetworkX graphs."""


def _ends(edge: Record, directed: bool) -> object:
    ends = repr(edge["source"]), repr(edge["target"])  # JSON turns tuple ids into lists, which have no hash.
    return ends if directed else frozenset(ends)


def _without_key(edge: Record) -> Record:
    return {name: value for name, value in edge.items() if name != "key"}


def has_parallel_edges(record: Record) -> bool:
    edges = record["edges"]
    return record["multigraph"] and len({_ends(edge, record["directed"]) for edge in edges}) < len(edges)


def has_loops(record: Record) -> bool:
    return any(edge["source"] == edge["target"] for edge in record["edges"])


def undirected(record: Record) -> Record:
    """Forget directions and keep every edge, so that two opposite edges become parallel."""
    if not record["directed"]:
        return record
    edges = list(map(_without_key, record["edges"])) if record["multigraph"] else record["edges"]
    result = record | {"directed": False, "multigraph": True, "edges": edges}
    return result | {"multigraph": has_parallel_edges(result)}


def simple(record: Record) -> Record:
    """Drop loops, and keep the first of each set of parallel edges."""
    kept: dict[object, Record] = {}
    for edge in record["edges"]:
        if edge["source"] != edge["target"]:
            kept.setdefault(
                _ends(edge, record["directed"]), _without_key(edge) if record["multigraph"] else edge
            )
    return record | {"multigraph": False, "edges": list(kept.values())}


def node_names(record: Record) -> dict[str, str]:
    """Each node's id as text, by the id's ``repr``. Where two would read alike, all are numbered instead."""
    names = {repr(node["id"]): str(node["id"]).strip() for node in record["nodes"]}
    if len(set(names.values())) < len(names):
        return {node: str(position) for position, node in enumerate(names)}
    return names
