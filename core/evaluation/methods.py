"""The names of the methods. This module imports nothing heavy."""

MODEL_TITLES = {"mixture": "Mixture", "grammar": "Grammars", "kernel": "Weisfeiler–Lehman kernel"}
"""The methods that need no matcher."""
MATCHER_TITLES = {"rrwm": "RRWM", "ipfp": "IPFP", "bipartite": "bipartite"}
RULE_TITLES = {"nn": "Nearest neighbour", "np": "Nearest prototype"}

_COLOURS = {
    "mixture": "#d55e00",
    "grammar": "#e69f00",
    "kernel": "#56b4e9",
    "rrwm": "#0072b2",
    "ipfp": "#009e73",
    "bipartite": "#cc79a7",
}


def method_title(name: str, *, short: bool = False) -> str:
    rule, _, matcher = name.partition("-")
    if not matcher:
        return name if short else MODEL_TITLES.get(name, name)
    if short:
        return f"{MATCHER_TITLES[matcher]} {RULE_TITLES[rule].split()[-1]}"
    return f"{RULE_TITLES[rule]}, {MATCHER_TITLES[matcher]}"


def format_share(mean: float, spread: float | None) -> str:
    """A percentage, with its standard deviation in points."""
    return f"{mean:.1%}" + ("" if spread is None else f" ± {100 * spread:.1f}")


def format_seconds(seconds: float) -> str:
    return f"{seconds:,.1f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def method_colour(name: str) -> str:
    """Both rules of a matcher share one of Okabe and Ito's colours."""
    return _COLOURS.get(name.rpartition("-")[2], _COLOURS["mixture"])
