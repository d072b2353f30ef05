"""Mixture files: the JSON form of a ``MixtureModel``. docs/mixtures.md describes it."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from core import limits
from core.errors import InputError
from core.files import PathLike, parse_json, read_text, write_text
from core.formats.foreign_grammars import refuse_fggs
from core.mixture.attributes import MISSING, OTHER, AttributeModel, Kind, Layout, Owner, Schema, label_key
from core.mixture.model import (
    MOST_PARAMETERS,
    Component,
    Distributions,
    Mixture,
    MixtureModel,
    parameters_in,
    slots,
    tied_presence,
)
from core.notices import notice

FORMAT, VERSION = "graftwork-mixture", 2
MOST_MODEL_NODES = 500
_FORM = ("directed", "multigraph")

Record = dict[str, Any]


def read_mixture(path: PathLike) -> MixtureModel:
    """Read a mixture file (.json), with one mixture or one for each class.

    Parameters
    ----------
    path : str or Path

    Returns
    -------
    MixtureModel

    Examples
    --------
    >>> import core
    >>> core.read_mixture(core.example_path("mixtures/planted.json")).mixture().component_sizes
    [5, 6, 7]
    """
    try:
        return mixture_from_text(read_text(path))
    except InputError as error:
        raise error.within(path) from None


def write_mixture(model: MixtureModel, path: PathLike) -> None:
    """Write a mixture file at full precision. An earlier file stays whole if that fails.

    Parameters
    ----------
    model : MixtureModel
    path : str or Path

    Examples
    --------
    >>> import core, tempfile
    >>> model = core.read_mixture(core.example_path("mixtures/planted.json"))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     core.write_mixture(model, f"{folder}/copy.json")
    ...     core.read_mixture(f"{folder}/copy.json").mixture().component_sizes
    [5, 6, 7]
    """
    text = mixture_to_text(model)
    if len(text) > limits.FILE_BYTES:
        raise InputError(
            f"the file would pass the limit of {limits.FILE_BYTES // 2**20} MB", source=str(path)
        )
    write_text(path, text)


def mixture_to_text(model: MixtureModel) -> str:
    """A model of simple undirected graphs is written as version 1, which every release reads."""
    form = {key: True for key in _FORM if getattr(model.schema, key)}
    record: Record = {"format": FORMAT, "version": VERSION if form else 1, **form}
    if model.interrupted:
        record["interrupted"] = True
    if model.schema.attributes:
        record["attributes"] = [_attribute_record(item) for item in model.schema.attributes]
    records = [[_component_record(c, model.schema) for c in mixture.components] for mixture in model.mixtures]
    if model.classes:
        record["classes"] = [
            {"class": mixture.class_name, "prior": mixture.prior, "components": components}
            for mixture, components in zip(model.mixtures, records, strict=True)
        ]
    else:
        record["components"] = records[0]
    return json.dumps(record, allow_nan=False, separators=(",", ":")) + "\n"


def _attribute_record(item: AttributeModel) -> Record:
    record: Record = {"on": item.owner, "name": item.name, "kind": item.kind}
    if item.kind == "categorical":
        return record | {"labels": item.labels}
    return record | {"centre": item.centre, "scale": item.scale, "missing": item.missing}


def _component_record(component: Component, schema: Schema) -> Record:
    def attributes(layout: Layout, values: Distributions, key: str = "attributes") -> Record:
        return {key: values.describe(layout)} if layout.attributes else {}

    def repeat(i: int, j: int) -> Record:
        return {} if component.edge_repeat is None else {"repeat": float(component.edge_repeat[i, j])}

    m, presence, edge_presence = component.size, component.presence.tolist(), component.edge_presence.tolist()
    nodes = [
        {"id": component.node_ids[i], "presence": presence[i]} | attributes(schema.nodes, component.nodes[i])
        for i in range(m)
    ]
    values = np.concatenate(
        [component.edges.mean, component.edges.deviation, component.edges.chances], axis=-1
    )
    own = (values != values[m, m]).any(-1)
    edges = [
        {"source": i, "target": j, "presence": edge_presence[i][j]}
        | repeat(i, j)
        | (attributes(schema.edges, component.edges[i, j]) if own[i, j] else {})
        for i, j in np.argwhere(slots(schema, m) & ((component.edge_presence > 0) | own)).tolist()
    ]
    external = {"node": presence[m], "edge": edge_presence[m][m]} | repeat(m, m)
    if schema.multigraph:
        external["loop"] = component.external_loop
    external |= attributes(schema.nodes, component.nodes[m], "node_attributes")
    external |= attributes(schema.edges, component.edges[m, m], "edge_attributes")
    return {
        "id": component.id,
        "weight": component.weight,
        "nodes": nodes,
        "edges": edges,
        "external": external,
    } | ({"learned_from": component.learned_from} if component.learned_from else {})


def mixture_from_text(text: str) -> MixtureModel:
    record = parse_json(text)
    refuse_fggs(record)
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise InputError(f'this is not a mixture file, which has "format": "{FORMAT}"')
    version = _number(record, "version", 1, math.inf)
    if version > VERSION:
        raise InputError(
            f"this file has version {version:g}; update Graftwork, which reads up to version {VERSION}"
        )
    schema = replace(_schema(record), **_form(record, version))
    if "classes" not in record:
        _require_room(schema, [record])
        return MixtureModel((_mixture(record, schema),))
    entries, mixtures = _objects(record, "classes"), []
    _require_room(schema, entries)
    for number, entry in enumerate(entries, 1):
        with _at(f"class {number}"):
            if not isinstance(entry.get("class"), str | int | float):
                raise InputError('it needs a "class" name')
            prior = _number(entry, "prior", 0, 1e100, 1.0)
            mixtures.append(replace(_mixture(entry, schema), class_name=entry["class"], prior=prior))
    if len({label_key(mixture.class_name) for mixture in mixtures}) < len(mixtures):
        raise InputError("two classes have the same name")
    priors = _shares([mixture.prior for mixture in mixtures], "classes' priors")
    weighted = tuple(replace(item, prior=p) for item, p in zip(mixtures, priors, strict=True))
    return MixtureModel(weighted, record.get("interrupted") is True)


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.place = f"{place}, {error.place}" if error.place else place
        raise


def _objects(record: Record, key: str, *, optional: bool = False) -> list[Record]:
    items = record.get(key, [] if optional else None)
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InputError(f'"{key}" must be a list of objects')
    return items


def _object(record: Record, key: str, default: Record | None = None) -> Record:
    if not isinstance(value := record.get(key, default), dict):
        raise InputError(f'"{key}" must be an object' if key in record else f'"{key}" is missing')
    return value


def _number(record: Record, key: str, least: float, most: float, default: float | None = None) -> float:
    value: Any = record.get(key, default)
    if type(value) not in (int, float) or not least <= value <= min(most, 1e300):
        bounds = (
            f" from {least:g} to {most:g}" if most < 1e100 else "" if least < 0 else f", {least:g} or more"
        )
        found = f", not {json.dumps(value)[:40]}" if key in record else ", and is missing"
        raise InputError(f'"{key}" must be a number{bounds}{found}')
    return float(value)


def _numbers(record: Record, key: str, size: int | None = None, least: float = -1e150) -> list[float]:
    values = record[key] if isinstance(record.get(key), list) else [record.get(key)]
    if len(values) != (size or len(values) or 1):
        raise InputError(f'"{key}" must have {size or "some"} numbers')
    return [_number({key: value}, key, least, 1e150) for value in values]


def _shares(values: list[float], what: str) -> list[float]:
    total = math.fsum(values)
    if total == 0:
        raise InputError(f"the {what} add up to 0")
    return values if abs(total - 1) < 1e-12 else [value / total for value in values]


def _form(record: Record, version: float) -> Record:
    form = {key: record[key] for key in _FORM if key in record}
    if version < 2:
        notice(*(f'"{key}" has no effect in a mixture file of version 1.' for key in form if form[key]))
        return {}
    for key, value in form.items():
        if not isinstance(value, bool):
            raise InputError(f'"{key}" must be true or false')
    return form


def _schema(record: Record) -> Schema:
    attributes = []
    for number, entry in enumerate(_objects(record, "attributes", optional=True), 1):
        with _at(f"attribute {number}"):
            attributes.append(_attribute(entry))
    if len({(item.owner, item.name) for item in attributes}) < len(attributes):
        raise InputError("an attribute is listed twice")
    if [(item.owner, item.size) for item in attributes if item.kind == "rectified"] not in (
        [],
        [("node", 1)],
    ):
        raise InputError("only one attribute, a single number on nodes, can be rectified")
    return Schema(tuple(attributes))


def _attribute(entry: Record) -> AttributeModel:
    owner, name, kind = entry.get("on"), entry.get("name"), entry.get("kind")
    if owner not in get_args(Owner) or not isinstance(name, str) or kind not in get_args(Kind):
        raise InputError(f'it needs "on" (node or edge), a "name" and a "kind" ({", ".join(get_args(Kind))})')
    if kind == "categorical":
        labels = entry.get("labels")
        if not isinstance(labels, list) or not all(isinstance(label, str | int | float) for label in labels):
            raise InputError('"labels" must be a list of strings or numbers')
        if len({*map(label_key, labels), OTHER, MISSING}) < len(labels) + 2:
            raise InputError(f'"labels" must differ from each other, and from "{OTHER}" and "{MISSING}"')
        return AttributeModel(entry["on"], name, "categorical", tuple(labels))
    centre = _numbers({"centre": 0} | entry, "centre")
    scale = _numbers({"scale": [1] * len(centre)} | entry, "scale", len(centre), 1e-150)
    missing = _number(entry, "missing", 0, 1 - 1e-12, 0.0)
    return AttributeModel(entry["on"], name, entry["kind"], (), tuple(centre), tuple(scale), missing)


def _require_room(schema: Schema, mixtures: list[Record]) -> None:
    components = [entry for mixture in mixtures for entry in _objects(mixture, "components")]
    sizes = [len(entry["nodes"]) for entry in components if isinstance(entry.get("nodes"), list)]
    if max(sizes, default=0) > MOST_MODEL_NODES:
        raise InputError(f"a component has more nodes than the limit of {MOST_MODEL_NODES}")
    if parameters_in(schema, sizes) > MOST_PARAMETERS:
        raise InputError(f"the model has more parameters than the limit of {MOST_PARAMETERS:,}")


def _mixture(record: Record, schema: Schema) -> Mixture:
    components = []
    for position, entry in enumerate(_objects(record, "components")):
        with _at(f"component {position + 1}"):
            components.append(_component(entry, schema))
    if not components:
        raise InputError('"components" is empty')
    weights = _shares([component.weight for component in components], "components' weights")
    parts = zip(components, weights, _ids(record["components"]), strict=True)
    return Mixture(schema, tuple(replace(item, weight=weight, id=id) for item, weight, id in parts))


def _ids(entries: list[Record]) -> tuple[int, ...]:
    """Ids only let plots follow a node or component, so positions replace any that are unusable."""
    ids = dict.fromkeys(entry["id"] for entry in entries if type(entry.get("id")) is int)
    return tuple(ids if len(ids) == len(entries) else range(len(entries)))


def _component(record: Record, schema: Schema) -> Component:
    entries, external = _objects(record, "nodes"), _object(record, "external")
    m = len(entries)
    with _at("external"):
        presence = np.full(m + 1, _number(external, "node", 0, 1))
        if presence[m] == 1:
            raise InputError('"node" must be below 1, or graphs would never end')
        edge_presence = np.zeros((m + 1, m + 1))
        edge_presence[m] = edge_presence[:, m] = _number(external, "edge", 0, 1)
        repeats = np.full((m + 1, m + 1), _repeat(external, schema, 0.0))
        loop = _number(external, "loop", 0, 1, 0.0) if _describes(external, "loop", schema) else 0.0
        nodes = _distributions(schema.nodes, external, "node_attributes")[None][np.zeros(m + 1, int)]
        edges = _distributions(schema.edges, external, "edge_attributes")[None][np.zeros((m + 1, m + 1), int)]
    for i, entry in enumerate(entries):
        with _at(f"node {i}"):
            presence[i] = _number(entry, "presence", 0, 1, None if schema.nodes.rectified is None else 0)
            if "attributes" in entry:
                nodes.assign(i, _distributions(schema.nodes, entry, "attributes"))
    listed = set()
    for number, entry in enumerate(_objects(record, "edges", optional=True), 1):
        with _at(f"edge {number}"):
            i, j = _pair(entry, m, schema)
            if (i, j) in listed:
                raise InputError(f"the pair of nodes {i} and {j} is listed twice")
            listed.add((i, j))
            cells = (i, j) if schema.directed else ([i, j], [j, i])
            edge_presence[cells] = _number(entry, "presence", 0, 1)
            repeats[cells] = _repeat(entry, schema, repeats[m, m].item())
            if "attributes" in entry:
                edges.assign(cells, _distributions(schema.edges, entry, "attributes"))
    weight, presence = _number(record, "weight", 0, 1e100, 1.0), tied_presence(schema.nodes, nodes, presence)
    simple = Component(weight, presence, edge_presence, nodes, edges, 0, _ids(entries))
    simple = replace(simple, learned_from=_learned_from(record))
    return replace(simple, edge_repeat=repeats, external_loop=loop) if schema.multigraph else simple


def _learned_from(record: Record) -> tuple[tuple[str, float], ...]:
    pairs = record.get("learned_from", [])
    if not isinstance(pairs, list) or not all(
        isinstance(pair, list) and len(pair) == 2 and isinstance(pair[0], str) for pair in pairs
    ):
        raise InputError('"learned_from" must be a list of pairs: a fingerprint and a share')
    return tuple((graph, _number({"share": share}, "share", 0, 1)) for graph, share in pairs)


def _describes(record: Record, key: str, schema: Schema) -> bool:
    """Whether the record has this field of multigraphs, and the model can use it."""
    if record.get(key) and not schema.multigraph:
        notice(f'"{key}" has no effect unless the mixture file has "version": 2 and "multigraph": true.')
    return key in record and schema.multigraph


def _repeat(record: Record, schema: Schema, default: float) -> float:
    repeat = _number(record, "repeat", 0, 1) if _describes(record, "repeat", schema) else default
    if repeat == 1:
        raise InputError('"repeat" must be below 1, or graphs would never end')
    return repeat


def _pair(entry: Record, m: int, schema: Schema) -> list[int]:
    if not all(
        type(entry.get(end)) in (int, float) and entry[end] in range(m) for end in ("source", "target")
    ):
        raise InputError(f'"source" and "target" must be positions in "nodes", from 0 to {m - 1}')
    ends = [int(entry["source"]), int(entry["target"])]
    if ends[0] == ends[1] and not schema.multigraph:
        raise InputError(
            '"source" and "target" must be two different positions; '
            'a loop needs "version": 2 and "multigraph": true'
        )
    return ends if schema.directed else sorted(ends)


def _distributions(layout: Layout, record: Record, key: str) -> Distributions:
    described = _object(record, key, None if layout.attributes else {})
    if unknown := described.keys() - {item.name for item in layout.attributes}:
        raise InputError(f'{min(unknown)!r} is not declared in the file\'s "attributes"')
    mean, deviation, chances = [], [], []
    for item in layout.numeric:
        mean += _numbers(_object(described, item.name), "mean", item.size)
        deviation += _numbers(described[item.name], "deviation", item.size, 0)
    for item in layout.categorical:
        given = {label_key(label): chance for label, chance in _object(described, item.name).items()}
        names = [*map(label_key, item.labels), OTHER, MISSING]
        if unknown := given.keys() - set(names):
            raise InputError(f"{min(unknown)!r} is not among the labels of {item.name!r}")
        chances += _shares([_number(given, name, 0, 1, 0.0) for name in names], f"chances of {item.name!r}")
    values = Distributions(np.array(mean, float), np.array(deviation, float), np.array(chances, float))
    values.require_sound(layout)
    return values
