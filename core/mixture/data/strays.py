"""Stray values: numbers so far from all the others that they are treated as missing.

A Gaussian has no room for one. A single −9999 among coordinates from 0 to 3 would set the attribute's scale,
and so blur all the rest. Walk outward from the median of the different values

    0.1  0.9  1.4  1.5  2.2  2.9  −9999        at the distances  0, 0.5, 0.8, 1.3, 1.5, 10,000

until the distance jumps manyfold. What lies beyond the jump is stray, unless it is a population of its own,
such as the values of one class. A long tail has no such jump, and is kept.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from core.errors import InputError
from core.mixture.attributes import Layout, Owner, Schema, label_key
from core.mixture.data.batch import place_of
from core.mixture.data.columns import AttributeValues, Holder, records
from core.mixture.model import Distributions, Mixture
from core.notices import notice
from core.numbers import plural

_JUMP = 5.0
_POPULATION = 0.05  # Varied values that are this share of an attribute's are no accident.
_REACH = 30.0  # In deviations. No Gaussian says anything about a value that is farther from it.
_MOST_NAMED = 3
_FEWEST_TO_REFUSE = 10


class Stray(NamedTuple):
    owner: Owner
    name: str
    holder: Holder
    value: Any


def strays_in(column: AttributeValues, classes: Sequence[Any]) -> list[Stray]:
    """The values that stand apart from the rest of their column. ``classes`` is by graph."""
    if column.numbers is None:
        return []
    rows = list(column.numbered)
    graphs = np.array([column.holders[at].graph for at in rows])
    stray = np.zeros(len(rows), bool)
    for values in column.numbers.T:
        apart = (far for far in _beyond_jumps(values) if not _is_population(values, far, graphs, classes))
        stray |= next(apart, False)
    found = (rows[at] for at in np.flatnonzero(stray))
    return [Stray(column.owner, column.name, column.holders[at], column.values[at]) for at in found]


def _beyond_jumps(values: np.ndarray) -> Iterator[np.ndarray]:
    """A mask of the values past each jump, from the nearest. A few values need a larger jump."""
    different = np.unique(values)
    middle = different[len(different) // 2]
    distances = np.sort(abs(different - middle))
    inside = np.arange(1, len(different))
    jumps = distances[1:] > (_JUMP + 200 / inside**2) * distances[:-1]
    for at in np.flatnonzero(jumps & (inside > 1) & (2 * inside > len(different))):
        far = abs(values - middle) > distances[at]
        if far.mean() < 0.5:
            yield far


def _is_population(values: np.ndarray, far: np.ndarray, graphs: np.ndarray, classes: Sequence[Any]) -> bool:
    """The far values are many and varied, or usual in some class. A code that all classes use is neither."""
    different = len(np.unique(values[far]))
    if different >= 5 and far.mean() >= _POPULATION:
        return True
    middle = np.median(values[~far])
    plausible = abs(values[far] - middle).max() <= min(2 * abs(middle), 100 * np.ptp(values[~far]))
    if plausible and len(np.unique(graphs[far])) >= 0.8 * len(np.unique(graphs)):
        return True  # Such as the root of each tree, whose depth is 0.
    sizes = Counter(map(label_key, classes))
    touched = Counter(label_key(classes[g]) for g in np.unique(graphs[far]))
    if different <= 2 and len(touched) == len(sizes):
        return False
    return any(count > 1 and 2 * count >= sizes[name] for name, count in touched.items())


def strays_under(graphs: Sequence[nx.Graph], schema: Schema, mixtures: Sequence[Mixture] = ()) -> list[Stray]:
    """The values that are out of reach of every Gaussian of the mixtures, and of the attribute's own scale.

    An attribute whose values are mostly so is refused, since that data is in other units.
    """
    components = [component for mixture in mixtures for component in mixture.components]
    return [
        *_out_of_reach(graphs, "node", schema.nodes, [component.nodes for component in components]),
        *_out_of_reach(graphs, "edge", schema.edges, [component.edges for component in components]),
    ]


def _out_of_reach(
    graphs: Sequence[nx.Graph], owner: Owner, layout: Layout, gaussians: Sequence[Distributions]
) -> Iterator[Stray]:
    if not layout.numeric:
        return
    means = np.vstack([layout.centre, *(item.mean.reshape(-1, len(layout.centre)) for item in gaussians)])
    spreads = np.vstack(
        [layout.scale, *(item.deviation.reshape(-1, len(layout.scale)) for item in gaussians)]
    )
    least, most = ((means + sign * _REACH * spreads - layout.centre) / layout.scale for sign in (-1, 1))
    held, numeric = list(records(graphs, owner)), Layout(tuple(layout.numeric))
    given, z, _, _ = numeric.split(numeric.features([record for _, record in held]))
    outside = (z < least.min(0)) | (z > most.max(0))
    for item, columns in layout.numeric.items():
        rows = np.flatnonzero(outside[:, columns].any(1))
        found = [Stray(owner, item.name, held[at][0], held[at][1][item.name]) for at in rows]
        if len(found) >= _FEWEST_TO_REFUSE and 2 * len(found) > given[:, columns.start].sum():
            raise InputError(
                f"the model expects the {owner} attribute {item.name!r} to be about "
                f"{item.centre[0]:.6g} ± {item.scale[0]:.3g}, but most values are far from that, such as "
                f"{_short(found[0].value)}; convert them to the model's units, or learn a new model"
            )
        yield from found


def without_strays(
    graphs: Sequence[nx.Graph], schema: Schema, mixtures: Sequence[Mixture] = ()
) -> Sequence[nx.Graph]:
    """The graphs without their ``strays_under`` a model, which a notice names."""
    strays = strays_under(graphs, schema, mixtures)
    notice(*stray_notices(graphs, strays))
    return without(graphs, strays)


def without(graphs: Sequence[nx.Graph], strays: Sequence[Stray]) -> list[nx.Graph]:
    """The graphs with those values missing. The ones that were given are not changed."""
    cleaned = list(graphs)
    for g in {stray.holder.graph for stray in strays}:
        cleaned[g] = graphs[g].copy()
    for owner, name, (g, position), _ in strays:
        key = _key(graphs[g], owner, position)
        del (cleaned[g].nodes if owner == "node" else cleaned[g].edges)[key][name]
    return cleaned


def _key(graph: nx.Graph, owner: Owner, position: int) -> Any:
    return list(graph.nodes if owner == "node" else graph.edges)[position]


def stray_notices(
    graphs: Sequence[nx.Graph], strays: Sequence[Stray], positions: Sequence[int] | None = None
) -> list[str]:
    """A sentence for each attribute. ``positions`` are those of the graphs in the user's collection."""

    def named(stray: Stray) -> str:
        g, position = stray.holder
        key = _key(graphs[g], stray.owner, position)
        where = f"node {key}" if stray.owner == "node" else f"the edge {key[0]}–{key[1]}"
        return f"{_short(stray.value)} at {where} of {place_of(positions[g] if positions else g, graphs[g])}"

    by_attribute = defaultdict(list)
    for stray in strays:
        by_attribute[stray.owner, stray.name].append(stray)
    return [
        f"The {owner} attribute {name!r} has {plural(len(found), 'stray value')}, treated as missing: "
        + ", ".join(map(named, found[:_MOST_NAMED]))
        + (f", and {len(found) - _MOST_NAMED:,} more." if len(found) > _MOST_NAMED else ".")
        for (owner, name), found in by_attribute.items()
    ]


def _short(value: Any) -> str:
    return str(value)[:40]
