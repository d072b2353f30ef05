"""The loops of the inside and outside passes. ``plain`` has the same two formulas without the bookkeeping.

The loops allocate nothing, and read every array as a flat one. With I items, S steps, H shapes, R rules and V
values (one for each item and each nonterminal of its kind):

    first          (I + 1)  item i has the steps from first[i] to first[i + 1]
    steps          (S, 3)   shape, left child, right child
    offsets        (I + 1)  item i has the values from offsets[i] to offsets[i + 1]
    shape_first    (H + 1)  shape h has the rules from shape_first[h] to shape_first[h + 1]
    rules          (R, 4)   the rows of a ``RuleTable``
    weights        (R)      a rule's weight is weights[r] · RADIX ** shape_scales[h]
    shape_scales   (H)
    powers         (10)     ``POWERS``
    values         (V)      the inside probability β is values[v] · RADIX ** scales[i]
    scales         (I)
    outer          (V)      the outside probability α / P(graph) is outer[v] / RADIX ** scales[i]
    counts         (R)      expected uses, by rule
    masses         (S)      expected uses, by step

With ``single``, each item has one value and each shape one rule, so offsets and rules are not read. Children
from ``horizon`` on lie in the cycle that is being solved, and are left to the caller.
"""

import numpy as np
from numpy.typing import NDArray

from core.grammar.forest.arrays import Numbers, Values
from core.grammar.forest.native import Kernel

RADIX = 2.0**100
"""A power of 2, so that rescaling loses no digit. A long path's probability would underflow without it."""
ZERO = -(2**28)
"""The scale of an item or a shape that has no probability. Three of them still add up within 32 bits."""
LONGEST_SHIFT = 9
"""A term so many scales below the largest is dropped. Floats end at about 2⁻¹⁰²², which is 10 scales."""
POWERS = (*(RADIX**-shift for shift in range(LONGEST_SHIFT)), 0.0)
_SMALLEST = RADIX**-2
"""An item's largest value is kept between this and RADIX, so that a step's product stays in range."""


@Kernel
def inside(
    start: int,
    stop: int,
    horizon: int,
    single: int,
    first: Numbers,
    steps: Numbers,
    offsets: Numbers,
    shape_first: Numbers,
    rules: Numbers,
    weights: Values,
    shape_scales: NDArray[np.int32],
    powers: Values,
    values: Values,
    scales: NDArray[np.int32],
) -> int:
    """Fill in ``values`` and ``scales`` for the items from ``start`` to ``stop``. Returns the rules tried."""
    tried = 0
    for item in range(start, stop):
        # Adding 0 makes numba widen an unsigned 32-bit number to its usual signed integer.
        here, end = (item, item + 1) if single else (offsets[item] + 0, offsets[item + 1] + 0)
        for place in range(here, end):
            values[place] = 0.0
        scale, total = ZERO // 2, 0.0
        for at in range(3 * first[item], 3 * first[item + 1], 3):
            shape, left, right = steps[at], steps[at + 1], steps[at + 2]
            if left >= horizon or right >= horizon:
                continue
            own, factor = shape_scales[shape] + scales[left] + scales[right], 1.0
            if own != scale:
                shrink = powers[min(abs(own - scale), LONGEST_SHIFT)]
                if own < scale:
                    factor = shrink
                else:
                    scale, total = own, total * shrink
                    for place in range(here, end):
                        values[place] *= shrink
            if single:
                total += factor * weights[shape] * values[left] * values[right]
                continue
            at_left, at_right = offsets[left], offsets[right]
            row, last = shape_first[shape], shape_first[shape + 1]
            while row < last:
                value, after = factor * values[at_left + rules[4 * row]], rules[4 * row + 3]
                if value > 0:
                    tried += after - row
                    for rule in range(row, after):
                        term = value * weights[rule] * values[at_right + rules[4 * rule + 1]]
                        values[here + rules[4 * rule + 2]] += term
                row = after
        if single:
            values[here] = total
        largest = 0.0
        for place in range(here, end):
            if values[place] > largest:
                largest = values[place]
        while 0 < largest < _SMALLEST or RADIX < largest < RADIX**LONGEST_SHIFT:
            factor, scale = (RADIX, scale - 1) if largest < 1 else (1 / RADIX, scale + 1)
            largest *= factor
            for place in range(here, end):
                values[place] *= factor
        scales[item] = scale if largest > 0 else ZERO
    return tried


@Kernel
def outside(
    start: int,
    stop: int,
    horizon: int,
    single: int,
    first: Numbers,
    steps: Numbers,
    offsets: Numbers,
    shape_first: Numbers,
    rules: Numbers,
    weights: Values,
    shape_scales: NDArray[np.int32],
    powers: Values,
    values: Values,
    scales: NDArray[np.int32],
    negligible: float,
    outer: Values,
    counts: Values,
    masses: Values,
) -> int:
    """Push ``outer`` down, and add up the expected uses of each rule and of each step.

    ``outer`` times ``values`` is an item's expected uses, so it needs no scale of its own.
    """
    for item in range(stop - 1, start - 1, -1):
        here, end = (item, item + 1) if single else (offsets[item] + 0, offsets[item + 1] + 0)
        uses, scale = 0.0, scales[item]
        for place in range(here, end):
            uses += outer[place] * values[place]
        if uses <= negligible:
            continue
        own_outer = outer[here]
        for step in range(first[item], first[item + 1]):
            shape, left, right = steps[3 * step], steps[3 * step + 1], steps[3 * step + 2]
            shift, factor = scale - shape_scales[shape] - scales[left] - scales[right], 1.0
            if shift > 0:
                factor = powers[min(shift, LONGEST_SHIFT)]
            elif shift < 0:
                factor = 1 / powers[min(-shift, LONGEST_SHIFT - 1)]
            if single:
                above = own_outer * (weights[shape] * factor)
                to_left, to_right = above * values[right], above * values[left]
                masses[step] = mass = to_left * values[left]
                counts[shape] += mass
                if 0 < left < horizon:
                    outer[left] += to_left
                if 0 < right < horizon:
                    outer[right] += to_right
                continue
            at_left, at_right = offsets[left], offsets[right]
            row, last, mass = shape_first[shape], shape_first[shape + 1], 0.0
            while row < last:
                value, after = factor * values[at_left + rules[4 * row]], rules[4 * row + 3]
                if value > 0:
                    to_left = 0.0
                    for rule in range(row, after):
                        above = outer[here + rules[4 * rule + 2]] * weights[rule]
                        share = above * values[at_right + rules[4 * rule + 1]]
                        to_left += share
                        counts[rule] += share * value
                        outer[at_right + rules[4 * rule + 1]] += above * value
                    outer[at_left + rules[4 * row]] += to_left * factor
                    mass += to_left * value
                row = after
            masses[step] = mass
    return 0
