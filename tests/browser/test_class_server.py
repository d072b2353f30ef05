import re
import time
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.drawing import grammar_text
from tests.browser.harness import TIMEOUT_MS, Server, open_tab, wait_until_loaded
from tests.browser.relay import Relay


@pytest.fixture(scope="module")
def proxied():
    """A class's server under a path, reached through a relay with an address of its own."""
    relay = Relay()
    options = ["--password", "sesame", "--prefix", "graphs", "--origin", f"localhost:{relay.port}"]
    with Server(*options) as server:
        relay.start(urlsplit(server.url).port)
        yield server, relay, f"http://localhost:{relay.port}/graphs/"
        relay.close()


def sign_in(page, password):
    page.get_by_label("Your name").fill("student")
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


def test_a_host_needs_a_password(run_command):
    result = run_command("serve", "--host", "127.0.0.2")
    assert result.exit_code == 2
    assert "needs a --password" in result.stderr


def test_the_password_lets_a_visitor_in_and_a_lost_connection_comes_back(context, proxied):
    server, relay, url = proxied
    page = context.new_page()
    page.goto(url)
    sign_in(page, "wrong")
    expect(page.get_by_role("alert")).to_contain_text("Invalid")
    sign_in(page, "sesame")
    wait_until_loaded(page)

    page.evaluate("window.neverReloaded = true")
    relay.cut()
    expect(page.get_by_text("The connection is lost")).to_be_visible()
    relay.open = True
    expect(page.get_by_text("The connection is lost")).to_have_count(0)
    page.get_by_role("button", name="New", exact=True).click()
    expect(grammar_text(page)).to_have_value("<S>() ->\n")
    assert page.evaluate("window.neverReloaded")
    assert "Traceback" not in server.log


def test_the_server_hands_out_no_files_of_its_own(context, server):
    page = open_tab(context, server.url)
    page.get_by_role("button", name="New", exact=True).click()
    expect(grammar_text(page)).to_have_value("<S>() ->\n")
    for path in "README.md", "static/../README.md", "sample_data/index.toml", "assets/shell/header.js":
        assert context.request.get(server.url + path).status == 404
    theirs = page.url
    context.clear_cookies()
    page.goto(theirs)
    expect(grammar_text(page)).to_have_value(re.compile("Oates"))


def workers(server):
    return psutil.Process(server.process.pid).children(recursive=True)


def test_a_job_outlasts_a_lost_connection_but_not_its_visitor(context):
    relay = Relay()
    with Server("--grace-seconds", 8, "--origin", f"localhost:{relay.port}") as server:
        relay.start(urlsplit(server.url).port)
        page = open_tab(context, f"http://localhost:{relay.port}/", "learn")
        page.get_by_role("button", name="Advanced").click()
        for label, value in ("Tolerance", "0"), ("Most iterations", "10000"), ("Restarts", "20"):
            page.get_by_label(label).fill(value)
            page.get_by_label(label).press("Enter")
        page.get_by_role("button", name="Done").click()
        page.get_by_text("try 1 of 21").wait_for()
        page.get_by_role("button", name="Run", exact=True).click()
        pause = page.get_by_role("button", name="Pause")
        pause.wait_for()

        relay.cut()
        page.get_by_text("The connection is lost").wait_for()
        relay.open = True
        expect(page.get_by_text("The connection is lost")).to_have_count(0)
        slider = page.get_by_role("slider", name="Position in the steps")
        expect(slider).not_to_have_value(slider.input_value())

        running = workers(server)
        page.close()
        gone, deadline = [], time.monotonic() + TIMEOUT_MS / 1000
        while not gone and time.monotonic() < deadline:
            gone, _ = psutil.wait_procs(running, timeout=0.5)
        assert gone
        relay.close()
        assert "Traceback" not in server.log
