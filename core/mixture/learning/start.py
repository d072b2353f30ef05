"""The oversized mixture that learning starts from: each component is a large graph, blurred."""

import math
from dataclasses import replace

import numpy as np

from core.mixture.data.batch import GraphBatch
from core.mixture.learning.counts import count
from core.mixture.learning.em import EStep, Trainer
from core.mixture.learning.m_step import fit_component
from core.mixture.learning.options import MOST_NODES
from core.mixture.matching.samplers import MOST_FACTORS
from core.mixture.model import Component, Mixture

MOST_COMPONENTS = 6
GRAPHS_PER_COMPONENT = 8
SPARE_NODES = 2


def start(
    trainer: Trainer, empty: Mixture, rng: np.random.Generator, components: int | None, nodes: int | None
) -> EStep:
    """Each new component copies one of the larger graphs among those that the earlier ones explain worst."""
    batch = trainer.batch
    sizes = batch.sizes
    wanted = components or component_count(len(batch))
    limit = nodes if nodes is not None else node_limit(batch)
    candidates = np.flatnonzero(sizes <= max(limit, np.quantile(sizes, 0.25, method="higher")))
    baseline = trainer.match(from_graph(trainer, 0, 0, 0, rng)).log_probabilities if wanted > 1 else 0
    explained = np.full(len(batch), -np.inf)
    made, matchings = [], []
    for position in range(wanted):
        worst = candidates[np.argsort(explained[candidates], kind="stable")]
        worst = worst[: math.ceil(len(worst) / (position + 1))]
        g = int(rng.choice(worst[sizes[worst] >= np.quantile(sizes[worst], 0.75, method="higher")]))
        size = nodes if nodes is not None else min(int(sizes[g]) + SPARE_NODES, limit)
        made.append(replace(from_graph(trainer, g, min(limit, sizes[g]), size, rng), id=position))
        matchings.append(trainer.match(made[-1]))
        explained = np.maximum(explained, (matchings[-1].log_probabilities - baseline) / (sizes + 1))
        explained[_copies_of(batch, g)] = np.inf
    return EStep(empty.with_components(made), batch, matchings)


def _copies_of(batch: GraphBatch, g: int) -> list[int]:
    """Graph g and those isomorphic to it. Components that start from two of them would stay twins."""
    edges = np.diff(batch.arrays.edge_start)
    alike, own = np.flatnonzero((batch.sizes == batch.sizes[g]) & (edges == edges[g])), batch.alone(g)
    return [h for h in alike.tolist() if all(map(np.array_equal, batch.alone(h), own))]


def node_limit(batch: GraphBatch) -> int:
    """The stated limit, or fewer where the sampler's table for each kind of edge would not fit in memory."""
    kinds = int(batch.arrays.link_kind.max(initial=0)) + 1
    return min(MOST_NODES, math.isqrt(MOST_FACTORS // kinds) - 1)


def component_count(graphs: int) -> int:
    """How many components a class of so many graphs starts with."""
    return max(1, min(graphs // GRAPHS_PER_COMPONENT, round(math.sqrt(graphs / 3)), MOST_COMPONENTS))


def from_graph(trainer: Trainer, g: int, copied: int, size: int, rng: np.random.Generator) -> Component:
    """A component of ``size`` nodes, of which ``copied`` are graph g's best-connected ones."""
    batch = trainer.batch
    features = batch.node_features
    degrees = np.diff(batch.arrays.outgoing_start)[batch.nodes_of(g)]
    kept = np.sort(np.argsort(-degrees, kind="stable")[:copied])
    matches = np.full((1, len(features)), size, np.int16)
    matches[0, batch.nodes_of(g).start + kept] = np.arange(copied)
    shares = np.zeros((len(batch), 1))
    shares[g] = 1
    counts = count(batch, matches, shares, size)
    if len(features):  # Spare nodes lean toward random ones, or they would stay each other's twins.
        spare = size - copied
        counts.nodes[copied:size] = features[rng.integers(len(features), size=spare)]
        counts.nodes[copied:size] *= rng.uniform(0.05, 0.15, (spare, 1))
    return fit_component(counts, trainer.background, 0, tuple(range(size)))
