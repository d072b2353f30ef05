"""The Parse page on graphs with many different branches."""

import networkx as nx
import pytest
from playwright.sync_api import expect

from core import write_graphs
from tests.browser.harness import Server, open_tab
from tests.browser.test_parse import press, result

LEAVES = 24
RULES = """
<S>() -> plain(r) <K>(r)
<S>() -> mixed(r) <M>(r)
<K>(r) -> edge(r, c) <L>(c) <K>(r)
<K>(r) ->
<M>(r) -> link(r, c) <J>(r, c)
<M>(r) ->
<J>(r, c) -> <L>(c) <M>(r)
""" + "\n".join(f"<L>(c) -> L{leaf}(c)" for leaf in range(1, LEAVES + 1))


def star(hub, edge):
    graph = nx.DiGraph((0, leaf, {"label": edge}) for leaf in range(1, LEAVES + 1))
    nx.set_node_attributes(graph, {node: f"L{node}" if node else hub for node in graph}, "label")
    return graph


@pytest.fixture(scope="module")
def stars(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stars")
    (folder / "stars.grammar").write_text(RULES)
    write_graphs([star("plain", "edge"), star("mixed", "link")], folder / "stars.jsonl")
    with Server(folder / "stars.grammar", folder / "stars.jsonl") as running:
        yield running
        assert "Traceback" not in running.log


def test_a_wide_graph_is_exact_and_a_hard_one_has_a_bound_to_replay(context, stars):
    page = open_tab(context, stars.url, "parse")
    press(page, "Parse it")
    expect(result(page)).to_contain_text("from about 6.2 × 10²³ derivations")
    page.get_by_role("button", name="<K> derives 23 edges").locator("rect").first.click(force=True)
    expect(page.locator("[data-value=posterior]")).to_have_text("0.0417")
    press(page, "Which rule?")
    expect(page.get_by_text("Each edge here has one possible rule")).to_be_visible()

    press(page, "Derivations")
    page.get_by_role("textbox", name="Graph", exact=True).fill("2")
    page.keyboard.press("Enter")
    expect(result(page)).to_contain_text("P(graph) is at least")
    press(page, "Why?")
    expect(page.get_by_text("leaves 24 branches of 24 kinds")).to_be_visible()
    press(page, "Replay")
    expect(page.get_by_role("tab", name="Derive")).to_have_attribute("aria-selected", "true")
    expect(page.get_by_text(" of 74")).to_be_visible()
