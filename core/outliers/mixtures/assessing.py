"""Tests graphs against a mixture's samples."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import networkx as nx
import numpy as np

from core.graphs.fingerprints import recognised
from core.mixture.data.batch import GraphBatch, encode, size_problem, stream
from core.mixture.data.suitability import require_suitable
from core.mixture.matching.samplers import log_sum
from core.mixture.model import Component, Mixture
from core.mixture.scoring import score_with_mixture
from core.outliers.mixtures.matching import Placed, match, place, statistics
from core.outliers.mixtures.own_counts import LEAST_REST, graphs_counted, without
from core.outliers.mixtures.reasons import IMPOSSIBLE, MixtureReasons
from core.outliers.mixtures.reference import SizedSampler
from core.outliers.p_values import EXACT_TIE, NullDistribution, size_p_value
from core.outliers.results import Assessment, is_odd
from core.progress import Progress

_MOST_SAMPLES, _FEWEST_SAMPLES, _SAMPLED_NODES = 1_000, 100, 40_000
_CHUNK_NODES = 1_000
_NEAR_TIE = 0.05
"""Numbers leave a trace in the structure's statistic, through the correspondences that they rule out."""


class Measured(NamedTuple):
    """A graph's statistics, its structure's under the whole model (``flattered``), and its best component."""

    structure: float
    numbers: float
    flattered: float
    component: int
    placed: Placed


def assess_with_mixture(
    mixture: Mixture,
    graphs: Sequence[nx.Graph],
    samples: int | None,
    seed: int | None,
    stage: Callable[[str], Progress],
) -> list[Assessment]:
    require_suitable(graphs, mixture)
    seed = int(np.random.default_rng().integers(2**32)) if seed is None else seed
    found = [Assessment(len(graph)) for graph in graphs]
    for own, graph in zip(found, graphs, strict=True):
        if problem := size_problem(graph):
            own.give_up(problem)
    usable = [g for g, own in enumerate(found) if own.status == "tested"]
    shares = _shares(mixture, [graphs[g] for g in usable])
    measured = _measure(mixture, [graphs[g] for g in usable], shares, seed, stage("matching"))
    by_size: dict[int, list[tuple[int, Measured]]] = defaultdict(list)
    for g, own_shares, result in zip(usable, shares, measured, strict=True):
        found[g].in_training = bool(own_shares.any())
        if result:
            by_size[len(graphs[g])].append((g, result))
        elif found[g].in_training:
            found[g].give_up("nothing is left of the model without this graph")
        else:
            _without_probability(found[g], mixture, graphs[g], seed)
    counts = {nodes: samples or _sample_count(nodes, len(by_size)) for nodes in by_size}
    sampler, progress, done = SizedSampler(mixture), stage("drawing"), 0
    chances = sampler.chances(max(by_size, default=0))
    for nodes, members in sorted(by_size.items()):
        rng, drawn = stream(seed, "samples", nodes), []
        for chunk in _chunks(counts[nodes], nodes):
            some = sampler.draw(nodes, len(chunk), rng)
            drawn += [each[:2] for each in _measure_chunk(mixture, some, None, seed) if each]
            progress(done := done + len(chunk), sum(counts.values()))
        nulls = _Nulls(np.reshape(drawn, (-1, 2)))
        for g, result in members:
            own = found[g]
            own.component, own.size_p_value = result.component, size_p_value(chances, nodes)
            nulls.test(own, result)
            if is_odd(own.structure) or is_odd(own.numbers):
                reasons = MixtureReasons(mixture, graphs[g], result.placed)
                own.of_structure = reasons.of_structure() if is_odd(own.structure) else []
                own.of_numbers = reasons.of_numbers() if is_odd(own.numbers) else []
    return found


