"""Each class's weights for the shared rules, in the way that best predicts the classes of held-out graphs.

*Smoothed counts.* A class that used a rule n times, and its nonterminal N times, gives it the weight
(n + s · w) / (N + s), where w is the shared weight. With n = 3, N = 4, w = 1/4 and the strength s = 4, that
is 1/2. A nonterminal that the class never used keeps the shared weights.

*Discriminative weights.* A logistic regression on the features of a graph's rules gives each rule a score for
each class, and the shared weight is multiplied by the exponential of that score. ``normalising`` makes a
grammar of the products, which decides as the regression does. At full strength the classes' samples would be
caricatures, so all scores are scaled down together until the samples are most like the data. That changes no
decision, but makes the posteriors less sure than the regression's.
"""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp, softmax

from core.classifying.features import rule_features
from core.classifying.folds import inner_folds
from core.classifying.normalising import Normalised, Normaliser
from core.grammar.forest.arrays import Indices, Values
from core.grammar.rules import Grammar

if TYPE_CHECKING:
    from sklearn.linear_model import LogisticRegression

STRENGTHS = 0.25, 1.0, 4.0, 16.0, 64.0, 256.0, 1024.0
PENALTIES = 300.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1
"""Of the regression: what multiplies half the sum of its squared coefficients."""

_FEWEST_TESTED = 10
_UNTESTED_STRENGTH = 1.0
_CLEAR_GAIN = 0.01
"""The nats a graph by which the regression must win, since counts give the better samples."""
_LEAST_SCALE = 0.02
_FAR = 1e3
"""How much more than the best so far is lost by weights whose Z is infinite."""


class ClassWeights(NamedTuple):
    """``weights`` is [class, rule]. ``strength`` is that of the smoothing, or the regression's penalty.

    ``accuracy`` is that of the held-out graphs, or None if there are too few to hold any out.
    """

    priors: Values
    weights: Values
    method: Literal["smoothed counts", "logistic regression"]
    strength: float
    accuracy: float | None


def class_weights(grammar: Grammar, counts: sparse.csr_array, labels: Indices, seed: int) -> ClassWeights:
    """``counts`` is [graph, rule], and ``labels`` numbers the graphs' classes from 0."""
    normaliser, shared = Normaliser(grammar), np.array(grammar.weights)
    shares = np.bincount(labels) / len(labels)
    folds = inner_folds(labels, seed) if len(labels) >= _FEWEST_TESTED else []
    strength, accuracy = _UNTESTED_STRENGTH, None
    if folds:
        truth = labels[np.concatenate([test for _, test in folds])]
        by_strength = {
            s: _held_out_by_counts(normaliser, shared, counts, labels, folds, s) for s in STRENGTHS
        }
        strength, loss, accuracy = _best(by_strength, truth)
        features = _evened(rule_features(grammar), counts)
        table = sparse.csr_matrix(counts @ features)
        penalty, other_loss, other_accuracy = _best(_held_out_by_regression(table, labels, folds), truth)
        if other_loss < loss - _CLEAR_GAIN:
            coefficients, offsets = _coefficients(_regressed(_regression(), table, labels, penalty))
            scores, uses = (features @ coefficients.T).T, _by_class(counts, labels) / len(labels)
            if found := _tilted(normaliser, shared, scores, offsets, uses, shares):
                return ClassWeights(*found, "logistic regression", penalty, other_accuracy)
    logs = _smoothed(normaliser, shared, counts, labels, strength)
    # Smoothing can leave a chance of growing for ever. These are the weights given that it does not.
    ending = [own.log_weights if (own := normaliser.normalised(row)) else row for row in logs]
    return ClassWeights(shares, np.exp(ending), "smoothed counts", strength, accuracy)


def _best(scores: dict[float, Values], truth: Indices) -> tuple[float, float, float]:
    """The setting whose scores [graph, class] lose least, its mean −log P(true class), and its accuracy."""
    rows = np.arange(len(truth))
    losses = {key: -float(log_softmax(own, 1)[rows, truth].mean()) for key, own in scores.items()}
    best = min(losses, key=losses.__getitem__)
    return best, losses[best], float((scores[best].argmax(1) == truth).mean())


def _logs(weights: Values) -> Values:
    return np.log(np.maximum(weights, np.finfo(float).tiny))


def _by_class(counts: sparse.csr_array, labels: Indices) -> Values:
    return (counts.T @ np.eye(labels.max() + 1)[labels]).T


