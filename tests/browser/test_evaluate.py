import io
import re
from itertools import product

import networkx as nx
from playwright.sync_api import expect

from core.formats.writers import write_graphs
from core.mixture.examples import line_drawings
from tests.browser.harness import choose, chosen, downloaded, go_to, upload, wait_until_loaded
from tests.browser.test_data import drop, star, zipped

COMPILING_MS = 600_000


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_from_the_example_to_one_graph_of_an_upload(visit, tmp_path):
    graphs = [nx.DiGraph(graph) for graph in line_drawings(6, noise=0.1)[:12]]
    for graph in graphs[6:]:
        graph.graph["class"] = "<b>x</b>"
    write_graphs(graphs, tmp_path / "mine.jsonl")

    page = visit("evaluate")
    expect(page.get_by_text("36 of 240 graphs, 2 splits")).to_be_visible(timeout=COMPILING_MS)

    upload(page, "Upload", tmp_path / "mine.jsonl")
    expect(chosen(page, "Data")).to_have_text("mine.jsonl")
    choose(page, "Test on", "each fold in turn")
    button(page, "Evaluate").click()
    expect(page.get_by_text("mine.jsonl: 12 graphs, 3 folds. Attributes: x, y.")).to_be_visible()

    page.get_by_text("Nearest prototype, IPFP").click()
    expect(page.get_by_text("Confusion: Nearest prototype, IPFP")).to_be_visible()
    page.get_by_role("grid", name="Confusion matrix").locator('[data-cell="1,1"]').click()
    expect(page.get_by_text("<b>x</b>, classified right")).to_be_visible()
    cards = page.get_by_role("listbox", name="Graphs").get_by_role("option")
    expect(cards.first.locator("svg")).to_be_visible()
    cards.first.click()
    expect(page.get_by_text("and its nearest graphs")).to_be_visible()
    expect(cards).to_have_count(5)
    button(page, "Back").click()
    expect(page.get_by_text("<b>x</b>, classified right")).to_be_visible()

    page.get_by_role("grid", name="Distance matrix").locator('[data-cell="0,1"]').click()
    expect(cards).to_have_count(2)
    expect(cards.first).to_contain_text("test, house")
    expect(cards.last).to_contain_text("training, <b>x</b>")
    assert downloaded(page, "CSV").startswith("Method,Accuracy")

    choose(page, "Training graphs a class", "2")
    expect(page.get_by_text(re.compile("^Edit distance"))).to_have_count(0)
    page.reload()
    wait_until_loaded(page)
    expect(page.get_by_text("Confusion: Nearest prototype, IPFP")).to_be_visible()
    expect(chosen(page, "Training graphs a class")).to_have_text("2")


def test_extracted_graphs_are_drawn_over_their_images(visit):
    files = {}
    for arms, copy in product((3, 5), range(3)):
        star(arms).save(content := io.BytesIO(), "PNG")
        files[f"shapes/{arms} arms/{arms}-{copy}.png"] = content.getvalue()
    page = visit("data")
    drop(page, {"shapes.zip": zipped(files)})
    button(page, "Extract").click()
    expect(page.get_by_text("6 undirected graphs in 2 classes")).to_be_visible(timeout=COMPILING_MS)
    shown = go_to(page, "Evaluate")
    shown.get_by_role("grid", name="Confusion matrix").locator('[data-cell="1,1"]').click(
        timeout=COMPILING_MS
    )
    expect(
        shown.get_by_role("listbox", name="Graphs").get_by_role("option").first.locator("svg image")
    ).to_be_attached()
