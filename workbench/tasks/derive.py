"""Finishing and drawing derivations."""

from typing import Literal, NamedTuple

from core.drawing import Positions, growth, to_svg
from core.drawing.derivations import draw_derivation_tree, draw_form, tree_window
from core.grammar.derivation import Derivation, Step
from core.grammar.sampling import Sampler

Placing = Literal["keep", "extend", "plan"]


class Frame(NamedTuple):
    graph: str
    tree: str
    whole_tree: bool
    positions: Positions


def draw_frame(whole: Derivation, position: int, positions: Positions, placing: Placing) -> Frame:
    """The stage after ``position`` steps."""
    if placing == "extend":
        positions = growth.extend(whole, positions)
    elif placing == "plan" or not growth.covers(whole, positions):
        positions = growth.plan(whole)
    stage = Derivation(whole.grammar, whole.steps[:position])
    shown = growth.at_stage(whole, positions, stage)
    graph, tree = to_svg(draw_form(stage, shown)), to_svg(draw_derivation_tree(stage))
    return Frame(graph, tree, len(tree_window(stage)) == len(stage.slots), positions)


def finish_at_random(derivation: Derivation) -> tuple[tuple[Step, ...], int]:
    """All the steps, and how many draws passed the size limit."""
    sampler = Sampler(derivation.grammar)
    return sampler.finish(derivation).steps, sampler.redrawn
