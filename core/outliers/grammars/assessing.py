"""Tests parsed graphs against a grammar's samples."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from core.grammar.api import hypergraphs
from core.grammar.distributions import Number
from core.grammar.forest import Forest, build_forest
from core.grammar.observations import Observation
from core.grammar.rules import Grammar
from core.grammar.training_record import training_record
from core.graphs.fingerprints import fingerprint, numbers_of, recognised
from core.notices import notice
from core.numbers import plural
from core.outliers.grammars.own_counts import Reweighted, RuleCounts, judged_values, only
from core.outliers.grammars.reasons import GrammarReasons
from core.outliers.grammars.reference import Effort, GrammarReference, Stage
from core.outliers.p_values import Vector, simes
from core.outliers.results import Assessment

if TYPE_CHECKING:
    import networkx as nx


class TrainingCounts(NamedTuple):
    """Which graphs are ``own``: among those that gave the counts, by rule and by ``number`` line."""

    own: Sequence[bool]
    rules: Sequence[float]
    values: Sequence[float]


def assess_with_grammar(
    grammar: Grammar,
    graphs: Sequence[nx.Graph],
    samples: int | None,
    budget: int,
    seed: int | None,
    stage: Stage,
) -> list[Assessment]:
    notice(*grammar.notices)
    data, counts = hypergraphs(graphs), None
    if record := training_record(grammar):
        fingerprints = [fingerprint(graph, graph.name) for graph in data]
        telling = [bool(graph.name or numbers_of(graph)) for graph in data]
        own = recognised(record.fingerprints, fingerprints, telling)
        counts = TrainingCounts(own, record.rule_counts, record.value_counts)
    forest = build_forest(grammar, data, budget=budget, progress=stage("parsing"))
    effort = Effort() if samples is None else Effort(samples, fewest=samples)
    tests = GrammarTests(forest, counts, effort, seed, stage)
    GrammarReasons(tests, data).explain(stage("explaining"))
    for found, graph in zip(tests.assessments, graphs, strict=True):
        for oddities in (
            found.of_structure,
            found.of_numbers,
        ):  # A hyperedge on two nodes is not in graph.edges.
            oddities[:] = (
                replace(own, edges=tuple(at for at in own.edges if at < graph.number_of_edges()))
                for own in oddities
            )
    return tests.assessments


class GrammarTests:
    """The ``assessments`` of a forest's graphs under its grammar, without their reasons."""

    def __init__(
        self, forest: Forest, counts: TrainingCounts | None, effort: Effort, seed: int | None, stage: Stage
    ) -> None:
        self.forest, self.grammar, self.scores = forest, forest.grammar, forest.scores()
        self.weights, self.logs = np.array(self.grammar.weights), forest.log_probabilities()
        self._counts = counts or TrainingCounts(
            [False] * len(forest), [0] * len(self.weights), [0] * len(self.grammar.numbers)
        )
        self._rule_counts = RuleCounts(self.grammar, self.weights, np.array(self._counts.rules, float))
        self._flattered = (np.array(self._counts.own, bool) & self._rule_counts.matter_for(forest)).tolist()
        sizes = {
            seen.node_count
            for seen, score in zip(forest.observations, self.scores, strict=True)
            if score.status == "exact"
        }
        self.reference = GrammarReference(self.grammar, sizes, effort, seed, stage)
        self._structures: dict[tuple[int, bool], tuple[float, float]] = {}
        self.assessments: list[Assessment] = []
        progress = stage("comparing")
        for graph, seen in enumerate(forest.observations):
            self.assessments.append(self._assess(graph, seen))
            progress(graph + 1, len(forest))

    def reweighted(self, graph: int) -> Reweighted:
        """Without the graph's own counts, if it has any."""
        if self._flattered[graph]:
            return self._rule_counts.without(only(self.forest, graph))
        return Reweighted(self.weights, float(self.logs[graph]), np.empty(0, np.intp))

    def values(self, graph: int) -> list[tuple[Number, Vector]]:
        """For each ``number`` line that the graph has values of: the line, and the logs of their p-values."""
        seen, own = self.forest.observations[graph], self._counts.own[graph]
        return [
            judged_values(number, count, np.array(seen.values[number.key]), own)
            for number, count in zip(self.grammar.numbers, self._counts.values, strict=True)
            if number.key in seen.values
        ]

    def _assess(self, graph: int, seen: Observation) -> Assessment:
        score, found = self.scores[graph], Assessment(seen.node_count, in_training=self._counts.own[graph])
        if seen.impossible:
            found.numbers = -math.inf
        elif seen.values:
            found.numbers = simes(np.concatenate([logs for _, logs in self.values(graph)]))
        if score.status == "impossible" or seen.impossible:
            found.rule_out()
            found.structure = None if self.logs[graph] > -np.inf or score.status == "too_hard" else -math.inf
        elif score.status == "too_hard":
            found.give_up(str(score.reason))
        elif not (reference := self.reference.by_size.get(seen.node_count)):
            found.give_up(f"this grammar is too large to be sampled at {plural(seen.node_count, 'node')}")
        else:
            found.structure, found.severity = self._structure(graph, seen.node_count)
            found.whole, found.size_p_value = found.structure, reference.size_p_value
            if found.numbers is not None:
                found.whole = reference.null.combined_log_p(found.structure, found.numbers, self.logs[graph])
        return found

    def _structure(self, graph: int, nodes: int) -> tuple[float, float]:
        """The log of the p-value, and the nats by which the graph is less probable than the mean sample."""
        key = int(self.forest.roots[graph]), self._flattered[graph]  # Isomorphic graphs share a root.
        if key not in self._structures:
            null, uses, log_chance, _ = self.reference.by_size[nodes]
            weights, log, _ = self.reweighted(graph)
            if self._flattered[graph]:
                shifts = uses @ (np.log(weights + 1e-300) - np.log(self.weights + 1e-300))
                log_p = null.shifted_log_p(log, float(self.logs[graph]), shifts)
            else:
                log_p = null.log_p(log)
            # The graph's own share of its size is a part of its p-value, so no estimate may be below that.
            self._structures[key] = max(log_p, min(log - log_chance, 0)), float(null.values.mean()) - log
        return self._structures[key]
