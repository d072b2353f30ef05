"""What a grammar declares beside its rules: a distribution of node counts, and numbers on labels."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Literal, get_args

from core.errors import InputError
from core.graphs.hypergraph import composed

Family = Literal["normal", "lognormal"]
FAMILIES: tuple[Family, ...] = get_args(Family)

MOST_NODES = 5_000
"""The largest number of nodes that graphs are counted or drawn by."""

ROUNDING = 1e-12
"""A sum of written weights or shares that is this close to 1 is 1."""

_RESERVED = ("id", "key", "label", "nodes", "source", "target")
_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2
_WIDEST_LOG = 700  # exp overflows at 709.8.
_DEVIATIONS_DRAWN = 9  # No draw lies further from the mean.


@dataclass(frozen=True, init=False)
class Sizes:
    """A ``sizes`` line: first draw a number of nodes, then a graph of that size.

    Parameters
    ----------
    shares : dict of int to float, or pairs
        The share of each node count. The attribute holds them as written, in sorted pairs.
    any : float
        The share of plain draws, which may have any size.

    Examples
    --------
    >>> import core
    >>> core.Sizes({6: 3, 5: 1}).scaled  # These add up to 1.
    Sizes(shares=((5, 0.25), (6, 0.75)), any=0.0)
    """

    shares: tuple[tuple[int, float], ...]
    any: float

    def __init__(self, shares: Mapping[int, float] | Iterable[tuple[int, float]], any: float = 0.0) -> None:
        pairs = sorted(dict(shares).items())
        if not all(0 <= nodes <= MOST_NODES and nodes == int(nodes) for nodes, _ in pairs):
            raise InputError(f"a size is a whole number of nodes, from 0 to {MOST_NODES:,}")
        object.__setattr__(self, "shares", tuple((int(nodes), float(share)) for nodes, share in pairs))
        object.__setattr__(self, "any", float(any))
        if not all(0 <= share < math.inf for share in (any, self.total, *dict(pairs).values())):
            raise InputError("a share must be a finite number, 0 or more")
        if not self.total:
            raise InputError("some size needs a share above 0, as in: sizes 5:0.2 6:0.75 any:0.05")

    @property
    def total(self) -> float:
        return sum(share for _, share in self.shares) + self.any

    @cached_property
    def scaled(self) -> Sizes:
        if abs((total := self.total) - 1) <= ROUNDING:
            return self
        return Sizes({nodes: share / total for nodes, share in self.shares}, self.any / total)

    @cached_property
    def listed(self) -> dict[int, float]:
        """The node counts whose share is above 0, with their scaled shares."""
        return {nodes: share for nodes, share in self.scaled.shares if share}


@dataclass(frozen=True)
class Number:
    """A ``number`` line: each node or edge with a label has a numeric attribute, drawn independently.

    Parameters
    ----------
    label, attribute : str
    family : {"normal", "lognormal"}
    mean, deviation : float
        For a lognormal number, they are those of its natural log.

    Examples
    --------
    >>> import core
    >>> round(core.Number("wire", "amount", "normal", 0, 1).log_density([0.0]), 4)
    -0.9189
    """

    label: str
    attribute: str
    family: Family
    mean: float
    deviation: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", composed(self.label))
        object.__setattr__(self, "attribute", composed(self.attribute))
        if self.family not in FAMILIES:
            raise InputError(f"a number is {' or '.join(FAMILIES)}")
        if self.attribute in _RESERVED:
            raise InputError(f"graph files use “{self.attribute}” themselves, so a number needs another name")
        if not math.isfinite(self.mean) or not 0 < self.deviation < math.inf:
            raise InputError("a number needs a finite mean, and a finite deviation above 0")
        reach = abs(self.mean) + _DEVIATIONS_DRAWN * self.deviation
        if self.family == "lognormal" and reach > _WIDEST_LOG:
            raise InputError(
                "lognormal takes the mean and deviation of the natural log, and these are too large. "
                "For values near 50,000, write lognormal(10.8, 0.3)"
            )

    @property
    def key(self) -> tuple[str, str]:
        return self.label, self.attribute

    def allows(self, value: float) -> bool:
        return value > 0 or self.family == "normal"

    def log_density(self, values: Sequence[float]) -> float:
        """Of all the values together. It is minus infinity if one is impossible."""
        if not all(map(self.allows, values)):
            return -math.inf
        points = self._normal_scale(values)
        squares = sum((z := (point - self.mean) / self.deviation) * z for point in points)
        stretch = sum(points) if self.family == "lognormal" else 0.0
        return -squares / 2 - len(points) * (math.log(self.deviation) + _LOG_ROOT_TWO_PI) - stretch

    def draw(self, stream: random.Random) -> float:
        return self._own_scale(stream.normalvariate(self.mean, self.deviation))

    def quantile(self, share: float) -> float:
        """The value that this share of the draws lie below."""
        return self._own_scale(NormalDist(self.mean, self.deviation).inv_cdf(share))

    def share_below(self, value: float) -> float:
        if not self.allows(value):
            return 0.0
        return NormalDist(self.mean, self.deviation).cdf(self._normal_scale([value])[0])

    def fitted(self, values: Sequence[float]) -> Number:
        """The most likely mean and deviation. Equal values have no such deviation, so it then stays."""
        if not (points := self._normal_scale(values)):
            return self
        if min(points) == max(points):
            return replace(self, mean=points[0])
        mean = math.fsum(point / len(points) for point in points)
        deviation = math.hypot(*(point - mean for point in points)) / math.sqrt(len(points))
        return replace(self, mean=mean, deviation=deviation)

    def _own_scale(self, point: float) -> float:
        return math.exp(point) if self.family == "lognormal" else point

    def _normal_scale(self, values: Sequence[float]) -> list[float]:
        return list(map(math.log if self.family == "lognormal" else float, values))
