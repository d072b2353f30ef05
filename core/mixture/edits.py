"""Edits of a mixture. Each returns a new one, from which learning can resume.

Components and nodes are given by position. In a component of m nodes, node m is "external".
"""

import math
from dataclasses import replace

import numpy as np

from core.errors import InputError
from core.mixture.attributes import Layout, Schema
from core.mixture.model import Component, Distributions, Mixture, tied_presence
from core.mixture.normal import quantile

Place = int | tuple[int, int]
"""A node, or a pair of nodes: source and target in a directed model, and twice the same for a loop."""


def _with(mixture: Mixture, position: int, component: Component) -> Mixture:
    components = list(mixture.components)
    components[position] = component
    return replace(mixture, components=tuple(components))


def _require_chance(value: float, what: str) -> None:
    if not 0 <= value <= 1:
        raise InputError(f"{what} must be from 0 to 1, not {value}")


def _cells(schema: Schema, component: Component, place: Place) -> np.ndarray:
    """A mask of the entries that hold this node's or pair's parameters."""
    m, nodes = component.size, place if isinstance(place, tuple) else (place,)
    is_loop = len(nodes) == 2 and nodes[0] == nodes[1] < m
    if not all(0 <= i <= m for i in nodes) or (is_loop and not schema.multigraph):
        raise InputError(f"the component has no such {'pair' if len(nodes) == 2 else 'node'}")
    mask = np.zeros((m + 1,) * len(nodes), bool)
    mask[m if m in nodes else nodes] = True
    return mask if schema.directed and m not in nodes else mask | mask.T


def _rescaled(shares: np.ndarray, position: int, value: float) -> np.ndarray:
    """Set one share, and scale the others to fill the rest."""
    others = np.where(np.arange(len(shares)) == position, 0, shares)
    if not others.any():
        others = 1.0 * (np.arange(len(shares)) != position)
    scaled = others * (1 - value) / others.sum()
    scaled[position] = value
    return scaled


def set_weight(mixture: Mixture, component: int, weight: float) -> Mixture:
    """Set a mixing weight. The others keep their proportions."""
    _require_chance(weight, "a weight")
    if len(mixture.components) == 1:
        raise InputError("the only component has weight 1")
    weights = _rescaled(np.array([item.weight for item in mixture.components]), component, weight)
    pairs = zip(mixture.components, weights.tolist(), strict=True)
    return replace(mixture, components=tuple(replace(item, weight=share) for item, share in pairs))


def set_presence(mixture: Mixture, component: int, place: Place, presence: float) -> Mixture:
    """Set θ for a node or τ for a pair. With a rectified attribute, a node's mean moves to give that θ."""
    _require_chance(presence, "a presence")
    old, layout = mixture.components[component], mixture.schema.nodes
    cells = _cells(mixture.schema, old, place)
    if isinstance(place, tuple):
        return _with(
            mixture, component, replace(old, edge_presence=np.where(cells, presence, old.edge_presence))
        )
    if place == old.size and presence == 1:
        raise InputError("the chance of an external node must be below 1, or graphs would never end")
    nodes = old.nodes.copy()
    if layout.rectified is not None and place < old.size:
        nodes.mean[place, layout.rectified] = quantile(presence) * nodes.deviation[place, layout.rectified]
    presences = tied_presence(layout, nodes, np.where(cells, presence, old.presence))
    return _with(mixture, component, replace(old, presence=presences, nodes=nodes))


def set_repeat(mixture: Mixture, component: int, pair: tuple[int, int], repeat: float) -> Mixture:
    """Set ρ, the chance that an edge of this pair is followed by a parallel one."""
    old = mixture.components[component]
    if old.edge_repeat is None:
        raise InputError("this model describes simple graphs, which have no parallel edges")
    if not 0 <= repeat < 1:
        raise InputError(f"the chance of a repeat must be from 0 to below 1, not {repeat}")
    repeats = np.where(_cells(mixture.schema, old, pair), repeat, old.edge_repeat)
    return _with(mixture, component, replace(old, edge_repeat=repeats))


def set_external_loop(mixture: Mixture, component: int, presence: float) -> Mixture:
    """Set the chance of a loop at an external node."""
    if not mixture.schema.multigraph:
        raise InputError("this model describes simple graphs, which have no loops")
    _require_chance(presence, "a presence")
    return _with(mixture, component, replace(mixture.components[component], external_loop=presence))


def set_attribute(
    mixture: Mixture, component: int, place: Place, name: str, parameter: str, value: float | list[float]
) -> Mixture:
    """Set one entry of ``Distributions.describe``: a "mean", a "deviation", or a label's chance."""
    old, schema = mixture.components[component], mixture.schema
    cells = _cells(mixture.schema, old, place)
    layout, values = (schema.edges, old.edges) if isinstance(place, tuple) else (schema.nodes, old.nodes)
    edited, values = values[cells][0], values.copy()
    _set_parameter(layout, edited, name, parameter, value)
    values.assign(cells, edited)
    if isinstance(place, tuple):
        return _with(mixture, component, replace(old, edges=values))
    presence = tied_presence(layout, values, old.presence)
    return _with(mixture, component, replace(old, nodes=values, presence=presence))


def _set_parameter(
    layout: Layout, values: Distributions, name: str, parameter: str, value: float | list[float]
) -> None:
    known = list(values.describe(layout).get(name, ()))
    if parameter not in known:
        raise InputError(f"the model has no parameter {parameter!r} of an attribute {name!r}")
    item = next(item for item in layout.attributes if item.name == name)
    numbers = np.ravel(value).astype(float)
    if len(numbers) not in (1, len(item.centre) or 1) or not all(map(math.isfinite, numbers)):
        raise InputError(f"{value} is not a value for the {parameter} of {name!r}")
    if item.kind == "categorical":
        _require_chance(numbers[0], "a chance")
        columns = layout.categorical[item]
        values.chances[columns] = _rescaled(values.chances[columns], known.index(parameter), numbers[0])
    else:
        getattr(values, parameter)[layout.numeric[item]] = numbers
        values.require_sound(layout)


def delete_node(mixture: Mixture, component: int, node: int) -> Mixture:
    old = mixture.components[component]
    if not 0 <= node < old.size:
        raise InputError("the component has no such node")
    return _with(mixture, component, old.without_nodes({node}))


def delete_component(mixture: Mixture, component: int) -> Mixture:
    if len(mixture.components) == 1:
        raise InputError("a mixture needs at least one component")
    components = list(mixture.components)
    del components[component]
    return mixture.with_components(components)
