"""Phrases that the reasons of both kinds of model share."""

from collections.abc import Hashable, Sequence

from core.numbers import format_amount

USUAL_DEVIATIONS = 1.96
"""95% of a normal distribution lies within so many deviations of its mean."""
_MOST_NAMED = 5


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def listed(names: Sequence[Hashable]) -> str:
    """As in "a, b and c", or "a, b, c, d and 7 more"."""
    words = list(map(str, names))
    if len(words) > _MOST_NAMED:
        words[_MOST_NAMED - 1 :] = [f"{len(words) - _MOST_NAMED + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def how_often(chance: float) -> str:
    """As in "12% of the time" or "once in 3,400 times"."""
    if chance < 1e-6:
        return "less than once in a million times"
    return f"{chance:.0%} of the time" if chance >= 0.02 else f"once in {format_amount(1 / chance, 2)} times"


def odd_number(thing: str, name: str, value: float, low: float, high: float) -> str:
    """``low`` and ``high`` enclose 95% of the model's values."""
    digits = 2
    while digits < 12 and abs(high - low) < 10.0 ** (1 - digits) * max(abs(low), abs(high)):
        digits += 1
    usual = f"{format_amount(low, digits)} and {format_amount(high, digits)}"
    return sentence(f"{thing} has {name} {format_amount(value, digits + 2)}, where 95% lie between {usual}")
