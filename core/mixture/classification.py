"""Class posteriors, responsibilities, confusion and misfit.

Bayes' rule gives P(class | g) ∝ prior × P(g | class). With equal priors and log-likelihoods of −10 and −12,
the posteriors are 0.88 and 0.12. The same rule within a class gives each component's *responsibility*.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import networkx as nx
import numpy as np

from core.mixture.attributes import Label, label_key
from core.mixture.data.batch import require_usable
from core.mixture.data.strays import without_strays
from core.mixture.data.suitability import require_suitable
from core.mixture.learning.plan import class_of
from core.mixture.matching.estimation import Estimates, estimate
from core.mixture.matching.pooling import SAMPLES
from core.mixture.matching.samplers import log_sum, normalised
from core.mixture.model import MixtureModel
from core.mixture.scoring import map_chunks
from core.parallel import Jobs
from core.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Confusion:
    """``members[row][column]`` lists the graphs of ``actual[row]`` that went to ``predicted[column]``."""

    actual: tuple[Label | None, ...]
    predicted: tuple[Label | None, ...]
    members: tuple[tuple[tuple[int, ...], ...], ...]

    @property
    def counts(self) -> np.ndarray:
        return np.array([[len(cell) for cell in row] for row in self.members], int)


@dataclass(frozen=True, eq=False)
class Classification:
    """A model's view of some graphs. Rows are graphs, and ``classes`` orders the columns.

    A model without classes has the one class None. ``joint[k]`` is log(weight × P(g | component)) for the
    components of class k. ``sizes`` counts each graph's nodes and edges together. ``errors`` holds the
    standard error of each estimate of log P(g | class), and ``at_least`` a certain lower bound on it.
    """

    classes: tuple[Label | None, ...]
    priors: np.ndarray
    joint: tuple[np.ndarray, ...]
    actual: tuple[Label | None, ...]
    sizes: np.ndarray
    errors: np.ndarray
    at_least: np.ndarray

    @cached_property
    def log_likelihoods(self) -> np.ndarray:
        """log P(g | class)."""
        return np.column_stack([log_sum(joint) for joint in self.joint])

    @cached_property
    def _with_priors(self) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return self.log_likelihoods + np.log(self.priors)

    @cached_property
    def log_probabilities(self) -> np.ndarray:
        """log P(g), with the classes weighted by their priors."""
        return log_sum(self._with_priors)

    @cached_property
    def posteriors(self) -> np.ndarray:
        """P(class | g). A graph that is impossible in every class keeps the priors."""
        possible = np.isfinite(self.log_probabilities)[:, None]
        return np.where(possible, normalised(self._with_priors), self.priors)

    @cached_property
    def log_posteriors(self) -> np.ndarray:
        """The same in logs, which still rank graphs where the posteriors round to 0 or 1."""
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = self._with_priors - self.log_probabilities[:, None]
            return np.where(np.isnan(logs), np.log(self.priors), logs)

    @cached_property
    def predicted(self) -> tuple[Label | None, ...]:
        return tuple(self.classes[k] for k in self.posteriors.argmax(1))

    @cached_property
    def uncertain(self) -> np.ndarray:
        """By graph: whether the estimates' errors could put another class first."""
        best, with_priors = self.posteriors.argmax(1)[:, None], self._with_priors
        with np.errstate(invalid="ignore"):
            slack = self.log_likelihoods - self.at_least
        lead, error, most = (np.take_along_axis(item, best, 1) for item in (with_priors, self.errors, slack))
        close = with_priors + 3 * np.hypot(np.fmin(error, most), self.errors) > lead
        return (close & (np.arange(len(self.classes)) != best)).any(1)

    @cached_property
    def actual_columns(self) -> np.ndarray:
        """Each graph's own class as a column, or −1 if it has none that the model knows."""
        columns = {label_key(name): k for k, name in enumerate(self.classes) if name is not None}
        return np.array(
            [-1 if name is None else columns.get(label_key(name), -1) for name in self.actual], int
        )

    @property
    def accuracy(self) -> float | None:
        """Over the graphs that have a class."""
        known = sum(name is not None for name in self.actual)
        correct = int((self.actual_columns == self.posteriors.argmax(1)).sum())
        return correct / known if known and self.classes != (None,) else None

    def responsibilities(self, column: int = 0) -> np.ndarray:
        """P(component | g, class), as [graph, component], for the class in that column."""
        return normalised(self.joint[column])

    @cached_property
    def components(self) -> tuple[int | None, ...]:
        """Each graph's cluster: the position of its likeliest component in its predicted class's mixture.

        It is None for a graph that no component can have made.
        """
        rows = (self.joint[k][g] for g, k in enumerate(self.posteriors.argmax(1)))
        return tuple(int(row.argmax()) if np.isfinite(row).any() else None for row in rows)

    @cached_property
    def own_log_likelihoods(self) -> np.ndarray:
        """log P(g | its own class), or log P(g) for a graph without one."""
        own = self.log_likelihoods[np.arange(len(self.actual)), self.actual_columns]
        return np.where(self.actual_columns >= 0, own, self.log_probabilities)

    @cached_property
    def misfit(self) -> np.ndarray:
        """Nats that each graph costs its own class, for each node and edge, so that size does not decide."""
        return -self.own_log_likelihoods / np.maximum(self.sizes, 1)

    @property
    def worst_first(self) -> list[int]:
        return np.argsort(-self.misfit, kind="stable").tolist()

    @cached_property
    def confusion(self) -> Confusion:
        """Rows are the model's classes, and then any others that the graphs have."""
        rows = {label_key(name): name for name in self.classes}
        members: dict[tuple[str, int], list[int]] = {}
        for g, (name, k) in enumerate(zip(self.actual, self.posteriors.argmax(1).tolist(), strict=True)):
            rows.setdefault(label_key(name), name)
            members.setdefault((label_key(name), k), []).append(g)
        columns = range(len(self.classes))
        cells = tuple(tuple(tuple(members.get((key, k), ())) for k in columns) for key in rows)
        return Confusion(tuple(rows.values()), self.classes, cells)


