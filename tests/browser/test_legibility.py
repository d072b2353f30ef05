"""No text in a picture is under 9 px, and what does not fit is enlarged on hover or focus."""

import networkx as nx
import panel as pn
import pytest
from playwright.sync_api import expect

import core
from core.drawing import Style, draw_graph, to_svg
from tests.browser.components import showing
from tests.browser.harness import Server, go_to, open_tab
from workbench.canvas import Card, Gallery, Picture

SIZES = """texts => texts.filter((text) => text.getClientRects().length).map((text) =>
    [text.textContent, parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a])"""


def readable_text(part):
    """The words in the pictures on show, all of which must be large enough."""
    part.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    sizes = part.locator("svg text").evaluate_all(SIZES)
    assert [(text, size) for text, size in sizes if size < 9] == []
    return {text for text, _ in sizes}


def words(count):
    graph = nx.path_graph(count)
    nx.set_node_attributes(graph, {node: f"word{node}" for node in graph}, "label")
    return to_svg(draw_graph(graph, node_styles={node: Style(click=str(node)) for node in graph}))


@pytest.fixture
def page(context):
    def app():
        gallery = Gallery(width=400, height=160)
        gallery.show(2, lambda index: Card(words((1, 5)[index])))
        return pn.Column(gallery, Picture(svg=words(30), width=300, height=100))

    with showing(context, app) as (tab, _):
        expect(tab.locator(".gw-thumb svg")).to_have_count(2)
        yield tab


def test_a_thumbnail_without_room_is_enlarged_by_pointer_and_by_keyboard(page):
    glass, cards, all_five = (
        page.locator(".gw-magnifier"),
        page.get_by_role("option"),
        {f"word{n}" for n in range(5)},
    )
    assert readable_text(cards.first) == {"word0"}
    assert readable_text(cards.last) < all_five
    cards.last.hover()
    expect(glass).to_be_visible()
    assert readable_text(glass) == all_five
    cards.first.hover()
    expect(glass).to_have_count(0)

    page.keyboard.press("Tab")
    page.keyboard.press("End")
    expect(glass).to_be_visible()
    assert readable_text(glass) == all_five
    page.keyboard.press("Escape")
    expect(glass).to_have_count(0)


def test_a_large_picture_is_enlarged_where_it_is_looked_at_and_zooming_brings_its_text_back(page):
    glass, stage = page.locator(".gw-magnifier"), page.locator(".gw-stage")
    assert readable_text(stage) == set()

    def expect_to_read(word):
        expect(glass.get_by_text(word, exact=True)).to_be_in_viewport(ratio=0.99)
        assert word in readable_text(glass)

    stage.locator('[data-id="n22"]').hover(force=True)
    expect_to_read("word22")
    page.mouse.move(1000, 700)
    stage.focus()
    page.keyboard.press("ArrowRight")
    expect_to_read("word0")
    for _ in range(9):
        page.keyboard.press("+")
    assert len(readable_text(stage)) == 30


def test_the_pages_are_readable_with_molecules(context):
    with Server(*map(core.example_path, ("molecules.grammar", "molecules.jsonl"))) as server:
        tab = open_tab(context, server.url)
        for title in "Grammar", "Derive", "Samples", "Parse", "Data", "Learn":
            shown = go_to(tab, title)
            expect(shown.locator(".gw-thumb svg").first).to_be_visible()
            expect(tab.locator("[data-job]")).to_have_count(0)
            assert {"C", "N", "O"} & readable_text(shown)
            if title in ("Samples", "Data"):
                expect(shown.locator(".bk-Figure").first).to_be_visible()
        # Rules 6 and 7 differ only in the atom that they add.
        assert "N" in readable_text(shown.locator('[data-rule="7"]')) - readable_text(
            shown.locator('[data-rule="6"]')
        )

        tab.get_by_role("button", name="Step", exact=True).click()
        legend = shown.locator(".legend", has_text="training")
        expect(legend).to_be_visible()
        box = legend.bounding_box()
        assert box["y"] + box["height"] <= shown.locator(".bk-Canvas").nth(1).bounding_box()["y"] + 1
