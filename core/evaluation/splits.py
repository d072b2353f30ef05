"""Stratified splits, with nested training sets of several sizes."""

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
    labels: np.ndarray, held_out: np.ndarray, *, splits: int, sizes: int, per_class: int | None, seed: int
) -> list[Trial]:
    """``labels`` numbers each graph's class from 0, with −1 for graphs to leave out.

    The graphs marked in ``held_out`` are the test set of every split. If none are, each split holds out a
    third of each class. Each training size is half the next, and is a subset of it.
    """
    rng = np.random.default_rng([seed])
    classes = range(labels.max() + 1)
    pools = [rng.permutation(np.flatnonzero((labels == k) & ~held_out))[:per_class] for k in classes]
    fixed = [rng.permutation(np.flatnonzero((labels == k) & held_out))[:per_class] for k in classes]
    trials = []
    for split in range(splits):
        shuffled = [rng.permutation(pool) for pool in pools]
        cuts = [0 if held_out.any() else round(len(pool) * TEST_SHARE) for pool in pools]
        tested = fixed if held_out.any() else [pool[:cut] for pool, cut in zip(shuffled, cuts, strict=True)]
        training = [pool[cut:] for pool, cut in zip(shuffled, cuts, strict=True)]
        test, most = np.concatenate([np.sort(part) for part in tested]), max(map(len, training))
        for size in sorted({math.ceil(most / 2**step) for step in range(sizes)}):
            trials.append(
                Trial(split, size, np.concatenate([np.sort(part[:size]) for part in training]), test)
            )
    return trials
