"""What rules have in common, so that a rare rule can take its leaning from the common ones.

The rule ``<X>(a) -> C(a) N(m) triple(a, m)`` has the features "is this rule", "replaces <X>", "makes a node",
"makes a C", "makes an N" and "makes a triple". If nitrogen speaks for a class, so does every rule that makes
one, even a back-off rule that no training graph used.
"""

from collections.abc import Hashable, Iterator

import numpy as np
from scipy import sparse

from core.grammar.rules import Grammar, Rule


def rule_features(grammar: Grammar) -> sparse.csr_array:
    """Counts, as [rule, feature]."""
    numbers: dict[Hashable, int] = {}
    pairs = [
        (index, numbers.setdefault(feature, len(numbers)))
        for index, rule in enumerate(grammar.rules)
        for feature in (index, *_shared_features(rule))
    ]
    rows, columns = np.array(pairs, np.int32).T
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), (len(grammar.rules), len(numbers)))


def _shared_features(rule: Rule) -> Iterator[Hashable]:
    yield "replaces", rule.left
    yield from ["node"] * len(rule.new_nodes)
    yield from (("makes", atom.label, len(atom.nodes)) for atom in rule.terminals)
