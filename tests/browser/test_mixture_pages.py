import json

import numpy as np
import pytest
from playwright.sync_api import expect

from core.formats.mixture_file import mixture_from_text
from core.formats.writers import write_graphs
from core.mixture.classification import classify_graphs
from core.mixture.correspondences import correspond
from core.mixture.examples import line_drawings
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.running import learn_mixtures
from core.numbers import format_number
from core.samples import example_path
from tests.browser.harness import Server, choose, chosen, downloaded, go_to, open_tab, upload


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def see(page, text):
    page.get_by_text(text).first.wait_for()


def picture_node(page, link):
    return page.locator(f"""svg .gw-node[data-link^='["{link}"']:visible""")


def values_of(grid):
    return grid.get_by_role("gridcell").evaluate_all("cells => cells.map((cell) => +cell.dataset.value || 0)")


def test_from_learning_to_a_pinned_match_of_a_misclassified_graph(visit, tmp_path):
    graphs = line_drawings(12, noise=0.4)[:24]
    graphs[5].graph["class"] = "envelope"  # It is a house, so the model has a mistake to make.
    write_graphs(graphs, tmp_path / "mine.jsonl")
    page = visit("mixture")
    see(page, "house: 1 component")
    upload(page, "Upload", tmp_path / "mine.jsonl")
    expect(chosen(page, "Data")).to_have_text("mine.jsonl")
    button(page, "Advanced").click()
    choose(page, "After pruning", "keep the pruned model")
    button(page, "Done").click()
    button(page, "Run").click()
    see(page, ", converged")
    model = mixture_from_text(downloaded(page, "Download"))
    verdict = classify_graphs(model, graphs)
    pruned = learn_mixtures(graphs, LearningOptions(ensemble="none"))
    assert verdict.joint[0] == pytest.approx(classify_graphs(pruned, graphs).joint[0])

    go_to(page, "Debug")
    row, column = 1, 0
    graph = graphs[max(verdict.confusion.members[row][column], key=verdict.misfit.__getitem__)]
    actual, predicted = model.classes[row], model.classes[column]
    page.locator(f'[data-cell="{row},{column}"]').click()
    expect(chosen(page, "Show")).to_have_text(f"{actual} → {predicted}")
    see(page, f"{graph.name} is of class {actual}, but is taken for {predicted}")
    free = correspond(model.mixture(actual), 0, graph)
    page.get_by_role("row", name="log P, in all").get_by_text(
        format_number(free.score.log_probability)
    ).wait_for()

    button(page, "Correspondences").first.click()
    see(page, f"log P = {format_number(free.score.log_probability, 3)}")
    grid = page.get_by_role("grid", name="Correspondence matrix M")
    assert values_of(grid) == pytest.approx(free.matrix.ravel())
    matches = free.matrix[:-1, :-1]
    i, h = map(int, np.unravel_index(matches.argmax(), matches.shape))
    for hovered, partner, axis, place in [
        ("graph", f"model:{i}", "columns", h),
        ("model", f"graph:{h}", "rows", i),
    ]:
        picture_node(page, f"{hovered}:{place}").hover()
        expect(grid.locator("..").locator(f".{axis} > div").nth(place)).to_contain_class("gw-lit")
        expect(picture_node(page, partner)).to_contain_class("gw-lit")

    i = int(np.argsort(matches[:, h])[-2])  # The runner-up, so that the pin changes the numbers.
    cell = grid.locator(f'[data-cell="{i},{h}"]')
    cell.hover()
    for link in (f"model:{i}", f"graph:{h}"):
        expect(picture_node(page, link)).to_contain_class("gw-lit")

    cell.click()
    pinned = correspond(model.mixture(actual), 0, graph, pinned=[(i, h)])
    see(page, f"log P = {format_number(pinned.score.log_probability, 3)}")
    grid.locator(".pinned").wait_for()
    assert values_of(grid) == pytest.approx(pinned.matrix.ravel())
    assert pinned.score.log_probability == pytest.approx(
        free.score.log_probability + np.log(free.matrix[i, h])
    )

    page.keyboard.press("ArrowUp" if i else "ArrowDown")
    page.keyboard.press("Enter")
    moved = correspond(model.mixture(actual), 0, graph, pinned=[(i - 1 if i else 1, h)])
    see(page, f"log P = {format_number(moved.score.log_probability, 3)}")
    cell.click(modifiers=["Shift"])
    grid.locator(".forbidden").wait_for()
    button(page, "Step").click()
    see(page, "drawn with chance")
    button(page, "Best-match bias").click()
    see(page, "Best match: 0.92 and 0.48")
    page.locator(".bk-Figure:visible").wait_for()

    button(page, "See M for a graph with one node").click()
    see(page, "log P = −0.821")


def test_a_served_model_can_be_edited_and_compared_with_its_original(context):
    model, graphs = (example_path(f"mixtures/{name}") for name in ("drawings.json", "drawings_test.jsonl"))
    with Server(model, graphs) as server:
        page = open_tab(context, server.url)
        page.get_by_role("button", name="node 2: presence").click()
        value = page.get_by_role("textbox", name="Value")
        before = json.loads(model.read_text())["classes"][0]["components"][0]["nodes"][1]["presence"]
        expect(value).to_have_value(f"{before:.4g}")
        value.fill("0.02")
        value.press("Enter")
        page.get_by_role("button", name="node 2: presence 0.02").wait_for()

        go_to(page, "Debug")
        see(page, "fits better")
        button(page, "Compare").click()
        expect(chosen(page, "Other model")).to_have_text("drawings")
        see(page, "“house, other model” fits better")
        page.locator(".bk-Figure:visible").wait_for()
        finder = page.get_by_role("textbox", name="Number or name")
        finder.fill("kite 7")
        finder.press("Enter")
        see(page, "kite 7 is")
        assert "Traceback" not in server.log
