import re

from playwright.sync_api import expect

from core.formats.writers import write_graphs
from tests.browser.harness import chosen, upload
from tests.browser.test_induce import cards, press, shows
from tests.classifying.data import molecules


def test_from_graphs_with_classes_to_the_rule_that_decided(visit, tmp_path):
    graphs = molecules(28, 0)
    for number, graph in enumerate(graphs):
        graph.graph["name"] = f"m{number}"
    write_graphs(graphs, tmp_path / "molecules.jsonl")
    page = visit("induce")
    upload(page, "Upload", tmp_path / "molecules.jsonl")
    expect(chosen(page, "Data")).to_have_text("molecules.jsonl")
    page.get_by_text("By class").click()
    press(page, "Step")
    shows(page, "2 classes share")
    press(page, "Classify")

    shows(page, "% right")
    page.get_by_role("grid", name="Confusion matrix").locator('[data-cell="1,1"]').click()
    shows(page, "is rightly taken for")
    cards(page, "Graphs").nth(1).click()
    shows(page, re.compile("Rules give .*<b>acid</b>"))
    page.locator(".gw-page-debug").get_by_text(re.compile(" -> ")).first.click()
    expect(page.get_by_role("button", name="All rules")).to_be_visible()
    expect(page.get_by_text("Click a rule in the table")).to_be_hidden()
    press(page, "All rules")
    shows(page, "Click a rule in the table")
    page.locator(".gw-page-debug [data-click].gw-node").first.click()
    expect(page.get_by_role("button", name="All rules")).to_be_visible()

    page.locator(".gw-page-debug").get_by_text("Mixture", exact=True).click()
    expect(page.get_by_role("combobox", name="Model")).to_be_visible()
    expect(page.get_by_role("combobox", name="Blue class")).to_be_hidden()
