"""Nearest neighbour and nearest prototype, tuned by leaving one training graph out at a time."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.evaluation.distances import METRICS, Matches, MatchTable, Metric
from core.evaluation.outcomes import Decision
from core.evaluation.splits import Trial

NEIGHBOURS = (1, 3, 5)
MOST_QUERIES = 150
"""Tuning leaves out at most this many training graphs, spread evenly over the classes."""

Block = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class NeighbourRule:
    """A class is as far from a graph as its ``neighbours`` nearest ``references`` are on average."""

    metric: Metric
    neighbours: int
    references: np.ndarray
    merit: float = 0.0
    seconds: float = 0.0


def class_distances(distances: np.ndarray, labels: np.ndarray, counts: Sequence[int]) -> list[np.ndarray]:
    """[graph, class] for each count of neighbours. The columns' ``labels`` are sorted; inf is left out."""
    sizes = np.bincount(labels)
    padded = np.full((len(distances), len(sizes), sizes.max()), np.inf, np.float32)
    padded[:, labels, np.arange(len(labels)) - labels.searchsorted(labels)] = distances
    nearest = np.sort(padded, axis=2)[..., : max(counts)]
    known = np.isfinite(nearest)
    sums, found = np.where(known, nearest, 0).cumsum(2), known.cumsum(2)
    means = np.where(found > 0, sums / np.maximum(found, 1), np.inf)
    return [means[..., min(count, means.shape[2]) - 1] for count in counts]


def merit(distances: np.ndarray, labels: np.ndarray) -> float:
    """The mean reciprocal rank of the true class: accuracy, with part credit to steady small samples."""
    own = distances[np.arange(len(labels)), labels]
    return float((1 / (distances <= own[:, None]).sum(1)).mean()) if len(labels) else 0.0


@dataclass(frozen=True, eq=False)
class Tuning:
    """The training side of one trial. It never looks at the test graphs."""

    training: np.ndarray
    labels: np.ndarray

    @cached_property
    def members(self) -> list[np.ndarray]:
        """Each class's positions in ``training``."""
        return [np.flatnonzero(self.labels == k) for k in range(self.labels.max() + 1)]

    @cached_property
    def queries(self) -> np.ndarray:
        """Positions of the graphs to leave out in turn. The only graph of a class cannot be."""
        able = np.flatnonzero(np.bincount(self.labels)[self.labels] > 1)
        return able[np.linspace(0, len(able) - 1, min(len(able), MOST_QUERIES)).round().astype(int)]

    @property
    def blocks(self) -> list[Block]:
        """The pairs that tuning needs: the queries with everything, and each class with itself."""
        within = [(self.training[members],) * 2 for members in self.members]
        return [(self.training[self.queries], self.training), *within]

    def best_rules(self, tables: Sequence[MatchTable]) -> dict[str, NeighbourRule]:
        """The best "nn" and "np" rule. Of equals, the one earliest in ``METRICS`` wins."""
        started = time.process_time()
        matches = [[table.between(*block) for block in self.blocks] for table in tables]
        best: dict[str, NeighbourRule] = {}
        for metric in METRICS:
            for kind, rule in self._candidates(metric, matches[metric.aim]):
                if kind not in best or rule.merit > best[kind].merit:
                    best[kind] = rule
        matching = sum(
            self._matching_seconds(table, found) for table, found in zip(tables, matches, strict=True)
        )
        seconds = time.process_time() - started + matching
        return {kind: replace(rule, seconds=seconds) for kind, rule in best.items()}

    def _matching_seconds(self, table: MatchTable, matches: Sequence[Matches]) -> float:
        keys = np.concatenate([table.keys(*block).ravel() for block in self.blocks])
        seconds = np.concatenate([block.seconds.ravel() for block in matches])
        return float(seconds[np.unique(keys, return_index=True)[1]].sum())

    def _candidates(self, metric: Metric, matches: Sequence[Matches]) -> Iterator[tuple[str, NeighbourRule]]:
        across, *within = (block.distances(metric) for block in matches)
        rows, truth = np.arange(len(self.queries)), self.labels[self.queries]
        across[rows, self.queries] = np.inf
        for count, found in zip(NEIGHBOURS, class_distances(across, self.labels, NEIGHBOURS), strict=True):
            yield "nn", NeighbourRule(metric, count, self.training, merit(found, truth))

        prototypes, stand_ins = [], []
        for members, distances in zip(self.members, within, strict=True):
            median, without = set_medians(distances)
            prototypes.append(members[median])
            stand_ins.append(members[without])
        found = across[:, prototypes]
        found[rows, truth] = across[rows, np.concatenate(stand_ins)[self.queries]]
        yield "np", NeighbourRule(metric, 1, self.training[prototypes], merit(found, truth))


def set_medians(distances: np.ndarray) -> tuple[int, np.ndarray]:
    """The graph with the least total distance to the others, and the same with each graph left out."""
    totals = distances.sum(0, dtype=float) - distances.diagonal()
    without = totals - distances
    np.fill_diagonal(without, np.inf)
    return int(totals.argmin()), without.argmin(1)


def apply_rule(rule: NeighbourRule, table: MatchTable, trial: Trial, labels: np.ndarray) -> Decision:
    matches, classes = table.between(trial.test, rule.references), labels[rule.references]
    distances = matches.distances(rule.metric)
    (costs,) = class_distances(distances, classes, [rule.neighbours])
    nearest = np.where(classes == costs.argmin(1)[:, None], distances, np.inf).argmin(1)
    return Decision(
        costs=costs,
        setting=str(rule.metric) + (f", {rule.neighbours} neighbours" if rule.neighbours > 1 else ""),
        training_seconds=rule.seconds,
        test_seconds=float(matches.seconds.sum()),
        nearest=rule.references[nearest],
        references=rule.references,
        distances=distances if trial.split == 0 else None,
    )
