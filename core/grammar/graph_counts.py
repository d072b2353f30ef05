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

    _, shares = forest.evaluate(weights)
    size, steps = forest.circuit.item_count, forest.circuit.steps
    system = eye_array(size, format="csc")
    for children in (steps.left, steps.right):
        system -= csc_array((shares, (steps.parent, children)), shape=(size, size))
    # Items are numbered with children first, so this order makes no fill outside cycles.
    solver = splu(system, permc_spec="NATURAL", diag_pivot_thresh=0)
    own = csc_array((shares, (steps.parent, forest.step_rules)), shape=(size, len(weights) + 1))
    counts = np.zeros((len(forest), len(rules)))
    for first in range(0, len(rules), _RULES_AT_ONCE):
        batch = slice(first, first + _RULES_AT_ONCE)
        counts[:, batch] = solver.solve(own[:, list(rules[batch])].toarray())[forest.roots]
    return counts
