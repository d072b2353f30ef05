"""Numbers as people read them."""

import math

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def format_log_probability(log_value: float | None, digits: int = 3) -> str:
    """Write exp(log_value), also where that would underflow: 3.2 × 10⁻⁴¹."""
    if log_value is None or log_value == -math.inf:
        return "0"
    if log_value == math.inf:
        return "∞"
    log10 = log_value / math.log(10)
    if -4 <= log10 < digits - 0.001:
        return f"{math.exp(log_value):.{digits}g}"
    exponent = math.floor(log10)
    mantissa = round(10 ** (log10 - exponent), digits - 1)
    if mantissa >= 10:
        mantissa, exponent = 1.0, exponent + 1
    return f"{mantissa:g} × 10{str(exponent).translate(_SUPERSCRIPT)}"


def format_probability(value: float, digits: int = 3) -> str:
    return format_log_probability(math.log(value) if value > 0 else None, digits)


def format_number(value: float, decimals: int = 2) -> str:
    """Write a fixed-point number with a real minus sign."""
    return f"{value:z.{decimals}f}".replace("-", "−").replace("inf", "∞")


def format_amount(value: float, digits: int = 3) -> str:
    """Write a measured value to a few significant digits: 49,000 or −0.0125."""
    return f"{float(f'{value:z.{digits}g}'):,.15g}".replace("-", "−")


def plural(count: int, noun: str, several: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else several or noun + 's'}"
