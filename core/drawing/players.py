"""A derivation or an EM run as one HTML file that plays by itself, offline."""

import json
import re
from collections.abc import Sequence
from html import escape
from importlib.resources import files

from core.drawing.curves import curve_scene, plot_x
from core.drawing.derivations import draw_derivation_tree
from core.drawing.palette import rule_colour
from core.drawing.rules import draw_rule
from core.drawing.sheets import stages
from core.drawing.svg import to_svg
from core.grammar.derivation import Derivation
from core.grammar.rules import Grammar
from core.numbers import format_log_probability, format_number, format_probability

_Frame = tuple[str, list[tuple[str, str, str]]]


def derivation_page(derivation: Derivation, title: str) -> str:
    frames: list[_Frame] = []
    for stage, (caption, scene) in stages(derivation):
        probability = format_log_probability(stage.log_probability)
        tree = draw_derivation_tree(stage)
        changes = [("graph", "markup", to_svg(scene)), ("tree", "markup", to_svg(tree))]
        frames.append((f"{caption.capitalize()}. Probability so far: {probability}", changes))
    return _page(title, '<section id="graph"></section><section id="tree"></section>', frames)


def em_page(
    grammar: Grammar, weights: Sequence[Sequence[float]], log_likelihoods: Sequence[float], title: str
) -> str:
    """``weights`` and ``log_likelihoods`` hold the start, then each iteration."""
    rows = "".join(
        f'<tr><td>{index + 1}</td><td>{to_svg(draw_rule(grammar, index))}</td><td id="weight{index}"></td>'
        f'<td style="color: {rule_colour(index)}"><div class="bar" id="bar{index}"></div></td></tr>'
        for index in range(len(grammar.rules))
    )
    cursor = '<line id="cursor" y1="0" y2="220" stroke="var(--gw-muted)"/></svg>'
    curve = to_svg(curve_scene(log_likelihoods, "log-likelihood")).replace("</svg>", cursor)
    body = (
        f"<section><table><tr><th>Rule</th><th></th><th>Weight</th><th></th></tr>{rows}</table></section>"
        f"<section>{curve}</section>"
    )
    frames: list[_Frame] = []
    for iteration, (row, log_likelihood) in enumerate(zip(weights, log_likelihoods, strict=True)):
        x = f"{plot_x(iteration, len(weights)):.1f}"
        changes = [("cursor", "x1", x), ("cursor", "x2", x)]
        for index, weight in enumerate(row):
            changes.append((f"weight{index}", "text", format_probability(weight)))
            changes.append((f"bar{index}", "style", f"width:{weight:.1%};background:currentColor"))
        frames.append((f"Iteration {iteration}. Log-likelihood: {format_number(log_likelihood)}", changes))
    return _page(title, body, frames)


def _page(title: str, body: str, frames: list[_Frame]) -> str:
    parts = {"TITLE": escape(title), "BODY": body, "FRAMES": json.dumps(frames).replace("<", "\\u003c")}
    template = files("core.drawing").joinpath("player.html").read_text(encoding="utf-8")
    return re.sub("@(TITLE|BODY|FRAMES)@", lambda match: parts[match[1]], template)
