"""Ensembles: sums of small unpruned mixtures, which are mixtures themselves.

The shortest message is not always the best classifier. Twelve views of one object differ widely, yet MML
affords them a single component. So a class of 12 graphs can have these families of components:

| Family | Components | Each is fitted to |
|---|---|---|
| pruned | usually 1 | what MML leaves |
| wholes | 3 | the whole class, from three starts |
| groups | 3 × 4 | about three graphs that EM put together, from three starts |
| neighbourhoods | 12 | one graph, and its two nearest at half and a quarter of its weight |
| exemplars | 12 | one graph alone, as in a kernel density estimate |

The *coarse* ensemble has the first two families, the *fine* one the other three, and the *full* one all five.
The families of an ensemble weigh the same. ``deviations`` then adjusts their Gaussians for classifying.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from core.mixture.attributes import Layout, Schema
from core.mixture.data.batch import GraphBatch, stream
from core.mixture.learning.counts import count
from core.mixture.learning.deviations import narrowed, pooled_over_classes
from core.mixture.learning.em import Trainer
from core.mixture.learning.m_step import fit_component
from core.mixture.learning.search import Search
from core.mixture.learning.start import from_graph, node_limit, start
from core.mixture.matching.samplers import log_sum
from core.mixture.model import Component, Mixture
from core.numbers import plural

COARSE, FINE = ("pruned", "wholes"), ("groups", "neighbourhoods", "exemplars")
ENSEMBLES = {"none": ("pruned",), "coarse": COARSE, "fine": FINE, "full": COARSE + FINE}
BEAM = 8
FEWEST_ANCHORS, MOST_ANCHORS = 3, 32
"""Anchors are the graphs of a class that get an exemplar and a neighbourhood."""
FEWEST_COMPONENTS = {"coarse": 3, "fine": 9, "full": 12}
"""What a class gets, besides its pruned components, where there is no room for more."""
MOST_NUMBERS = 1_000_000
"""In the parameters of all classes. It bounds the file's size and the time that classifying takes."""

_STARTS = 3  # Of wholes, and of groups.
_GROUP = 3  # Graphs in a group or a neighbourhood.
_ITERATIONS = {"wholes": 6, "groups": 4}

Families = Mapping[str, Sequence[Component]]


def affordable_components(searches: Sequence[Search]) -> int:
    """How many components each class can have within ``MOST_NUMBERS``."""

    def width(layout: Layout) -> int:
        return 2 + 2 * len(layout.centre) + layout.outcomes

    def numbers(batch: GraphBatch) -> float:
        nodes = np.minimum(batch.sizes, node_limit(batch)) + 1
        return float((nodes * width(batch.schema.nodes) + nodes**2 * width(batch.schema.edges)).mean())

    return int(MOST_NUMBERS / sum(numbers(search.batch) for search in searches))


def learn_families(search: Search, names: Sequence[str], anchors: int) -> dict[str, Sequence[Component]]:
    """The named families of one class, apart from "pruned". A fine one has up to ``anchors`` components."""
    batch, seed, name = search.batch, search.options.seed, search.initial.class_name
    trainer = Trainer(batch, batch.uniforms(seed, name, "ensemble"), BEAM)
    chosen = np.sort(stream(seed, name, "anchors").permutation(len(batch))[:anchors]).tolist()
    families: dict[str, Sequence[Component]] = {}
    for family, size in ("wholes", 1), ("groups", math.ceil(len(chosen) / _GROUP)):
        if family in names:
            streams = (stream(seed, name, family, number) for number in range(_STARTS))
            fits = (_fitted(trainer, search.initial, size, _ITERATIONS[family], rng) for rng in streams)
            families[family] = [component for fit in fits for component in fit.components]
    if "exemplars" in names:
        sizes, rng = np.minimum(batch.sizes, node_limit(batch)).tolist(), stream(seed, name, "exemplars")
        families["exemplars"] = [from_graph(trainer, g, sizes[g], sizes[g], rng) for g in chosen]
        families["neighbourhoods"] = _neighbourhoods(trainer, families["exemplars"], chosen)
    return families


def _fitted(
    trainer: Trainer, empty: Mixture, size: int, iterations: int, rng: np.random.Generator
) -> Mixture:
    state = start(trainer, empty, rng, size, None)
    for iteration in range(iterations - 1):
        state = trainer.iterate(
            state if trainer.has_numbers else trainer.sharpened(state), thorough=not iteration
        )
    return trainer.maximise(state)


def _neighbourhoods(trainer: Trainer, exemplars: Sequence[Component], anchors: list[int]) -> list[Component]:
    """Refit each exemplar to its own graph and to those that it explains best, among the other exemplars."""
    batch, matchings = trainer.batch, list(map(trainer.match, exemplars))
    nearness, own = np.column_stack([m.log_probabilities for m in matchings]), (anchors, range(len(anchors)))
    nearness[own] = -1e9
    nearness -= log_sum(nearness)[:, None]
    nearness[own] = np.inf
    step = len(batch) / len(anchors)  # Where only some graphs are anchors, each takes in more of the others.
    ranks = np.argsort(np.argsort(-nearness, axis=0, kind="stable"), axis=0) / step
    weights = np.where(ranks < _GROUP, 0.5**ranks, 0)
    fitted = []
    for exemplar, matching, weight in zip(exemplars, matchings, weights.T, strict=True):
        counts = count(batch, matching.matches, matching.shares * weight[:, None], exemplar.size)
        fitted.append(fit_component(counts, trainer.background, 0, exemplar.node_ids))
    return fitted


def pooled(by_class: Sequence[Families], schema: Schema) -> list[Families]:
    """Each class's families, once each family's deviations are pooled over the classes."""
    found = {name: pooled_over_classes([own[name] for own in by_class], schema) for name in by_class[0]}
    return [{name: found[name][k] for name in found} for k in range(len(by_class))]


def pruned_family(search: Search, pruned: Mixture) -> Sequence[Component]:
    """The pruned components, refitted once if the search has other attribute models than they have."""
    batch, old = search.batch, replace(search.batch, schema=pruned.schema)
    if batch.schema == pruned.schema:
        return pruned.components
    uniforms = batch.uniforms(search.options.seed, pruned.class_name, "ensemble")
    return Trainer(batch, uniforms, BEAM).maximise(Trainer(old, uniforms, BEAM).expect(pruned)).components


def describe_sizes(sizes: Sequence[int]) -> str:
    """Such as "2 components of 4, 5 nodes". Many components get only their range."""
    listed = map(str, sizes) if len(sizes) <= 6 else [" to ".join(map(str, sorted({min(sizes), max(sizes)})))]
    return f"{plural(len(sizes), 'component')} of {', '.join(listed)} nodes"


def summed(empty: Mixture, families: Families, ensemble: str, bandwidth: float) -> Mixture:
    """An ensemble as one mixture. Any pruned components keep their ids, and the others follow on."""
    components, ids = [], itertools.count(1 + max((c.id for c in families.get("pruned", ())), default=-1))
    for name in ENSEMBLES[ensemble]:
        for component in empty.with_components(list(families[name])).components:
            numbered = component if name == "pruned" else replace(component, id=next(ids))
            components.append(narrowed(numbered, empty.schema, bandwidth) if name in FINE else numbered)
    return empty.with_components(components)
