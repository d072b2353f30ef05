"""Which attributes a model describes, and their values as rows of sufficient statistics.

Take x with the centre 2 and the scale 4, and a label from (C, O). A node with x = 10 and the label O is

    [1,   1, 2, 4,   0, 1, 0, 0]        a count;  x is given, z, z²;  C, O, other, none

Log densities are linear in such rows, and their sums are all that the M step needs. The models are those of
Torsello and Rossi's slide "Modeling the Attributes", with labels added.
"""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Literal

import numpy as np

Kind = Literal["gaussian", "rectified", "categorical"]
Owner = Literal["node", "edge"]
Label = str | int | float | bool

OTHER, MISSING = "(other)", "(none)"
_FARTHEST = 1e9  # In global deviations. It keeps the square of an outlier finite.


@dataclass(frozen=True)
class AttributeModel:
    """One modelled attribute of nodes or of edges.

    A numeric one has a ``centre`` and a ``scale`` for each dimension (those of the training data), and one
    chance of being ``missing``. A categorical one has two outcomes after its ``labels``: any other label,
    and none.
    """

    owner: Owner
    name: str
    kind: Kind
    labels: tuple[Label, ...] = ()
    centre: tuple[float, ...] = ()
    scale: tuple[float, ...] = ()
    missing: float = 0.0

    @property
    def size(self) -> int:
        """How many dimensions or outcomes it has."""
        return len(self.labels) + 2 if self.kind == "categorical" else len(self.centre)

    @property
    def description(self) -> str:
        if self.kind == "categorical":
            shown = ", ".join(map(str, self.labels[:5])) + (", …" if len(self.labels) > 5 else "")
            return f"categorical ({shown})"
        if self.kind == "rectified":
            return "rectified Gaussian, which also sets the node's presence"
        return f"Gaussian vector of {self.size}" if self.size > 1 else "Gaussian"


def label_key(value: Any) -> str:
    """1, 1.0 and "1" are one label, and so are the two ways to encode an accent."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return unicodedata.normalize("NFC", str(value))


def as_numbers(value: Any) -> tuple[float, ...] | None:
    """A finite number, its text, or a list of those, as a tuple; None for anything else."""
    if type(value) is float:
        return (value,) if math.isfinite(value) else None
    if isinstance(value, np.ndarray):
        value = value.tolist()
    items = value if isinstance(value, list | tuple) else (value,)
    if not items or not all(isinstance(item, Real | str) and not isinstance(item, bool) for item in items):
        return None
    try:
        numbers = tuple(map(float, items))
    except (ValueError, OverflowError):
        return None
    return numbers if all(map(math.isfinite, numbers)) else None


@dataclass(frozen=True)
class Layout:
    """The attributes of nodes, or of edges, side by side.

    A row of features is 1, then for the numeric dimensions "is given", z and z² (z is the standardised
    value), then a 0 or 1 for each categorical outcome. Every log density is linear in that row.
    """

    attributes: tuple[AttributeModel, ...] = ()

    @cached_property
    def numeric(self) -> dict[AttributeModel, slice]:
        """Each numeric attribute's columns among the means and deviations."""
        return _columns([item for item in self.attributes if item.kind != "categorical"])

    @cached_property
    def categorical(self) -> dict[AttributeModel, slice]:
        """Each categorical attribute's columns among the chances."""
        return _columns([item for item in self.attributes if item.kind == "categorical"])

    @cached_property
    def centre(self) -> np.ndarray:
        return np.array([value for item in self.numeric for value in item.centre], float)

    @cached_property
    def scale(self) -> np.ndarray:
        return np.array([value for item in self.numeric for value in item.scale], float)

    @cached_property
    def outcomes(self) -> int:
        return sum(item.size for item in self.categorical)

    @cached_property
    def rectified(self) -> int | None:
        """The numeric column of the rectified attribute, if there is one."""
        return next((at.start for item, at in self.numeric.items() if item.kind == "rectified"), None)

    @cached_property
    def missing_terms(self) -> tuple[float, np.ndarray]:
        """The log chance that every number is missing, and what each given column adds to it."""
        none_given, given = 0.0, np.zeros(len(self.centre))
        for item, columns in self.numeric.items():
            log_missing = math.log(max(item.missing, 1e-300))
            none_given += log_missing
            given[columns.start] = math.log1p(-item.missing) - log_missing
        return none_given, given

    def split(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Views of the "is given", z, z² and outcome columns."""
        d = len(self.centre)
        return (
            features[..., 1 : 1 + d],
            features[..., 1 + d : 1 + 2 * d],
            features[..., 1 + 2 * d : 1 + 3 * d],
            features[..., 1 + 3 * d :],
        )

    def features(self, records: Sequence[Mapping[str, Any]]) -> np.ndarray:
        """A row for each node or edge. A value that its attribute cannot have counts as missing."""
        rows = np.zeros((len(records), 1 + 3 * len(self.centre) + self.outcomes))
        rows[:, 0] = 1
        given, z, squares, outcomes = self.split(rows)
        for item, columns in self.numeric.items():
            size = item.size
            found = (as_numbers(record.get(item.name)) for record in records)
            values = np.array([v if v and len(v) == size else (math.nan,) * size for v in found])
            values = values.reshape(len(records), size)
            usable = values >= (0 if item.kind == "rectified" else -math.inf)
            given[:, columns] = usable
            with np.errstate(over="ignore"):
                standard = np.clip((values - item.centre) / item.scale, -_FARTHEST, _FARTHEST)
            z[:, columns] = np.where(usable, standard, 0)
        squares[:] = z**2
        for item, columns in self.categorical.items():
            index = {label_key(label): position for position, label in enumerate(item.labels)}
            labels = (record.get(item.name) for record in records)
            picked = [len(index) + 1 if v is None else index.get(label_key(v), len(index)) for v in labels]
            outcomes[np.arange(len(records)), columns.start + np.array(picked, int)] = 1
        return rows


def _columns(attributes: Sequence[AttributeModel]) -> dict[AttributeModel, slice]:
    columns, start = {}, 0
    for item in attributes:
        columns[item] = slice(start, start + item.size)
        start += item.size
    return columns


@dataclass(frozen=True)
class Schema:
    """All the attributes that a model describes. It ignores any others.

    A ``multigraph`` model describes loops and parallel edges too.
    """

    attributes: tuple[AttributeModel, ...] = ()
    directed: bool = False
    multigraph: bool = False

    @cached_property
    def nodes(self) -> Layout:
        return Layout(tuple(item for item in self.attributes if item.owner == "node"))

    @cached_property
    def edges(self) -> Layout:
        return Layout(tuple(item for item in self.attributes if item.owner == "edge"))
