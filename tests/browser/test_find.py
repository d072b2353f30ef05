"""The tutorial's analyst, who has a table of payments and writes no code."""

import csv
import io

from playwright.sync_api import expect

import core
from tests.browser.harness import choose, chosen, downloaded, go_to, upload
from tests.browser.steps import enter, mark, press, shows


def rows(page, table):
    return page.get_by_role("table", name=table, exact=True).locator("tbody tr")


def test_from_a_table_of_payments_to_the_schemes_in_a_network(visit):
    page = visit("data")
    upload(page, "Drop files", core.example_path("laundering/cases.csv"))
    shows(page, "Edges are read as directed")
    choose(page, "A graph for each", "case")
    shows(page, "80 directed graphs")
    choose(page, "Edge label", "kind")
    expect(page.locator("svg text", has_text="wire").first).to_be_visible()

    go_to(page, "Induce")
    press(page, "Advanced")
    enter(page, "Numbers", "amount")
    enter(page, "Work limit", "2")
    press(page, "Done")
    press(page, "Run")
    shows(page, "The best grammar has")

    press(page, "Check")
    press(page, "Outliers")
    expect(rows(page, "Outliers").nth(0)).to_contain_text("has amount 856,")
    expect(rows(page, "Outliers").nth(1)).to_contain_text("C52")

    shown = go_to(page, "Find")
    choose(page, "Network", "Transaction network")
    expect(chosen(page, "Network")).to_have_text("Transaction network")
    press(page, "Find")
    shows(page, "6 instances, from")
    rows(page, "Instances").filter(has=page.get_by_role("cell", name="17", exact=True)).click()
    expect(rows(page, "Edges")).to_have_count(17)
    made = shown.locator(".gw-edge[data-link*='step:']")
    expect(made).to_have_count(17)
    expect(shown.locator("svg text", has_text="65-784")).to_be_visible()
    press(page, "Reset")
    expect(made).to_have_count(0)
    shown.get_by_role("button", name="Step", exact=True).press("Enter")
    shows(page, "Rule 1: <")
    press(page, "Replay")
    expect(made.first).to_be_attached()
    saved = list(csv.DictReader(io.StringIO(downloaded(page, "CSV"))))
    assert len(saved) == 46 and {row["graph"] for row in saved} == set("123456")

    choose(page, "Search for", "wire")
    expect(mark(page)).to_contain_text("not from the current settings")
    press(page, "Explain")
    shows(page, "P(graph) =")
