"""Cross-validation within training graphs, by which a classifier chooses its settings."""

import numpy as np

from core.grammar.forest.arrays import Indices

_FOLDS = 5


def inner_folds(labels: Indices, seed: int) -> list[tuple[Indices, Indices]]:
    """Each fold's training and test graphs, stratified. Every class is in each training part."""
    order = np.random.default_rng(seed).permutation(len(labels))
    order = order[np.argsort(labels[order], kind="stable")]
    order = order[np.bincount(labels)[labels[order]] > 1]
    tests = (order[fold::_FOLDS] for fold in range(min(_FOLDS, len(order))))
    return [(np.setdiff1d(np.arange(len(labels)), test), test) for test in tests]
