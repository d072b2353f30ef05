"""A rule's thumbnail, number and colour."""

from core.drawing import draw_rule, rule_colour, to_svg
from core.grammar.notation import rule_to_text
from core.grammar.rules import Grammar
from core.numbers import format_probability
from workbench.canvas import Card


def rule_card(grammar: Grammar, index: int) -> Card:
    return Card(
        to_svg(draw_rule(grammar, index)),
        badge=str(index + 1),
        colour=rule_colour(index),
        detail=format_probability(grammar.weights[index]),
        link=f"rule:{index}",
        tooltip=rule_to_text(grammar.rules[index]),
    )
