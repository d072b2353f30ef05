"""The paper's formulas for one occurrence, with the numbers filled in and each symbol put in words."""

import math
from typing import Any

from core.drawing import Style
from core.grammar.explain.explanation import Explanation
from core.grammar.explain.formulas import Factor, InsideOutside, Summand, inside_outside, log_remainder
from core.grammar.explain.why_not import describe_part
from core.grammar.forest.occurrences import Occurrence
from core.numbers import format_log_probability, format_probability, plural
from workbench.tasks.parse.pictures import INSIDE, OUTSIDE, GraphLayout, occurrence_key, rule_badge

Json = dict[str, Any]

_SHOWN_TERMS = 4
_RULES_ALONE = " Sizes and numbers cancel out, so P(graph) is here that of the rules alone."


def formula_sheet(
    explanation: Explanation, layout: GraphLayout, occurrence: Occurrence
) -> tuple[Json, dict[str, Occurrence]]:
    """What the formula component shows, and the occurrences that its numbers lead to."""
    name = f"<{occurrence.nonterminal}>"
    found = inside_outside(explanation, occurrence)
    if found is None:
        return {"heading": f"That {name} is too hard to work out. Choose another."}, {}
    shown = (*found.inside_terms[:_SHOWN_TERMS], *found.outside_terms[:_SHOWN_TERMS])
    occurrences = [
        factor.occurrence
        for term in shown
        for factor in (term.outside, *term.insides)
        if factor and factor.occurrence
    ]
    grammar, content = (
        explanation.parsed.grammar,
        describe_part(layout.graph, len(occurrence.nodes), occurrence.edges),
    )
    sheet = {
        "heading": f"{name} derives the orange part: {content}",
        "outside": {
            "svg": layout.folded_svg(grammar, [(occurrence, Style())], layout.everything(OUTSIDE)),
            "value": format_log_probability(found.log_outside),
            "words": f"The chance that the start symbol derives the blue part, and leaves {name} in the gap.",
        },
        "inside": {
            "svg": layout.part_svg(occurrence, INSIDE),
            "value": format_log_probability(found.log_inside),
            "words": f"The chance that {name} goes on to derive the orange part.",
        },
        "total": format_log_probability(explanation.occurrences.log_probability),
        "posterior": format_probability(found.posterior),
        "words": _posterior_in_words(explanation, found, name)
        + _RULES_ALONE * (grammar.rules_alone is not grammar),
        "sums": [
            _sum(explanation, "β", found.log_inside, found.inside_terms)
            | {"general": "Σ rule’s weight × β of each child", "words": "over the ways to start deriving it"},
            _sum(explanation, "α", found.log_outside, found.outside_terms)
            | {
                "general": "Σ α of the parent × rule’s weight × β of each sibling",
                "words": "over its parents",
            },
        ],
    }
    return sheet, {occurrence_key(other): other for other in occurrences}


def _posterior_in_words(explanation: Explanation, found: InsideOutside, name: str) -> str:
    if explanation.derivation_count == math.inf or not found.occurrence.size:
        return (
            f"Given this graph, the expected number of times that {name} derives exactly that part. "
            "Empty or cyclic rules can take it past 1."
        )
    words = f"Given this graph, the chance that {name} derived exactly that part."
    return words + " Symmetric parts share their chance equally." * bool(explanation.parsed.log_symmetries)


def _sum(explanation: Explanation, symbol: str, log_total: float, terms: tuple[Summand, ...]) -> Json:
    shown = terms[:_SHOWN_TERMS]
    rows = [
        {"factors": _factors(explanation, term), "value": format_log_probability(term.log_value)}
        for term in shown
    ]
    if log_total > -math.inf and (rest := log_remainder(log_total, shown)) > -math.inf:
        more = len(terms) - len(shown)
        words = (
            plural(more, "smaller term")
            if log_remainder(log_total, terms) == -math.inf
            else "too many to list"
        )
        rows.append({"factors": [{"text": words}], "value": format_log_probability(rest)})
    return {"symbol": symbol, "value": format_log_probability(log_total), "terms": rows}


def _factors(explanation: Explanation, term: Summand) -> list[Json]:
    factors = [_factor("α", term.outside)] if term.outside else []
    if term.rule is None:
        factors.append({"text": "1, as it is the start symbol"})
    else:
        weight = format_probability(explanation.weights[term.rule])
        factors.append(
            {"text": weight, "rule": rule_badge(term.rule), "help": f"The weight of rule {term.rule + 1}"}
        )
    factors += (_factor("β", factor) for factor in term.insides)
    if term.copies > 1:
        factors.append({"text": f"{term.copies:,} symmetric ways", "divides": True})
    return factors


def _factor(symbol: str, factor: Factor) -> Json:
    shown = {"symbol": symbol, "text": format_log_probability(factor.log_value)}
    if factor.occurrence is None:
        return shown
    return shown | {
        "occurrence": occurrence_key(factor.occurrence),
        "help": f"{symbol} of a <{factor.occurrence.nonterminal}>. Click to go there.",
    }
