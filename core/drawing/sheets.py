"""Several pictures on one sheet, for files and notebooks."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from core.drawing import growth
from core.drawing.derivations import draw_form
from core.drawing.palette import MUTED
from core.drawing.rules import draw_rule
from core.drawing.scene import Element, Scene, Text
from core.errors import InputError
from core.grammar.derivation import Derivation
from core.grammar.notation import declaration_to_text, declarations
from core.grammar.rules import Grammar
from core.numbers import format_log_probability, format_probability, plural

MOST_STAGES = 300
_WIDTH, _GAP, _CAPTION_SIZE = 900, 36, 12
_LINE_LETTERS = 100

Captioned = tuple[str, Scene]


def sheet(pictures: Iterable[Captioned], description: str) -> Scene:
    """Pictures in reading order, each under its caption."""
    elements: list[Element] = []
    x = y = row_height = 0.0
    for number, (caption, scene) in enumerate(pictures):
        left, top, width, _ = scene.bounds
        at = complex(left + width / 2, top - _CAPTION_SIZE)
        heading = Element("caption", "note", at, (Text(at, caption, _CAPTION_SIZE, MUTED),))
        captioned = Scene((heading, *scene.elements))
        left, top, width, height = captioned.bounds
        if x and x + width > _WIDTH:
            x, y, row_height = 0.0, y + row_height + _GAP / 2, 0.0
        elements += captioned.moved(complex(x - left, y - top), f"{number}:").elements
        x, row_height = x + width + _GAP, max(row_height, height)
    return Scene(tuple(elements), description)


def rule_sheet(grammar: Grammar, indices: Sequence[int] | None = None) -> Scene:
    chosen = range(len(grammar.rules)) if indices is None else indices
    pictures = (
        (f"rule {index + 1}, weight {format_probability(grammar.weights[index])}", draw_rule(grammar, index))
        for index in chosen
    )
    scene = sheet(pictures, plural(len(chosen), "rule"))
    return _with_declarations(scene, grammar) if indices is None else scene


def _with_declarations(scene: Scene, grammar: Grammar) -> Scene:
    """The ``sizes`` and ``number`` lines go below the rules."""
    left, top, width, height = scene.bounds
    lines = (
        line
        for declaration in declarations(grammar)
        for line in textwrap.wrap(declaration_to_text(declaration, digits=3), _LINE_LETTERS)
    )
    notes = []
    for row, line in enumerate(lines):
        at = complex(left + width / 2, top + height + _GAP / 2 + row * 1.5 * _CAPTION_SIZE)
        notes.append(Element(f"declared{row}", "note", at, (Text(at, line, _CAPTION_SIZE),)))
    return Scene((*scene.elements, *notes), scene.description)


def stages(derivation: Derivation) -> Iterator[tuple[Derivation, Captioned]]:
    """Each stage of a derivation, drawn with the earlier nodes staying put."""
    if len(derivation.steps) > MOST_STAGES:
        raise InputError(f"a derivation of more than {MOST_STAGES} steps is too long to draw step by step")
    positions = growth.plan(derivation)
    for count, stage in enumerate(derivation.replay()):
        caption = f"step {count}: rule {stage.steps[-1].rule + 1}" if count else "start"
        yield stage, (caption, draw_form(stage, growth.at_stage(derivation, positions, stage)))


def derivation_sheet(derivation: Derivation) -> Scene:
    probability = format_log_probability(derivation.log_probability)
    return sheet((picture for _, picture in stages(derivation)), f"a derivation of probability {probability}")
