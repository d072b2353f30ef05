"""Follows a recipe for a whole collection, in the same way for Python, ``convert`` and the Data page."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import networkx as nx

from core.errors import InputError
from core.formats.jsonl import record_to_line
from core.formats.node_link import graph_from_record, graph_to_record
from core.formats.parts import OTHER, TRAIN, VALIDATION, divided, part_of, roles_among
from core.graphs.conversions import Record
from core.graphs.recipe import Changer, Recipe
from core.graphs.selection import split

if TYPE_CHECKING:
    from core.graphs.catalogue import Catalogue

NONE_PASSES = "no graph passes this filter"


def selected(catalogue: "Catalogue", recipe: Recipe) -> dict[str, list[int]]:
    """The graphs that pass the filter, by part. Only training graphs are ever held out."""
    columns = zip(catalogue.of_graphs("part"), catalogue.of_graphs("split"), strict=True)
    parts = [part_of({"part": part} if part else {"split": other}) for part, other in columns]
    passing = set(recipe.passing(catalogue))
    members = {
        name: [index for index in indices if index in passing]
        for name, indices in (divided(parts) or {TRAIN: list(range(len(parts)))}).items()
    }
    if recipe.held_out:
        if TRAIN not in members:
            raise InputError(f"there is no {TRAIN} part to hold graphs out of")
        classes, training = catalogue.of_graphs("class"), members[TRAIN]
        kept, held = split([classes[index] for index in training], recipe.held_out / 100, seed=recipe.seed)
        members[TRAIN] = [training[at] for at in kept]
        members[VALIDATION] = sorted(members.get(VALIDATION, []) + [training[at] for at in held])
    return members


def prepared(records: Iterable[Record], recipe: Recipe) -> Iterator[Record]:
    """The graphs that the recipe leaves, in order. If it holds some out, each graph has its part."""
    changer = Changer(recipe.changes)
    if not recipe.selects:
        yield from changer.changed(records)
        changer.finish()
        return
    from core.graphs.catalogue import Cataloguer

    lines, cataloguer = [], Cataloguer()
    for record in changer.changed(records):
        lines.append(record_to_line(record))  # Lines take a tenth of the memory.
        cataloguer.add(record)
    changer.finish()
    members = selected(cataloguer.catalogue(), recipe)
    if not any(members.values()):
        raise InputError(NONE_PASSES)
    for index, part in sorted((index, part) for part, indices in members.items() for index in indices):
        record = json.loads(lines[index])
        if recipe.held_out:
            record["graph"]["part"] = part
        yield record


def prepare_graphs(graphs: Iterable[nx.Graph], **recipe: Any) -> tuple[list[nx.Graph], list[nx.Graph]]:
    """Choose labels and classes, convert, filter and hold out, as the Data page does.

    Parameters
    ----------
    graphs : iterable of NetworkX graphs
        They are left as they are.
    **recipe
        Any of the options below.
    graph : str
        An edge attribute. Each of its values becomes a graph.
    node_label, edge_label, graph_class : str
        The attribute to move to ``label`` or ``class``, or "" to drop what is there. The node label "id"
        is the nodes' own names. The class may be an attribute on which a graph's edges agree.
    undirected, simple : bool
        Forget directions. Drop loops, and keep the first of parallel edges.
    least_nodes, most_nodes, classes, label, name
        Keep only graphs of these sizes and classes, that have this label, and whose name holds this text.
    held_out : float
        The percentage of each class's training graphs to hold out.
    seed : int

    Returns
    -------
    training, held_out : lists of NetworkX graphs
        Of a collection in parts, these are the training part and the test part. With ``held_out``, or
        without a test part, the second is the validation part, which the graphs held out have joined.

    Examples
    --------
    >>> import core
    >>> molecules = core.read_graphs(core.example_path("molecules.jsonl"))[:50]
    >>> training, held_out = core.prepare_graphs(molecules, edge_label="", held_out=20)
    >>> len(training), len(held_out)
    (40, 10)
    """
    known = [field.name for field in fields(Recipe)]
    if unknown := recipe.keys() - known:
        raise InputError(f"{min(unknown)!r} is not an option; the options are {', '.join(known)}")
    chosen, records = Recipe(**recipe), list(map(graph_to_record, graphs))
    given = divided([part_of(record["graph"]) for record in records])
    result = list(map(graph_from_record, prepared(records, chosen)))
    parts = [part_of(graph.graph) or OTHER for graph in result]
    if chosen.held_out:
        used, held = TRAIN, VALIDATION
    elif names := given or divided(parts):
        used, held = roles_among(names)
    else:
        return result, []
    training, held_out = (
        [g for g, part in zip(result, parts, strict=True) if part == n] for n in (used, held)
    )
    return training, held_out
