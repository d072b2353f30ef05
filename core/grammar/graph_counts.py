"""The E step, graph by graph."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from core.grammar.forest import Forest

_RULES_AT_ONCE = 8


def counts_by_graph(forest: Forest, weights: Sequence[float], rules: Sequence[int]) -> NDArray[np.float64]:
    """The expected uses of these rules: a row for each graph, with zeros if it has no probability.

    An item's counts are its steps' own rules and their children's counts, averaged by the steps' shares.
    That is one sparse linear system for all graphs, where an outside pass would serve only one.
    """
    from scipy.sparse import csc_array, eye_array
    from scipy.sparse.linalg import splu

    circuit, weighed = forest.circuit, forest.weigh(weights)
    if circuit.cycles:  # A cycle that is seldom left makes the system singular.
        counted = (weighed.outside(forest.roots[[graph]]).counts for graph in range(len(forest)))
        by_rule = [np.bincount(forest.shape_rules, counts, len(weights))[list(rules)] for counts in counted]
        return np.reshape(by_rule, (len(forest), len(rules)))
    size, parents, uses = circuit.item_count, circuit.parents, weighed.outside(forest.roots)
    shares = uses.steps / np.where(uses.items > 0, uses.items, 1)[parents]
    system = eye_array(size, format="csc")
    for children in circuit.steps[:, 1], circuit.steps[:, 2]:
        system -= csc_array((shares, (parents, children)), shape=(size, size))
    # Items are numbered with children first, so this order makes no fill.
    solver = splu(system, permc_spec="NATURAL", diag_pivot_thresh=0)
    own = csc_array((shares, (parents, forest.step_rules)), shape=(size, len(weights) + 1))
    counts = np.zeros((len(forest), len(rules)))
    for first in range(0, len(rules), _RULES_AT_ONCE):
        batch = slice(first, first + _RULES_AT_ONCE)
        counts[:, batch] = solver.solve(own[:, list(rules[batch])].toarray())[forest.roots]
    return counts
