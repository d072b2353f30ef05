from playwright.sync_api import expect

import core
from tests.browser.harness import Server, choose, downloaded, open_tab
from tests.browser.steps import cards, press, reload, shows
from tests.checking.test_check_model import CHAINS, FIVE_BONDS

COMPILING_MS = 600_000


def test_from_a_difference_to_its_samples_and_its_rule(context, tmp_path):
    (tmp_path / "wrong.grammar").write_text(CHAINS + FIVE_BONDS)
    core.write_graphs(core.sample(core.grammar_from_text(CHAINS), 200, seed=1), tmp_path / "chains.jsonl")
    with Server(tmp_path / "wrong.grammar", tmp_path / "chains.jsonl") as server:
        page = open_tab(context, server.url, "check")
        page.get_by_role("cell", name="a carbon with five bonds", exact=True).click()
        shows(page, "A carbon with five bonds: ")
        shows(page, "No graph of the data has it.")
        expect(cards(page, "Made by").first).to_contain_text("rule 6")
        expect(cards(page, "Made by").first.locator("svg")).to_be_visible()
        shows(page, "Coverage: 100%")
        assert "a carbon with five bonds" in downloaded(page, "CSV")

        reload(page)
        shows(page, "A carbon with five bonds: ")
        expect(cards(page, "Samples that have it").first.locator("svg")).to_be_visible()
        cards(page, "Samples that have it").first.click()
        shows(page, "Finished graph")
        assert "Traceback" not in server.log


def test_from_no_data_to_a_mixture_that_fits(visit):
    page = visit("check")
    shows(page, "There is no data yet")
    choose(page, "Data", "Line drawings (training)")
    shows(page, "the graph is undirected but the grammar is directed")
    press(page, "Mixture")
    shows(page, "There is no mixture yet")
    choose(page, "Model", "Line drawings model")
    shows(page, "1,000 samples against 240 graphs")
    expect(page.get_by_text("Coverage: 100%")).to_be_visible(timeout=COMPILING_MS)
    press(page, "Check again")
    expect(cards(page, "Samples that have it").first.locator("svg")).to_be_visible()