@dataclass(frozen=True, eq=False)
class Comparison:
    """How a second model differs from a first on the same graphs.

    ``gains`` is the change in each graph's own log-likelihood. It is only meaningful if both models describe
    the same attributes. ``fixed`` and ``broken`` list the graphs whose class became right, and wrong.
    """

    gains: np.ndarray
    fixed: tuple[int, ...]
    broken: tuple[int, ...]


def compare(first: Classification, second: Classification) -> Comparison:
    before, after = (item.actual_columns == item.posteriors.argmax(1) for item in (first, second))
    with np.errstate(invalid="ignore"):
        gains = second.own_log_likelihoods - first.own_log_likelihoods
    fixed, broken = (tuple(np.flatnonzero(mask).tolist()) for mask in (after & ~before, before & ~after))
    return Comparison(np.where(np.isnan(gains), 0.0, gains), fixed, broken)


def classify_graphs(
    model: MixtureModel,
    graphs: Sequence[nx.Graph],
    *,
    samples: int = SAMPLES,
    seed: int = 0,
    jobs: Jobs = 1,
    progress: Progress = silent,
) -> Classification:
    """Weigh the graphs under every class.

    Parameters
    ----------
    model : MixtureModel
    graphs : list of NetworkX graphs
    samples : int
        The width of the beams. They widen by themselves where the class is in doubt.
    seed : int
    jobs : int or Dask client
        How many processes, or -1 for all cores. It does not change the result.
    progress : callable, optional
        Hears how many graphs are done, and of how many.

    Returns
    -------
    Classification
        By graph: the ``predicted`` class, the ``posteriors`` and the likeliest of its ``components``.

    Examples
    --------
    >>> import core, networkx as nx
    >>> model = core.read_mixture(core.example_path("mixtures/drawings.json"))
    >>> graphs = core.read_graphs(core.example_path("mixtures/drawings_test.jsonl"))[:2]
    >>> result = core.classify_graphs(model, graphs)
    >>> result.predicted, result.accuracy
    (('house', 'house'), 1.0)
    """
    require_usable(graphs)
    require_suitable(graphs, model)
    graphs = without_strays(graphs, model.schema, model.mixtures)
    parts = list(map_chunks(partial(_estimates, model, samples, seed), graphs, jobs, progress))
    found = [
        Estimates.joined([part[k] for part in parts], len(mixture.components))
        for k, mixture in enumerate(model.mixtures)
    ]
    return Classification(
        tuple(mixture.class_name for mixture in model.mixtures),
        np.array([mixture.prior for mixture in model.mixtures]),
        tuple(item.joint for item in found),
        tuple(map(class_of, graphs)),
        np.array([len(graph) + graph.number_of_edges() for graph in graphs]),
        np.column_stack([item.errors for item in found]),
        np.column_stack([item.at_least for item in found]),
    )


def _estimates(model: MixtureModel, samples: int, seed: int, graphs: Sequence[nx.Graph]) -> list[Estimates]:
    return estimate(model.mixtures, graphs, "classify", samples=samples, seed=seed)
