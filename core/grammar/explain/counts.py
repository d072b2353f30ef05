"""Very large whole numbers as people read them."""

import math

from core.numbers import format_log_probability, plural

_EXACT_BELOW = 10**15


def format_count(count: int) -> str:
    return f"{count:,}" if count < _EXACT_BELOW else f"about {format_log_probability(math.log(count))}"


def format_derivation_count(count: int | float) -> str:
    if count == math.inf:
        return "infinitely many derivations"
    return plural(1, "derivation") if count == 1 else f"{format_count(int(count))} derivations"
