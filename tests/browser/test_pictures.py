"""Picture and Gallery on a page of their own."""

from types import SimpleNamespace

import networkx as nx
import panel as pn
import pytest
from playwright.sync_api import expect

from core.drawing import Style, draw_graph, to_svg
from tests.browser.components import showing
from workbench.canvas import Card, Gallery, Picture

LIT = ".gw-lit"


def path_svg(length, **options):
    styles = {node: Style(link=f"node {node}", click=str(node)) for node in range(length)}
    return to_svg(draw_graph(nx.path_graph(length), node_styles=styles, **options))


@pytest.fixture
def bench(context):
    """Two linked pictures, a linked gallery of 50,000 cards, and a line that echoes what Python hears."""
    made = []

    def card(index):
        made.append(index)
        return Card(to_svg(draw_graph(nx.path_graph(2))), f"<b>{index}</b>", link=f"node {index}")

    def app():
        size = {"width": 500, "height": 200, "link_group": "test"}
        first, second = Picture(svg=path_svg(3), report_hover=True, **size), Picture(svg=path_svg(3), **size)
        gallery = Gallery(width=1000, height=400, link_group="test")
        gallery.show(50_000, card)
        echo = pn.pane.Str()

        def grow(key):
            first.svg = path_svg(4, positions={"n0": (0, 90)})
            second.lit = [f"node {key}"]

        first.on_click(grow)
        first.param.watch(lambda event: setattr(echo, "object", f"hovered {event.new}"), "hovered")
        gallery.on_click(lambda index: setattr(echo, "object", f"opened {index}"))
        return pn.Column(pn.Row(first, second), gallery, echo)

    with showing(context, app) as (page, _):
        first, second = page.locator(".gw-picture").first, page.locator(".gw-picture").last
        yield SimpleNamespace(
            page=page, first=first, second=second, gallery=page.locator(".gw-gallery"), made=made
        )


def test_pictures_link_report_clicks_and_zoom(bench):
    node = bench.first.locator("[data-id=n1]")
    assert node.bounding_box()["width"] < 40
    node.hover()
    expect(bench.second.locator(LIT)).to_have_attribute("data-id", "n1")
    expect(bench.gallery.locator(LIT)).to_have_text("<b>1</b>")
    expect(bench.page.get_by_text("hovered node 1")).to_be_visible()
    bench.page.mouse.move(1200, 700)
    expect(bench.page.locator(LIT)).to_have_count(0)

    bench.first.locator(".gw-stage").focus()
    for key in ("ArrowRight", "ArrowLeft", "Enter"):
        bench.page.keyboard.press(key)
    expect(bench.first.locator(".gw-node")).to_have_count(4)
    expect(bench.first.locator("[data-id=n2]")).to_be_focused()
    expect(bench.first.locator("[data-id=n0] rect")).to_have_attribute("y", "82.0")
    bench.second.locator(".gw-stage").focus()
    expect(bench.gallery.locator(LIT)).to_have_text("<b>2</b>")

    node = bench.second.locator("[data-id=n1] rect")
    fitted = node.bounding_box()
    bench.page.keyboard.press("+")
    assert node.bounding_box()["width"] == pytest.approx(1.4 * fitted["width"], rel=0.02)
    bench.page.keyboard.press("0")
    bench.page.mouse.move(600, 30)
    bench.page.mouse.down()
    bench.page.mouse.move(650, 30, steps=2)
    bench.page.mouse.up()
    assert node.bounding_box()["x"] == pytest.approx(fitted["x"] + 50, abs=1)


def test_a_gallery_makes_only_the_cards_that_it_shows(bench):
    chosen = bench.gallery.get_by_role("option", selected=True)
    bench.gallery.get_by_role("option").nth(2).click()
    expect(bench.page.get_by_text("opened 2")).to_be_visible()
    bench.page.keyboard.press("End")
    expect(chosen).to_have_text("<b>49999</b>")
    bench.page.keyboard.press("ArrowLeft")
    bench.page.keyboard.press("Enter")
    expect(bench.page.get_by_text("opened 49998")).to_be_visible()
    bench.gallery.get_by_label("Page", exact=True).fill("100")
    bench.page.keyboard.press("Enter")
    expect(bench.gallery.get_by_role("option").first).to_have_text("<b>2376</b>")
    assert len(set(bench.made)) == 24 + 8 + 24
