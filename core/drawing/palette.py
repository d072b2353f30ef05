"""Colours that mean the same in every picture, plot and table."""

import re

from core.grammar.rules import Grammar

INK = "var(--gw-ink, #222222)"
MUTED = "var(--gw-muted, #667085)"
PAPER = "var(--gw-paper, #ffffff)"
SURFACE = "var(--gw-surface, #f2f4f7)"
ACCENT = "var(--gw-accent, #0072b2)"
DANGER = "var(--gw-danger, #c2410c)"
GOOD = "var(--gw-good, #007a5a)"
WARNING = "var(--gw-warning, #b87800)"
CLEAR = "transparent"
"""A fill that cannot be seen, but can be pointed at."""

# Okabe and Ito's colours, then Paul Tol's. All of them show as lines on both light and dark paper.
_STRONG = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#999933", "#aa4499", "#44aa99", "#888888"),
)
# Paul Tol's light scheme: fills under dark text.
_PALE = ("#99ddff", "#eedd88", "#ffaabb", "#44bb99", "#ee8866", "#bbcc33", "#77aadd", "#dddddd", "#aaaa00")


def rule_colour(index: int) -> str:
    """The hex colour of the rule with this index from 0. It also suits classes and components."""
    return _STRONG[index % len(_STRONG)]


def box_colour(index: int) -> str:
    """The hex fill of the nonterminal that appears at this place, from 0, in its grammar."""
    return _PALE[index % len(_PALE)]


def nonterminal_colours(grammar: Grammar) -> dict[str, str]:
    """The hex fill of each nonterminal's boxes."""
    return {name: box_colour(index) for index, name in enumerate(grammar.ranks)}


def plain_colour(colour: str) -> str:
    """A colour without its CSS variable, for files that are read outside a browser."""
    match = re.fullmatch(r"var\(--[\w-]+,\s*(.*)\)", colour)
    return match[1] if match else "none" if colour == CLEAR else colour


def text_colour(fill: str) -> str:
    """A colour that can be read on this fill."""
    if fill in (INK, MUTED, ACCENT, DANGER, GOOD, WARNING):
        return PAPER
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", fill):
        return INK
    red, green, blue = bytes.fromhex(fill[1:])
    return "#1a1a1a" if 0.299 * red + 0.587 * green + 0.114 * blue > 125 else "#ffffff"
