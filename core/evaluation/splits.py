"""Stratified splits or folds, with nested training sets of several sizes."""

import math
from dataclasses import dataclass

import numpy as np

TEST_SHARE = 1 / 3


@dataclass(frozen=True, eq=False)
class Trial:
    """Indices of graphs, grouped by class. ``size`` is the most graphs that a class trains on."""

    split: int
    size: int
    training: np.ndarray
    test: np.ndarray


def make_trials(
    labels: np.ndarray,
    held_out: np.ndarray,
    *,
    splits: int,
    sizes: int,
    per_class: int | None,
    seed: int,
    folds: bool = False,
) -> list[Trial]:
    """``labels`` numbers each graph's class from 0, with −1 for graphs to leave out.

    The graphs marked in ``held_out`` are the test set of every split. If none are, each split holds out a
    third of each class or, with ``folds``, graphs that no other split does. The only graph of a class is
    never held out. Each training size is half the next, and is a subset of it.
    """
    rng = np.random.default_rng([seed])
    classes = range(labels.max() + 1)
    pools = [rng.permutation(np.flatnonzero((labels == k) & ~held_out))[:per_class] for k in classes]
    fixed = [rng.permutation(np.flatnonzero((labels == k) & held_out))[:per_class] for k in classes]
    dealt = np.concatenate([pool[: len(pool) * (len(pool) > 1)] for pool in pools])
    parts = []
    for split in range(splits):
        shuffled = [rng.permutation(pool) for pool in pools]
        if held_out.any():
            tested = fixed
        elif folds:
            tested = [np.intersect1d(pool, dealt[split::splits]) for pool in pools]
        else:
            tested = [pool[: round(len(pool) * TEST_SHARE)] for pool in shuffled]
        test = np.concatenate([np.sort(part) for part in tested])
        parts.append(([pool[~np.isin(pool, test)] for pool in shuffled], test))
    most = max(len(part) for training, _ in parts for part in training)
    return [
        Trial(split, size, np.concatenate([np.sort(part[:size]) for part in training]), test)
        for split, (training, test) in enumerate(parts)
        for size in sorted({math.ceil(most / 2**step) for step in range(sizes)})
    ]
