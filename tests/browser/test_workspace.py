from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.browser.drawing import grammar_text
from tests.browser.harness import (
    Server,
    choose,
    downloaded,
    open_tab,
    upload,
    wait_until_saved,
)

MINE = '<S>(a) -> "<b>x</b>"(a) Zoë(b) edge(a, b)\n'
OTHER = "<S>(a) -> other(a)\n"


def type_grammar(page, text):
    grammar_text(page).fill(text)
    expect(page.get_by_role("listbox", name="Rules").get_by_role("option")).to_have_count(1)


def open_menu(page):
    page.get_by_role("button", name="Workspace", exact=True).click()
    expect(page.get_by_text("Your work is saved as you go")).to_be_visible()


def test_work_survives_a_closed_tab_and_a_killed_server_and_tabs_keep_their_own(context, tmp_path):
    with Server(folder=tmp_path) as server:
        first = open_tab(context, server.url)
        type_grammar(first, MINE)
        wait_until_saved(first, server, MINE)
        second = open_tab(context, server.url)
        expect(grammar_text(second)).to_have_value(MINE)
        type_grammar(second, OTHER)
        wait_until_saved(second, server, OTHER)
        second.close()
        server.process.kill()
        expect(first.get_by_text("The connection is lost")).to_be_visible()
    with Server(folder=tmp_path, port=urlsplit(server.url).port) as server:
        first.reload()
        expect(grammar_text(first)).to_have_value(MINE)
        expect(grammar_text(open_tab(context, server.url))).to_have_value(OTHER)


def test_a_workspace_goes_out_and_comes_back(visit, tmp_path):
    page = visit()
    type_grammar(page, MINE)
    open_menu(page)
    saved = downloaded(page, "Download workspace")
    page.get_by_role("button", name="Start afresh").click()
    expect(grammar_text(page)).not_to_have_value(MINE)

    (newer := tmp_path / "newer.graftwork").write_text(saved.replace('"version":2', '"version":99', 1))
    (same := tmp_path / "mine.graftwork").write_text(saved)
    open_menu(page)
    upload(page, "Open workspace", newer)
    expect(page.get_by_text("newer.graftwork: this workspace has format version 99")).to_be_visible()
    upload(page, "Open workspace", same)
    expect(grammar_text(page)).to_have_value(MINE)

    open_menu(page)
    choose(page, "Earlier work", "2. ")
    expect(grammar_text(page)).not_to_have_value(MINE)
