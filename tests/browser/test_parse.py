import re

from playwright.sync_api import expect

from tests.browser.harness import choose, downloaded, go_to, wait_until_loaded


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def result(page):
    return page.get_by_text(re.compile(r"^P\(graph\) (=|is) "))


def draw(page, *strokes):
    """Drag edges between points, given as fractions of the canvas. The first point needs a node."""
    box = page.get_by_role("application").bounding_box()
    edges = page.locator(".gw-editor .gw-edge")
    for stroke in strokes:
        start, end = ((box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in stroke)
        if not page.locator(".gw-editor .gw-node").count():
            page.locator("[data-tool=node]").click()
            page.mouse.click(*start)
            expect(page.locator(".gw-editor .gw-node")).to_have_count(1)
        before = edges.count()
        page.locator("[data-tool=edge]").click()
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=3)
        page.mouse.up()
        expect(edges).to_have_count(before + 1)


def test_draw_a_graph_and_look_inside_it(visit):
    page = visit("parse")
    expect(result(page)).to_contain_text("derivations")
    press(page, "Draw")
    press(page, "Clear")
    expect(page.locator(".gw-editor .gw-node")).to_have_count(0)
    a, b, c, d = ((x, 0.5) for x in (0.2, 0.4, 0.6, 0.8))
    draw(page, (a, b), (b, c), (c, d))
    expect(result(page)).to_have_text("P(graph) = 0.0173, from 2 derivations")
    draw(page, (d, a))
    expect(page.get_by_text("2 pieces parse. The largest is <S> with 3 edges")).to_be_visible()
    press(page, "Undo")
    press(page, "Done")
    expect(result(page)).to_have_text("P(graph) = 0.0173, from 2 derivations")

    page.get_by_role("button", name="<S> derives 2 edges and 1 node").locator("rect").first.click()
    expect(page.locator("[data-value=posterior]")).to_have_text("0.5")
    expect(page.locator("[data-value=inside]")).to_contain_text("= 0.072")
    page.get_by_role("slider", name="Weight of rule 1").focus()
    page.keyboard.press("PageDown")
    expect(page.locator("[data-value=inside]")).to_contain_text("= 0.0625")
    expect(page.locator("[data-value=outside]")).to_contain_text("= 0.125")

    page.reload()
    wait_until_loaded(page)
    expect(page.locator("[data-value=inside]")).to_contain_text("= 0.0625")
    page.locator('[data-sum="α"] button').first.click()
    expect(page.locator("[data-value=posterior]")).to_have_text("1")

    press(page, "Which rule?")
    page.locator('[data-cell="1,0"]').hover()
    expect(page.locator(".gw-picture .gw-edge.gw-lit")).to_have_attribute("data-id", "e1")
    expect(page.locator(".gw-weights .gw-lit")).to_have_attribute("data-rule", "0")
    assert downloaded(page, "CSV").count(",1.0") == 3


def test_replay_and_recurring_structures(visit):
    page = visit("parse")
    page.get_by_role("table", name="Derivations").get_by_role("row").nth(2).click()
    expect(page.get_by_text("Derivation 2:")).to_be_visible()
    press(page, "Replay")
    expect(page.get_by_role("tab", name="Derive")).to_have_attribute("aria-selected", "true")
    go_to(page, "Parse")
    press(page, "Recurring")
    expect(page.get_by_text("What recurs in 200 samples")).to_be_visible()
    choose(page, "Order", "Most probable")
    page.get_by_role("textbox", name="Least size").fill("1")
    page.get_by_role("textbox", name="Least size").press("Enter")
    page.get_by_text("β = 0.6", exact=True).click()
    expect(page.locator("[data-value=inside]")).to_contain_text("= 0.6")


def test_from_a_derivation_to_its_formula_by_keyboard(visit):
    page = visit("derive")
    page.get_by_role("listbox", name="Rules to apply").focus()
    for step, keys in enumerate((["Home", "ArrowDown"], ["Home"], ["Home"]), 1):
        for key in (*keys, "Enter"):
            page.keyboard.press(key)
        expect(page.get_by_text(f"step {step} of {step}")).to_be_visible()
    page.get_by_role("button", name="Explain").press("Enter")
    expect(result(page)).to_have_text("P(graph) = 0.072, from 1 derivation")
    page.get_by_role("group", name="derivation tree of 3 steps").first.focus()
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("[data-value=inside]")).to_contain_text("= 0.6")
    expect(page.locator("[data-value=outside]")).to_contain_text("= 0.12")
