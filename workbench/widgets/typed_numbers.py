"""Numbers as people type them: "1,000", "1 000", "0,5" or "1e-4"."""

import re
import unicodedata
from decimal import Decimal

from core.errors import InputError

_LONGEST = 40
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)


def typed_number(text: str, *, whole: bool = False) -> int | float:
    """The one number that the text can mean, with a point or a comma before its decimals.

    "1,000" is a thousand where a ``whole`` number is wanted, and elsewhere could also be 1. "1.000" is
    the other way round. Such text is refused, as is any that is no number.
    """
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if not text:
        raise InputError("type a number")
    shown = f'"{text}"' if len(text) <= _LONGEST else "that"
    english, continental = _reading(text, ".", ","), _reading(text, ",", ".")
    if english and continental and english != continental and whole == ("." in text):
        low, high = sorted((english, continental), key=abs)
        raise InputError(f"{shown} could be {low.normalize():f} or {high:f}")
    value = continental if english is None else english
    if value is None:
        raise InputError(f"{shown} is not a number")
    if whole and value != int(value):
        raise InputError(f"{shown} is not a whole number")
    return int(value) if whole else float(value)


def _reading(text: str, point: str, thousands: str) -> Decimal | None:
    mark = f"[{thousands} '’_]"
    if grouped := re.match(rf"[+-]?[1-9]\d{{0,2}}({mark}\d{{3}})+(?!\d)", text):
        text = re.sub(mark, "", grouped[0]) + text[grouped.end() :]
    plain = text.replace(point, ".")
    readable = len(text) <= _LONGEST and thousands not in text and _PLAIN.fullmatch(plain)
    return Decimal(plain) if readable else None
