"""Chooses an attribute model for each attribute in the data, or a reason to leave it out."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from core.errors import InputError
from core.mixture.attributes import MISSING, OTHER, AttributeModel, Kind, Label, Schema, label_key
from core.mixture.data.batch import form_of
from core.mixture.data.columns import AttributeValues, columns_of
from core.mixture.data.strays import Stray, stray_notices, strays_in, without

OVERRIDES = ("gaussian", "rectified", "categorical", "ignore")
MOST_LABELS = 100
_FEW_VALUES = 12
_ROUNDING = 8  # Numbers that differ by no more steps of a float than this are one constant.
_COORDINATES = {"x", "y", "z"}
_IDENTIFIERS = {"id", "name", "index", "idx", "uid", "uuid", "key"}


@dataclass(frozen=True)
class AttributeNote:
    """What was decided about one attribute. ``kind`` is one of ``OVERRIDES``."""

    key: str
    kind: str
    description: str


@dataclass(frozen=True)
class AttributeChoice:
    """The ``schema`` to learn with, and a note for every attribute seen, keyed like ``node.x``.

    ``graphs`` are those that were given, without their stray values.
    """

    schema: Schema
    notes: tuple[AttributeNote, ...]
    notices: tuple[str, ...]
    graphs: Sequence[nx.Graph]


def choose_attributes(
    graphs: Sequence[nx.Graph],
    *,
    overrides: Mapping[str, str] | None = None,
    positions: Sequence[int] | None = None,
) -> AttributeChoice:
    """Decide how to model each node and edge attribute.

    ``overrides`` maps ``"node.NAME"``, ``"edge.NAME"`` or a bare name to one of ``OVERRIDES``. If the graphs
    are only part of a collection, notices name them by their ``positions`` in it.
    """
    columns, classes = columns_of(graphs), [graph.graph.get("class") for graph in graphs]
    forced = _resolve(overrides or {}, columns)
    strays = [stray for column in columns for stray in _modelled_strays(column, forced, classes)]
    notes, notices = [], stray_notices(graphs, strays, positions)
    if strays:
        graphs = without(graphs, strays)
        order = [column.key for column in columns]
        columns = sorted(columns_of(graphs), key=lambda column: order.index(column.key))
    kept: list[tuple[AttributeValues, AttributeModel]] = []
    for column in columns:
        key = column.key
        kind = forced.get(key) or _natural_kind(column)
        reason = None if key in forced else _reason_to_leave_out(column, kind, classes, kept)
        if reason:
            notices.append(f"The {column.owner} attribute {column.name!r} is left out: {reason}.")
        if reason or kind == "ignore":
            notes.append(AttributeNote(key, "ignore", f"left out: {reason or 'as asked'}"))
            continue
        if kind == "rectified" and key not in forced and "rectified" in forced.values():
            kind = "gaussian"
        kept.append((column, _attribute(column, kind)))
        notes.append(AttributeNote(key, kind, kept[-1][1].description))
    if any(graph.graph.get("hyperedges") for graph in graphs):
        notices.append("Hyperedges are left out: a mixture describes nodes and pairs of nodes.")
    schema = Schema(tuple(item for _, item in kept), **form_of(graphs))
    return AttributeChoice(schema, tuple(notes), tuple(notices), graphs)


def _modelled_strays(
    column: AttributeValues, forced: Mapping[str, str], classes: Sequence[Any]
) -> list[Stray]:
    kind = forced.get(column.key) or _natural_kind(column)
    strays = [] if kind in ("categorical", "ignore") else strays_in(column, classes)
    left_out = strays and column.key not in forced and _reason_to_leave_out(column, kind, classes, ())
    return [] if left_out else strays


def _resolve(overrides: Mapping[str, str], columns: Sequence[AttributeValues]) -> dict[str, str]:
    keys = {column.key: column.name for column in columns}
    forced: dict[str, str] = {}
    for wanted, kind in overrides.items():
        if kind not in OVERRIDES:
            raise InputError(f"{kind!r} is not an attribute model; choose from {', '.join(OVERRIDES)}")
        found = [key for key, name in keys.items() if wanted in (key, name)]
        if not found:
            raise InputError(
                f"the graphs have no attribute {wanted!r}; they have {', '.join(keys) or 'none'}"
            )
        forced |= dict.fromkeys(found, kind)
    rectified = [key for key, kind in forced.items() if kind == "rectified"]
    if len(rectified) > 1 or any(key.startswith("edge.") for key in rectified):
        raise InputError("only one attribute, of nodes, can be rectified, since it sets their presence")
    return forced


def _natural_kind(column: AttributeValues) -> str:
    numbers = column.numbers
    if numbers is None:
        return "categorical"
    if column.name in _COORDINATES:
        return "gaussian"
    distinct = len(set(numbers[:, 0].tolist())) if numbers.shape[1] == 1 else math.inf
    are_codes = distinct <= _FEW_VALUES and (column.is_whole or len(numbers) >= 10 * distinct)
    if are_codes or (column.name == "label" and column.is_whole):
        return "categorical"
    is_weight = (column.owner, column.name) == ("node", "weight") and _can_be_rectified(numbers)
    # Weights that stay far from 0 do not fade away, so they cannot say whether a node is present.
    return "rectified" if is_weight and numbers.min() <= 2 * numbers.std() else "gaussian"


def _can_be_rectified(numbers: np.ndarray) -> bool:
    return numbers.shape[1] == 1 and numbers.min() >= 0


def _reason_to_leave_out(
    column: AttributeValues,
    kind: str,
    classes: Sequence[Any],
    kept: Sequence[tuple[AttributeValues, AttributeModel]],
) -> str | None:
    if _gives_class_away(column, classes):
        return "it gives the class away"
    if _is_identifier(column):
        return "it looks like an identifier"
    if kind == "categorical" and any(isinstance(value, dict | list | tuple) for value in column.values):
        return "its values are neither labels nor numbers"
    if kind != "categorical" and not column.is_whole:
        return None
    for other, attribute in kept:
        if attribute.kind == "categorical" and (other.owner, other.holders) == (column.owner, column.holders):
            pairs = set(zip(column.keys, other.keys, strict=True))
            if 2 < len(pairs) == len(set(column.keys)) == len(set(other.keys)):
                return f"it repeats {other.name!r}"
    return None


def _gives_class_away(column: AttributeValues, classes: Sequence[Any]) -> bool:
    """It has one value throughout each graph, and no value occurs in two classes."""
    if column.name.lower() == "class":
        return True
    seen: dict[str, str] = {}
    for position, values in column.by_graph.items():
        key, name = label_key(values[0]), label_key(classes[position])
        if seen.setdefault(key, name) != name or any(label_key(value) != key for value in values):
            return False
    return len(set(seen.values())) > 1 and len(column.values) > len(column.by_graph)


def _is_identifier(column: AttributeValues) -> bool:
    if column.name in _COORDINATES or (column.numbers is not None and not column.is_whole):
        return False
    count, distinct = len(column.keys), len(set(column.keys))
    groups = list(column.by_graph.values())
    never_repeats = all(len(set(map(label_key, values))) == len(values) for values in groups)
    if 10 <= len(groups) == distinct < count and all(len(set(map(label_key, v))) == 1 for v in groups):
        return True  # It names the graph.
    name = column.name.lower()
    if never_repeats and (name in _IDENTIFIERS or name.endswith("_id")):
        return True
    if column.numbers is None:
        return distinct > max(20, count / 2)
    if not never_repeats or len(column.numbers) < count or count < 3 * len(groups):
        return False
    runs = np.split(column.numbers, np.cumsum([len(values) for values in groups])[:-1])
    are_serial = distinct == count > 200 and np.ptp(column.numbers) < 10 * count
    return are_serial or all(np.ptp(run) == len(run) - 1 for run in runs)


def _attribute(column: AttributeValues, kind: str) -> AttributeModel:
    if kind == "categorical":
        spelling = dict(zip(column.keys, column.values, strict=True))
        counts = Counter(key for key in column.keys if key not in (OTHER, MISSING))
        commonest = sorted(key for key, _ in counts.most_common(MOST_LABELS))
        labels = tuple(as_label(spelling[key]) for key in commonest)
        return AttributeModel(column.owner, column.name, "categorical", labels)
    numbers = column.numbers
    if numbers is None or (kind == "rectified" and not _can_be_rectified(numbers)):
        need = "single numbers, 0 or more" if kind == "rectified" else "numbers"
        raise InputError(f"the {column.owner} attribute {column.name!r} cannot be {kind}: that needs {need}")
    offsets = numbers - numbers[0]  # Sums of timestamps would round their spread away.
    centre, spread = numbers[0] + offsets.mean(0), offsets.std(0)
    varies = np.ptp(offsets, axis=0) > _ROUNDING * np.spacing(abs(centre)) + 1e-100
    scale = np.where(varies, spread, np.maximum(abs(centre), 1.0))
    missing = (column.possible - len(numbers) + 0.5) / (column.possible + 1)
    numeric: Kind = "rectified" if kind == "rectified" else "gaussian"
    return AttributeModel(
        column.owner, column.name, numeric, (), tuple(centre.tolist()), tuple(scale.tolist()), missing
    )


def as_label(value: Any) -> Label:
    """A label or class as a value that JSON can hold."""
    value = value.item() if isinstance(value, np.generic) else value
    plain = isinstance(value, str | int) or (isinstance(value, float) and np.isfinite(value))
    return value if plain else str(value)
