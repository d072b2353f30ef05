import math
import random
from contextlib import suppress

import pytest

import core
from core.resources import SAMPLE_DATA
from core.teaching.checks import read_number
from core.teaching.course import bundled_units, open_unit

EM_LESSON = (SAMPLE_DATA / "lessons/4-em-and-local-optima.toml").read_text(encoding="utf-8")


def test_the_optima_that_the_em_lesson_quotes_are_the_ones_that_em_finds():
    steps = open_unit(EM_LESSON).lesson.steps
    grammar = core.grammar_from_text(steps[0].setup.grammar_text)
    graphs = [graph.to_networkx() for graph in steps[0].setup.graphs]
    stuck = core.fit(grammar, graphs).best.log_likelihood
    assert stuck == pytest.approx(math.log(0.9**9 * 0.1 * (2 / 3) ** 18 * (1 / 3) ** 9))
    run = core.fit(grammar, graphs, core.EMOptions(restarts=30, seed=0))
    ends = {f"−{-step.log_likelihood:.2f}" for step in run.steps if step.state == "converged"}
    assert len(ends) == 3 and all(end in steps[1].explanation for end in ends)


def test_the_answers_of_the_lesson_on_outliers_are_the_ones_that_its_pages_show():
    text = (SAMPLE_DATA / "lessons/6-likely-but-odd.toml").read_text(encoding="utf-8")
    steps = open_unit(text).lesson.steps
    grammar = core.grammar_from_text(steps[0].setup.grammar_text)
    ferry, roads, road = (
        math.exp(core.score(grammar, [step.setup.graph.to_networkx()])[0].log_probability)
        for step in steps[:3]
    )
    assert (ferry, ferry / (ferry + road)) == pytest.approx((steps[0].check.goal, steps[2].check.goal))
    assert round(ferry / roads) == 7
    trips = [graph.to_networkx() for graph in steps[3].setup.graphs]
    found = core.find_outliers(grammar, trips)
    assert (found[3].rank, len(trips[3]), found[3].oddities[0].rule) == (1, steps[3].check.goal, 1)
    assert found[0].p_value == pytest.approx(steps[4].check.goal, abs=steps[4].check.tolerance)


@pytest.mark.parametrize(
    ("typed", "number"),
    [("0,25", 0.25), (" 1/4 ", 0.25), ("25%", 0.25), ("−2", -2), ("1/0", None), ("", None)],
)
def test_numbers_are_read_as_students_type_them(typed, number):
    assert read_number(typed) == number


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("at_least", "atleast", 'step 2: there is no field "atleast" here. Did you mean "at_least"'),
        ('page = "learn"', 'page = "home"', 'step 1: "page" must be one of'),
        ("C(a) C(b)", "<X>(a) C(b)", "a graph is one line of terminals"),
        ("version = 1", "version = 2", "upgrade Graftwork"),
    ],
)
def test_a_mistake_in_a_lesson_is_named(old, new, cause):
    with pytest.raises(core.InputError, match=cause):
        open_unit(EM_LESSON.replace(old, new))


@pytest.mark.parametrize("path", bundled_units(), ids=lambda path: path.stem)
def test_a_damaged_lesson_gives_a_lesson_or_our_error(path):
    rng, text = random.Random(0), path.read_text(encoding="utf-8")
    assert open_unit(text).lesson.steps
    for _ in range(150):
        at = rng.randrange(len(text))
        damage = rng.choice(["", '"', "[", "]", "\n", "0", "-1", "{", "<X>(a) ", "=", ","])
        with suppress(core.InputError):
            assert open_unit(text[:at] + damage + text[at + rng.randrange(12) :]).lesson.steps