def _sample_count(nodes: int, sizes: int) -> int:
    """Each of the sizes gets about as many nodes."""
    return min(max(_SAMPLED_NODES // (sizes * (nodes + 1)), _FEWEST_SAMPLES), _MOST_SAMPLES)


class _Nulls:
    """For one size, from ``statistics`` as [sample, structure or numbers].

    The two hang together through the correspondence, so the smaller p-value is tested against the samples'
    too.
    """

    def __init__(self, statistics: np.ndarray) -> None:
        structures, numbers = statistics.T
        numbered = ~np.isnan(numbers)
        self._structure = NullDistribution(structures, _NEAR_TIE if numbered.any() else EXACT_TIE)
        self._numbers = NullDistribution(np.nan_to_num(numbers))
        self._whole = NullDistribution(np.minimum(self._structure.own_log_p, self._numbers.own_log_p))

    def test(self, own: Assessment, measured: Measured) -> None:
        if not len(self._structure.values):
            own.give_up("no sample of its size could be scored")
            return
        own.structure = self._structure.shifted_log_p(measured.structure, measured.flattered)
        own.severity = float(self._structure.values.mean()) - measured.structure
        if not math.isnan(measured.numbers):
            own.numbers = self._numbers.log_p(measured.numbers)
        own.whole = (
            self._whole.log_p(min(own.structure, own.numbers or 0))
            if self._numbers.values.any()
            else own.structure
        )


def _shares(mixture: Mixture, graphs: Sequence[nx.Graph]) -> np.ndarray:
    """As [graph, component]: how much the graph counted when the component was fitted."""
    shares = np.zeros((len(graphs), len(mixture.components)))
    recorded: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for c, component in enumerate(mixture.components):
        for fingerprint, share in component.learned_from:
            recorded[fingerprint][c].append(share)
    if not recorded or not graphs:
        return shares
    batch = encode(graphs, mixture.schema)
    numbered = bool(mixture.schema.nodes.numeric or mixture.schema.edges.numeric)
    copies = [key for key, own in recorded.items() for _ in range(max(map(len, own.values())))]
    telling = [numbered or bool(name) for name in batch.names]
    for g in np.flatnonzero(recognised(copies, batch.fingerprints, telling)).tolist():
        for c, own in recorded[batch.fingerprints[g]].items():
            shares[g, c] = max(own)
    return shares


def _chunks(count: int, nodes: float) -> Iterator[range]:
    """Of so many graphs, with about so many nodes each."""
    step = max(1, int(_CHUNK_NODES / (nodes + 1)))
    return (range(first, min(first + step, count)) for first in range(0, count, step))


def _measure(
    mixture: Mixture, graphs: Sequence[nx.Graph], shares: np.ndarray, seed: int, progress: Progress
) -> list[Measured | None]:
    found: list[Measured | None] = []
    for chunk in _chunks(len(graphs), sum(map(len, graphs)) / max(len(graphs), 1)):
        found += _measure_chunk(mixture, [graphs[g] for g in chunk], shares[chunk], seed)
        progress(len(found), len(graphs))
    return found


def _measure_chunk(
    mixture: Mixture, graphs: Sequence[nx.Graph], shares: np.ndarray | None, seed: int
) -> list[Measured | None]:
    """None for a graph that no correspondence was found for, or that the whole mixture rests on."""
    batch, components = encode(graphs, mixture.schema), mixture.components
    logs, best = match(components, batch, seed, None if shares is None else shares > 0)
    found: list[Measured | None] = []
    for g, graph in enumerate(graphs):
        options = {
            c: place(components[c], best[c], batch, g) for c in _needed(components, logs[g], shares, g)
        }
        measured = _best(components, logs[g], options, batch)
        if measured and shares is not None and shares[g].any():
            held_out = _held_out(mixture, graph, logs[g], options, shares[g], seed)
            measured = held_out._replace(flattered=measured.structure) if held_out else None
        found.append(measured)
    return found


def _needed(
    components: Sequence[Component], logs: np.ndarray, shares: np.ndarray | None, g: int
) -> list[int]:
    """The best component, or for a training graph, each that was weighed."""
    if shares is not None and shares[g].any():
        return np.flatnonzero(logs > -np.inf).tolist()
    return [int(_joint(components, logs).argmax())]


def _joint(components: Sequence[Component], logs: np.ndarray) -> np.ndarray:
    weights = np.array([own.weight for own in components])
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(np.nan_to_num(weights / weights.sum())) + logs


def _best(
    components: Sequence[Component], logs: np.ndarray, options: dict[int, Placed], batch: GraphBatch
) -> Measured | None:
    joint = _joint(components, logs)
    if joint[c := int(joint.argmax())] == -np.inf:
        return None
    structure, numbers = statistics(float(log_sum(joint)), options[c], batch)
    return Measured(structure, numbers, structure, c, options[c])


def _held_out(
    mixture: Mixture,
    graph: nx.Graph,
    logs: np.ndarray,
    options: dict[int, Placed],
    shares: np.ndarray,
    seed: int,
) -> Measured | None:
    """Each component that learned from the graph forgets it, and is matched with it again."""
    components, logs, options = list(mixture.components), logs.copy(), dict(options)
    alone = encode([graph], mixture.schema)
    for c in np.flatnonzero(shares).tolist():
        if graphs_counted(components[c]) - shares[c] < LEAST_REST:
            components[c] = replace(components[c], weight=0.0)
        elif c in options:
            components[c] = without(options[c], shares[c], mixture.schema)
            again = match([components[c]], alone, seed)
            logs[c], options[c] = again.logs[0, 0], place(components[c], again.best[0], alone, 0)
    return _best(components, logs, options, alone)


def _without_probability(own: Assessment, mixture: Mixture, graph: nx.Graph, seed: int) -> None:
    """A model in which nothing is quite impossible shows what the graph would need."""
    softened = mixture.with_components(list(map(_softened, mixture.components)))
    [measured] = _measure_chunk(softened, [graph], None, seed)
    [score] = score_with_mixture(mixture, [graph], seed=seed)
    if score.status != "impossible":
        own.give_up("the sampler missed every correspondence with a positive probability")
    else:
        own.rule_out()
        own.structure = -math.inf
    if measured:
        own.component, own.severity = measured.component, -measured.structure / (len(graph) + 1)
        own.of_structure = MixtureReasons(softened, graph, measured.placed).of_structure()


def _softened(component: Component) -> Component:
    def soft(chances: np.ndarray) -> np.ndarray:
        return np.clip(chances, IMPOSSIBLE, 1 - IMPOSSIBLE)

    return replace(
        component,
        presence=soft(component.presence),
        edge_presence=soft(component.edge_presence),
        nodes=replace(component.nodes, chances=soft(component.nodes.chances)),
        edges=replace(component.edges, chances=soft(component.edges.chances)),
        edge_repeat=None if component.edge_repeat is None else soft(component.edge_repeat),
        external_loop=float(soft(np.array(component.external_loop))),
    )
