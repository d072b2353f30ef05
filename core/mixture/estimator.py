"""A scikit-learn classifier over lists of NetworkX graphs. Only this module imports scikit-learn."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from numbers import Integral
from typing import Any, Self

import networkx as nx
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from core.arguments import checked
from core.mixture.classification import SAMPLES, Classification, classify_graphs
from core.mixture.learning.attribute_choice import as_label
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.running import learn_mixtures
from core.parallel import Jobs, resolve_jobs


class MixtureClassifier(ClassifierMixin, BaseEstimator):
    """One mixture for each class, as a scikit-learn classifier. ``X`` is a list of NetworkX graphs.

    Parameters
    ----------
    components, nodes, restarts, iterations, tolerance, samples, prune, best_match, ensemble
        As in ``LearningOptions``.
    attributes : dict, optional
        As in ``learn_mixtures``.
    random_state : int, RandomState or None
        The seed.
    n_jobs : int, optional
        The number of processes, where -1 is all cores. It takes the place of ``jobs``.
    jobs : int or Dask client
        As everywhere in Graftwork.

    Attributes
    ----------
    model_ : MixtureModel
    classes_ : array

    Examples
    --------
    >>> import networkx as nx
    >>> graphs, names = [nx.path_graph(4), nx.complete_graph(4)] * 3, ["path", "clique"] * 3
    >>> MixtureClassifier().fit(graphs, names).predict([nx.complete_graph(4)]).tolist()
    ['clique']
    """

    def __init__(
        self,
        *,
        components: int | None = None,
        nodes: int | None = None,
        restarts: int = LearningOptions.restarts,
        iterations: int = LearningOptions.iterations,
        tolerance: float = LearningOptions.tolerance,
        samples: int | None = None,
        prune: bool = True,
        best_match: bool = False,
        ensemble: str = "auto",
        attributes: Mapping[str, str] | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        jobs: "Jobs | None" = 1,
    ) -> None:
        self.components = components
        self.nodes = nodes
        self.restarts = restarts
        self.iterations = iterations
        self.tolerance = tolerance
        self.samples = samples
        self.prune = prune
        self.best_match = best_match
        self.ensemble = ensemble
        self.attributes = attributes
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.jobs = jobs

    def fit(self, X: Sequence[nx.Graph], y: Sequence[Any]) -> Self:
        """Learn from the graphs ``X`` of the classes ``y``. The graphs' own "class" is left alone."""
        graphs, labels = _graphs(X), column_or_1d(y, warn=True)
        check_consistent_length(graphs, labels)
        check_classification_targets(labels)
        classes, columns = np.unique(labels, return_inverse=True)
        state, names = self.random_state, classes.tolist()
        seed = int(state if isinstance(state, Integral) else check_random_state(state).randint(2**31))
        settings = {
            item.name: getattr(self, item.name) for item in fields(LearningOptions) if item.name != "seed"
        }
        graphs = [_in_class(graph, names[column]) for graph, column in zip(graphs, columns, strict=True)]
        options = LearningOptions(seed=seed, **settings)
        self.model_ = learn_mixtures(graphs, options, attributes=self.attributes, jobs=self._jobs())
        self.classes_, self.seed_ = classes, seed
        self.columns_ = np.array([self.model_.find(as_label(name)) for name in names])
        return self

    def _jobs(self) -> Jobs:
        return resolve_jobs(self.jobs if self.n_jobs is None else self.n_jobs)

    def _classify(self, X: Sequence[nx.Graph]) -> Classification:
        check_is_fitted(self)
        samples = self.samples or SAMPLES
        return classify_graphs(self.model_, _graphs(X), samples=samples, seed=self.seed_, jobs=self._jobs())

    def predict_proba(self, X: Sequence[nx.Graph]) -> np.ndarray:
        return self._classify(X).posteriors[:, self.columns_]

    def predict_log_proba(self, X: Sequence[nx.Graph]) -> np.ndarray:
        return self._classify(X).log_posteriors[:, self.columns_]

    def predict(self, X: Sequence[nx.Graph]) -> np.ndarray:
        best = self.predict_proba(X).argmax(1)
        return self.classes_[best]

    def score_samples(self, X: Sequence[nx.Graph]) -> np.ndarray:
        """log P(g), with the classes weighted by their priors."""
        return self._classify(X).log_probabilities

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


@checked
def _graphs(X: Sequence[nx.Graph]) -> list[nx.Graph]:
    return list(X)


def _in_class(graph: nx.Graph, name: Any) -> nx.Graph:
    view = graph.copy(as_view=True)
    view.graph = {**graph.graph, "class": name}
    return view
