"""A rule's thumbnail, number and colour, and how often it is used."""

from collections.abc import Mapping
from dataclasses import replace

from core.drawing import rule_colour, to_svg
from core.drawing.rules import draw_production, draw_thumbnail
from core.grammar.notation import rule_to_text
from core.grammar.rules import Grammar, Rule
from core.numbers import format_probability
from workbench.canvas import Card


def rule_card(grammar: Grammar, index: int) -> Card:
    return Card(
        to_svg(draw_thumbnail(grammar, index)),
        badge=str(index + 1),
        colour=rule_colour(index),
        detail=format_probability(grammar.weights[index]),
        link=f"rule:{index}",
        tooltip=rule_to_text(grammar.rules[index]),
    )


def times(count: float) -> str:
    if 0 < count < 0.01:
        return "under 0.01 times"
    number = f"{count:,.0f}" if count >= 100 else f"{count:.3g}"
    return "once" if number == "1" else f"{number} times"


def rule_thumbnail(rule: Rule, colours: Mapping[str, str], directed: bool) -> str:
    used = {name: colours[name] for name, _ in rule.nonterminal_uses()}
    return to_svg(draw_production(replace(rule, weight=None), used, directed))
