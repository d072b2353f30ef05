"""The compiled loops that prune forests and weigh merges. They allocate nothing."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.compiling import kernel
from core.grammar.forest.arrays import Numbers, Values

_Flags = NDArray[np.bool_]
_Integers = NDArray[Any]

_RADIX = 32749
"""More than there are nonterminals, and small enough for a rule's four numbers to fit in 63 bits."""


@kernel
def reach(first: Numbers, steps: Numbers, kept: _Flags, reached: _Flags) -> None:
    """Mark the items that kept steps lead to, and stop keeping the steps of the others.

    ``first`` is (items + 1,), ``steps`` (steps, 3), ``kept`` (steps,) and ``reached`` (items,).
    """
    for item in range(len(reached) - 1, 0, -1):
        for step in range(first[item], first[item + 1]):
            if not reached[item]:
                kept[step] = False
            elif kept[step]:
                reached[steps[step, 1]] = reached[steps[step, 2]] = True


@kernel
def pool(
    table: _Integers, counts: Values, pairs: _Integers, keys: _Integers, pooled: Values, results: Values
) -> None:
    """For each pair of nonterminals, what a merge does to Σ count · log count, and the rules it saves.

    ``table`` is (rules, 4) and ``counts`` (rules,). ``pairs`` and ``results`` are (pairs, 2). ``keys`` and
    ``pooled`` are (rules,), and are scratch space.
    """
    for pair in range(len(pairs)):
        kept, gone, found = pairs[pair, 0], pairs[pair, 1], 0
        for rule in range(len(table)):
            key, touched = table[rule, 0], False
            for column in range(1, 4):
                symbol = kept if table[rule, column] == gone else table[rule, column]
                touched |= symbol == kept
                key = key * _RADIX + symbol
            if not touched:
                continue
            place, count = 0, counts[rule]
            while place < found and keys[place] != key:
                place += 1
            if place == found:
                keys[place], pooled[place] = key, count
                found += 1
            else:
                old = pooled[place]
                pooled[place] = both = old + count
                results[pair, 0] += old * math.log(both / old) + count * math.log(both / count)
                results[pair, 1] += 1
