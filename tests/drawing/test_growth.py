import json
import re
from html import unescape
from itertools import combinations

import pytest

from core.drawing import growth, to_svg
from core.drawing.derivations import draw_derivation_tree, draw_form, tree_window
from core.formats.grammar_file import read_grammar
from core.grammar.derivation import Derivation
from core.grammar.sampling import Sampler
from core.samples import example_path
from tests.grammar.parsing.plain import random_grammar

PAPER = read_grammar(example_path("series_parallel.grammar"))


def centres(stage, positions):
    elements = draw_form(stage, positions).elements
    return {element.id: element.centre for element in elements if element.kind in ("node", "box")}


@pytest.mark.parametrize("name", ["series_parallel", "flowcharts", "trees", "anbncn"])
def test_in_a_planned_derivation_the_picture_only_zooms_and_nothing_collides(name):
    whole = Sampler(read_grammar(example_path(f"{name}.grammar")), nodes=10, seed=1).draw()
    positions = growth.plan(whole)
    final = centres(whole, positions)
    for stage in whole.replay():
        shown = centres(stage, growth.at_stage(whole, positions, stage))
        zooms = [at / final[key] for key, at in shown.items() if key[0] == "n" and final[key]]
        assert zooms == pytest.approx(zooms[:1] * len(zooms))
        assert all(abs(a - b) > 15 for a, b in combinations(shown.values(), 2))


def test_chosen_steps_leave_the_old_nodes_in_place():
    stage = Derivation(PAPER)
    positions = growth.plan(stage)
    for rule in (2, 1, 0, 2, 0, 0, 1):
        before, stage = centres(stage, positions), stage.apply(stage.open_slots[0].id, rule)
        positions = growth.extend(stage, positions)
        after = centres(stage, positions)
        assert all(after[key] == before[key] for key in before.keys() & after.keys())
        assert all(abs(a - b) > 28 for a, b in combinations(after.values(), 2))


@pytest.mark.parametrize("seed", range(25))
def test_any_grammar_can_be_stepped_with_every_node_and_box_drawn(seed):
    grammar = random_grammar(seed, cyclic=True)
    sampler, stage = Sampler(grammar, seed=seed), Derivation(grammar)
    positions = growth.plan(stage)
    for _ in range(8):
        if not stage.finished:
            stage = sampler.step(stage)
            positions = growth.extend(stage, positions)
            wanted = [f"n{n}" for n in range(stage.hypergraph.node_count)] + [
                f"b{s.id}" for s in stage.open_slots
            ]
            assert centres(stage, positions).keys() >= set(wanted)
            json.dumps(positions, allow_nan=False)


def test_a_tree_node_lights_all_that_it_derives():
    derivation = Derivation.from_rules(PAPER, [2, 1, 0, 0, 0])
    svg = to_svg(draw_form(derivation, growth.plan(derivation)))
    links = {
        key: unescape(keys) for key, keys in re.findall(r"""data-id="(\w+)"[^>]*data-link='([^']*)'""", svg)
    }
    assert {key for key, keys in links.items() if '"slot:1"' in keys} == {"n2", "e0", "e1"}


def test_a_large_tree_shows_the_part_near_the_last_step():
    derivation = Sampler(PAPER, nodes=120, seed=0).draw()
    window = tree_window(derivation)
    assert len(window) == 80
    assert derivation.steps[-1].slot in {slot.id for slot in window}
    assert sum(element.kind == "box" for element in draw_derivation_tree(derivation).elements) == 80
