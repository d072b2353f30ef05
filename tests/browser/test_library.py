"""The Library page, and the header's way between pages."""

import io
import subprocess
import sys
import zipfile

import networkx as nx
import pytest
from playwright.sync_api import expect

from core.numbers import format_number
from tests.browser.drawing import grammar_text
from tests.browser.harness import Server, choose, downloaded, go_to, open_tab, upload
from tests.browser.steps import cards, enter, mark, pick_item, press, reload, saved_graphs, shows

RUN = "series_parallel on 200 samples of series_parallel"


def fit(page, start):
    go_to(page, "Learn")
    choose(page, "Start from", start)
    shows(page, "iteration 0")
    press(page, "Run")
    shows(page, "converged")


def test_runs_are_overlaid_renamed_reopened_and_deleted(visit):
    page = visit("learn")
    shows(page, "iteration 0")
    fit(page, "uniform")
    fit(page, "random")
    pick_item(page, RUN)
    shows(page, "start uniform")
    expect(page.get_by_role("cell", name="↳ series_parallel")).to_have_count(0)
    enter(page, "Name", "<b>first</b>")
    expect(page.get_by_role("cell", name="<b>first</b>")).to_be_visible()
    choose(page, "Compare with", f"{RUN} (2)")
    shows(page, f"{RUN} (2)")
    expect(page.locator(".legend:visible")).to_contain_text("(2)")
    assert all(name in downloaded(page, "CSV") for name in ("<b>first</b>", f"{RUN} (2)"))

    press(page, "Open")
    shows(page, "iteration 2, converged")
    expect(mark(page)).to_have_count(0)
    pick_item(page, "<b>first</b>")
    press(page, "Delete")
    press(page, "Keep it")
    press(page, "Delete")
    press(page, "Delete for good")
    expect(page.get_by_role("cell", name="<b>first</b>")).to_have_count(0)
    reload(page)
    expect(page.get_by_role("cell", name=f"{RUN} (2)")).to_be_visible()
    expect(page.get_by_role("cell", name="<b>first</b>")).to_have_count(0)


def test_a_fitted_grammar_shows_its_lineage_and_differences_and_the_old_one_reopens(visit):
    page = visit("grammar")
    original = grammar_text(page).input_value()
    fit(page, "uniform")
    press(page, "Adopt weights")
    pick_item(page, "series_parallel")
    shows(page, "Fitted by EM: step 2.")
    choose(page, "Compare with", "series_parallel")
    shows(page, "Rules: 3 reweighted.")
    expect(cards(page, "Contents").filter(has_text="against 0.6")).to_have_count(1)
    page.get_by_role("cell", name="↳ series_parallel").click()
    shows(page, "Bundled example")
    assert downloaded(page, "Download") == original
    press(page, "Open")
    expect(grammar_text(page)).to_have_value(original)


def test_what_is_copied_runs_and_gives_the_page_s_number(visit, context, tmp_path):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    page = visit("learn")
    fit(page, "random")
    headline = page.get_by_text("Log-likelihood −").inner_text()
    press(page, "Export")
    press(page, "Copy as Python")
    shows(page, "Copied")
    script = page.evaluate("navigator.clipboard.readText()")
    with page.expect_download() as download:
        press(page, "Its files")
    zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes())).extractall(tmp_path)
    printed = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert headline == f"Log-likelihood {format_number(float(printed.stdout.split()[0]))}"
    press(page, "Copy as command")
    page.wait_for_function("navigator.clipboard.readText().then((text) => text.startsWith('graftwork fit'))")


def test_a_full_library_refuses_more_and_keeps_what_it_has(context, tmp_path):
    large = [nx.path_graph(100 + number, nx.DiGraph) for number in range(100)]
    with Server("--quota", 1) as server:
        page = open_tab(context, server.url, "data")
        upload(page, "Drop files", saved_graphs(tmp_path / "first.jsonl", large))
        shows(page, "100 directed graphs")
        upload(page, "Drop files", saved_graphs(tmp_path / "second.jsonl", large[1:]))
        shows(page, "does not fit in your library")
        expect(page.locator("[data-chip=data]")).to_contain_text("first.jsonl")
        pick_item(page, "first.jsonl")
        shows(page, "of the 1 MB that this server allows")


@pytest.mark.parametrize("reloading", [False, True])
def test_back_and_forward_move_between_pages(visit, reloading):
    page = visit("grammar")
    for title in "Derive", "Library":
        go_to(page, title)
    if reloading:
        reload(page)
    for move, key in ("back", "derive"), ("back", "grammar"), ("forward", "derive"), ("forward", "library"):
        page.evaluate(f"history.{move}()")
        expect(page.locator(f".gw-page-{key}:visible")).to_be_visible()
        assert page.url.endswith(f"page={key}")
