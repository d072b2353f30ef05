from playwright.sync_api import expect

import core
from tests.browser.harness import Server, downloaded, open_tab
from tests.browser.steps import press, reload
from tests.outliers.cases import LAUNDERING, scheme


def test_from_the_list_to_the_odd_part_and_its_derivation(context, tmp_path):
    graphs = [scheme("plain"), scheme("large", wires=[980_000]), scheme("split", wires=[50_000] * 5)]
    graphs.append(scheme("extra"))
    graphs[-1].add_edge("B-2", "B-1", label="wire", amount=50_000)
    core.write_grammar(LAUNDERING, tmp_path / "schemes.grammar")
    core.write_graphs(graphs, tmp_path / "cases.jsonl")
    with Server(tmp_path / "schemes.grammar", tmp_path / "cases.jsonl") as server:
        page = open_tab(context, server.url, "check")
        press(page, "Outliers")
        rows = page.get_by_role("table", name="Outliers").locator("tbody tr")
        why = page.get_by_role("table", name="Reasons")
        expect(rows.first).to_contain_text("extra")
        expect(why).to_contain_text("The edge “wire” from B-2 to B-1 is unexplained")
        assert downloaded(page, "CSV").splitlines()[2].startswith("2,2,large,")

        page.get_by_role("cell", name="split", exact=True).click()
        expect(why).to_contain_text("Rule 7 for <Layer> is used 4 times")
        expect(page.get_by_text("Rule 7", exact=True)).to_be_visible()

        page.get_by_role("cell", name="large", exact=True).click()
        expect(why).to_contain_text("has amount 980,000")
        reload(page)
        expect(why).to_contain_text("has amount 980,000")
        painted = page.locator("[data-click=odd]")
        expect(painted).to_have_count(3)  # The wire and its two banks.
        painted.last.click()
        expect(page.locator(".gw-page-parse:visible").get_by_text("large").first).to_be_attached()
        assert "Traceback" not in server.log
