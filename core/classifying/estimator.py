"""A grammar for each class, as a scikit-learn classifier over lists of NetworkX graphs."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import networkx as nx
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from core.arguments import checked
from core.classifying.classification import BUDGET, GrammarClassification, classify_with_grammar
from core.classifying.learning import ClassLearner
from core.grammar.classes import class_positions
from core.grammar.induction.api import induce
from core.grammar.induction.options import InductionOptions
from core.mixture.learning.attribute_choice import as_label
from core.notices import notice
from core.parallel import resolve_jobs


class GrammarClassifier(ClassifierMixin, BaseEstimator):
    """A grammar for each class, as a scikit-learn classifier. ``X`` is a list of NetworkX graphs.

    A graph that cannot be parsed gets the class with the highest prior, and a ``GraftworkWarning``.

    Parameters
    ----------
    work, simplicity, patience, fallback
        As in ``InductionOptions``. With ``work=0`` the rules are only counted, which is quick.
    budget : int
        As in ``classify_graphs``.
    random_state : int, RandomState or None
        The seed.
    n_jobs : int, optional
        The number of processes, where -1 is all cores.

    Attributes
    ----------
    model_ : Grammar
    classes_ : array

    Examples
    --------
    >>> import networkx as nx
    >>> graphs, names = [nx.path_graph(5), nx.star_graph(4)] * 3, ["path", "star"] * 3
    >>> GrammarClassifier(work=0).fit(graphs, names).predict([nx.star_graph(4)]).tolist()
    ['star']
    """

    def __init__(
        self,
        *,
        work: float = InductionOptions.work,
        simplicity: float = InductionOptions.simplicity,
        patience: int = InductionOptions.patience,
        fallback: bool | None = None,
        budget: int = BUDGET,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.work = work
        self.simplicity = simplicity
        self.patience = patience
        self.fallback = fallback
        self.budget = budget
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Sequence[nx.Graph], y: Sequence[Any]) -> Self:
        """Learn from the graphs ``X`` of the classes ``y``. The graphs' own "class" is left alone."""
        graphs, labels = _listed(X), column_or_1d(y, warn=True)
        check_consistent_length(graphs, labels)
        check_classification_targets(labels)
        state = self.random_state
        options = InductionOptions(
            work=self.work,
            simplicity=self.simplicity,
            patience=self.patience,
            fallback=self.fallback,
            seed=int(state if isinstance(state, Integral) else check_random_state(state).randint(2**31)),
        )
        learner = ClassLearner(graphs, options, list(map(as_label, labels.tolist())))
        found = learner.weigh(induce(graphs, options, jobs=resolve_jobs(self.n_jobs)))
        self.model_, self.classes_ = found.grammar, np.unique(labels)
        self.columns_ = class_positions(found.classes, list(map(as_label, self.classes_.tolist())))
        return self

    def _classify(self, X: Sequence[nx.Graph]) -> GrammarClassification:
        check_is_fitted(self)
        jobs = resolve_jobs(self.n_jobs)
        return classify_with_grammar(self.model_, _listed(X), budget=self.budget, jobs=jobs)

    def predict_proba(self, X: Sequence[nx.Graph]) -> np.ndarray:
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: Sequence[nx.Graph]) -> np.ndarray:
        found = self._classify(X)
        if not found.classified.all():
            notice("Graphs that could not be classified get the priors, and so the likeliest class.")
        return found.log_posteriors[:, self.columns_]

    def predict(self, X: Sequence[nx.Graph]) -> np.ndarray:
        best = self.predict_log_proba(X).argmax(1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


@checked
def _listed(X: Sequence[nx.Graph]) -> list[nx.Graph]:
    return list(X)
