"""A real server and the system's Chromium, for tests, benchmarks and screenshots."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

TIMEOUT_MS = 150_000
expect.set_options(timeout=TIMEOUT_MS)


class Server:
    """``graftwork serve`` on a free loopback port, with its own autosave folder."""

    def __init__(self, *arguments, folder=None, port=0, program=(sys.executable, "-m", "workbench")):
        self._scratch = tempfile.TemporaryDirectory()
        self.folder = Path(folder or self._scratch.name)
        self._log = Path(self._scratch.name, "server.log")
        options = ["--no-browser", "--port", port, "--autosave-folder", self.folder]
        command = list(map(str, [*program, "serve", *arguments, *options]))
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        address = re.search(r"http://\S+", self.process.stdout.readline())
        assert address, self.log
        self.url = address[0]

    @property
    def log(self):
        return self._log.read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGTERM)
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
        self.process.stdout.close()
        self._scratch.cleanup()


def chromium_path():
    names = (
        "chromium",
        "chromium-browser",
        "google-chrome",
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
    )
    found = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    assert found, "Chromium was not found: install it, or set CHROMIUM to its path"
    return found


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium_path(), args=["--disable-gpu", "--disable-quic"]
        )
        yield browser
        browser.close()


def new_context(browser, faults):
    """A browser profile of its own. Script errors and outside requests are added to ``faults``."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(TIMEOUT_MS)
    context.on("weberror", lambda error: faults.append(f"script error: {error.error}"))

    def check(request):
        address = urlsplit(request.url)
        if address.scheme in ("http", "https") and address.hostname not in ("localhost", "127.0.0.1"):
            faults.append(f"outside request: {request.url}")

    context.on("request", check)
    return context


def open_tab(context, url, key=None, *, dark=False):
    page = context.new_page()
    page.goto(url + "?" + "&".join([f"page={key}"] * bool(key) + ["theme=dark"] * dark))
    wait_until_loaded(page)
    return page


def wait_until_loaded(page):
    expect(page.get_by_role("tablist", name="Pages")).to_be_visible()
    page.wait_for_function("Bokeh.documents[0].is_idle")
    expect(page.locator("#loader")).to_be_hidden()


def wait_until_saved(page, server, text):
    """Until some workspace of the autosave has this text in it."""
    wanted = json.dumps(text)[1:-1]
    for _ in range(TIMEOUT_MS // 100):
        for path in server.folder.glob("*.sqlite"):
            with closing(sqlite3.connect(path)) as database, suppress(sqlite3.OperationalError):
                if database.execute("select 1 from sections where instr(value, ?)", [wanted]).fetchone():
                    return page.wait_for_timeout(200)
        page.wait_for_timeout(100)
    raise AssertionError(f"{text!r} was never saved")


def go_to(page, title):
    """Returns the page's own part of the window. Pages that were open before are still there, hidden."""
    tab = page.get_by_role("tablist", name="Pages").get_by_role("tab", name=title, exact=True)
    tab.click()
    expect(tab).to_have_attribute("aria-selected", "true")
    shown = page.locator(f".gw-page-{title.lower()}:visible")
    expect(shown).to_be_visible()
    return shown


def choose(page, label, option):
    """Pick the first option of a menu that has this text in it."""
    menu = page.get_by_role("combobox", name=label)
    menu.select_option(label=menu.locator("option", has_text=option).first.text_content())


def chosen(page, label):
    """The option that a menu shows."""
    return page.get_by_role("combobox", name=label).locator("option:checked")


def downloaded_as(page, entry):
    """Choose a format in the Download menu, and return the file's text."""
    page.get_by_role("button", name="Download").first.click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name=entry).click()
    return download.value.path().read_text(encoding="utf-8")


def upload(page, label, *paths):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=label).first.click()
    chooser.value.set_files(paths)


def downloaded(page, label):
    """Press a download button, and return the file's text."""
    with page.expect_download() as download:
        page.get_by_role("button", name=label).first.click()
    return download.value.path().read_text(encoding="utf-8")
