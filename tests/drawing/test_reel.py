import re
from xml.etree import ElementTree

import pytest

from core.drawing import growth, to_svg
from core.drawing.derivations import draw_form
from core.drawing.palette import rule_colour
from core.drawing.reel import Reel
from core.drawing.scene import Bezier, Box, Element, Scene, Text
from core.grammar.derivation import Derivation
from core.grammar.sampling import Sampler
from tests.drawing.geometry import Measured, stage_ends
from tests.drawing.test_geometry import GRAMMARS, samples
from tests.grammar.parsing.plain import random_grammar


def read(svg):
    """The scene that a browser would show."""
    elements = []
    for group in ElementTree.fromstring(svg):
        shapes = []
        for shape in group:
            tag, at = shape.tag.rpartition("}")[2], shape.attrib
            if tag == "path":
                pairs = re.findall(r"([-\d.]+),([-\d.]+)", at["d"])
                shapes.append(Bezier(tuple(complex(float(x), float(y)) for x, y in pairs), at["stroke"]))
            elif tag == "rect":
                x, y, width, height, radius = (float(at[key]) for key in ("x", "y", "width", "height", "rx"))
                centre = complex(x + width / 2, y + height / 2)
                shapes.append(Box(centre, width, height, radius, at["fill"], at["stroke"]))
            elif tag == "text":
                size = float(at["font-size"])
                centre = complex(float(at["x"]), float(at["y"]) - 0.35 * size)
                shapes.append(Text(centre, shape.text, size, halo="stroke" in at))
        elements.append(Element(group.get("data-id"), group.get("class")[3:], 0j, tuple(shapes)))
    return Scene(tuple(elements))


def ids(svg):
    return sorted(re.findall(r'data-id="([^"]*)"', svg))


def test_a_stage_cut_from_a_derivation_equals_one_that_is_replayed():
    for seed in range(10):
        (whole,) = samples(random_grammar(seed, cyclic=True), 1)
        for count in range(len(whole.steps) + 1):
            cut, replayed = whole.after(count), Derivation(whole.grammar, whole.steps[:count])
            for part in ("hypergraph", "slots", "applications", "open_slots"):
                assert getattr(cut, part) == getattr(replayed, part)


@pytest.mark.parametrize("seed", range(8))
def test_a_reel_shows_the_same_things_as_a_fresh_drawing(seed):
    (whole,) = samples(random_grammar(seed, cyclic=True), 1, size_limit=25)
    whole = whole.after(len(whole.steps) - seed % 2)
    reel = Reel(whole, growth.plan(whole))
    for count in range(1, len(whole.steps) + 1):
        svg, scene = reel.svg(count), draw_form(whole.after(count))
        assert ids(svg) == [key for key in ids(to_svg(scene)) if key != "note"]
        assert not ids(svg) or f'aria-label="{scene.description}"' in svg


@pytest.mark.parametrize("name", ["series_parallel", "trees", "flowcharts", "molecules"])
def test_large_stages_keep_the_rules_of_pictures(name):
    whole = Sampler(GRAMMARS[name], nodes=45, seed=0).draw()
    reel, steps = Reel(whole, growth.plan(whole)), len(whole.steps)
    for count in (steps, steps - 1, steps // 2, steps // 2 + 1, 3):
        measured = Measured(read(reel.svg(count)), stage_ends(whole.after(count)))
        assert measured.faults() == {}, count
        assert name != "series_parallel" or measured.crossings() == 0


def test_only_the_last_step_has_a_colour_and_a_step_changes_little():
    whole = Sampler(GRAMMARS["series_parallel"], nodes=60, seed=1).draw()
    reel = Reel(whole, growth.plan(whole))
    count = next(at for at in range(100, 200) if whole.steps[at - 1].rule == 0)
    svg = reel.svg(count)
    (edge,) = whole.applications[whole.steps[count - 1].slot].edges
    assert [e.id for e in read(svg).elements if e.shapes[0].stroke == rule_colour(0)] == [f"e{edge}"]
    assert len(set(reel.svg(count + 1).split("<g ")) - set(svg.split("<g "))) <= 6
