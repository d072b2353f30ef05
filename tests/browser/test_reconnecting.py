"""What a tab does while its server is away, and when it comes back."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.drawing import grammar_text
from tests.browser.harness import Server, open_tab, wait_until_loaded
from tests.browser.relay import Relay

TYPED = "<T>(a, b) -> typed_offline(a, b)"


class Site:
    """A server under a prefix, behind a relay."""

    def __init__(self, folder):
        self.relay, self._folder = Relay(), folder
        self.url = f"http://localhost:{self.relay.port}/graphs/"
        self.server = self._start(0)
        self.relay.start(urlsplit(self.server.url).port)

    def _start(self, port):
        options = "--prefix", "graphs", "--origin", f"localhost:{self.relay.port}"
        return Server(*options, folder=self._folder, port=port)

    def restart(self):
        self.server.__exit__()
        self.server = self._start(urlsplit(self.server.url).port)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    running = Site(tmp_path_factory.mktemp("autosave"))
    yield running
    running.relay.close()
    running.server.__exit__()


@pytest.fixture
def offline_page(context, site):
    """A grammar was begun, the connection was cut, and then ``TYPED`` was typed."""
    context.route(re.compile(r"^https?://(?!localhost)"), lambda route: route.abort())
    site.relay.open = True
    page = open_tab(context, site.url, "grammar")
    page.get_by_role("button", name="New", exact=True).click()
    expect(grammar_text(page)).to_have_value("<S>() ->\n")
    site.relay.cut()
    expect(page.get_by_text("The connection is lost")).to_be_visible()
    grammar_text(page).press("Control+a")
    page.keyboard.type(TYPED)
    return page


def expect_the_server_to_have(page, label):
    expect(page.locator(".gw-editor .gw-stage")).to_contain_text(label)


def test_typing_outlasts_a_lost_connection_and_goes_on(offline_page, site):
    site.relay.open = True
    expect_the_server_to_have(offline_page, "typed_offline")
    offline_page.keyboard.type(" later(a)")
    expect_the_server_to_have(offline_page, "later")
    expect(grammar_text(offline_page)).to_have_value(f"{TYPED} later(a)")

    # Typing that has arrived does not come back over what was done since.
    offline_page.get_by_role("button", name="New", exact=True).click()
    expect(grammar_text(offline_page)).to_have_value("<S>() ->\n")
    offline_page.reload()
    wait_until_loaded(offline_page)
    expect(grammar_text(offline_page)).to_have_value("<S>() ->\n")


def test_typing_outlasts_a_reload(offline_page, site):
    address = offline_page.url
    offline_page.goto("about:blank")
    site.relay.open = True
    offline_page.goto(address)
    expect_the_server_to_have(offline_page, "typed_offline")
    expect(grammar_text(offline_page)).to_have_value(TYPED)


def test_typing_outlasts_a_restart_and_nothing_is_asked_of_other_hosts(offline_page, site):
    site.restart()
    with offline_page.expect_event("load"):
        site.relay.open = True
    expect_the_server_to_have(offline_page, "typed_offline")
    expect(grammar_text(offline_page)).to_have_value(TYPED)
