"""The compiled inner loops. They allocate nothing, which keeps the one-time compilation short.

Each item holds one value for each nonterminal of its kind, from ``offsets[item]`` on, all to be multiplied by
``exp(scales[item])``. ``rules`` has a row for each rule, sorted by shape and left child: the places of the
left child, right child and parent within their kinds, and the next row that has another shape or left child.
"""

import math
from typing import Any

from core.compiling import kernel

Array = Any


@kernel
def inside(
    kinds: Array,
    first: Array,
    steps: Array,
    widths: Array,
    shape_first: Array,
    rules: Array,
    weights: Array,
    offsets: Array,
    values: Array,
    scales: Array,
) -> int:
    """Fill in ``offsets``, ``values`` (which start at 0) and ``scales``. Returns the rules tried."""
    values[0], scales[0], offsets[0], offsets[1] = 1.0, 0.0, 0, 1
    tried = 0
    for item in range(1, len(kinds)):
        here = offsets[item]
        offsets[item + 1] = here + widths[kinds[item]]
        scale = -math.inf
        for step in range(first[item], first[item + 1]):
            below = scales[steps[step, 1]] + scales[steps[step, 2]]
            if below > scale:
                scale = below
        scales[item] = -math.inf
        if scale == -math.inf:
            continue
        for step in range(first[item], first[item + 1]):
            shape, left, right = steps[step, 0], steps[step, 1], steps[step, 2]
            shift = scales[left] + scales[right] - scale
            if shift == -math.inf:
                continue
            factor = 1.0 if shift == 0 else math.exp(shift)
            at_left, at_right = offsets[left], offsets[right]
            row, end = shape_first[shape], shape_first[shape + 1]
            while row < end:
                value, after = factor * values[at_left + rules[row, 0]], rules[row, 3]
                if value > 0:
                    tried += after - row
                    for rule in range(row, after):
                        values[here + rules[rule, 2]] += (
                            value * weights[rule] * values[at_right + rules[rule, 1]]
                        )
                row = after
        largest = 0.0
        for place in range(here, offsets[item + 1]):
            if values[place] > largest:
                largest = values[place]
        if largest > 1e-60:
            scales[item] = scale
        elif largest > 1e-290:
            scales[item] = scale + math.log(largest)
            for place in range(here, offsets[item + 1]):
                values[place] /= largest
    return tried


@kernel
def outside(
    first: Array,
    steps: Array,
    shape_first: Array,
    rules: Array,
    weights: Array,
    offsets: Array,
    values: Array,
    scales: Array,
    outer: Array,
    counts: Array,
    masses: Array,
) -> None:
    """Push ``outer`` down from the roots, and add up the expected uses of each rule and of each step."""
    for item in range(len(scales) - 1, 0, -1):
        here, uses = offsets[item], 0.0
        for place in range(here, offsets[item + 1]):
            uses += outer[place] * values[place]
        if uses < 1e-9:
            continue
        for step in range(first[item], first[item + 1]):
            shape, left, right = steps[step, 0], steps[step, 1], steps[step, 2]
            shift = scales[left] + scales[right] - scales[item]
            if shift == -math.inf:
                continue
            factor = 1.0 if shift == 0 else math.exp(shift)
            at_left, at_right = offsets[left], offsets[right]
            row, end, mass = shape_first[shape], shape_first[shape + 1], 0.0
            while row < end:
                value, after = factor * values[at_left + rules[row, 0]], rules[row, 3]
                if value > 0:
                    to_left = 0.0
                    for rule in range(row, after):
                        above = outer[here + rules[rule, 2]] * weights[rule]
                        share = above * values[at_right + rules[rule, 1]]
                        to_left += share
                        counts[rule] += share * value
                        outer[at_right + rules[rule, 1]] += above * value
                    outer[at_left + rules[row, 0]] += to_left * factor
                    mass += to_left * value
                row = after
            masses[step] = mass


@kernel
def reach(first: Array, steps: Array, kept: Array, reached: Array) -> None:
    """Mark the items that kept steps lead to, and stop keeping the steps of the others."""
    for item in range(len(reached) - 1, 0, -1):
        for step in range(first[item], first[item + 1]):
            if not reached[item]:
                kept[step] = False
            elif kept[step]:
                reached[steps[step, 1]] = reached[steps[step, 2]] = True


@kernel
def pool(table: Array, counts: Array, pairs: Array, keys: Array, pooled: Array, results: Array) -> None:
    """For each pair of nonterminals, what a merge does to Σ count · log count, and the rules it saves."""
    for pair in range(len(pairs)):
        kept, gone, found = pairs[pair, 0], pairs[pair, 1], 0
        for rule in range(len(table)):
            key, touched = table[rule, 0], False
            for column in range(1, 4):
                symbol = kept if table[rule, column] == gone else table[rule, column]
                touched |= symbol == kept
                key = key * 32749 + symbol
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
