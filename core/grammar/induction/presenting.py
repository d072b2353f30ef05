"""The finished file: rules in order of use, with comments, and the fallback."""

from __future__ import annotations

import random
from collections import Counter
from dataclasses import replace

from core.grammar.induction.writing import Bodies, Body, Piece
from core.grammar.notation import rule_to_text
from core.grammar.rules import Grammar, Rule
from core.numbers import plural

HEADING = "# Induced from"
FALLBACK = "# fallback"
"""The comment on each fallback rule."""

_FALLBACK_HEADING = (
    "# Fallback rules. They give a small chance to the graphs that the rules above cannot make."
)
_DRAWS, _ALL_DRAWS = 100, 2_000
_MOST_PIECES, _EXAMPLES, _EXAMPLES_WIDTH = 16, 3, 90


def is_induced(grammar: Grammar) -> bool:
    return any(line.startswith(HEADING) for line in grammar.rules[0].lines_above)


def is_fallback(rule: Rule) -> bool:
    return rule.comment == FALLBACK


def without_fallback(grammar: Grammar) -> Grammar:
    rules = tuple(rule for rule in grammar.rules if not is_fallback(rule))
    called = {child.label for rule in rules for child in rule.children}
    whole = rules and rules[0].left == grammar.start and called <= {rule.left for rule in rules}
    return Grammar(rules, grammar.directed) if whole else grammar


def with_fallback(main: Bodies, fallback: Bodies, share: float) -> Bodies:
    """Give ``share`` of the start symbol, which neither grammar may call, to the fallback."""
    (start, options), (spare, spare_options) = next(iter(main.items())), next(iter(fallback.items()))
    call = Body(0, 0, (Piece(spare, (), True),), share, 0)
    options = [*(body._replace(weight=body.weight * (1 - share)) for body in options), call]
    return main | {start: options} | fallback | {spare: spare_options}


def presented(bodies: Bodies, directed: bool, heading: str, fallback: set[str]) -> Grammar:
    """``fallback`` names the fallback's nonterminals."""
    start, draw = next(iter(bodies)), random.Random(0)
    uses = {name: sum(body.uses for body in options) for name, options in bodies.items()}
    rules: list[Rule] = []
    above, announced = [heading] if directed else [heading, "undirected"], False
    for name in sorted(bodies, key=lambda name: (name != start, name in fallback, -uses[name])):
        if name in fallback and not announced:
            above, announced = ["", _FALLBACK_HEADING], True
        used = "" if name in fallback else f" is used {plural(round(uses[name]), 'time')}, and"
        above += ["", f"# <{name}>{used} typically derives {_typical(bodies, name, draw)}"]
        spare = [
            name in fallback or any(p.nonterminal and p.label in fallback for p in b.pieces)
            for b in bodies[name]
        ]
        for is_spare, body in sorted(
            zip(spare, bodies[name], strict=True), key=lambda x: (x[0], -x[1].weight)
        ):
            rules.append(replace(body.as_rule(name), comment=FALLBACK * is_spare, lines_above=tuple(above)))
            above = []
    return Grammar(tuple(rules), directed)


def _typical(bodies: Bodies, name: str, draw: random.Random) -> str:
    """The commonest results of some random derivations."""
    draws = max(8, min(_DRAWS, _ALL_DRAWS // len(bodies)))
    results = Counter(_derive(bodies, name, draw) for _ in range(draws))
    large = results.pop(None, 0)
    examples: list[str] = []
    for body, times in results.most_common(_EXAMPLES):
        assert body is not None
        text = rule_to_text(body.as_rule("X")).partition("->")[2].strip() or "nothing"
        if examples and (times < 3 or sum(map(len, examples)) + len(text) > _EXAMPLES_WIDTH):
            break
        examples.append(text)
    if large > draws / 2:
        return f"more than {_MOST_PIECES} labels and edges" + (
            f". A small one: {examples[0]}" if examples else ""
        )
    return "  or  ".join(examples)


def _derive(bodies: Bodies, name: str, draw: random.Random) -> Body | None:
    """None if it grows large."""
    rank = bodies[name][0].rank
    body, place = Body(rank, rank, (Piece(name, tuple(range(rank)), True),), 1, 0), 0
    for _ in range(4 * _MOST_PIECES):
        while place < len(body.pieces) and not body.pieces[place].nonterminal:
            place += 1
        if place > _MOST_PIECES:
            break
        if place == len(body.pieces):
            return body._replace(weight=1)
        options = bodies[body.pieces[place].label]
        body = body.replaced(place, draw.choices(options, [option.weight for option in options])[0])
    return None
