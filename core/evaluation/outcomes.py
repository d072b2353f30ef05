"""What each method decided in each trial, and the figures that follow."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from core.evaluation.splits import Trial
from core.mixture.attributes import Label

MEASURES = ("accuracy", "precision", "recall", "average_precision")


@dataclass(frozen=True, eq=False)
class Decision:
    """``costs`` is [test graph, class], and the least wins. Seconds are CPU time.

    A baseline also gives the graphs that it compares with, each test graph's ``nearest`` of those in the
    winning class, and in the first split the ``distances`` as [test graph, reference]. ``guessed``
    counts the test graphs that a grammar could not parse, which got the priors, and those on which it had a
    tie.
    """

    costs: np.ndarray
    setting: str
    training_seconds: float
    test_seconds: float
    nearest: np.ndarray | None = None
    references: np.ndarray | None = None
    distances: np.ndarray | None = None
    guessed: int = 0

    @property
    def predicted(self) -> np.ndarray:
        return self.costs.argmin(1)


def measure(costs: np.ndarray, actual: np.ndarray) -> dict[str, float]:
    """Accuracy, and three means over the classes that have test graphs.

    A class that is never predicted has precision 0. For average precision, a class ranks the graphs by its
    margin over the best other class.
    """
    from sklearn.metrics import average_precision_score, precision_recall_fscore_support

    predicted, present = costs.argmin(1), np.unique(actual)
    precision, recall, *_ = precision_recall_fscore_support(
        actual, predicted, labels=present, average="macro", zero_division=0
    )
    finite = np.nan_to_num(costs.astype(float), nan=1e100, posinf=1e100, neginf=-1e100)
    best, second = np.sort(finite, axis=1)[:, :2].T
    margins = np.where(finite == best[:, None], second[:, None], best[:, None]) - finite
    ranked = np.mean([average_precision_score(actual == k, margins[:, k]) for k in present])
    return dict(
        zip(MEASURES, map(float, ((predicted == actual).mean(), precision, recall, ranked)), strict=True)
    )


@dataclass(frozen=True, eq=False)
class Evaluation:
    """``decisions[method]`` has one entry for each of the ``trials``.

    Graphs are numbered through the data and then on through the test data, if there was any. ``labels``
    gives each one's position in ``classes``, or −1 if it was left out for having none.
    """

    classes: tuple[Label, ...]
    labels: np.ndarray
    trials: tuple[Trial, ...]
    decisions: dict[str, Sequence[Decision]]
    attributes: tuple[str, ...]
    notices: tuple[str, ...]

    @cached_property
    def sizes(self) -> list[int]:
        """The numbers of training graphs in a class, from the least."""
        return sorted({trial.size for trial in self.trials})

    @property
    def majority(self) -> float:
        """The accuracy of always naming the training graphs' commonest class, as a mean over the splits."""
        rates = [
            (self.labels[trial.test] == np.bincount(self.labels[trial.training]).argmax()).mean()
            for trial in self.trials
            if trial.size == self.sizes[-1]
        ]
        return float(np.mean(rates))

    def runs(self, method: str, size: int) -> list[tuple[Trial, Decision]]:
        """One for each split."""
        pairs = zip(self.trials, self.decisions[method], strict=True)
        return [(trial, decision) for trial, decision in pairs if trial.size == size]

    def figures(self, method: str, size: int) -> dict[str, Any]:
        """Means over the splits. A ``…_spread`` is the standard deviation, or None with only one split."""
        runs = self.runs(method, size)
        measured = [measure(decision.costs, self.labels[trial.test]) for trial, decision in runs]
        figures: dict[str, Any] = {"size": size}
        for name in MEASURES:
            values = [found[name] for found in measured]
            figures[name] = float(np.mean(values))
            figures[f"{name}_spread"] = float(np.std(values, ddof=1)) if len(runs) > 1 else None
        return figures | {
            "accuracies": [found["accuracy"] for found in measured],
            "seconds": float(np.mean([d.training_seconds + d.test_seconds for _, d in runs])),
            "seconds_per_graph": float(np.mean([d.test_seconds / len(trial.test) for trial, d in runs])),
            "guessed": sum(decision.guessed for _, decision in runs),
            "settings": [decision.setting for _, decision in runs],
        }

    def confusion(self, method: str) -> np.ndarray:
        """Count one method's decisions, at the largest size and summed over the splits.

        Parameters
        ----------
        method : str
            A ``name`` from ``summary()``.

        Returns
        -------
        array
            [true class, predicted class], in the order of ``classes``.

        Examples
        --------
        >>> import core, networkx as nx
        >>> graphs = [nx.Graph(nx.path_graph(size), **{"class": size}) for size in (2, 6) * 3]
        >>> core.evaluate(graphs, folds=3, methods=["kernel"], matchers=[]).confusion("kernel").tolist()
        [[3, 0], [0, 3]]
        """
        counts = np.zeros((len(self.classes),) * 2, int)
        for trial, decision in self.runs(method, self.sizes[-1]):
            np.add.at(counts, (self.labels[trial.test], decision.predicted), 1)
        return counts

    def summary(self) -> list[dict[str, Any]]:
        """Give each method's figures, as ``evaluate --json`` does.

        Returns
        -------
        list of dict
            Each has the method's ``name``, its figures at the largest size (``accuracy``,
            ``average_precision``, ``seconds`` and more), its ``curve`` over the sizes and its ``confusion``.

        Examples
        --------
        >>> import core, networkx as nx
        >>> graphs = [nx.Graph(nx.path_graph(size), **{"class": size}) for size in (2, 6) * 3]
        >>> (kernel,) = core.evaluate(graphs, folds=3, methods=["kernel"], matchers=[]).summary()
        >>> kernel["name"], kernel["accuracies"]
        ('kernel', [1.0, 1.0, 1.0])
        """
        curves = {name: [self.figures(name, size) for size in self.sizes] for name in self.decisions}
        return [
            {"name": name, **curve[-1], "curve": curve, "confusion": self.confusion(name).tolist()}
            for name, curve in curves.items()
        ]
