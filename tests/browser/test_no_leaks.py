"""Nobody gets what was not meant for them: a solution, another's work, or test graphs to learn from."""

import base64
import hashlib
import json
import shutil
import zlib
from pathlib import Path

import networkx as nx
import pytest
from playwright.sync_api import expect

from tests.browser.drawing import grammar_text
from tests.browser.harness import Server, go_to, upload, wait_until_loaded
from tests.browser.steps import enter, open_workspace_menu, press, reload, saved_graphs, shows, type_grammar
from tests.formats.test_collections import zipped

SOLUTION, EXERCISE = "<S>(a) -> solution(a)\n<S>(a) -> secret(a)\n", "<S>(a) -> exercise(a)\n"


def test_a_link_holds_the_exercise_and_no_trace_of_the_solution(visit, context):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    page = visit()
    type_grammar(page, SOLUTION, 2)
    press(page, "New")
    expect(grammar_text(page)).to_have_value("<S>() ->\n")
    type_grammar(page, EXERCISE)
    expect(page.locator(".gw-editor .gw-stage")).to_contain_text("exercise")
    open_workspace_menu(page)
    press(page, "Copy a link")
    shows(page, "The link is copied")
    link, own_address = page.evaluate("navigator.clipboard.readText()"), page.url
    held = zlib.decompress(base64.urlsafe_b64decode(link.partition("share=")[2] + "==")).decode()
    assert "exercise" in held and "solution" not in held and "secret" not in held

    context.clear_cookies()
    page.goto(own_address)
    wait_until_loaded(page)
    expect(grammar_text(page)).not_to_have_value(EXERCISE)
    page.goto(link)
    expect(grammar_text(page)).to_have_value(EXERCISE)
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    reload(page)
    expect(grammar_text(page)).to_have_value(EXERCISE)


def sign_in(page, url, name, password):
    page.goto(url)
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    wait_until_loaded(page)


def sign_out(page):
    open_workspace_menu(page)
    press(page, "Sign out")
    shows(page, "You have signed out")


@pytest.mark.parametrize("personal", [False, True])
def test_the_next_student_does_not_get_the_last_one_s_work(context, tmp_path, personal):
    (accounts := tmp_path / "accounts.json").write_text(json.dumps({"student1": "pw", "student2": "pw"}))
    with Server("--password", accounts if personal else "pw", "--prefix", "class") as server:
        page = context.new_page()
        sign_in(page, server.url, "student1", "pw")
        type_grammar(page, SOLUTION, 2)
        address, other_tab = page.url, context.new_page()
        other_tab.goto(server.url)
        expect(grammar_text(other_tab)).to_have_value(SOLUTION)
        go_to(page, "Derive")
        sign_out(page)
        shows(other_tab, "You have signed out")
        page.go_back()
        expect(page.get_by_label("Password")).to_be_visible()

        sign_in(page, address, "student2", "pw")
        expect(grammar_text(page)).not_to_have_value(SOLUTION)
        go_to(page, "Library")
        shows(page, "1 item")
        sign_out(page)

        if personal:  # Another browser.
            context.clear_cookies()
        sign_in(page, server.url, "student1", "pw")
        go_to(page, "Grammar")
        expect(grammar_text(page)).to_have_value(SOLUTION)
        assert "Traceback" not in server.log


def test_work_from_before_there_were_names_is_offered_once(context, tmp_path):
    secret, saved = "0" * 32, Path(__file__).parents[1] / "saved/0.1/autosave"
    shutil.copytree(saved, tmp_path / hashlib.sha256(secret.encode()).hexdigest()[:32] / "work")
    with Server("--password", "pw", folder=tmp_path) as server:
        context.add_cookies([{"name": "graftwork_visitor", "value": secret, "url": server.url}])
        page = context.new_page()
        sign_in(page, server.url, "student1", "pw")
        open_workspace_menu(page)
        press(page, "Take it")
        shows(page, "step 3 of 3, finished")
        open_workspace_menu(page)
        expect(page.get_by_role("button", name="Take it")).to_be_hidden()


def test_holding_out_never_takes_a_published_test_part_into_training(visit, tmp_path):
    def part(name, count):
        graphs = [nx.DiGraph([(0, 1)], name=f"{name} {number}") for number in range(count)]
        return saved_graphs(tmp_path / "part.jsonl", graphs).read_bytes()

    (tmp_path / "set.zip").write_bytes(
        zipped({"train/a.jsonl": part("train", 10), "test/a.jsonl": part("test", 6)})
    )
    page = visit("data")
    upload(page, "Drop files", tmp_path / "set.zip")
    shows(page, "Held out (6)")
    shows(page, "16 directed graphs")
    enter(page, "Hold out (%)", "20")
    shows(page, "Held out (2)")
    shows(page, "Graphs (8)")
    go_to(page, "Learn")
    shows(page, "over 8 graphs")
    expect(page.get_by_role("cell", name="test ")).to_have_count(0)
