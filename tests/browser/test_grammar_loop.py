import json
import re

import networkx as nx
import pytest
from playwright.sync_api import expect

from core.grammar.notation import grammar_from_text
from tests.browser.drawing import draw_series_parallel
from tests.browser.harness import choose, downloaded, downloaded_as, go_to, upload, wait_until_loaded


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def cards(page, name):
    return page.get_by_role("listbox", name=name, exact=True).get_by_role("option")


def weight(page, rule):
    return page.get_by_label(f"Weight of rule {rule}", exact=True)


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def fill(field, text):
    field.fill(text)
    field.press("Enter")


def test_from_an_empty_grammar_to_fitted_weights_with_the_mouse(visit):
    page = visit("grammar")
    draw_series_parallel(page)

    derive = go_to(page, "Derive")
    cards(page, "Rules to apply").nth(1).click()
    shows(page, "3 nodes, 0 edges, 2 nonterminals to replace")
    page.locator('[data-id="b2"] > rect').click()
    expect(page.locator('[data-id="b2"]')).to_contain_class("gw-lit")
    middle = derive.locator('[data-id="n2"]').get_attribute("data-at")
    for step, rule in enumerate((2, 0, 0, 0), 2):
        cards(page, "Rules to apply").nth(rule).click()
        shows(page, f"step {step} of {step}")
    shows(page, "Finished graph: 3 nodes, 3 edges")
    shows(page, "0.00864")
    expect(derive.locator('[data-id="n2"]')).to_have_attribute("data-at", middle)
    page.locator('[data-id="t2"]').hover()
    expect(page.locator('.gw-lit[data-id^="e"]')).to_have_count(2)

    go_to(page, "Samples")
    expect(cards(page, "Distinct graphs").first).to_contain_text("exact 0.6")
    graphs = [json.loads(line) for line in downloaded_as(page, "JSON lines").splitlines()]
    # A series-parallel graph fixes its rule counts: one edge rule an edge, one series rule an inner node.
    edges, series = sum(len(g["edges"]) for g in graphs), sum(len(g["nodes"]) - 2 for g in graphs)
    counts = [edges, series, edges - len(graphs) - series]
    expected = [count / sum(counts) for count in counts]
    assert expected == pytest.approx([0.6, 0.2, 0.2], abs=0.05)

    press(page, "Send to Learn")
    expect(weight(page, 1)).to_have_value("0.3333")
    press(page, "Run")
    shows(page, "iteration 2, converged")
    for rule, value in enumerate(expected, 1):
        expect(weight(page, rule)).to_have_value(f"{value:.4f}")
    press(page, "Adopt weights")
    shows(page, "now has these weights")
    go_to(page, "Grammar")
    expect(page.get_by_role("textbox", name="Grammar text")).not_to_have_value("")
    assert grammar_from_text(downloaded(page, "Download")).weights == pytest.approx(expected)


def test_the_molecules_are_fitted_live(visit):
    page = visit("learn")
    shows(page, "iteration 0")
    choose(page, "Data", "851 NCI molecules")
    shows(page, "Log-likelihood −40051.91")
    for value in ("−22713.36", "−22618.93", "−22591.26"):
        press(page, "Step")
        shows(page, f"Log-likelihood {value}")

    page.reload()
    wait_until_loaded(page)
    shows(page, "Log-likelihood −22591.26")
    page.get_by_role("slider", name="Position in the steps").press("Home")
    shows(page, "Log-likelihood −40051.91")
    page.get_by_text("E and M apart").click()
    shows(page, "Step now")
    press(page, "Step")
    shows(page, "used 649.32 times")
    expect(page.get_by_role("button", name="Rule 56", exact=True)).to_be_attached()
    press(page, "Step")
    shows(page, "649.32 ÷ 851 = 0.763")

    page.get_by_label("Freeze rule 2", exact=True).click()
    expect(page.get_by_label("Freeze rule 2", exact=True)).to_have_attribute("aria-pressed", "true")
    fill(weight(page, 1), "lots")
    shows(page, '"lots" is not a weight')
    expect(weight(page, 1)).to_have_value("0.7630")
    fill(weight(page, 1), "0.9")
    expect(weight(page, 3)).to_have_value("0.0269")
    expect(weight(page, 2)).to_have_value("0.0669")
    expect(page.get_by_text("Log-likelihood −22713.36")).to_have_count(0)

    track = page.locator('[data-rule="1"] .track').bounding_box()
    page.mouse.move(track["x"] + 0.9 * track["width"], track["y"] + 10)
    page.mouse.down()
    page.mouse.move(track["x"] + 0.45 * track["width"], track["y"] + 10, steps=3)
    page.mouse.up()
    expect(weight(page, 1)).to_have_value(re.compile(r"^0\.4"))


def test_a_sample_of_an_exact_size_is_replayed(visit):
    page = visit("samples")
    page.get_by_text("Exact size").click()
    fill(page.get_by_label("Nodes", exact=True), "1")
    shows(page, "no graph with exactly 1 node. Try 2.")
    fill(page.get_by_label("Nodes", exact=True), "4")
    expect(cards(page, "Samples").last).to_contain_text("4 nodes")
    cards(page, "Samples").first.click()
    shows(page, "Finished graph: 4 nodes")
    page.keyboard.press("ArrowLeft")
    shows(page, "1 nonterminal to replace")
    page.reload()
    wait_until_loaded(page)
    shows(page, "1 nonterminal to replace")
    press(page, "Finish")
    shows(page, "Finished graph")


def test_uploaded_graphs_are_fitted_with_restarts_and_skips(visit, tmp_path):
    graphs = [nx.path_graph(3, nx.DiGraph), nx.DiGraph([(0, 1, {"label": "<b>x</b>"})], name="Zoë")]
    path = tmp_path / "mine.jsonl"
    path.write_text("".join(json.dumps(nx.node_link_data(g, edges="edges")) + "\n" for g in graphs))
    page = visit("learn")
    upload(page, "Upload", path)
    shows(page, "2 graphs, 1 skipped")
    page.get_by_role("cell", name="Zoë").click()
    shows(page, 'Skipped: no rule makes an edge labelled "<b>x</b>".')
    press(page, "Advanced")
    fill(page.get_by_label("Restarts"), "2")
    press(page, "Done")
    shows(page, "try 1 of 3")
    press(page, "Run")
    shows(page, "best try")
    expect(weight(page, 1)).to_have_value("0.6667")
