"""Finishing and drawing derivations."""

from collections import deque
from typing import Literal, NamedTuple

from core.drawing import Positions, growth, to_svg
from core.drawing.derivations import draw_derivation_tree, draw_form, tree_window
from core.drawing.reel import Reel
from core.drawing.rules import grammar_looks
from core.grammar.derivation import Derivation, Step
from core.grammar.sampling import Sampler

Placing = Literal["keep", "extend", "plan"]

_MOST_DRAWN_AFRESH = 300
"""The stages of a derivation with more nodes, terminals and open boxes than this come from a reel."""

_reels: deque[tuple[object, Derivation, Reel]] = deque(maxlen=3)


class DerivationFrame(NamedTuple):
    """``positions`` are None if they have not changed. If it is ``from_reel``, a step lights only itself."""

    graph: str
    tree: str
    whole_tree: bool
    positions: Positions | None
    from_reel: bool


def draw_frame(whole: Derivation, position: int, positions: Positions, placing: Placing) -> DerivationFrame:
    """The stage after ``position`` steps."""
    given, reel = positions, _kept_reel(whole, positions) if placing == "keep" else None
    if reel:
        whole = reel[0]  # Its steps are replayed already.
    elif placing == "extend":
        positions = growth.extend(whole, positions)
    elif placing == "plan" or not growth.covers(whole, positions):
        positions = growth.plan(whole)
    if not reel and growth.drawable(whole) and growth.size(whole) > _MOST_DRAWN_AFRESH:
        reel = whole, Reel(whole, positions)
        _reels.appendleft((_key(whole, positions), *reel))
    stage = whole.after(position)
    graph = (
        reel[1].svg(position) if reel else to_svg(draw_form(stage, growth.at_stage(whole, positions, stage)))
    )
    return DerivationFrame(
        graph,
        to_svg(draw_derivation_tree(stage)),
        len(tree_window(stage)) == len(stage.slots),
        None if positions is given else positions,
        bool(reel),
    )


def _key(whole: Derivation, positions: Positions) -> object:
    return whole, whole.seed, positions, grammar_looks(whole.grammar)


def _kept_reel(whole: Derivation, positions: Positions) -> tuple[Derivation, Reel] | None:
    key = _key(whole, positions)
    return next((kept[1:] for kept in _reels if kept[0] == key), None)


def finish_at_random(derivation: Derivation) -> tuple[tuple[Step, ...], int]:
    """All the steps, and how many draws passed the size limit."""
    sampler = Sampler(derivation.grammar)
    return sampler.finish(derivation).steps, sampler.redrawn
