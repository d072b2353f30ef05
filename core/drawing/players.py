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
from core.grammar.em import EMStep
from core.grammar.notation import declaration_to_text, declarations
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


def em_page(grammar: Grammar, steps: Sequence[EMStep], title: str) -> str:
    """``steps`` are those of one run: the start, then each iteration."""
    rows = "".join(
        f'<tr><td>{index + 1}</td><td>{to_svg(draw_rule(grammar, index))}</td><td id="weight{index}"></td>'
        f'<td style="color: {rule_colour(index)}"><div class="bar" id="bar{index}"></div></td></tr>'
        for index in range(len(grammar.rules))
    )
    rows += "".join(
        f'<tr><td colspan="4" id="declared{index}" style="white-space: normal"></td></tr>'
        for index in range(len(declarations(grammar)))
    )
    cursor = '<line id="cursor" y1="0" y2="220" stroke="var(--gw-muted)"/></svg>'
    curve = to_svg(curve_scene([step.log_likelihood for step in steps], "log-likelihood"))
    body = (
        f"<section><table><tr><th>Rule</th><th></th><th>Weight</th><th></th></tr>{rows}</table></section>"
        f"<section>{curve.replace('</svg>', cursor)}</section>"
    )
    frames: list[_Frame] = []
    for iteration, step in enumerate(steps):
        x = f"{plot_x(iteration, len(steps)):.1f}"
        changes = [("cursor", "x1", x), ("cursor", "x2", x)]
        for index, weight in enumerate(step.weights):
            changes.append((f"weight{index}", "text", format_probability(weight)))
            changes.append((f"bar{index}", "style", f"width:{weight:.1%};background:currentColor"))
        for index, declared in enumerate(filter(None, (step.sizes, *step.numbers))):
            changes.append((f"declared{index}", "text", declaration_to_text(declared, digits=3)))
        caption = f"Iteration {iteration}. Log-likelihood: {format_number(step.log_likelihood)}"
        frames.append((caption, changes))
    return _page(title, body, frames)


def _page(title: str, body: str, frames: list[_Frame]) -> str:
    parts = {"TITLE": escape(title), "BODY": body, "FRAMES": json.dumps(frames).replace("<", "\\u003c")}
    template = files("core.drawing").joinpath("player.html").read_text(encoding="utf-8")
    return re.sub("@(TITLE|BODY|FRAMES)@", lambda match: parts[match[1]], template)
