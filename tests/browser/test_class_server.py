from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.drawing import grammar_text
from tests.browser.harness import Server, wait_until_loaded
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
