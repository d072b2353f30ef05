"""A scikit-learn classifier over lists of NetworkX graphs. Only this module imports scikit-learn."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import networkx as nx
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from core.mixture.classification import SAMPLES, Classification, classify_graphs
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.running import learn_mixtures


class MixtureClassifier(ClassifierMixin, BaseEstimator):
    """One mixture for each class. The parameters are those of ``LearningOptions`` and ``learn_mixtures``.

    After ``fit``, ``model_`` holds the ``MixtureModel``.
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
        attributes: Mapping[str, str] | None = None,
        random_state: Any = 0,
        jobs: int = 1,
    ) -> None:
        self.components = components
        self.nodes = nodes
        self.restarts = restarts
        self.iterations = iterations
        self.tolerance = tolerance
        self.samples = samples
        self.prune = prune
        self.best_match = best_match
        self.attributes = attributes
        self.random_state = random_state
        self.jobs = jobs

    def fit(self, X: Sequence[nx.Graph], y: Sequence[Any]) -> Self:
        check_consistent_length(X, y)
        check_classification_targets(y)
        self.classes_, columns = np.unique(y, return_inverse=True)
        settings = self.get_params()
        state = settings.pop("random_state")
        self.seed_ = state if isinstance(state, int) else int(check_random_state(state).randint(2**31))
        attributes, jobs = settings.pop("attributes"), settings.pop("jobs")
        names = self.classes_.tolist()
        graphs = [_in_class(graph, names[column]) for graph, column in zip(X, columns, strict=True)]
        options = LearningOptions(seed=self.seed_, **settings)
        self.model_ = learn_mixtures(graphs, options, attributes=attributes, jobs=jobs)
        self.columns_ = np.argsort(list(dict.fromkeys(columns.tolist())))
        return self

    def _classify(self, X: Sequence[nx.Graph]) -> Classification:
        check_is_fitted(self)
        samples = self.samples or SAMPLES
        return classify_graphs(self.model_, list(X), samples=samples, seed=self.seed_, jobs=self.jobs)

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


def _in_class(graph: nx.Graph, name: Any) -> nx.Graph:
    view = graph.copy(as_view=True)
    view.graph = {**graph.graph, "class": name}
    return view
