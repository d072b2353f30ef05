import re

import pytest
from playwright.sync_api import expect

from core.grammar.notation import grammar_from_text
from tests.browser.drawing import Canvas, draw_series_parallel, grammar_text, start_empty
from tests.browser.harness import downloaded, upload, wait_until_loaded


@pytest.fixture
def page(visit):
    return visit("grammar")


def expect_text(page, part):
    expect(grammar_text(page)).to_have_value(re.compile(re.escape(part)))


def test_the_three_rules_are_drawn_with_the_mouse_and_survive_a_reload(page):
    canvas = draw_series_parallel(page)
    expect(page.get_by_text("Expected size: 3.0 nodes, 3.0 edges.")).to_be_visible()
    expect(page.get_by_role("listbox", name="Samples").get_by_role("option")).to_have_count(7)
    assert grammar_from_text(downloaded(page, "Download")) == grammar_from_text(
        "<S>(a, b) -> edge(a, b) [0.6]\n"
        "<S>(a, b) -> <S>(a, c) <S>(c, b) [0.2]\n"
        "<S>(a, b) -> <S>(a, b) <S>(a, b) [0.2]"
    )

    canvas.use("select")
    canvas.drag("a0", (120, -80))
    canvas.use("erase")
    canvas.click("n:b")
    expect(canvas.editor).to_contain_text("<S> has 2 external nodes, but this rule has 1. Mark 1 more.")
    page.reload()
    wait_until_loaded(page)
    expect(canvas.editor).to_contain_text("Unfinished rule")
    assert canvas.position("a0") == (120, -80)
    page.get_by_role("button", name="Undo").click()
    expect(canvas.editor).to_contain_text("Rule 3")


def test_labels_hyperedges_and_tentacles_need_only_the_mouse(page):
    canvas = start_empty(page)
    page.mouse.dblclick(*canvas.pixel((60, 0)))
    page.get_by_role("button", name="Label it p").click()
    canvas.settle()
    canvas.use("edge")
    canvas.drag("n:a", (200, -60))
    page.get_by_role("button", name="Reverse").click()
    canvas.click("n:a", (200, 60), "n:c", "n:c")
    canvas.use("hyperedge")
    canvas.click("n:a", "n:b", (260, 0))
    expect(canvas.editor).to_contain_text("three or more nodes")
    canvas.click("n:c", (260, 0))
    page.get_by_role("button", name="Swap tentacles 2 and 3").click()
    expect_text(page, "<S>() -> p(a) edge(b, a) edge(a, c) edge(c, c) edge(a, c, b)\n")
    canvas.use("erase")
    canvas.click("a2")
    page.get_by_role("button", name="Undirected").click()
    expect_text(page, "undirected\n<S>() -> p(a) edge(b, a) edge(c, c) edge(a, c, b)\n")


def test_a_rule_is_drawn_with_the_keyboard(page):
    canvas = start_empty(page)
    canvas.stage.focus()
    canvas.press("n", "Enter", "Enter", "Shift+ArrowDown", "l")
    page.keyboard.type("<b>x</b>")
    canvas.press("Enter", "x", "Space", "ArrowLeft", "Space")
    canvas.press("e", "Space", "ArrowRight", "Space")
    canvas.press("b", "ArrowRight", "Space", "ArrowRight", "Space", "Enter")
    expect_text(page, '<S>(b, a) -> "<b>x</b>"(b) edge(a, b) <S>(a, b)\n')
    expect(canvas.element("a0")).to_have_text("<b>x</b>")
    assert canvas.position("n:b")[1] == canvas.position("n:a")[1] + 20
    canvas.press("Delete")
    expect_text(page, "edge(a, b)\n")
    canvas.press("Control+z", "r")
    expect_text(page, "<S>(a, b)\n<S>(a, b) ->\n")

    page.get_by_label("Name of <S>").fill("Top")
    page.keyboard.press("Enter")
    expect_text(page, "<Top>(a, b) ->\n")
    page.get_by_label("Weight", exact=True).fill("half")
    page.keyboard.press("Enter")
    expect(canvas.editor).to_contain_text("A weight is a number")


def test_typing_redraws_and_a_mistake_loses_nothing(page, tmp_path):
    canvas = Canvas(page)
    canvas.drag("n:b", (250, 60))
    grammar_text(page).click()
    canvas.press("Control+Home", "ArrowDown", "End", *["ArrowLeft"] * 6)
    page.keyboard.type(" C(b")
    expect(page.locator(".gw-mistake")).to_contain_text(
        re.compile(r"Line 2, column \d+: expected a comma.*\^", re.S)
    )
    expect(canvas.editor).to_contain_text("Drawing is paused")
    page.keyboard.type(")")
    expect(canvas.element("a1")).to_have_text("C")
    assert canvas.position("n:b") == (250, 60)
    expect_text(page, "# The grammar of Oates")

    (tmp_path / "mine.grammar").write_text("<Mine>() -> <Missing>()\n")
    upload(page, "Open", tmp_path / "mine.grammar")
    page.get_by_role("button", name="Add a rule for it").click()
    expect_text(page, "\n<Missing>() ->\n")
    page.get_by_role("button", name="Examples").click()
    page.get_by_role("menuitem", name="Flowcharts").click()
    expect_text(page, "<Program>()")