def _smoothed(
    normaliser: Normaliser, shared: Values, counts: sparse.csr_array, labels: Indices, strength: float
) -> Values:
    """Log weights, as [class, rule]."""
    amounts = _by_class(counts, labels) + strength * shared
    return _logs(np.array([own / normaliser.totals(own) for own in amounts]))


def _held_out_by_counts(
    normaliser: Normaliser,
    shared: Values,
    counts: sparse.csr_array,
    labels: Indices,
    folds: list[tuple[Indices, Indices]],
    strength: float,
) -> Values:
    return np.concatenate(
        [
            counts[test] @ _smoothed(normaliser, shared, counts[training], labels[training], strength).T
            + np.log(np.bincount(labels[training]))
            for training, test in folds
        ]
    )


def _evened(features: sparse.csr_array, counts: sparse.csr_array) -> sparse.csr_array:
    """No feature varies over the graphs by more than 1, so that the penalty holds the common ones too."""
    table = counts @ features
    variances = (table * table).mean(0) - table.mean(0) ** 2
    return features @ sparse.diags_array(np.maximum(variances, 1) ** -0.5)


def _regression() -> LogisticRegression:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(solver="newton-cg", max_iter=30, tol=1e-3, warm_start=True)


def _regressed(
    model: LogisticRegression, table: sparse.csr_matrix, labels: Indices, penalty: float
) -> LogisticRegression:
    with warnings.catch_warnings():  # Whether it converged or not, held-out graphs judge the result.
        warnings.simplefilter("ignore")
        return model.set_params(C=1 / penalty).fit(table, labels)


def _coefficients(model: LogisticRegression) -> tuple[Values, Values]:
    """[class, feature] and [class]. For two classes, scikit-learn gives only their difference."""
    if len(model.classes_) > 2:
        return model.coef_, model.intercept_
    return np.outer([-0.5, 0.5], model.coef_[0]), np.array([-0.5, 0.5]) * model.intercept_[0]


def _held_out_by_regression(
    table: sparse.csr_matrix, labels: Indices, folds: list[tuple[Indices, Indices]]
) -> dict[float, Values]:
    scores: dict[float, list[Values]] = {penalty: [] for penalty in PENALTIES}
    for training, test in folds:
        model = _regression()
        for penalty in PENALTIES:
            coefficients, offsets = _coefficients(
                _regressed(model, table[training], labels[training], penalty)
            )
            scores[penalty].append(table[test] @ coefficients.T + offsets)
    return {penalty: np.concatenate(parts) for penalty, parts in scores.items()}


def _tilted(
    normaliser: Normaliser, shared: Values, scores: Values, offsets: Values, uses: Values, shares: Values
) -> tuple[Values, Values] | None:
    """Priors and weights that decide as the ``scores`` [class, rule] and ``offsets`` do.

    Class c weighs rule r by shared(r) · exp(scale · scores(c, r) + common(r)), and itself by
    exp(scale · offset(c)). Neither ``scale`` nor ``common`` changes a decision, so they maximise the
    likelihood of the training graphs, whose mean ``uses`` are [class, rule]. ``common`` is a constant plus a
    blend of the scores.
    """
    directions = np.vstack([np.ones(len(shared)), scores[1:]])

    def grammars(point: Values) -> list[Normalised]:
        """None at all if some Z is infinite."""
        common = _logs(shared) + point[1:] @ directions
        found = [normaliser.normalised(common + point[0] * own) for own in scores]
        return [own for own in found if own] if all(found) else []

    def moments(class_uses: Values, priors: Values) -> Values:
        return np.array([(class_uses * scores).sum() + priors @ offsets, *directions @ class_uses.sum(0)])

    observed, least = moments(uses, shares), np.inf
    best: tuple[Values, Values] | None = None

    def loss(point: Values) -> tuple[float, Values]:
        nonlocal best, least
        if not (found := grammars(point)):
            return least + _FAR, np.zeros(len(point))
        totals = point[0] * offsets + [own.log_total for own in found]
        priors = softmax(totals)
        expected = moments(priors[:, None] * [own.uses for own in found], priors)
        if (value := float(logsumexp(totals) - point @ observed)) < least:
            best, least = (priors, np.exp([own.log_weights for own in found])), value
        return value, expected - observed

    start = np.array([_LEAST_SCALE, -_LEAST_SCALE * scores.max(), *np.zeros(len(scores) - 1)])
    bounds = [(_LEAST_SCALE, 1), *[(None, None)] * len(scores)]
    minimize(loss, start, jac=True, method="SLSQP", bounds=bounds, options={"ftol": 1e-4})
    return best
