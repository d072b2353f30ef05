"""EM for a grammar with classes: a graph that has a class counts only for that class's rules.

Plain EM would let every class explain every graph, and the classes would drift into clusters. Here the
likelihood is that of P(g, class) for a graph with a class, and of P(g) for one without.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from core.errors import InputError
from core.grammar.classes import class_positions, classes_of, weights_within
from core.grammar.em import EStep, ExpectedCounts, Vector
from core.grammar.forest import Forest
from core.grammar.forest.arrays import Indices
from core.grammar.forest.forest import Weights
from core.grammar.forest.shards import ShardedForest
from core.scores import Score


class SupervisedForest:
    """Scores and counts as its ``forest`` does, given each graph's class or None."""

    def __init__(self, forest: Forest | ShardedForest, names: Sequence[object]) -> None:
        self._forest, self.grammar, self.observations = forest, forest.grammar, forest.observations
        classes = classes_of(self.grammar)
        self._places = class_positions(classes, names)
        for number, (name, place) in enumerate(zip(names, self._places, strict=True), 1):
            if name is not None and place < 0:
                known = ", ".join(map(str, classes))
                cause = f"its class “{name}” is none of the grammar's, which are {known}"
                raise InputError(cause, place=f"graph {number}")

    def _within(self, place: int, weights: Weights) -> Vector:
        if place < 0:
            return np.array(self.grammar.weights if weights is None else weights)
        return weights_within(self.grammar, place, weights)

    def scores(self, weights: Weights = None) -> list[Score]:
        places = self._places.tolist()
        found = {place: self._forest.scores(self._within(place, weights)) for place in set(places)}
        return [found[place][graph] for graph, place in enumerate(places)]

    def e_step(self, weights: Weights = None, graphs: Sequence[int] | Indices | None = None) -> EStep:
        chosen = np.arange(len(self._places)) if graphs is None else np.asarray(graphs, dtype=np.intp)
        steps = {
            place: self._forest.e_step(self._within(place, weights), chosen[self._places[chosen] == place])
            for place in np.unique(self._places[chosen]).tolist()
        }

        def expect(current: Vector) -> ExpectedCounts:
            parts = (step(self._within(place, current)) for place, step in steps.items())
            totals, counts, lost = zip(*parts, strict=True)
            return ExpectedCounts(sum(totals), np.sum(counts, axis=0), sum(lost))

        return expect


def supervised(
    forest: Forest | ShardedForest, names: Sequence[object]
) -> Forest | ShardedForest | SupervisedForest:
    """The forest to fit, for graphs of these classes. It is the same one if the grammar has no classes."""
    labelled = any(name is not None for name in names)
    return SupervisedForest(forest, names) if labelled and classes_of(forest.grammar) else forest
